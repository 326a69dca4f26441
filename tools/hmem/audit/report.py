"""Run every check on one home."""

import threading
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from ..base.errors import HmemError, explain
from ..host.home import Home
from ..host.memory_files import MemoryFile
from ..reading.memory import Reading
from ..store import opening
from ..store.credentials import Credentials
from ..store.folder import Store
from ..store.scope import Viewer
from ..text.secrets import mask
from . import content, health, holographic, omh, pairs, pointers
from .finding import NOTE, SEVERITIES, Finding
from .survey import Survey

CHECKS: tuple[Callable[[Survey], Iterable[Finding]], ...] = (
    # Other tools' stores come first: they add to the survey's secrets and unreadable files.
    holographic.check,
    omh.check,
    health.capacity,
    health.shrinking,
    health.damage,
    health.missing,
    content.secrets,
    pairs.check,
    content.misfiled,
    pointers.check,
)


class Report(NamedTuple):
    home: Home
    files: dict[str, MemoryFile]
    findings: list[Finding]
    """The gravest first."""
    error: str | None = None
    """Why a profile could not be audited."""
    passages: Sequence[dict[str, Any]] = ()

    @property
    def clean(self) -> bool:
        return all(finding.severity == NOTE for finding in self.findings)

    def as_json(self) -> dict[str, Any]:
        return {
            "home": str(self.home.path),
            "profile": self.home.profile,
            "files": {target: {"path": str(file.path), **file.usage} for target, file in self.files.items()},
            "passages": list(self.passages),
            "findings": [finding.as_json() for finding in self.findings],
        } | ({"error": self.error} if self.error else {})


def run(store: Store, viewer: Viewer | None = None) -> Report:
    reading = Reading(store, Credentials(store.home), viewer)
    files = {source.file.target: source.file for source in reading.sources.values()}
    # Hermes answers from its own interpreter, which takes as long to start as the other checks take to run.
    answers: list[health.Verdicts | None] = []
    asking = threading.Thread(target=lambda: answers.append(health.ask_filter(store.home, files)))
    asking.start()
    survey = Survey(store, reading.viewer, files, reading)
    findings = [finding for check in CHECKS for finding in check(survey)]
    asking.join()
    findings += health.blocked(survey, answers[0] if answers else None)
    findings.sort(key=lambda finding: -SEVERITIES.index(finding.severity))
    return Report(store.home, files, findings, passages=reading.as_json())


def run_profiles(home: Home) -> list[Report]:
    """Each profile on its own. One that cannot be read does not hide the others."""
    reports = []
    for profile in home.profiles():
        try:
            reports.append(run(opening.upgraded(profile)[0]))
        except (HmemError, OSError) as error:
            reports.append(Report(profile, {}, [], mask(explain(error) if isinstance(error, OSError) else str(error))))
    return reports
