"""Whose notes the terminal's user and a cron job get."""

import json
import os
import re
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest

from hmem.conversation.identity import Caller, audience_of
from hmem.hermes.home import Home
from hmem.plugin.gateway import UNKNOWN, Door

ME = f"uid:{os.getuid()}" if hasattr(os, "getuid") else "sid:S-1-5"
RUN = "cron_a1_20310304_090000"
TWO_USERS = "TELEGRAM_ALLOWED_USERS=7,8"


def job(home, **fields):
    (home / "cron").mkdir()
    (home / "cron" / "jobs.json").write_text(json.dumps({"jobs": [{"id": "a1", **fields}]}))


def sessions(home, *rows):
    with closing(sqlite3.connect(home / "state.db")) as database, database:
        columns = "id, source, user_id, chat_id, chat_type, parent_session_id, started_at"
        database.execute(f"CREATE TABLE sessions ({columns})")
        database.executemany("INSERT INTO sessions VALUES (?, ?, ?, ?, ?, ?, 0)", rows)


@pytest.mark.parametrize(
    ("platform", "user", "is_owner"),
    [
        ("local", ME, True),
        ("tui", ME, True),
        ("telegram", ME, False),
        ("local", "uid:987654", False),
        ("local", "kim", False),
    ],
)
def test_only_this_machines_account_at_a_terminal_is_the_owner(home, platform, user, is_owner):
    assert (audience_of(Home(home), Caller(platform, user, "s1", "dm")) == "global") is is_owner


@pytest.mark.parametrize(
    ("origin", "audience"),
    [
        ({"platform": "telegram", "chat_id": "7", "user_id": "7"}, "global"),
        ({"platform": "telegram", "chat_id": 8, "user_id": 8}, "user:telegram:8"),
        ({"platform": "telegram", "chat_id": "8"}, "user:telegram:8"),
        ({"platform": "telegram", "chat_id": "-100", "user_id": "7"}, "chat:telegram:-100"),
        ({"platform": "telegram", "chat_id": "-100", "user_id": "7", "thread_id": "5"}, "chat:telegram:-100:5"),
        ({"platform": "discord", "chat_id": "555", "user_id": "9"}, "user:discord:9"),
        ({"platform": "local", "chat_id": "s1", "user_id": ME}, "global"),
        (None, "chat:cron:a1"),
        ("written by hand", "chat:cron:a1"),
    ],
)
def test_a_job_is_its_makers(home, origin, audience):
    (home / ".env").write_text(TWO_USERS)
    (home / "hmem").mkdir()
    (home / "hmem" / "config.yaml").write_text("owners: ['telegram:7']")
    job(home, origin=origin)
    sessions(home, ("s", "discord", "9", "555", "dm", None), (RUN, "cron", *[None] * 4), ("sub", *[None] * 4, RUN))
    assert {audience_of(Home(home), Caller("cron", chat=session)) for session in (RUN, "sub")} == {audience}


@pytest.mark.parametrize(
    ("variables", "talked", "is_owners"),
    [
        ("", ("cli", None), True),
        ("TELEGRAM_ALLOWED_USERS=7", ("telegram", "7"), True),
        ("GATEWAY_ALLOWED_USERS=7", ("subagent", None), True),
        (TWO_USERS, ("cli", None), False),
        ("TELEGRAM_ALLOWED_USERS=7", ("telegram", "8"), False),
        ("DISCORD_ALLOW_ALL_USERS=true", ("cli", None), False),
        ("", ("api_server", None), False),
    ],
)
def test_a_job_of_unknown_origin_is_the_owners_only_in_a_home_without_others(home, variables, talked, is_owners):
    (home / ".env").write_text(variables)
    job(home)
    sessions(home, ("s", *talked, None, None, None))
    assert (audience_of(Home(home), Caller("cron", chat=RUN)) == "global") is is_owners


