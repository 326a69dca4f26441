"""A vault as it really is, and what a turn pays for a large one."""

import contextlib
import os
import sqlite3
import stat
import sys

import pytest

from hmem.conversation.identity import Caller
from hmem.conversation.session import Conversation
from hmem.hermes.home import Home
from hmem.recall import search
from hmem.store import lookout, note_cache, oddities, scan
from hmem.store.folder import Store
from hmem.store.scope import Viewer

COPIES = [
    "deploy.sync-conflict-20260301-101500-ABCDEFG.md",
    "deploy (Ana's conflicted copy 2026-03-01).md",
    "deploy 2.md",
    "deploy (1).md",
    "deploy-LAPTOP.md",
]


@pytest.fixture
def store(home):
    return Store.open(Home(home))


@pytest.fixture
def put(store):
    def write(path, text):
        (file := store.folder / path).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, "utf-8")
        return file

    return write


def talk(home):
    return Conversation(Home(home), Caller(), None, "s1")


def named(store):
    found = oddities.survey(store, Viewer())
    return "\n".join([*found.problems, *found.warnings])


def approve(hmem, text):
    name = hmem("capture", "--tier", "system", "--label", "deploy", "--text", text, "--json").json["id"]
    assert hmem("approve", name, "--yes").code == 0


@pytest.mark.parametrize("name", COPIES)
def test_a_conflict_copy_of_a_block_reaches_no_prompt(name, home, store, put, hmem):
    approve(hmem, "Deploy to the host alpha.")
    old = (store.folder / "system/deploy.md").read_text()
    approve(hmem, "Deploy to the host beta.")
    put(f"system/{name}", old)
    conversation = talk(home)
    assert "alpha" not in conversation.system_block() + conversation.recall("Do we deploy to the host alpha?")
    assert name in oddities.survey(store, Viewer()).problems[0]
    approve(hmem, "Deploy to the host gamma.")
    assert hmem("read", "deploy", "--json").json["text"] == "Deploy to the host gamma."
    assert hmem("delete", f"system/{name}", "--json").json["deleted"]
    assert named(store) == ""


def test_a_copy_of_a_removed_block_or_of_a_candidate_counts_for_nothing(home, store, put, hmem):
    approve(hmem, "Deploy to the host alpha.")
    put("system/deploy 2.md", (store.folder / "system/deploy.md").read_text())
    removal = hmem("delete", "deploy", "--json").json
    put("review/copy of the removal of it all.md", (store.folder / removal["path"]).read_text())
    assert len(hmem("review", "--json").json["items"]) == 1
    assert hmem("approve", removal["id"], "--yes").code == 0
    assert "alpha" not in talk(home).system_block()


def test_plain_notes_with_one_id_are_named_and_all_searched(store, put, hmem):
    for path in ("Dune.md", "Acme.md", "Dune (conflicted copy).md"):
        put(path, f"---\nid: 1\n---\nThe otter in {path}.\n")
    assert len(hmem("search", "otter", "--json").json["hits"]) == 3
    assert "The id 1 is shared by Acme.md" in named(store)
    assert "conflict copies: Dune (conflicted copy).md" in named(store)


@pytest.mark.parametrize(
    "header",
    ["title: {{title}}\ntags: [zoo]", "title: a: b\n\ttags: zoo", "date: <% tp.date %>\nx: [", "Just otter words"],
)
def test_a_note_with_loose_frontmatter_is_named_searched_edited_and_moved(header, store, put, hmem):
    put("Daily.md", text := f"---\n{header}\n---\nThe otter swims.\n")
    assert [hit["title"] in ("Daily", "a: b") for hit in hmem("search", "otter", "--json").json["hits"]] == [True]
    assert "Daily.md" in named(store)
    assert hmem("edit", "Daily.md", "append", "--text", "It dives.").code == hmem("move", "Daily.md", "old").code == 0
    assert header in (store.folder / "old/Daily.md").read_text()
    assert hmem("undo").code == hmem("undo").code == 0
    assert (store.folder / "Daily.md").read_text() == text


@pytest.mark.parametrize("header", ["scope: user:t:1\ntitle: {{title}}", "scope: [user:t:1", "a: [\n  scope: user:t:1"])
def test_loose_frontmatter_never_hands_a_guests_note_to_the_owner(header, put, hmem):
    put("a.md", f"---\n{header}\n---\nThe otter swims.\n")
    assert hmem("search", "otter", "--json").json["hits"] == []


def test_an_unreadable_folder_and_attachments_are_named_and_stop_nothing(store, put, hmem, monkeypatch):
    put("a.md", "The otter swims.")
    put("lost+found/b.md", "Closed.")
    put("scan.png", "x")
    real = os.scandir

    def scandir(path):
        if str(path).endswith("lost+found"):
            raise PermissionError(13, "Permission denied", path)
        return real(path)

    monkeypatch.setattr(os, "scandir", scandir)
    assert "otter" in hmem("search", "otter").stdout
    assert ("lost+found/" in named(store), "scan.png" in named(store)) == (True, True)
    assert hmem("erase", "a", "--yes", "--json").json["still_in"] == ["notes/lost+found/"]


