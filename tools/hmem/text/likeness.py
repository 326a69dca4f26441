"""Find duplicates and contradictions among entries, clause by clause and without a model."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from . import claims, sentences, words
from .claims import Claim
from .comparison import Comparison, Kind, Verdict
from .vocabulary import detect

# Bounds that keep the work linear: a clause meets only its likeliest partners, found through its rarer terms.
MOST_POSTINGS = 24
MOST_PARTNERS = 8
MOST_TERMS = 60
_ITEM_NUMBER = re.compile(r"^\d{1,2}[.)] ")
_CLAUSE = re.compile(r"(?:`[^`\n]{1,300}`|\([^()\n]{1,120}\)|[^;；])+")
_PHRASE = re.compile(r"(?:`[^`\n]{1,300}`|\([^()\n]{1,120}\)|,(?=\d)|[^,，])+")


class Side(NamedTuple):
    """Where one half of a pair stands: entries[entry][start:end] == text."""

    entry: int
    start: int
    end: int
    text: str


class Pair(NamedTuple):
    """Two statements that repeat or contradict each other. Only a certain duplicate is safe to merge unread."""

    kind: Kind
    certain: bool
    a: Side
    b: Side
    reason: str


class _Unit(NamedTuple):
    side: Side
    claim: Claim
    clause: int  # where its clause starts
    part: int | None  # where it starts, if it is only a part of that clause
    around: frozenset[str]  # every term of the entry
    heading: tuple[str, ...]  # the terms of the entry's first sentence, unless this is it


def find_pairs(entries: Sequence[str]) -> list[Pair]:
    """Every pair within and across `entries`, in the order of the text."""
    units = [unit for index, entry in enumerate(entries) for unit in _units(index, entry)]
    judged = [(verdict, a, b) for a, b in _candidates(units) if (verdict := _judge(a, b))]
    pairs = []
    # Between two entries, a stretch of text is reported once: for a contradiction first, then for its best match.
    reported: dict[tuple[int, int, int], set[int | None]] = defaultdict(set)
    for verdict, a, b in sorted(judged, key=lambda item: (item[0].kind == "duplicate", -item[0].strength)):
        parts = [
            (reported[unit.side.entry, unit.clause, other.side.entry], unit.part) for unit, other in ((a, b), (b, a))
        ]
        if not any(taken and (part is None or part in taken or None in taken) for taken, part in parts):
            pairs.append(Pair(verdict.kind, verdict.certain, a.side, b.side, verdict.reason))
            for taken, part in parts:
                taken.add(part)
    return sorted(pairs, key=lambda pair: (pair.a.entry, pair.a.start, pair.b.entry, pair.b.start))


def clauses(text: str) -> list[tuple[str, Claim]]:
    """What `find_pairs` would compare in this text."""
    return [(unit.side.text, unit.claim) for unit in _units(0, text)]


def _overlap(a: Side, b: Side) -> bool:
    return a.entry == b.entry and a.start < b.end and b.start < a.end


def _pieces(pattern: re.Pattern[str], side: Side) -> list[Side]:
    found = []
    for match in pattern.finditer(side.text):
        if text := match[0].strip():
            start = side.start + match.start() + match[0].index(text)
            found.append(Side(side.entry, start, start + len(text), text))
    return found


def _units(index: int, entry: str) -> list[_Unit]:
    """The entry's clauses, and the comma-separated parts of those that pack several facts."""
    spoken = detect(entry)

    def parse(side: Side) -> Claim:
        return claims.parse(words.read(_ITEM_NUMBER.sub("", side.text), spoken))

    parsed: list[tuple[Side, Claim, int, int | None]] = []
    for span in sentences.split(entry):
        for clause in _pieces(_CLAUSE, Side(index, span.start, span.end, span.text)):
            parsed.append((clause, parse(clause), clause.start, None))
            phrases = _pieces(_PHRASE, clause)
            parts = [(side, claim) for side in phrases if len(phrases) > 1 and len((claim := parse(side)).keys) >= 3]
            if len(parts) > 1:
                parsed += [(side, claim, clause.start, side.start) for side, claim in parts]
    around = frozenset(key for _, claim, _, _ in parsed for key in claim.keys)
    heading = tuple(parsed[0][1].keys)[:MOST_TERMS] if parsed else ()
    return [
        _Unit(side, claim, clause, part, around, heading if side.start > parsed[0][0].start else ())
        for side, claim, clause, part in parsed
        if 0 < len(claim.keys) <= MOST_TERMS and len(claim.terms) <= 2 * MOST_TERMS
    ]


def _candidates(units: list[_Unit]) -> Iterator[tuple[_Unit, _Unit]]:
    postings: dict[str, list[int]] = defaultdict(list)
    for number, unit in enumerate(units):
        met: Counter[int] = Counter()
        for key in sorted({*unit.claim.keys, *unit.claim.values}):
            earlier = postings[key]
            for other in earlier[-MOST_POSTINGS:]:
                met[other] += 1 + MOST_POSTINGS // len(earlier)
            earlier.append(number)
        yield from ((units[other], unit) for other, _ in met.most_common(MOST_PARTNERS))


def _judge(a: _Unit, b: _Unit) -> Verdict | None:
    mine, theirs = a.claim.keys.keys(), b.claim.keys.keys()
    if 4 * (len(mine & theirs) + 1) < len(mine | theirs) or _overlap(a.side, b.side):
        return None
    same_entry = a.side.entry == b.side.entry
    around = (frozenset(), frozenset()) if same_entry else (a.around, b.around)
    comparison = Comparison(a.claim, b.claim, *around)
    if comparison.common < _least_in_common(a, b):
        return None
    # Within one entry, an added word marks an exception: "Jobs get an hour. Nightly jobs get three."
    return (
        None if same_entry and (comparison.a.own or comparison.b.own) and comparison.clashing else comparison.verdict()
    )


def _least_in_common(a: _Unit, b: _Unit) -> float:
    """A later sentence may take its subject from its entry's first, so a short one proves little."""
    if not (a.heading and b.heading):
        return 1.5 if a.heading or b.heading else 0
    one_form = len(set(a.heading) & set(b.heading)) >= 2
    two_subjects = any(key not in b.around for key in a.heading[:2]) and any(
        key not in a.around for key in b.heading[:2]
    )
    return 4 if one_form and two_subjects else 2
