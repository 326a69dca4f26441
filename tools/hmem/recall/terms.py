"""Text as the terms of the index, alike for notes and queries."""

import re
from datetime import date

from ..text import words
from . import english

ROOT = 6
"""Letters. Cut there, "allergy" meets "allergic", and so do many forms in languages that the stemmer does not know."""
_CAPITALS = re.compile(r"\b[A-Z]{2,}\b")


def root(word: str) -> str:
    stem = words.stem(word)
    return stem[:ROOT] if stem.isalpha() else stem


def whole(word: str) -> str:
    """A second term, which tells "Christina" from "Christmas". A word that is too short to be cut has none."""
    stem = words.stem(word)
    return f"0{stem}" if len(stem) >= ROOT and stem.isalpha() else ""


def wholes(text: str) -> list[str]:
    return list(filter(None, map(whole, words.of(text))))


def long_names(text: str) -> set[str]:
    """The whole terms of the words that have a capital."""
    return set(wholes(" ".join(word for word in re.findall(r"\w+", text) if word != word.lower())))


def of(text: str) -> list[str]:
    """Without the small words of English, but for those in capitals, such as "IT" and "US"."""
    kept = {word.lower() for word in _CAPITALS.findall(text)}
    return [root(word) for word in words.of(text) if word not in english.SMALL_WORDS or word in kept]


def of_day(day: date) -> str:
    """For a day that a text speaks of, however it is spelled there."""
    return f"0day{day.toordinal()}"


VAGUE = frozenset(map(root, english.VAGUE_WORDS))
