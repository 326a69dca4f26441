"""hmem why."""

import click

from ..conversation import recalled
from ..conversation.identity import across_workspaces
from ..notes.operations import Notebook
from .common import Call, standard


@click.command()
@standard
def why(call: Call) -> None:
    """See what was recalled into the latest turns, and where each fact came from.

    \b
    Example:
      hmem why
    """
    # A person may ask from any folder. The agent stays in its workspace.
    viewer = call.viewer if call.by else across_workspaces(call.store, call.viewer)
    turns = recalled.latest(Notebook(call.store, viewer))
    call.show({"turns": turns}, "\n".join(recalled.lines(turns)))
