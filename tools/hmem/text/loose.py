"""A second look at clauses whose wording is too far apart to compare term by term.

What ties them together is something that the rest of the memory does not say: one figure, or several rare words.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

from .claims import Claim
from .clauses import Clause
from .comparison import MEASURES, Comparison, Verdict

FIGURES = MEASURES | {"number", "rate"}
# How much rare wording two clauses must share.
WITH_FIGURE = 0.65  # beside one figure
WITH_CLASH, WITH_ANY_CLASH = 1.35, 1.6  # beside two measures that differ, and any two values
BOTH_DENY = 2.0  # in what both forbid
ALONE = 3.3
WEAK = -5.0  # every strength given here is under it
MOST_LONGER = 2.5  # times the terms of the shorter clause
LEAST_COVER = 0.5  # of the shorter clause's words


class Rarity:
    """A word or value weighs 1 if only two clauses have it, and less the more do."""

    def __init__(self, clauses: Sequence[Clause]) -> None:
        self._places: dict[str, set[tuple[int, int]]] = defaultdict(set)
        for clause in clauses:
            for key in (*clause.roots, *clause.written, *clause.claim.keys):
                self._places[key].add((clause.side.entry, clause.whole))

    def of(self, keys: Iterable[str]) -> float:
        return sum(2 / max(2, len(self._places[key])) for key in keys)


def verdict(a: Clause, b: Clause, comparison: Comparison, rarity: Rarity) -> Verdict | None:
    """Never certain, and weaker than any that a close comparison gives."""
    if comparison.scopes_differ() or comparison.labels_differ():
        return None
    common = (a.roots & b.roots, a.written & b.written)
    shared = max(map(rarity.of, common))
    sizes = (min(len(a.roots), len(b.roots)), min(len(a.written), len(b.written)))
    covers = any(size and len(keys) >= LEAST_COVER * size for keys, size in zip(common, sizes, strict=True))
    shorter, longer = sorted(len(clause.claim.keys) for clause in (a, b))
    covers = covers and longer <= MOST_LONGER * shorter
    if comparison.clashing:
        # Look-alikes are written side by side, so far from each other two values of any kind will do.
        any_kind = shared >= WITH_ANY_CLASH and abs(a.side.entry - b.side.entry) > 1
        if covers and shared >= WITH_CLASH and _one_setting(a.claim, b.claim, comparison, any_kind):
            return Verdict("contradiction", False, "same subject, another value", WEAK - 1 / shared)
        return None
    figures = [key for key in comparison.shared if a.claim.keys[key].slot in FIGURES and not _is_digit(key)]
    meant = [key for key in comparison.shared if not a.claim.keys[key].slot]
    listing = any(sum(term.slot in FIGURES for term in clause.claim.terms) > 3 for clause in (a, b))
    by_figure = any(rarity.of([key]) == 1 for key in figures) and not listing
    topical = max(rarity.of(key for key in keys if "/" not in key and len(key) > 1) for keys in (meant, common[1]))
    by_figure = by_figure and topical >= WITH_FIGURE
    places = comparison.a.places() & comparison.b.places()
    denied = [key for key in comparison.shared if a.claim.keys[key].negated and b.claim.keys[key].negated]
    # One long name is many pairs of characters.
    by_words = (covers and shared >= ALONE * (1 if all(map(str.isascii, common[1])) else 2)) or rarity.of(
        key for key in denied if key.isascii()
    ) >= BOTH_DENY
    if (by_figure and places <= {"start"}) or (by_words and not places):
        return Verdict("duplicate", False, "the same statement twice", WEAK - 1 / (shared + len(figures)))
    return None


def _one_setting(a: Claim, b: Claim, comparison: Comparison, any_kind: bool) -> bool:
    """Whether the values that differ are of one kind, and nothing else tells the subjects apart."""
    if comparison.subjects_differ() or comparison.allows_several():
        return False
    if any(len(claim.values[slot]) > 1 for claim in (a, b) for slot in comparison.clashing):
        return False  # which of several numbers answers the other's is a guess
    return any_kind or not (MEASURES | {"day"}).isdisjoint(comparison.clashing) or bool(_counted(a) & _counted(b))


def _is_digit(key: str) -> bool:
    """Small bare numbers turn up everywhere."""
    return key[:-1] == "number="


def _counted(claim: Claim) -> set[str]:
    return {unit.key for term, unit in pairwise(claim.terms) if term.slot == "number" and unit.joined}
