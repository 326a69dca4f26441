"""A copy of the sample vault, an injected clock, and the real scheduler driven from one Hermes process."""

import json
import shutil
from datetime import UTC, datetime, timedelta

import pytest

from support.homes import DATA

START = datetime(2031, 3, 4, 9, 0, tzinfo=UTC)
EVERY = {"watchdog": 15, "replayer": 30, "escalator": 60, "validator": 60, "smoke-test": 360}
DRIVER = """
import json, os, pathlib, re, sys
from cron import jobs, scheduler
plan, beating = json.load(sys.stdin)
result = []
deliver = scheduler._deliver_result
def record(job, content, **options):
    result.append([minute, job["name"], content])
    return deliver(job, content, **options)
scheduler._deliver_result = record
for minute, now, names in plan:
    os.environ["HMEM_NOW"] = now
    for note in map(pathlib.Path, beating):
        note.write_text(re.sub("(?<=Last heartbeat: ).*", now, note.read_text("utf-8")), "utf-8")
    for name in names:
        assert jobs.trigger_job(f"hmem-{name}")
    assert scheduler.tick(verbose=False) == len(names)
"""


class Clock:
    def __init__(self, monkeypatch):
        self.monkeypatch = monkeypatch
        self.start = START
        self.set(0)

    def at(self, minute):
        return (self.start + timedelta(minutes=minute)).isoformat()

    def set(self, minute):
        self.monkeypatch.setenv("HMEM_NOW", self.at(minute))


class Scheduler:
    def __init__(self, hermes, clock):
        self.hermes, self.clock = hermes, clock

    def run(self, plan, beating=()):
        """Tick once for each (minute, job names). Returns (minute, job, text) for all that was delivered."""
        ticks = [(minute, self.clock.at(minute), names) for minute, names in plan]
        return self.hermes.evaluate(DRIVER, stdin=json.dumps([ticks, list(map(str, beating))]), timeout=1200)

    def run_until(self, last, beating=()):
        """Every job that is due, at every quarter of an hour."""
        minutes = range(15, last + 1, 15)
        return self.run([(m, [name for name, every in EVERY.items() if m % every == 0]) for m in minutes], beating)

    @property
    def jobs(self):
        return json.loads((self.hermes.home / "cron" / "jobs.json").read_bytes())["jobs"]


@pytest.fixture
def clock(monkeypatch):
    return Clock(monkeypatch)


@pytest.fixture
def vault(home, monkeypatch):
    folder = shutil.copytree(DATA / "vault", home.parent / "My Notes & 笔记")
    monkeypatch.setenv("OBSIDIAN_VAULT_PATH", str(folder))
    return folder


@pytest.fixture
def cron(hermes, clock, monkeypatch):
    """`hmem` finds the Hermes that lives in its own environment, and inherits its offline settings."""
    for name, value in hermes.env.items():
        monkeypatch.setenv(name, value)
    return Scheduler(hermes, clock)
