"""The part of the index that one viewer may see. Every count and match is taken within it."""

import json
import sqlite3
from collections.abc import Collection
from datetime import date
from typing import NamedTuple

from ..store.scope import Viewer
from . import transcripts
from .dates import Period
from .tables import PLACE_BITS, UNDATED

_IN_LIST = "(SELECT value FROM json_each(?))"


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
        every = db.execute(
            f"SELECT {self._visible}, tier = '{transcripts.TIER}', speakers, count(*), sum(size) FROM indexed"
            " GROUP BY 1, 2, 3",
            self._scopes,
        ).fetchall()
        groups = [row[2:] for row in every if row[0]]
        self.sees_all = len(groups) == len(every)
        self._only_turns = all(row[1] for row in every if row[0])
        self.speakers = sorted({name for names, _, _ in groups for name in names.split("\n") if name})
        self.notes: int = sum(count for _, count, _ in groups)
        self.passages: int = sum(size for _, _, size in groups)

    def _notes(self, columns: str, rest: str = "", *values: str) -> sqlite3.Cursor:
        return self.db.execute(f"SELECT {columns} FROM indexed WHERE {self._visible} {rest}", (*self._scopes, *values))

    def numbers(self) -> list[int]:
        return [number for (number,) in self._notes("number")]

    def matching(self, expression: str, *, turns: bool = True) -> set[int]:
        """The keys of the passages that an FTS5 expression matches."""
        if self._only_turns and not turns:
            return set()
        if self.sees_all and turns:
            return {key for (key,) in self.db.execute("SELECT rowid FROM words(?)", (expression,))}
        only = "" if turns else f"AND tier != '{transcripts.TIER}'"
        rows = self.db.execute(
            f"SELECT words.rowid FROM words CROSS JOIN indexed ON number = words.rowid >> {PLACE_BITS}"
            f" WHERE words MATCH ? AND {self._visible} {only}",
            (expression, *self._scopes),
        )
        return {key for (key,) in rows}

    def conversations_in(self, period: Period) -> dict[int, int]:
        """Their numbers and sizes, the latest first."""
        rows = self._notes("number, size, first_day, last_day", f"AND first_day > {UNDATED} ORDER BY last_day DESC")
        return {
            number: size
            for number, size, first, last in rows
            if period.days_after(date.fromordinal(first)) <= 0 <= period.days_after(date.fromordinal(last))
        }

    def traits(self, keys: Collection[int]) -> list[tuple[int, str, int, int, bool, float, float]]:
        """The row of the table `traits` for each of the keys that is a turn."""
        return self.db.execute(f"SELECT * FROM traits WHERE key IN {_IN_LIST}", (json.dumps([*keys]),)).fetchall()

    def standings(self, numbers: Collection[int]) -> dict[int, Standing]:
        """Of those notes that are not transcripts."""
        if self._only_turns:
            return {}
        chosen = f"AND tier != '{transcripts.TIER}' AND number IN {_IN_LIST}"
        rows = self._notes("number, tier, status, explicit", chosen, json.dumps([*numbers]))
        return {row[0]: Standing._make(row[1:]) for row in rows}
