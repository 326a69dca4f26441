"""`--baseline` and `--write-baseline`."""

import shutil
from pathlib import Path

import pytest

from support.lint import findings, run, skill, write

LONG = "Line.\n" * 600


def new(*arguments):
    return [(f["rule"], f["actual"]) for f in findings("--baseline", "known.json", *arguments)]


def test_known_findings_pass_after_edits_that_move_or_resize_them():
    skill(f"[a](gone.md)\n{LONG}")
    assert run("--strict").exit_code == 1
    assert run("--strict", "--write-baseline", "known.json").exit_code == 0
    skill(f"Intro.\n\n[a](gone.md)\n{LONG * 2}")
    assert (run("--strict", "--baseline", "known.json").exit_code, new()) == (0, [])


@pytest.mark.parametrize("target", ["gone.md", "other.md"])
def test_one_more_of_a_known_kind_is_new(target):
    skill("[a](gone.md)")
    run("--write-baseline", "known.json")
    skill(f"[a](gone.md) [b]({target})")
    assert (run("--strict", "--baseline", "known.json").exit_code, new()) == (1, [("link-broken", target)])


def test_a_finding_about_several_files_is_new_only_if_it_gains_one():
    skill(files={"scripts/a.py": "", "scripts/b.py": ""})
    run("--write-baseline", "known.json")
    Path("notes/scripts/b.py").unlink()
    assert new() == []
    write({"notes/scripts/c.py": ""})
    assert new() == [("hermes-unnamed", "scripts/a.py, scripts/c.py")]


def test_a_baseline_holds_in_another_checkout_and_from_another_folder():
    skill("[a](gone.md)", root="one/notes")
    run("one", "--write-baseline", "one/known.json")
    shutil.move("one", "two")
    assert findings("two/notes", "--baseline", "two/known.json") == []


def test_finding_no_skill_is_never_accepted():
    assert run("--write-baseline", "known.json").exit_code == run("--baseline", "known.json").exit_code == 1


@pytest.mark.parametrize("content", ["", "[]", "{}", '{"findings": [1]}', '{"findings": [{}]}', b"\xff"])
def test_a_damaged_baseline_is_named(content):
    skill()
    write({"known.json": content})
    result = run("--baseline", "known.json")
    assert (result.exit_code, "known.json is not a baseline" in result.stderr) == (2, True)


def test_a_baseline_never_replaces_another_kind_of_file():
    skill("Body.")
    assert run("--write-baseline", "notes/SKILL.md").exit_code == 2
    assert Path("notes/SKILL.md").read_text("utf-8").endswith("Body.")
