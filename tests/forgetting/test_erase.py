"""Erased text is in no file that we wrote."""

import contextlib
import sqlite3

import pytest

from hmem.base.errors import Refused
from hmem.conversation.identity import Caller
from hmem.conversation.session import Conversation
from hmem.forgetting import erase
from hmem.hermes.home import Home
from hmem.notes import review
from hmem.recall import transcripts
from hmem.store.folder import Store
from hmem.store.scope import Viewer
from support.homes import files_under, holders, read_entries, write_entries
from support.judging import archiving

FACT = "Quillon sees the cardiologist on Thursdays."


def traces(home, word="uillon"):
    return holders(home, word) + [path.name for path in home.rglob(f"*{word}*")]


def test_nothing_is_left_in_notes_history_or_index(hmem, home, keep):
    write_entries(home, "Shell is zsh.", FACT)
    other, name = keep("The boat is moored at pier 9."), keep(FACT)
    turn = transcripts.Turn(
        "t1", "s", "2026-05-01T10:00:00", "user", "Note that quillon sees the\ncardiologist on Thursdays!"
    )
    transcripts.append(Store.open(Home(home)), "global", "conversations", [turn])
    hmem("undo")
    hmem("approve", name, "--yes")
    # A second connection keeps the write-ahead log from being folded in.
    with contextlib.closing(sqlite3.connect(home / "hmem/index.db")) as reader:
        reader.execute("SELECT * FROM catalog").fetchall()
        assert hmem("search", "cardiologist", "--json").json["hits"]
        assert {"seen.json", "index.db-wal"} <= set(traces(home))
        before = files_under(home)
        assert (hmem("erase", name).code, hmem("erase", name, "--dry-run").code) == (1, 0)
        assert files_under(home) == before
        assert hmem("erase", name, "--yes").code == 0
        assert traces(home) == []
    assert read_entries(home) == ["Shell is zsh."]
    assert hmem("search", "cardiologist", "--json").json["hits"] == []
    assert hmem("history", "--json").json["changes"][0]["kind"] == "erase"
    keep("Another change makes us look at Hermes's files again.")
    assert traces(home) == []
    assert hmem("read", other).code == 0


def test_earlier_versions_go_with_a_block(hmem, home, keep, monkeypatch):
    keep(FACT, "--label", "health")
    monkeypatch.setenv("HMEM_NOW", "2031-01-01T10:00:00")
    keep("No appointments at present.", "--label", "health")
    assert hmem("erase", "health", "--yes", "--json").json["versions"] == 2
    assert traces(home) == traces(home, "appointments") == []


def test_a_replaced_version_is_erased_alone(hmem, home, keep):
    old = keep(f"{FACT} The pharmacy is on Elm Street.", "--label", "health")
    keep("The pharmacy is on Elm Street.", "--label", "health")
    still_in = hmem("erase", old, "--yes", "--json").json["still_in"]
    assert still_in == ["notes/reference/health.md", "history/000003.json", "history/000004.json"]
    assert traces(home) == []
    assert hmem("read", "health", "--json").json["text"] == "The pharmacy is on Elm Street."


def test_a_replaced_record_leaves_no_words_in_a_file_name(hmem, home, keep):
    old = keep(FACT)
    keep("No appointments at present.", "--replaces", old)
    assert hmem("erase", old, "--yes").code == 0
    assert traces(home) == []


def test_erasing_a_candidate_spares_the_block_it_would_replace(hmem, keep):
    keep(f"{FACT} The pharmacy is on Elm Street.", "--label", "health")
    name = hmem("capture", "--label", "health", "--text", FACT, "--json").json["id"]
    assert hmem("erase", name, "--yes", "--json").json["still_in"][0] == "notes/reference/health.md"
    assert FACT in hmem("read", "health", "--json").json["text"]


def test_a_deleted_note_is_erased_from_history(hmem, home):
    name = hmem("write", "Quillon", "--text", FACT, "--json").json["id"]
    hmem("move", name, "people")
    hmem("delete", name)
    hmem("undo")
    hmem("delete", name)
    assert hmem("erase", name, "--yes").code == 0
    assert traces(home) == []


def test_text_that_a_tidy_moved_leaves_the_old_snapshots_too(hmem, home):
    write_entries(home, "Shell is zsh.", "2026-03-14: fixed the Quillon bug, PR #212 merged, all 148 tests green.")
    hmem(*archiving("Quillon"))
    assert hmem("erase", "moved/memory-log.md", "--yes").code == 0
    assert traces(home) == []


def test_another_audience_is_neither_reached_nor_touched(home):
    store, ana, ben = Store.open(Home(home)), Viewer("user:t:1"), Viewer("user:t:2")
    hers, his = (review.capture(store, viewer, FACT, source="test") for viewer in (ana, ben))
    with pytest.raises(Refused):
        erase.erase(store, ben, hers.id, by="ben")
    erase.erase(store, ben, his.id, by="ben")
    assert [item["text"] for item in review.queue(store, ana)] == [FACT]
    assert "000001.json" in traces(home)


