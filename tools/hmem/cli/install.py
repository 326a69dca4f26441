"""hmem install and hmem uninstall."""

import click

from ..setup import skills
from .common import Call, say, standard


@click.command()
@standard
def install(call: Call) -> None:
    """Copy the pack's skills into the Hermes home, or update them.

    A skill that you edited, linked or installed another way is left as it is.

    \b
    Example:
      hmem install
    """
    outcomes = skills.install(call.store)

    def report() -> None:
        _print_skills(outcomes)
        if any(outcome.status == "kept" for outcome in outcomes):
            say("To get the pack's version of a kept skill, move its folder away and run this again.")
        if any(outcome.status in ("installed", "updated") for outcome in outcomes):
            say('Start a new Hermes session and say "audit my memory".')

    call.show({"skills": [outcome.as_json() for outcome in outcomes]}, report)


@click.command()
@standard
def uninstall(call: Call) -> None:
    """Remove the skills that `hmem install` put in the Hermes home.

    Skills that you edited stay, and so do your memory, notes and history.

    \b
    Example:
      hmem uninstall
    """
    outcomes = skills.uninstall(call.store)
    call.show({"skills": [outcome.as_json() for outcome in outcomes]}, lambda: _print_skills(outcomes))


def _print_skills(outcomes: list[skills.Outcome]) -> None:
    if not outcomes:
        say("None of the pack's skills is installed.")
    for outcome in outcomes:
        detail = f": {outcome.reason} ({outcome.path})" if outcome.reason else ""
        say(f"{outcome.status:<10}{outcome.name}{detail}", fg="yellow" if outcome.reason else None)
