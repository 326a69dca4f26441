"""Following the user's deletions in Hermes.

Hermes leaves no trace of why a session went. Its pruning takes every ended session past some age, perhaps of one
platform only. So one that went while an older one of its platform stayed, or within a day, was deleted.
"""

import sqlite3
from enum import Enum

from ..base import clock, state
from ..base.errors import HmemError
from ..base.files import locked, write_atomic
from ..base.state import State
from ..hermes import record
from ..hermes.record import Record
from . import catalog, redact, sessions
from .folder import Store
from .kinds import CONVERSATIONS
from .sessions import Bookmark

DAY = 86_400
PRUNING_DAYS = 90
"""Hermes's default, both for `sessions.retention_days` and for `hermes sessions prune`."""
SEVERAL = 3
HIDDEN = "Hermes no longer has this conversation. Remove this line to have it recalled again."
_OLDER = """SELECT 1 FROM sessions WHERE ended_at < :started AND source = :source
AND coalesce(end_reason, '') != 'compression' {}
AND NOT EXISTS (SELECT 1 FROM messages WHERE session_id = sessions.id AND timestamp >= :started) LIMIT 1"""


class Fate(Enum):
    DELETED = "deleted"
    UNCLEAR = "unclear"
    KEPT = "kept"
    """It was pruned, or the database is another one."""


def follow(store: Store) -> list[str]:
    """Returns what the user should hear. A failure stops no command, and the next one tries again."""
    try:
        _follow(store)
    except (HmemError, sqlite3.Error) as error:
        return [f"A conversation deleted in Hermes may still be kept here: {error}"]
    return []


def _follow(store: Store) -> None:
    """Costs one query unless a session has come or gone."""
    home, seen_file = store.home, store.home.ours / State.SESSIONS_SEEN
    if not (home.ours / sessions.FOLDER).is_dir():
        return
    with record.opened(home) as log:
        if log is None:
            return
        last_pruned = float(_meta(log, "last_auto_prune") or 0)
        seen = [*log.database.execute("SELECT count(*), total(started_at) FROM sessions").fetchone(), last_pruned]
        before = state.read(seen_file, list)
        if seen == before:
            return
        gone = _gone(store, log)
        fates = {bookmark: _fate(store, log, bookmark, gone, last_pruned) for bookmark in gone}
    if fates:
        with locked(store.lock_path, record.PATIENCE):
            _hide(store, {bookmark.session for bookmark, fate in fates.items() if fate != Fate.KEPT})
            if deleted := [bookmark.session for bookmark, fate in fates.items() if fate == Fate.DELETED]:
                redact.conversations(store, deleted)
            for bookmark in fates:
                if bookmark.off:  # An export may still hold what was off the record.
                    sessions.update(home, bookmark, scope="", row=0, count=0, title=0)
                else:
                    sessions.path_of(home, bookmark.session).unlink(missing_ok=True)
    state.write(seen_file, seen)


def _gone(store: Store, log: Record) -> list[Bookmark]:
    """A gateway goes on under the id of a deleted session, so the newest are checked for a new start."""
    starts = dict(log.database.execute("SELECT id, started_at FROM sessions ORDER BY started_at"))
    settled = {sessions.path_of(store.home, str(name)).name for name in list(starts)[:-50]}
    files = (file for file in (store.home.ours / sessions.FOLDER).glob("*.json") if file.name not in settled)
    followed = (bookmark for bookmark in map(sessions.load, files) if bookmark and bookmark.row and bookmark.scope)
    return [
        bookmark
        for bookmark in followed
        if bookmark.session not in starts or (starts[bookmark.session] > bookmark.started and not _owner(log, bookmark))
    ]


def _fate(store: Store, log: Record, bookmark: Bookmark, gone: list[Bookmark], last_pruned: float) -> Fate:
    # A database that was restored or begun afresh has not reached our row, or has given it to another session.
    if (
        _owner(log, bookmark)
        or (log.value("SELECT seq FROM sqlite_sequence WHERE name = 'messages'") or 0) < bookmark.row
    ):
        return Fate.KEPT
    deleted = Fate.DELETED if bookmark.home == str(store.home.path.resolve()) else Fate.UNCLEAR
    spared = "".join(f" AND NOT {name}" for name in ("archived", "pinned") if log.has("sessions", name))
    if log.database.execute(_OLDER.format(spared), {"started": bookmark.started, "source": bookmark.source}).fetchone():
        return deleted
    days = store.home.config.get("sessions.retention_days")
    retention = DAY * (days if isinstance(days, int | float) and days >= 0 else PRUNING_DAYS)
    now, youngest = clock.now().timestamp(), max(one.started for one in gone)
    if last_pruned - retention >= bookmark.started or (len(gone) >= SEVERAL and now - youngest >= PRUNING_DAYS * DAY):
        return Fate.KEPT
    is_young = now - min(bookmark.started, bookmark.noted) < DAY and last_pruned < bookmark.started
    return deleted if is_young else Fate.UNCLEAR


def _owner(log: Record, bookmark: Bookmark) -> str:
    """The session that has the bookmark's row."""
    return str(log.value("SELECT session_id FROM messages WHERE id = ?", bookmark.row) or "")


def _meta(log: Record, key: str) -> str:
    return (
        str(log.value("SELECT value FROM state_meta WHERE key = ?", key) or "") if log.has("state_meta", "key") else ""
    )


def _hide(store: Store, names: set[str]) -> None:
    cards = [card for card in catalog.cards(store, None) if card.kind in CONVERSATIONS] if names else []
    for note in (store.read(card.path) for card in cards):
        if note.get("session") in names:
            write_atomic(store.locate(note.path), note.with_meta(hidden=HIDDEN).render().encode("utf-8", "replace"))
            store.touched(note.path)
