"""hmem demo."""

from collections import Counter

import click

from ..setup.demo import Demo, play
from .common import Call, say, standard
from .tidy import print_fill, print_plan


@click.command()
@click.option("--plan", "with_plan", is_flag=True, help="Also show each sentence that moved.")
@standard
def demo(call: Call, with_plan: bool) -> int:
    """Audit, tidy and undo a sample home in a temporary folder.

    Your own memory is not touched.

    \b
    Example:
      hmem demo --plan
    """
    result = play()
    call.show(result.as_json(), lambda: _print(result, with_plan))
    return 0 if result.restored else 1


def _print(result: Demo, with_plan: bool) -> None:
    kinds = Counter(finding["kind"] for finding in result.findings if finding["severity"] != "note")
    actions = Counter(step["action"] for step in result.tidy.steps)
    topics = ", ".join(dict.fromkeys(step.topic for step in result.tidy.plan.steps if step.topic))
    say("hmem audit         found " + ", ".join(f"{count} {kind}" for kind, count in kinds.items()))
    say(f"the agent          judged {len(result.tidy.plan.steps)} passages: keep, move or archive (scripted here)")
    say(f"hmem tidy --apply  archived {actions['archive']} passages, put {actions['secret']} secret in the env file,")
    say(f"                   moved {actions['move']} passages to the notes {topics}")
    if with_plan:
        print_plan(result.tidy)
    say()
    print_fill(result.tidy)
    say(f"\nAll {len(result.tidy.plan.steps)} passages were found again, word for word, before anything was written.")
    say("hmem undo          " + ("restored every byte" if result.restored else "did NOT restore the file"))
