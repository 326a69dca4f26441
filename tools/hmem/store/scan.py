"""Keeping the `catalog` table in step with the files.

Looking and reading are apart, so that either can be put off: a look queues each changed path in `unread`, and
reading it queues it in `unindexed` for the search tables.
"""

import contextlib
import itertools
import json
import os
import sqlite3
import stat
import time
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

from ..base.decoding import NOT_UTF8
from . import card, database, scan_budget
from .card import DUPLICATE, Card, stamp_of
from .credentials import Credentials
from .folder import PassedOver, Store

VERSION = 3
SCHEMA = f"CREATE TABLE IF NOT EXISTS catalog (path PRIMARY KEY, {', '.join(Card._fields[1:])})"
SMALL = 500
"""A vault of up to this many notes is listed at every look, which takes a few milliseconds."""
BLOCK_FOLDERS = ("system", "reference", "records", "review")
REVIEWED = "claimed != 'unreviewed' AND claimed != ''"
COMMIT_SECONDS = 0.15
"""A long reading commits this often, so that an interrupted one is not lost and other writers get their turn."""
LEAST_READ, LEAST_SECONDS = 50, 0.1
"""However late it is, so many are read within this processor time, lest a busy machine miss a small store."""
_TABLES = {
    "catalog": SCHEMA,
    "unread": "CREATE TABLE unread (path PRIMARY KEY)",
    "unindexed": "CREATE TABLE unindexed (path PRIMARY KEY)",
    "listing": "CREATE TABLE listing (name PRIMARY KEY, value)",
    "memos": "CREATE TABLE memos (name, path, stamp, value, PRIMARY KEY (name, path))",
}


def refresh(store: Store, connection: sqlite3.Connection) -> None:
    """Bring the table into line with the files, as far as the current pace allows."""
    prepare(connection)
    now = scan_budget.current()
    with database.unless_busy(connection):
        _take_touched(store, connection)
        listed = fact(connection, "listed")
        listed_now = not (listed and (now.blocks_only or now.trusts(listed))) and _list_all(store, connection, now)
        if now.blocks_only:
            held = [path for (path,) in connection.execute(f"SELECT path FROM catalog WHERE {REVIEWED}")]
            _queue(connection, _differing(store, connection, held))
            _read_blocks(store, connection, held)
        if listed_now or not now.blocks_only:
            _read(store, connection)


def _read_blocks(store: Store, connection: sqlite3.Connection, held: Collection[str]) -> None:
    """The blocks' own folders, and the blocks `held` anywhere else; all of them, whatever the time."""
    paths = set(held)
    for folder in BLOCK_FOLDERS:
        bounds = (f"{folder}/", f"{folder}0")  # 0 is the character after the slash
        known = dict(connection.execute("SELECT path, stamp FROM catalog WHERE path BETWEEN ? AND ?", bounds))
        _queue(connection, changed := _changed(store.walk(PassedOver(), folder), known))
        paths.update(changed)
    with scan_budget.keeping(scan_budget.THOROUGH):
        _read(store, connection, paths)


def prepare(connection: sqlite3.Connection) -> None:
    if connection.execute("PRAGMA user_version").fetchone() != (VERSION,):
        connection.execute("BEGIN IMMEDIATE")
        if connection.execute("PRAGMA user_version").fetchone() != (VERSION,):
            reset(connection)
        connection.commit()


def reset(connection: sqlite3.Connection) -> None:
    """Empty tables, within the caller's transaction."""
    for name, definition in _TABLES.items():
        connection.execute(f"DROP TABLE IF EXISTS {name}")
        connection.execute(definition)
    connection.execute(f"CREATE INDEX reviewed ON catalog (path) WHERE {REVIEWED}")
    connection.execute(f"PRAGMA user_version = {VERSION}")


def fact(connection: sqlite3.Connection, name: str) -> Any:
    """About the last listing: when it was `listed` (only for a large vault), and what it `passed` over."""
    row = connection.execute("SELECT value FROM listing WHERE name = ?", (name,)).fetchone()
    return json.loads(row[0]) if row else None


def stamp_at(path: Path) -> str:
    return stamp_of(path.stat()) if path.exists() else ""


def is_behind(connection: sqlite3.Connection) -> bool:
    return any(connection.execute(f"SELECT 1 FROM {queue}").fetchone() for queue in ("unread", "unindexed"))


def taken_from(connection: sqlite3.Connection, queue: str, only: Collection[str] | None = None) -> Iterator[str]:
    """The queue's paths while there is time. Each leaves it in the transaction that holds the work done for it."""
    until, commit_at, least = scan_budget.current().until, 0.0, time.thread_time() + LEAST_SECONDS
    fewest = 1 if fact(connection, "listed") else LEAST_READ
    paths = sorted(only) if only is not None else _in_order(connection, queue)
    for count, path in enumerate(paths):
        if time.monotonic() > until and (count >= fewest or time.thread_time() > least):
            break
        if only is not None and not connection.execute(f"SELECT 1 FROM {queue} WHERE path = ?", (path,)).fetchone():
            continue
        if not connection.in_transaction:
            connection.execute("BEGIN IMMEDIATE")
            commit_at = time.monotonic() + COMMIT_SECONDS
        # Another process may have done it while this one waited.
        if connection.execute(f"DELETE FROM {queue} WHERE path = ?", (path,)).rowcount:
            yield path
        if time.monotonic() > commit_at:
            connection.commit()
            time.sleep(0.002)
    connection.commit()


