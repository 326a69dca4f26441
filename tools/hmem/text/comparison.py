"""Decide whether two claims say the same thing, disagree, or only look alike."""

from dataclasses import dataclass
from typing import Literal

from .claims import Claim, Term

Kind = Literal["duplicate", "contradiction"]

ECHOED = 0.25  # what a word weighs when the other entry has it in another sentence
UNTRANSLATED = 0.3
SHORTEST_ROOT = 5
# One person or machine can have several of these at once, so two values disagree only after "is" or "uses".
OPEN_SLOTS = frozenset({"tongue", "language", "format", "channel", "framework", "code"})


@dataclass(frozen=True)
class Verdict:
    kind: Kind
    certain: bool
    reason: str
    strength: float


class Comparison:
    """Two claims side by side; `around_a` and `around_b` are the terms of the entries that they stand in."""

    def __init__(self, a: Claim, b: Claim, around_a: frozenset[str], around_b: frozenset[str]) -> None:
        self.a, self.b = a, b
        self.shared = a.keys.keys() & b.keys.keys()
        self.translated = a.languages != b.languages
        self.clashing = [
            slot
            for slot, keys in a.values.items()
            if keys - self.shared and b.values.get(slot, self.shared) - self.shared
        ]
        self.only_a, near_a = self._leftover(a, b)
        self.only_b, _ = self._leftover(b, a)
        self.common = sum(min(a.keys[key].weight, b.keys[key].weight) for key in self.shared) + near_a
        weights = self._weigh(self.only_a, around_b), self._weigh(self.only_b, around_a)
        self.less, self.more = sorted(weights)

    def _leftover(self, mine: Claim, other: Claim) -> tuple[list[Term], float]:
        """My terms that the other claim lacks, and the weight of those that it has in another form."""
        left, near = [], 0.0
        for key, term in mine.keys.items():
            if key in self.shared or term.slot in self.clashing:
                continue
            if key in other.values or term.slot in other.keys or _has_relative(term, other, self.shared):
                near += term.weight / 2 if key in other.values or term.slot else term.weight
            else:
                left.append(term)
        return left, near

    def _weigh(self, terms: list[Term], around_other: frozenset[str]) -> float:
        total = 0.0
        for term in terms:
            if term.key in around_other:
                total += term.weight * ECHOED
            elif self.translated and term.foreign:
                total += term.weight * UNTRANSLATED
            else:
                total += min(term.weight, 0.5 if term.slot or term.negated else 1)
        return total

    def verdict(self) -> Verdict | None:
        if self._scopes_differ() or self._labels_differ() or self._subjects_differ():
            return None
        if self._negated():
            return self._contradiction("one denies what the other says")
        if self.clashing:
            return self._contradiction("same subject, another value") if self._exclusive() else None
        if self._names_differ():
            return self._contradiction("same subject, another name") if self._exclusive() else None
        return self._duplicate()

    def _scopes_differ(self) -> bool:
        a, b = self.a.scopes, self.b.scopes
        return ("who" in a) != ("who" in b) or any(scope in b and not a[scope] & b[scope] for scope in a)

    def _labels_differ(self) -> bool:
        """Whether a differing value names the subject, as in "room 4" and "room 5"."""
        return any(all(_is_label(claim, slot, self.shared) for claim in (self.a, self.b)) for slot in self.clashing)

    def _subjects_differ(self) -> bool:
        """Whether each claim has a word of its own in the same place, as in "photo backup" and "mail backup"."""
        return bool(self._places(self.a, self.only_a) & self._places(self.b, self.only_b))

    def _places(self, claim: Claim, own: list[Term]) -> set[str]:
        keys = {term.key for term in own if not term.slot and not (self.translated and term.foreign)}
        places, run = set(), []
        for index, term in enumerate(claim.terms):
            if term.key in keys:
                run.append(term)
                if term.named and not term.linked:
                    places.add("name")
                if index == 0 and not term.linked:
                    places.add("start")
                continue
            if run and term.joined and not term.slot:
                places.add(f"before {term.key}")
            run = []
        return places

    def _negated(self) -> bool:
        pairs = [(self.a.keys[key].negated, self.b.keys[key].negated) for key in self.shared]
        if (True, True) in pairs:
            return False
        return any(a != b for a, b in pairs)

    def _names_differ(self) -> bool:
        return all(any(term.linked and not term.slot for term in own) for own in (self.only_a, self.only_b)) and all(
            claim.terms[-1] in own and not claim.terms[-1].negated
            for claim, own in ((self.a, self.only_a), (self.b, self.only_b))
        )

    def _exclusive(self) -> bool:
        """Whether the subject can have only one such value."""
        if "@many" in self.a.grammar | self.b.grammar and set(self.clashing) <= OPEN_SLOTS:
            return False
        return self.common > 0 or not self.more or not OPEN_SLOTS.issuperset(self.clashing)

    def _contradiction(self, reason: str) -> Verdict | None:
        common, less, more = self.common, self.less, self.more
        if not self.clashing and self._names_differ():
            less, more = max(0, less - 1), max(0, more - 1)
        if common < 1 and not (self.clashing and more == 0):
            return None
        if less > 0.34 * common or less + more > 1.25 * common + 0.5:
            return None
        return Verdict("contradiction", more < 1, reason, common - less - more / 2 + 1)

    def _duplicate(self) -> Verdict | None:
        common, less, more = self.common, self.less, self.more
        if common < 2 and (common < 1 or more > 0.5):
            return None
        if less > 0.45 * common or less + more > 1.1 * common:
            return None
        certain = more == 0 and not self.only_a and not self.only_b
        return Verdict("duplicate", certain, "the same statement in other words", common - less - more / 2)


def _has_relative(term: Term, other: Claim, shared: set[str]) -> bool:
    """Whether the other claim has the word in another form, or inside a compound."""
    if term.slot or term.scope or term.named or len(term.key) < SHORTEST_ROOT or not term.key.isalpha():
        return False
    return any(
        len(key) >= SHORTEST_ROOT and key.isalpha() and (key in term.key or term.key in key or key[:6] == term.key[:6])
        for key in other.keys
        if key not in shared
    )


def _is_label(claim: Claim, slot: str, shared: set[str]) -> bool:
    index = next(i for i, term in enumerate(claim.terms) if term.slot == slot and term.key not in shared)
    term = claim.terms[index]
    if term.linked or index == len(claim.terms) - 1 or claim.terms[index - 1].key == "port":
        return False
    return slot in ("number", "path", "address", "date", "code") and (index == 0 or (index == 1 and term.joined))
