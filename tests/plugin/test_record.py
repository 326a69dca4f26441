"""Transcripts follow Hermes's real database: what it rewrites, deletes and prunes, and what we failed to write."""

import errno
import json
import os
import shutil
import time

import pytest
from hermes_state import SessionDB

from hmem.base.files import locked
from hmem.conversation import prompt, session
from hmem.hermes.home import Home
from hmem.recall import transcripts
from hmem.store.folder import Store
from support.homes import files_under, holders
from support.transcripts import spoken

FACT, QUESTION = "I am interviewing at Brightwater Foundry.", "Where am I interviewing?"
SUMMARY = {"role": "user", "content": "[CONTEXT COMPACTION — REFERENCE ONLY] Earlier turns"}
DAY = 86_400


def lines(home, name="one"):
    return next((said for (_, session), said in spoken(home).items() if session == name), [])


def bare(log, name="one"):
    """As a running agent holds them on Hermes 0.19: without their times."""
    return [{"role": one["role"], "content": one["content"]} for one in log.get_messages_as_conversation(name)]


def aged(log, name, days, *, ended=True):
    then = time.time() - days * DAY
    log._conn.execute("UPDATE sessions SET started_at = ?, ended_at = ? WHERE id = ?", (then, ended and then, name))
    log._conn.execute("UPDATE messages SET timestamp = ? WHERE session_id = ?", (then, name))


def test_copies_that_lost_their_time_are_not_kept_twice_but_repeated_words_are(agent, log, home):
    talk = agent("one", log=log)
    for text in ("Yes.", FACT, "Yes."):
        talk.say(text)
    log.archive_and_compact("one", [SUMMARY, *bare(log)[2:], {"role": "user", "content": "And the van?"}])
    talk.say("Yes.")
    said = [line for line in lines(home) if line.startswith("user")]
    assert said == [f"user: {text}" for text in ("Yes.", FACT, "Yes.", "And the van?", "Yes.")]


def test_an_import_does_not_add_two_messages_again_that_a_rewrite_joined(agent, log, home, hmem):
    talk = agent("one", log=log)
    log.append_message("one", "user", "Which pier?")
    talk.say(FACT)
    talk.say("Yes.")
    kept = lines(home)
    log.replace_messages("one", [{"role": "user", "content": f"Which pier?\n\n{FACT}"}, *bare(log)[2:]])
    assert (hmem("import", "sessions", "--json").json["imported"], lines(home), len(kept)) == (0, kept, 5)


def test_a_rewrite_takes_back_the_end_and_keeps_what_compression_had_put_aside(agent, log, home):
    talk = agent("one", log=log)
    for text in ("Hello.", FACT, "Draft a slogan."):
        talk.say(text, f"Re: {text}")
    log.archive_and_compact("one", [*bare(log)[:2], SUMMARY, *bare(log)[4:]])
    log.replace_messages("one", bare(log)[:-2])
    talk.say("Draft a slogan.", "Warm every morning.")
    assert lines(home)[2:] == [
        f"user: {FACT}",
        f"assistant: Re: {FACT}",
        "user: Draft a slogan.",
        "assistant: Warm every morning.",
    ]


def test_a_conversation_that_hermes_writes_a_second_time_is_kept_once(agent, log, home):
    talk = agent("one", log=log)
    for text in (FACT, "The van is blue."):
        talk.say(text)
    for one in log.get_messages("one"):
        log.append_message(
            "one", one["role"], one["content"], timestamp=one["timestamp"] if one["role"] == "user" else None
        )
    talk.say("Goodbye.")
    assert lines(home)[::2] == [f"user: {FACT}", "user: The van is blue.", "user: Goodbye."]
    assert lines(home)[1::2] == ["assistant: Noted."] * 3


def test_a_branch_does_not_repeat_messages_that_hermes_joined(agent, log, home):
    log.create_session("one", "cli")
    for text in ("This failed.", FACT):
        log.append_message("one", "user", text)
    log.create_session("two", "cli", parent_session_id="one")
    log.append_message("two", "user", f"This failed.\n\n{FACT}")
    agent("two", log=log).say("The van is blue.")
    assert lines(home, "two") == ["user: The van is blue.", "assistant: Noted."]


def test_what_the_user_took_out_of_a_transcript_stays_out(agent, log, home, hmem):
    talk = agent("one", log=log)
    talk.say(FACT)
    (file,) = (home / "hmem/notes").rglob("*.md")
    file.unlink()
    log.archive_and_compact("one", [SUMMARY, *bare(log)])
    talk.say("The van is blue.")
    assert lines(home) == ["user: The van is blue.", "assistant: Noted."]


