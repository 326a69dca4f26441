from pathlib import Path

import pytest

from support.lint import HEADER, faults, run, skill, write

BODY = "Kept  \r\nas\tit is é\n[a](references/guide.md#one) `[a](references/guide.md)`"
GOOD = HEADER + BODY
GUIDE = {"notes/references/guide.md": "# One"}


def described(text):
    return GOOD.replace("Use when tidying notes.", text)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (GOOD.encode("utf-8-sig"), GOOD),
        (GOOD.encode("utf-16"), GOOD),
        ("\n \n" + GOOD, GOOD),
        (GOOD.replace("---\n", "--- \r\n"), GOOD.replace("---\n", "---\r\n")),
        (described("Sort: it's notes\r"), described("'Sort: it''s notes'\r")),
        (described("[notes] Sort"), described("'[notes] Sort'")),
        (GOOD.replace("guide.md#", "Guide.MD#"), GOOD),
        (("\n" + described("a: b").replace("---\n", "---\t\n")).encode("utf-16"), described("'a: b'")),
    ],
    ids=["mark", "utf-16", "blank lines", "fence spaces", "colon", "bracket", "link case", "several"],
)
def test_a_fix_touches_no_other_byte_and_is_idempotent(before, after):
    write({"notes/SKILL.md": before, **GUIDE})
    file = Path("notes/SKILL.md")
    file.chmod(0o755)
    mode = file.stat().st_mode
    assert run().exit_code == 1
    assert run("--fix", "--strict").exit_code == 0
    fixed = file.stat()
    assert (file.read_bytes(), fixed.st_mode) == (after.encode(), mode)
    assert run("--fix").exit_code == 0
    assert (file.stat().st_ino, file.stat().st_mtime_ns) == (fixed.st_ino, fixed.st_mtime_ns)


@pytest.mark.parametrize(
    "content",
    [("\n" + GOOD).encode("latin-1"), ("<!-- c -->\n" + GOOD).encode(), described("a: b\n  c").encode()],
    ids=["unknown encoding", "text above the fence", "value on two lines"],
)
def test_what_would_be_a_guess_is_left_alone(content):
    write({"notes/SKILL.md": content, **GUIDE})
    assert run("--fix").exit_code == 1
    assert Path("notes/SKILL.md").read_bytes() == content


def test_the_file_is_renamed():
    write({"notes/Skill.md": HEADER})
    assert run("--fix").exit_code == 0
    assert [path.name for path in Path("notes").iterdir()] == ["SKILL.md"]


def test_an_ignored_rule_is_not_fixed():
    skill(header="\n" + HEADER)
    run("--fix", "--ignore", "fence")
    assert faults() == {"fence-opening"}


def test_shared_copies_drift_only_where_declared_and_are_refreshed():
    skill("`references/a.md`", {"references/a.md": "Old\n"})
    write({"references/a.md": "New\r\n"})
    assert faults("--fix") == set()
    assert Path("notes/references/a.md").read_bytes() == b"Old\n"
    write({".skill-lint.toml": 'shared = ["references"]'})
    assert faults() == faults("notes") == {"copy-drift"}
    assert faults("--fix") == set()
    assert Path("notes/references/a.md").read_bytes() == b"New\r\n"


def test_fixes_that_undo_each_other_end_with_a_finding():
    skill("`references/a.md`", {"references/a.md": "Old"})
    write({"references/a.md": "New".encode("utf-16"), ".skill-lint.toml": 'shared = ["references"]'})
    assert run("--fix").exit_code == 1
