"""Marks of erased text, by which a conversation that still holds it is kept from writing it back.

A mark is a keyed hash. Its key is in the env file, so that the store alone gives no way to guess the text.
"""

import hmac
import os
from collections.abc import Iterable
from datetime import datetime
from functools import cache, partial
from typing import NamedTuple

from ..base import clock, state
from ..base.state import State
from ..hermes import envfile
from . import phrases
from .folder import Store
from .phrases import Words
from .scope import OWNER, SHARED

KEY_COMMENT = "hmem erase key"


class Marks(NamedTuple):
    """Those of one erasure."""

    time: str
    audience: str
    session: str
    """Empty, unless only that conversation's own transcript was erased."""
    anywhere: list[tuple[str, int, str]]
    """Of each phrase: the mark of its first word, its length, and its own mark."""
    sentences: list[str]
    """Phrases so short that they count only as a whole sentence."""


class Erased:
    def __init__(self, store: Store, scope: str, since: datetime, session: str | None = None) -> None:
        """What was erased for the scope's audience after a conversation began."""
        audience = OWNER if scope == SHARED or scope.startswith("workspace:") else scope.partition(" workspace:")[0]
        later = [
            marks
            for marks in _read(store)
            if marks.audience == audience and datetime.fromisoformat(marks.time) >= since
            if session is None or marks.session in ("", session)
        ]
        self._marks = {mark for marks in later for *_, mark in marks.anywhere}
        self._sentences = {mark for marks in later for mark in marks.sentences}
        self._lengths: dict[str, set[int]] = {}
        for first, length, _ in (phrase for marks in later for phrase in marks.anywhere):
            self._lengths.setdefault(first, set()).add(length)
        self._mark = partial(_mark, (envfile.comment(store.home, KEY_COMMENT) or "") if later else "")
        self._lengths_after = cache(lambda word: self._lengths.get(self._mark((word,))[:4], ()))

    def blank(self, text: str) -> str:
        """The text without each sentence that holds something erased."""
        found: list[phrases.Place] = []
        if self._marks:
            every, spans = phrases.located_words(text)
            found += (
                (spans[at][0], spans[at + length - 1][1])
                for at, word in enumerate(every)
                for length in self._lengths_after(word)
                if at + length <= len(every) and self._mark(every[at : at + length]) in self._marks
            )
        if self._sentences:
            said = {place: phrases.words(text[slice(*place)]) for place in phrases.passages(text)}
            found += (place for place, phrase in said.items() if self._mark(phrase) in self._sentences)
        return phrases.blanked(text, phrases.passages_around(text, found))


def with_marks(
    store: Store, audience: str, anywhere: Iterable[Words], sentences: Iterable[Words] = (), session: str = ""
) -> bytes:
    """The file's content, with one more erasure."""
    mark = partial(_mark, envfile.comment(store.home, KEY_COMMENT, os.urandom(16).hex()) or "")
    windows = sorted((mark(phrase[:1])[:4], len(phrase), mark(phrase)) for phrase in anywhere if phrase)
    new = Marks(clock.now().isoformat(), audience, session, windows, sorted(map(mark, sentences)))
    return state.encoded([marks._asdict() for marks in (*_read(store), new)])


def _read(store: Store) -> list[Marks]:
    return state.read(store.home.ours / State.ERASED, lambda held: [Marks(**marks) for marks in held]) or []


def _mark(key: str, phrase: Words) -> str:
    return hmac.new(key.encode(), " ".join(phrase).encode("utf-8", "replace"), "sha256").hexdigest()[:16]
