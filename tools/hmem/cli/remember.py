"""hmem remember."""

import click

from ..memory.remember import keep
from ..memory.similar import look_alikes
from ..notes.operations import Notebook
from .common import Call, project_option, standard


@click.command()
@click.argument("text")
@click.option("--explicit", is_flag=True, help="A standing instruction: in every prompt, once approved.")
@click.option("--workspace/--global", default=None, help="Keep it to this repository, or show it everywhere.")
@click.option("--replaces", metavar="ID", help="The fact to correct. TEXT takes its place, wherever it stands.")
@click.option("--topic", default="", help="The person or project. `hmem read TOPIC` lists its facts.")
@click.option("--cues", default="", metavar="WORDS", help="Words that should bring it to mind, with commas.")
@click.option("--until", default="", metavar="DATE", help="The last day on which it holds.")
@project_option
@standard
def remember(
    call: Call,
    text: str,
    explicit: bool,
    workspace: bool | None,
    replaces: str | None,
    project: str | None,
    topic: str,
    cues: str,
    until: str,
) -> None:
    """Keep or correct a fact, or propose a standing instruction.

    By default a fact stays in this repository and an instruction holds everywhere.
    A correction reaches as far as the fact that it replaces.

    \b
    Example:
      hmem remember "The staging database listens on port 5433"
      hmem remember --explicit "Answer in British English"
    """
    call.refuse_erased(text, topic, cues)
    notebook = Notebook(call.project(project), call.viewer, call.by)
    note = keep(
        notebook,
        text,
        explicit=explicit,
        workspace=workspace,
        replaces=replaces,
        source="command line",
        topic=topic,
        cues=cues,
        until=until,
    )
    said = {
        "pending": f"{note['id']} waits for approval in `hmem review`.",
        "rejected": f"This was rejected before, as {note['id']}.",
    }
    lines = [said.get(note["status"], f"Kept in {note['path']}, as {note['id']}.")]
    if retired := note.get("retired"):
        lines.append(f"Retired: {retired}")
    similar = look_alikes(notebook, text.strip(), topic)
    if similar:
        lines.append("These look alike:")
        lines += (f"  {one.id}  {one.date}  {' '.join(one.text.split())}" for one in similar)
        lines.append("To correct one, run this again with --replaces ID.")
    call.show({**note, "similar": [one._asdict() for one in similar]}, "\n".join(lines))
