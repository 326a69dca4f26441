import shutil
import subprocess
from pathlib import Path

import pytest

from support.lint import HEADER, faults, findings, pack, run, skill, with_fields, write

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
        (described("Posts é😀 to #it's room \r"), described("'Posts é😀 to #it''s room' \r")),
        (GOOD.replace("name: notes", "name: 'Notes'"), GOOD),
        *(
            (described(f"大\n{before}  # kept"), described(f"大\n{after}  # kept"))
            for before, after in (
                ("argument-hint: [a, 'b']", "argument-hint: '[a, ''b'']'"),
                ("allowed_tools: Read", "allowed-tools: Read"),
                ("platforms: linux, macos", "platforms: [linux, macos]"),
                ("metadata: {hermes: {requires_toolsets: 'web'}}", "metadata: {hermes: {requires_toolsets: [web]}}"),
            )
        ),
        (described("x\nargument-hint: [a] [b]"), described("x\nargument-hint: '[a] [b]'")),
        (GOOD.replace("description", "Description"), GOOD),
    ],
    ids=lambda value: ascii(value)[:70],
)
def test_a_fix_touches_no_other_byte_and_is_idempotent(before, after):
    write({"notes/SKILL.md": before, **GUIDE})
    file = Path("notes/SKILL.md")
    file.chmod(0o755)
    mode = file.stat().st_mode
    assert run("--strict").exit_code == 1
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
    assert run("--fix", "--strict").exit_code == 1


@pytest.mark.parametrize(
    "fields",
    ["platforms: [all]", "licence: MIT", "argument-hint:\n  - a", "argument-hint: &a [a]", "when_to_use: a # b"],
)
def test_a_field_whose_meaning_is_open_is_left_alone(fields):
    skill(header=with_fields(fields))
    assert [f["fixable"] for f in findings("--fix") if f["severity"] != "note"] == [False]
    assert Path("notes/SKILL.md").read_text("utf-8") == with_fields(fields)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_files_in_use_are_named_for_hermes_and_orphans_are_not(line_end):
    text = f"{HEADER}Run ./scripts/a.py".replace("\n", line_end)
    files = {"scripts/a.py": "import b", "scripts/b.py": "open('é.csv')", "assets/é.csv": "", "assets/old.csv": ""}
    write({"SKILL.md": text, **files}, "notes")
    assert [(f["actual"], f["fixable"]) for f in findings("--fix")] == [("assets/old.csv", False)]
    added = "\n\nThis skill uses `assets/%C3%A9.csv`, `scripts/a.py`, `scripts/b.py`.\n".replace("\n", line_end)
    assert Path("notes/SKILL.md").read_bytes() == (text + added).encode()


def test_a_manifest_gets_its_dots():
    pack("skills/a", "p/skills/b", "q/own/c")
    text = '{"plugins": [{"name": "p", "source": "%sp"}, {"source": "%sq", "skills": ["%sown/c"]}]}'
    write({".claude-plugin/marketplace.json": text % ("", "", "")})
    assert findings("--fix") == []
    assert Path(".claude-plugin/marketplace.json").read_text("utf-8") == text % ("./", "./", "./")


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_the_diff_changes_nothing_and_is_what_the_fix_does():
    def contents(root):
        return {path.relative_to(root): path.read_bytes() for path in Path(root).rglob("*.md")}

    write(
        {
            "a/notes/skill.md": "\n" + described("Posts to #x\nallowed_tools: Read"),
            "a/notes/references/guide.md": "# One",
        }
    )
    write({"a/more/SKILL.md": HEADER.replace("notes", "More").encode("utf-16")})
    before = contents("a")
    shutil.copytree("a", "b")
    result = run("a", "--fix", "--diff")
    assert (result.exit_code, contents("a")) == (1, before)
    subprocess.run(["git", "apply"], input=result.stdout_bytes, check=True)
    run("b", "--fix")
    assert contents("a") == contents("b") != before
    again = run("a", "--diff")
    assert (again.exit_code, again.stdout) == (0, "")
