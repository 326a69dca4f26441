"""hmem import."""

from collections import defaultdict
from functools import partial
from pathlib import Path

import click

from ..base.files import expand_user
from ..exchange import importing
from ..recall import search
from .common import Call, progress, project_option, say, standard

MOST_LISTED = 10


@click.command("import")
@click.argument("kind", type=click.Choice(list(importing.IMPORTERS)))
@click.argument("path", type=click.Path(path_type=Path), required=False)
@project_option
@standard
def import_(call: Call, kind: str, path: Path | None, project: str | None) -> None:
    """Bring in past conversations, notes or another tool's store.

    The source is left untouched, secrets are masked, and a second run adds nothing.

    \b
    Example:
      hmem import sessions
      hmem import notes ~/notes
    """
    if kind == "sessions":
        path = path or call.home.path / "state.db"
    if path is None:
        raise click.UsageError(f"Give the PATH to import {kind} from.")
    bar = partial(progress, "Importing")
    job = importing.run(call.project(project), call.viewer, kind, expand_user(path), bar)
    # Now, so that the next conversation does not wait for it.
    search.prepare(job.change.store, partial(progress, "Embedding"))
    call.show(job.as_json(), lambda: _print(job))
    call.warn(*job.warnings)
    if job.is_in_vain:
        raise click.exceptions.Exit(1)


def _print(job: importing.Import) -> None:
    say(f"Imported {job.imported:,}; skipped {len(job.skipped):,}.")
    by_reason = defaultdict(list)
    for item in job.skipped:
        by_reason[item["reason"]].append(item["item"])
    for reason, items in by_reason.items():
        for name in items[:MOST_LISTED]:
            say(f"  {name}: {reason}")
        if len(items) > MOST_LISTED:
            say(f"  and {len(items) - MOST_LISTED:,} more: {reason}")
