"""hmem tidy."""

from pathlib import Path

import click

from ..base.shell import shell_word
from ..tidy import plan as plans
from ..tidy import run
from .common import Call, fill_bar, say, standard

FILE = click.Path(dir_okay=False, path_type=Path)
SECTIONS = {
    "logs": "Logs and leftovers, to the archive",
    "procedures": "Procedures, to a note",
    "lasting": "Lasting facts, out of the prompt and into a note (check these)",
    "merges": "Merged; this wording goes to the archive",
    "transfers": "To the other file",
}


@click.command()
@click.option("--apply", is_flag=True, help="Carry the plan out. This is the approval; nothing more is asked.")
@click.option(
    "--target",
    type=click.IntRange(1, 100),
    default=run.DEFAULT_TARGET,
    show_default=True,
    metavar="PERCENT",
    help="How full a file that is over 80% should end up.",
)
@click.option("--index-only", is_flag=True, help="Leave one index entry a file; the rest goes into system blocks.")
@click.option("--save-plan", type=FILE, help="Write the plan as JSON, to edit.")
@click.option("--plan", "plan_file", type=FILE, help="Use a saved plan instead of making one.")
@standard
def tidy(
    call: Call, apply: bool, target: int, index_only: bool, save_plan: Path | None, plan_file: Path | None
) -> None:
    """Make room by moving text, word for word, into notes.

    Also repairs encodings and separators and moves secrets to the env file. Changes nothing without --apply.

    \b
    Example:
      hmem tidy
      hmem tidy --apply
    """
    call.require_owner()
    given = plans.load(plan_file) if plan_file else None
    result = (run.apply if apply else run.preview)(call.store, target, given, index_only=index_only)
    if save_plan:
        plans.save(result.plan, save_plan)
    call.show(result.as_json(), lambda: _print(result, plan_file or save_plan))


def print_plan(result: run.Tidy) -> None:
    for step in result.steps:
        if step["action"] == "repair":
            say(f"Repair {step['file']}, line {step['line']}: {step['reason']}")
        elif step["action"] == "secret":
            say(
                f"Secret in {step['file']}, to the env file" + (f" as {name}" if (name := step.get("variable")) else "")
            )
    for section, heading in SECTIONS.items():
        if steps := [step for step in result.plan.steps if not step.stays and _section(step) == section]:
            say(f"\n{heading}:", bold=True)
            for moved in steps:
                _diff("-", moved.file, moved.text + (f"  ({moved.reason})" if moved.role == "blocked" else ""))
    for move in result.moves:
        say(f"\nInto the system block {move.block.get('label')}, which is in every prompt too:", bold=True)
        for entry in move.entries:
            _diff("-", move.file, entry)
    written = [
        (outcome.source.name, entry)
        for outcome in result.outcomes
        for entry in outcome.entries
        if entry not in outcome.source.file.entries
    ]
    if written:
        say("\nEntries that are new or read differently:", bold=True)
    for name, entry in written:
        _diff("+", name, entry)


def print_fill(result: run.Tidy) -> None:
    data = result.as_json()
    for moment in ("before", "after"):
        say(moment.capitalize(), bold=True)
        for outcome in result.outcomes:
            fill_bar(outcome.source.name, data[moment][outcome.source.file.target])


def _print(result: run.Tidy, saved: Path | None) -> None:
    print_plan(result)
    say()
    print_fill(result)
    say()
    for warning in result.warnings:
        say(warning, fg="yellow")
    if result.change:
        say(f"Applied as change {result.change}; `hmem undo` takes it back. Hermes sees it from the next session.")
    elif result.steps:
        options = " --index-only" * bool(result.moves) + (f" --plan {shell_word(saved)}" if saved else "")
        say(f"Nothing has changed. To approve: hmem tidy --apply{options}")
    else:
        say("Nothing to tidy.")


def _section(step: plans.Step) -> str:
    if step.action == "move":
        return "procedures" if step.role == "procedure" else "lasting"
    return {"archive": "logs", "merge": "merges"}.get(step.action, "transfers")


def _diff(sign: str, name: str, text: str) -> None:
    say(f"{sign} {name}: " + text.replace("\n", f"\n{sign}   "), fg="red" if sign == "-" else "green")
