"""A note cut into the pieces that are searched and shown."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..hermes import memory_files
from ..store import facts, moved, verdicts
from ..store.credentials import Credentials
from ..store.kinds import Kind
from ..store.note import Note
from . import transcripts

LONGEST = 700
LONGEST_TURN = 8000
"""A turn stays whole as far as it can, so that its neighbours in the index are the turns around it."""
SHORTEST = 200
"""A paragraph under this size is joined to the next one in its section."""
_HEADING = re.compile(r"#{1,6} +(.*)")
_DATED = re.compile(r"^#{1,6} +(\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01]))\b", re.MULTILINE)
_SEAMS = (r"\n", r"[.!?] |[。！？]", r"[,;] |[，；、]", r"\s")


class Passage(NamedTuple):
    text: str
    about: str = ""
    """The note's title and tags, and the heading above the text."""
    turn: str = ""
    """The id of the turn or the entry that it is part of."""
    speaker: str = ""
    time: str = ""
    """When the turn was said, or the day in a heading above the text."""
    fact: str = ""
    """The id that all wordings of an entry share."""
    until: str = ""
    cues: str = ""
    """A line for each."""


def split(note: Note, credentials: Credentials, held: Sequence[Passage] = ()) -> list[Passage]:
    """Secrets are masked first, as one may span a cut. A note with no body is one empty passage.

    `held` is what it gave last time.
    """
    if note.tier == transcripts.TIER:
        turns = transcripts.turns_of(note)
        return [one for turn in transcripts.masked(turns, credentials, _cleared(turns, held)) for one in _of(turn)]
    if note.kind == Kind.MEMORY:
        return _in_memory(note, credentials) or [Passage("")]
    names = [note.title, *note.aliases, note.get("label"), note.get("description"), *note.listed("tags")]
    names += [*note.listed("topic"), *note.listed("cues")]
    about = " ".join(" ".join(map(str, names)).split())
    # Together, since a title may be what says that the body is a password.
    about, _, body = credentials.mask(f"{about}\n\n{note.text}").partition("\n\n")
    about = about[:LONGEST]
    if note.kind == Kind.MOVED or (note.tier == "archive" and note.path.startswith(f"{moved.FOLDER}/")):
        return list(_entries(note, body, about, credentials)) or [Passage("", about)]
    fact = facts.of(credentials.home, body).id if note.kind in (Kind.DROPPED, Kind.QUOTED) else ""
    until = note.get("until") if note.kind == Kind.REMEMBERED else ""
    # In a group, "the user" of a fact is the member from whom it came.
    speaker = credentials.mask(note.get("speaker")) if note.kind == Kind.REMEMBERED else ""
    cues = "\n".join(cue for cue in note.listed("cues") if cue in about)
    found = [
        Passage(text, f"{about} {heading}", "", speaker, day, fact, until, cues)
        for heading, day, block in _blocks(body)
        for text in _cut(block)
    ]
    return found or [Passage("", about)]


def entry_id(note: Note, text: str) -> str:
    """What `replaces` takes for one statement of a note."""
    return f"{note.id}#{verdicts.key(text)[:6]}"


def _of(turn: transcripts.Turn) -> list[Passage]:
    return [Passage(text, "", turn.id, turn.speaker, turn.time) for text in _cut(turn.text, LONGEST_TURN)]


def _cleared(turns: Sequence[transcripts.Turn], held: Sequence[Passage]) -> int:
    """How many turns at the start came through masking unchanged. Looking for secrets is most of the cost of indexing.

    The last that matches is not counted, since its end may have changed.
    """
    written = ((at, passage) for at, turn in enumerate(turns) for passage in _of(turn))
    count = 0
    for before, (at, passage) in zip(held, written, strict=False):
        if passage != before:
            break
        count = at
    return count


def _in_memory(note: Note, credentials: Credentials) -> list[Passage]:
    """Nobody was asked about a doubtful value there, so it is masked too."""
    entries = [entry for entry in memory_files.parse(note.text) if not memory_files.is_index(entry)]
    passages = []
    for entry, masked in zip(entries, credentials.mask_all(entries), strict=True):
        fact = facts.of(credentials.home, entry)
        about = " ".join([fact.topic, *fact.cues])
        passages += [
            Passage(text, about, entry_id(note, entry), "", fact.first_day, fact.id, fact.until)
            for text in _cut(masked)
        ]
    return passages


def _entries(note: Note, body: str, title: str, credentials: Credentials) -> Iterator[Passage]:
    """Each moved entry is a fact of its own, and is found by its cues too."""
    for item in moved.items(body):
        fact = facts.of(credentials.home, item.text)
        about = " ".join([title, item.about, *fact.cues])
        for text in _cut(item.text):
            yield Passage(
                text,
                about,
                entry_id(note, item.text),
                time=item.day,
                fact=fact.id,
                until=fact.until,
                cues="\n".join(fact.cues),
            )


def _blocks(text: str) -> Iterator[tuple[str, str, str]]:
    """Paragraphs, with the heading that each stands under and the day that a heading above it names.

    A short note stays whole, unless it is dated in that way.
    """
    if len(text) <= LONGEST and not _DATED.search(text):
        yield "", "", text
        return
    heading = held = day = ""
    level = 0
    for paragraph in re.split(r"\n[ \t]*\n|\n§\n|\n(?=#{1,6} )", text):
        opens = _HEADING.match(paragraph := paragraph.lstrip("\n"))
        if held and (opens or len(held) >= SHORTEST):
            yield heading, day, held
            held = ""
        if opens:
            heading, depth = opens[1][:SHORTEST], opens[0].index(" ")
            if dated := _DATED.match(paragraph):
                day, level = dated[1], depth
            elif depth <= level:
                day = ""
            if dated and heading.strip() == day:
                paragraph = paragraph[opens.end() :].lstrip("\n")
        held = f"{held}\n\n{paragraph}" if held else paragraph
    yield heading, day, held


def _cut(text: str, longest: int = LONGEST) -> Iterator[str]:
    """Pieces of at most so many characters, each ending at the best seam in its second half."""
    start = 0
    while len(text) - start > longest:
        earliest, latest = start + longest // 2, start + longest
        seams = ([match.end() for match in re.finditer(seam, text[earliest:latest])] for seam in _SEAMS)
        end = next((earliest + ends[-1] for ends in seams if ends), latest)
        if piece := text[start:end].strip():
            yield piece
        start = end
    if piece := text[start:].strip():
        yield piece
