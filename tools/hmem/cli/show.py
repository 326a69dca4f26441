"""hmem show."""

from dataclasses import asdict

import click

from ..conversation import showing
from ..notes.operations import Notebook
from .common import Call, project_option, say, standard


@click.command()
@click.argument("words", metavar="[SUBJECT]", nargs=-1)
@project_option
@standard
def show(call: Call, words: tuple[str, ...], project: str | None) -> None:
    """See what the agent knows, on one screen.

    Alone, it shows what is in every prompt and the topics of the notes. With a topic, a name or a few words, it shows
    the facts that hold now and their history. --json leaves nothing out.

    \b
    Example:
      hmem show
      hmem show staging database
    """
    view = showing.show(Notebook(call.project(project), call.viewer), " ".join(words))

    def text() -> None:
        for line in view.lines():
            say(line, bold=not line.startswith(" "))

    call.show(asdict(view), text)
