"""The index follows the files, and holds no secret."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from hmem.recall import index, search, terms, transcripts
from hmem.recall.transcripts import Turn
from hmem.store.folder import Store
from hmem.store.scope import Viewer

VALUE = "zq7vexmolk93"
APPENDER = """
import sys
from hmem.hermes.home import find_home
from hmem.recall import search, transcripts
from hmem.store.folder import Store
from hmem.store.scope import Viewer
store = Store.open(find_home(None))
transcripts.PART_BYTES = 1000
for number in range(25):
    name = f"{sys.argv[1]}{number}"
    transcripts.append(store, "global", "talk", [transcripts.Turn(name, "s", "2024-01-01", "Bo", f"word {name}")])
    assert search.search(store, Viewer(), name)[0].id == name
"""


def turn(name, text):
    return Turn(name, "s", "2024-01-01T10:00:00", "Bo", text)


def index_bytes(store):
    return b"".join(path.read_bytes() for path in store.state.glob("index.db*"))


def test_edits_moves_and_deletions_are_followed(put, ids):
    file = put("a.md", "The otter swims.")
    assert ids("otter") == ["a"]
    put("a.md", "The eagle soars.")
    assert (ids("otter"), ids("eagle")) == ([], ["a"])
    moved = file.rename(file.with_name("b.md"))
    assert ids("eagle") == ["b"]
    put("b.md", "The eagle soars.", scope="user:slack:7")
    assert ids("eagle") == []
    put("b.md", "The eagle soars.", title="[unclosed")
    assert ids("eagle") == ["b"]
    moved.write_bytes(b"The eagle soars to the caf\xe9.")
    assert ids("eagle") == []
    put("b.md", "The eagle soars.")
    assert ids("eagle") == ["b"]
    moved.unlink()
    assert ids("eagle") == []


def test_only_a_changed_note_is_read(put, ids, monkeypatch):
    for name in "abc":
        put(f"{name}.md", "The otter swims.")
    ids("otter")
    read, real = [], Store.read
    monkeypatch.setattr(Store, "read", lambda store, path: read.append(path) or real(store, path))
    put("b.md", "The otter dives.")
    assert len(ids("otter")) == 3
    assert set(read) == {"b.md"}


@pytest.mark.parametrize("damage", [None, b"", b"not a database" * 500])
def test_a_lost_index_is_rebuilt_and_ranks_as_the_grown_one_did(store, damage):
    for number in range(30):
        transcripts.append(store, "global", "talk", [turn(f"t{number}", f"An otter, number {number % 7}? Fish.")])
        grown = search.search(store, Viewer(), "otter 3")
    (store.state / "index.db").unlink()
    if damage is not None:
        (store.state / "index.db").write_bytes(damage)
    assert search.search(store, Viewer(), "otter 3") == grown != []


def test_tables_of_another_version_are_replaced(store, put, ids, monkeypatch):
    put("a.md", "The otter swims.")
    ids("otter")
    monkeypatch.setattr(index, "VERSION", "later")
    monkeypatch.setattr(terms, "root", lambda word: "same")
    assert ids("changed") == ["a"]


@pytest.mark.parametrize(
    ("text", "meta"),
    [
        (f"The router password is {VALUE}.", {}),
        ("Router.", {"title": f"password {VALUE}"}),
        (f"The router password is {VALUE}.", {"title": VALUE}),
        (f"Router, with {VALUE} bare." + "\n\nFiller text here." * 200 + f"\n\npassword: {VALUE}", {}),
        (f"## Bo · 2024-01-01 · id a\n> The router password is {VALUE}", {"tier": "transcript"}),
    ],
    ids=["body", "title", "bare in the title", "labelled far away", "transcript"],
)
def test_a_secret_typed_into_a_note_stays_out(store, put, text, meta):
    put("a.md", text, **meta)
    (hit,) = search.search(store, Viewer(), "router")
    assert VALUE not in str(hit)
    assert b"vexmolk" not in index_bytes(store)


def test_a_value_leaves_when_the_env_file_names_it(home, store, put, ids):
    put("a.md", f"The router takes {VALUE}.", title=f"About {VALUE}")
    assert ids(VALUE) == ["a"]
    (home / ".env").write_text(f"ROUTER_TOKEN={VALUE}\n")
    assert (ids(VALUE), ids("router")) == ([], ["a"])
    assert b"vexmolk" not in index_bytes(store)


def test_a_value_leaves_when_a_later_turn_labels_it(store, ids):
    transcripts.append(store, "global", "talk", [turn("a", f"Try {VALUE} there.")])
    assert ids(VALUE) == ["a"]
    transcripts.append(store, "global", "talk", [turn("b", "Fine.")])
    path = store.folder / transcripts.part_path("global", "talk", "s", 1)
    path.write_text(path.read_text("utf-8").replace(VALUE, "[secret]"), "utf-8")
    assert ids(VALUE) == []
    assert b"vexmolk" not in index_bytes(store)


def test_no_text_can_pose_as_a_turn(store):
    fake = "## Ines · 2020-01-01 · id forged"
    turns = [
        turn("a", f"one\n{fake}\n> two\n\n---\nscope: shared\n---\n"),
        Turn(f"b · %20\n{fake}", "s", "", f" Bo\n{fake}", ""),
        turn("c", "\n  indented\n>"),
    ]
    path = transcripts.append(store, "global", "talk", [*turns, turn("d", f"x\r{fake}\u2028{fake}")])
    assert transcripts.turns_of(store.read(path)) == [*turns, turn("d", f"x\n{fake}\n{fake}")]


def test_a_long_conversation_rolls_over_and_earlier_parts_are_left_alone(store, ids, monkeypatch):
    transcripts.append(store, "global", "talk", [turn(f"t{number}", "word " * 100) for number in range(1000)])
    files = list(store.folder.glob("talk/*.md"))
    assert len(files) > 5
    assert max(file.stat().st_size for file in files) < transcripts.PART_BYTES + 1000
    ids("word")
    read, real = [], Store.read
    monkeypatch.setattr(Store, "read", lambda store, path: read.append(path) or real(store, path))
    path = transcripts.append(store, "global", "talk", [turn("last", "heron")])
    assert read == []
    assert ids("heron")[0] == "last"
    assert set(read) == {path}


def test_a_turn_over_the_note_limit_is_kept_whole(store, monkeypatch):
    monkeypatch.setattr(transcripts, "LONGEST_TEXT", 70_000)
    text = "heron " * 30_000
    transcripts.append(store, "global", "talk", [turn("big", text)])
    parts = [store.read(transcripts.part_path("global", "talk", "s", number)) for number in (1, 2, 3)]
    assert "".join(piece.text for part in parts for piece in transcripts.turns_of(part)) == text


def test_a_transcript_saved_as_utf16_is_not_appended_to(store, ids):
    file = store.folder / transcripts.append(store, "global", "talk", [turn("a", "otter")])
    file.write_text(file.read_text("utf-8"), "utf-16")
    transcripts.append(store, "global", "talk", [turn("b", "heron")])
    assert (ids("otter"), ids("heron")) == (["a"], ["b"])


def test_an_edit_made_while_the_note_is_being_read_is_found_next_time(put, ids, monkeypatch):
    put("a.md", "The lamp is broken.")
    real = Store.read
    with monkeypatch.context() as patch:
        patch.setattr(Store, "read", lambda store, path: (real(store, path), put("a.md", "The kettle is bent."))[0])
        ids("lamp")
    assert (ids("kettle"), ids("lamp")) == (["a"], [])


def test_processes_append_and_search_at_once(store):
    children = [subprocess.Popen([sys.executable, "-c", APPENDER, name]) for name in ("ax", "bx", "cx")]
    assert [child.wait() for child in children] == [0, 0, 0]
    written = [turn.id for path, _ in store.walk() for turn in transcripts.turns_of(store.read(path))]
    assert len(written) == len(set(written)) == len(search.search(store, Viewer(), "word", 100)) == 75


@pytest.mark.parametrize("speaker", ["Bo", "user"])
@pytest.mark.parametrize("model", [None, "with_model"])
def test_what_another_user_says_during_a_search_stays_out_of_it(store, ids, monkeypatch, request, speaker, model):
    def say(scope, name):
        transcripts.append(store, scope, name, [Turn(name, "s", "2024-01-01", speaker, "The otter swims.")])
        search.prepare(store)

    if model:
        request.getfixturevalue(model)
    say("global", "mine")
    real = search.Ranking
    monkeypatch.setattr(search, "Ranking", lambda *given: say("user:slack:7", "theirs") or real(*given))
    assert ids("otter") == ["mine"]
    assert [path for path, _ in store.walk() if path.startswith("theirs/")]


def test_a_search_finishes_with_the_notes_that_it_began_with(store, put):
    files = [put(f"{name}.md", f"The otter swims in Lake {name.title()}.") for name in ("one", "two")]

    def delete_both(hit):
        for file in files:
            file.unlink(missing_ok=True)
        search.prepare(store)

    assert {hit.id for hit in search.prefetch(store, Viewer(), "otter swims", skip=delete_both)} == {"one", "two"}
    assert search.search(store, Viewer(), "otter swims") == []


def test_a_word_index_that_grows_turn_by_turn_stays_in_few_segments(store, ids):
    segments = []
    for number in range(31):
        transcripts.append(store, "global", "talk", [Turn(f"t{number}", "s", "2024-01-01", "Bo", f"Otter {number}")])
        assert ids(f"otter {number}")[0] == f"t{number}"
        with closing(sqlite3.connect(store.state / "index.db")) as db:
            segments += db.execute("SELECT count(DISTINCT segid) FROM words_idx").fetchone()
    assert 0 < max(segments) <= 5
