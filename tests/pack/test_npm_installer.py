"""The pack as `npx skills add` installs it."""

import pytest

from support.npm import skills
from support.pack import NAMES, differing

pytestmark = pytest.mark.host


@pytest.mark.parametrize("form", [str, lambda folder: folder.as_uri()], ids=["folder", "file URL"])
def test_every_skill_arrives_whole_and_can_be_removed(clone, home, form):
    skills("add", form(clone), "-a", "hermes-agent", "-g", "-y")
    assert sorted(folder.name for folder in (home / "skills").iterdir()) == NAMES
    assert differing(home / "skills") == []
    listed = skills("list", "-a", "hermes-agent", "-g").stdout
    assert [name for name in NAMES if name not in listed] == []
    skills("remove", *NAMES, "-a", "hermes-agent", "-g", "-y")
    assert list((home / "skills").iterdir()) == []


def test_one_skill_goes_to_another_agent_without_a_hermes_home(clone, home, monkeypatch):
    monkeypatch.delenv("HERMES_HOME")
    monkeypatch.delenv("CLAUDE_CONFIG_DIR", raising=False)
    skills("add", clone, "--skill", "memory-audit", "-a", "claude-code", "-g", "-y")
    assert set(NAMES) - set(differing(home.parent / ".claude" / "skills")) == {"memory-audit"}
    assert not (home.parent / ".hermes").exists()
