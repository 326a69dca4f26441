"""The part of a long text that a query is about."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

from ..text.vocabulary import fold

GAP = "…"
NEAR_EDGE = 20
"""A cut moves inwards by up to so many characters to fall between words."""
_SEAM = re.compile(r"[.!?]\s|[。！？\n]")
"""Rougher than text/sentences, which would take most of a query's time."""
_NOT_ASCII = re.compile(r"[^\0-\x7f]")

Words = Sequence[tuple[str, float]]
"""The start of each of the query's words, and its rarity."""


def cut(text: str, words: Words, size: int) -> str:
    """At most `size` characters: the stretch with most of the words, and a mark where something is left out."""
    if len(text) <= size:
        return text
    size -= 2 * (len(GAP) + 1)
    # Each character keeps its place.
    plain = _NOT_ASCII.sub(lambda found: fold(found[0])[:1] or " ", text).lower()
    places = sorted((place, word) for word in words for place in _places(word[0], plain))
    offsets, standing = [place for place, _ in places], [word for _, word in places]
    starts = [0, *map(re.Match.end, _SEAM.finditer(text))]

    def opening(place: int) -> int:
        sentence = starts[bisect_right(starts, place) - 1]
        return min(sentence if place - sentence < size * 3 // 4 else place - size // 3, len(text) - size)

    def worth(start: int) -> float:
        within = standing[bisect_left(offsets, start) : bisect_left(offsets, start + size - NEAR_EDGE)]
        return sum(rarity for _, rarity in sorted(set(within)))

    start = max(sorted(set(map(opening, offsets))), key=worth, default=0)
    end = start + size
    if start not in starts:
        start = max(start, text.find(" ", start, start + NEAR_EDGE))
    if end < len(text):
        end = space if (space := text.rfind(" ", end - NEAR_EDGE, end)) > start else end
    return " ".join(filter(None, (GAP if start else "", text[start:end].strip(), GAP if end < len(text) else "")))


def _places(word: str, text: str) -> Iterator[int]:
    """Compiling a pattern for each word would cost more than finding it."""
    place = text.find(word)
    while word and place >= 0:
        yield place
        place = text.find(word, place + len(word))
