"""hmem erase."""

from typing import Any

import click

from ..forgetting import erase
from .common import Call, project_option, say, standard
from .review import YES, confirm, decider, require_terminal

HEADINGS = {"removed": "Removed", "blanked": "Blanked in", "still_in": "Some of its text may stay in"}


@click.command("erase")
@click.argument("name", metavar="ID")
@YES
@click.option("--dry-run", is_flag=True, help="List the files that it would touch.")
@project_option
@standard
def erase_note(call: Call, name: str, yes: bool, dry_run: bool, project: str | None) -> None:
    """Erase one note for good. It leaves history and the search index too, so there is no undo.

    Its earlier versions go with it, and so do the copies in Hermes's memory, transcripts and summaries. Other notes
    are only listed: `hmem forget` reaches those.

    \b
    Example:
      hmem erase m3f9c2a71be
    """
    if dry_run or not yes:
        planned = erase.plan(call.project(project), call.viewer, name).as_json()
        if dry_run:
            call.show(planned | {"status": "planned"}, f"Erasing would do this:\n{_listing(planned)}")
            return
        require_terminal("Erasing")
        say(f"Erasing would do this:\n{_listing(planned)}", err=True)
        confirm("Erase it for good?")
    done = erase.erase(call.project(project), call.viewer, name, by=decider(asked=not yes)).as_json()
    call.show(done | {"status": "erased", "warnings": [erase.BEYOND_REACH]}, _listing(done))
    call.warn(erase.BEYOND_REACH)


def _listing(erasure: dict[str, Any]) -> str:
    files = [f"{heading} {file}" for key, heading in HEADINGS.items() for file in erasure[key]]
    return "\n".join(
        [*files, f"Cleared from history and the search index: {erasure['versions']} version(s) of {erasure['id']}"]
    )
