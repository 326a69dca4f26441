"""hmem import."""

from functools import partial
from pathlib import Path

import click

from ..base.files import expand_user
from ..peers import importing
from ..recall import search
from .common import Call, progress, project_option, say, standard


@click.command("import")
@click.argument("kind", type=click.Choice(sorted(importing.IMPORTERS)))
@click.argument("path", type=click.Path(path_type=Path))
@project_option
@standard
def import_(call: Call, kind: str, path: Path, project: str | None) -> None:
    """Bring notes, transcripts or another tool's store over.

    The source is left untouched, secrets are masked, and a second run adds nothing.

    \b
    Example:
      hmem import notes ~/notes
    """
    job = importing.run(call.project(project), call.viewer, kind, expand_user(path), partial(progress, "Importing"))
    # Now, so that the next conversation does not wait for it.
    search.prepare(job.change.store, partial(progress, "Embedding"))
    call.show(job.as_json(), lambda: _print(job))
    for warning in job.warnings:
        call.warn(warning)


def _print(job: importing.Import) -> None:
    say(f"Imported {job.imported:,}; skipped {len(job.skipped):,}.")
    for item in job.skipped:
        say(f"  {item['item']}: {item['reason']}")
