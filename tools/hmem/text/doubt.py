"""Grade the doubt that a sentence is a plain fact to look up.

Word lists miss rules worded as statements, and contradictions worded apart. The signs here are too faint to report,
but good enough to choose which fact leaves the prompt first. Under 1 is plain; 3 or more is very likely needed.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from . import claims, words
from .claims import Claim
from .comparison import MEASURES
from .evidence import gather
from .likeness import MOST_POSTINGS, MOST_TERMS, clauses

_READ_AT_MOST = 2000
_ROOT = 5  # letters that two forms of a word, or two related languages, tend to share
_RARE = 4  # clauses; a word in more of them is the trade's vocabulary, and names no subject
_DENIALS = frozenset({"@not", "@never", "@without", "@until"})
_HAN_RUN = re.compile("[\u3400-\u9fff]{2,}")


class _Clause(NamedTuple):
    owner: int
    claim: Claim
    roots: frozenset[str]


def binding(text: str, context: str = "") -> float:
    """Signs of an order, a limit, a permission, a wish, a danger or the machine's description."""
    evidence = gather(text, context)
    claim = claims.parse(words.read(text[:_READ_AT_MOST]))
    cued = evidence.weigh(hint=1.1, person=0.5, manner=0.5, condition=0.6, in_force=0.3, lasting=0.3, habit=0.15)
    machine = evidence.weigh(machine=1, tool=0.3)
    denies = not _DENIALS.isdisjoint(claim.grammar)
    bounds = "bound" in claim.scopes or "range" in claim.scopes
    # What one looks up is a name, a figure or a place. A sentence with none mostly says how things are done.
    particulars = sum(term.named or bool(term.slot) for term in claim.terms)
    general = (0.9, 0.4, 0.15, 0)[min(particulars, 3)]
    return cued + machine + 1.3 * denies + 0.8 * bounds + 1.5 * ("approval" in claim.keys) + general


def rivalry(entries: Sequence[Sequence[str]]) -> list[float]:
    """For each sentence of each entry in turn: signs that another entry says something else on its subject."""
    texts = [(number, text) for number, entry in enumerate(entries) for text in entry]
    found = [
        _Clause(owner, claim, _roots(clause, claim))
        for owner, (_, text) in enumerate(texts)
        for clause, claim in clauses(text[:_READ_AT_MOST])
    ]
    postings: dict[str, list[_Clause]] = defaultdict(list)
    for clause in found:
        for key in (*clause.roots, *clause.claim.values):
            postings[key].append(clause)
    scores = [0.0] * len(texts)
    for clause in found:
        keys = (*clause.roots, *clause.claim.values)
        for other in {other for key in keys for other in postings[key][-MOST_POSTINGS:]}:
            if texts[other.owner][0] != texts[clause.owner][0]:
                shared = sum(1 if _is_rare(postings[root]) else 0.5 for root in _shared(clause.roots, other.roots))
                score = _rivals(clause, other, shared)
                for owner in (clause.owner, other.owner):
                    scores[owner] = max(scores[owner], score)
    return scores


def _is_rare(holders: list[_Clause]) -> bool:
    return len(holders) <= MOST_POSTINGS and len({clause.owner for clause in holders}) <= _RARE


def _roots(text: str, claim: Claim) -> frozenset[str]:
    named = {term.key[:_ROOT] if term.key.isalpha() else term.key for term in claim.terms if not term.slot}
    # The lexicon may cut one phrase in two ways, so the characters as written count too.
    written = {run[at : at + 2] for run in _HAN_RUN.findall(text) for at in range(len(run) - 1)}
    return frozenset(named | set(sorted(written)[:MOST_TERMS]))


def _shared(a: frozenset[str], b: frozenset[str]) -> frozenset[str]:
    """Common roots. A translated word is also there as its characters, and counts once."""
    both = a & b
    written = frozenset(filter(_HAN_RUN.fullmatch, both))
    return max(written, both - written, key=len)


def _rivals(a: _Clause, b: _Clause, shared: float) -> float:
    mine, theirs = a.claim.values, b.claim.values
    clashing = {slot for slot in mine.keys() & theirs.keys() if mine[slot] != theirs[slot]}
    if not shared:
        # Two languages may have no word in common, only the kind of value.
        translated = a.claim.languages != b.claim.languages
        return (1.0 if translated else 0.4) * bool(clashing & {*MEASURES, "day"})
    share = shared / min(len(a.roots), len(b.roots))
    weight = 1 if clashing - {"number"} else 0.8 if clashing or (mine and theirs) else 0.55
    return weight * (min(shared, 3) + 1.5 * share - 0.3)
