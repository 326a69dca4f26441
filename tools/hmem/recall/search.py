"""Search, and the stricter search whose hits go into a prompt unasked."""

import contextlib
import logging
import math
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from typing import Any

from ..base import clock
from ..base.errors import HmemError, Refused
from ..hermes import memory_files
from ..store import database, workspaces
from ..store.folder import Store
from ..store.scope import Viewer
from . import embedding, floor, index
from .hits import Found, Hit, Reader, is_reply, merged
from .query import parse
from .ranking import Ranking
from .tables import PLACE_BITS
from .traits import EARLIER, ENDED, SUMMARY
from .view import View

PREFETCH_CHARACTERS = 2000
EMBEDDING_SECONDS = 0.3
"""What one search may spend on embedding new passages. The rest are found by their words until a later one."""
MOST_STATED = 20
BRINGING_LATER = 2
"""So many of the best statements bring along what the user later said on their subject."""


def search(store: Store, viewer: Viewer, query: str, k: int = 10) -> list[Hit]:
    """The best hits that the viewer may see. Any text is a valid query."""
    return database.using(store, lambda db: search_in(store, db, viewer, query, k))


def prefetch(
    store: Store, viewer: Viewer, query: str, k: int = 5, *, skip: Callable[[Hit], bool] | None = None
) -> list[Hit]:
    """Only what is clearly relevant, still holds, awaits no review and is not in the prompt; the newest first."""
    return database.using(store, lambda db: _prefetch(store, db, viewer, query, k, skip))


def answer_each(
    store: Store,
    viewer: Viewer,
    queries: Sequence[str],
    k: int,
    *,
    for_prompt: bool,
    skip: Callable[[Hit], bool] | None = None,
) -> list[list[Hit]]:
    """`search` or `prefetch` for many queries, with the index opened once."""
    find = partial(_prefetch, skip=skip) if for_prompt else search_in
    return database.using(store, lambda db: [find(store, db, viewer, query, k) for query in queries])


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


def rank(
    store: Store, db: sqlite3.Connection, viewer: Viewer, text: str, count: int, *, for_prompt: bool = False
) -> Ranking:
    with _ranked(store, db, viewer, text, count, for_prompt=for_prompt) as ranking:
        return ranking


@contextlib.contextmanager
def _ranked(
    store: Store, db: sqlite3.Connection, viewer: Viewer, text: str, count: int, *, for_prompt: bool = False
) -> Iterator[Ranking]:
    """Within it the index stands still. A view that sees all filters nothing, so nobody's note may come in later."""

    def frozen_view() -> View:
        db.execute("BEGIN")
        return View(db, viewer, for_prompt=for_prompt)

    index.refresh(store, db)
    with db:
        view = frozen_view()
        query = parse(text, view.speakers)
        similarity = None
        if query.terms and (view.passages or view.exchanges) and (model := _model(store)):
            from . import vectors

            db.commit()
            vectors.catch_up(db, model, EMBEDDING_SECONDS)
            view = frozen_view()
            if query.english or model.multilingual:
                similarity = vectors.similarity(view, model, query.subject)
        yield Ranking(view, query, similarity, count)


def search_in(store: Store, db: sqlite3.Connection, viewer: Viewer, query: str, k: int) -> list[Hit]:
    with _ranked(store, db, viewer, query, k) as ranking:
        reader = Reader(ranking)
        found = merged(reader.each(ranking.ranked()), k)
        return [one.hit for one in reader.current_first(found)]


def _prefetch(
    store: Store, db: sqlite3.Connection, viewer: Viewer, query: str, k: int, skip: Callable[[Hit], bool] | None = None
) -> list[Hit]:
    with _ranked(store, db, viewer, query, k, for_prompt=True) as ranking:
        return _for_prompt(store, ranking, k, skip)


def _for_prompt(store: Store, ranking: Ranking, k: int, skip: Callable[[Hit], bool] | None) -> list[Hit]:
    reader = Reader(ranking)
    in_prompt = cache(lambda: _host_text(store))
    seen = {""}

    def is_wanted(hit: Hit) -> bool:
        if (text := _plain(hit.text)) in seen or hit.status in ENDED:
            return False
        seen.add(text)
        if hit.status == EARLIER and is_reply(hit):
            return False
        return not (skip and skip(hit)) and text not in in_prompt()

    def with_correction(ranked: Iterable[tuple[int, float]]) -> Iterator[Found]:
        for one in reader.each(ranked):
            if is_wanted(one.hit):
                for current in reader.each([(one.current, one.hit.score)] if one.current else []):
                    if _plain(current.hit.text) not in seen and current.hit.status not in ENDED:
                        seen.add(_plain(current.hit.text))
                        yield current
                # The correction goes first, so that the statement is never the last one for which there is room.
                yield from with_correction((key, one.hit.score) for key in ranking.chats.correction(one.key))
                yield one

    def wanted() -> Iterator[Found]:
        relevant = ((key, score) for key, score in ranking.ranked() if floor.clears(ranking, key))
        for place, one in enumerate(with_correction(relevant)):
            yield one
            if place < BRINGING_LATER:
                yield from with_correction((key, one.hit.score) for key in ranking.chats.later(one.key))

    fitted = reader.fitted(merged(wanted(), k), PREFETCH_CHARACTERS)
    fitted.sort(key=lambda one: (one.hit.status != EARLIER, one.order), reverse=True)
    # Asked again, since the prompt may hold a hit as it was cut before.
    return [one.hit for one in fitted if not (skip and skip(one.hit))]


def everywhere(store: Store, viewer: Viewer) -> Viewer:
    """The viewer in all of its own workspaces at once."""

    def scopes(db: sqlite3.Connection) -> list[str]:
        index.refresh(store, db)
        return [scope for (scope,) in db.execute("SELECT DISTINCT scope FROM totals")]

    return workspaces.everywhere(viewer, database.using(store, scopes))


def elsewhere(store: Store, viewer: Viewer, query: str) -> list[str]:
    """The viewer's other workspaces that have hits. Their names are all that crosses."""
    if (wider := everywhere(store, viewer)).scopes == viewer.scopes:
        return []
    scopes = (hit.scope for hit in search(store, wider, query) if hit.scope not in viewer.scopes)
    return list(dict.fromkeys(scope.rpartition("workspace:")[2] for scope in scopes))


def stated(store: Store, viewer: Viewer, text: str) -> list[Hit]:
    """The passages of notes and of memory that are most like the text, and still hold."""

    def read(db: sqlite3.Connection) -> list[Hit]:
        with _ranked(store, db, viewer, text, MOST_STATED) as ranking:
            ranked = [(key, score) for key, score in ranking.ranked() if key >> PLACE_BITS in ranking.standings]
            found = Reader(ranking).each(ranked[:MOST_STATED])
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
