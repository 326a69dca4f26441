"""Grade the doubt that a sentence is a plain fact to look up.

Word lists miss rules worded as statements, and contradictions worded apart. The signs here are too faint to report,
but good enough to choose which fact leaves the prompt first. Under 1 is plain; 3 or more is very likely needed.
"""

from collections import defaultdict
from collections.abc import Sequence

from . import claims, clauses, words
from .claims import DENIALS, Claim
from .clauses import Clause
from .comparison import MEASURES
from .evidence import gather
from .likeness import MOST_POSTINGS
from .vocabulary import concept

_READ_AT_MOST = 2000
_RARE = 4  # clauses; a word in more of them is the trade's vocabulary, and names no subject


def binding(text: str, context: str = "") -> float:
    """Signs of an order, a limit, a permission, a wish, a danger or the machine's description."""
    evidence = gather(text, context)
    claim = claims.parse(words.read(text[:_READ_AT_MOST]))
    cued = evidence.weigh(hint=1.2, faint_hint=0.6, person=0.4, manner=0.4, condition=0.5, lasting=0.2, habit=0.1)
    machine = evidence.weigh(machine=1, tool=0.3)
    denies = not DENIALS.isdisjoint(claim.grammar)
    bounds = "bound" in claim.scopes or "range" in claim.scopes
    # What one looks up is a name, a figure or a place. A sentence with none mostly says how things are done.
    particulars = sum(term.named or bool(term.slot) for term in claim.terms)
    general = (0.9, 0.4, 0.15, 0)[min(particulars, 3)]
    return cued + machine + 1.3 * denies + 0.8 * bounds + 1.5 * (concept("approval") in claim.keys) + general


def rivalry(entries: Sequence[Sequence[str]]) -> list[float]:
    """For each sentence of each entry in turn: signs that another entry says something else on its subject."""
    texts = [(number, text) for number, entry in enumerate(entries) for text in entry]
    found = [clause for at, (_, text) in enumerate(texts) for clause in clauses.of(text[:_READ_AT_MOST], at)]
    postings: dict[str, list[Clause]] = defaultdict(list)
    owners: dict[str, set[int]] = defaultdict(set)
    for clause in found:
        for key in clause.roots | clause.written:
            owners[key].add(clause.side.entry)

    def weigh(keys: frozenset[str]) -> float:
        return sum(1 if len(owners[key]) <= _RARE else 0.5 for key in keys)

    scores = [0.0] * len(texts)
    for clause in found:
        keys = {*clause.roots, *clause.written, *clause.claim.values}
        for other in {other.side: other for key in keys for other in postings[key][-MOST_POSTINGS:]}.values():
            if texts[other.side.entry][0] != texts[clause.side.entry][0]:
                shared = max(weigh(clause.roots & other.roots), weigh(clause.written & other.written))
                score = _rivals(clause, other, shared)
                for owner in (clause.side.entry, other.side.entry):
                    scores[owner] = max(scores[owner], score)
        for key in keys:
            postings[key].append(clause)
    return scores


def _rivals(a: Clause, b: Clause, shared: float) -> float:
    mine, theirs = a.claim.values, b.claim.values
    clashing = {slot for slot in mine.keys() & theirs.keys() if mine[slot] != theirs[slot]}
    if not shared:
        # Two languages may have no word in common, only the kind of value.
        translated = a.claim.languages != b.claim.languages
        return (1.0 if translated else 0.4) * bool(clashing & {*MEASURES, "day"})
    share = min(1, shared / max(1, min(len(a.roots), len(b.roots))))
    return _difference(a.claim, b.claim, clashing) * (min(shared, 3) + 1.5 * share - 0.3)


def _difference(a: Claim, b: Claim, clashing: set[str]) -> float:
    """How plainly two claims would disagree, were they on one subject."""
    if clashing:
        return 0.8 if clashing == {"number"} else 1
    if DENIALS.isdisjoint(a.grammar) != DENIALS.isdisjoint(b.grammar):
        return 0.7
    if a.values.keys() & b.values.keys():
        return 0.3
    own = (
        any((term.named or term.slot) and key not in other.keys for key, term in claim.keys.items())
        for claim, other in ((a, b), (b, a))
    )
    return 0.7 if all(own) else 0.55
