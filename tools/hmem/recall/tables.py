"""The search tables in index.db, and the rows that one note puts in them.

A passage's key is its note's number followed by its place in the note, so neighbours have neighbouring keys.
"""

import re
import sqlite3
from collections.abc import Iterable
from datetime import date
from math import log

from ..store.credentials import Credentials
from ..store.note import Note
from ..text.secrets import MASK
from . import english, passages, terms, transcripts
from .passages import Passage
from .query import Fact

PLACE_BITS = 20
UNDATED = 1
"""The day of a passage that has none."""
VERSION = "2"
"""Raise it when terms, passages or tables change: the tables are then built again."""
TABLES = {
    "recall_state": "TABLE recall_state (name PRIMARY KEY, value)",
    "indexed": """TABLE indexed (number INTEGER PRIMARY KEY AUTOINCREMENT, path UNIQUE, stamp, scope, status, tier,
        explicit, size, speakers, first_day, last_day, id, title, source, date)""",
    "passages": "TABLE passages (key INTEGER PRIMARY KEY, text, about, turn, speaker, time)",
    "traits": "TABLE traits (key INTEGER PRIMARY KEY, speaker, day, holds, asks, length, fresh)",
    # `lead` is a note's title and heading, or the questions in a turn: what the text that follows is about.
    "words": """VIRTUAL TABLE words USING fts5(lead, rest, detail=column, columnsize=0,
        tokenize="porter ascii")""",
    "vectors": "TABLE vectors (serial INTEGER PRIMARY KEY AUTOINCREMENT, key INTEGER UNIQUE, vector)",
}
RECENT = 12
"""A word is fresh if it is in none of this many turns before."""
_SENTENCE = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])")


def create(db: sqlite3.Connection) -> None:
    """Empty tables, in place of any that there are."""
    for name, definition in TABLES.items():
        db.execute(f"DROP TABLE IF EXISTS {name}")
        db.execute(f"CREATE {definition}")


def remove(db: sqlite3.Connection, number: int) -> None:
    """Take out the note that has this number in `indexed`."""
    _forget(db, number, 0)
    db.execute("DELETE FROM indexed WHERE number = ?", (number,))


def holds_any(db: sqlite3.Connection, values: list[str]) -> bool:
    found = """SELECT 1 FROM passages WHERE instr(text || about || turn || speaker, :value)
        UNION ALL SELECT 1 FROM indexed WHERE instr(title || source, :value)"""
    return any(db.execute(found, {"value": value}).fetchone() for value in values)


def update(db: sqlite3.Connection, note: Note, stamp: str, modified: str, credentials: Credentials) -> None:
    """The passages that the note still begins with stay, so a new turn costs only its own words."""
    found = passages.split(note, credentials)[: (1 << PLACE_BITS) - 16]
    days = [_day(passage.time) for passage in found]
    speakers = "\n".join(sorted({passage.speaker for passage in found}))
    written = note.get("created") or note.get("date") or modified
    if any(MASK in passage.about for passage in found[:1]):
        # The title may hold a value that only the body labels.
        credentials.learn([note.body])
        db.execute("UPDATE catalog SET title = ? WHERE path = ?", (credentials.mask(note.title), note.path))
    names = map(credentials.mask, (note.title, note.get("source"), written[:10]))
    explicit = note.get("priority") == "explicit"
    facts = (note.scope, note.status, note.tier, explicit, len(found), speakers)
    (old,) = db.execute("SELECT number FROM indexed WHERE path = ?", (note.path,)).fetchone() or (None,)
    row = (old, note.path, stamp, *facts, min(days, default=0), max(days, default=0), note.id, *names)
    number = db.execute(f"REPLACE INTO indexed VALUES ({', '.join('?' * len(row))})", row).lastrowid or 0

    first = number << PLACE_BITS
    held = db.execute("SELECT * FROM passages WHERE key BETWEEN ? AND ?", _span(number, 0)).fetchall()
    same = next((at for at, pair in enumerate(zip(held, found, strict=False)) if pair[0][1:] != pair[1]), None)
    kept = min(len(held), len(found)) if same is None else same
    if kept < len(held):
        _forget(db, number, kept)
        if _hidden(passage.text for passage in found) > _hidden(row[1] for row in held):
            # A value was pasted first and masked later. FTS5 keeps deleted terms until it merges.
            db.execute("INSERT INTO words (words) VALUES ('optimize')")
    db.executemany(
        "INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?)", [(first + at, *found[at]) for at in range(kept, len(found))]
    )
    if note.tier == transcripts.TIER:
        _add_turns(db, first, found, kept)
    else:
        rows = [(first + at, *map(_spaced, (found[at].about, found[at].text))) for at in range(kept, len(found))]
        db.executemany("INSERT INTO words (rowid, lead, rest) VALUES (?, ?, ?)", rows)


def _hidden(texts: Iterable[str]) -> int:
    return sum(text.count(MASK) + text.count("HMEM_") for text in texts)


def _add_turns(db: sqlite3.Connection, first: int, turns: list[Passage], kept: int) -> None:
    last_seen: dict[str, int] = {}
    words, traits = [], []
    for at in range(max(0, kept - RECENT), len(turns)):
        turn = turns[at]
        asked: list[str] = []
        told: list[str] = []
        for sentence in _SENTENCE.split(turn.text):
            (asked if sentence.endswith(("?", "？")) else told).extend(terms.of(sentence))
        content = {*asked, *told} - english.SMALL_WORDS
        fresh = sum(at - last_seen.get(word, -RECENT - 1) > RECENT for word in content) / (len(content) + 1)
        last_seen.update(dict.fromkeys(content, at))
        if at >= kept:
            style = (turn.text.endswith(("?", "？")), log((len(asked) + len(told) + 5) / 30), fresh)
            words.append((first + at, " ".join(asked), " ".join(told)))
            traits.append((first + at, turn.speaker, _day(turn.time), _facts(turn.text), *style))
    db.executemany("INSERT INTO words (rowid, lead, rest) VALUES (?, ?, ?)", words)
    db.executemany("INSERT INTO traits VALUES (?, ?, ?, ?, ?, ?, ?)", traits)


def _facts(text: str) -> int:
    lowered = text.lower()
    told = (english.TELLS_TIME.search(lowered), english.TELLS_NAME.search(text), english.TELLS_NUMBER.search(lowered))
    return sum(fact.value for fact, found in zip(Fact, told, strict=True) if found)


def _spaced(text: str) -> str:
    return " ".join(terms.of(text))


def _day(moment: str) -> int:
    try:
        return date.fromisoformat(moment[:10]).toordinal()
    except ValueError:
        return UNDATED


def _span(number: int, place: int) -> tuple[int, int]:
    return (number << PLACE_BITS) + place, ((number + 1) << PLACE_BITS) - 1


def _forget(db: sqlite3.Connection, number: int, place: int) -> None:
    """Remove a note's passages from this place on."""
    for table, key in (("words", "rowid"), ("passages", "key"), ("traits", "key"), ("vectors", "key")):
        db.execute(f"DELETE FROM {table} WHERE {key} BETWEEN ? AND ?", _span(number, place))
