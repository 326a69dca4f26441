"""A name that nothing else has."""

import itertools
from collections.abc import Callable


def free_name(stem: str, is_taken: Callable[[str], object], ending: str = "") -> str:
    """The first of stem, stem-2, stem-3 and so on that is not taken, each with the ending."""
    stems = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    return next(itertools.filterfalse(is_taken, (one + ending for one in stems)))
