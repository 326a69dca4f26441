"""A damaged store never breaks a turn, and many writers lose nothing."""

import contextlib
import errno
import os
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from hmem.base.files import locked
from hmem.conversation import health, session
from hmem.hermes.home import Home
from hmem.recall.transcripts import turns_of
from hmem.store.note import Note
from support.homes import holders

FACT = "The staging database for Larkspur listens on port 5433."
QUESTION = "Which port does the Larkspur staging database listen on?"
WRITER = """
import sys
from hmem.plugin.provider import HmemProvider
provider = HmemProvider()
provider.initialize(sys.argv[2], hermes_home=sys.argv[1])
for turn in range(200):
    provider.sync_turn(f"Writer {sys.argv[3]} asks {turn}", f"Writer {sys.argv[3]} hears {turn}")
provider.shutdown()
"""


@pytest.mark.parametrize(
    ("path", "content", "cause"),
    [
        ("hmem", "", "hmem"),
        ("hmem/notes", "", "notes"),
        ("hmem/config.yaml", "capture_turns: [", "not valid YAML"),
        ("hmem/FORMAT", "99", "Upgrade hmem"),
    ],
)
def test_every_hook_survives_a_broken_store_and_status_says_why(agent, home, hmem, path, content, cause):
    (home / path).parent.mkdir(exist_ok=True)
    (home / path).write_text(content)
    talk = agent()
    assert "hmem" in talk.system
    assert talk.recall(QUESTION) == ""
    talk.provider.sync_turn(FACT, "Noted.")
    talk.provider.on_memory_write("add", "memory", "Tea at four.")
    talk.provider.on_pre_compress([{"role": "user", "content": FACT}])
    assert "error" in talk.tool("remember", text=FACT)
    assert any(cause in fault["message"] for fault in health.last_faults(Home(home)))
    status = hmem("status")
    assert status.code != 0
    assert cause in status.output
    (home / path).unlink()
    talk.close()
    assert FACT in agent().recall(QUESTION)
    assert "saving the transcript" not in str(health.last_faults(Home(home)))


def test_a_full_disk_is_reported_and_the_turn_is_saved_later(agent, home, hmem, monkeypatch):
    talk, replace = agent(), os.replace

    def full(source, target, **options):
        if str(target).startswith(str(home)):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return replace(source, target, **options)

    with monkeypatch.context() as disk:
        disk.setattr(os, "replace", full)
        talk.say(FACT)
        assert "No space left" in hmem("status").output
    assert not holders(home / "hmem" / "notes", FACT)
    talk.manager.shutdown_all()
    assert agent().recall(QUESTION).count(FACT) == 1
    assert "No space left" not in hmem("status").output


def test_a_held_lock_puts_the_write_off_until_shutdown(agent, home, hmem, monkeypatch):
    monkeypatch.setattr(session, "PATIENCE", 0.05)
    talk = agent()
    with locked(home / "hmem" / "store.lock"):
        talk.say(FACT)
    assert "Another process has held" in hmem("status").output
    talk.manager.shutdown_all()
    assert FACT in agent().recall(QUESTION)


def test_recall_survives_a_locked_damaged_or_deleted_index(agent, home, monkeypatch):
    monkeypatch.setattr("hmem.store.database.BUSY_SECONDS", 0.05)
    agent().say(FACT)
    expected, index = agent().recall(QUESTION), home / "hmem" / "index.db"
    assert FACT in expected
    index.unlink()
    assert agent().recall(QUESTION) == expected
    index.write_bytes(b"not a database" * 100)
    assert agent().recall(QUESTION) == expected
    with contextlib.closing(sqlite3.connect(index, isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        agent().say("The cache for Marigold listens on port 6380.")
        assert agent().recall(QUESTION) == expected
    assert "6380" in agent().recall("Which port does the Marigold cache listen on?")


@pytest.mark.slow
def test_eight_processes_writing_two_hundred_turns_each_lose_none(home):
    def write(number):
        # Two to a session, so that they append to the same note as well.
        subprocess.run([sys.executable, "-c", WRITER, str(home), f"session-{number // 2}", str(number)], check=True)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(write, range(8)))
    files = (home / "hmem" / "notes").rglob("*.md")
    texts = [turn.text for file in files for turn in turns_of(Note.parse(file.name, file.read_text("utf-8")))]
    wanted = [f"Writer {who} {verb} {turn}" for who in range(8) for verb in ("asks", "hears") for turn in range(200)]
    assert sorted(texts) == sorted(wanted)


def test_a_tools_fault_is_cleared_once_it_works_again(agent, home, hmem):
    one = agent()
    (home / "hmem/store.lock").unlink()
    (home / "hmem/store.lock").mkdir()
    assert "error" in one.tool("write", title="Plan", content="Soon.")
    assert hmem("status").code == 1
    (home / "hmem/store.lock").rmdir()
    assert "error" not in one.tool("write", title="Plan", content="Soon.")
    assert hmem("status").code == 0
