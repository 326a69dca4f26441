"""hmem demo."""

import textwrap
from collections import Counter

import click

from ..setup.demo import QUESTION, SAVES, Demo, play
from .common import Call, say, standard
from .tidy import print_plan


@click.command()
@click.option("--plan", "with_plan", is_flag=True, help="Also show each sentence that moved.")
@standard
def demo(call: Call, with_plan: bool) -> int:
    """Save, tidy, correct, recall and undo on a sample memory.

    Your own memory is not touched.

    \b
    Example:
      hmem demo --plan
    """
    result = play()
    call.show(result.as_json(), lambda: _print(result, with_plan))
    return 0 if result.restored else 1


def _print(result: Demo, with_plan: bool) -> None:
    actions = Counter(step["action"] for step in result.tidy.steps)
    topics = ", ".join(dict.fromkeys(step.topic for step in result.tidy.plan.steps if step.topic))
    asked = len(SAVES)
    _step("Hermes alone", f"would refuse {asked - result.saved_alone} of the next {asked} saves: memory is full")
    _step("the guard", f"raised the limit to {result.limit:,} characters, and refused {asked - result.saved}")
    _step(
        "hmem tidy",
        f"put {actions['secret']} password in the env file, archived {actions['archive']} lines of progress, and moved "
        f"{actions['move']} details, word for word, to the notes {topics}",
    )
    if with_plan:
        print_plan(result.tidy)
    _step("a correction", f"changed 1200 dpi to 600 where the fact stands, in the note {result.corrected_in}")
    _step("recall", f'for "{QUESTION}" gave: {" ".join(result.recalled)}')
    _step("hmem undo", "twice, " + ("restored every byte" if result.restored else "did NOT restore the file"))


def _step(who: str, what: str) -> None:
    say(textwrap.fill(what, 88, initial_indent=f"{who:<14}", subsequent_indent=" " * 14))
