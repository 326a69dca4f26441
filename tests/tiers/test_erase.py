"""Erased text is in no file that we wrote."""

import contextlib
import sqlite3

import pytest

from hmem.base.errors import Refused
from hmem.host.home import Home
from hmem.recall import transcripts
from hmem.store import erase, review
from hmem.store.folder import Store
from hmem.store.scope import Viewer
from support.homes import files_under, holders, read_entries, write_entries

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


def test_earlier_versions_go_with_a_block(hmem, home, keep):
    keep(FACT, "--label", "health")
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
    hmem("tidy", "--apply")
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
