"""The search tables in index.db, and the rows that one note puts in them.

A passage's key is its note's number followed by its place in the note, so neighbours have neighbouring keys.
"""

import sqlite3
from collections.abc import Iterable
from datetime import date

from ..secrets.finder import MASK
from ..store import scan_budget
from ..store.credentials import Credentials
from ..store.note import Note
from . import passages, speech, terms, traits, transcripts
from .passages import Passage
from .speech import Part, Voice

PLACE_BITS = 20
PARTS = len(Part)
MERGED_IN_A_TURN, ALL_PAGES = 100, 1_000_000
"""Pages of the word index. What a turn leaves unmerged waits for the next change."""
UNDATED = 1
"""The day of a passage that has none."""
VERSION = "12"
"""Raise it when terms, passages or tables change: the tables are then built again."""
TABLES = {
    "recall_state": "TABLE recall_state (name PRIMARY KEY, value)",
    "indexed": """TABLE indexed (number INTEGER PRIMARY KEY AUTOINCREMENT, path UNIQUE, stamp, scope, status, tier,
        explicit, size, replies, speakers, id, title, source, date, kind, topics, successor, ended, note_kind)""",
    # Counts of `indexed`, which a query would otherwise have to read whole.
    "totals": """TABLE totals (scope, status, tier, speakers, notes, passages,
        PRIMARY KEY (scope, status, tier, speakers))""",
    "passages": "TABLE passages (key INTEGER PRIMARY KEY, text, about, turn, speaker, time, fact, until, cues)",
    "traits": """TABLE traits (key INTEGER PRIMARY KEY, voice, name, moment, day, marks, words, fresh, standing,
        cues)""",
    # Each part of a passage is a row, numbered `key * PARTS + part`, so that one lookup tells where a term stands.
    # In most languages a word is looked up by its first four letters.
    "words": "VIRTUAL TABLE words USING fts5(terms, detail=none, columnsize=0, tokenize=ascii, prefix=4)",
    "vectors": "TABLE vectors (serial INTEGER PRIMARY KEY AUTOINCREMENT, key INTEGER UNIQUE, vector)",
}
_FORMER = ("endings", "exchanges", "exchange_traits")
"""Earlier releases had these tables, which hold words of notes."""
_TOTAL = """TRIGGER total_{0} AFTER {0} ON indexed BEGIN
    INSERT INTO totals VALUES ({1}.scope, {1}.status, {1}.tier, {1}.speakers,
        {2}, {2} * ({1}.size - {1}.replies))
    ON CONFLICT (scope, status, tier, speakers) DO UPDATE SET notes = notes + excluded.notes,
        passages = passages + excluded.passages;
    DELETE FROM totals WHERE notes = 0; END"""
_FIRST = f"(SELECT number << {PLACE_BITS} FROM indexed WHERE path = new.path)"
_LAST = f"{_FIRST} + {(1 << PLACE_BITS) - 1}"
_BESIDES = (
    # To insert a path here takes its note out. The store does that too, when it redacts.
    "VIEW stale (path) AS SELECT NULL",
    f"""TRIGGER remove_note INSTEAD OF INSERT ON stale BEGIN
        DELETE FROM words WHERE rowid >= {_FIRST} * {PARTS} AND rowid < ({_LAST} + 1) * {PARTS};
        DELETE FROM passages WHERE key BETWEEN {_FIRST} AND {_LAST};
        DELETE FROM traits WHERE key BETWEEN {_FIRST} AND {_LAST};
        DELETE FROM vectors WHERE key BETWEEN {_FIRST} AND {_LAST};
        DELETE FROM indexed WHERE path = new.path; END""",
    _TOTAL.format("INSERT", "new", 1),
    _TOTAL.format("DELETE", "old", -1),
    "INDEX by_id ON indexed (id)",
    "INDEX by_day ON traits (day)",
    "INDEX by_ending ON indexed (ended) WHERE tier = 'archive'",
    "INDEX by_fact ON passages (fact) WHERE fact != ''",
    "INDEX by_until ON passages (until) WHERE until != ''",
)
RECENT = 12
"""A word is fresh if it is in none of this many turns before."""


def create(db: sqlite3.Connection) -> None:
    """Empty tables, in place of any that there are."""
    db.execute("DROP VIEW IF EXISTS stale")
    for name in (*_FORMER, *TABLES):
        db.execute(f"DROP TABLE IF EXISTS {name}")
    for definition in (*TABLES.values(), *_BESIDES):
        db.execute(f"CREATE {definition}")
    _command(db, "usermerge", 2)


def merge(db: sqlite3.Connection) -> None:
    """Every commit adds a segment to the word index, and a lookup reads them all. Unasked, FTS5 lets 15 pile up."""
    _command(db, "merge", MERGED_IN_A_TURN if scan_budget.current().is_hurried else ALL_PAGES)


def _command(db: sqlite3.Connection, name: str, value: int | None = None) -> None:
    db.execute("INSERT INTO words (words, rank) VALUES (?, ?)", (name, value))


def remove(db: sqlite3.Connection, path: str) -> None:
    db.execute("INSERT INTO stale VALUES (?)", (path,))


def holds_any(db: sqlite3.Connection, values: list[str]) -> bool:
    found = """SELECT 1 FROM passages WHERE instr(text || about || turn || speaker, :value)
        UNION ALL SELECT 1 FROM indexed WHERE instr(path || title || source || topics, :value)"""
    return any(db.execute(found, {"value": value}).fetchone() for value in values)


