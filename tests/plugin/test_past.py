"""hmem import sessions, on databases and exports that the real Hermes wrote."""

import contextlib
import json
import sqlite3

import pytest
from hermes_state import SessionDB

from hmem.recall.transcripts import turns_of
from hmem.store.note import Note
from support.homes import files_under, holders, workspace_of

VALUE = "Zq81mmvPa4xe"


@pytest.fixture
def log(home):
    database = SessionDB(home / "state.db")

    def add(session, *said, source="cli", **facts):
        database.create_session(session, source, **facts)
        for at, text in enumerate(said):
            database.append_message(session, ("user", "assistant")[at % 2], text, timestamp=1_700_000_000 + at)
        return database

    yield add
    database.close()


def kept(home):
    notes = [Note.parse(file.name, file.read_text("utf-8")) for file in (home / "hmem/notes").rglob("*.md")]
    talks = (note for note in notes if note.tier == "transcript")
    return {note.get("session"): (note.scope, [turn.text for turn in turns_of(note)]) for note in talks}


@pytest.mark.parametrize("exported", [False, True])
def test_each_conversation_goes_to_its_own_user_and_workspace(log, hmem, home, repository, tmp_path, exported):
    shop = repository("shop")
    log("here", "In the shop.", "Fine.", cwd=str(shop))
    log("plain", "At home.", cwd=str(tmp_path))
    log("laptop", "From afar.", source="local", user_id="uid:4321")
    log("direct", "Only mine.", source="telegram", user_id="7", chat_id="7", chat_type="dm")
    log("group", "[Ines] Ours.", source="telegram", user_id="7", chat_id="-5", chat_type="group")
    log("job", "Run the report.", source="cron")
    log("helper", "Do a part.", model_config={"_delegate_from": "here"})
    database = log("anonymous", "Who am I?", source="api_server")
    (export := tmp_path / "export.jsonl").write_text("".join(json.dumps(one) + "\n" for one in database.export_all()))
    command = ("import", "sessions", *[export] * exported, "--json")
    result = hmem(*command).json
    assert kept(home) == {
        "here": (f"workspace:{workspace_of(shop)}", ["In the shop.", "Fine."]),
        "plain": ("global", ["At home."]),
        "laptop": ("global", ["From afar."]),
        "direct": ("user:telegram:7", ["Only mine."]),
        "group": ("chat:telegram:-5", ["Ours."]),
    }
    assert {item["item"] for item in result["skipped"]} == {"session job", "session helper", "session anonymous"}
    assert hmem("search", "home", "--json").json["hits"][0]["date"].startswith("2023-11-1")
    before = files_under(home / "hmem/notes")
    assert hmem(*command).json["imported"] == hmem("import", "sessions", "--json").json["imported"] == 0
    assert files_under(home / "hmem/notes") == before


def test_only_what_was_said_and_let_stand_comes_in_and_without_secrets(log, hmem, home):
    log("earlier", f"Try {VALUE} on the router.")
    database = log("one", [{"type": "text", "text": "See the picture."}, {"type": "image_url", "image_url": {}}])
    database.append_message("one", "assistant", "Let me look.", tool_calls=[{"id": "1", "function": {"name": "x"}}])
    database.append_message("one", "tool", f"router password: {VALUE}")
    database.append_message("one", "assistant", f"It is {VALUE}.")
    database.append_message("one", "user", "[IMPORTANT: Background process p1 completed]")
    database.rewind_to_message("one", database.append_message("one", "user", "Never mind this."))
    database.close()
    before = (home / "state.db").read_bytes()
    assert "2 of the turns were masked" in hmem("import", "sessions").output
    assert kept(home)["one"][1] == ["See the picture.", "It is [secret]."]
    assert not holders(home / "hmem", VALUE)
    assert (home / "state.db").read_bytes() == before


