"""Duplicates and contradictions, within and across the host's files, SOUL.md and our store."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from operator import attrgetter

from ..host.memory_files import MOVED_NOTES
from ..store.folder import Store
from ..text import likeness
from ..text.clauses import Side
from ..text.likeness import Pair
from . import paraphrases
from .finding import WARNING, Finding, Place
from .survey import Entry, Survey

_START = attrgetter("start")
_REMEDIES = {
    "duplicate": "Keep one, with any detail that only the other has.",
    "contradiction": "Ask the user which is true and replace the other; if both are, say when each applies.",
}
_DOUBT = {
    "duplicate": " The wording differs enough that they may disagree: read both before merging.",
    "contradiction": " They may instead repeat each other, or both be true.",
}


def find(store: Store, texts: Sequence[str]) -> list[Pair]:
    """Every pair among the texts: by their words, then by their meaning."""
    pairs = likeness.find_pairs(texts)
    return [*pairs, *paraphrases.find(store, texts, pairs)]


def check(survey: Survey) -> Iterator[Finding]:
    # An index entry repeats the topics of the notes that it points to.
    entries = [entry for entry in survey.entries if not _is_index(survey.store, entry.text)]
    for pair in find(survey.store, [entry.text for entry in entries]):
        sides = [(entries[side.entry], side) for side in (pair.a, pair.b)]
        passing = sum(_is_passing(entry, side) for entry, side in sides)
        # Logs and steps echo lasting facts as a matter of course, and are reported for what they are.
        if passing == 2 or (passing and not pair.certain):
            continue
        message = f"{pair.reason.capitalize()}.{'' if pair.certain else _DOUBT[pair.kind]}"
        where = [_sentence(entry, side) for entry, side in sides]
        if where[0] == where[1]:
            where = [entry.place(side.start, side.end) for entry, side in sides]
        yield Finding(pair.kind, WARNING, message, _REMEDIES[pair.kind], where, pair.certain)


def _is_index(store: Store, text: str) -> bool:
    return str(store.folder) in text or text.startswith(MOVED_NOTES)


def _sentence(entry: Entry, side: Side) -> Place:
    span = entry.sentences[bisect_right(entry.sentences, side.start, key=_START) - 1]
    return entry.place(span.start, max(span.end, side.end))


def _is_passing(entry: Entry, side: Side) -> bool:
    passage = entry.passages[bisect_right(entry.passages, side.start, key=_START) - 1]
    return passage.role in ("log", "procedure", "debris")
