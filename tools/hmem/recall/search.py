"""Search, and the stricter search whose hits go into a prompt unasked."""

import contextlib
import logging
import math
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

from ..base.errors import HmemError, Refused
from ..host import memory_files
from ..store import database
from ..store.folder import Store
from ..store.scope import Viewer
from . import embedding, floor, index
from .query import parse
from .ranking import Ranking
from .view import View

PREFETCH_CHARACTERS = 2400
EMBEDDING_SECONDS = 0.3
"""What one search may spend on embedding new passages. The rest are found by their words until a later one."""
SECOND_PASSAGE = 0.8
"""A note's next best passage is shown too, if it has this share of the best one's score."""
ROW = f"""SELECT id, turn, title, speaker, text, path, tier, status, source, date, time, explicit
    FROM passages JOIN indexed ON number = key >> {index.PLACE_BITS} WHERE key = ?"""


@dataclass(frozen=True)
class Hit:
    id: str
    """The note's, or in a transcript the turn's."""
    title: str
    text: str
    score: float
    path: str
    tier: str
    status: str
    source: str
    date: str
    explicit: bool

    def as_json(self) -> dict[str, Any]:
        return dict(vars(self))


def search(store: Store, viewer: Viewer, query: str, k: int = 10) -> list[Hit]:
    """The best hits that the viewer may see. Any text is a valid query."""
    return database.using(store, lambda db: search_in(store, db, viewer, query, k))


def prefetch(
    store: Store, viewer: Viewer, query: str, k: int = 5, *, skip: Callable[[Hit], bool] | None = None
) -> list[Hit]:
    """Only what is clearly relevant, is not awaiting review and is not in the prompt already; often nothing."""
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
    index.refresh(store, db)
    view = View(db, viewer, for_prompt=for_prompt)
    query = parse(text, view.speakers)
    similarity = None
    if query.terms and view.passages and (model := _model(store)):
        from . import vectors

        vectors.catch_up(db, model, EMBEDDING_SECONDS)
        if query.english or model.multilingual:
            similarity = vectors.similarity(view, model, query.subject)
    return Ranking(view, query, similarity, count)


def search_in(store: Store, db: sqlite3.Connection, viewer: Viewer, query: str, k: int) -> list[Hit]:
    return _merged(_hits(db, rank(store, db, viewer, query, k).ranked()), k)


def _prefetch(
    store: Store, db: sqlite3.Connection, viewer: Viewer, query: str, k: int, skip: Callable[[Hit], bool] | None = None
) -> list[Hit]:
    ranking = rank(store, db, viewer, query, k, for_prompt=True)
    in_prompt = cache(lambda: _host_text(store))
    hits = _hits(db, ((key, score) for key, score in ranking.ranked() if floor.clears(ranking, key)))
    new = (hit for hit in hits if hit.text and not (skip and skip(hit)) and _plain(hit.text) not in in_prompt())
    room, fitting = PREFETCH_CHARACTERS, []
    for hit in _merged(_distinct(new), k):
        if len(hit.text) <= room:
            fitting.append(hit)
            room -= len(hit.text)
    return fitting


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


def _hits(db: sqlite3.Connection, ranked: Iterable[tuple[int, float]]) -> Iterator[Hit]:
    for key, score in ranked:
        if row := db.execute(ROW, (key,)).fetchone():
            name, turn, title, speaker, text, path, tier, status, source, date, time, explicit = row
            said = f"{speaker}: {text}" if speaker else text
            facts = (path, tier, status, source, time[:10] or date, bool(explicit))
            yield Hit(turn or name, title, said, round(score, 3), *facts)


def _merged(hits: Iterator[Hit], count: int) -> list[Hit]:
    """One hit for a note or a turn, however many of its passages match."""
    found: dict[tuple[str, str, str], Hit] = {}
    extended = set()
    for hit in hits:
        name = (hit.path, hit.id, hit.text.partition(": ")[0] if hit.tier == "transcript" else "")
        if name not in found:
            if len(found) >= count:
                break
            found[name] = hit
        elif name not in extended and hit.score >= SECOND_PASSAGE * found[name].score:
            extended.add(name)
            found[name] = replace(found[name], text=f"{found[name].text}\n…\n{hit.text}")
    return list(found.values())


def _distinct(hits: Iterable[Hit]) -> Iterator[Hit]:
    seen = set()
    for hit in hits:
        if (text := _plain(hit.text)) not in seen:
            seen.add(text)
            yield hit


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())


def _host_text(store: Store) -> str:
    texts = []
    for target in memory_files.FILE_NAMES:
        with contextlib.suppress(HmemError, OSError):
            texts.append(memory_files.read(store.home, target).text)
    return _plain("\n".join(texts))
