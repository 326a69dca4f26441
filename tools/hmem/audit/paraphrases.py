"""Duplicates in other words, found with the embedding model where there is one.

A model also finds "opens at 09:00" much like "opens at 11:00". So a pair counts only if it is close in meaning while
far apart in wording, and agrees in every name, value and denial.
"""

from collections.abc import Iterator, Sequence

from ..base.errors import Refused
from ..recall import embedding
from ..store.folder import Store
from ..text import claims, sentences, words
from ..text.claims import Claim
from ..text.clauses import Side
from ..text.likeness import Pair
from ..text.vocabulary import detect

LEAST_COSINE = 0.67
MOST_SHARED = 0.6
"""Of the shorter sentence's terms. Above it, the few words that differ are the point."""
SHORTEST, LONGEST = 20, 400
MOST_SENTENCES = 600
"""The model takes milliseconds for each. Hermes's own files come first."""


def find(store: Store, texts: Sequence[str], known: Sequence[Pair]) -> Iterator[Pair]:
    """Pairs of sentences from two entries between which `known` has nothing."""
    try:
        model = embedding.load(store)
    except Refused:
        return  # `hmem status` says why
    if model is None:
        return
    sides = [
        Side(entry, span.start, span.end, span.text)
        for entry, text in enumerate(texts)
        for span in sentences.split(text)
        if SHORTEST <= len(span.text.encode()) <= LONGEST and (model.multilingual or _is_english(span.text))
    ][:MOST_SENTENCES]
    if len(sides) < 2:
        return
    vectors = model.embed([side.text for side in sides])
    paired = {frozenset((pair.a.entry, pair.b.entry)) for pair in known}
    for first, second in zip(*(vectors @ vectors.T >= LEAST_COSINE).nonzero(), strict=True):
        a, b = sides[first], sides[second]
        if a.entry < b.entry and (entries := frozenset((a.entry, b.entry))) not in paired and _agree(a.text, b.text):
            paired.add(entries)
            yield Pair("duplicate", False, a, b, "the same meaning in other words")


def _is_english(text: str) -> bool:
    return all(language.name == "en" for language in detect(text).values())


def _agree(first: str, second: str) -> bool:
    a, b = (claims.parse(words.read(text)) for text in (first, second))
    shared = a.keys.keys() & b.keys.keys()
    if len(shared) > MOST_SHARED * min(len(a.keys), len(b.keys)):
        return False
    denials = [any(term.negated for term in claim.terms) for claim in (a, b)]
    mine, theirs = a.values | a.scopes, b.values | b.scopes
    clashes = any(mine[slot] != theirs[slot] for slot in mine.keys() & theirs.keys())
    return denials[0] == denials[1] and not clashes and _particulars(a) | _particulars(b) <= shared


def _particulars(claim: Claim) -> set[str]:
    return {key for key, term in claim.keys.items() if term.named or any(map(str.isdigit, key))}
