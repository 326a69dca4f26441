"""hmem remember."""

import click

from ..memory.remember import keep, look_alikes
from ..notes.operations import Notebook
from .common import Call, project_option, standard


@click.command()
@click.argument("text")
@click.option("--explicit", is_flag=True, help="A standing instruction: in every prompt, once approved.")
@click.option("--workspace/--global", default=None, help="Keep it to this repository, or show it everywhere.")
@click.option("--replaces", metavar="ID", help="The older fact that this one corrects. It is retired.")
@project_option
@standard
def remember(
    call: Call, text: str, explicit: bool, workspace: bool | None, replaces: str | None, project: str | None
) -> None:
    """Keep or correct a fact, or propose a standing instruction.

    By default a fact stays in this repository and an instruction holds everywhere.
    A correction reaches as far as the fact that it replaces.

    \b
    Example:
      hmem remember "The staging database listens on port 5433"
      hmem remember --explicit "Answer in British English"
    """
    notebook = Notebook(call.project(project), call.viewer)
    note = keep(notebook, text, explicit=explicit, workspace=workspace, replaces=replaces, source="command line")
    said = {
        "pending": f"{note['id']} waits for approval in `hmem review`.",
        "rejected": f"This was rejected before, as {note['id']}.",
    }
    lines = [said.get(note["status"], f"Kept in {note['path']}, as {note['id']}.")]
    if retired := note.get("retired"):
        lines.append(f"Retired: {retired}")
    similar = look_alikes(notebook, text, note["id"])
    if similar:
        lines.append("These look alike:")
        lines += (f"  {one.id or one.path}  {one.date}  {' '.join(one.text.split())}" for one in similar)
        if any(one.id for one in similar):
            lines.append("To retire one, run this again with --replaces ID.")
        if not all(one.id for one in similar):
            lines.append("One with no id is in Hermes's memory. To correct it, tell the agent.")
    call.show({**note, "similar": [one._asdict() for one in similar]}, "\n".join(lines))
