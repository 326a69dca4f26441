"""The stretch of time that a query names, and the days that a text speaks of."""

import calendar
import re
from collections.abc import Iterator
from datetime import MAXYEAR, MINYEAR, date, timedelta
from typing import NamedTuple

from ..base.errors import BadInput
from .english import MONTHS, PAST, WEEKDAYS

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
_PARTIAL = re.compile(rf"{_YEAR}(?:-(?P<month>\d\d?)(?:-(?P<day>\d\d?)(?:T.*)?)?)?")
_HINT = re.compile(rf"\d|{_MONTH}")
# How many days from today each begins and ends.
_RELATIVE = {
    word: days
    for words, days in {
        "today|tonight|今天|今晚|今日|сегодня|heute|hoy|aujourd'hui|oggi|hoje": (0, 0),
        "tomorrow|明天|明日|завтра|morgen|mañana|demain|domani|amanhã": (1, 1),
        "day after tomorrow|后天|послезавтра|übermorgen": (2, 2),
        "yesterday|last night|昨天|昨日|вчера|gestern|ayer|ieri|ontem": (-1, -1),
        "day before yesterday|前天|позавчера|vorgestern": (-2, -2),
        "this week": (-6, 6), "next week|下周": (1, 13), "last week|上周": (-13, -3), "last month|上个月": (-61, -14),
    }.items()
    for word in words.split("|")
}  # fmt: skip
_SPOKEN = re.compile(
    rf"(?<![a-zа-я])(?<!guten )(?<!la )(?:(?P<relative>{'|'.join(_RELATIVE)})"
    rf"|(?P<which>on|this|next|last) (?P<weekday>{'|'.join(WEEKDAYS)}))(?![a-zа-я])"
)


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
    return next(_all_named(lowered, today), (None, ""))


def between(since: str, until: str) -> Period | None:
    """Each is a day, a month or a year, written as in 2026-03-01, or nothing."""
    ends = [
        _written(since) if since else Period(date.min, date.min),
        _written(until) if until else Period(date.max, date.max),
    ]
    if ends[0].first > ends[1].last:
        raise BadInput(f"The range ends on {ends[1].last}, before it begins.")
    return Period(ends[0].first, ends[1].last) if since or until else None


def _written(given: str) -> Period:
    match = _PARTIAL.fullmatch(given.strip())
    if period := match and _period(match.groupdict(), date.min):
        return period
    raise BadInput(f"{given!r} is not a date. Write it as 2026-03-01, 2026-03 or 2026.")


def spoken_of(lowered: str, said_on: date) -> list[date]:
    """Each single day. One without a year is the nearest."""
    found = _all_named(lowered, said_on) if MINYEAR < said_on.year < MAXYEAR else ()
    days = (period for period, _ in found if period.first == period.last)
    return [said_on - timedelta(day.days_after(said_on)) for day in days]


def _all_named(lowered: str, today: date) -> Iterator[tuple[Period, str]]:
    for pattern in _WRITTEN if _HINT.search(lowered) else ():
        for match in pattern.finditer(lowered):
            if period := _period(match.groupdict(), today):
                yield period, match[0]
    for match in _SPOKEN.finditer(lowered):
        if match["relative"]:
            first, last = _RELATIVE[match["relative"]]
        else:
            ahead = (WEEKDAYS.index(match["weekday"]) - today.weekday()) % 7
            is_past = match["which"] == "last" or (match["which"] != "next" and PAST.search(lowered))
            first = last = ahead - 7 if is_past else ahead or 7
        yield Period(today + timedelta(first), today + timedelta(last)), match["relative"] or ""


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
