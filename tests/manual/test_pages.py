"""Every `hmem` command that a skill or INSTALL.md names exists, with the options it is given."""

import re

import pytest

from support.homes import REPO
from support.pack import SKILLS, page

PAGES = [*SKILLS.rglob("*.md"), REPO / "INSTALL.md"]
COMMANDS = sorted({command for path in PAGES for command in re.findall(r"`hmem ([a-z][^`]*)`", page(path))})


@pytest.mark.parametrize("command", COMMANDS)
def test_the_command_and_its_options_exist(hmem, command):
    words = re.match(r"[a-z]+(?: [a-z]+(?= |$))*", command)[0].split()
    usage = hmem(*words, "--help")
    assert usage.code == 0, usage.output
    assert set(re.findall(r" (--[a-z-]+)", command)) <= set(re.findall(r"--[a-z-]+", usage.stdout))