def test_a_transcript_of_an_earlier_release_stays_whole_and_is_not_doubled(agent, log, home, hmem):
    record = ["[Ines] Call +447700900123 today.", "Noted.", "[Continuing toward your standing goal]\nGo on.", "Noted."]
    record += ["[Ines] Yes.", "Noted.", "[Bruno] Yes.", "Noted."]
    held = [text.replace("700900", "****") for text in record]
    who = {"platform": "telegram", "user_id": "7", "chat_id": "5", "chat_type": "group", "thread_id": "1"}
    old = [
        transcripts.Turn(f"m{at}", "one", "2026-01-01T10:00", ("user", "assistant")[at % 2], text)
        for at, text in enumerate(held)
    ]
    old.insert(2, transcripts.Turn("mc", "one", "2026-01-01T10:00", "compression", ""))
    transcripts.append(Store.open(Home(home)), "chat:telegram:5:1", "conversations", old)
    before, talk = lines(home), agent("one", log=log, **who)
    for at, text in enumerate(record):
        log.append_message("one", ("user", "assistant")[at % 2], text)
    talk.say("[Ines] Yes.")
    hmem("import", "sessions")
    assert lines(home) == [*before, "Ines (user): Yes.", "assistant: Noted."]


def test_the_deletion_of_a_conversation_from_an_earlier_release_is_followed_too(agent, log, home, hmem):
    agent("one").say(FACT)
    log.create_session("one", "cli")
    log.append_message("one", "user", FACT)
    agent("two", log=log).say("Good morning.")
    log.delete_session("one")
    assert hmem("search", "Brightwater", "--json").json["hits"] == []


@pytest.mark.parametrize("fault", ["a held lock", "a full disk"])
def test_a_write_that_failed_is_caught_up_after_a_restart(agent, log, home, monkeypatch, fault):
    agent("zero", log=log).say("Good morning.")
    talk, replace = agent("one", log=log), os.replace
    if fault == "a full disk":  # Not even the bookmark can be written.
        log.update_system_prompt("one", prompt.GUIDE)
    log.create_session("without", "cli")
    log.append_message("without", "user", "The provider was off for this one.")

    def full(source, target, **options):
        if str(target).startswith(str(home)):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return replace(source, target, **options)

    with monkeypatch.context() as broken, locked(home / "hmem/store.lock"):
        broken.setattr(session, "PATIENCE", 0.01)
        if fault == "a full disk":
            broken.setattr(os, "replace", full)
        talk.say(FACT)
    assert lines(home) == []
    assert FACT in agent("two", log=log).recall(QUESTION)
    assert (lines(home), lines(home, "without")) == ([f"user: {FACT}", "assistant: Noted."], [])


def test_a_crash_before_the_bookmark_doubles_nothing(agent, log, home, tmp_path):
    talk = agent("one", log=log)
    talk.say("Good morning.")
    shutil.copytree(home / "hmem/sessions", tmp_path / "earlier")
    talk.say(FACT)
    shutil.copytree(tmp_path / "earlier", home / "hmem/sessions", dirs_exist_ok=True)
    agent("one", log=log).say("Goodbye.")
    assert [line for line in lines(home) if "user" in line] == [
        "user: Good morning.",
        f"user: {FACT}",
        "user: Goodbye.",
    ]


def test_a_transcript_takes_hermess_title_without_a_secret(agent, log, home, hmem):
    talk = agent("one", log=log)
    talk.say(f"{FACT} The door password is Heron-2208-vq")
    log.set_session_title("one", "Interview: door Heron-2208-vq")
    agent("two", log=log).recall("Hello.")
    assert hmem("search", "Brightwater", "--json").json["hits"][0]["title"] == "Interview: door [secret]"


def test_answers_pictures_and_reports_are_kept_as_whose_they_are(agent, log, home):
    talk = agent("one", log=log)
    results = {
        "clarify": {"question": "Which pier?", "user_response": "Pier nine."},
        "vision_analyze": {"success": True, "analysis": "A card: ask for Dara."},
        "delegate_task": {"results": [{"summary": f"ZONE is unset. {'Details. ' * 900}So set it."}]},
        "web_extract": {"summary": "A page.", "user_response": "A page."},
    }
    for tool, result in results.items():
        log.append_message("one", "tool", json.dumps(result), tool_name=tool)
    log.append_message("one", "user", "[Bruno|8]\nChatter among ourselves.", observed=True)
    talk.close()
    *short, report = lines(home)
    assert short == ["assistant: Which pier?", "user: Pier nine.", "photo: A card: ask for Dara."]
    assert (report.startswith("subagent: ZONE"), report.endswith("So set it."), len(report) < 2100) == (True,) * 3


