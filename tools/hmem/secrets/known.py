"""Find values that are known to be secret, in time that does not depend on how many are known."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

_HEAD = 4
_FEW = 64
"""Up to this many values, one search for each is quicker than one pass for all."""


class Known:
    """Values, each with the subject that says what it is for."""

    def __init__(self, subjects: Iterable[tuple[str, str]] = ()) -> None:
        self.subjects: dict[str, str] = {}
        self._lengths: dict[str, set[int]] = {}
        self._headless: list[str] = []
        for value, subject in subjects:
            self.add(value, subject)

    def add(self, value: str, subject: str) -> None:
        if value and value not in self.subjects:
            self.subjects[value] = subject
            if len(value) < _HEAD:
                self._headless.append(value)
            else:
                self._lengths.setdefault(value[:_HEAD], set()).add(len(value))

    def places(self, text: str) -> Iterator[tuple[int, str]]:
        """Where each value starts, in order."""
        found = sorted(self._occurrences(text))
        # Values that run into each other are no part of a longer word.
        joined = {one for a, b in pairwise(found) if a[0] < b[0] < a[0] + len(a[1]) for one in (a, b)}
        return (one for one in found if one in joined or _stands_alone(text, *one))

    def _occurrences(self, text: str) -> Iterator[tuple[int, str]]:
        few = len(self.subjects) <= _FEW
        for value in self.subjects if few else self._headless:
            at = -len(value)
            while (at := text.find(value, at + len(value))) >= 0:
                yield at, value
        for at in () if few else range(len(text) - _HEAD + 1):
            for length in self._lengths.get(text[at : at + _HEAD], ()):
                if (value := text[at : at + length]) in self.subjects:
                    yield at, value


def _stands_alone(text: str, at: int, value: str) -> bool:
    """A word is not found inside a longer word, nor a number inside a longer number, a date or an address."""
    before, after = text[max(at - 2, 0) : at], text[at + len(value) : at + len(value) + 2]
    if value.isdecimal():
        return not (re.search(r"\d[.:-]?$", before) or re.match(r"[.:-]?\d", after))
    kin = "[A-Za-z]" if value.isalpha() else "[A-Za-z0-9]" if len(value) < 6 else ""
    return not (kin and re.search(kin, before[-1:] + after[:1]))
