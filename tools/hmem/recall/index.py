"""Keeping the search tables in step with the notes."""

import contextlib
import os
import sqlite3

from ..base.errors import HmemError
from ..hermes import memory_files
from ..store import catalog, database, facts, in_prompt, scan
from ..store.card import Card
from ..store.credentials import ALLOWED, Credentials
from ..store.folder import Store
from . import tables
from .tables import VERSION

READABLE = "SELECT * FROM catalog WHERE path = ? AND scope != ''"


def refresh(store: Store, db: sqlite3.Connection) -> None:
    """Read the notes that have changed, and no others. In a turn, only as many as there is time for."""
    credentials = Credentials(store.home)
    _prepare(store, db, credentials)
    scan.refresh(store, db)
    changes = db.total_changes
    with database.unless_busy(db):
        for path in scan.taken_from(db, "unindexed"):
            note = None
            if row := db.execute(READABLE, (path,)).fetchone():
                # If it has changed since the catalog saw it, the next look sets it right.
                with contextlib.suppress(HmemError, OSError):
                    note = catalog.read(store, card := Card(*row))
            if note:
                tables.update(db, note, card.stamp, card.modified, credentials)
            else:
                tables.remove(db, path)
        _follow_memory(store, db, credentials)
        if db.total_changes > changes:
            with db:
                tables.merge(db)


def _follow_memory(store: Store, db: sqlite3.Connection, credentials: Credentials) -> None:
    """Hermes's own files are searched where they are. One that is off, or cannot be read, is left out."""
    for target in memory_files.FILE_NAMES:
        row = db.execute("SELECT path, stamp FROM indexed WHERE path = ?", (in_prompt.path_of(target),)).fetchone()
        note, stamp = None, scan.stamp_at(memory_files.path_of(store.home, target))
        with contextlib.suppress(HmemError, OSError):
            if stamp and target in in_prompt.targets(store):
                # An entry's cues and day are written just after the entry itself.
                stamp += f":{scan.stamp_at(store.home.ours / facts.FOLDER)}"
                if row and row[1] == stamp:
                    continue
                note = in_prompt.note(store, target)
        with db:
            if note:
                tables.update(db, note, stamp, "", credentials)
            elif row:
                tables.remove(db, row[0])


def state(db: sqlite3.Connection) -> dict[str, str]:
    try:
        return dict(db.execute("SELECT name, value FROM recall_state"))
    except sqlite3.OperationalError as error:
        if "no such table" in str(error):
            return {}
        raise


def set_state(db: sqlite3.Connection, **values: str) -> None:
    db.executemany("REPLACE INTO recall_state VALUES (?, ?)", values.items())


def _prepare(store: Store, db: sqlite3.Connection, credentials: Credentials) -> None:
    """Make the tables; and again if a value in them has since become a known secret, or ceased to be one."""
    env = scan.stamp_at(store.home.env_path)
    allowed = scan.stamp_at(store.home.ours / ALLOWED)
    known, version = state(db), f"{VERSION}.{scan.VERSION} {allowed}"
    if (known.get("version"), known.get("env")) == (version, env):
        return
    scan.prepare(db)
    db.execute("BEGIN IMMEDIATE")
    if afresh := state(db).get("version") != version or tables.holds_any(db, credentials.known_values):
        tables.create(db)
        if known:
            scan.reset(db)
        set_state(db, version=version, build=os.urandom(8).hex())
    set_state(db, env=env)
    db.commit()
    if afresh:
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
