"""The search tables in index.db, and the rows that one note puts in them.

A passage's key is its note's number followed by its place in the note, so neighbours have neighbouring keys.
"""

import sqlite3
from collections.abc import Iterable
from datetime import date
from math import log

from ..secrets.finder import MASK
from ..store.credentials import Credentials
from ..store.note import Note
from ..text import sentences
from . import english, exchanges, passages, terms, traits, transcripts
from .passages import Passage
from .query import Detail

PLACE_BITS = 20
PARTS = 4
"""Of an exchange: what was told, what was asked, the reply's opening, and the rest."""
MERGED_PAGES = 100
"""The most that one look at the notes spends on merging a word index. What is left waits for the next change."""
UNDATED = 1
"""The day of a passage that has none."""
VERSION = "9"
"""Raise it when terms, passages or tables change: the tables are then built again."""
TABLES = {
    "recall_state": "TABLE recall_state (name PRIMARY KEY, value)",
    "indexed": """TABLE indexed (number INTEGER PRIMARY KEY AUTOINCREMENT, path UNIQUE, stamp, scope, status, tier,
        explicit, size, speakers, first_day, last_day, id, title, source, date,
        exchanges, kind, topics, successor, ended, echo, note_kind)""",
    # Counts of `indexed`, which a query would otherwise have to read whole.
    "totals": """TABLE totals (scope, status, tier, echo, speakers, notes, passages, exchanges,
        PRIMARY KEY (scope, status, tier, echo, speakers))""",
    "passages": "TABLE passages (key INTEGER PRIMARY KEY, text, about, turn, speaker, time, fact, until)",
    "traits": "TABLE traits (key INTEGER PRIMARY KEY, speaker, day, holds, asks, length, fresh)",
    # `lead` is a note's title and heading, or the questions in a turn: what the text that follows is about.
    "words": """VIRTUAL TABLE words USING fts5(lead, rest, detail=column, columnsize=0,
        tokenize="porter ascii")""",
    # A chat with an assistant is in these two instead, under the key of each exchange's first passage.
    # Each part is a row, numbered `key * PARTS + part`, so that one lookup of a word tells all the parts that have it.
    "exchanges": """VIRTUAL TABLE exchanges USING fts5(terms, detail=none, columnsize=0, tokenize="porter ascii")""",
    "exchange_traits": """TABLE exchange_traits (key INTEGER PRIMARY KEY, reply, end, moment, day, words, length, cues,
        changed)""",
    "vectors": "TABLE vectors (serial INTEGER PRIMARY KEY AUTOINCREMENT, key INTEGER UNIQUE, vector)",
}
_WORD_INDEXES = ("words", "exchanges")
_TOTAL = """TRIGGER total_{0} AFTER {0} ON indexed BEGIN
    INSERT INTO totals VALUES ({1}.scope, {1}.status, {1}.tier, {1}.echo, {1}.speakers,
        {2}, {2} * ({1}.size * NOT {1}.exchanges), {2} * {1}.exchanges)
    ON CONFLICT (scope, status, tier, echo, speakers) DO UPDATE SET notes = notes + excluded.notes,
        passages = passages + excluded.passages, exchanges = exchanges + excluded.exchanges;
    DELETE FROM totals WHERE notes = 0; END"""
_BESIDES = (
    _TOTAL.format("INSERT", "new", 1),
    _TOTAL.format("DELETE", "old", -1),
    "INDEX by_id ON indexed (id)",
    f"INDEX by_day ON indexed (last_day) WHERE first_day > {UNDATED}",
    "INDEX by_ending ON indexed (ended) WHERE tier = 'archive'",
    "INDEX by_fact ON passages (fact) WHERE fact != ''",
    "INDEX by_until ON passages (until) WHERE until != ''",
)
USUAL_LENGTH = 50
"""Of a user's message, in terms."""
RECENT = 12
"""A word is fresh if it is in none of this many turns before."""