def update(db: sqlite3.Connection, note: Note, stamp: str, modified: str, credentials: Credentials) -> None:
    """The passages that the note still begins with stay, so a new turn costs only its own words."""
    before = db.execute("SELECT number, tier FROM indexed WHERE path = ?", (note.path,))
    old, tier_before = before.fetchone() or (None, "")
    stored = db.execute("SELECT * FROM passages WHERE key BETWEEN ? AND ?", _span(old, 0)) if old else ()
    held = [Passage._make(row[1:]) for row in stored]
    # A summary's sentences are found in its transcript.
    found = [] if traits.is_echo(note) else passages.split(note, credentials, held)[: (1 << PLACE_BITS) - 16]
    if any(MASK in passage.about for passage in found[:1]):
        # The title may hold a value that only the body labels.
        credentials.learn([note.body])
        db.execute("UPDATE catalog SET title = ? WHERE path = ?", (credentials.mask(note.title), note.path))
    is_talk = note.tier == transcripts.TIER
    speakers = {passage.speaker for passage in found if is_talk}
    replying = {speaker for speaker in speakers if speech.voice_of(speaker) == Voice.REPLY}
    row = {
        "number": old,
        "path": note.path,
        "stamp": stamp,
        "scope": note.scope,
        "status": traits.status_of(note) if note.tier == "archive" else note.status,
        "tier": note.tier,
        "explicit": note.get("priority") == "explicit",
        "size": len(found),
        "replies": sum(passage.speaker in replying for passage in found),
        "speakers": "\n".join(sorted(transcripts.Speaker.parse(speaker).name for speaker in speakers - replying)),
        "id": note.id,
        "title": credentials.mask(note.title),
        "source": credentials.mask(note.get("source")),
        "date": traits.date_of(note, modified),
        "kind": traits.kind_of(note),
        "topics": "" if is_talk else credentials.mask("\n".join(traits.topics_of(note))),
        "note_kind": note.kind,
        "successor": note.get("replaced_by"),
        "ended": note.get(traits.RETIRED) or max(note.get("created"), modified, key=traits.moment),
    }
    db.execute("DELETE FROM indexed WHERE number = ?", (old,))
    inserted = db.execute(f"INSERT INTO indexed ({', '.join(row)}) VALUES (:{', :'.join(row)})", row)
    number = inserted.lastrowid or 0

    same = next((at for at, pair in enumerate(zip(held, found, strict=False)) if pair[0] != pair[1]), None)
    kept = min(len(held), len(found)) if same is None else same
    if note.tier != tier_before:
        kept = 0
    # A note's date and standing are in the traits of all its passages. Its vectors stay.
    read = kept if is_talk else 0
    if held:
        _forget(db, number, kept, read)
    if kept < len(held) and _hidden(found) > _hidden(held):
        # A value was pasted first and masked later. FTS5 keeps deleted terms until it merges.
        _command(db, "optimize")
    first = number << PLACE_BITS
    added = [(first + at, *found[at]) for at in range(kept, len(found))]
    db.executemany("INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", added)
    _add(db, first, found, read, note, row["date"])


def _hidden(found: Iterable[Passage]) -> int:
    return sum(one.text.count(MASK) + one.text.count("HMEM_") for one in found)


def _add(db: sqlite3.Connection, first: int, found: list[Passage], start: int, note: Note, dated: object) -> None:
    """The words and traits of the passages from this place on."""
    standing, is_fact = traits.standing_of(note), traits.kind_of(note) == traits.FACT
    last_seen: dict[str, int] = {}
    for at in range(max(0, start - RECENT), len(found)):
        passage = found[at]
        if at < start:
            if speech.voice_of(passage.speaker) == Voice.PERSON:
                last_seen |= dict.fromkeys(terms.of(passage.text), at)
            continue
        time = passage.time or str(dated)
        day = _day(time)
        said_on = date.fromordinal(day) if day != UNDATED else None
        if note.tier == transcripts.TIER:
            reading = speech.of_turn(passage, said_on)
        else:
            reading = speech.of_note(passage, said_on, is_fact=is_fact)
        own = set(terms.of(passage.text)) if reading.voice == Voice.PERSON else set()
        fresh = sum(at - last_seen.get(term, -RECENT - 1) > RECENT for term in own) / (len(own) + 1)
        last_seen |= dict.fromkeys(own, at)
        rows = [((first + at) * PARTS + part, " ".join(dict.fromkeys(held))) for part, held in reading.parts.items()]
        db.executemany("INSERT INTO words (rowid, terms) VALUES (?, ?)", sorted(row for row in rows if row[1]))
        who = (reading.voice, transcripts.Speaker.parse(passage.speaker).name, traits.moment(time), day)
        what = (reading.marks, len(own - terms.VAGUE), fresh, standing, reading.cues)
        db.execute("INSERT INTO traits VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", (first + at, *who, *what))


def _day(moment: str) -> int:
    try:
        return date.fromisoformat(moment[:10]).toordinal()
    except ValueError:
        return UNDATED


def _span(number: int, place: int) -> tuple[int, int]:
    return (number << PLACE_BITS) + place, ((number + 1) << PLACE_BITS) - 1


def _forget(db: sqlite3.Connection, number: int, kept: int, read: int) -> None:
    """Remove a note's passages but for so many, and the words and traits of all but so many."""
    for table, place in (("passages", kept), ("vectors", kept), ("traits", read)):
        db.execute(f"DELETE FROM {table} WHERE key BETWEEN ? AND ?", _span(number, place))
    first, last = _span(number, read)
    db.execute("DELETE FROM words WHERE rowid >= ? AND rowid < ?", (first * PARTS, (last + 1) * PARTS))