def test_aliases_and_file_names_resolve_as_in_obsidian(put, hmem):
    put("People/Robert Ames.md", "---\ntitle: Our plumber\naliases: [Bob, R. Ames]\n---\nFixes taps.\n")
    put("Taps.md", "Ask [[bob]].\n")
    assert {hmem("read", name, "--json").json["text"] for name in ("Bob", "Robert Ames")} == {"Fixes taps."}
    assert [note["title"] for note in hmem("context", "Taps", "--json").json["related"]] == ["Our plumber"]


def test_a_link_that_we_write_names_the_file(store, hmem):
    hmem("write", "Cache design", "--text", "Keys expire.")
    text = "- uses [[Cache design]]\n- [[Cache design#Keys|the keys]], `[[Cache design]]` and [[Nowhere yet]]"
    assert hmem("write", "Plan", "--text", text).code == hmem("write", "Plan", "--text", text).code == 0
    assert store.read("plan.md").text == (
        "- uses [[cache-design|Cache design]]\n- [[cache-design#Keys|the keys]], `[[Cache design]]` and [[Nowhere yet]]"
    )
    assert hmem("read", "Plan", "--json").json["relations"][0]["target"] == "Cache design"


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX modes")
def test_a_folder_made_by_hand_becomes_private(store, put, hmem):
    put("a.md", "The otter swims.")
    store.state.chmod(0o755)
    hmem("search", "otter")
    assert [stat.S_IMODE(path.stat().st_mode) for path in (store.state, store.state / "index.db")] == [0o700, 0o600]


def test_a_memo_is_computed_once_for_each_version_of_a_note(home, store, put):
    asked = []

    def lengths():
        return note_cache.per_note(store, "length", lambda path: asked.append(path) or len(store.read(path).text))

    put("a.md", "abc")
    put("b.md", "")
    assert lengths() == lengths() == {"a.md": 3}
    put("a.md", "abcd")
    assert (lengths(), asked) == ({"a.md": 4}, ["a.md", "b.md", "a.md"])
    (home / ".env").write_text("A=1\n")
    assert (lengths(), len(asked)) == ({"a.md": 4}, 5)


@pytest.fixture
def large(store, put, monkeypatch):
    """A vault that counts as large, with the thread left to the test."""
    monkeypatch.setattr(scan, "SMALL", 5)
    for number in range(12):
        put(f"area/{number:02}.md", f"Shelf {number} holds jars of item{number}.")
    roused = []
    monkeypatch.setattr(lookout._Lookout, "rouse", lambda self: roused.append(self))
    return roused


@pytest.mark.usefixtures("large")
def test_a_turn_lists_no_notes_yet_sees_our_writes_at_once_and_others_in_time(home, store, put, hmem, monkeypatch):
    monkeypatch.setattr(lookout, "STALE_SECONDS", 3600)
    search.prepare(store)
    approve(hmem, "Deploy to the host alpha.")
    hmem("write", "Heron", "--text", "The heron nests by the weir.")
    put("area/03.md", "The otter sleeps under the bridge.")
    conversation, listed, real = talk(home), [], os.scandir
    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", lambda path: listed.append(str(path)) or real(path))
        assert "host alpha" in conversation.system_block()
        assert "weir" in conversation.recall("Where does the heron nest?")
        assert "bridge" not in conversation.recall("Where does the otter sleep?")
    assert str(store.folder / "area") not in listed
    monkeypatch.setattr(lookout, "STALE_SECONDS", 0)
    assert "bridge" in conversation.recall("Where does the otter sleep?")


def test_a_cold_index_gives_the_blocks_at_once_and_catches_up_in_its_thread(large, home, store, put, monkeypatch):
    put("system/deploy.md", "---\ntier: system\nstatus: approved\nlabel: deploy\n---\nDeploy to the host alpha.\n")
    put("zoo.md", "The otter sleeps under the bridge.")
    monkeypatch.setattr(lookout, "TURN_SECONDS", 0)
    conversation = talk(home)
    assert "host alpha" in conversation.system_block()
    assert conversation.recall("Where does the otter sleep?") == ""
    monkeypatch.setattr(large[-1].roused, "wait", lambda seconds: setattr(large[-1], "last_turn", -1e9))
    large[-1].last_turn = float("inf")
    large[-1]._watch()
    assert "bridge" in conversation.recall("Where does the otter sleep?")


@pytest.mark.usefixtures("large")
def test_a_turn_reads_what_is_there_while_another_process_writes_the_index(home, store, put, monkeypatch):
    put("zoo.md", "The otter sleeps under the bridge.")
    conversation = talk(home)
    search.prepare(store)
    put("new.md", "Something else.")
    monkeypatch.setattr(lookout, "STALE_SECONDS", 0)
    monkeypatch.setattr(lookout, "TURN_SECONDS", 0)
    with contextlib.closing(sqlite3.connect(store.state / "index.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        assert "bridge" in conversation.recall("Where does the otter sleep?")
