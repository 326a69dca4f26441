"""hmem remember."""

import click

from ..conversation.remember import remember as keep
from ..notebook.operations import Notebook
from .common import Call, project_option, standard


@click.command()
@click.argument("text")
@click.option("--explicit", is_flag=True, help="A standing instruction: in every prompt, once approved.")
@click.option("--workspace/--global", default=None, help="Keep it to this repository, or show it everywhere.")
@project_option
@standard
def remember(call: Call, text: str, explicit: bool, workspace: bool | None, project: str | None) -> None:
    """Keep a fact for recall, or propose a standing instruction.

    By default a fact stays in this repository and an instruction holds everywhere.

    \b
    Example:
      hmem remember "The staging database listens on port 5433"
      hmem remember --explicit "Answer in British English"
    """
    notebook = Notebook(call.store, call.viewer).at(project)
    note = keep(notebook, text, explicit=explicit, workspace=workspace, source="command line")
    said = {
        "pending": f"{note['id']} waits for approval in `hmem review`.",
        "rejected": f"This was rejected before, as {note['id']}.",
    }
    call.show(note, said.get(note["status"], f"Kept in {note['path']}."))
