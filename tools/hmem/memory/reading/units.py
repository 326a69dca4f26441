"""An entry cut into the pieces that may move on their own, and what is left when some have."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from ...text import passages, sentences
from ...text.evidence import gather
from ...text.passages import Passage

PASSING = {"log": "archive", "debris": "archive", "procedure": "move"}
"""Roles that no prompt needs, and the action for each."""
NEED = ("debris", "log", "procedure", "fact", "environment", "preference", "rule")
LABEL = re.compile(r"([^\n:：;.!?。]{2,60})(?::\s|：)")


@dataclass(frozen=True)
class Piece:
    text: str
    role: str
    stays: bool


def units(entry: str) -> list[Passage]:
    """A lasting sentence that leans on the one before is tied to it, under the more needed role.

    So is a code block to what introduces it, and each row of a table to the rest.
    """
    return list(_units(entry))


# The guard reads the same entries at every save.
@lru_cache(maxsize=2048)
def _units(entry: str) -> tuple[Passage, ...]:
    tied: list[Passage] = []
    for passage in passages.read(entry):
        shown = passage.text.startswith(("```", "~~~"))
        row = bool(tied) and passage.text.startswith("|") and tied[-1].text.endswith("|")
        if tied and (shown or row or (passage.leans and passage.role not in PASSING)):
            last = tied.pop()
            steps = shown and last.role == "procedure"
            role = last.role if steps else max(last.role, passage.role, key=NEED.index)
            passage = replace(last, end=passage.end, text=entry[last.start : passage.end], role=role)
        tied.append(passage)
    return tuple(tied)


def label(text: str) -> str | None:
    """What a text opens with before a colon, as in "Sponsors: two reads at most"."""
    match = LABEL.match(text)
    return match[1].strip("*_# ") or None if match else None


def subject(text: str) -> str | None:
    """The label, unless it only marks a log, as a date or "Status" does."""
    if not (named := label(text)):
        return None
    last = named.rpartition(" > ")[2] + ":"
    return None if gather(last, text).passing > 0 or gather(text).opens_with("status") else named


def remainder(entry: str, pieces: list[Piece], limit: int) -> list[str]:
    """The entry without the pieces that leave; several entries if it is longer than Hermes will edit."""
    kept, position, gap = "", 0, ""
    for piece in pieces:
        start = entry.index(piece.text, position)
        space, position = entry[position:start], start + len(piece.text)
        gap = gap if "\n" in gap else space or gap
        if piece.stays:
            gap = gap if "\n" in gap or not kept.endswith(("。", "！", "？")) else space
            kept, gap = (kept + gap if kept else "") + piece.text, ""
    first = pieces[0]
    # "Transcripts: <steps>. Speakers are in capitals." must not lose its subject with the steps.
    if kept and not first.stays and first.role != "debris":
        named = subject(first.text)
        kept = f"{named}: {kept}" if named and not label(kept) else kept
    if len(kept) > limit:
        # A list stays with its heading, unless even that is too long.
        cut = ([unit] if len(unit.text) <= limit else sentences.split(unit.text) for unit in units(kept))
        return [part.text for parts in cut for part in parts]
    return [kept] if kept else []
