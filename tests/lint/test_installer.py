"""Agreement with npm's `skills` and with skills-ref."""

import re
from pathlib import Path

import pytest

from support import npm
from support.hermes import run, tool_environment
from support.lint import LAYOUTS, REPO, findings, pack, skill, with_fields, write

pytestmark = pytest.mark.host


def test_the_installer_offers_what_the_layouts_say():
    for number, (folders, files, hidden) in enumerate(LAYOUTS):
        root = Path(f"pack{number}").resolve()
        pack(*folders.split(), root=root)
        write(files, root)
        output = re.sub(r"\x1b\[[\d;?]*\w", "", npm.skills("add", root, "--list").output)
        expected = [(root / folder).resolve().name for folder in folders.split() if folder not in hidden.split()]
        assert sorted(re.findall(r"([\w-]+)\W+Use when tidying", output)) == sorted(expected), folders


def test_our_own_skills_pass_skills_ref_and_the_spec_profile():
    validator = tool_environment("skills-ref", "skills-ref==0.1.1").program("agentskills")
    for folder in (REPO / "skills").iterdir():
        run(validator, "validate", folder, check=True)
    assert findings(REPO / "skills", "--profile", "spec") == []


FIELDS = [
    *("license: MIT", "disable-model-invocation: true", "version: '1'", "allowed-tools: [Read]", "license: {{NAME}}"),
    *("metadata: {a: b}", "metadata:\n  a:\n    - b", "metadata:\n  a: 2031-02-11", "license: &a MIT"),
    *("license: !!str MIT", "license: 'a --- b'", "license: a --- b", "license: '[a]'", "compatibility:\n  - a"),
]


def test_the_target_spec_fails_what_skills_ref_refuses():
    validator = tool_environment("skills-ref", "skills-ref==0.1.1").program("agentskills")
    for fields in FIELDS:
        skill(header=with_fields(fields))
        errors = [f for f in findings("notes", "--target", "spec") if f["severity"] == "error"]
        assert bool(errors) == bool(run(validator, "validate", "notes").code), fields


def test_the_installer_accepts_a_placeholder():
    skill(header=with_fields("author: {{NAME}}"), root="pack/notes")
    assert "Use when tidying" in npm.skills("add", Path("pack").resolve(), "--list").output
