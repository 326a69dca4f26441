from pathlib import Path

import pytest

from skill_lint.api import ConfigError, lint
from support.lint import skill, with_fields, write


def test_lint_follows_the_settings_and_its_arguments():
    skill("[a](no.md)", header=with_fields("argument-hint: [a]"))
    write({".skill-lint.toml": 'ignore = ["link"]'})
    assert [(f.path, f.rule, f.agents) for f in lint()] == [
        (str(Path.cwd() / "notes/SKILL.md"), "field-hint", ("copilot",))
    ]
    assert lint([Path("notes")], target=["hermes"]) == lint("notes", target="hermes") == []
    assert lint(fix=True) == lint() == []


def test_bad_arguments_raise_with_the_cause():
    with pytest.raises(ConfigError, match="no agent 'herms'"):
        lint(target=["herms"])
    with pytest.raises(FileNotFoundError, match="absent"):
        lint(["absent"])