def test_a_deleted_conversation_leaves_search_and_history(agent, log, home, hmem):
    for name, text in (("one", FACT), ("two", "The van is painted blue.")):
        talk = agent(name, log=log)
        talk.say(text)
        talk.close()
    assert holders(home / "hmem/history", "Brightwater")
    log.delete_session("one")
    assert hmem("search", "Brightwater", "--json").json["hits"] == []
    assert (holders(home / "hmem", "Brightwater"), lines(home, "two")[0]) == ([], "user: The van is painted blue.")


def test_a_session_that_goes_on_after_its_deletion_starts_afresh(agent, log, home):
    agent("one", log=log).say(FACT)
    log.delete_session("one")
    assert agent("one", log=log).say(QUESTION) == ""
    assert lines(home) == [f"user: {QUESTION}", "assistant: Noted."]


@pytest.mark.parametrize(
    ("how", "is_recalled", "is_kept"),
    [
        ("pruned at start-up", True, True),
        ("pruned with several others", True, True),
        ("lost with the database", True, True),
        ("the oldest, deleted or pruned", False, True),
        ("deleted while an older one stays", False, False),
    ],
)
def test_an_old_conversation_is_destroyed_only_if_it_was_surely_deleted(agent, log, home, how, is_recalled, is_kept):
    for number in range(3 if "others" in how or "older" in how else 1):
        talk = agent(f"s{number}", log=log)
        aged(log, f"s{number}", 100 + number)
        talk.say("The van is blue." if number else FACT)
        aged(log, f"s{number}", 100 + number)
    if how == "pruned at start-up":
        assert log.maybe_auto_prune_and_vacuum(vacuum=False)["pruned"] == 1
    elif how == "pruned with several others":
        assert log.prune_sessions() == 3
    elif how == "lost with the database":
        log.close()
        for file in home.glob("state.db*"):
            file.unlink()
        SessionDB(home / "state.db").close()
    else:
        log.delete_session("s0")
    assert (FACT in agent("new").recall(QUESTION)) == is_recalled
    assert bool(holders(home / "hmem", "Brightwater")) == is_kept


def test_pruning_one_platform_destroys_nothing(agent, log, home):
    log.create_session("older", "telegram")
    aged(log, "older", 60)
    talk = agent("one", log=log)
    aged(log, "one", 40)
    talk.say(FACT)
    aged(log, "one", 40)
    assert log.prune_sessions(older_than_days=30, source="cli") == 1
    agent("new").recall(QUESTION)
    assert holders(home / "hmem", "Brightwater")


def test_a_chat_that_goes_on_after_its_past_was_hidden_is_recalled(agent, log, home):
    talk = agent("one", log=log)
    aged(log, "one", 10)
    talk.say(FACT)
    log.delete_session("one")
    assert agent("two").recall(QUESTION) == ""
    agent("one", log=log).say("I am interviewing at Saltmarsh Mill.")
    recalled = agent("three").recall(QUESTION)
    assert ("Saltmarsh" in recalled, "Brightwater" in recalled) == (True, False)


def test_dates_are_in_hermess_time_zone(agent, log, home, hmem, monkeypatch):
    (home / "config.yaml").write_text("timezone: America/Los_Angeles\n")
    log.create_session("one", "cli")
    log.append_message("one", "user", FACT, timestamp=1_780_367_400)  # 02:30 on 2 June 2026 in Greenwich
    hmem("import", "sessions")
    monkeypatch.setenv("HMEM_NOW", "2026-06-02T02:30:00+00:00")
    agent("two").tool("remember", text="The Brightwater gate is green.")
    assert {hit["date"][:10] for hit in hmem("search", "Brightwater", "--json").json["hits"]} == {"2026-06-01"}


def test_nothing_is_written_while_nothing_changes(agent, log, home):
    agent("one", log=log).say(FACT)
    talk = agent("two", log=log)
    talk.say("Good morning.")
    before = files_under(home / "hmem/notes"), files_under(home / "hmem/sessions")
    talk.provider.on_turn_start(2, "Hello.")
    assert (files_under(home / "hmem/notes"), files_under(home / "hmem/sessions")) == before


@pytest.mark.parametrize(
    ("lists", "owner"),
    [(["42", "42,43"], "42"), (["42", "42,43", "43"], "42"), (["24", "42", "42,43"], "42"), (["42,43"], None)],
)
def test_the_first_user_of_a_platform_stays_the_owner(agent, home, hmem, lists, owner):
    hmem("remember", "The dentist is Dr. Okoro.")
    for allowed in lists:
        (home / ".env").write_text(f"TELEGRAM_ALLOWED_USERS={allowed}\n")
        talks = {user: agent(platform="telegram", user_id=user, chat_type="dm") for user in allowed.split(",")}
        seeing = [user for user, talk in talks.items() if talk.tool("search", query="dentist")["hits"]]
    assert seeing == [user for user in talks if user == owner]
