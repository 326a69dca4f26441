"""A note cut into the pieces that are searched and shown."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..store.credentials import Credentials
from ..store.note import Note
from . import transcripts

LONGEST = 700
SHORTEST = 200
"""A paragraph under this size is joined to the next one in its section."""
_HEADING = re.compile(r"#{1,6} +(.*)")
_SEAMS = (r"\n", r"[.!?] |[。！？]", r"[,;] |[，；、]", r"\s")


class Passage(NamedTuple):
    text: str
    about: str = ""
    """The note's title and tags, and the heading above the text."""
    turn: str = ""
    """The turn's id, in a transcript."""
    speaker: str = ""
    time: str = ""


def split(note: Note, credentials: Credentials) -> list[Passage]:
    """Secrets are masked first, as one may span a cut. A note with no body is one empty passage."""
    if note.tier == transcripts.TIER:
        turns = transcripts.masked(transcripts.turns_of(note), credentials)
        return [Passage(text, "", turn.id, turn.speaker, turn.time) for turn in turns for text in _cut(turn.text)]
    tags = note.meta.get("tags") or []
    names = [note.title, note.get("label"), note.get("description"), *(tags if isinstance(tags, list) else [tags])]
    about = " ".join(" ".join(map(str, names)).split())
    # Together, since a title may be what says that the body is a password.
    about, _, body = credentials.mask(f"{about}\n\n{note.text}").partition("\n\n")
    about = about[:LONGEST]
    found = [Passage(text, f"{about} {heading}") for heading, block in _blocks(body) for text in _cut(block)]
    return found or [Passage("", about)]


def _blocks(text: str) -> Iterator[tuple[str, str]]:
    """Paragraphs with the heading that each stands under. A short note stays whole."""
    if len(text) <= LONGEST:
        yield "", text
        return
    heading = held = ""
    for paragraph in re.split(r"\n[ \t]*\n|\n§\n|\n(?=#{1,6} )", text):
        opens = _HEADING.match(paragraph.lstrip("\n"))
        if held and (opens or len(held) >= SHORTEST):
            yield heading, held
            held = ""
        heading = opens[1][:SHORTEST] if opens else heading
        held = f"{held}\n\n{paragraph}" if held else paragraph
    yield heading, held


def _cut(text: str) -> Iterator[str]:
    """Pieces of at most LONGEST characters, each ending at the best seam in its second half."""
    start = 0
    while len(text) - start > LONGEST:
        earliest, latest = start + LONGEST // 2, start + LONGEST
        seams = ([match.end() for match in re.finditer(seam, text[earliest:latest])] for seam in _SEAMS)
        end = next((earliest + ends[-1] for ends in seams if ends), latest)
        if piece := text[start:end].strip():
            yield piece
        start = end
    if piece := text[start:].strip():
        yield piece
