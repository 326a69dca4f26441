"""Search, and the stricter search whose hits go into a prompt unasked."""

import contextlib
import json
import logging
import math
import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import chain, islice, zip_longest
from typing import Any

from ..base import clock
from ..base.errors import HmemError, Refused
from ..hermes import memory_files
from ..store import database, workspaces
from ..store.folder import Store
from ..store.note import slug
from ..store.scope import Viewer
from . import embedding, english, index, selection
from .dates import Period
from .hits import Found, Hit, Reader, place_of
from .query import FAINT, parse
from .ranking import Ranking
from .speech import Voice
from .tables import PLACE_BITS
from .traits import SUMMARY
from .view import PASSAGES, View

EMBEDDING_SECONDS = 0.3
"""What one search may spend on embedding new passages. The rest are found by their words until a later one."""
MOST_STATED = 20
FOLLOW_UP = 2
"""A message with no more words that say something may have its subject in the turns before it."""
LOOKED_BACK = 200
"""The characters that are read at the end of each of those turns."""
_HASH = re.compile(r"-[0-9a-f]{8}(?:-\d+)?$")
"""It follows the repository's name in a workspace's id."""
_PLACE = f"id || '/' || iif(turn != '', turn, key % {1 << PLACE_BITS})"


def search(
    store: Store,
    viewer: Viewer,
    query: str | Sequence[str],
    k: int = 10,
    *,
    days: Period | None = None,
    by_time: bool = False,
) -> list[Hit]:
    """The best hits that the viewer may see, for any text or for several phrasings. `by_time` puts the oldest first."""
    return database.using(store, lambda db: search_in(store, db, viewer, query, k, days=days, by_time=by_time))


def search_in(
    store: Store,
    db: sqlite3.Connection,
    viewer: Viewer,
    query: str | Sequence[str],
    k: int = 10,
    *,
    days: Period | None = None,
    by_time: bool = False,
) -> list[Hit]:
    """`search`, with the index open. The phrasings take turns."""
    phrasings = [query] if isinstance(query, str) else query
    distinct: dict[object, Found] = {}
    with frozen(store, db, partial(View, db, viewer, days=days)) as rank:
        answers = [islice(Reader(rank(text)).pages(), k) for text in phrasings]
        for one in filter(None, chain.from_iterable(zip_longest(*answers))):
            distinct.setdefault(place_of(one), one)
    found = list(distinct.values())[:k]
    return [one.hit for one in (sorted(found, key=lambda one: one.order) if by_time else found)]


def prefetch(
    store: Store,
    viewer: Viewer,
    message: str,
    k: int = selection.MOST_HITS,
    *,
    skip: Callable[[Hit], bool] = lambda hit: False,
    before: Sequence[str] = (),
) -> list[Hit]:
    """What the message calls for that still holds, awaits no review and is not in the prompt; the newest first.

    `before` has the texts of the turns before it.
    """
    in_prompt = cache(lambda: _host_text(store))

    def is_held(hit: Hit) -> bool:
        return skip(hit) or _plain(hit.text) in in_prompt()

    def read(db: sqlite3.Connection) -> list[Hit]:
        with frozen(store, db, partial(View, db, viewer, for_prompt=True)) as rank:
            rankings = [rank(message)]
            query = rankings[0].query
            is_asking = query.asks or any(
                text.rstrip().endswith(("?", "？")) and english.AGREES.match(message) for text in before[-1:]
            )
            if before and is_asking and sum(term.weight > FAINT for term in query.terms) <= FOLLOW_UP:
                rankings.append(rank("\n".join([*(text[-LOOKED_BACK:] for text in before[-2:]), message])))
            return selection.choose(rankings, k, is_held)

    return database.using(store, read)


def prepare(store: Store, progress: Callable[[list[Any]], Iterable[Any]] = iter) -> str | None:
    """Index and embed everything now. Returns why a model that is wanted cannot be used, if so."""
    try:
        model, problem = embedding.load(store), None
    except Refused as error:
        model, problem = None, str(error)

    def work(db: sqlite3.Connection) -> None:
        index.refresh(store, db)
        if model:
            from . import vectors

            vectors.catch_up(db, model, math.inf, progress)

    database.using(store, work)
    return problem


@contextlib.contextmanager
def frozen(store: Store, db: sqlite3.Connection, open_view: Callable[[], View]) -> Iterator[Callable[[str], Ranking]]:
    """Within it the index stands still. A view that sees all filters nothing, so nobody's note may come in later."""
    index.refresh(store, db)
    if model := _model(store):
        from . import vectors

        vectors.catch_up(db, model, EMBEDDING_SECONDS)

    def rank(text: str) -> Ranking:
        query = parse(text, view.speakers)
        if model and query.terms and (query.english or model.multilingual):
            return Ranking(view, query, vectors.similarity(view, model, query.subject))
        return Ranking(view, query)

    with db:
        db.execute("BEGIN")
        view = open_view()
        yield rank


