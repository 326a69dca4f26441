"""What goes wrong between skills, and which folders are checked at all."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from support.lint import (
    HEADER,
    LAYOUTS,
    MARKET,
    PLUGIN,
    faults,
    findings,
    levels,
    market,
    pack,
    run,
    skill,
    with_fields,
    write,
)

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


@pytest.mark.parametrize(("folders", "files", "hidden"), LAYOUTS)
@pytest.mark.parametrize("root", ["pack", "skills"])
def test_skills_that_the_installer_does_not_offer(folders, files, hidden, root):
    pack(*folders.split(), root=root)
    write({".git/HEAD": "", **files}, root)
    assert [(f["rule"], f["actual"]) for f in findings(root, "--ignore", "hermes-command")] == [
        ("pack-hidden", hidden.replace(" ", ", "))
    ] * bool(hidden)
    assert json.loads(run(root, "--format", "json").stdout)["skills"] == len(folders.split())


def test_a_skills_folder_is_judged_as_part_of_its_pack():
    pack("skills/a", "skills/x/b")
    assert findings("skills") == []


def test_a_skill_hidden_on_purpose_or_offered_elsewhere_is_not_missed():
    pack("skills/a")
    skill(header=with_fields("metadata:\n  internal: true"), root="wip/x/notes")
    shutil.copytree("skills/a", ".cursor/skills/a")
    assert findings() == []
    pack(".cursor/skills/b")
    assert levels() == [("pack-hidden", "warning")]


@pytest.mark.parametrize(
    ("folders", "expected"),
    [
        ("skills/a .claude/skills/a", {"pack-duplicate"}),
        ("skills/a skills/b=a", {"pack-duplicate", "field-name-folder"}),
        ("p/skills/a q/skills/a", {"pack-duplicate"}),
        ("skills/report skills/reports skills/re-port", set()),
    ],
)
def test_shared_names(folders, expected):
    pack(*folders.split())
    assert faults() == expected


def test_a_mirror_may_differ_in_line_ends_and_a_duplicate_can_be_accepted():
    write({"skills/notes/SKILL.md": HEADER, ".claude/skills/notes/SKILL.md": HEADER.replace("\n", "\r\n")})
    assert faults() == set()
    skill("Other. <!-- skill-lint: disable-file pack-duplicate -->", root="skills/notes")
    assert faults() == set()


@pytest.mark.parametrize(
    ("files", "sound"),
    [
        (market("./gone"), False),
        (market("../pack2"), False),
        (market("./", skills=["./skills/gone"]), False),
        (market("./", skills=["skills/a"]), False),
        ({PLUGIN: '{"skills": "./gone/"}'}, False),
        *(({MARKET: text}, False) for text in ('{"plugins": [],}', "[]", '{"plugins": [1]}', "\ufeff{}", "[" * 9999)),
        (market("./", skills=["./skills/a"]), True),
        (market({"source": "github", "repo": "a/b"}), True),
        ({PLUGIN: '{"name": "p", "skills": "./skills/"}'}, True),
    ],
    ids=lambda value: ascii(value)[-50:],
)
def test_manifests(files, sound):
    pack("pack/skills/a", "pack2/b")
    write(files, "pack")
    assert faults("pack") == (set() if sound else {"pack-manifest"})


@pytest.mark.parametrize(
    ("link", "rule"),
    [
        ("../b/references/x.md#one", None),
        ("../b/", None),
        ("../../skills/b/SKILL.md", None),
        ("../b/references/gone.md", "link-broken"),
        ("../gone/SKILL.md", "link-broken"),
        ("../B/SKILL.md", "link-case"),
        ("../b/SKILL.md#gone", "link-anchor"),
        ("../shared/x.md", "link-escapes"),
        ("../../README.md", "link-escapes"),
    ],
)
def test_links_to_a_sibling(link, rule):
    skill("`references/x.md`", {"references/x.md": "# One"}, HEADER.replace("name: notes", "name: b"), "skills/b")
    skill(f"[a]({link})", root="skills/notes")
    write({"README.md": "", "skills/shared/x.md": ""})
    assert faults() == {rule} - {None}


@pytest.mark.parametrize(
    "folder", ["test/a", "src/__fixtures__/a", "testdata/a", "tests/x/skills/a", "skills/a/tests/b", "fixtures/a"]
)
def test_fixtures_are_checked_only_when_named(folder):
    pack("skills/a")
    write({f"{folder}/SKILL.md": "# No header"})
    assert findings() == []
    assert faults(folder) == {"fence-opening"}


@needs_git
def test_what_git_ignores_is_checked_only_when_named():
    subprocess.run(["git", "init", "-q"], check=True)
    skill("`assets/key.pem`", {"assets/key.pem": "", "scripts/out.log": "", "scripts/kept.log": ""})
    write({".gitignore": "out/\n*.log\n*.pem\n", "out/a/SKILL.md": ""})
    subprocess.run(["git", "add", "-f", "notes/scripts/kept.log"], check=True)
    assert [f["message"] for f in findings()] == [
        "Hermes leaves out scripts/kept.log: not named in SKILL.md",
        "Hermes aborts the install: assets/key.pem is ignored by git",
    ]
    assert faults("out") == faults("out/a") == {"fence-opening"}


@pytest.mark.parametrize(
    ("body", "link", "target", "expected"),
    [
        ("`references/b.md`", "references/b.md", "a.md", [("file-symlink", "error")]),
        ("`references/b.md`", "references/b.md", "../../shared/b.md", [("file-symlink", "error")]),
        ("`assets/b.md`", "assets", "../shared", [("file-symlink", "error")]),
        ("", "assets", "../shared", [("file-symlink", "warning")]),
        ("", "CLAUDE.md", "SKILL.md", []),
    ],
)
def test_symbolic_links_in_a_skill(body, link, target, expected):
    skill(f"`references/a.md` {body}", {"references/a.md": ""})
    write({"shared/b.md": ""})
    Path("notes", link).symlink_to(target)
    assert levels() == expected
    assert levels("--target", "skills-cli") == []