def create(db: sqlite3.Connection) -> None:
    """Empty tables, in place of any that there are."""
    db.execute("DROP TABLE IF EXISTS endings")  # Earlier releases had it, and it holds words of notes.
    for name, definition in TABLES.items():
        db.execute(f"DROP TABLE IF EXISTS {name}")
        db.execute(f"CREATE {definition}")
    for definition in _BESIDES:
        db.execute(f"CREATE {definition}")
    _command(db, "usermerge", 2)


def merge(db: sqlite3.Connection) -> None:
    """Every commit adds a segment to a word index, and a lookup reads them all. Unasked, FTS5 lets 15 pile up."""
    _command(db, "merge", MERGED_PAGES)


def _command(db: sqlite3.Connection, name: str, value: int | None = None) -> None:
    for table in _WORD_INDEXES:
        db.execute(f"INSERT INTO {table} ({table}, rank) VALUES (?, ?)", (name, value))


def remove(db: sqlite3.Connection, number: int) -> None:
    """Take out the note that has this number in `indexed`."""
    _forget(db, number, 0)
    _forget_exchanges(db, number, 0)
    db.execute("DELETE FROM indexed WHERE number = ?", (number,))


def holds_any(db: sqlite3.Connection, values: list[str]) -> bool:
    found = """SELECT 1 FROM passages WHERE instr(text || about || turn || speaker, :value)
        UNION ALL SELECT 1 FROM indexed WHERE instr(path || title || source || topics, :value)"""
    return any(db.execute(found, {"value": value}).fetchone() for value in values)


def update(db: sqlite3.Connection, note: Note, stamp: str, modified: str, credentials: Credentials) -> None:
    """The passages that the note still begins with stay, so a new turn costs only its own words."""
    before = db.execute("SELECT number, tier = 'transcript', exchanges > 0 FROM indexed WHERE path = ?", (note.path,))
    old, *form = before.fetchone() or (None,)
    stored = db.execute("SELECT * FROM passages WHERE key BETWEEN ? AND ?", _span(old, 0)) if old else ()
    held = [Passage._make(row[1:]) for row in stored]
    found = passages.split(note, credentials, held)[: (1 << PLACE_BITS) - 16]
    if any(MASK in passage.about for passage in found[:1]):
        # The title may hold a value that only the body labels.
        credentials.learn([note.body])
        db.execute("UPDATE catalog SET title = ? WHERE path = ?", (credentials.mask(note.title), note.path))
    is_talk = note.tier == transcripts.TIER
    speakers = sorted({passage.speaker for passage in found})
    chat = list(exchanges.split(found)) if is_talk and exchanges.is_chat(speakers) else []
    days = [_day(passage.time) for passage in found if is_talk] or [0]
    row = {
        "number": old,
        "path": note.path,
        "stamp": stamp,
        "scope": note.scope,
        "status": traits.status_of(note) if note.tier == "archive" else note.status,
        "tier": note.tier,
        "explicit": note.get("priority") == "explicit",
        "size": len(found),
        "speakers": "" if chat else "\n".join(speakers),
        "first_day": min(days),
        "last_day": max(days),
        "id": note.id,
        "title": credentials.mask(note.title),
        "source": credentials.mask(note.get("source")),
        "date": traits.date_of(note, modified),
        "exchanges": len(chat),
        "kind": traits.kind_of(note),
        "topics": "" if is_talk else credentials.mask("\n".join(traits.topics_of(note))),
        "note_kind": note.kind,
        "echo": traits.is_echo(note),
        "successor": note.get("replaced_by"),
        "ended": note.get(traits.RETIRED) or max(note.get("created"), modified, key=traits.moment),
    }
    db.execute("DELETE FROM indexed WHERE number = ?", (old,))
    inserted = db.execute(f"INSERT INTO indexed ({', '.join(row)}) VALUES (:{', :'.join(row)})", row)
    number = inserted.lastrowid or 0

    first = number << PLACE_BITS
    same = next((at for at, pair in enumerate(zip(held, found, strict=False)) if pair[0] != pair[1]), None)
    kept = min(len(held), len(found)) if same is None else same
    if form != [is_talk, bool(chat)]:
        kept = 0
    if kept < len(held):
        _forget(db, number, kept)
        _forget_exchanges(db, number, _last_kept(chat, kept))
        if _hidden(found) > _hidden(held):
            # A value was pasted first and masked later. FTS5 keeps deleted terms until it merges.
            _command(db, "optimize")
    added = [(first + at, *found[at]) for at in range(kept, len(found))]
    db.executemany("INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?, ?, ?)", added)
    if chat:
        _forget_exchanges(db, number, start := _last_kept(chat, kept))
        _add_exchanges(db, first, found, [exchange for exchange in chat if exchange.place >= start])
    elif is_talk:
        _add_turns(db, first, found, kept)
    else:
        rows = [(first + at, *map(_spaced, (found[at].about, found[at].text))) for at in range(kept, len(found))]
        db.executemany("INSERT INTO words (rowid, lead, rest) VALUES (?, ?, ?)", rows)


