import os
import subprocess
import sys

import pytest

from support.homes import read_entries
from support.judging import notes_text, passages, tidy

OPERATIONS = int(os.environ.get("FAULT_SCALE", "1")) * 1000
WRITERS = 4
# Each round adds a log, adds a rule and replaces that rule: tidy must move the first and leave the others.
WRITER = """
import sys, time
from tools.memory_tool import load_on_disk_store
store, writer = load_on_disk_store(), sys.argv[1]
for number in range(int(sys.argv[2])):
    name = f"{writer}x{number}y"
    for result in (
        store.add("memory", f"2026-03-14: fixed bug {name}, PR merged, all tests green."),
        store.add("memory", f"Never draft {name}."),
        store.replace("memory", f"Never draft {name}.", f"Never touch {name}."),
    ):
        assert result["success"], result
    time.sleep(0.02)
"""


@pytest.mark.host
def test_tidy_and_hermes_lose_nothing_of_each_other(home):
    (home / "config.yaml").write_text("memory:\n  memory_char_limit: 900000\n")
    rounds = -(-OPERATIONS // (3 * WRITERS))
    writers = [subprocess.Popen([sys.executable, "-P", "-c", WRITER, f"w{n}", str(rounds)]) for n in range(WRITERS)]
    applied = 0
    while any(writer.poll() is None for writer in writers):
        logs = [passage["id"] for passage in passages() if "fixed bug" in passage["text"]]
        result = tidy("--apply", "--json", archive=logs)
        # A new entry can lengthen the id of an old one, and the tidy is then refused.
        if "No passage has the id" not in result.stderr:
            applied += result.json["applied"]
    assert [writer.returncode for writer in writers] == [0] * WRITERS
    assert applied >= 2

    entries = read_entries(home)
    everything = "\n".join([*entries, notes_text(home, "moved")])
    names = [f"w{writer}x{number}y" for writer in range(WRITERS) for number in range(rounds)]
    assert [name for name in names if everything.count(f"fixed bug {name},") != 1] == []
    assert [name for name in names if f"Never touch {name}." not in entries] == []
    assert list(home.glob("memories/*.bak*")) == []
