"""Killing a process between two of its writes."""

import itertools
import os
import signal
import sys

import pytest


def needs_fork(test):
    test = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")(test)
    return pytest.mark.skipif(sys.platform == "win32", reason="needs fork")(test)


def killed_at(step, work, calls=("fsync", "replace", "unlink")):
    """Run `work`, which returns its exit code, in a child. False if it has fewer write steps than that."""
    if child := os.fork():
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert code in (0, -signal.SIGKILL)
        return bool(code)
    steps, code = itertools.count(), 1

    def faulty(real):
        def call(*given, **named):
            if next(steps) == step:
                os.kill(os.getpid(), signal.SIGKILL)
            return real(*given, **named)

        return call

    try:
        for name in calls:
            setattr(os, name, faulty(getattr(os, name)))
        code = int(work())
    finally:
        os._exit(code)
