"""The part of the index that one viewer may see. Every count and match is taken within it."""

import sqlite3
from collections.abc import Collection
from datetime import date
from typing import NamedTuple

from ..store.scope import Viewer
from . import transcripts
from .dates import Period
from .index import PLACE_BITS

DAYS_AFTER = 10
"""People tell of a day for some time after it."""


class Traits(NamedTuple):
    """What is known of a turn apart from its words."""

    speaker: str
    day: int
    holds: int
    asks: bool
    length: float
    fresh: float
    personal: float


class Standing(NamedTuple):
    tier: str
    status: str
    explicit: bool


class View:
    def __init__(self, db: sqlite3.Connection, viewer: Viewer, *, for_prompt: bool = False) -> None:
        """With `for_prompt`, it leaves out what awaits review and what every prompt holds already."""
        self.db = db
        self._scopes = viewer.scopes
        self._visible = f"scope IN ({', '.join('?' * len(viewer.scopes))}) AND status NOT IN ('rejected', 'applied')"
        if for_prompt:
            self._visible += " AND status != 'pending' AND tier != 'system'"
        groups = self._notes("speakers, count(*), sum(size)", "GROUP BY speakers").fetchall()
        self.speakers = sorted({name for names, _, _ in groups for name in names.split("\n") if name})
        self.notes: int = sum(count for _, count, _ in groups)
        self.passages: int = sum(size for _, _, size in groups)

    def _notes(self, columns: str, rest: str = "") -> sqlite3.Cursor:
        return self.db.execute(f"SELECT {columns} FROM indexed WHERE {self._visible} {rest}", self._scopes)

    def numbers(self) -> list[int]:
        return [number for (number,) in self._notes("number")]

    def matching(self, expression: str, *, turns: bool = True) -> set[int]:
        """The keys of the passages that an FTS5 expression matches."""
        only = "" if turns else f"AND tier != '{transcripts.TIER}'"
        rows = self.db.execute(
            f"SELECT words.rowid FROM words CROSS JOIN indexed ON number = words.rowid >> {PLACE_BITS}"
            f" WHERE words MATCH ? AND {self._visible} {only}",
            (expression, *self._scopes),
        )
        return {key for (key,) in rows}

    def conversations_in(self, period: Period) -> dict[int, int]:
        """Their numbers and sizes, the latest first."""
        rows = self._notes("number, size, first_day, last_day", "AND first_day > 1 ORDER BY last_day DESC")
        return {
            number: size
            for number, size, first, last in rows
            if period.days_after(date.fromordinal(first)) <= 0 <= period.days_after(date.fromordinal(last))
        }

    def traits(self, keys: Collection[int]) -> dict[int, Traits]:
        """Of those keys that are turns."""
        return {
            row[0]: Traits._make(row[1:]) for row in self.db.execute(f"SELECT * FROM traits WHERE key IN {_list(keys)}")
        }

    def standings(self, numbers: Collection[int]) -> dict[int, Standing]:
        """Of those notes that are not transcripts."""
        rows = self._notes("number, tier, status, explicit", f"AND number IN {_list(numbers)}")
        return {row[0]: Standing._make(row[1:]) for row in rows if row[1] != transcripts.TIER}


def _list(numbers: Collection[int]) -> str:
    return f"({','.join(map(str, numbers))})"
