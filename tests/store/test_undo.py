"""Undo in any order, within one workspace, and what history costs."""

import os

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hmem.hermes.home import Home
from hmem.recall import transcripts
from hmem.store import excerpts, history
from hmem.store.change import changing
from hmem.store.folder import Store
from hmem.store.note import Note
from hmem.store.snapshot import Snapshot
from support.homes import files_under, holders

LONG = "".join(f"Day {number}. The kiln was fired.\n" for number in range(400))


@pytest.fixture
def store(home):
    return Store.open(Home(home))


def bodies(store):
    return {path: store.read(path).text for path, _ in store.walk()}


@pytest.mark.parametrize("text", ["One.", LONG.strip()])
@pytest.mark.parametrize("by_hand", [False, True])
def test_an_edit_is_undone_where_the_note_is_now(text, by_hand, store, hmem):
    hmem("write", "A", "--text", text)
    hmem("edit", "A", "append", "--text", "Two.")
    (store.folder / "a.md").rename(store.folder / "b.md") if by_hand else hmem("move", "A", "b.md")
    hmem("write", "A", "--text", "Another note.")
    assert hmem("undo", "2").code == 0
    assert bodies(store)["b.md"] == text


def test_a_move_is_undone_with_the_edits_since_unless_its_old_place_is_taken(store, hmem):
    hmem("write", "A", "--text", LONG)
    hmem("move", "A", "sub")
    hmem("edit", "A", "append", "--text", "Later.")
    hmem("write", "A", "--text", "A new note.")
    before = bodies(store)
    assert "taken by another note" in hmem("undo", "2").stderr
    assert bodies(store) == before
    hmem("undo", "4")
    assert hmem("undo", "2").code == 0
    assert bodies(store) == {"a.md": f"{LONG}Later."}


def test_a_deleted_note_comes_back_beside_one_that_took_its_place(store, hmem):
    hmem("write", "A", "--text", "First.")
    hmem("delete", "A")
    hmem("write", "A", "--text", "Second.")
    assert "a-2.md" in hmem("undo", "2").stderr
    assert bodies(store) == {"a.md": "Second.", "a-2.md": "First."}


def test_a_deleted_transcript_comes_back_before_the_turns_since(store, hmem):
    def say(text):
        return transcripts.append(store, "global", "talk", [transcripts.Turn(text, "s", "2026-05-01", "user", text)])

    hmem("delete", say("first"))
    path = say("second")
    assert hmem("undo").code == 0
    assert [turn.text for turn in transcripts.turns_of(store.read(path))] == ["first", "second"]


def test_an_approval_that_was_replaced_since_is_not_half_undone(store, hmem):
    for text in ("Port 80.", "Port 81.", "Port 82."):
        hmem("approve", hmem("capture", "--label", "port", "--text", text, "--json").json["id"], "--yes")
    before = files_under(store.folder)
    assert [hmem("undo", number).code for number in "1234"] == [0, 1, 0, 1]
    assert files_under(store.folder) == before


def test_history_and_undo_keep_to_the_workspace(store, hmem, tmp_path, monkeypatch):
    for name in "ab":
        (tmp_path / name / ".git").mkdir(parents=True)
        monkeypatch.chdir(tmp_path / name)
        hmem("write", f"Plan {name}", "--text", "Some text.")
    monkeypatch.chdir(tmp_path / "a")
    assert [change["summary"] for change in hmem("history", "--json").json["changes"]] == ["Wrote Plan a"]
    assert "another workspace" in hmem("undo", "2").stderr
    assert [hmem("undo").code for _ in range(2)] == [0, 1]
    assert list(bodies(store)) == ["plan-b.md"]


def test_a_bare_undo_passes_over_heartbeats(store, hmem, monkeypatch):
    assert hmem("task", "new", "Paint").code == 0
    hmem("write", "A", "--text", "One.")
    monkeypatch.setenv("HMEM_NOW", "2030-01-01T10:00:00")
    hmem("task", "beat", "Paint")
    assert hmem("history", "--json").json["changes"][0]["summary"].endswith("heartbeat")
    assert hmem("undo", "--json").json["kind"] == "write"
    assert "nothing to undo" in hmem("undo").stderr


@pytest.mark.parametrize("text", [LONG, LONG.replace("\n", " "), f"The NAS password is Tall-Heron-4471.\n{LONG}"])
def test_history_holds_what_changed_and_gives_back_every_byte(text, store, hmem):
    store.folder.mkdir(parents=True)
    (store.folder / "j.md").write_text(original := f"---\nid: j\n---\n{text.strip()}\n")
    hmem("edit", "j", "append", "--text", "The glaze ran.")
    hmem("edit", "j", "find_replace", "--find", "Day 0.", "--text", "Day zero.")
    hmem("move", "j", "old")
    assert max(file.stat().st_size for file in history.folder(store).iterdir()) < len(text) / 8
    assert holders(history.folder(store), "Tall-Heron") == []
    assert [hmem("undo").code for _ in range(3)] == [0, 0, 0]
    assert files_under(store.folder) == {"j.md": original.encode()}


def test_an_excerpt_is_not_undone_over_an_edit_to_its_lines(store, hmem):
    hmem("write", "J", "--text", LONG)
    hmem("edit", "J", "find_replace", "--find", "Day 7.", "--text", "Day seven.")
    hmem("edit", "J", "find_replace", "--find", "Day seven.", "--text", "Day VII.")
    assert "has changed since" in hmem("undo", "2").stderr


lines = st.lists(st.sampled_from(["a\n", "b\n", "\n", "c. ", "---\n", "d"]), max_size=12).map("".join)


@settings(derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.tuples(lines, lines, lines), st.tuples(lines, lines, lines))
def test_any_excerpt_turns_the_new_text_into_the_old(old, new):
    before, after = (f"x{a}{LONG}{b}{LONG.upper()}{c}" for a, b, c in (old, new))
    old_cut, new_cut, places = excerpts.cut(Snapshot(before), Snapshot(after))
    assert excerpts.reverted(after, old_cut.text, new_cut.text, places) == before


def test_a_change_lists_neither_history_nor_the_notes(store, monkeypatch):
    def write(number):
        with changing(store, "guard", host=True) as change:
            change.write(Note.new(f"{number}.md", "A note", "Text.", source="test"))
        return change.record.id

    for number in range(history.HINT_EVERY):
        write(number)
    with monkeypatch.context() as patch:
        for name in ("scandir", "listdir"):
            real = getattr(os, name)
            patch.setattr(os, name, lambda path, real=real: listed.append(os.fspath(path)) or real(path))
        listed = []
        assert write("last") == str(history.HINT_EVERY + 1)
    assert not {str(store.folder), str(history.folder(store))} & set(listed)