def keep(connection: sqlite3.Connection, cards: Collection[Card]) -> None:
    connection.executemany(f"REPLACE INTO catalog VALUES ({', '.join('?' * len(Card._fields))})", cards)
    connection.executemany("REPLACE INTO unindexed VALUES (?)", [(one.path,) for one in cards])


def _in_order(connection: sqlite3.Connection, queue: str) -> Iterator[str]:
    last = ""
    while rows := connection.execute(
        f"SELECT path FROM {queue} WHERE path > ? ORDER BY 1 LIMIT 200", [last]
    ).fetchall():
        yield from (path for (path,) in rows)
        (last,) = rows[-1]


def _take_touched(store: Store, connection: sqlite3.Connection) -> None:
    with contextlib.suppress(OSError):
        data = store.touched_path.read_bytes()
        _queue(connection, _differing(store, connection, set(data.decode("utf-8", "replace").split("\n")) - {""}))
        if database.is_kept(connection) and store.touched_path.stat().st_size == len(data):
            store.touched_path.unlink()


def _list_all(store: Store, connection: sqlite3.Connection, now: scan_budget.ScanBudget) -> bool:
    """False if the vault proves too large to list at this pace."""
    began, passed = time.time(), PassedOver()
    files = list(itertools.islice(store.walk(passed), SMALL + 1 if now.blocks_only else None))
    if (large := len(files) > SMALL) and now.blocks_only:
        return False
    changed = _changed(files, dict(connection.execute("SELECT path, stamp FROM catalog")))
    for name, value in {"listed": began if large else None, "passed": vars(passed)}.items():
        if value != fact(connection, name):
            connection.execute("REPLACE INTO listing VALUES (?, ?)", (name, json.dumps(value)))
    _queue(connection, changed)
    return True


def _changed(files: Iterable[tuple[str, os.stat_result]], known: dict[str, str]) -> list[str]:
    """New, different or gone."""
    differing = [path for path, status in files if known.pop(path, None) != stamp_of(status)]
    return [path for path in differing if not NOT_UTF8.search(path)] + list(known)


def _differing(store: Store, connection: sqlite3.Connection, paths: Iterable[str]) -> list[str]:
    def stamp(path: str) -> tuple[str] | None:
        return (stamp_of(status),) if (status := _status(store, path)) else None

    held = "SELECT stamp FROM catalog WHERE path = ?"
    return [path for path in paths if connection.execute(held, (path,)).fetchone() != stamp(path)]


def _queue(connection: sqlite3.Connection, paths: Iterable[str]) -> None:
    if rows := [(path,) for path in paths]:
        connection.executemany("INSERT OR IGNORE INTO unread VALUES (?)", rows)
    connection.commit()


def _status(store: Store, path: str) -> os.stat_result | None:
    with contextlib.suppress(OSError, ValueError):
        if path.lower().endswith(".md") and stat.S_ISREG((status := (store.folder / path).lstat()).st_mode):
            return status
    return None


def _read(store: Store, connection: sqlite3.Connection, only: Collection[str] | None = None) -> None:
    credentials = Credentials(store.home)
    for path in taken_from(connection, "unread", only):
        was_reviewed = connection.execute(f"DELETE FROM catalog WHERE path = ? AND {REVIEWED}", (path,)).rowcount
        if status := _status(store, path):
            keep(connection, [new := card.read(store, path, status, credentials)])
            was_reviewed = was_reviewed or new.claimed not in ("", "unreviewed")
        else:
            connection.execute("DELETE FROM catalog WHERE path = ?", (path,))
            connection.execute("REPLACE INTO unindexed VALUES (?)", (path,))
        if was_reviewed:
            unsettle(connection)
    if fact(connection, "unsettled"):
        _settle(connection)


def unsettle(connection: sqlite3.Connection) -> None:
    """Have the next reading work out again which reviewed notes are duplicates."""
    connection.execute("REPLACE INTO listing VALUES ('unsettled', 'true')")


def _settle(connection: sqlite3.Connection) -> None:
    connection.execute("DELETE FROM listing WHERE name = 'unsettled'")
    reviewed = [Card(*row) for row in connection.execute(f"SELECT * FROM catalog WHERE {REVIEWED}")]
    copies = card.duplicates(reviewed)
    settled = ((one, DUPLICATE if one.path in copies else one.claimed) for one in reviewed)
    keep(connection, [one._replace(status=status) for one, status in settled if status != one.status])
    connection.commit()