def test_a_projects_note_is_erased_from_its_own_history(home, hmem):
    hmem("projects", "add", "team")
    hmem("write", "Surprise", "--text", "The party is at the boathouse.", "--project", "team")
    assert hmem("erase", "Surprise", "--yes", "--project", "team").code == 0
    assert holders(home, "boathouse") == []


def put(home, path, text):
    (file := home / "hmem/notes" / path).parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
    return file


def test_a_note_with_the_same_id_keeps_its_file_and_its_past(home, hmem):
    put(home, "Dune.md", "---\nid: 1\n---\nA book about sand and worms.\n")
    acme = put(home, "Acme.md", "---\nid: 1\n---\nAcme owes 4,000 euros.\n")
    gone = put(home, "Birch.md", "---\nid: 1\n---\nBirch owes nothing at all.\n")
    hmem("delete", "Birch.md")
    hmem("edit", "Acme.md", "find_replace", "--find", "4,000", "--text", "300")
    hmem("edit", "Dune.md", "append", "--text", "It has five sequels.")
    assert hmem("erase", "1", "--yes").code == 1
    assert hmem("erase", "Dune.md", "--yes", "--json").json["removed"] == ["notes/Dune.md"]
    assert traces(home, "worms") == traces(home, "Dune") == []
    assert [hmem("undo").code for _ in range(2)] == [0, 0]
    assert ("4,000" in acme.read_text(), gone.exists()) == (True, True)


def test_erasing_a_conflict_copy_leaves_the_original_and_its_copies(home, hmem):
    write_entries(home, FACT)
    hmem("write", "Plan", "--text", FACT)
    put(home, "plan (conflicted copy).md", (home / "hmem/notes/plan.md").read_text())
    still_in = hmem("erase", "plan (conflicted copy).md", "--yes", "--json").json["still_in"]
    assert {"notes/plan.md", "memories/MEMORY.md", "history/000001.json"} <= set(still_in)
    assert (read_entries(home), hmem("read", "Plan", "--json").json["text"]) == ([FACT], FACT)


@pytest.mark.parametrize("stub", ["Kubernetes\n", "# Kubernetes\n\n## Tasks\n\n- [ ] \n", ""])
def test_a_stub_blanks_nothing(stub, home, hmem):
    said = "We run Docker, Kubernetes, Helm for all tasks."
    write_entries(home, said)
    transcripts.append(
        Store.open(Home(home)), "global", "talk", [transcripts.Turn("t", "s", "2026-05-01", "user", said)]
    )
    hmem("write", "Ops", "--text", f"# Kubernetes\n\n## Tasks\n\n{said}")
    before = files_under(home)
    put(home, "Stub.md", stub)
    assert hmem("erase", "Stub", "--yes", "--json").json["blanked"] == []
    assert files_under(home).items() >= before.items()


def test_somebody_elses_note_is_named_and_left_alone(home, hmem):
    diary = put(home, "Diary.md", f"A long day. {FACT}\n")
    name = hmem("remember", FACT, "--json").json["id"]
    assert hmem("erase", name, "--yes", "--json").json["still_in"] == ["notes/Diary.md"]
    assert (set(traces(home)) - {"index.db"}, diary.read_text()) == ({"Diary.md"}, f"A long day. {FACT}\n")


def test_a_note_that_was_moved_by_hand_leaves_history_too(home, hmem):
    hmem("write", "Health", "--text", FACT)
    hmem("edit", "Health", "find_replace", "--find", FACT, "--text", "All is well again now.")
    (home / "hmem/notes/health.md").rename(home / "hmem/notes/body.md")
    hmem("erase", "body.md", "--yes")
    assert traces(home) == traces(home, "ealth") == []


@pytest.mark.parametrize("what", ["fact", "transcript"])
def test_an_open_conversation_in_another_workspace_does_not_write_it_back(what, home, hmem, tmp_path):
    (tmp_path / ".git").mkdir()
    folder = tmp_path if what == "fact" else None
    conversation = Conversation(Home(home), Caller(), folder, "s1")
    conversation.end_turn(f"The boat needs new paint. {FACT}", "Noted.")
    context = [{"role": "user", "content": f"The boat needs new paint. {FACT}"}]
    conversation.end(context)
    name = hmem("remember", FACT, "--json").json["id"] if folder else next(home.rglob("s1-*-1.md")).name
    assert hmem("erase", name, "--yes", "--json").json["still_in"] == []
    conversation.before_compression(context)
    conversation.end(context)
    assert traces(home) == []
    assert bool(traces(home, "new paint")) == (what == "fact")


def test_a_folder_that_cannot_be_written_stops_it_before_anything_changes(home, hmem, monkeypatch):
    write_entries(home, FACT)
    name = hmem("remember", FACT, "--json").json["id"]
    before = files_under(home / "hmem") | files_under(home / "memories")
    monkeypatch.setattr("os.access", lambda path, mode: False)
    assert "Permission denied" in hmem("erase", name, "--yes").stderr
    assert files_under(home / "hmem") | files_under(home / "memories") == before
