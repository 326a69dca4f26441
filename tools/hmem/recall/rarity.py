"""How much a word says, and which passages are worth a closer look when the words say little."""

from collections.abc import Iterable
from math import log

SMALL_STORE = 30
"""Passages added to every count: among a handful, no word would look rare."""
MANY = 250
"""A word in more passages than this puts forward only some of them, which bounds the cost of a query."""


def rarity(count: float, among: int) -> float:
    return log(1 + (among - count + 0.5) / (count + 0.5))


def newest_holding_most(matches: Iterable[set[int]]) -> set[int]:
    """All the keys of each rare word; of each common one, the newest of those that have most of the others too."""
    ordered = sorted(matches, key=len)
    pool: set[int] = set().union(*(keys for keys in ordered if len(keys) <= MANY))
    common = [keys for keys in ordered if len(keys) > MANY]
    for first in range(min(len(common), 3)):
        keys = common[first]
        for other in common[first + 1 :]:
            if len(narrower := keys & other) < MANY:
                pool |= narrower
            else:
                keys = narrower
        pool.update(sorted(keys)[-MANY:])
    return pool
