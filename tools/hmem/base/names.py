"""A name that nothing else has."""

from collections.abc import Callable


def free_name(stem: str, is_taken: Callable[[str], object], ending: str = "") -> str:
    """The first of stem, stem-2, stem-3 and so on that is not taken, each with the ending."""
    name, number = stem + ending, 1
    while is_taken(name):
        number += 1
        name = f"{stem}-{number}{ending}"
    return name