@pytest.mark.parametrize(("origin", "audience"), [(None, "global"), ({"platform": "a", "chat_id": "b"}, "chat:a:b")])
def test_a_wake_of_the_loop_is_the_owners_unless_a_chat_made_the_job(home, origin, audience):
    (home / ".env").write_text(TWO_USERS)
    job(home, script="hmem-replayer.py", origin=origin)
    assert audience_of(Home(home), Caller("cron", chat=RUN)) == audience


def test_hmem_in_a_jobs_terminal_knows_the_job_without_the_plugin(hmem, home, monkeypatch):
    hmem("remember", "The spare key is under the walnut tree.")
    job(home, origin={"platform": "telegram", "chat_id": "8", "user_id": "8"})
    monkeypatch.setenv("HERMES_CRON_SESSION", "1")
    assert hmem("search", "spare key", "--json").json["hits"]  # a job's script, which only the owner can put there
    monkeypatch.setenv("HERMES_SESSION_ID", RUN)
    assert hmem("search", "spare key", "--json").json["hits"] == []


def source(platform, user):
    return SimpleNamespace(platform=platform, user_id=user, chat_id="s1", chat_type="dm")


@pytest.mark.parametrize(
    ("variables", "given", "first_line"),
    [
        ({}, {"source": source("local", ME)}, "Scope: global"),
        ({}, {"source": source("telegram", "8")}, "Scope: user:telegram:8"),
        ({}, {"source": source("telegram", None)}, UNKNOWN),
        ({}, {"source": "cli", "platform": "cli"}, "Scope: global"),
        ({}, {"platform": "telegram"}, UNKNOWN),
        ({"PLATFORM": "local", "USER_ID": ME}, {}, "Scope: global"),
        ({"PLATFORM": "local", "USER_ID": "kim"}, {"platform": "local"}, "Scope: user:local:kim"),
        ({"PLATFORM": "telegram", "USER_ID": "8"}, {"platform": "telegram"}, "Scope: user:telegram:8"),
        ({"PLATFORM": "telegram", "USER_ID": "8"}, {}, UNKNOWN),
        ({}, {}, UNKNOWN),
    ],
)
def test_the_slash_command_in_a_gateway_that_skips_the_dispatch_hook(monkeypatch, variables, given, first_line):
    monkeypatch.setenv("_HERMES_GATEWAY", "1")
    for name, value in variables.items():
        monkeypatch.setenv(f"HERMES_SESSION_{name}", value)
    assert Door().command("status", **given).splitlines()[0] == first_line


def test_a_turn_in_a_gateway_that_names_nobody_is_not_the_owners(home, monkeypatch):
    monkeypatch.setenv("_HERMES_GATEWAY", "1")
    (home / ".env").write_text(TWO_USERS)
    ran = Door().run_tool("terminal", {"command": "hmem recent"}, lambda args: args["command"], session_id="s9")
    assert ran.startswith("export HMEM_AUDIENCE=chat:cron:s9 ")


def test_the_owners_shell_does_not_keep_the_audience_of_a_job_that_ran_in_it(home):
    (home / ".env").write_text(TWO_USERS)
    door = Door()
    ran = [
        door.run_tool("terminal", {"command": "hmem recent"}, lambda args: args["command"], session_id=session)
        for session in ("s1", RUN, "s1")
    ]
    assert [re.findall(r"HMEM_AUDIENCE=(\S+)", command) for command in ran] == [[], ["chat:cron:a1"], ["global"]]


def test_a_command_that_does_not_mention_hmem_is_changed_only_once_the_shell_is_shared(home):
    (home / ".env").write_text(TWO_USERS)
    door = Door()
    ran = [
        door.run_tool("terminal", {"command": "./report.sh"}, lambda args: args["command"], session_id=session)
        for session in ("s1", RUN, "s1")
    ]
    assert ran[0] == "./report.sh"
    assert [re.findall(r"HMEM_AUDIENCE=(\S+)", command) for command in ran[1:]] == [["chat:cron:a1"], ["global"]]
