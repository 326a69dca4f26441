"""What notes there are. Headers are cached in the index, so only changed files are read again."""

import contextlib
import sqlite3
import unicodedata
from collections.abc import Collection
from dataclasses import replace

from ..base.errors import BadInput, HmemError, Refused
from ..hermes.memory_files import FILE_NAMES
from . import database, in_prompt, scan, scan_budget
from .card import DUPLICATE, Card
from .folder import Store
from .kinds import REVIEWED_TIERS
from .note import Note
from .scan import refresh
from .scope import Viewer


def cards(store: Store, viewer: Viewer | None, *, persist: bool = True) -> list[Card]:
    """The notes that the viewer may see, by path. With no viewer: all, unreadable ones too."""
    return _cards(store, viewer, "1", persist=persist)


def notes(store: Store, viewer: Viewer | None, tiers: Collection[str], status: str | None = None) -> list[Note]:
    """Without duplicates, and without a file that has gone or become something else since the catalog saw it."""
    reviewed = set(tiers) <= set(REVIEWED_TIERS) or status not in (None, "unreviewed")
    found = []
    for card in _cards(store, viewer, scan.REVIEWED if reviewed else "1"):
        if card.tier in tiers and status in (None, card.status) and card.status != DUPLICATE:
            with contextlib.suppress(HmemError, OSError):
                note = store.read(card.path)
                if (note.tier, note.scope, note.status) == (card.tier, card.scope, card.status):
                    found.append(note)
    return found


def read(store: Store, card: Card) -> Note:
    """The note, with the status that the catalog gives it."""
    note = store.read(card.path)
    return replace(note, meta=note.meta | {"status": DUPLICATE}) if card.status == DUPLICATE else note


def find(store: Store, viewer: Viewer | None, name: str, *, or_memory: bool = False) -> Note:
    """The note with this id, label, permalink, path, title or alias. One that the viewer may not see does not exist.

    With `or_memory`, the name of one of Hermes's two files gives that file, unless a note has that very path.
    """
    given = name.strip().removeprefix("memory://")
    every = cards(store, None)
    scopes = viewer.scopes if viewer else {card.scope for card in every} - {""}
    visible = [card for card in every if card.scope in scopes]
    at_path = [card for card in visible if card.path == given]
    if or_memory and not at_path and (file := in_prompt.named(store, given)):
        return file
    if matches := at_path or _named(visible, _folded(given)):
        # A label also belongs to the candidates that would replace its block.
        matches = [card for card in matches if card.status == "approved"] or matches
        matches = [card for card in matches if card.status != DUPLICATE and not card.is_conflict_copy] or matches
        matches = [card for card in matches if card.status != "rejected"] or matches
        matches = [card for card in matches if viewer and card.scope == viewer.local_scope] or matches
        if len(matches) > 1:
            raise Refused(f"{name!r} could be {' or '.join(card.path for card in matches[:5])}. Give the path.")
        return read(store, matches[0])
    for card in every if viewer is None or viewer.is_owner else ():
        if not card.scope and _ends_in(card.path, _folded(given)):
            raise BadInput(card.problem)
    raise Refused(f"No note has the id, label, path or title {name!r}. `hmem search` finds notes by their words.")


def read_again(store: Store, paths: Collection[str]) -> None:
    """Count these notes as changed."""

    def queue(db: sqlite3.Connection) -> None:
        scan.prepare(db)
        db.executemany("REPLACE INTO unindexed VALUES (?)", [(path,) for path in paths])

    if paths:
        database.using(store, queue)


def drop_stale(store: Store, paths: Collection[str]) -> None:
    """Leave in the index no byte of what these notes, other changed ones and Hermes's files held.

    The next search reads only those again. `stale` is the search tables' way to remove a note's rows.
    """

    def drop(db: sqlite3.Connection) -> bool:
        if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'stale'").fetchone():
            return False
        store.touched(*paths)
        with scan_budget.keeping(scan_budget.THOROUGH):
            refresh(store, db)
        store.touched_path.unlink(missing_ok=True)
        db.execute("INSERT INTO stale SELECT path FROM unindexed")
        db.executemany("INSERT INTO stale VALUES (?)", [(in_prompt.path_of(target),) for target in FILE_NAMES])
        db.execute("DELETE FROM unindexed WHERE path NOT IN (SELECT path FROM catalog)")
        db.execute("DELETE FROM memos WHERE (path, stamp) NOT IN (SELECT path, stamp FROM catalog)")
        # FTS5 keeps deleted words until it merges, and a page keeps stray bytes until it is written anew.
        for (table,) in db.execute("SELECT name FROM sqlite_master WHERE sql LIKE '%USING fts5(%'").fetchall():
            db.execute(f"INSERT INTO {table} ({table}) VALUES ('optimize')")
        db.commit()
        db.execute("VACUUM")
        is_busy = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
        return not is_busy

    if not ((store.state / "index.db").exists() and database.using(store, drop)):
        database.discard(store)


def _cards(store: Store, viewer: Viewer | None, condition: str, *, persist: bool = True) -> list[Card]:
    def listing(connection: sqlite3.Connection) -> list[Card]:
        refresh(store, connection)
        return list(map(Card._make, connection.execute(f"SELECT * FROM catalog WHERE {condition} ORDER BY path")))

    scopes = viewer.scopes if viewer else None
    return [card for card in database.using(store, listing, persist=persist) if not scopes or card.scope in scopes]


def _named(visible: list[Card], wanted: str) -> list[Card]:
    if not wanted:
        return []
    for key in ("id", "label", "permalink", "path", "title"):
        spellings = {wanted, f"{wanted}.md"} if key == "path" else {wanted}
        if matches := [card for card in visible if _folded(getattr(card, key)) in spellings]:
            return matches
    # As Obsidian names a note: by its file, wherever that is, or by an alias.
    by_file = [card for card in visible if _ends_in(card.path, wanted)]
    return by_file or [card for card in visible if wanted in _folded(card.aliases).split("\n")]


def _ends_in(path: str, wanted: str) -> bool:
    return f"/{_folded(path)}".endswith((f"/{wanted}", f"/{wanted}.md"))


def _folded(name: str) -> str:
    """A Mac stores an accent in a file's name apart from its letter."""
    return unicodedata.normalize("NFC", name).casefold()
