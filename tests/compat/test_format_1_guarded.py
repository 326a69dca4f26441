"""A home whose guard had filled both overflows, as commit 6a0802f wrote it. Never regenerate it.

`entries.json` says which entries were in each file, which of the overflow were in the prompt, and which were beyond its
budget. `calls.json` is what that release printed, and `original` is memory before the install.
"""

import json
import shutil
from contextlib import closing
from datetime import UTC, datetime
from unittest import mock

import frontmatter
import pytest
from hermes_state import SessionDB

from support.homes import DATA, SEPARATOR, files_under, holders, read_entries

FROZEN = DATA / "format-1-guarded"
NOTES = FROZEN / "hermes" / "hmem" / "notes"
ENTRIES = json.loads((FROZEN / "entries.json").read_bytes())
SAID = {" ".join(call["arguments"]): call["output"] for call in json.loads((FROZEN / "calls.json").read_bytes())}
CHANGES = SAID["history -n 100"]["changes"]
FILES = {"memory": "MEMORY.md", "user": "USER.md"}
FORGOTTEN = "Wystan Orrery"
BACKUP = "The booking site's backup runs at {}."


@pytest.fixture(autouse=True)
def frozen(home, monkeypatch):
    shutil.copytree(FROZEN / "hermes", home, dirs_exist_ok=True)
    for name, value in {"HMEM_NOW": "2026-04-14T10:10:00+00:00", "USER": "owner", "LOGNAME": "owner"}.items():
        monkeypatch.setenv(name, value)


def found(hmem, query, *options):
    return [hit["text"] for hit in hmem("search", query, *options, "--json").json["hits"]]


def in_files(home):
    return [entry for file in FILES.values() for entry in read_entries(home, file)]


def verdicts(report):
    return {passage["text"]: passage["verdict"] for passage in report["passages"] if passage.get("verdict")}


def picked(items, *keys):
    return [[item[key] for key in keys] for item in items]


@pytest.mark.parametrize("folder", ["boat", "conversations", "memories", "mirror", "moved", "overflow"])
def test_the_text_of_every_note_is_found(folder, hmem, home):
    lines = [line for file in (NOTES / folder).iterdir() for line in frontmatter.load(file).content.splitlines()]
    texts = {line.removeprefix("> ") for line in lines if line and not line.startswith(("#", "- "))}
    lost = [text for text in texts if not any(text in seen for seen in (*found(hmem, text), *in_files(home)))]
    assert (bool(texts), lost) == (True, [])


def assert_upgraded(hmem, home):
    status, held = hmem("status", "--json").json, sum(len(SEPARATOR + one) for one in ENTRIES["user"]["overflow_shown"])
    assert (status["files"]["user"]["limit"], status["files"]["memory"]["limit"]) == (1500 + held, 8000)
    for target, file in FILES.items():
        assert {*ENTRIES[target]["file"], *ENTRIES[target]["overflow_shown"]} <= set(read_entries(home, file))
        assert status["files"][target]["chars"] <= status["files"][target]["limit"]
    assert set(ENTRIES["memory"]["overflow_beyond"]) <= set(read_entries(home))
    waiting = (home / "hmem/notes/moved/Waiting for USER.md").read_text("utf-8")
    assert [waiting.count(entry) for entry in ENTRIES["user"]["overflow_beyond"]] == [1, 1, 1]
    assert (status["guard"]["waiting"], (home / "hmem/notes/overflow").exists()) == (3, False)
    assert (home / "hmem/FORMAT").read_text() == "2\n"


def test_what_was_in_the_prompt_still_is_and_the_rest_waits(hmem, home):
    assert "entries returned" in hmem("audit").stderr
    assert_upgraded(hmem, home)
    beyond = ENTRIES["user"]["overflow_beyond"][0]
    assert beyond in found(hmem, beyond, "--prefetch")


def test_an_overflow_that_no_plugin_showed_changes_neither_the_files_nor_a_limit(hmem, home):
    (home / "config.yaml").write_text("")
    assert hmem("status", "--json").json["guard"]["waiting"] == 29
    assert (read_entries(home), (home / "config.yaml").read_text()) == (ENTRIES["memory"]["file"], "")


def test_the_verdicts_are_still_known(hmem):
    assert set(verdicts(SAID["audit"]).values()) == {"keep", "move"}
    assert verdicts(SAID["audit"]).items() <= verdicts(hmem("audit", "--json").json).items()


