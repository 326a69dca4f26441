"""npm's `skills`, the program behind `npx skills add`, on the Node release that it needs."""

import os
import shutil

import pytest

from support.hermes import CACHE, INSTALLER_ENV, built_once, run
from support.pack import NAMES, differing

pytestmark = pytest.mark.host

PACKAGES = ("node@22", "skills@1.7.4")


@pytest.fixture(scope="module")
def skills():
    npm = shutil.which("npm")
    if not npm:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("npm is not installed")

    def build(folder):
        folder.mkdir()
        options = ("--no-audit", "--no-fund", "--cache", CACHE / "npm", "--prefix", folder)
        run(npm, "install", *options, *PACKAGES, env=INSTALLER_ENV, cwd=folder, timeout=900, check=True)

    modules = built_once("npm-skills", PACKAGES, build) / "node_modules"
    node = shutil.which("node", path=modules / "node" / "bin")
    return lambda *arguments: run(node, modules / "skills" / "bin" / "cli.mjs", *arguments, check=True)


@pytest.mark.parametrize("form", [str, lambda folder: folder.as_uri()], ids=["folder", "file URL"])
def test_every_skill_arrives_whole_and_can_be_removed(skills, clone, home, form):
    skills("add", form(clone), "-a", "hermes-agent", "-g", "-y")
    assert sorted(folder.name for folder in (home / "skills").iterdir()) == NAMES
    assert differing(home / "skills") == []
    listed = skills("list", "-a", "hermes-agent", "-g").stdout
    assert [name for name in NAMES if name not in listed] == []
    skills("remove", *NAMES, "-a", "hermes-agent", "-g", "-y")
    assert list((home / "skills").iterdir()) == []


def test_one_skill_goes_to_another_agent_without_a_hermes_home(skills, clone, home, monkeypatch):
    monkeypatch.delenv("HERMES_HOME")
    monkeypatch.delenv("CLAUDE_CONFIG_DIR", raising=False)
    skills("add", clone, "--skill", "memory-audit", "-a", "claude-code", "-g", "-y")
    assert set(NAMES) - set(differing(home.parent / ".claude" / "skills")) == {"memory-audit"}
    assert not (home.parent / ".hermes").exists()
