"""hmem audit."""

from collections import Counter

import click

from ..memory.audit import report
from ..memory.audit.finding import ERROR, SEVERITIES, WARNING, Finding
from ..memory.reading.memory import GET_JUDGED
from ..setup import checkup
from ..store import opening
from .common import Call, fill_bar, say, standard

COLOURS = {ERROR: "red", WARNING: "yellow"}
PLACES_SHOWN = 8
QUOTE_WIDTH = 200


@click.command()
@click.option("--all-profiles", is_flag=True, help="Audit every profile, each on its own.")
@standard
def audit(call: Call, all_profiles: bool) -> int:
    """Check how full memory is and what is wrong in it.

    Nothing is written. Exits 1 if there is a warning or an error.

    \b
    Example:
      hmem audit --all-profiles
    """
    call.require_owner()
    # Not call.store, which would finish an interrupted change and so write.
    store, told = opening.upgraded(call.home)
    for line in told:
        call.warn(line)
    if all_profiles:
        reports = checkup.audit_profiles(call.home)
        own = next((each.as_json() for each in reports if each.home.path == call.home.path), {})
        call.show(own | {"profiles": [each.as_json() for each in reports]}, lambda: _print_profiles(reports))
    else:
        reports = [checkup.audit(store, call.viewer)]
        call.show(reports[0].as_json(), lambda: _print(reports[0]))
    if any(each.error for each in reports):
        return 2
    return 0 if all(each.clean for each in reports) else 1


def _print_profiles(reports: list[report.Report]) -> None:
    for each in reports:
        say(f"\nProfile {each.home.profile}: {each.home.path}", bold=True)
        if each.error:
            say(each.error, fg="red")
        else:
            _print(each)


def _print(result: report.Report) -> None:
    for file in result.files.values():
        fill_bar(file.path.name, file.usage)
    for finding in result.findings:
        _print_finding(finding)
    counts = Counter(finding.severity for finding in result.findings)
    parts = [f"{count} {name}{'s' if count > 1 else ''}" for name in reversed(SEVERITIES) if (count := counts[name])]
    say(f"\n{', '.join(parts) or 'Nothing found'}.")
    if any(finding.guess for finding in result.findings):
        say(f"A hint goes by the wording alone. To give verdicts, {GET_JUDGED}.")


def _print_finding(finding: Finding) -> None:
    kind = f"{finding.kind}, a hint" if finding.guess else finding.kind
    ids = f" ({', '.join(finding.ids)})" if finding.ids else ""
    say(f"\n{finding.severity} [{kind}] {finding.message}{ids}", fg=COLOURS.get(finding.severity))
    for place in finding.where[:PLACES_SHOWN]:
        quote = " ".join(place.text.split())
        say(f"  {place.file}:{place.line}  {quote[:QUOTE_WIDTH]}{'…' if len(quote) > QUOTE_WIDTH else ''}".rstrip())
    if len(finding.where) > PLACES_SHOWN:
        say(f"  and {len(finding.where) - PLACES_SHOWN} more; --json lists them all")
    say(f"  → {finding.remedy}")
