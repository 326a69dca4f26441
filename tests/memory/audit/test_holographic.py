"""Every database here is written by Hermes's own holographic plugin."""

import subprocess
import sys

import pytest

from support.homes import files_under, holders, write_entries

PASSWORD = "Vole-Trellis-7741"
KEPT = "The shed wiki runs on the box called wren."
REPLACED = "The nightly backup starts at 02:00."
REMOVED = "Parcels are left with the florist."
WRITER = f"""
import json, sys
from plugins.memory.holographic import HolographicMemoryProvider

provider = HolographicMemoryProvider()
provider.initialize("session")
for entry in {[KEPT, REPLACED, REMOVED]!r}:
    provider.on_memory_write("add", "memory", entry)
provider.on_memory_write("replace", "memory", "The nightly backup starts at 04:00.")
provider.on_memory_write("remove", "memory", "")
for text, downvotes in (("Bees dislike bananas.", 2), ("Moles avoid garlic.", 1), ("NAS password: {PASSWORD}", 0)):
    added = provider.handle_tool_call("fact_store", dict(action="add", content=text, category="project", tags="a, b"))
    for _ in range(downvotes):
        provider.handle_tool_call("fact_feedback", dict(action="unhelpful", fact_id=json.loads(added)["fact_id"]))
print("ready", flush=True)
sys.stdin.read()
provider.shutdown()
"""


@pytest.fixture
def plugin(home):
    """The running plugin, with its facts still in the write-ahead log."""
    (home / "config.yaml").write_text('plugins:\n  hermes-memory-store:\n    db_path: "$HERMES_HOME/my #1/facts.db"\n')
    write_entries(home, KEPT, "The nightly backup starts at 04:00.")
    with subprocess.Popen(
        [sys.executable, "-P", "-c", WRITER], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as running:
        assert running.stdout.readline().strip() == b"ready"
        yield running


def summary(run):
    return sorted((f["kind"], f["severity"], f["where"][0]["line"]) for f in run.json["findings"])


def test_audit_reads_a_live_and_a_closed_database_alike_and_writes_nothing(plugin, home, hmem):
    live = hmem("audit", "--json")
    plugin.communicate()
    before = files_under(home)
    assert summary(hmem("audit", "--json")) == summary(live)
    assert files_under(home) == before
    assert summary(live) == [
        ("duplicate", "note", 1),
        ("low-trust", "warning", 4),
        ("secret", "error", 6),
        ("stale-copy", "note", 3),
        ("stale-copy", "warning", 2),
    ]
    assert PASSWORD not in live.output
    (home / "memories" / "MEMORY.md.bak.1700000000").write_text(REMOVED)
    assert ("stale-copy", "warning", 3) in summary(hmem("audit", "--json"))


def test_import_brings_trusted_facts_once_and_masks_secrets(plugin, home, hmem):
    plugin.communicate()
    source = files_under(home / "my #1")
    first = hmem("import", "holographic", home / "my #1" / "facts.db", "--json").json
    assert (first["imported"], [item["item"] for item in first["skipped"]]) == (5, ["fact 4"])
    assert hmem("import", "holographic", home, "--json").json["imported"] == 0
    assert holders(home / "hmem", PASSWORD) == []
    assert "Moles avoid garlic." in (home / "hmem/notes/holographic/moles-avoid-garlic.md").read_text("utf-8")
    assert files_under(home / "my #1") == source


def test_a_file_that_is_no_such_database_is_named(home, hmem):
    (home / "memory_store.db").write_text("not a database, whatever its name says")
    [finding] = hmem("audit", "--json").json["findings"]
    assert "memory_store.db cannot be read" in finding["message"]
    run = hmem("import", "holographic", home / "memory_store.db")
    assert run.code == 2
    assert "memory_store.db cannot be read" in run.stderr
