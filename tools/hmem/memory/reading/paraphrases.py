"""Duplicates and contradictions in other words, found with the embedding model where there is one.

A model also finds "opens at 09:00" much like "opens at 11:00". So closeness in meaning only proposes a pair, and the
words decide whether it is about one subject, and of which kind it is.
"""

from collections.abc import Iterator, Sequence

from ...base.errors import Refused
from ...recall import embedding
from ...store.folder import Store
from ...text import clauses
from ...text.claims import Claim
from ...text.clauses import Clause
from ...text.comparison import Comparison
from ...text.likeness import Pair, are_twins
from ...text.vocabulary import detect

ALIKE = 0.67
"""The cosine for clauses that agree in every name, value and denial."""
NEAREST = 0.6
"""The cosine for two that stand some entries apart, each the other's closest in the whole memory."""
MULTILINGUAL_EXCESS = 0.12
"""How much closer a multilingual model finds everything."""
MOST_SHARED = 0.6
"""Of the shorter clause's terms. Above it, the few words that differ are the point."""
SHORTEST, LONGEST = 20, 400
MOST_CLAUSES = 600
"""The model takes milliseconds for each. Hermes's own files come first."""


def find(store: Store, texts: Sequence[str], known: Sequence[Pair]) -> Iterator[Pair]:
    """Pairs of clauses from two entries, of which neither is in a `known` pair."""
    try:
        model = embedding.load(store)
    except Refused:
        return  # `hmem status` says why
    if model is None:
        return
    found = [
        clause
        for entry, text in enumerate(texts)
        for clause in clauses.of(text, entry)
        if clause.part is None and SHORTEST <= len(clause.side.text.encode()) <= LONGEST
        if model.multilingual or _is_english(clause.side.text)
    ][:MOST_CLAUSES]
    if len(found) < 2:
        return
    vectors = model.embed([clause.side.text for clause in found])
    cosines = vectors @ vectors.T - MULTILINGUAL_EXCESS * model.multilingual
    cosines[range(len(found)), range(len(found))] = 0
    closest = cosines.argmax(axis=1)
    taken = [side for pair in known for side in (pair.a, pair.b)]
    for first, second in zip(*(cosines >= NEAREST).nonzero(), strict=True):
        a, b = found[first], found[second]
        if a.side.entry >= b.side.entry or any(a.side.overlaps(side) or b.side.overlaps(side) for side in taken):
            continue
        mutual = closest[first] == second and closest[second] == first
        if pair := (mutual and _far_apart(a, b)) or (cosines[first, second] >= ALIKE and _in_agreement(a, b)):
            taken += [a.side, b.side]
            yield pair


def _is_english(text: str) -> bool:
    return all(language.name == "en" for language in detect(text).values())


def _far_apart(a: Clause, b: Clause) -> Pair | None:
    """Look-alikes are written side by side, while a fact that is said again comes some entries later."""
    comparison = Comparison(a.claim, b.claim, a.around, b.around)
    if b.side.entry - a.side.entry < 2 or are_twins(a, b) or comparison.scopes_differ() or comparison.labels_differ():
        return None
    places = comparison.a.places() & comparison.b.places()
    if places - {"start"} or (places and not _reworded(a.claim, b.claim)):
        return None
    if comparison.clashing:
        return Pair("contradiction", False, a.side, b.side, "same subject, another value")
    return Pair("duplicate", False, a.side, b.side, "the same meaning in other words")


def _in_agreement(first: Clause, second: Clause) -> Pair | None:
    a, b = first.claim, second.claim
    denials = [any(term.negated for term in claim.terms) for claim in (a, b)]
    mine, theirs = a.values | a.scopes, b.values | b.scopes
    clashes = any(mine[slot] != theirs[slot] for slot in mine.keys() & theirs.keys())
    particular = _particulars(a) | _particulars(b) <= a.keys.keys() & b.keys.keys()
    if _reworded(a, b) and denials[0] == denials[1] and not clashes and particular:
        return Pair("duplicate", False, first.side, second.side, "the same meaning in other words")
    return None


def _reworded(a: Claim, b: Claim) -> bool:
    return len(a.keys.keys() & b.keys.keys()) <= MOST_SHARED * min(len(a.keys), len(b.keys))


def _particulars(claim: Claim) -> set[str]:
    return {key for key, term in claim.keys.items() if term.named or any(map(str.isdigit, key))}