def test_the_tasks_and_the_project_are_listed(hmem):
    keys = ("name", "title", "status", "heartbeat", "next_action", "steps", "steps_done")
    assert picked(hmem("task", "list", "--json").json["tasks"], *keys) == picked(SAID["task list"]["tasks"], *keys)
    assert picked(hmem("projects", "--json").json["projects"], "name") == [["main"], ["pier"]]
    assert found(hmem, "greenheart", "--project", "pier") == [SAID["read Fender piles --project pier"]["text"]]


def test_the_correction_holds(hmem):
    hits = hmem("search", "booking site backup", "--json").json["hits"]
    assert hits[0]["text"] == BACKUP.format("04:30")
    assert [hit["status"] for hit in hits if hit["text"] == BACKUP.format("02:00")] == ["retired"]
    recalled = found(hmem, "When does the booking site's backup run?", "--prefetch")
    assert (BACKUP.format("04:30") in recalled, BACKUP.format("02:00") in recalled) == (True, False)


def test_what_memory_dropped_is_marked_and_not_recalled(hmem):
    dropped = "The fuel barge calls on Tuesdays at the north pontoon."
    hits = hmem("search", dropped, "--json").json["hits"]
    assert [hit["status"] for hit in hits if hit["text"] == dropped] == ["withdrawn"]
    assert dropped not in found(hmem, dropped, "--prefetch")


def test_what_was_forgotten_does_not_come_back_from_hermes_own_record(hmem, home):
    said = datetime(2026, 4, 7, tzinfo=UTC).timestamp()
    with closing(SessionDB(home / "state.db")) as database, mock.patch("time.time", return_value=said):
        database.create_session("old", "cli")
        database.append_message("old", "user", f"{FORGOTTEN} has the spare key. The workshop's roof leaks.")
    assert hmem("import", "sessions").code == 0
    assert "The workshop's roof leaks." in found(hmem, "workshop roof")[0]
    assert (found(hmem, FORGOTTEN), holders(home / "hmem", FORGOTTEN)) == ([], [])


def test_the_history_is_listed(hmem):
    keys = ("id", "time", "kind", "summary")
    listed = picked(hmem("history", "-n", 200, "--json").json["changes"], *keys)
    assert listed[-len(CHANGES) :] == picked(CHANGES, *keys)


def test_the_edits_of_a_long_note_are_undone_from_their_excerpts(hmem):
    edited = SAID["read Refit checklist"]["text"]
    assert hmem("read", "Refit checklist", "--json").json["text"] == edited
    assert [hmem("undo", change["id"]).code for change in CHANGES if change["kind"] == "edit"] == [0, 0]
    first = edited.replace("Replace the flares", "Inspect the flares").partition("25. ")[0].strip()
    assert hmem("read", "Refit checklist", "--json").json["text"] == first


def test_the_whole_history_can_be_undone_and_what_was_forgotten_stays_gone(hmem, home):
    changes = hmem("history", "-n", 200, "--json").json["changes"]
    assert [change["id"] for change in changes if hmem("undo", change["id"]).code] == []
    # An undo brings back what Hermes dropped, and leaves what it added.
    for target, file in FILES.items():
        original = (FROZEN / "original" / file).read_text("utf-8").split(SEPARATOR)
        added = [entry for entry in ENTRIES[target]["file"] if not entry.startswith("Moved notes")]
        assert set(read_entries(home, file)) == {*original, *added}
    assert list(files_under(home / "hmem" / "notes" / "moved")) == ["Waiting for USER.md"]
    assert holders(home, FORGOTTEN) == []


def test_what_an_old_plugin_still_writes_after_the_upgrade_is_upgraded_too(hmem, home):
    mirrors = {name: data for name, data in files_under(NOTES / "mirror").items() if b"mirror of" in data}
    hmem("status")
    whole = files_under(home / "hmem/notes"), files_under(home / "hmem/facts")
    assert (bool(mirrors), mirrors.keys() & files_under(home / "hmem/notes/mirror").keys()) == (True, set())
    shutil.copytree(NOTES / "mirror", home / "hmem/notes/mirror", dirs_exist_ok=True)
    shutil.copy(FROZEN / "hermes/hmem/history/first-seen.txt", home / "hmem/history")
    hmem("status")
    assert (files_under(home / "hmem/notes"), files_under(home / "hmem/facts")) == whole
