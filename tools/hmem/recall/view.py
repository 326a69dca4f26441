"""The part of the index that one viewer may see. Every count and match is taken within it."""

import json
import sqlite3
from collections.abc import Collection
from datetime import date
from functools import cached_property
from typing import NamedTuple

from ..base import clock
from ..store.scope import Viewer
from . import transcripts, wording
from .dates import Period
from .exchanges import Cue
from .tables import PARTS, PLACE_BITS, UNDATED

_IN_LIST = "(SELECT value FROM json_each(?))"
_EXCHANGE = f"exchanges.rowid / {PARTS}"
_BY_PART = ", ".join(
    f"json_group_array({_EXCHANGE}) FILTER (WHERE exchanges.rowid % {PARTS} = {part})" for part in range(PARTS)
)
MOST_ENDINGS = 1000
"""Turns are compared with so many of the latest."""
PASSAGES = f"JOIN passages ON key BETWEEN number << {PLACE_BITS} AND (number + 1 << {PLACE_BITS}) - 1"


class Ending(NamedTuple):
    """A wording that no longer holds."""

    text: str
    time: str
    source: str
    successor: str
    """The id of the note that has its correction."""
    fact: str


class Standing(NamedTuple):
    tier: str
    status: str
    explicit: bool
    echo: bool = False


class Traits(NamedTuple):
    """Of an exchange."""

    key: int
    reply: int
    end: int
    moment: float
    day: int
    words: int
    """How many words of the user's message say something."""
    length: float
    cues: int
    changed: str


class View:
    def __init__(self, db: sqlite3.Connection, viewer: Viewer, *, for_prompt: bool = False) -> None:
        """With `for_prompt`, it leaves out what is pending, ended, archived, a copy or in every prompt."""
        self.db = db
        self._scopes = viewer.scopes
        self._own = f"scope IN ({', '.join('?' * len(viewer.scopes))})"
        self._visible = f"{self._own} AND status NOT IN ('rejected', 'applied', 'duplicate')"
        if for_prompt:
            self._visible += " AND status != 'pending' AND NOT echo"
            self._visible += " AND tier NOT IN ('system', 'archive', 'memory')"
        every = db.execute(
            f"SELECT {self._visible}, tier = '{transcripts.TIER}', speakers, notes, passages, exchanges FROM totals",
            self._scopes,
        ).fetchall()
        groups = [row[1:] for row in every if row[0]]
        self.sees_all = len(groups) == len(every)
        self._only_turns = all(talk for talk, *_ in groups)
        self.has_turns = any(talk and passages for talk, _, _, passages, _ in groups)
        self.speakers = sorted({name for _, names, *_ in groups for name in names.split("\n") if name})
        self.notes: int = sum(notes for _, _, notes, passages, _ in groups if passages)
        self.passages: int = sum(passages for *_, passages, _ in groups)
        """Those of notes and of talk among people. Chats with an assistant are counted in `exchanges`."""
        self.exchanges: int = sum(exchanges for *_, exchanges in groups)

    def select(self, columns: str, rest: str = "", *values: object, join: str = "") -> sqlite3.Cursor:
        """From the notes that the viewer may see."""
        query = f"SELECT {columns} FROM indexed {join} WHERE {self._visible} {rest}"
        return self.db.execute(query, (*self._scopes, *values))

    def numbers(self) -> list[int]:
        return [number for (number,) in self.select("number")]

    def matching(self, expression: str, *, turns: bool = True) -> set[int]:
        """The keys of the passages that an FTS5 expression matches."""
        if not self.passages or (self._only_turns and not turns):
            return set()
        only = f"AND tier != '{transcripts.TIER}'" if self.has_turns and not turns else ""
        return self._keys("json_group_array(words.rowid)", "words", "words.rowid", expression, only)[0]

    def exchanges_with(self, term: str) -> list[set[int]]:
        """The keys of the exchanges that have the term, for each part of an exchange."""
        return self._keys(_BY_PART, "exchanges", _EXCHANGE, f'"{term}"')

    def _keys(self, lists: str, table: str, key: str, expression: str, only: str = "") -> list[set[int]]:
        # As JSON, since a Python object for each row would cost more than the search.
        query, values = f"SELECT {lists} FROM {table}(?)", [expression]
        if only or not self.sees_all:
            query += f" CROSS JOIN indexed ON number = {key} >> {PLACE_BITS} WHERE {self._visible} {only}"
            values += self._scopes
        return list(map(set, json.loads(f"[{','.join(self.db.execute(query, values).fetchone())}]")))

    def conversations_in(self, period: Period) -> dict[int, int]:
        """Their numbers and sizes, the latest first."""
        rows = self.select("number, size, first_day, last_day", f"AND first_day > {UNDATED} ORDER BY last_day DESC")
        return {
            number: size
            for number, size, first, last in rows
            if period.days_after(date.fromordinal(first)) <= 0 <= period.days_after(date.fromordinal(last))
        }

    def traits(self, keys: Collection[int]) -> list[tuple[int, str, int, int, bool, float, float]]:
        """The row of the table `traits` for each of the keys that is a turn."""
        return self._rows("traits", keys).fetchall()

    def exchange_traits(self, keys: Collection[int]) -> list[Traits]:
        return list(map(Traits._make, self._rows("exchange_traits", keys)))

    def _rows(self, table: str, keys: Collection[int]) -> sqlite3.Cursor:
        # A join, since `IN` would first build a table of the keys.
        query = f"SELECT one.* FROM json_each(?) CROSS JOIN {table} AS one ON one.key = value"
        return self.db.execute(query, (json.dumps(sorted(set(keys))),))

    def lasting(self, keys: Collection[int]) -> list[int]:
        """Those of the exchanges in which the user states a preference or a rule."""
        query = f"SELECT key FROM exchange_traits WHERE cues & {Cue.LASTING.value} AND key IN {_IN_LIST}"
        return [key for (key,) in self.db.execute(query, (json.dumps([*keys]),))]

    def exchanges_of(self, numbers: Collection[int], most: int) -> list[int]:
        """The keys of the first exchanges of each of these notes."""
        query = f"SELECT key FROM exchange_traits WHERE key BETWEEN ?1 << {PLACE_BITS} AND (?1 + 1 << {PLACE_BITS}) - 1"
        return [key for number in numbers for (key,) in self.db.execute(f"{query} LIMIT ?2", (number, most))]

    def messages_of(self, passages: Collection[int]) -> dict[int, tuple[int, int]]:
        """For each passage of a chat, the keys of its exchange and of its message."""
        rows = self.db.execute(
            """SELECT value, one.key, CASE WHEN value < reply THEN one.key ELSE reply END
            FROM json_each(?) JOIN exchange_traits AS one
            ON one.key = (SELECT max(key) FROM exchange_traits WHERE key <= value) AND value < one.end""",
            (json.dumps([*passages]),),
        )
        return {passage: (exchange, message) for passage, exchange, message in rows}

    def standings(self, numbers: Collection[int]) -> dict[int, Standing]:
        """Of those notes that are not transcripts."""
        if self._only_turns:
            return {}
        chosen = f"AND tier != '{transcripts.TIER}' AND number IN {_IN_LIST}"
        rows = self.select("number, tier, status, explicit, echo", chosen, json.dumps([*numbers]))
        return {row[0]: Standing._make(row[1:]) for row in rows}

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
