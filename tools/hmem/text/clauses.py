"""Entries cut into the clauses that are compared, each with what it takes from the text around it."""

import re
from typing import NamedTuple

from . import claims, sentences, words
from .claims import Claim
from .vocabulary import STOP, detect, fold

MOST_TERMS = 60
ROOT = 4  # letters that two forms of a word, or two related languages, tend to share
_ITEM_NUMBER = re.compile(r"^\d{1,2}[.)] ")
_CLAUSE = re.compile(r"(?:`[^`\n]{1,300}`|\([^()\n]{1,120}\)|[^;；])+")
_PHRASE = re.compile(r"(?:`[^`\n]{1,300}`|\([^()\n]{1,120}\)|,(?=\d)|[^,，])+")
_LABEL = re.compile(r"([^:：\n]{1,48})(?::\s|：)")


class Side(NamedTuple):
    """Where one half of a pair stands: entries[entry][start:end] == text."""

    entry: int
    start: int
    end: int
    text: str

    def overlaps(self, other: "Side") -> bool:
        return self.entry == other.entry and self.start < other.end and other.start < self.end


class Clause(NamedTuple):
    side: Side
    claim: Claim
    whole: int  # where the clause starts, of which this may be only a part
    part: int | None  # where it starts, if so
    label: tuple[str, ...]  # the terms before its sentence's colon
    around: frozenset[str]  # every term of the entry
    opening: tuple[str, ...]  # the terms of the entry's first clause
    later: bool  # it comes after that one, and may take its subject from it
    roots: frozenset[str]
    written: frozenset[str]  # the lexicon drops dull words, and may cut one phrase in two ways


def of(entry: str, number: int = 0) -> list[Clause]:
    """The entry's clauses, and the comma-separated parts of those that pack several facts."""
    spoken = detect(entry)

    def parse(text: str) -> tuple[Claim, list[words.Word]]:
        read = words.read(_ITEM_NUMBER.sub("", text), spoken)
        return claims.parse(read), read

    found: list[tuple[Side, Claim, list[words.Word], int, int | None, tuple[str, ...]]] = []
    for span in sentences.split(entry):
        label = tuple(parse(named[1])[0].keys) if (named := _LABEL.match(span.text)) else ()
        for clause in _pieces(_CLAUSE, Side(number, span.start, span.end, span.text)):
            found.append((clause, *parse(clause.text), clause.start, None, label))
            phrases = _pieces(_PHRASE, clause)
            read = [(side, *parse(side.text), clause.start, side.start, label) for side in phrases if len(phrases) > 1]
            parts = [part for part in read if len(part[1].keys) >= 3]
            found += parts if len(parts) > 1 else []
    around = frozenset(key for _, claim, *_ in found for key in claim.keys)
    opening = tuple(found[0][1].keys)[:MOST_TERMS] if found else ()
    return [
        Clause(side, claim, whole, part, label, around, opening, side.start > found[0][0].start, *_roots(claim, read))
        for side, claim, read, whole, part, label in found
        if 0 < len(claim.keys) <= MOST_TERMS and len(claim.terms) <= 2 * MOST_TERMS
    ]


def _pieces(pattern: re.Pattern[str], side: Side) -> list[Side]:
    found = []
    for match in pattern.finditer(side.text):
        if text := match[0].strip():
            start = side.start + match.start() + match[0].index(text)
            found.append(Side(side.entry, start, start + len(text), text))
    return found


def _roots(claim: Claim, read: list[words.Word]) -> tuple[frozenset[str], frozenset[str]]:
    meant = {
        term.key[:ROOT] if term.key.isalpha() else term.key for term in claim.terms if term.weight and not term.slot
    }
    written, run = [], ""
    for word in read:
        telling = not any(meaning == STOP or meaning[0] in "@#" or "*" in meaning for meaning in word.meanings)
        run = run[-1:] + word.text if word.shape == "cjk" and telling else ""
        written += [run[at : at + 2] for at in range(len(run) - 1)]
        if word.shape == "word" and telling:
            written.append(fold(word.text)[:ROOT])
    return frozenset(meant), frozenset(written[:MOST_TERMS])
