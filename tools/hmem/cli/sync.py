"""hmem sync."""

import click

from ..exchange.sharing.sync import SyncReport, run
from .common import Call, say, standard

MOST_SHOWN = 20


@click.command()
@click.option("--project", help="A project's name or id; by default each one that has a remote.")
@click.option("--transcripts", is_flag=True, help="Send and receive conversations too.")
@standard
def sync(call: Call, project: str | None, transcripts: bool) -> int:
    """Share projects through their git remotes.

    What arrives is pending until approved here. The agent's own store never syncs.

    \b
    Example:
      hmem sync --project team
      hmem review --project team
    """
    call.require_owner()
    reports = run(call.store, project, transcripts=transcripts)
    call.show({"projects": reports}, lambda: _print(reports))
    failed = [report for report in reports if report.error]
    for report in failed:
        call.warn(f"hmem: {report.project}: {report.error}")
    return 1 if failed else 0


def _print(reports: list[SyncReport]) -> None:
    for report in reports:
        name = report.project
        say(f"{name}: sent {len(report.sent):,}, received {len(report.arrived):,}.", bold=True)
        for conflict in report.conflicts:
            say(f"  {conflict['path']} changed on both sides; the other text is {conflict['copy']}.", fg="yellow")
        for item in report.skipped[:MOST_SHOWN]:
            say(f"  Left alone {item['item']}: {item['reason']}", dim=True)
        if more := len(report.skipped[MOST_SHOWN:]):
            say(f"  and {more:,} more, which --json lists", dim=True)
        if report.pending:
            say(f"  {report.pending:,} pending: `hmem review --project {name}`")
