"""What notes there are. Headers are cached in the index, so only changed files are read again."""

import os
import sqlite3
import unicodedata
from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from ..base.decoding import NOT_UTF8
from ..base.errors import BadInput, HmemError, Refused, explain
from . import database
from .credentials import Credentials
from .folder import Store
from .note import Note
from .scope import Viewer


class Card(NamedTuple):
    path: str
    stamp: str
    """Differs whenever the file does."""
    id: str = ""
    title: str = ""
    tier: str = ""
    scope: str = ""
    status: str = ""
    label: str = ""
    permalink: str = ""
    modified: str = ""
    problem: str = ""
    """Why the note cannot be read. Such a note has no scope, so no viewer sees it."""


SCHEMA = f"CREATE TABLE IF NOT EXISTS catalog (path PRIMARY KEY, {', '.join(Card._fields[1:])})"


def refresh(store: Store, connection: sqlite3.Connection) -> None:
    """Bring the `catalog` table into line with the files."""
    connection.execute(SCHEMA)
    known = dict(connection.execute("SELECT path, stamp FROM catalog"))
    credentials = Credentials(store.home)
    changed = [
        _card(store, path, status, credentials)
        for path, status in store.walk()
        if not NOT_UTF8.search(path) and known.pop(path, None) != stamp_of(status)
    ]
    if changed or known:
        connection.executemany("DELETE FROM catalog WHERE path = ?", [(path,) for path in known])
        connection.executemany(f"REPLACE INTO catalog VALUES ({', '.join('?' * len(Card._fields))})", changed)
        connection.commit()


def cards(store: Store, viewer: Viewer | None, *, persist: bool = True) -> list[Card]:
    """The notes that the viewer may see, by path. With no viewer: all, unreadable ones too."""

    def listing(connection: sqlite3.Connection) -> list[Card]:
        refresh(store, connection)
        return [Card(*row) for row in connection.execute("SELECT * FROM catalog ORDER BY path")]

    scopes = viewer.scopes if viewer else None
    return [card for card in database.using(store, listing, persist=persist) if not scopes or card.scope in scopes]


def notes(store: Store, viewer: Viewer | None, tiers: Collection[str], status: str | None = None) -> list[Note]:
    chosen = [card for card in cards(store, viewer) if card.tier in tiers and status in (None, card.status)]
    return [store.read(card.path) for card in chosen]


def find(store: Store, viewer: Viewer | None, name: str) -> Note:
    """The note with this id, label, permalink, path or title. One that the viewer may not see does not exist."""
    wanted = _folded(name.strip().removeprefix("memory://"))
    visible = cards(store, viewer)
    for key in ("id", "label", "permalink", "path", "title"):
        spellings = {wanted, f"{wanted}.md"} if key == "path" else {wanted}
        if wanted and (matches := [card for card in visible if _folded(getattr(card, key)) in spellings]):
            # A label also belongs to the candidates that would replace its block.
            matches = [card for card in matches if card.status == "approved"] or matches
            matches = [card for card in matches if card.status != "rejected"] or matches
            matches = [card for card in matches if viewer and card.scope == viewer.local_scope] or matches
            if len(matches) > 1:
                raise Refused(f"{name!r} could be {' or '.join(card.path for card in matches[:5])}. Give the path.")
            return store.read(matches[0].path)
    for card in cards(store, None) if viewer is None or viewer.is_owner else ():
        if card.problem and f"/{card.path}".casefold().endswith((f"/{wanted}", f"/{wanted}.md")):
            raise BadInput(card.problem)
    raise Refused(f"No note has the id, label, path or title {name!r}. `hmem search` finds notes by their words.")


def _folded(name: str) -> str:
    """A Mac stores an accent in a file's name apart from its letter."""
    return unicodedata.normalize("NFC", name).casefold()


def stamp_of(status: os.stat_result) -> str:
    return f"{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_size}:{status.st_ino}"


def _card(store: Store, path: str, status: os.stat_result, credentials: Credentials) -> Card:
    try:
        note = store.read(path)
    except (HmemError, OSError) as error:
        return Card(path, stamp_of(status), problem=explain(error) if isinstance(error, OSError) else str(error))
    modified = datetime.fromtimestamp(status.st_mtime).astimezone().isoformat(timespec="seconds")
    names = (credentials.mask(note.title), note.tier, note.scope, note.status, note.get("label"), note.get("permalink"))
    return Card(path, stamp_of(status), note.id, *names, modified)
