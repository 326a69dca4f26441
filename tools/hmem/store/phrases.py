"""Finding words as a search does, whatever their case, accents and endings, and blanking their clauses."""

import bisect
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from itertools import groupby

from ..text import clauses, sentences
from ..text.vocabulary import fold
from ..text.words import UNSPACED, stem

BLANK = "[erased]"
Words = tuple[str, ...]
Place = tuple[int, int]
TURN_HEADING = re.compile(r"^## ([^·\n]*) · [^·\n]* · id [^·\n]*$", re.MULTILINE)
_LETTER = rf"(?:[^\W\d_{UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0966-\u0dff])"
_ENDING = r"(?:['’]s\b|\+\+|#(?!\w))?"
WORD = re.compile(rf"[{UNSPACED}]|(?:{_LETTER}|\d)+{_ENDING}")
READINGS = (
    WORD,
    re.compile(rf"[{UNSPACED}]|\d+|{_LETTER}(?:(?!(?<=[a-z])[A-Z]){_LETTER})*{_ENDING}"),
    re.compile(rf"{_LETTER}+(?:-{_LETTER}{{2,}})+(?!\d){_ENDING}|{WORD.pattern}"),
)
"""Plain words; the parts of `MartaSilva` and `marta2024`; `Wi-Fi` as one word."""
_STROKED = str.maketrans("łøđħı", "lodhi")
"""Letters that people type plainly, though Unicode sees no accent in them."""
_ASIDE = re.compile(r"[(（]([^()（）\n]+)[)）]")


@lru_cache(maxsize=50_000)
def term(word: str) -> str:
    return stem(plain(word))


def plain(word: str) -> str:
    return fold(re.sub(r"['’]s$|-", "", unicodedata.normalize("NFKC", word))).translate(_STROKED)


def words(text: str, reading: re.Pattern[str] = WORD) -> Words:
    return tuple(map(term, reading.findall(text.replace(BLANK, " "))))


def is_telling(phrase: Words) -> bool:
    """Whether finding it elsewhere means finding a copy. A word or two turn up anywhere."""
    return len(phrase) >= 6 or (len(phrase) >= 3 and sum(map(len, phrase)) >= 12)


def is_blank(text: str) -> bool:
    return BLANK in text and not words(text)


def searchable(text: str) -> str:
    """With spaces for what is not to be found or erased, so that every place holds."""
    return TURN_HEADING.sub(lambda heading: " " * len(heading[0]), text.replace(BLANK, " " * len(BLANK)))


def clauses_of(text: str) -> list[Place]:
    return [(one.start, one.end) for one in _clauses(text)]


def alone(text: str) -> list[Place]:
    """Where a short phrase is a copy and no chance: each sentence, and each clause of several words."""
    ends = [span.end for span in sentences.split(searchable(text).replace("```", "---"))]
    groups = (list(group) for _, group in groupby(clauses_of(text), lambda at: bisect.bisect_left(ends, at[1])))
    several = (at for at in clauses_of(text) if len(words(text[slice(*at)])) > 1)
    return sorted({*((group[0][0], group[-1][1]) for group in groups), *several})


@lru_cache(maxsize=4)
def _clauses(text: str) -> list[clauses.Clause]:
    return clauses.split(searchable(text))


def clauses_around(text: str, found: Iterable[Place]) -> list[list[Place]]:
    """For each place, the clauses that go with it. Of an aside in brackets, only its own."""
    every = _clauses(text) if (found := list(found)) else []
    starts, ends, groups = [one.start for one in every], [one.end for one in every], []
    for start, end in found:
        first, last = bisect.bisect_right(ends, start), bisect.bisect_left(starts, end)
        if first >= last:
            continue
        asides = _ASIDE.finditer(text, starts[first], ends[last - 1])
        if aside := next((one for one in asides if one.start() < start and end < one.end()), None):
            groups.append([aside.span(1)])
        else:
            last = bisect.bisect_left(starts, every[last - 1].reach)
            groups.append(list(zip(starts[first:last], ends[first:last], strict=True)))
    return groups


def blanked(text: str, places: Iterable[Place], blank: str = BLANK) -> str:
    parts, done = [], 0
    for start, end in sorted(places, key=lambda place: (place[0], -place[1])):
        if start >= done:
            parts += [text[done:start], blank]
        done = max(done, end)
    return "".join(parts) + text[done:]


class Phrases:
    """Many at once, at a cost that grows with the text alone. Each is known only by what `key` makes of it."""

    def __init__(self, signs: Iterable[tuple[str, int, str]], key: Callable[[Words], str] = " ".join) -> None:
        self._key, self._keys = key, set()
        self._lengths: dict[str, set[int]] = {}
        for first, length, whole in signs:
            self._lengths.setdefault(first, set()).add(length)
            self._keys.add(whole)
        self._lengths_after = cache(lambda word: self._lengths.get(key((word,))[:4], ()))
        self._opens = cache(lambda run: any(self._lengths_after(w) for r in READINGS for w in words(run, r)))

    @classmethod
    def of(cls, phrases: Iterable[Words]) -> "Phrases":
        return cls(sign(phrase) for phrase in phrases if phrase)

    def may_be_in(self, text: str) -> bool:
        return bool(self._keys) and any(map(self._opens, set(text.split())))

    def found(self, text: str) -> Iterator[tuple[Place, str]]:
        """The place and the key of each, some more than once."""
        if not self.may_be_in(text):
            return
        for reading in READINGS:
            located = list(reading.finditer(searchable(text)))
            yield from self.among([word.span() for word in located], tuple(term(word[0]) for word in located))

    def among(self, places: list[Place], every: Words) -> Iterator[tuple[Place, str]]:
        for at, word in enumerate(every):
            for length in self._lengths_after(word):
                if at + length <= len(every) and (key := self._key(every[at : at + length])) in self._keys:
                    yield (places[at][0], places[at + length - 1][1]), key


def sign(phrase: Words, key: Callable[[Words], str] = " ".join) -> tuple[str, int, str]:
    """The start of its first word's key, its length, and its own key."""
    return key(phrase[:1])[:4], len(phrase), key(phrase)
