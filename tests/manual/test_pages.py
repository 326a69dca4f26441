"""The commands that the manual and the skills show exist, and the manual's examples run."""

import dataclasses
import re
import shlex
import shutil
from pathlib import Path

import pytest

from hmem.setup import demo
from hmem.store.settings import Settings
from support.hermes import run
from support.homes import REPO
from support.pack import SKILLS, page

README = (REPO / "README.md").read_text("utf-8")
REFERENCES = sorted(REPO.glob("references/**/*.md"))
MANUAL = [REPO / "README.md", REPO / "INSTALL.md", *REFERENCES]
NAMED = sorted(
    {
        command
        for path in [*SKILLS.rglob("*.md"), *MANUAL]
        for command in re.findall(r"`(?:hermes )?hmem ([a-z][^`]*)`", page(path))
    }
)
EXAMPLE_REMOTE = "git@example.org:team/notes.git"


def examples(path):
    blocks = re.findall(r"^```sh\n(.*?)^```", path.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    # Fetching a model has a test of its own.
    lines = (line.removeprefix("hermes ") for line in "".join(blocks).splitlines())
    return [line for line in lines if line.startswith("hmem ") and "--semantic" not in line]


def following(hmem):
    """Runs a page's lines as its reader would, for whom ID is the id of the fact that was last kept."""
    ids = []

    def follow(line):
        result = hmem(*(ids[-1] if word == "ID" else word for word in shlex.split(line, comments=True)[1:]))
        ids.extend(re.findall(r"Kept in .*, as (\w+)\.", result.stdout))
        # These homes have faults, which the audit answers with 1.
        assert result.code == line.startswith("hmem audit"), f"{line}\n{result.output}"
        assert result.stdout, line
        return result.stdout

    return follow


@pytest.mark.parametrize("command", NAMED)
def test_a_named_command_and_its_options_exist(hmem, command):
    words = re.match(r"[a-z]+(?: [a-z]+(?= |$))*", command)[0].split()
    usage = hmem(*words, "--help")
    assert usage.code == 0, usage.output
    assert set(re.findall(r" (--[a-z-]+)", command)) <= set(re.findall(r"--[a-z-]+", usage.stdout))


@pytest.mark.host
@pytest.mark.parametrize("path", [path for path in MANUAL if examples(path)], ids=lambda path: path.name)
def test_a_pages_examples_run_in_order(path, hmem, home, case, hermes, monkeypatch):
    case("nearly-full")
    hermes.configure()
    for name, value in hermes.env.items():
        monkeypatch.setenv(name, value)
    user = home.parent
    (user / "vault" / "research").mkdir(parents=True)
    (user / "release.md").write_text("Tag the commit, then push the tag.")
    run("git", "init", "--quiet", "--bare", user / "team.git", check=True)

    follow = following(hmem)
    for line in examples(path):
        follow(line.replace(EXAMPLE_REMOTE, shlex.quote(str(user / "team.git"))))


def test_the_readmes_commands_run_in_an_empty_home(hmem, home):
    follow = following(hmem)
    for line in ["hmem install --provider", *examples(REPO / "README.md")]:
        follow(line)
    assert hmem("audit").code == 0
    assert not (home / "plugins" / "hmem").exists()


def test_the_guide_shows_real_output(hmem, home):
    (home / "memories").mkdir(exist_ok=True)
    shutil.copy(Path(demo.__file__).with_name("sample.md"), home / "memories" / "MEMORY.md")
    guide = (REPO / "references" / "guide.md").read_text("utf-8")
    steps = re.findall(r"^\$ (.*)\n((?:[^$`].*\n)*)", guide, re.MULTILINE)
    assert steps
    follow = following(hmem)
    for line, shown in steps:
        pattern = "\n".join(".*".join(map(re.escape, row.split("…"))) for row in shown.splitlines())
        output = follow(line)
        assert re.search(f"^{pattern}$", output, re.DOTALL | re.MULTILINE), f"{line}\n{output}"


def test_the_readme_shows_the_demos_real_output(hmem):
    assert f"```text\n{hmem('demo').stdout}```" in README


def test_ci_runs_the_readmes_test_command():
    (command,) = (line for line in README.splitlines() if "pytest" in line)
    assert command in (REPO / ".ci" / "run").read_text("utf-8").splitlines()


def test_the_readme_lists_every_page_and_skill():
    paths = [path.relative_to(REPO).as_posix() for path in [*REFERENCES, *SKILLS.glob("*/SKILL.md")]]
    assert [path for path in paths if f"]({path})" not in README] == []


def test_every_setting_is_described():
    described = re.findall(r"^\| `(\w+)`", (REPO / "references" / "settings.md").read_text("utf-8"), re.MULTILINE)
    assert {field.name for field in dataclasses.fields(Settings)} <= set(described)
