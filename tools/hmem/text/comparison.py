"""Decide whether two claims say the same thing, disagree, or only look alike.

Entries are compared clause by clause, within and across files. Times, amounts, units and common synonyms are brought
to one form first, so "5 pm on Fridays" matches "Friday at 17:00". What differs, and where, decides the rest: two
values for one subject contradict, unless both can hold (two languages spoken).

Clauses that are worded far apart still pair if they share a figure, or several words, that the rest of the memory
lacks. Entries written to one pattern, such as one for each of two servers, are taken to describe two things.

- Two languages meet only through numbers, times, names and the word lists.
- Two short sentences in different entries, such as "Owner is Ravi" and "Owner is Lotte", are taken to be about each
  entry's own subject.
- Each clause is compared with its 8 likeliest earlier partners, and a clause of over 60 terms only by its
  comma-separated parts.
"""

from typing import Literal, NamedTuple

from .claims import Claim, Term
from .vocabulary import concept

Kind = Literal["duplicate", "contradiction"]

ECHOED = 0.25  # what a word weighs when the other entry has it in another sentence
UNTRANSLATED = 0.2
# One person can like, speak or know several of these at once.
OPEN_SLOTS = frozenset(
    {"tongue", "language", "format", "channel", "framework", "code", "colour", "editor", "os", "payment"}
)
MEASURES = frozenset({"time", "duration", "money", "size", "percent", "degrees", "length", "weight"})
ORDERING = frozenset({"@toward", "@above", "@below"})
OPPOSITE_ORDERS = {frozenset({"@above"}), frozenset({"@below"})}
# Other scopes name a subject, as "express" does before "delivery".
QUALIFYING = frozenset({"bound", "edge", "range", "daytime", "days", "era"})
# The word for what a value measures adds nothing to the value.
QUANTITIES = {"degrees": "temperature", "money": "cost", "weight": "weight", "duration": "duration"}
PERIODS = {
    "period=hour": "duration=3600",
    "period=day": "duration=86400",
    "period=week": "duration=604800",
    "period=fortnight": "duration=1209600",
}
# A value of these kinds can name the subject, as in "room 4".
NAMING_SLOTS = frozenset({"number", "path", "address", "date", "code"})


class Verdict(NamedTuple):
    kind: Kind
    certain: bool
    reason: str
    strength: float


class _Half:
    """One claim, and the terms in it that the other lacks."""

    def __init__(self, claim: Claim, other: Claim, clashing: list[str], around_other: frozenset[str]) -> None:
        self.claim, self.clashing, self.around_other = claim, clashing, around_other
        self.translated = claim.languages != other.languages
        self.own: list[Term] = []
        self.near = 0.0  # the weight of terms that the other has in another form
        slots = {concept(slot) for slot in other.values}
        implied = {concept(QUANTITIES[slot]) for slot in claim.values if slot in QUANTITIES}
        for key, term in claim.keys.items():
            if key in other.keys or term.slot in clashing or key in implied:
                continue
            if (key in slots) or (term.slot and concept(term.slot) in other.keys.keys() - claim.keys.keys()):
                self.near += 0.5  # "database" and "Postgres"
            elif PERIODS.get(key) in other.keys or any(PERIODS.get(named) == key for named in other.keys):
                self.near += 1  # "hourly" and "every 60 minutes"
            elif term.negated and term.slot in other.values:
                self.near += 1  # "not long" and "brief"
            elif key in claim.roots and _has_relative(key, other.roots - claim.roots):
                self.near += term.weight
            else:
                self.own.append(term)

    def weight(self, without: list[Term]) -> float:
        return sum(term.weight * self._share(term) for term in self.own if term not in without)

    def _share(self, term: Term) -> float:
        if term.key in self.around_other or term.relation:
            return ECHOED
        if self.translated and term.foreign:
            return UNTRANSLATED
        return 0.4 if term.slot or term.scope or term.negated else 1

    def places(self) -> set[str]:
        """Where this claim has a word of its own that narrows its subject."""
        places: set[str] = set()
        after_own, previous = False, ""
        for index, term in enumerate(self.claim.terms):
            own = term in self.own and not (term.slot or term.relation or term.scope in QUALIFYING)
            own &= not (self.translated and term.foreign)
            if own and term.named and not term.linked and not (after_own and self.claim.terms[index - 1].named):
                places.update(("name", f"name after {previous}"))
            if own and term.joined and self.claim.terms[index - 1].slot == "number" and "number" in self.clashing:
                places.add("counted")
            if own and index == 0 and not term.linked:
                places.add("start")
            if term.owner and term in self.own and not (term.slot or term.linked) and term is not self.claim.terms[-1]:
                places.add(f"of {previous}")
            if not own and after_own and term.joined and not term.slot:
                places.add(f"before {term.key}")
            after_own, previous = own, previous if own else term.key
        return places

    def answers(self) -> dict[str, list[Term]]:
        """Each run of own terms that completes "is", "uses" or the like, by the term before it and by "end"."""
        found: dict[str, list[Term]] = {}
        run: list[Term] = []
        previous = ""
        for term in self.claim.terms:
            if term in self.own and term.relation:
                continue
            if term in self.own and not term.negated and not term.scope:
                if run or term.linked or (term.named and term is self.claim.terms[-1]):
                    run.append(term)
                    found[previous] = run
            else:
                run, previous = [], term.key
        return found | {"end": run} if run else found


