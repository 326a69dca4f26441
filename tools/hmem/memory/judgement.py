"""What the model says of a fact as it saves it, by either tool."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

from ..base.errors import BadInput
from ..store.verdicts import ARCHIVE, KEEP, MOVE
from .reading import index_entry

FIELDS = ("verdict", "topic", "cues", "until")
"""What the guard adds to the tool, and takes off a call."""
MOST_CUES, LONGEST_CUE = 12, 40


@dataclass(frozen=True)
class Judgement:
    verdict: str = ""
    topic: str = ""
    cues: tuple[str, ...] = ()
    until: str = ""
    faults: tuple[str, ...] = ()
    """What was left out, and why. The entry is saved all the same."""


def judgement(given: Mapping[str, Any]) -> Judgement:
    taken: dict[str, Any] = {}
    faults = []
    for name, read in zip(FIELDS, (_verdict, _topic, cues_in, _until), strict=True):
        try:
            if given.get(name):
                taken[name] = read(given[name])
        except BadInput as error:
            faults.append(str(error))
    return Judgement(**taken, faults=tuple(faults))


def _verdict(value: object) -> str:
    verdict = str(value).strip().lower()
    if verdict not in (KEEP, MOVE, ARCHIVE):
        raise BadInput("`verdict` was left out: it must be keep, move or archive.")
    return verdict


def _topic(value: object) -> str:
    try:
        return index_entry.topic_name(str(value))
    except BadInput:
        raise BadInput(
            f"`topic` was left out: it must be words, of at most {index_entry.LONGEST_TOPIC} characters."
        ) from None


def cues_in(value: object) -> tuple[str, ...]:
    """Some models send a list as one string."""
    listed = value if isinstance(value, list) else re.split(r"[,;，、]", str(value))
    cues = (" ".join(str(cue).split()).strip("[]\"' ") for cue in listed)
    return tuple(dict.fromkeys(cue for cue in cues if 0 < len(cue) <= LONGEST_CUE))[:MOST_CUES]


def _until(value: object) -> str:
    try:
        return date.fromisoformat(str(value).strip().partition("T")[0]).isoformat()
    except ValueError:
        raise BadInput("`until` was left out: it must be a date such as 2031-05-17.") from None
