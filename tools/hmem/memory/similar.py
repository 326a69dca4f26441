"""Stored facts that may be on the same subject as a new one. Whether they are is for the reader to judge."""

import contextlib
from collections.abc import Iterator
from typing import NamedTuple

from ..base.errors import HmemError
from ..notes.operations import Notebook
from ..recall import search, wording
from ..store import facts, in_prompt
from ..store.kinds import LISTS_OF_ENTRIES, Kind
from ..store.note import Note
from . import corrections

MOST_ALIKE = 5
ALIKE = 0.5
"""The share of the shorter text's words that the other must have."""


class LookAlike(NamedTuple):
    id: str
    """For `replaces`."""
    text: str
    date: str
    path: str


def look_alikes(notebook: Notebook, text: str, topic: str = "") -> list[LookAlike]:
    scored = {}
    for note, other, date in stated(notebook, f"{text} {topic}"):
        fact = facts.of(notebook.store.home, other) if note.kind in LISTS_OF_ENTRIES else None
        on_topic = bool(topic) and topic.casefold() == (fact.topic if fact else note.get("topic")).casefold()
        likeness = _likeness(text, other) + ALIKE * on_topic
        is_own = note.get("speaker") in ("", notebook.viewer.speaker)
        if is_own and likeness >= ALIKE and other != text and not (fact and fact.has_passed):
            day = fact.first_day or date if fact else date
            path = note.id if note.kind == Kind.MEMORY else note.path
            scored[LookAlike(corrections.name_of(note, other), other, day, path)] = (likeness, -len(other))
    best = sorted(scored, key=scored.__getitem__, reverse=True)[:MOST_ALIKE]
    return [one._replace(text=notebook.masked(one.text)) for one in best]


def stated(notebook: Notebook, words: str) -> Iterator[tuple[Note, str, str]]:
    """Each entry in the prompt, and each statement that a search for the words finds, with its note and its date."""
    store = notebook.store
    for target in in_prompt.targets(store):
        with contextlib.suppress(HmemError, OSError):
            note = in_prompt.note(store, target)
            yield from ((note, entry, "") for entry in corrections.statements(note))
    hits = [hit for hit in search.stated(store, notebook.viewer, words) if hit.kind != Kind.MEMORY]
    for path in dict.fromkeys(hit.path for hit in hits):
        with contextlib.suppress(HmemError, OSError):
            note, own = store.read(path), [hit for hit in hits if hit.path == path]
            for text in corrections.statements(note):
                if hit := next((hit for hit in own if text in hit.text or hit.text in text), None):
                    yield note, text, hit.date


def _likeness(one: str, other: str) -> float:
    """A number or a name is what a changed fact most often differs in, so the words are compared without them too."""
    words = [wording.stems(text) - wording.numbers(text) for text in (one, other)]
    names = [wording.names(text) for text in (one, other)]
    shares = [_share(*words), _share(words[0] - names[0], words[1] - names[1])]
    return max(*shares, ALIKE if words[0] & words[1] & (names[0] | names[1]) else 0.0)


def _share(one: frozenset[str], other: frozenset[str]) -> float:
    shared = len(one & other)
    # One word in common says nothing about a long text.
    fewest = 2 if max(len(one), len(other)) > 8 else 1
    return shared / min(len(one), len(other)) if shared >= fewest else 0.0
