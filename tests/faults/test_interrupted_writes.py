"""A kill, a failed write or a full disk at every write step: the next command finishes the change or rolls it back."""

import itertools
import re
import shutil
import subprocess
import sys

import pytest

from support.faults import KILLED, REPORTED, run_with_fault
from support.homes import copy_case, holders, read_entries, run_hmem, write_entries
from support.judging import archiving
from support.remotes import Machine, Remote

SECRET = "Tall-Heron-4471"

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs fork")


def tidy(home, outside):
    copy_case("nearly-full", home)
    write_entries(home, f"The NAS password is {SECRET}.", "Done today: rebooted twice, all came back.", file="USER.md")
    return archiving("double-alert", "Done today")


def undo(home, outside):
    run_hmem(*tidy(home, outside))
    return ["undo", "1"]


def approve(home, outside):
    for text in ("Web is on 80.", "Web is on 443."):
        candidate = run_hmem("capture", "--tier", "system", "--label", "ports", "--text", text, "--json").json["id"]
        if "80" in text:
            run_hmem("approve", candidate, "--yes")
    return ["approve", candidate, "--yes"]


def edit(home, outside):
    run_hmem("write", "Plan", "--text", "First line.")
    return ["edit", "Plan", "append", "--text", "Second line."]


def move(home, outside):
    run_hmem("write", "Plan", "--text", "First line.")
    return ["move", "Plan", "ideas"]


def edit_long(home, outside):
    run_hmem("write", "Plan", "--text", "A line.\n" * 1000)
    return ["edit", "Plan", "append", "--text", "Second line."]


def erase(home, outside):
    write_entries(home, "Shell is zsh.", "Quillon rows on Sundays.")
    run_hmem("write", "Rowing", "--text", "Quillon rows on Sundays.")
    return ["erase", "Rowing", "--yes"]


def forget(home, outside):
    erase(home, outside)
    run_hmem("write", "Quillon", "--text", "Quillon coxes. The boat is red.")
    run_hmem("search", "boat")
    return ["forget", "quillon", "--yes"]


def import_notes(home, outside):
    for name in "abc":
        (outside / f"{name}.md").write_text(f"Note {name}. The NAS password is {SECRET}.")
    return ["import", "notes", outside]


def sync(home, outside):
    """One note to send, one to receive and one in conflict."""
    machine = Machine.joining(home, remote := Remote(outside / "team.git"))
    remote.commit({"theirs.md": "Theirs.\n", "both.md": "Ship on Tuesday.\n"})
    machine.save("ours.md", "Ours.\n")
    machine.save("both.md", "Ship on Friday.\n")
    return ["sync"]


def approve_arrival(home, outside):
    run_hmem(*sync(home, outside))
    return ["approve", Machine(home).queue()[0]["id"], "--yes", "--project", "team"]


LONGER = [tidy, undo, edit_long, forget, import_notes, sync, approve_arrival]
SCENARIOS = [approve, edit, move, *(pytest.param(scenario, marks=pytest.mark.slow) for scenario in LONGER)]


def state(home):
    """Each file's text and review status; ids and times differ from run to run."""
    paths = [*home.glob("memories/*.md"), *home.glob("hmem/**/notes/**/*.md")]
    texts = {path.relative_to(home).as_posix(): path.read_text("utf-8") for path in paths}
    return {name: re.sub(r"(?m)^(?!status)\w+: .*\n(?=(?:.*\n)*?---\n)", "", text) for name, text in texts.items()}


def reset(folder, saved):
    shutil.rmtree(folder)
    shutil.copytree(saved, folder)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("fault", ["kill", "fail", "full"])
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_every_write_step(scenario, fault, home, tmp_path):
    (outside := home.parent / "outside").mkdir()
    arguments = scenario(home, outside)
    shutil.copytree(home.parent, saved := tmp_path / "saved")
    before = state(home)
    assert run_hmem(*arguments).code == 0
    after = state(home)
    assert after != before

    for step in itertools.count():
        reset(home, saved / home.name)
        reset(outside, saved / outside.name)
        if (code := run_with_fault(arguments, fault, step)) is None:
            break
        assert code in ([KILLED] if fault == "kill" else [0, REPORTED]), f"step {step}"
        assert run_hmem("history", *(["--project", "team"] if (outside / "team.git").exists() else [])).code == 0
        # An import brings its notes one by one, each of them whole.
        is_partway = scenario is import_notes and code != 0 and state(home).items() < after.items()
        assert is_partway or state(home) in ([after] if code == 0 else [before, after]), f"step {step}"
        if state(home) != after:
            assert run_hmem(*arguments).code == 0
            assert state(home) == after, f"step {step}"
        assert holders(home, "uillon") == [], f"step {step}"
        assert set(holders(home, SECRET)) <= {".env", "USER.md"}, f"step {step}"
    assert step >= 4


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_what_hermes_writes_between_a_crash_and_its_recovery_is_kept(home, tmp_path):
    arguments = tidy(home, None)
    original = read_entries(home)
    shutil.copytree(home, tmp_path / "saved")
    for step in itertools.count():
        reset(home, tmp_path / "saved")
        if run_with_fault(arguments, "kill", step) is None:
            break
        write_entries(home, *read_entries(home), "Added after the crash.")
        run_hmem("history")
        everything = "\n".join(state(home).values())
        assert "Added after the crash." in read_entries(home)
        assert [entry for entry in original for part in entry.split(". ") if part not in everything] == []


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_what_hermes_writes_after_an_erasure_was_cut_short_is_kept(home, tmp_path):
    arguments = erase(home, None)
    shutil.copytree(home, tmp_path / "saved")
    for step in itertools.count():
        reset(home, tmp_path / "saved")
        if run_with_fault(arguments, "kill", step) is None:
            break
        write_entries(home, *read_entries(home), "Added after the crash.")
        erased = run_hmem("read", "Rowing").code == 1
        assert "Added after the crash." in read_entries(home)
        assert (holders(home, "uillon") == []) == erased, f"step {step}"


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_kill_before_any_git_step_is_made_good_by_the_next_sync(home, tmp_path):
    """A kill after the last of them, the push, is among the write steps above."""
    (outside := home.parent / "outside").mkdir()
    arguments = sync(home, outside)
    shutil.copytree(home.parent, saved := tmp_path / "saved")
    before = state(home)
    run_hmem(*arguments)
    after, shared = state(home), Remote(outside / "team.git").files
    assert sorted(shared.values())[1:] == ["Ours.\n", "Ship on Friday.\n", "Theirs.\n"]
    for step in itertools.count():
        reset(home, saved / home.name)
        reset(outside, saved / outside.name)
        if (code := run_with_fault(arguments, "kill", step, subprocess, ["run"])) is None:
            break
        assert (code, state(home)) == (KILLED, before), f"step {step}"
        assert run_hmem(*arguments).code == 0
        assert (state(home), Remote(outside / "team.git").files) == (after, shared), f"step {step}"
        assert not list(home.rglob("clone-*"))
    assert step >= 8
