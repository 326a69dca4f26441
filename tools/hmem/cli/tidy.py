"""hmem tidy."""

from collections.abc import Callable, Iterable
from pathlib import Path

import click

from ..base.errors import BadInput, Refused
from ..base.shell import shell_word
from ..memory.reading.judging import Verdicts
from ..memory.tidy import plan as plans
from ..memory.tidy import report, run
from ..memory.tidy.planner import DEFAULT_TARGET
from . import asking
from .common import Call, fill_bar, given_text, say, standard

FILE = click.Path(dir_okay=False, path_type=Path)
COLOURS = {"- ": "red", "+ ": "green"}


@click.command()
@click.option("--apply", is_flag=True, help="Carry the plan out. This is the approval; nothing more is asked.")
@click.option("--verdicts", metavar="FILE", help="Plan from these verdicts. - is standard input.")
@click.option("--ask", is_flag=True, help="Give the verdicts yourself, with single keys.")
@click.option(
    "--target",
    type=click.IntRange(1, 100),
    default=DEFAULT_TARGET,
    show_default=True,
    metavar="PERCENT",
    help="How full a file that is over 80% should end up.",
)
@click.option("--encoding", metavar="NAME", help="Convert a file that was saved in this code page, such as cp1252.")
@click.option("--index-only", is_flag=True, help="Leave one index entry a file; the rest goes into system blocks.")
@click.option("--save-plan", type=FILE, help="Write the plan as JSON, to edit.")
@click.option("--plan", "plan_file", type=FILE, help="Use a saved plan instead of making one.")
@standard
def tidy(
    call: Call,
    apply: bool,
    verdicts: str | None,
    ask: bool,
    target: int,
    encoding: str | None,
    index_only: bool,
    save_plan: Path | None,
    plan_file: Path | None,
) -> None:
    """Make room by moving text, word for word, into notes.

    Also repairs separators and moves secrets to the env file. Changes nothing without --apply. Text without a
    verdict stays. Verdicts name the ids that `hmem audit --json` lists:

    \b
      {"keep": [ID], "move": {"TOPIC": [ID]}, "cues": {ID: [WORD]}, "archive": [ID],
       "same": [[ID, REPEAT]], "conflict": [[ID, ID]], "false_alarm": [ID], "other_file": [ID],
       "secret": {ID: "the words before the value"}, "no_secret": [ID],
       "merge": [{"ids": [ID, ID], "text": "one wording for them"}]}

    \b
    Example:
      hmem tidy
      hmem tidy --apply
    """
    call.require_owner()
    if sum(map(bool, (verdicts, ask, plan_file))) > 1:
        raise BadInput("Give only one of --verdicts, --ask and --plan.")
    _check_encoding(encoding)
    given = asking.verdicts(call, encoding) if ask else _given(verdicts) if verdicts else None
    if given and given.merge and save_plan:
        raise BadInput("A saved plan holds no new wording. Apply a merge with --verdicts.")
    if given and given.merge and apply and call.by and call.home.config.write_approval:
        raise Refused("The user approves each change to memory. Ask them to run this command in their own terminal.")
    saved = plans.load(plan_file) if plan_file else None

    def do(act: Callable[..., run.Tidy]) -> run.Tidy:
        return act(
            call.store, target, saved, index_only=index_only, verdicts=given, encoding=encoding, viewer=call.viewer
        )

    result = do(run.apply if apply else run.preview)
    if ask and not apply and (result.steps or result.stored):
        _print_result(result)
        if not click.confirm("Apply this?", default=True):
            return say("Nothing has changed.")
        result = do(run.apply)
    if save_plan:
        plans.save(result.plan, save_plan)
    same = " --index-only" if index_only else ""
    if encoding:
        same += f" --encoding {shell_word(encoding)}"
    if target != DEFAULT_TARGET:
        same += f" --target {target}"
    if source := plan_file or (None if verdicts else save_plan):
        same += f" --plan {shell_word(source)}"
    approval = "the same command with --apply" if verdicts else f"hmem tidy --apply{same}"
    return call.show(result.as_json(), lambda: _print(result, approval))


def print_plan(result: run.Tidy) -> None:
    _print_lines(report.plan(result))


def print_fill(result: run.Tidy) -> None:
    data = result.as_json()
    for moment in ("before", "after"):
        say(moment.capitalize(), bold=True)
        for outcome in result.outcomes:
            fill_bar(outcome.source.name, data[moment][outcome.source.file.target])


def _given(verdicts: str) -> Verdicts:
    return Verdicts.parse(verdicts if verdicts.lstrip().startswith("{") else given_text(None, Path(verdicts)))


def _check_encoding(name: str | None) -> None:
    try:
        "".encode(name or "utf-8")
    except (LookupError, ValueError):
        raise BadInput(f"There is no encoding {name!r}. Name one such as cp1252, cp1253, gb18030 or cp932.") from None


def _print(result: run.Tidy, approval: str) -> None:
    _print_result(result)
    if result.change:
        say(f"Applied as change {result.change}; `hmem undo` takes it back. Hermes sees it from the next session.")
    elif result.steps:
        say(f"Nothing has changed. To approve: {approval}")
    elif result.stored:
        say(f"Nothing needs to move now. To store the verdicts: {approval}")
    else:
        say("Nothing more can move." if result.plan.notes else "Nothing to tidy.")


def _print_result(result: run.Tidy) -> None:
    _print_lines(report.done(result) if result.change else report.plan(result))
    say()
    print_fill(result)
    say()
    for remark in result.warnings:
        say(remark, fg="yellow")


def _print_lines(lines: Iterable[str]) -> None:
    for line in lines:
        say(line, fg=COLOURS.get(line[:2]), bold=line.startswith("\n"))