def everywhere(store: Store, viewer: Viewer, named_in: str | None = None) -> Viewer:
    """The viewer in all of its own workspaces at once, or in those whose repository a text names."""

    def scopes(db: sqlite3.Connection) -> list[str]:
        index.refresh(store, db)
        return [scope for (scope,) in db.execute("SELECT DISTINCT scope FROM totals")]

    known = database.using(store, scopes)
    if named_in is not None:
        text = "-".join(["", *map(slug, re.findall(r"[^\W_]+", named_in)), ""])
        known = [scope for scope in known if f"-{_HASH.sub('', workspace_of(scope))}-" in text]
    return workspaces.everywhere(viewer, known)


def elsewhere(store: Store, viewer: Viewer, query: str | Sequence[str]) -> list[str]:
    """The viewer's other workspaces that have hits. Their names are all that crosses."""
    if set((wider := everywhere(store, viewer)).scopes) == set(viewer.scopes):
        return []
    scopes = (hit.scope for hit in search(store, wider, query) if hit.scope not in viewer.scopes)
    return list(dict.fromkeys(map(workspace_of, scopes)))


def workspace_of(scope: str) -> str:
    return scope.partition("workspace:")[2]


def at(store: Store, viewer: Viewer, places: Iterable[str]) -> dict[str, Hit]:
    """The passages at each `Hit.place` that is still there for the viewer."""

    def read(db: sqlite3.Connection) -> dict[str, Hit]:
        with frozen(store, db, partial(View, db, viewer)) as rank:
            reader = Reader(rank(""))
            found: dict[str, Hit] = {}
            named = f"AND id IN (SELECT value FROM json_each(?)) AND {_PLACE} IN (SELECT value FROM json_each(?))"
            ids = [place[:cut] for place in wanted for cut, sign in enumerate(place) if sign == "/"]
            for (key,) in reader.view.select("key", named, json.dumps(ids), json.dumps(wanted), join=PASSAGES):
                hit = reader.read(key, 0.0).hit
                found.setdefault(hit.place, hit)
            return found

    wanted = list(places)
    return database.using(store, read)


def stated(store: Store, viewer: Viewer, text: str) -> list[Hit]:
    """The passages of notes and of memory that are most like the text, and still hold."""

    def read(db: sqlite3.Connection) -> list[Hit]:
        with frozen(store, db, partial(View, db, viewer)) as rank:
            ranking = rank(text)
            of_notes = [pair for pair in ranking.best if ranking.traits[pair[0]].voice == Voice.NOTE]
            found = (Reader(ranking).read(*pair) for pair in of_notes[:MOST_STATED])
            return [one.hit for one in found if one.kind != SUMMARY and one.hit.status in ("unreviewed", "approved")]

    return database.using(store, read)


def passed(store: Store) -> list[str]:
    """The paths of the notes that hold a fact whose last day is over."""
    query = f"""SELECT path FROM passages CROSS JOIN indexed ON number = key >> {PLACE_BITS}
        WHERE until != '' AND until < ? AND tier = 'note'"""

    def read(db: sqlite3.Connection) -> list[str]:
        index.refresh(store, db)
        return [path for (path,) in db.execute(query, (clock.today(),))]

    return database.using(store, read)


def holding_turn(store: Store, viewer: Viewer, name: str) -> list[str]:
    """The paths of the transcripts that have a turn with this id."""

    def read(db: sqlite3.Connection) -> list[str]:
        index.refresh(store, db)
        among = f"AND number IN (SELECT key >> {PLACE_BITS} FROM passages WHERE turn = ? AND speaker != '')"
        return [path for (path,) in View(db, viewer).select("path", among, name)]

    return database.using(store, read)


def _model(store: Store) -> embedding.Model | None:
    try:
        return embedding.load(store)
    except Refused as error:
        _warn_once(str(error))
        return None


@cache
def _warn_once(message: str) -> None:
    # The command line says it itself; inside Hermes it goes to the log.
    if (logger := logging.getLogger(__name__)).hasHandlers():
        logger.warning(message)


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())


def _host_text(store: Store) -> str:
    texts = []
    for target in memory_files.FILE_NAMES:
        with contextlib.suppress(HmemError, OSError):
            texts.append(memory_files.read(store.home, target).text)
    return _plain("\n".join(texts))
