"""What every import has in common."""

import json

import pytest

from hmem.hermes.home import Home
from hmem.store import catalog
from hmem.store.folder import Store


def test_a_files_name_does_not_decide_whether_loose_frontmatter_is_taken(hmem, tmp_path):
    for name in ("rates.md", "rate-limits.md"):
        (tmp_path / name).write_text("---\ntitle: {{title}}\n---\nTen a minute.\n")
    result = hmem("import", "notes", tmp_path, "--json").json
    assert (result["imported"], result["skipped"]) == (2, [])


def test_the_same_file_in_two_projects_comes_in_once(home, hmem, tmp_path):
    for name in "ab":
        (tmp_path / name).mkdir()
        (tmp_path / name / "todo.md").write_text("Oil the hinges.\n")
    (tmp_path / "config.json").write_text(json.dumps({"projects": {"a": "a", "b": "b"}}))
    assert [one["item"] for one in hmem("import", "basic-memory", tmp_path, "--json").json["skipped"]] == ["b/todo.md"]
    assert len(catalog.cards(Store.open(Home(home)), None)) == 1


@pytest.mark.parametrize(
    "arguments", [["import", "notes"], ["projects", "add", "p", "--path"], ["projects", "add", "p", "--remote"]]
)
def test_the_home_of_an_unknown_user_is_named(arguments, hmem):
    result = hmem(*arguments, "~nosuchuser/x")
    assert (result.code, "no such home folder" in result.stderr) == (2, True)
