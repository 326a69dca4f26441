"""What was recalled into the latest turns. The record holds ids only; the text is looked up when it is asked for."""

import contextlib
import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ..base import clock, state
from ..base.errors import HmemError
from ..base.state import State
from ..memory import by_hand
from ..notes.operations import Notebook
from ..recall import search, transcripts
from ..recall.hits import Hit
from ..store.folder import Store
from ..store.kinds import CONVERSATIONS
from ..store.scope import Viewer

TURNS_EACH = 5
MOST_TURNS = 200
"""Of all audiences and workspaces together."""
LONGEST_SHOWN = 200
_WRITING = threading.Lock()


class _Recorded(NamedTuple):
    time: str
    scope: str
    session: str
    places: list[str]


@dataclass(frozen=True)
class RecalledFact:
    id: str
    text: str
    date: str
    path: str
    conversation: str
    """The title of the one that it came from. Empty if that is not known, or is somebody else's."""


@dataclass(frozen=True)
class RecalledTurn:
    time: str
    session: str
    facts: list[RecalledFact]
    gone: int
    """How many more were recalled, and have been changed or removed since."""


def record(store: Store, viewer: Viewer, session: str, hits: Iterable[Hit]) -> None:
    if not store.state.is_dir():
        return
    with _WRITING:
        turns = [*_read(store), _Recorded(clock.stamp(), viewer.local_scope, session, [hit.place for hit in hits])]
        own = [turn for turn in turns if turn.scope == viewer.local_scope]
        if len(own) > TURNS_EACH:
            turns.remove(own[0])
        state.write(_path(store), [turn._asdict() for turn in turns[-MOST_TURNS:]])


def latest(notebook: Notebook) -> list[RecalledTurn]:
    """The newest first."""
    store, viewer = notebook.store, notebook.viewer
    turns = [turn for turn in _read(store) if turn.scope in viewer.scopes][-TURNS_EACH:]
    hits = search.at(store, viewer, {place for turn in turns for place in turn.places}) if turns else {}
    facts = {
        place: RecalledFact(hit.id, hit.text, hit.date, hit.path, _conversation_of(notebook, hit))
        for place, hit in hits.items()
    }
    explained = []
    for turn in reversed(turns):
        found = [facts[place] for place in turn.places if place in facts]
        explained.append(RecalledTurn(turn.time, turn.session, found, len(turn.places) - len(found)))
    return explained


def lines(turns: list[RecalledTurn]) -> Iterator[str]:
    for turn in turns:
        when = turn.time[:16].replace("T", " ")
        yield f"For the message of {when}" + ("" if turn.facts or turn.gone else ", nothing was recalled")
        for fact in turn.facts:
            text = " ".join(fact.text.split())
            origin = f'the conversation "{fact.conversation}"' if fact.conversation else fact.path
            yield f"  - {text[:LONGEST_SHOWN]}{'…' if text[LONGEST_SHOWN:] else ''}"
            yield f"    {fact.date or 'undated'}, from {origin}"
        if turn.gone:
            yield f"  {turn.gone} that have since been changed or removed"
    if not turns:
        yield "No recall is on record yet."
    yield "Besides this, the agent has all that is in every prompt, and whatever it searched for."


def _conversation_of(notebook: Notebook, hit: Hit) -> str:
    if hit.kind in CONVERSATIONS:
        return hit.title
    store = notebook.store
    with contextlib.suppress(HmemError):
        session = by_hand.sheet(notebook, hit.path, hit.text).conversation
        for scope in notebook.viewer.scopes if session else ():
            path = transcripts.part_path(scope, store.settings.capture_folder, session, 1)
            if store.exists(path) and not store.read(path).get("hidden"):
                return store.read(path).title
    return ""


def _read(store: Store) -> list[_Recorded]:
    return state.read(_path(store), lambda held: [_Recorded(**turn) for turn in held]) or []


def _path(store: Store) -> Path:
    return store.state / State.RECALLED