def test_what_compression_or_a_branch_copied_comes_in_once(log, hmem, home):
    database = log("long", "First.", "One.", "Second.", "Two.")
    summary = {"role": "user", "content": "[CONTEXT COMPACTION — REFERENCE ONLY] Earlier turns"}
    database.archive_and_compact("long", [summary, *database.get_messages_as_conversation("long")[2:]])
    log("branch", "Second.", "Two.", "Third.", "Two.", parent_session_id="long")
    hmem("import", "sessions")
    assert [kept(home)[name][1] for name in ("long", "branch")] == [
        ["First.", "One.", "Second.", "Two."],
        ["Third.", "Two."],
    ]


def test_what_the_provider_kept_is_not_doubled_and_a_conversation_goes_on(log, hmem, home, agent):
    said = ["Before the provider.", "Old.", f"My db password is {VALUE} there.", "Noted.", "Go on.", "Noted."]
    talk = agent("one")
    talk.say(said[2])
    talk.say(said[4])
    database = log("one", *said)
    assert hmem("import", "sessions", "--json").json["imported"] == 2
    agent("one", log=database).say("Afterwards.", "New.")
    again = hmem("import", "sessions", "--json")
    assert (again.code, again.json["imported"]) == (0, 0)
    assert sorted(kept(home)["one"][1]) == sorted(t.replace(VALUE, "[secret]") for t in [*said, "Afterwards.", "New."])


def test_a_one_off_question_comes_in_under_its_title(log, hmem, home):
    log("one", "How deep is the Marlow lock?", "Four metres.", source="oneshot").set_session_title("one", "Lock depth")
    hmem("import", "sessions")
    assert kept(home) == {"one": ("global", ["How deep is the Marlow lock?", "Four metres."])}
    assert hmem("search", "Marlow lock", "--json").json["hits"][0]["title"] == "Lock depth"


def test_an_import_that_skipped_everything_fails(log, hmem):
    log("job", "Run the report.", source="cron")
    result = hmem("import", "sessions")
    assert (result.code, "scheduled job" in result.output) == (1, True)


def test_history_holds_no_copy_and_the_import_can_be_undone_and_repeated(log, hmem, home):
    log("one", "The Marlow lock is four metres deep.", "Noted.")
    hmem("import", "sessions")
    assert not holders(home / "hmem/history", "Marlow")
    undone = hmem("undo")
    assert (undone.code, kept(home)) == (0, {})
    hmem("import", "sessions")
    assert len(kept(home)["one"][1]) == 2


def test_an_import_does_not_bring_back_what_was_forgotten(log, hmem, home):
    log("one", "I am planning the Quillfeather takeover. Lunch is at noon.")
    hmem("remember", "The Quillfeather takeover is secret.")
    assert hmem("forget", "Quillfeather", "--yes").code == 0
    hmem("import", "sessions")
    assert (bool(holders(home / "hmem", "Quillfeather")), bool(holders(home / "hmem/notes", "Lunch"))) == (False, True)


def test_the_oldest_database_is_read(hmem, home):
    with contextlib.closing(sqlite3.connect(home / "state.db")) as database:
        database.executescript(
            """CREATE TABLE sessions (id, source, user_id, started_at);
            INSERT INTO sessions VALUES ('a', 'cli', NULL, 1e9);
            CREATE TABLE messages (id, session_id, role, content);
            INSERT INTO messages VALUES (1, 'a', 'user', 'Hi.')"""
        )
    hmem("import", "sessions")
    assert kept(home) == {"a": ("global", ["Hi."])}


@pytest.mark.parametrize(
    ("content", "cause"), [(b"SQLite format 3\0" + b"x" * 200, "cannot be read"), (b"some words\n", "neither")]
)
def test_another_file_is_refused_with_the_cause(hmem, tmp_path, content, cause):
    (file := tmp_path / "other").write_bytes(content)
    result = hmem("import", "sessions", file)
    assert (result.code, cause in result.output) == (2, True)


def test_only_the_owner_imports(log, hmem, monkeypatch):
    log("one", "Private.")
    monkeypatch.setenv("HMEM_AUDIENCE", "user:telegram:7")
    assert "Only the owner" in hmem("import", "sessions").output
