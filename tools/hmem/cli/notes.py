"""hmem read, write, edit, context, move and delete."""

from pathlib import Path

import click

from ..notes.edits import OPERATIONS
from ..notes.operations import ChangedNote, Notebook
from .common import Call, given_text, project_option, standard, text_options


def _notebook(call: Call, project: str | None) -> Notebook:
    return Notebook(call.project(project), call.viewer, call.by)


@click.command()
@click.argument("name", metavar="ID_OR_LABEL")
@project_option
@standard
def read(call: Call, name: str, project: str | None) -> None:
    """Print a note or a block. NAME is its id, label, title, path, permalink or memory:// URL.

    \b
    Example:
      hmem read release-steps
    """
    note = _notebook(call, project).read(name)
    if note["status"] in ("pending", "rejected"):
        call.warn(f"This is {note['status']}: nobody has approved it.")
    if note["ended"]:
        call.warn(f"This is {note['ended']}: it no longer holds.")
    call.show(note, note["text"])


@click.command()
@click.argument("title")
@text_options
@click.option("--folder", default="", help="A folder inside the store.")
@click.option("--tag", "tags", multiple=True, help="May be repeated.")
@click.option("--global", "everywhere", is_flag=True, help="Show it in every workspace, not only this repository.")
@project_option
@standard
def write(
    call: Call,
    title: str,
    text: str | None,
    file: Path | None,
    folder: str,
    tags: tuple[str, ...],
    everywhere: bool,
    project: str | None,
) -> None:
    """Keep a document as a new note.

    \b
    Example:
      hmem write "Cache design" --text "- [decision] Keys expire after an hour"
    """
    note = _notebook(call, project).write(title, given_text(text, file), folder, tags, False if everywhere else None)
    _report(call, "Wrote", note)


@click.command()
@click.argument("name")
@click.argument("operation", type=click.Choice(OPERATIONS))
@text_options
@click.option("--find", help="For find_replace: text that is in the note exactly once.")
@click.option("--section", help="For replace_section: the heading.")
@project_option
@standard
def edit(
    call: Call,
    name: str,
    operation: str,
    text: str | None,
    file: Path | None,
    find: str | None,
    section: str | None,
    project: str | None,
) -> None:
    """Change a note. For an approved block or record, propose the change for review.

    \b
    Example:
      hmem edit "Cache design" find_replace --find "an hour" --text "a day"
    """
    _report(call, "Edited", _notebook(call, project).edit(name, operation, given_text(text, file), find, section))


@click.command()
@click.argument("name")
@click.argument("destination")
@project_option
@standard
def move(call: Call, name: str, destination: str, project: str | None) -> None:
    """Move a note to a folder, or to a path ending in .md. Links to it keep working.

    \b
    Example:
      hmem move "Cache design" decisions
    """
    _report(call, "Moved to", _notebook(call, project).move(name, destination))


@click.command()
@click.argument("name")
@project_option
@standard
def delete(call: Call, name: str, project: str | None) -> None:
    """Delete a note; `hmem undo` brings it back. For an approved block or record, propose its removal.

    \b
    Example:
      hmem delete "Cache design"
    """
    _report(call, "Deleted", _notebook(call, project).delete(name))


@click.command()
@click.argument("name")
@click.option("--depth", type=click.IntRange(1, 5), default=1, show_default=True, help="How many links to follow.")
@project_option
@standard
def context(call: Call, name: str, depth: int, project: str | None) -> None:
    """List what a note links to, and what links to it.

    \b
    Example:
      hmem context "memory://decisions/*" --depth 2
    """
    found = _notebook(call, project).context(name, depth)
    arrows = {"outgoing": "->", "incoming": "<-"}
    lines = [f"{note['title']} ({note['path']})" for note in found["notes"]]
    for note in found["related"]:
        lines.append(f"{'  ' * note['depth']}{arrows[note['direction']]} {note['relation']} {note['title']}")
    lines += [f"  -> {link['relation']} {link['target']} (no such note)" for link in found["unresolved"]]
    if found["omitted"]:
        lines.append(f"and {found['omitted']:,} more")
    call.show(found, "\n".join(lines) or "No notes.")


def _report(call: Call, verb: str, note: ChangedNote) -> None:
    if note.get("proposed"):
        call.show(note, f"Proposed as {note['id']}. Nothing changes until it is approved: see `hmem review`.")
    else:
        call.show(note, f"{verb} {note['path']}" if note["change"] else f"{note['path']} is already so.")
