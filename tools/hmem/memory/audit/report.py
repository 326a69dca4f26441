"""Run every check on one home."""

import threading
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from ...hermes.home import Home
from ...hermes.memory_files import MemoryFile
from ...store.credentials import Credentials
from ...store.folder import Store
from ...store.scope import Viewer
from ..reading.memory import ListedPassage, Reading
from . import content, health, pairs, pointers
from .finding import NOTE, SEVERITIES, Finding
from .survey import Survey

Check = Callable[[Survey], Iterable[Finding]]
CHECKS: tuple[Check, ...] = (
    health.capacity,
    health.shrinking,
    health.damage,
    content.secrets,
    pairs.check,
    content.hinted,
    pointers.check,
)


class Report(NamedTuple):
    home: Home
    files: dict[str, MemoryFile]
    findings: list[Finding]
    """The gravest first."""
    error: str | None = None
    """Why a profile could not be audited."""
    passages: Sequence[ListedPassage] = ()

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


def run(store: Store, viewer: Viewer | None = None, checks: Sequence[Check] = CHECKS) -> Report:
    reading = Reading(store, Credentials(store.home), viewer)
    files = reading.files
    # Hermes answers from its own interpreter, which takes as long to start as the other checks take to run.
    answers: list[health.FilterAnswers | None] = []
    asking = threading.Thread(target=lambda: answers.append(health.ask_filter(store.home, files)))
    asking.start()
    survey = Survey(reading)
    findings = [finding for check in checks for finding in check(survey)]
    asking.join()
    findings += health.blocked(survey, answers[0] if answers else None)
    findings.sort(key=lambda finding: -SEVERITIES.index(finding.severity))
    return Report(store.home, files, findings, passages=[reading.listed(passage) for passage in reading.passages])
