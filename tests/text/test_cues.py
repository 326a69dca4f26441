import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import hmem
from hmem.text import cues


@pytest.mark.parametrize("path", sorted(cues.LANGUAGES.glob("*.toml")), ids=lambda path: path.stem)
def test_every_list_is_one_the_docstring_explains_and_is_in_lower_case(path):
    explained = set(re.findall(r"`([a-z_]+)`", cues.__doc__))
    lists = tomllib.loads(path.read_text("utf-8"))
    assert {"script", "common"} <= lists.keys() <= explained
    assert [name for name, text in lists.items() if text != text.lower() and name != "after_ordinal"] == []


@pytest.mark.parametrize(
    ("text", "languages"),
    [
        ("No sudo on the server — ask a son of the owner.", ("en",)),
        ("Die Rechnung geht an den Kunden.", ("en", "de")),
        ("NDA orders go in the private folder and 不能发到社交账号", ("en", "zh")),
        ("作業は完了しました", ("en", "ja")),
    ],
)
def test_only_the_languages_present_are_read(text, languages):
    assert cues.languages_of(text) == languages


def test_the_language_file_in_the_docstring_works_with_no_change_to_code(tmp_path):
    package = shutil.copytree(Path(hmem.__file__).parent, tmp_path / "hmem")
    facts = ["Het wachtwoord is zonnebloem.", "De factuur is verstuurd."]
    script = f"from hmem.text.routing import route; print(*(route(fact).kind for fact in {facts}))"

    def kinds():
        return subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).split()

    assert kinds() == ["memory", "memory"]
    example = re.search(r"```toml\n(.*?)```", cues.__doc__, re.DOTALL)[1]
    (package / "text" / "languages" / "nl.toml").write_text(example, "utf-8")
    assert kinds() == ["secret", "memory"]
