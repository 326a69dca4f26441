"""What the store knows, listed and counted by date, kind and topic."""

import json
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
from . import excerpts, index, speech, terms, wording
from .speech import Mark, Part, Voice
from .traits import CONVERSATION, DOCUMENT, ENDED, FACT, RETIRED, SUMMARY, moment
from .view import PASSAGES, Ending, View

KINDS = (FACT, DOCUMENT, CONVERSATION, RETIRED)
MOST_LISTED = 50
MOST_COUNTED = 20
LONGEST = 240
FEWEST_WORDS = 3
"""A message with fewer words that say something is small talk."""
_AMONG = "AND key IN (SELECT value FROM json_each(?))"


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

    wanted = topic.strip().lstrip("#").casefold()
    every = items(store, viewer, since)
    found = [item for item in every if not wanted or wanted in map(str.casefold, item.topics)]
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


def items(
    store: Store, viewer: Viewer, since: datetime | None = None, *, subject: str = "", conversations: bool = True
) -> list[Item]:
    """Facts first, and the newest of each kind first. With a `subject`, only what has all of its words."""
    words = [*terms.of(subject), *terms.long_names(subject)]
    if subject and not words:
        return []

    def read(db: sqlite3.Connection) -> list[Item]:
        index.refresh(store, db)
        view = View(db, viewer)
        return [*_kept(view, since, words), *(_said(view, since, words) if conversations else ())]

    return sorted(database.using(store, read), key=lambda item: (KINDS.index(item.kind), -moment(item.date)))


def earlier_wordings(store: Store, viewer: Viewer, name: str) -> list[Ending]:
    """What a fact said before, the latest first. `name` is an entry's lasting id, or the id of a remembered note."""

    def read(db: sqlite3.Connection) -> list[Ending]:
        index.refresh(store, db)
        return [ending for ending in View(db, viewer).endings if name in (ending.fact, ending.successor)]

    return database.using(store, read)


def _kept(view: View, since: datetime | None, words: list[str]) -> Iterator[Item]:
    only = f"AND status != 'pending' AND kind NOT IN {(CONVERSATION, SUMMARY)} {_AMONG if words else ''} ORDER BY key"
    keys = [json.dumps(_mentioning(view, words))] if words else []
    columns = "iif(turn != '', turn, id), path, title, kind, status, topics, date, time, text, until, fact"
    opened, today = set(), clock.today()
    for name, path, title, kind, status, topics, date, time, text, until, fact in view.select(
        columns, only, *keys, join=PASSAGES
    ):
        has_passed = "" < until < today
        day = until if has_passed else time or date
        if not (text or kind == DOCUMENT) or not _within(day, since) or (path, day, fact) in opened:
            continue
        opened.add((path, day, fact))
        shown = f"{title}: {text}" if kind == DOCUMENT else text
        yield Item(day, RETIRED if has_passed or status in ENDED else kind, topics.splitlines(), shown, name, path)


def _mentioning(view: View, words: list[str]) -> list[int]:
    """The keys of the passages that have every word, and of the earlier wordings of the facts among them."""
    keys = _holding(view, words, Part.BODY, Part.TITLE)
    facts = view.select("fact, id", f"AND kind = '{FACT}' {_AMONG}", json.dumps(keys), join=PASSAGES)
    names = {fact or name for fact, name in facts}
    ended = view.select("key, fact, successor", "AND tier = 'archive'", join=PASSAGES)
    return keys + [key for key, fact, successor in ended if fact in names or successor in names]


def _said(view: View, since: datetime | None, words: list[str]) -> Iterator[Item]:
    join = f"{PASSAGES} JOIN traits USING (key)"
    only = f"AND voice = {Voice.PERSON} AND marks & {Mark.TELLS} AND words >= {FEWEST_WORDS} AND day >= ?"
    values: list[object] = [since.toordinal() - 1 if since else 0]
    if words:
        only += f" {_AMONG}"
        values.append(json.dumps(_holding(view, words, Part.TOLD)))
    for turn, path, time, text in view.select("turn, path, time, text", only, *values, join=join).fetchall():
        told = " ".join(speech.parted(text)[0]) if _within(time, since) else ""
        if told and not _has_ended(view, told, time):
            yield Item(time, CONVERSATION, [], told, turn, path)


def _holding(view: View, words: list[str], *parts: Part) -> list[int]:
    matches = (view.matching(f'"{word}"') for word in words)
    return [*set.intersection(*({key for part in (*parts, Part.WHOLE) for key in match[part]} for match in matches))]


def _has_ended(view: View, text: str, time: str) -> bool:
    words = wording.stems(text)
    later = (one for one in view.endings if words & wording.stems(one.text) and moment(time) < moment(one.time))
    return any(wording.tells(text, one.text, view.current(one)[1]) for one in later)


def _within(time: str, since: datetime | None) -> bool:
    """A date alone stands for its whole day."""
    return not since or (time >= since.date().isoformat() if len(time) <= 10 else moment(time) >= since.timestamp())


def _shortened(item: Item) -> Item:
    return item._replace(date=item.date[:10], text=excerpts.cut(" ".join(item.text.split()), (), LONGEST))