class Comparison:
    """Two claims side by side; `around_a` and `around_b` are the terms of the entries that they stand in."""

    def __init__(self, a: Claim, b: Claim, around_a: frozenset[str], around_b: frozenset[str]) -> None:
        self.claims = a, b
        self.shared = shared = a.keys.keys() & b.keys.keys()
        self.clashing = [slot for slot in a.values if a.values[slot] - shared and b.values.get(slot, shared) - shared]
        self.a, self.b = _Half(a, b, self.clashing, around_b), _Half(b, a, self.clashing, around_a)
        self.common = sum(min(a.keys[key].weight, b.keys[key].weight) for key in shared) + max(self.a.near, self.b.near)

    def verdict(self) -> Verdict | None:
        if self.scopes_differ() or self.labels_differ():
            return None
        if self.subjects_differ():
            # A name that ends two like claims is no subject but the answer: "is hosted in Lyon".
            names = [term for term in self._rival_endings() if term.named and not (term.owner or term.negated)]
            asked = len(names) == 2 and self.common >= 2 and not self.allows_several()
            return self._contradiction("same subject, another answer", names) if asked else None
        if denial := self._denial():
            return None if self._is_exception(denial) else self._contradiction("one denies what the other says")
        if self.clashing:
            several = self.allows_several() and OPEN_SLOTS.issuperset(self.clashing)
            return None if several else self._contradiction("same subject, another value")
        mine, theirs = self.a.answers(), self.b.answers()
        if rivals := [(mine[place], theirs[place]) for place in mine if place in theirs]:
            return self._rivalry(*rivals[0])
        if names := self._rival_names():
            return self._contradiction("same subject, another answer", names)
        if self._reversed():
            return Verdict("contradiction", False, "the same terms, the other way round", self.common)
        if endings := self._rival_endings():
            # Never a duplicate; a conflict if one of them is a value that we know, as in "in English".
            known = sum(bool(term.slot) for term in endings) == 1 or (self.common >= 2 and self._both_placed())
            known = known and not self.allows_several()
            return self._contradiction("same subject, another answer", endings) if known else None
        return self._duplicate()

    def _rival_names(self) -> list[Term]:
        """The two names in "Ana leads the team" and "the team is led by Noor"."""
        if len(self.a.own) != 1 or len(self.b.own) != 1 or self.common < 2 or self.allows_several():
            return []
        for first, last in ((self.a, self.b), (self.b, self.a)):
            opens, closes = first.claim.terms[0], last.claim.terms[-1]
            if opens in first.own and opens.capital and closes in last.own and closes.named and closes.linked:
                return [opens, closes]
        return []

    def _rival_endings(self) -> list[Term]:
        """The last terms, if the claims are alike up to them and then part."""
        a, b = (claim.terms for claim in self.claims)
        parted = a[-1] in self.a.own and b[-1] in self.b.own and not self.a.translated
        return [a[-1], b[-1]] if parted and [term.key for term in a[:-1]] == [term.key for term in b[:-1]] else []

    def _both_placed(self) -> bool:
        return all(claim.terms[-1].placed for claim in self.claims)

    def _rivalry(self, mine: list[Term], theirs: list[Term]) -> Verdict | None:
        # "Is a FritzBox" and "is in the hall" answer different questions.
        names = all(term.named or term.slot for term in mine + theirs)
        short = max(len(mine), len(theirs)) <= 2 or not mine[0].key.isascii()
        asked = (
            self.common >= 2 or any(term.relation for term in self.claims[0].terms) or mine[0].named or theirs[0].named
        )
        if mine[0].slot and theirs[0].slot and mine[0].slot != theirs[0].slot:
            return None
        alike = names or (short and asked and mine[0].placed == theirs[0].placed)
        if not alike or self.allows_several() or not (mine[0].linked or theirs[0].linked):
            return None
        return self._contradiction("same subject, another answer", mine + theirs)

    def scopes_differ(self) -> bool:
        a, b = (claim.scopes for claim in self.claims)
        if any((scope in a) != (scope in b) for scope in ("who", "tense")):
            return True
        if self.clashing and ("days" in a) != ("days" in b) and "day" not in self.clashing:
            # "On weekdays" against "on Sundays".
            return any("day" in claim.values and "days" not in claim.scopes for claim in self.claims)
        return any(scope in b and not a[scope] & b[scope] for scope in a)

    def labels_differ(self) -> bool:
        """Whether a differing value names the subject, as in "room 4" and "room 5"."""
        return any(all(self._is_label(claim, slot) for claim in self.claims) for slot in self.clashing)

    def _is_label(self, claim: Claim, slot: str) -> bool:
        index = next(i for i, term in enumerate(claim.terms) if term.slot == slot and term.key not in self.shared)
        term = claim.terms[index]
        if term.linked or (index == len(claim.terms) - 1 and not term.topic):
            return False
        if slot in OPEN_SLOTS and any(
            later.slot in MEASURES.intersection(self.clashing) for later in claim.terms[index:]
        ):
            return True  # "the French course costs 90"
        port = "port" in claim.keys and not term.topic
        if slot == "number" and index and ("." in term.key or claim.terms[index - 1].slot or port):
            return False  # a version or a port
        if slot in NAMING_SLOTS:
            return index == 0 or (index == 1 and term.joined)
        return index == 0 and len(self.clashing) > 1

    def subjects_differ(self) -> bool:
        """Whether each claim has a word of its own in the same place, as in "photo backup" and "mail backup"."""
        places = self.a.places() & self.b.places()
        return bool(places - {"name"} if self.common >= 5 else places)

    def _denial(self) -> _Half | None:
        """The half that denies something which the other states."""
        a, b = ({key for key in self.shared if claim.keys[key].negated} for claim in self.claims)
        if a & b or not (a or b):
            return None
        flipped = list(self.claims[0].keys) == list(self.claims[1].keys) and a | b == self.shared
        if a and b and not (flipped or self._same_words()) and not all(self.claims[0].keys[key].slot for key in a | b):
            return None  # "keys never go in chat" and "chat must not hold keys" deny the same thing
        half, other = (self.a, self.b) if a else (self.b, self.a)
        denied = [term for term in half.claim.terms if term.negated and term.slot and term.key not in self.shared]
        return None if any(term.slot in other.claim.values for term in denied) else half

    def _is_exception(self, denial: _Half) -> bool:
        """Whether the denial covers a narrower case, as "never to main" does beside "to feature branches"."""
        other = self.b if denial is self.a else self.a
        narrower = [term for term in denial.own if term.negated and not (denial.translated and term.foreign)]
        return any(term.slot or term.named or term.scope for term in narrower) or bool(narrower and other.own)

    def allows_several(self) -> bool:
        return any("@many" in claim.grammar for claim in self.claims)

    def _contradiction(self, reason: str, rivals: list[Term] | None = None) -> Verdict | None:
        common = self.common
        less, more = sorted(half.weight(rivals or []) for half in (self.a, self.b))
        if common < 1 and (more or not self.clashing or OPEN_SLOTS.issuperset(self.clashing)):
            return None
        # Two prices or two times for one subject are telling enough to excuse some difference in wording.
        measured = not MEASURES.isdisjoint(self.clashing) and common >= 2
        if less > (0.5 if measured else 0.34) * common or less + more > (
            0.5 * common + 0.3 if rivals else 1.25 * common + 0.5
        ):
            return None
        certain = more < 1 and (not rivals or all(term.named for term in rivals))
        return Verdict("contradiction", certain, reason, common - less - more / 2 + 1)

    def _duplicate(self) -> Verdict | None:
        common = self.common
        less, more = sorted(half.weight([]) for half in (self.a, self.b))
        if common < 2 and (common < 1 or more > 0.5):
            return None
        if less > 0.5 * (common - 1) or less + more > 1.1 * common or (less and self._share_only_a_name()):
            return None
        a, b = ({key for key, term in claim.keys.items() if term.negated} for claim in self.claims)
        certain = not self.a.own and not self.b.own and (a <= b or b <= a)
        return Verdict("duplicate", certain, "the same statement twice", common - less - more / 2)

    def _share_only_a_name(self) -> bool:
        """Whether all that the claims share is one unbroken opening of unknown words, however long."""
        openings = [claim.terms[: len(self.shared)] for claim in self.claims]
        return all(
            term.key in self.shared and (term.joined or not at) and (term.named or not term.key.isascii())
            for terms in openings
            for at, term in enumerate(terms)
        )

    def _same_words(self) -> bool:
        return sorted(self.claims[0].wording) == sorted(self.claims[1].wording)

    def _reversed(self) -> bool:
        """Whether "before" became "after", or terms changed places around such a word, and nothing else changed."""
        a, b = self.claims
        if list(a.keys) == list(b.keys):
            return {frozenset(claim.grammar & ORDERING - {"@toward"}) for claim in self.claims} == OPPOSITE_ORDERS
        return bool(a.grammar & ORDERING) and self._same_words() and a.wording[0] == b.wording[0]


def _has_relative(root: str, others: set[str]) -> bool:
    """Whether one of the others is the same word in another form, or a compound of it."""
    for other in others:
        short, long = (root, other) if len(root) <= len(other) else (other, root)
        if long.startswith(short[:6]) or (4 < len(short) < len(long) - 3 and short in long):
            return True
    return False
