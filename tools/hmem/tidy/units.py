"""An entry cut into the pieces that may move on their own, and what is left when some have."""

from dataclasses import dataclass, replace

from ..text import passages, sentences
from ..text.passages import Passage
from . import shelf

PASSING = {"log": "archive", "debris": "archive", "procedure": "move"}
"""Roles that may always leave the prompt, and the action for each."""
NEED = ("debris", "log", "procedure", "fact", "environment", "preference", "rule")


@dataclass(frozen=True)
class Piece:
    text: str
    role: str
    stays: bool


def units(entry: str) -> list[Passage]:
    """A lasting sentence that leans on the one before is tied to it, under the more needed role.

    So is a code block to what introduces it, and each row of a table to the rest.
    """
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
    return tied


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
        subject = shelf.subject(first.text)
        kept = f"{subject}: {kept}" if subject and not shelf.label(kept) else kept
    if len(kept) > limit:
        # A list stays with its heading, unless even that is too long.
        cut = ([unit] if len(unit.text) <= limit else sentences.split(unit.text) for unit in units(kept))
        return [part.text for parts in cut for part in parts]
    return [kept] if kept else []
