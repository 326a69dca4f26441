"""Marks of erased text, by which it is kept from coming back. No clock decides anything here.

A mark is a keyed hash. Its key is in the env file, so that the store alone gives no way to guess the text. A mark holds
for every conversation but those in which the user has said the words again since.
"""

import hmac
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field, replace
from functools import partial

from ..base import state
from ..base.errors import Refused
from ..base.files import locked, write_atomic
from ..base.state import State
from ..hermes import envfile
from ..hermes.home import Home
from ..text import sentences
from ..text.words import UNSPACED
from . import phrases
from .folder import Store
from .phrases import Phrases, Place, Words
from .scope import OWNER, SHARED

KEY_COMMENT = "hmem erase key"
COPIES = (State.ERASED, f"history/{State.ERASED}")
"""Other state errs on the safe side when it is damaged. This would not, so it is kept twice."""
REFUSAL = (
    "Nothing was saved: the user has had some of this erased for good. Save only the rest, and do not bring it up. "
    "It can be saved again once they tell it anew."
)
_UNSTEMMED = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")


@dataclass(frozen=True)
class Marks:
    """Those of one erasure."""

    audience: str
    session: str
    """Empty, unless they are that conversation's own lines and count nowhere else."""
    anywhere: list[tuple[str, int, str]]
    sentences: list[str]
    """Phrases so short that they count only where they stand alone."""
    held_by: list[str] = field(default_factory=list)
    """The conversations that had the text when it was erased."""
    retold: dict[str, list[str]] = field(default_factory=dict)
    """By conversation, the marks that its user has said again."""
    key: str = KEY_COMMENT
    """Which comment of the env file has the key."""
    time: str = ""
    """Only format 1 has it. Its marks are of words as they were written, not of their stems."""

    def were_said_in(self, session: str) -> bool:
        return bool(session) and session in (self.session, *self.held_by)


class Erased:
    def __init__(self, home: Home, every: Iterable[Marks], session: str = "") -> None:
        self._every = list(every)
        self.is_held = any(marks.were_said_in(session) for marks in self._every)
        """Whether this conversation had some of the text when it was erased."""
        self._by_key = []
        for name in {marks.key for marks in self._every}:
            mark = partial(_mark, envfile.comment(home, name) or "")
            own = [(marks, marks.retold.get(session, ())) for marks in self._every if marks.key == name]
            signs = (sign for marks, retold in own for sign in marks.anywhere if sign[2] not in retold)
            short = {one for marks, retold in own for one in marks.sentences if one not in retold}
            self._by_key.append((mark, Phrases(signs, mark), short))

    def blank(self, text: str) -> str:
        """The text without each clause that holds something erased."""
        groups = phrases.clauses_around(text, (place for place, _ in self.found(text)))
        return phrases.blanked(text, (place for group in groups for place in group))

    def refuse(self, *texts: str, held: str = "") -> None:
        """For a save by the agent. It need not answer for what the place `held` before."""
        if {mark for text in texts for _, mark in self.found(text)} - {mark for _, mark in self.found(held)}:
            raise Refused(REFUSAL)

    def found(self, text: str) -> Iterator[tuple[Place, str]]:
        is_old = any(marks.time for marks in self._every)
        for mark, anywhere, short in self._by_key:
            yield from anywhere.found(text)
            if is_old:
                written = list(_UNSTEMMED.finditer(text))
                yield from anywhere.among([word.span() for word in written], tuple(word[0].lower() for word in written))
            for place in phrases.alone(text) if short else ():
                clause = text[slice(*place)]
                forms = {mark(phrases.words(clause)), mark(tuple(_UNSTEMMED.findall(clause.lower())))}
                yield from ((place, form) for form in forms & short)


def of(store: Store, scope: str, session: str = "") -> Erased:
    """What must stay out of a conversation of this scope; with no session, out of any other text."""
    audience = OWNER if scope == SHARED or scope.startswith("workspace:") else scope.partition(" workspace:")[0]
    own = (one for one in read(store.home) if one.audience == audience or one.were_said_in(session))
    return Erased(store.home, (marks for marks in own if marks.session in ("", session)), session)


def hear(store: Store, session: str, message: str) -> None:
    """The user's own words, as they are said. What they tell again may be kept again, from this conversation."""

    def heard(marks: Marks) -> Marks:
        # Where the model still has the text, "Did you forget the biopsy?" must not let it back in.
        told = [one for one in sentences.texts(message) if not (session in marks.held_by and one.endswith(("?", "？")))]
        said = {mark for _, mark in Erased(store.home, [marks], session).found("\n".join(told))}
        if not said or marks.session not in ("", session):
            return marks
        return replace(marks, retold=marks.retold | {session: sorted({*said, *marks.retold.get(session, ())})})

    if session and any(Erased(store.home, read(store.home), session).found(message)):
        with locked(store.lock_path):
            _write(store.home, list(map(heard, read(store.home))))


def marks_of(home: Home, audience: str, gone: set[Words], session: str = "", words: Iterable[Words] = ()) -> Marks:
    """The `words` that the user asked for count anywhere, however short."""
    mark = partial(_mark, envfile.comment(home, KEY_COMMENT, os.urandom(16).hex()) or "")
    anywhere = {*words, *filter(phrases.is_telling, gone)}
    signs = sorted(phrases.sign(phrase, mark) for phrase in anywhere)
    return Marks(audience, session, signs, sorted(mark(phrase) for phrase in gone - anywhere if phrase))


def with_marks(home: Home, new: Iterable[Marks]) -> dict[str, bytes | None]:
    """The files for a `Rewrite`, with more erasures."""
    data = state.encoded([asdict(marks) for marks in (*read(home), *new) if marks.anywhere or marks.sentences])
    return {f"own/{name}": data for name in COPIES}


def bring(old: Home, new: Home) -> None:
    """What was erased in the old home stays so in the new one, which may have a key of its own. Hold its lock."""
    every = read(new)
    for marks in read(old):
        if key := envfile.comment(old, marks.key):
            is_own = envfile.comment(new, KEY_COMMENT, key) == key
            name = KEY_COMMENT if is_own else f"{KEY_COMMENT} {_mark(key, ())[:6]}"
            envfile.comment(new, name, key)
            if not any((one.anywhere, one.sentences) == (marks.anywhere, marks.sentences) for one in every):
                every.append(replace(marks, key=name))
    if every:
        _write(new, every)


def read(home: Home) -> list[Marks]:
    copies = (state.read(home.ours / name, lambda held: [Marks(**marks) for marks in held]) or [] for name in COPIES)
    return max(copies, key=len)


def _write(home: Home, every: list[Marks]) -> None:
    for name in COPIES:
        write_atomic(home.ours / name, state.encoded(list(map(asdict, every))))


def _mark(key: str, phrase: Words) -> str:
    return hmac.new(key.encode(), " ".join(phrase).encode("utf-8", "replace"), "sha256").hexdigest()[:16]
