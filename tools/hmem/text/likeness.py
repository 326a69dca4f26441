"""Find duplicates and contradictions among entries, clause by clause and without a model."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from . import claims, clauses, loose, words
from .clauses import Clause, Side
from .comparison import MEASURES, Comparison, Kind, Verdict

# Bounds that keep the work linear: a clause meets only its likeliest partners, found through its rarer terms.
MOST_POSTINGS = 24
MOST_PARTNERS = 8


class Pair(NamedTuple):
    """Two statements that repeat or contradict each other. Only a certain duplicate is safe to merge unread."""

    kind: Kind
    certain: bool
    a: Side
    b: Side
    reason: str


def find_pairs(entries: Sequence[str]) -> list[Pair]:
    """Every pair within and across `entries`, in the order of the text."""
    units = [unit for index, entry in enumerate(entries) for unit in clauses.of(entry, index)]
    rarity = loose.Rarity(units)
    judged = [(verdict, a, b) for a, b in _candidates(units) if (verdict := _judge(a, b, rarity))]
    pairs = []
    # Between two entries, a stretch of text is reported once: for a contradiction first, then for its best match.
    reported: dict[tuple[int, int, int], set[int | None]] = defaultdict(set)
    for verdict, a, b in sorted(judged, key=lambda item: _precedence(item[0])):
        parts = [
            (reported[unit.side.entry, unit.whole, other.side.entry], unit.part) for unit, other in ((a, b), (b, a))
        ]
        if not any(taken and (part is None or part in taken or None in taken) for taken, part in parts):
            pairs.append(Pair(verdict.kind, verdict.certain, a.side, b.side, verdict.reason))
            for taken, part in parts:
                taken.add(part)
    return sorted(pairs, key=lambda pair: (pair.a.entry, pair.a.start, pair.b.entry, pair.b.start))


def may_disagree(a: str, b: str) -> bool:
    """Stricter than `find_pairs`, for texts said to be one fact: any two values of one kind that differ count."""
    mine, theirs = (claims.parse(words.read(text)) for text in (a, b))
    differ = Comparison(mine, theirs, frozenset(), frozenset()).clashing
    return bool(differ) or any(pair.kind == "contradiction" for pair in find_pairs([a, b]))


def _precedence(verdict: Verdict) -> tuple[bool, bool, float]:
    return verdict.strength < loose.WEAK, verdict.kind == "duplicate", -verdict.strength


def _candidates(units: list[Clause]) -> Iterator[tuple[Clause, Clause]]:
    postings: dict[str, list[int]] = defaultdict(list)
    for number, unit in enumerate(units):
        met: Counter[int] = Counter()
        for key in sorted({*unit.claim.keys, *unit.claim.values}):
            earlier = postings[key]
            for other in earlier[-MOST_POSTINGS:]:
                met[other] += 1 + MOST_POSTINGS // len(earlier)
            earlier.append(number)
        yield from ((units[other], unit) for other, _ in met.most_common(MOST_PARTNERS))


def _judge(a: Clause, b: Clause, rarity: loose.Rarity) -> Verdict | None:
    mine, theirs = a.claim.keys.keys(), b.claim.keys.keys()
    close = 4 * (len(mine & theirs) + 1) >= len(mine | theirs)
    if not (close or a.roots & b.roots or a.written & b.written) or a.side.overlaps(b.side) or are_twins(a, b):
        return None
    if a.side.entry == b.side.entry:
        return _within_entry(Comparison(a.claim, b.claim, frozenset(), frozenset()), a, b) if close else None
    comparison = Comparison(a.claim, b.claim, a.around, b.around)
    verdict = comparison.verdict() if close and comparison.common >= _least_in_common(a, b) else None
    return verdict or (None if _under_own_labels(a, b) else loose.verdict(a, b, comparison, rarity))


def _under_own_labels(a: Clause, b: Clause) -> bool:
    """Whether each of two neighbours opens with a label that the other's entry has no word of."""
    apart = a.label and b.label and b.around.isdisjoint(a.label) and a.around.isdisjoint(b.label)
    return bool(apart) and abs(a.side.entry - b.side.entry) == 1


def _within_entry(comparison: Comparison, a: Clause, b: Clause) -> Verdict | None:
    """An added word marks an exception: "Jobs get an hour. Nightly jobs get three." So do several other values."""
    values = sum(bool(term.slot) and key not in comparison.shared for key, term in a.claim.keys.items())
    if (a.part or b.part) and a.whole != b.whole:
        return None  # each takes its subject from the start of its own sentence
    if comparison.a.own or comparison.b.own or values > 1 or comparison.common < _least_in_common(a, b):
        return None
    verdict = comparison.verdict()
    denies = verdict and verdict.kind == "contradiction" and not comparison.clashing
    return None if denies and a.written != b.written else verdict


def _least_in_common(a: Clause, b: Clause) -> float:
    """A short clause proves little if it may take its subject from its entry's first, a label or a list."""
    differing = len(a.claim.keys.keys() ^ b.claim.keys.keys())
    if any(one.part and one.label and other.around.isdisjoint(one.label) for one, other in ((a, b), (b, a))):
        return 3
    if (a.part or b.part) and MEASURES.isdisjoint(a.claim.values.keys() & b.claim.values.keys()) and differing > 2:
        return 2.5
    return 2 if a.later and b.later else 1.5 if a.later or b.later else 0


def are_twins(a: Clause, b: Clause) -> bool:
    """Whether the clauses describe two things of one kind, under labels or in entries written to one pattern."""
    mine, theirs = set(a.label), set(b.label)
    if mine - theirs and theirs - mine and (mine & theirs or a.side.entry == b.side.entry):
        return True
    if a.side.entry == b.side.entry:
        return False
    values = [{key for key, term in clause.claim.keys.items() if term.slot} for clause in (a, b)]
    if min(len(values[0] - values[1]), len(values[1] - values[0])) >= 3:
        return True
    if not (set(a.opening[:3]) - set(b.opening[:6]) and set(b.opening[:3]) - set(a.opening[:6])):
        return False
    rest = a.around - a.claim.keys.keys(), b.around - b.claim.keys.keys()
    alike = len(rest[0] & rest[1])
    # Twins are written together, while a fact that is said again comes some entries later.
    together = abs(a.side.entry - b.side.entry) == 1 and alike >= 2
    one_form = (together or len(set(a.opening) & set(b.opening)) >= 2) and a.later and b.later
    return one_form or (alike >= 4 and 4 * alike >= min(map(len, rest)))
