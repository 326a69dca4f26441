"""A guarded save loses nothing to a kill, or to Hermes writing at the same time."""

import itertools
import shutil
import subprocess
import sys

import pytest

from hmem.store import lookout
from support.homes import read_entries, run_hmem, write_entries
from support.judging import notes_text
from support.killing import killed_at, needs_fork

CRATES = [
    f"Crate {number} goes to the north quay once the harbour master has signed its docket." for number in range(26)
]
FACT = "Quince jam sets at 104 degrees and keeps for two years in the north cellar, on the slate shelf."
# Each kill costs a process and a copy of the home, so there are few scenarios.
SAVES = {
    "add past the limit": {"action": "add", "content": FACT},
    "replace that grows": {"action": "replace", "old_text": "Crate 3 ", "content": FACT * 2},
    "edit of a moved entry": {"action": "replace", "old_text": "Crate 10 ", "content": FACT},
    "remove": {"action": "remove", "old_text": "Crate 3 "},
}
WRITER = """
import sys, time
from tools.memory_tool import load_on_disk_store
store = load_on_disk_store()
for number in range(40):
    if store.add("memory", f"Hermes wrote {sys.argv[1]}{number}.")["success"]:
        print(f"Hermes wrote {sys.argv[1]}{number}.")
    time.sleep(0.05)
"""


def everything(home):
    return "\n".join([*read_entries(home), notes_text(home)])


@pytest.mark.slow
@needs_fork
@pytest.mark.parametrize("arguments", SAVES.values(), ids=SAVES)
def test_a_kill_at_any_write_step(arguments, agent, home, tmp_path, monkeypatch):
    # That thread would go on indexing while the home is replaced.
    monkeypatch.setattr(lookout._Lookout, "rouse", lambda self: None)
    write_entries(home, *CRATES[:18])
    talk = agent(limit=2201)
    talk.judge(move={"Harbour": [one["id"] for one in talk.judge()["unjudged"][10:]]})
    write_entries(home, *CRATES)
    if "Crate 10 " in str(arguments):
        talk.add("Tea is in the tin.")
    shutil.copytree(home, saved := tmp_path / "saved")
    for step in itertools.count():
        shutil.rmtree(home)
        shutil.copytree(saved, home)
        finished = not killed_at(step, lambda: not agent().memory(**arguments)["success"])
        agent().hears("Hello")
        assert [entry for entry in CRATES if entry not in everything(home)] == [], f"step {step}"
        if finished:
            break
        # The model was never told that it was saved, so it saves again.
        agent().memory(**arguments)
        assert arguments.get("content", "") in everything(home), f"step {step}"
    assert (step > 10, "Crate 11 " in "".join(read_entries(home))) == (True, False)
    assert run_hmem("history").code == 0


@pytest.mark.host
def test_the_guard_and_hermes_lose_nothing_of_each_other(agent, home):
    write_entries(home, *CRATES[:20])
    agent(limit=2201)
    writers = [
        subprocess.Popen([sys.executable, "-P", "-c", WRITER, name], stdout=subprocess.PIPE, text=True) for name in "ab"
    ]
    talk, facts = agent(), []
    while any(writer.poll() is None for writer in writers):
        reply = talk.add(fact := f"{FACT} Batch {len(facts)}.")
        facts.append(fact)
        assert reply["success"]
        talk.judge(move={"Stock": [one["id"] for one in reply.get("unjudged", ())]})
    written = [line for writer in writers for line in writer.communicate()[0].splitlines()]
    assert (len(written) > 10, len(facts) > 3) == (True, True)
    assert [entry for entry in (*CRATES[:20], *facts, *written) if entry not in everything(home)] == []
    assert list(home.glob("memories/*.bak*")) == []
