"""The stretch of time that a query names."""

import calendar
import re
from datetime import date, timedelta
from typing import NamedTuple

from .english import MONTHS

_MONTH = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in MONTHS) + "|sept"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_WRITTEN = [
    re.compile(pattern)
    for pattern in (
        rf"{_YEAR}[-/年](?P<month>\d\d?)[-/月](?P<day>\d\d?)(?!\d)",
        rf"(?:{_YEAR}年)?(?<!\d)(?P<month>\d\d?)月(?:(?P<day>\d\d?)[日号])?",
        rf"\b{_DAY} (?:of )?(?P<month>{_MONTH})\b(?:,? ?{_YEAR})?",
        rf"\b(?P<month>{_MONTH})\.? {_DAY}\b(?:,? ?{_YEAR})?",
        rf"\b(?P<month>{_MONTH}),? (?:of )?{_YEAR}\b",
        rf"(?:(?<=\bin )|(?<=\bof )|(?<=\blast )|(?<=\bduring ))(?P<month>{_MONTH})\b",
        rf"(?:(?<=\bin )|(?<=\bof )|(?<=\bduring )){_YEAR}\b",
    )
]
_HINT = re.compile(rf"\d|{_MONTH}")
# How many days back each begins and ends.
_RELATIVE = {
    "today": (0, 0), "今天": (0, 0), "yesterday": (1, 1), "昨天": (1, 1), "this week": (6, 0),
    "last week": (13, 3), "上周": (13, 3), "last month": (61, 14), "上个月": (61, 14),
}  # fmt: skip


class Period(NamedTuple):
    first: date
    last: date
    yearly: bool = False
    """No year was named, so it is that stretch of any year."""

    def days_after(self, day: date) -> int:
        """0 within the period, and negative before it."""
        shift = round((day - self.first).days / 365.25) if self.yearly else 0
        number = day.toordinal() - round(shift * 365.25)
        return min(number - self.first.toordinal(), 0) or max(number - self.last.toordinal(), 0)


def named(lowered: str, today: date) -> tuple[Period | None, str]:
    """The period, and the words that spell it."""
    for pattern in _WRITTEN if _HINT.search(lowered) else ():
        if (match := pattern.search(lowered)) and (period := _period(match.groupdict(), today)):
            return period, match[0]
    for words, (first, last) in _RELATIVE.items():
        if words in lowered:
            return Period(today - timedelta(first), today - timedelta(last)), words
    return None, ""


def _period(parts: dict[str, str | None], today: date) -> Period | None:
    year, name, day = int(parts.get("year") or today.year), parts.get("month"), parts.get("day")
    if not name:
        return Period(date(year, 1, 1), date(year, 12, 31))
    month = int(name) if name.isdecimal() else [full[:3] for full in MONTHS].index(name[:3]) + 1
    try:
        first, last = (int(day), int(day)) if day else (1, calendar.monthrange(year, month)[1])
        return Period(date(year, month, first), date(year, month, last), not parts.get("year"))
    except ValueError:
        return None
