"""A command that is cut short, and what the state machines share. FAULT_SCALE=20 runs many more examples."""

import errno
import itertools
import os
import re
import signal
import sys
from collections import Counter

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import run_state_machine_as_test

from hmem.hermes.home import Home
from hmem.store import erased
from hmem.store.folder import Store
from hmem.store.note import Note
from support.homes import run_hmem

KILLED = -signal.SIGKILL if sys.platform != "win32" else None
REPORTED, UNEXPLAINED, CRASHED, NOT_REACHED = 2, 98, 99, 100
SCALE = int(os.environ.get("FAULT_SCALE", "1"))
WORD = re.compile(r"zq\d+x")
"""Each clause carries a word of its own, by which the files tell where it is."""
picks = st.integers(0, 30)


def run_with_fault(arguments, fault, step, module=os, names=("fsync", "replace", "unlink")):
    """The exit code, or None if the command has fewer write steps than that."""
    if child := os.fork():
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        return None if code == NOT_REACHED else code
    steps = itertools.count()

    def faulty(name):
        real = getattr(module, name)

        def call(*given, **named):
            if "dir_fd" in named:  # one of the many files of a temporary folder
                return real(*given, **named)
            now = next(steps)
            if now == step and fault == "kill":
                os.kill(os.getpid(), signal.SIGKILL)
            if now == step and fault == "fail":
                raise OSError(errno.EIO, "Input/output error")
            if now >= step and fault == "full" and name != "unlink":
                raise OSError(errno.ENOSPC, "No space left on device")
            return real(*given, **named)

        setattr(module, name, call)

    code = CRASHED
    try:
        for name in names:
            faulty(name)
        result = run_hmem(*arguments)
        named = re.search("Input/output error|No space left on device", result.output)
        code = UNEXPLAINED if result.code and not named else result.code
        code = NOT_REACHED if next(steps) <= step else code
    finally:
        os._exit(code)


def run_machine(make, examples, steps):
    chosen = settings(
        max_examples=examples * SCALE,
        stateful_step_count=steps,
        derandomize=SCALE == 1,
        deadline=None,
        suppress_health_check=list(HealthCheck),
        phases=[Phase.generate],
    )
    run_state_machine_as_test(make, settings=chosen)


def places(home, word):
    """Every file of the home that has the word in its bytes or its name, as `still_in` would call it."""
    files = (file for file in home.rglob("*") if file.is_file())
    holding = (file for file in files if word.encode() in file.read_bytes() or word in file.name)
    return {file.relative_to(home).as_posix().removeprefix("hmem/") for file in holding}


def clauses(home):
    files = [*home.glob("memories/*.md"), *(file for file in home.glob("hmem/notes/**/*.md") if file.is_file())]
    bodies = (Note.parse(file.name, file.read_text("utf-8")).body for file in files)
    found = (clause.strip(" .") for body in bodies for clause in re.split(r"[;\n§]|\[erased\]", body))
    return Counter(clause for clause in found if clause and not re.fullmatch(r"## [\d-]+", clause))


def forget_and_check(home, word, killed_at):
    """It is killed at that write, if it has so many. Then it is all done, or all undone and run again."""
    before, holding = clauses(home), places(home, word)
    planned = run_hmem("forget", word, "--json").json
    taken = [choice for choice in planned["choices"] if choice["taken"]]
    arguments = (
        ["forget", word, "--take", f"{planned['listing']}:1-{len(taken)}"] if taken else ["forget", word, "--yes"]
    )
    if KILLED:
        assert run_with_fault(arguments, "kill", killed_at) in (KILLED, None)
    assert run_hmem("history").code == 0
    if erased.of(Store.open(Home(home)), "global").blank(word) == word:
        assert (clauses(home), holding - {"index.db"} <= places(home, word)) == (before, True)
        assert run_hmem(*arguments).code == 0
    assert places(home, word) == set(planned["still_in"]) == set()
    listed = {mention["text"].strip(" .") for choice in taken for mention in choice["mentions"]}
    assert clauses(home) == Counter({clause: count for clause, count in before.items() if clause not in listed})
    assert all(word in clause for clause in listed)
