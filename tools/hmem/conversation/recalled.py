"""What was recalled into the latest turns. The record holds ids only, so erased text cannot linger in it."""

import threading
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ..base import clock, state
from ..base.state import State
from ..recall.hits import Hit
from ..store.folder import Store
from ..store.scope import Viewer

TURNS_EACH = 5
MOST_TURNS = 200
"""Of all audiences together."""
_WRITING = threading.Lock()


class RecordedTurn(NamedTuple):
    time: str
    audience: str
    session: str
    ids: list[str]


def record(store: Store, viewer: Viewer, session: str, hits: Iterable[Hit]) -> None:
    if not store.state.is_dir():
        return
    with _WRITING:
        turns = [*_read(store), RecordedTurn(clock.stamp(), viewer.audience, session, [hit.id for hit in hits])]
        own = [turn for turn in turns if turn.audience == viewer.audience]
        others = [turn for turn in turns if turn.audience != viewer.audience]
        state.write(_path(store), [turn._asdict() for turn in [*others, *own[-TURNS_EACH:]][-MOST_TURNS:]])


def _read(store: Store) -> list[RecordedTurn]:
    return state.read(_path(store), lambda held: [RecordedTurn(**turn) for turn in held]) or []


def _path(store: Store) -> Path:
    return store.state / State.RECALLED
