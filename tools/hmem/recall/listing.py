"""What the store knows, listed and counted by date, kind and topic."""

import sqlite3
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from ..base import clock
from ..base.errors import BadInput
from ..store import database
from ..store.folder import Store
from ..store.scope import Viewer
from . import excerpts, exchanges, index, wording
from .exchanges import Cue
from .traits import CONVERSATION, DOCUMENT, ENDED, FACT, RETIRED, SUMMARY, moment
from .view import PASSAGES, View

KINDS = (FACT, DOCUMENT, CONVERSATION, RETIRED)
MOST_LISTED = 50
MOST_COUNTED = 20
LONGEST = 240
FEWEST_WORDS = 3
"""A message with fewer words that say something is small talk."""


class Item(NamedTuple):
    """A fact; the opening of a document or of a day in it; or what the user stated in one message."""

    date: str
    kind: str
    topics: list[str]
    text: str
    id: str
    path: str


@dataclass(frozen=True)
class Listing:
    items: list[Item]
    """Facts first, and the newest of each kind first."""
    total: int
    kinds: dict[str, int]
    topics: dict[str, int]
    months: dict[str, int]


def listed(store: Store, viewer: Viewer, since: datetime | None, topic: str = "", kind: str = "") -> Listing:
    """With no `since`, what has no date is listed too. What no longer holds is listed only if asked for."""
    if (kind := kind.strip().lower().removesuffix("s")) not in ("", *KINDS):
        raise BadInput(f"The kind must be one of {', '.join(KINDS)}.")

    def read(db: sqlite3.Connection) -> list[Item]:
        index.refresh(store, db)
        view = View(db, viewer)
        return [*_kept(view, since), *_said(view, since)]

    wanted = topic.strip().lstrip("#").casefold()
    found = [item for item in database.using(store, read) if not wanted or wanted in map(str.casefold, item.topics)]
    found.sort(key=lambda item: (KINDS.index(item.kind), -moment(item.date)))
    # The same fact may stand in memory and in a note.
    distinct = list({(item.kind, item.text): item for item in reversed(found)}.values())[::-1]
    chosen = [item for item in distinct if item.kind == kind or (not kind and item.kind != RETIRED)]
    return Listing(
        [_shortened(item) for item in chosen[:MOST_LISTED]],
        len(chosen),
        dict(Counter(item.kind for item in distinct)),
        dict(Counter(name for item in chosen for name in item.topics).most_common(MOST_COUNTED)),
        dict(sorted(Counter(item.date[:7] or "undated" for item in chosen).items(), reverse=True)),
    )


def _kept(view: View, since: datetime | None) -> Iterator[Item]:
    only = f"AND status != 'pending' AND kind NOT IN {(CONVERSATION, SUMMARY)} ORDER BY key"
    opened = set()
    for name, path, title, kind, status, topics, date, time, text, until in view.select(
        "id, path, title, kind, status, topics, date, time, text, until", only, join=PASSAGES
    ):
        if not _within(day := time or date, since) or (kind == DOCUMENT and (path, day) in opened):
            continue
        opened.add((path, day))
        shown = f"{title}: {text}" if kind == DOCUMENT else text
        ended = status in ENDED or "" < until < clock.today()
        yield Item(day, RETIRED if ended else kind, topics.splitlines(), shown, name, path)


def _said(view: View, since: datetime | None) -> Iterator[Item]:
    join = f"{PASSAGES} JOIN exchange_traits USING (key)"
    only = f"AND exchanges AND cues & {Cue.TELLS.value} AND words >= {FEWEST_WORDS} AND last_day >= ?"
    first_day = since.toordinal() - 1 if since else 0
    for turn, path, time, text in view.select("turn, path, time, text", only, first_day, join=join).fetchall():
        told = " ".join(exchanges.parted(text)[0]) if _within(time, since) else ""
        if told and not _has_ended(view, told, time):
            yield Item(time, CONVERSATION, [], told, turn, path)


def _has_ended(view: View, text: str, time: str) -> bool:
    words = wording.stems(text)
    later = (one for one in view.endings if words & wording.stems(one.text) and moment(time) < moment(one.time))
    return any(wording.tells(text, one.text, view.current(one)[1]) for one in later)


def _within(time: str, since: datetime | None) -> bool:
    """A date alone stands for its whole day."""
    return not since or (time >= since.date().isoformat() if len(time) <= 10 else moment(time) >= since.timestamp())


def _shortened(item: Item) -> Item:
    return item._replace(date=item.date[:10], text=excerpts.cut(" ".join(item.text.split()), (), LONGEST))
