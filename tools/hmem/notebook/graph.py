"""Following relations both ways, among the notes that one viewer may see."""

import contextlib
import sqlite3
from pathlib import PurePosixPath
from typing import Any

from ..base.errors import HmemError
from ..store import catalog, database
from ..store.catalog import Card
from ..store.credentials import Credentials
from ..store.folder import Store
from . import markup

SCHEMA = """
CREATE TABLE IF NOT EXISTS links_read (path PRIMARY KEY, stamp);
CREATE TABLE IF NOT EXISTS links (path, type, target);
CREATE INDEX IF NOT EXISTS links_by_path ON links (path);
"""
MOST_RELATED = 50


def around(store: Store, cards: list[Card], starts: list[Card], depth: int) -> dict[str, Any]:
    """`cards` is all that the viewer may see. A link to anything else reads as a link to nothing."""
    by_path = {card.path: card for card in cards}
    by_name = {markup.permalink(name): card for card in cards for name in _names(card)}
    links = [
        (by_path[path], kind, target, by_name.get(markup.permalink(target.removeprefix("memory://"))))
        for path, kind, target in database.using(store, lambda connection: _links(store, connection))
        if path in by_path
    ]
    seen, frontier = set(starts), set(starts)
    related: list[dict[str, Any]] = []
    for distance in range(1, depth + 1):
        reached = set()
        for source, kind, _, target in links:
            for near, far, direction in ((source, target, "outgoing"), (target, source, "incoming")):
                if near and near in frontier and far and far not in seen:
                    how = {"relation": kind, "direction": direction, "via": near.title, "depth": distance}
                    related.append(brief(far) | how)
                    reached.add(far)
        seen, frontier = seen | reached, reached
    unresolved = [{"relation": kind, "target": name} for card, kind, name, far in links if card in starts and not far]
    omitted = max(0, len(related) - MOST_RELATED)
    return {"related": related[:MOST_RELATED], "unresolved": unresolved, "omitted": omitted}


def brief(card: Card) -> dict[str, Any]:
    return {key: getattr(card, key) for key in ("id", "title", "path", "tier", "status", "modified")}


def _names(card: Card) -> list[str]:
    names = (PurePosixPath(card.path).stem, card.title, card.label, card.path, card.permalink, card.id)
    return [name for name in names if name]


def _links(store: Store, connection: sqlite3.Connection) -> list[tuple[str, str, str]]:
    catalog.refresh(store, connection)
    connection.executescript(SCHEMA)
    current = dict(connection.execute("SELECT path, stamp FROM catalog WHERE tier != 'transcript' AND problem = ''"))
    read = dict(connection.execute("SELECT path, stamp FROM links_read"))
    credentials = Credentials(store.home)
    for path in {path for path, _ in current.items() ^ read.items()}:
        connection.execute("DELETE FROM links WHERE path = ?", (path,))
        connection.execute("DELETE FROM links_read WHERE path = ?", (path,))
        if path in current:
            with contextlib.suppress(HmemError, OSError):
                found = markup.relations(credentials.mask(store.read(path).body))
                connection.executemany("INSERT INTO links VALUES (?, ?, ?)", [(path, r.type, r.target) for r in found])
                connection.execute("INSERT INTO links_read VALUES (?, ?)", (path, current[path]))
    return connection.execute("SELECT path, type, target FROM links ORDER BY path, rowid").fetchall()
