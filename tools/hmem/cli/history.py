"""hmem history and hmem undo."""

import itertools
from typing import Any

import click

from ..store import history, undo
from .common import Call, project_option, say, standard


@click.command("undo")
@click.argument("change_id", metavar="[ID]", required=False)
@project_option
@standard
def undo_change(call: Call, change_id: str | None, project: str | None) -> None:
    """Take back your latest change, or the one named.

    Entries that Hermes has added since are kept. To redo, undo the undo by its id.

    \b
    Example:
      hmem undo
    """
    result = undo.undo(call.project(project), change_id, viewer=call.viewer, by=call.by)
    data = result.change.as_json() | {"undo_id": result.record and result.record.id, "warnings": result.warnings}
    call.show(data, f"Undid change {result.change.id} ({result.change.kind}), which was: {result.change.summary}")
    call.warn(*result.warnings)


@click.command("history")
@click.option("-n", "--limit", type=click.IntRange(min=1), default=20, show_default=True, help="How many to list.")
@project_option
@standard
def list_changes(call: Call, limit: int, project: str | None) -> None:
    """List this workspace's changes, and what Hermes dropped. The newest come first.

    \b
    Example:
      hmem history -n 5
    """
    own = undo.changes(call.project(project), call.viewer)
    changes = [record.as_json() | {"undone": undone} for record, undone in itertools.islice(own, limit)]
    call.show({"changes": changes}, lambda: _print(changes))


def _print(changes: list[dict[str, Any]]) -> None:
    if not changes:
        say("No change has been recorded.")
    for change in changes:
        notes = (f" by {change['by']}" if change["by"] else "") + (" (undone)" if change["undone"] else "")
        say(f"{change['id']:>4}  {change['time'][:16].replace('T', ' ')}  {change['kind']}{notes}", bold=True)
        say(f"      {change['summary']}")
        for file in change["files"][:10]:
            say(f"      {file['action']} {file['file']}", dim=True)
            if change["kind"] == history.OBSERVED:
                for sign, key, colour in (("-", "dropped", "red"), ("+", "added", "green")):
                    for entry in file.get(key, ()):
                        say(f"        {sign} {entry}", fg=colour)
        if len(change["files"]) > 10:
            say(f"      and {len(change['files']) - 10:,} more files", dim=True)
