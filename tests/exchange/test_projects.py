"""hmem projects."""

import pytest

from support.homes import files_under, holders


def names(hmem):
    return [project["name"] for project in hmem("projects", "--json").json["projects"]]


def test_calls_are_routed_by_name_or_id_and_nothing_crosses(hmem, tmp_path):
    assert names(hmem) == ["main"]
    added = hmem("projects", "add", "Research", "--path", tmp_path / "research", "--json").json
    assert hmem("projects", "add", "team").code == 0
    assert names(hmem) == ["main", "Research", "team"]
    assert str(tmp_path / "research") in hmem("projects").stdout
    hmem("write", "Herons", "--text", "Herons nest by the weir.", "--project", "research")

    def found(*project):
        return [hit["title"] for hit in hmem("search", "herons", "--json", *project).json["hits"]]

    assert found("--project", added["id"]) == found("--project", "Research") == ["Herons"]
    assert found() == found("--project", "team") == []
    assert list(files_under(tmp_path / "research")) == ["herons.md"]
    assert "main, Research, team" in hmem("search", "herons", "--project", "other").stderr


def test_removing_keeps_the_notes_and_the_comments_in_the_settings(hmem, home):
    (home / "hmem").mkdir()
    (settings := home / "hmem" / "config.yaml").write_text("# mine\nend_summary: false  # too noisy\n")
    hmem("projects", "add", "2024")
    hmem("write", "Plan", "--text", "Ship it.", "--project", "2024")
    assert "still at" in hmem("projects", "remove", "2024").stdout
    assert names(hmem) == ["main"]
    hmem("projects", "add", "2024")
    assert hmem("read", "Plan", "--project", "2024", "--json").json["text"] == "Ship it."
    assert settings.read_text().startswith("# mine\nend_summary: false  # too noisy\n")


def test_adding_again_sets_the_remote_and_never_moves_the_project(hmem, home, tmp_path):
    (home / "hmem").mkdir()
    (home / "hmem" / "config.yaml").write_text(f"projects:\n  team: {tmp_path / 'team'}\n")
    assert hmem("projects", "add", "TEAM", "--remote", "git@example.org:team/notes.git").code == 0
    assert hmem("projects", "add", "team", "--path", tmp_path / "elsewhere").code == 1
    [_, team] = hmem("projects", "--json", "list").json["projects"]
    assert (team["path"], team["remote"]) == (str(tmp_path / "team"), "git@example.org:team/notes.git")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["main"], "own store"),
        (["../up"], "letters, digits"),
        (["x", "--path", "hermes"], "own memory"),
        (["x", "--path", "hermes/hmem/notes/sub"], "own memory"),
        (["x", "--path", "hermes/memories"], "own memory"),
        (["x", "--path", "team/sub"], "overlaps the project team"),
        (["x", "--path", "hermes/hmem/FORMAT"], "not a folder"),
        (["x", "--remote=--upload-pack=touch ran"], "cannot begin"),
        (["x", "--remote", "ext::touch ran"], "A remote is"),
        (["x", "--remote", ""], "A remote is"),
        (["x", "--remote", "https://ann:Tall-Heron-4471@example.org/notes.git"], "credential helper"),
    ],
)
def test_refusals_name_the_cause_and_change_nothing(hmem, home, arguments, cause):
    hmem("projects", "add", "team", "--path", "team")
    result = hmem("projects", "add", *arguments)
    assert result.code in (1, 2)
    assert cause in result.stderr
    assert "Tall-Heron" not in result.output
    assert not holders(home, "Tall-Heron")
    assert names(hmem) == ["main", "team"]


@pytest.mark.parametrize("command", [["projects", "add", "x"], ["projects", "remove", "team"], ["sync"]])
def test_only_the_owner_manages_projects(hmem, monkeypatch, command):
    hmem("projects", "add", "team")
    for name, value in {"PLATFORM": "telegram", "USER_ID": "42", "CHAT_ID": "42"}.items():
        monkeypatch.setenv(f"HERMES_SESSION_{name}", value)
    assert "Only the owner" in hmem(*command).stderr
    assert names(hmem) == ["main"]
