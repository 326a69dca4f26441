"""Finding text however it was wrapped, quoted or capitalised, and blanking it."""

import bisect
import re
import unicodedata
from collections.abc import Iterable, Iterator

from ..text import sentences

BLANK = "[erased]"
Words = tuple[str, ...]
Place = tuple[int, int]
UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
"""Scripts in which a word has no space around it, or takes its particles without one."""
LETTER = rf"[^\W_{UNSPACED}]"
WORD = re.compile(rf"[{UNSPACED}]|(?:{LETTER}[\u0300-\u036f]*)+")
TURN_HEADING = re.compile(r"^## ([^·\n]*) · [^·\n]* · id [^·\n]*$", re.MULTILINE)
_MARKERS = re.compile(r"(?:(?:>+|[#*+-]+(?= )|\d+[.)](?= )|\[(?:[ xX]|user|assistant)\](?= ))[ \t]*)*")


def words(text: str) -> Words:
    return tuple(WORD.findall(_folded(text)))


def is_telling(phrase: Words) -> bool:
    """Whether finding it elsewhere means finding a copy. A word or two turn up anywhere."""
    return len(phrase) >= 6 or (len(phrase) >= 3 and sum(map(len, phrase)) >= 12)


def is_blank(text: str) -> bool:
    return BLANK in text and not WORD.search(text.replace(BLANK, ""))


def passages(text: str) -> list[Place]:
    """The sentences, each without the marks of a list, a heading or a quotation before it."""
    # A block of code would count as one sentence, and go whole for one word.
    spans = sentences.split(text.replace("```", "---").replace("~~~", "---"))
    starts = ((marks.end() if (marks := _MARKERS.match(text, span.start)) else span.start, span.end) for span in spans)
    return [(start, end) for start, end in starts if WORD.search(text, start, end)]


def passages_around(text: str, found: Iterable[Place]) -> list[Place]:
    if not (found := list(found)):
        return []
    every = passages(text)
    starts, ends = [start for start, _ in every], [end for _, end in every]
    chosen = {at for a, b in found for at in range(bisect.bisect_right(ends, a), bisect.bisect_left(starts, b))}
    return [every[at] for at in sorted(chosen)]


def blanked(text: str, places: Iterable[Place]) -> str:
    parts, done = [], 0
    for start, end in sorted(places):
        if start >= done:
            parts += [text[done:start], BLANK]
        done = max(done, end)
    return "".join(parts) + text[done:]


def located_words(text: str) -> tuple[Words, list[Place]]:
    found = list(WORD.finditer(text))
    return tuple(_folded(word[0]) for word in found), [word.span() for word in found]


class Phrases:
    """Many at once, at a cost that grows with the text alone."""

    def __init__(self, phrases: Iterable[Words]) -> None:
        self.all = set(phrases) - {()}
        self._lengths: dict[Words, set[int]] = {}
        for phrase in self.all:
            self._lengths.setdefault(phrase[:2], set()).add(len(phrase))
        self._firsts = {phrase[0] for phrase in self.all}

    def within(self, text: str) -> set[Words]:
        return {phrase for _, phrase in self._found(words(text))} if self.all else set()

    def places(self, text: str) -> Iterator[Place]:
        """Of each telling phrase wherever it stands, and of a short one where it is a whole sentence."""
        if not (present := self.within(text)):
            return
        every, spans = located_words(text)
        found = ((at, phrase) for at, phrase in self._found(every) if is_telling(phrase))
        yield from ((spans[at][0], spans[at + len(phrase) - 1][1]) for at, phrase in found)
        if not all(map(is_telling, present)):
            yield from ((start, end) for start, end in passages(text) if words(text[start:end]) in present)

    def _found(self, every: Words) -> Iterator[tuple[int, Words]]:
        for at in (at for at, word in enumerate(every) if word in self._firsts):
            lengths = {*self._lengths.get(every[at : at + 1], ()), *self._lengths.get(every[at : at + 2], ())}
            yield from ((at, phrase) for length in lengths if (phrase := every[at : at + length]) in self.all)


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).lower()
