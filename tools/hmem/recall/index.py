"""Keeping the search tables in step with the notes."""

import hashlib
import os
import sqlite3
import time

from ..base.errors import HmemError
from ..store import catalog
from ..store.credentials import Credentials
from ..store.folder import Store
from ..store.note import Note
from . import tables
from .tables import PLACE_BITS, RECENT, TABLES, UNDATED, VERSION

__all__ = ["PLACE_BITS", "RECENT", "TABLES", "UNDATED", "VERSION", "refresh", "set_state", "state"]
READABLE = """SELECT path, indexed.stamp, modified FROM catalog LEFT JOIN indexed USING (path)
    WHERE problem = '' ORDER BY path"""
GONE = "SELECT number FROM indexed WHERE path NOT IN (SELECT path FROM catalog WHERE problem = '')"
COMMIT_SECONDS = 0.3
"""A long indexing commits this often, so that an interrupted one is not lost."""


def refresh(store: Store, db: sqlite3.Connection) -> None:
    """Read the notes that have changed, and no others."""
    credentials = Credentials(store.home)
    known = _prepare(store, db, credentials)
    stamps = {path: catalog.stamp_of(status) for path, status in store.walk()}
    listing = "".join([*stamps, *stamps.values()]).encode("utf-8", "replace")
    if (files := hashlib.sha256(listing).hexdigest()) == known.get("files"):
        return
    catalog.refresh(store, db)
    for (number,) in db.execute(GONE).fetchall():
        tables.remove(db, number)
    db.commit()
    for path, indexed, modified in db.execute(READABLE).fetchall():
        # Our own stamp, not the catalog's, which a slower process may just have set back.
        if (stamp := stamps.get(path, indexed)) == indexed:
            continue
        if not db.in_transaction:
            db.execute("BEGIN IMMEDIATE")
            deadline = time.monotonic() + COMMIT_SECONDS
        # Another process may have done it while this one waited.
        if not db.execute("SELECT 1 FROM indexed WHERE path = ? AND stamp = ?", (path, stamp)).fetchone():
            tables.update(db, _read(store, path), stamp, modified, credentials)
        if time.monotonic() > deadline:
            db.commit()
    set_state(db, files=files)
    db.commit()


def state(db: sqlite3.Connection) -> dict[str, str]:
    try:
        return dict(db.execute("SELECT name, value FROM recall_state"))
    except sqlite3.OperationalError as error:
        if "no such table" in str(error):
            return {}
        raise


def set_state(db: sqlite3.Connection, **values: str) -> None:
    db.executemany("REPLACE INTO recall_state VALUES (?, ?)", values.items())


def _prepare(store: Store, db: sqlite3.Connection, credentials: Credentials) -> dict[str, str]:
    """Make the tables; and again if a value in them has since become a known secret. Returns their state."""
    env = catalog.stamp_of(store.home.env_path.stat()) if store.home.env_path.exists() else ""
    known = state(db)
    if (known.get("version"), known.get("env")) == (VERSION, env):
        return known
    db.execute("BEGIN IMMEDIATE")
    if afresh := state(db).get("version") != VERSION or tables.holds_any(db, credentials.known_values):
        tables.create(db)
        db.execute(catalog.SCHEMA)
        if known:
            db.execute("DELETE FROM catalog")
        set_state(db, version=VERSION, build=os.urandom(8).hex())
    set_state(db, env=env)
    db.commit()
    if afresh:
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return state(db)


def _read(store: Store, path: str) -> Note:
    try:
        return store.read(path)
    except (HmemError, OSError):
        # It changed since the catalog saw it. Nobody has this scope, and the next look sets it right.
        return Note(path, "", "", {"scope": "unreadable"})
