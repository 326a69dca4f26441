"""Facts that no longer hold, and the other places where they were said.

A note is retired when a newer fact replaces it, and withdrawn when Hermes's memory has dropped its text.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from ..store.kinds import Kind
from ..store.note import Note
from . import english, terms

RETIRED, WITHDRAWN = "retired", "withdrawn"
ENDED = (RETIRED, WITHDRAWN)
STEM = 5
_CLAUSE = re.compile(r".+?(?:[.!?,;](?=\s)|[。！？，；\n]|\Z)\s*", re.DOTALL)
_SMALL = (english.SMALL_WORDS | {"user"}) - {"no", "not", "t"}


class Ending(NamedTuple):
    status: str
    text: str
    until: str
    """When it ended."""
    successor: str
    """The id of the fact that replaced it, if one did."""
    correction: str
    """That fact's text."""


def status_of(note: Note) -> str:
    if note.tier != "archive":
        return note.status
    return RETIRED if note.get(RETIRED) else WITHDRAWN if note.kind == Kind.DROPPED else note.status


def stems(text: str) -> set[str]:
    """The words that carry its sense, cut so that their forms meet."""
    return {
        word.removesuffix("s")[:STEM] if word.isalpha() else word for word in terms.of(text) if word not in _SMALL
    } - {""}


def repeats(text: str, ending: Ending, question: str = "") -> bool:
    """Whether the text gives the old value for the same subject, and not the new. It may answer a question."""
    if " ".join(ending.text.split()) in " ".join(text.split()) and ending.text not in ending.correction:
        return True
    own, old, new = stems(text), stems(ending.text), stems(ending.correction)
    added = _exact(new - old, ending.correction) or new - old
    if added and added <= own:
        return False
    value = _value(ending)
    subject = old - value if not new else old & new
    held = len(subject & (own | stems(question)))
    if not value:
        return len(subject) > 1 and held >= 0.8 * len(subject) and bool(subject & own)
    return value <= own and held >= max(1, len(subject) / 2)


def without(text: str, ending: Ending) -> tuple[str, str]:
    """The text with a mark in place of each clause that gives the old value, and those clauses."""
    telling = _value(ending) or stems(ending.text)
    clauses = _CLAUSE.findall(text)
    gone = [clause for clause in clauses if telling & stems(clause)]
    return "".join(f"[{ending.status}] " if clause in gone else clause for clause in clauses).strip(), "".join(gone)


def _value(ending: Ending) -> set[str]:
    """The words that no longer hold, where they can be told from the subject."""
    old, new = stems(ending.text), stems(ending.correction)
    return _exact(old - new, ending.text) or (old - new if new else set())


def _exact(words: Iterable[str], text: str) -> set[str]:
    """Numbers, which a rewording keeps; failing those, names."""
    numbers = {word for word in words if any(map(str.isdigit, word))}
    names = stems(" ".join(word for _, word in terms.chunks(text)[1:] if not word.islower()))
    return numbers or names.intersection(words)
