"""Each passage's embedding, kept in the index and compared in memory. Imported only when there is a model."""

import re
import sqlite3
import time
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy
from numpy.typing import NDArray

from ..store.kinds import Kind
from . import index
from .embedding import Model
from .ranking import Similarity
from .tables import PLACE_BITS
from .view import View

BATCH = 16
KEPT = 400
"""The most passages whose similarity is passed on; the rest count as average."""
LEAST_COSINE = 0.15
LEAST_SPREAD = 0.05
_MADE_TITLE = re.compile(r"^.*? \([0-9a-f]{4}\)")
"""That of a remembered fact is its opening and a hash, which would only blur its meaning."""


class Matrix(NamedTuple):
    serial: int
    """That of the last row read."""
    keys: NDArray[numpy.int64]
    rows: NDArray[numpy.float32]


_held: dict[str, Matrix] = {}
MOST_HELD = 4


def catch_up(
    db: sqlite3.Connection,
    model: Model,
    seconds: float,
    progress: Callable[[list[list[int]]], Iterable[list[int]]] = iter,
) -> None:
    """Embed the passages that have no vector, the newest first, until the time is up."""
    if index.state(db).get("model") != model.identity:
        db.execute("DELETE FROM vectors")
        index.set_state(db, model=model.identity)
        db.commit()
    if db.execute("SELECT (SELECT total(size) FROM indexed) = (SELECT count(*) FROM vectors)").fetchone()[0]:
        return
    deadline = time.monotonic() + seconds
    missing = [key for (key,) in db.execute("SELECT key FROM passages EXCEPT SELECT key FROM vectors ORDER BY 1 DESC")]
    for keys in progress([missing[at : at + BATCH] for at in range(0, len(missing), BATCH)]):
        source = f"passages CROSS JOIN indexed ON number = key >> {PLACE_BITS}"
        wanted = f"SELECT key, about, text, note_kind FROM {source} WHERE key IN ({','.join(map(str, keys))})"
        rows = db.execute(wanted).fetchall()
        texts = [_meant(about, text, kind) for _, about, text, kind in rows]
        vectors = model.embed(texts).astype(numpy.float16)
        # The passage may have changed while the model ran.
        db.executemany(
            "INSERT OR IGNORE INTO vectors (key, vector)"
            " SELECT key, ? FROM passages WHERE key = ? AND about = ? AND text = ?",
            [(vector.tobytes(), *row[:3]) for row, vector in zip(rows, vectors, strict=True)],
        )
        db.commit()
        if time.monotonic() > deadline:
            return


def similarity(view: View, model: Model, text: str) -> Similarity:
    matrix = _matrix(view.db)
    visible = slice(None) if view.sees_all else numpy.isin(matrix.keys >> PLACE_BITS, view.numbers())
    if not len(keys := matrix.keys[visible]):
        return Similarity()
    # einsum stays on one thread; a matrix product would wake all of BLAS's.
    cosines = numpy.einsum("ij,j->i", matrix.rows, model.embed([text])[0])[visible]
    margins = cosines - cosines.mean()
    best = numpy.argsort(-cosines)[:KEPT]
    above = best[margins[best] >= 0]
    lifted = (cosines[best] - model.unrelated) / (1 - model.unrelated)
    close = lifted >= LEAST_COSINE
    deviations = margins[above] / max(float(cosines.std()), LEAST_SPREAD)
    return Similarity(
        dict(zip(keys[above].tolist(), deviations.tolist(), strict=True)),
        dict(zip(keys[best][close].tolist(), lifted[close].tolist(), strict=True)),
    )


def _matrix(db: sqlite3.Connection) -> Matrix:
    """The vectors; after the first time only new ones are read, unless some have gone."""
    state = index.state(db)
    name = f"{state['build']} {state.get('model')}"
    held = _held.pop(name, None)
    count, last = db.execute("SELECT (SELECT count(*) FROM vectors), (SELECT max(serial) FROM vectors)").fetchone()
    if held is None or (held.serial, len(held.keys)) != (last, count):
        held = _read(db, held) if held and held.serial else None
        held = held if held and len(held.keys) == count else _read(db, None)
    _held[name] = held
    for old in list(_held)[:-MOST_HELD]:
        _held.pop(old, None)
    return held


def _read(db: sqlite3.Connection, held: Matrix | None) -> Matrix:
    found = db.execute("SELECT * FROM vectors WHERE serial > ? ORDER BY 1", (held.serial if held else 0,)).fetchall()
    if not found:
        return held or Matrix(0, numpy.empty(0, numpy.int64), numpy.empty((0, 0), numpy.float32))
    keys = numpy.array([key for _, key, _ in found], numpy.int64)
    stored = numpy.frombuffer(b"".join(vector for _, _, vector in found), numpy.float16)
    rows = stored.reshape(len(found), -1).astype(numpy.float32)
    if held:
        keys, rows = numpy.concatenate([held.keys, keys]), numpy.concatenate([held.rows, rows])
    return Matrix(found[-1][0], keys, rows)


def _meant(about: str, text: str, kind: str) -> str:
    return f"{_MADE_TITLE.sub('', about) if kind == Kind.REMEMBERED else about} {text}".strip()
