"""The whole audit: of memory itself, of other tools' stores, and of what a moved home lacks."""

from collections.abc import Iterator

from ..base.errors import HmemError, explain
from ..exchange import holographic_audit, omh_audit
from ..hermes.home import Home
from ..memory.audit import report
from ..memory.audit.finding import WARNING, Finding
from ..memory.audit.report import Report
from ..memory.audit.survey import Survey
from ..secrets.finder import mask
from ..store import opening
from ..store.folder import Store
from ..store.scope import Viewer
from . import gaps


def audit(store: Store, viewer: Viewer | None = None) -> Report:
    # Other tools' stores come first, since they add to the survey's secrets and unreadable files.
    return report.run(store, viewer, (holographic_audit.check, omh_audit.check, *report.CHECKS, _left_behind))


def audit_profiles(home: Home) -> list[Report]:
    """Each profile on its own. One that cannot be read does not hide the others."""
    reports = []
    for profile in home.profiles():
        try:
            reports.append(audit(opening.upgraded(profile)[0]))
        except (HmemError, OSError) as error:
            reports.append(Report(profile, {}, [], mask(explain(error))))
    return reports


def _left_behind(survey: Survey) -> Iterator[Finding]:
    return (Finding("home", WARNING, gap.message, gap.remedy, []) for gap in gaps.find(survey.store))
