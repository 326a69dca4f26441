"""Every --help has an example that parses, and the manual's completion lines work in the real shells."""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import click
import pytest

from hmem.cli.main import main
from skill_lint.cli import main as lint
from support.hermes import run
from support.homes import REPO

PAGE = (REPO / "references" / "commands.md").read_text("utf-8")
# Each prints what its shell would offer after the words.
ASK = {
    "bash": 'COMP_WORDS=({words}); COMP_CWORD={last}; _{function}_completion {program}; echo "${{COMPREPLY[*]}}"',
    "zsh": '_describe() {{ print -- "${{(P)3}}" }}; words=({words}); CURRENT=$(({last} + 1)); _{function}_completion',
    "fish": "complete --do-complete '{words}'",
}
PREPARE = {"zsh": "autoload -U compinit; compinit -u -D"}


def walk(command, words):
    yield words, command
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from walk(command.get_command(context, name), (*words, name))


COMMANDS = dict([*walk(main, ("hmem",)), (("skill-lint",), lint)])
SHOWN = [words for words, command in COMMANDS.items() if not command.hidden]


@pytest.mark.parametrize("words", SHOWN, ids=" ".join)
def test_the_help_has_an_example_that_parses(words):
    Path("skills").mkdir()
    command = COMMANDS[words]
    text = command.get_help(click.Context(command)).partition("Example")[2].partition("Options:")[0]
    lines = re.findall(rf"\b{' '.join(words)}\b.*", text)
    assert lines
    for line in lines:
        given = shlex.split(line, comments=True)
        path = max((path for path in COMMANDS if tuple(given[: len(path)]) == path), key=len)
        COMMANDS[path].make_context(path[-1], given[len(path) :])


@pytest.mark.parametrize("width", [50, 80])
def test_no_summary_is_cut_off(width):
    text = main.get_help(click.Context(main, terminal_width=width)).partition("Options:")[2]
    assert "..." not in text
    assert re.findall(r"^  ([a-z]+)  ", text, re.MULTILINE) == [words[1] for words in SHOWN if len(words) == 2]


def test_the_groups_of_a_command_have_whole_summaries_too():
    groups = [command for command in COMMANDS.values() if isinstance(command, click.Group)]
    assert not [one.name for one in groups if "..." in one.get_help(click.Context(one)).partition("Commands:")[2]]


def test_a_run_imports_no_other_command():
    code = "import sys; from hmem.cli.main import main; main(['history'], standalone_mode=False); print(*sys.modules)"
    loaded = {name for name in run(sys.executable, "-c", code, check=True).stdout.split() if "hmem.cli." in name}
    assert loaded == {"hmem.cli.main", "hmem.cli.common", "hmem.cli.history"}


def test_the_manual_lists_every_command():
    listed = {name for row in re.findall(r"^\| (.*?) \|", PAGE, re.MULTILINE) for name in re.findall(r"`(\w+)", row)}
    assert {words[1] for words in SHOWN if len(words) > 1} <= listed


@pytest.mark.parametrize("shell", ASK)
@pytest.mark.parametrize(
    ("typed", "offered"), [("hmem ti", "tidy"), ("hmem loop install --va", "--vault"), ("skill-lint --str", "--strict")]
)
def test_completion(shell, typed, offered):
    if not shutil.which(shell) or os.name == "nt":
        pytest.skip(f"{shell} is not installed")
    program, *rest = typed.split()
    function = program.replace("-", "_")
    line = re.search(rf"^\| {shell} \| `(.*)` \|$", PAGE, re.MULTILINE)[1].replace("\\|", "|")
    line = line.replace("HMEM", function.upper()).replace("hmem", program)
    ask = ASK[shell].format(words=typed, last=len(rest), function=function, program=program)
    path = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    result = run(shell, "-c", f"{PREPARE.get(shell, '')}\n{line}\n{ask}", env=os.environ | {"PATH": path}, check=True)
    assert re.split(r"[\s:]", result.stdout)[0] == offered, result.output
