"""What a function makes of each note, kept in the index so that an unchanged note is not read again."""

import contextlib
import hashlib
import json
import sqlite3
from collections.abc import Callable
from typing import Any

from ..base.errors import HmemError
from . import database, scan
from .credentials import ALLOWED
from .folder import Store

_STALE = """SELECT catalog.path, catalog.stamp FROM catalog
    LEFT JOIN memos ON name = ? AND memos.path = catalog.path WHERE memos.stamp IS NOT catalog.stamp"""
_FOUND = """SELECT path, value FROM memos JOIN catalog USING (path, stamp)
    WHERE name = ? AND value IS NOT NULL ORDER BY path"""


def per_note(store: Store, name: str, compute: Callable[[str], Any], depends: str = "") -> dict[str, Any]:
    """By path, each result that is not empty, for notes of every scope. It must be JSON, and hold no secret.

    All are computed again when the known secrets or `depends` change. A note that cannot be read has none.
    """
    secrets = [scan.stamp_at(path) for path in (store.home.env_path, store.home.ours / ALLOWED)]
    basis = hashlib.sha256(json.dumps([*secrets, depends]).encode()).hexdigest()

    def result(path: str) -> str | None:
        with contextlib.suppress(HmemError, OSError):
            return json.dumps(found) if (found := compute(path)) else None
        return None

    def work(connection: sqlite3.Connection) -> dict[str, Any]:
        scan.refresh(store, connection)
        if scan.fact(connection, f"memo {name}") != basis:
            connection.execute("DELETE FROM memos WHERE name = ?", (name,))
            connection.execute("REPLACE INTO listing VALUES (?, ?)", (f"memo {name}", json.dumps(basis)))
            connection.commit()
        if rows := [(name, path, stamp, result(path)) for path, stamp in connection.execute(_STALE, [name]).fetchall()]:
            connection.execute("DELETE FROM memos WHERE path NOT IN (SELECT path FROM catalog)")
            connection.executemany("REPLACE INTO memos VALUES (?, ?, ?, ?)", rows)
        return {path: json.loads(value) for path, value in connection.execute(_FOUND, (name,))}

    return database.using(store, work)
