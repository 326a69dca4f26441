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
MOST_OWN = 1.5  # words that the other clause lacks, in the clause with fewer of them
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
    shared = max(rarity.of(a.roots & b.roots), rarity.of(a.written & b.written))
    if comparison.clashing:
        # Look-alikes are written side by side, so far from each other two values of any kind will do.
        any_kind = shared >= WITH_ANY_CLASH and abs(a.side.entry - b.side.entry) > 1
        any_kind = any_kind and min(comparison.a.weight([]), comparison.b.weight([])) <= MOST_OWN
        if shared >= WITH_CLASH and _covers(a, b) and _one_setting(a.claim, b.claim, comparison, any_kind):
            return Verdict("contradiction", False, "same subject, another value", WEAK - 1 / shared)
        return None
    places = comparison.a.places() & comparison.b.places()
    denied = (key for key in comparison.shared if a.claim.keys[key].negated and b.claim.keys[key].negated)
    # One long name is many pairs of characters.
    alone = ALONE if all(map(str.isascii, a.written & b.written)) else 2 * ALONE
    by_words = (shared >= alone and _covers(a, b)) or rarity.of(filter(str.isascii, denied)) >= BOTH_DENY
    if (by_words and not places) or (places <= {"start"} and _share_a_figure(a, b, comparison.shared, rarity)):
        return Verdict("duplicate", False, "the same statement twice", WEAK - 1 / (shared + 1))
    return None


def _covers(a: Clause, b: Clause) -> bool:
    """Whether the clauses are of like length, and share much of the shorter."""
    shorter, longer = sorted(len(clause.claim.keys) for clause in (a, b))
    return longer <= MOST_LONGER * shorter and any(
        mine & theirs and len(mine & theirs) >= LEAST_COVER * min(len(mine), len(theirs))
        for mine, theirs in ((a.roots, b.roots), (a.written, b.written))
    )


def _share_a_figure(a: Clause, b: Clause, shared: set[str], rarity: Rarity) -> bool:
    """One that no other clause has, and a word for what it measures."""
    if any(sum(term.slot in FIGURES for term in clause.claim.terms) > 3 for clause in (a, b)):
        return False  # a list holds some figure by chance
    terms = [a.claim.keys[key] for key in shared]
    figures = (term.key for term in terms if term.slot in FIGURES and not _is_digit(term.key))
    meant = (term.key for term in terms if not (term.slot or term.scope) and len(term.key) > 1)
    topical = max(rarity.of(meant), rarity.of(key for key in a.written & b.written if len(key) > 1))
    return topical >= WITH_FIGURE and any(rarity.of([key]) == 1 for key in figures)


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