def _hidden(found: Iterable[Passage]) -> int:
    return sum(one.text.count(MASK) + one.text.count("HMEM_") for one in found)


def _add_turns(db: sqlite3.Connection, first: int, turns: list[Passage], kept: int) -> None:
    last_seen: dict[str, int] = {}
    words, rows = [], []
    for at in range(max(0, kept - RECENT), len(turns)):
        turn = turns[at]
        asked: list[str] = []
        told: list[str] = []
        for sentence in sentences.texts(turn.text):
            (asked if sentence.endswith(("?", "？")) else told).extend(terms.of(sentence))
        content = {*asked, *told} - english.SMALL_WORDS
        fresh = sum(at - last_seen.get(word, -RECENT - 1) > RECENT for word in content) / (len(content) + 1)
        last_seen.update(dict.fromkeys(content, at))
        if at >= kept:
            style = (turn.text.endswith(("?", "？")), log((len(asked) + len(told) + 5) / 30), fresh)
            words.append((first + at, " ".join(asked), " ".join(told)))
            rows.append((first + at, turn.speaker, _day(turn.time), _facts(turn.text), *style))
    db.executemany("INSERT INTO words (rowid, lead, rest) VALUES (?, ?, ?)", words)
    db.executemany("INSERT INTO traits VALUES (?, ?, ?, ?, ?, ?, ?)", rows)


def _last_kept(chat: list[exchanges.Exchange], kept: int) -> int:
    """The place of the last exchange that begins among the kept passages. Its reply may have changed."""
    return max((exchange.place for exchange in chat if exchange.place < kept), default=0)


def _add_exchanges(db: sqlite3.Connection, first: int, found: list[Passage], chat: list[exchanges.Exchange]) -> None:
    for exchange in chat:
        reading = exchanges.read(found, exchange)
        said, time = [*reading.told, *reading.asked], found[exchange.place].time
        keys = (first + place for place in exchange)
        size = (len(set(said) - english.SMALL_WORDS - english.VAGUE_WORDS), log((len(said) + 15) / USUAL_LENGTH))
        parts = (reading.told, reading.asked, reading.opening, reading.reply)
        rows = enumerate((" ".join(dict.fromkeys(part)) for part in parts), (first + exchange.place) * PARTS)
        db.executemany("INSERT INTO exchanges (rowid, terms) VALUES (?, ?)", rows)
        db.execute(
            "INSERT INTO exchange_traits VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (*keys, traits.moment(time), _day(time), *size, reading.cues, " ".join(reading.changed)),
        )


def _forget_exchanges(db: sqlite3.Connection, number: int, place: int) -> None:
    first, last = _span(number, place)
    db.execute("DELETE FROM exchanges WHERE rowid >= ? AND rowid < ?", (first * PARTS, (last + 1) * PARTS))
    db.execute("DELETE FROM exchange_traits WHERE key BETWEEN ? AND ?", (first, last))


def _facts(text: str) -> int:
    lowered = text.lower()
    told = (english.TELLS_TIME.search(lowered), english.TELLS_NAME.search(text), english.TELLS_NUMBER.search(lowered))
    return sum(fact.value for fact, found in zip(Detail, told, strict=True) if found)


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
    for table in ("words", "passages", "traits", "vectors"):
        key = "rowid" if table == "words" else "key"
        db.execute(f"DELETE FROM {table} WHERE {key} BETWEEN ? AND ?", _span(number, place))
