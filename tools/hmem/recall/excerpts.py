"""The part of a long text that a query is about."""

import re
from collections.abc import Sequence

from ..text import sentences
from ..text.vocabulary import fold

GAP = " … "

Words = Sequence[tuple[str, float]]
"""The start of each of the query's words, and its rarity."""


def relevance(text: str, words: Words) -> float:
    plain = fold(text)
    return sum(worth for start, worth in words if start in plain)


def cut(text: str, words: Words, size: int) -> str:
    """At most `size` characters: the best sentence with those around it, and a mark where something is left out."""
    if len(text) <= size:
        return text
    size -= 2 * len(GAP)
    pieces = [piece for sentence in sentences.pieces(text) for piece in _within(sentence, size)]
    worth = [relevance(piece, words) for piece in pieces]
    first = last = max(range(len(pieces)), key=worth.__getitem__)
    room = size - len(pieces[first])
    while beside := [at for at in (last + 1, first - 1) if 0 <= at < len(pieces) and len(pieces[at]) <= room]:
        at = max(beside, key=worth.__getitem__)
        first, last, room = min(first, at), max(last, at), room - len(pieces[at])
    kept = "".join(pieces[first : last + 1]).strip()
    before, after = GAP if first > 0 else "", GAP if last < len(pieces) - 1 else ""
    return f"{before}{kept}{after}".strip()


def _within(sentence: str, size: int) -> list[str]:
    """One that is too long comes in short runs of words."""
    return [sentence] if len(sentence) <= size else re.findall(r"(?s).{1,40}(?:\s|\Z)|.{1,40}", sentence)
