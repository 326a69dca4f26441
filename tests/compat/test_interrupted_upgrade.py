"""A store that is killed while it is upgraded ends up as if it had not been."""

import itertools
import json
import re
import shutil

import pytest

from support.homes import DATA, files_under
from support.killing import killed_at, needs_fork


def lasting(home):
    """Every file but locks, the index and a killed writer's leftovers. A new note's id is random."""
    files = files_under(home).items()
    kept = {name: data for name, data in files if not re.search(r"\.lock$|index\.db|\.hmem-tmp$|/purged$", name)}
    if "hmem/limits.json" in kept:  # The value from before a raise may stay listed as ours.
        kept["hmem/limits.json"] = {name: ours[-1] for name, ours in json.loads(kept["hmem/limits.json"]).items()}
    return {name: re.sub(rb"id: \w+", b"", data) if "Waiting" in name else data for name, data in kept.items()}


@pytest.mark.slow
@needs_fork
@pytest.mark.parametrize("frozen", ["format-1", "format-1-guarded"])
def test_a_kill_at_any_write_changes_nothing_of_the_result(frozen, hmem, home, monkeypatch):
    monkeypatch.setenv("HMEM_NOW", "2026-04-14T10:10:00+00:00")

    def restore():
        shutil.rmtree(home)
        shutil.copytree(DATA / frozen / "hermes", home)

    restore()
    assert hmem("projects").code == 0
    whole = lasting(home)
    assert whole["hmem/FORMAT"] == b"2\n"
    for step in itertools.count():
        restore()
        was_killed = killed_at(step, lambda: hmem("projects").code, calls=("replace", "unlink"))
        assert hmem("projects").code == 0
        now = lasting(home)
        assert [name for name in whole.keys() | now.keys() if whole.get(name) != now.get(name)] == [], f"step {step}"
        if not was_killed:
            break
    assert step > 20
