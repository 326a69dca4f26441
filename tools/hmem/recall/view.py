"""The part of the index that one viewer may see. Every count and match is taken within it."""

import json
import sqlite3
from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

from ..base import clock
from ..store.scope import Viewer
from . import wording
from .dates import Period
from .speech import Voice
from .tables import PARTS, PLACE_BITS, UNDATED

_KEY = f"words.rowid / {PARTS}"
MOST_YEARS = 10
"""A date with no year is looked for so many years back."""
MOST_LOOSE = 1000
"""A word's beginning that stands in more places says little. Beyond the newest, only the word itself is matched."""
MOST_ENDINGS = 1000
"""Turns are compared with so many of the latest."""
PASSAGES = f"CROSS JOIN passages ON key BETWEEN number << {PLACE_BITS} AND (number + 1 << {PLACE_BITS}) - 1"


class Ending(NamedTuple):
    """A wording that no longer holds."""

    text: str
    time: str
    source: str
    successor: str
    """The id of the note that has its correction."""
    fact: str


class Traits(NamedTuple):
    """Of a passage."""

    key: int
    voice: int
    name: str
    """Of who said it, if that is someone with a name."""
    moment: float
    day: int
    marks: int
    words: int
    """How many words of a person's turn say something."""
    fresh: float
    """The share of them that the turns before it did not use."""
    standing: float
    cues: str


class View:
    def __init__(
        self, db: sqlite3.Connection, viewer: Viewer, *, for_prompt: bool = False, days: Period | None = None
    ) -> None:
        """With `for_prompt`, it leaves out what is pending, archived or in every prompt. `days` narrows the matches."""
        self.db, self.days = db, days
        self._scopes = viewer.scopes
        self._own = f"scope IN ({', '.join('?' * len(viewer.scopes))})"
        self._visible = f"{self._own} AND status NOT IN ('rejected', 'applied', 'duplicate')"
        if for_prompt:
            self._visible += " AND status != 'pending' AND tier NOT IN ('system', 'archive', 'memory')"
        every = db.execute(f"SELECT {self._visible}, speakers, notes, passages FROM totals", self._scopes)
        groups = every.fetchall()
        self.sees_all = all(visible for visible, *_ in groups)
        groups = [row[1:] for row in groups if row[0]]
        self.speakers = sorted({name for names, *_ in groups for name in names.split("\n") if name})
        self.notes: int = sum(notes for _, notes, _ in groups)
        self.passages: int = sum(passages for *_, passages in groups)
        """Replies are not counted."""

    def select(self, columns: str, rest: str = "", *values: object, join: str = "") -> sqlite3.Cursor:
        """From the notes that the viewer may see."""
        query = f"SELECT {columns} FROM indexed {join} WHERE {self._visible} {rest}"
        return self.db.execute(query, (*self._scopes, *values))

    def numbers(self) -> list[int]:
        return [number for (number,) in self.select("number")]

    def matching(self, expression: str, loosely: str = "") -> list[set[int]]:
        """For each `Part`, the keys of the passages in which one of two FTS5 expressions matches there."""
        parts: list[set[int]] = [set() for _ in range(PARTS)]
        for row in self._rows(expression) + (self._rows(loosely, MOST_LOOSE) if loosely else []):
            parts[row % PARTS].add(row // PARTS)
        return parts

    def _rows(self, expression: str, newest: int = 0) -> list[int]:
        query, values = "SELECT words.rowid AS row FROM words(?)", [expression]
        if self.days:
            first, last = self.days.first.toordinal(), self.days.last.toordinal()
            query += f" CROSS JOIN traits ON key = {_KEY} AND day > {UNDATED} AND day BETWEEN {first} AND {last}"
        if not self.sees_all:
            query += f" CROSS JOIN indexed ON number = {_KEY} >> {PLACE_BITS} WHERE {self._visible}"
            values += self._scopes
        if newest:
            query += f" ORDER BY words.rowid DESC LIMIT {newest}"
        # As JSON, since a Python object for each row would cost more than the search.
        return list(json.loads(self.db.execute(f"SELECT json_group_array(row) FROM ({query})", values).fetchone()[0]))

    def said_in(self, period: Period, most: int) -> list[int]:
        """The keys of the first turns of people and passages of notes, the latest day first."""
        years = range(-MOST_YEARS, 2) if period.yearly else [0]
        spans = [[day.toordinal() + round(year * 365.25) for day in period[:2]] for year in years]
        query = f"""SELECT traits.key FROM json_each(?) CROSS JOIN traits
            ON day BETWEEN json_extract(value, '$[0]') AND json_extract(value, '$[1]')
            CROSS JOIN indexed ON number = traits.key >> {PLACE_BITS}
            WHERE voice != {Voice.REPLY.value} AND {self._visible} ORDER BY day DESC, 1 LIMIT {most}"""
        return [key for (key,) in self.db.execute(query, (json.dumps(spans), *self._scopes))]

    def text(self, key: int) -> str:
        """Empty if there is no such passage."""
        return "".join(text for (text,) in self.db.execute("SELECT text FROM passages WHERE key = ?", (key,)))

    def traits(self, keys: Collection[int]) -> dict[int, Traits]:
        # A join, since `IN` would first build a table of the keys.
        query = "SELECT one.* FROM json_each(?) CROSS JOIN traits AS one ON one.key = value"
        if self.days:
            query += (
                f" AND day BETWEEN {max(self.days.first.toordinal(), UNDATED + 1)} AND {self.days.last.toordinal()}"
            )
        return {row[0]: Traits._make(row) for row in self.db.execute(query, (json.dumps(sorted(keys)),))}

    @cached_property
    def endings(self) -> list[Ending]:
        archived = f"""SELECT text, ended, source, successor, fact FROM indexed {PASSAGES}
            WHERE tier = 'archive' AND {self._own} ORDER BY ended DESC LIMIT {MOST_ENDINGS}"""
        passed = f"""SELECT text, until || 'T23:59:59', '', '', '' FROM passages CROSS JOIN indexed
            ON number = key >> {PLACE_BITS} WHERE until != '' AND until < ? AND {self._own} LIMIT {MOST_ENDINGS}"""
        rows = [*self.db.execute(archived, self._scopes), *self.db.execute(passed, (clock.today(), *self._scopes))]
        return list(map(Ending._make, rows))

    def current(self, ending: Ending) -> tuple[int, str]:
        """The key and the text of the passage in which the fact stands now. The text is empty if there is none."""
        holds = f"{self._own} AND tier != 'archive' AND status IN ('unreviewed', 'approved')"
        entry = f"passages CROSS JOIN indexed ON number = key >> {PLACE_BITS} WHERE fact != '' AND fact = ?"
        note = f"indexed {PASSAGES} WHERE fact = '' AND id = ?"
        rows = [
            (key, text)
            for place, name in ((note, ending.successor), (entry, ending.fact))
            for key, text in self.db.execute(f"SELECT key, text FROM {place} AND {holds}", (name, *self._scopes))
        ]
        return max(rows, key=lambda row: len(wording.stems(row[1]) & wording.stems(ending.text)), default=(0, ""))
