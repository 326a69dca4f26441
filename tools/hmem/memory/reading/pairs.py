"""Duplicates and contradictions, within and across Hermes's files, SOUL.md and the notes that a prompt relies on."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...base.decoding import MIB, read_text
from ...base.errors import HmemError
from ...secrets import finder
from ...store import catalog, verdicts
from ...store.folder import Store
from ...store.kinds import REVIEWED_TIERS
from ...store.note import NOTE_LIMIT, Note
from ...store.verdicts import CONFLICT, FALSE_ALARM, Verdict
from ...text import hints
from . import index_entry
from .memory import Passage, Reading

# In a note that tidy wrote, headings and quotations only say where the text came from.
_CONTEXT = re.compile(r"^(?:#{1,6} |> ).*$", re.MULTILINE)
_PARAGRAPH = re.compile(r"\S.*(?:\n.*\S.*)*")


@dataclass(frozen=True)
class Paragraph:
    """An entry of one of Hermes's files, or a paragraph of SOUL.md or a note."""

    path: Path
    line: int
    text: str
    tier: str
    """`host`, `soul`, or the note's tier."""
    passages: Sequence[Passage] = ()
    """Only an entry has any."""


@dataclass(frozen=True)
class PairSide:
    within: Paragraph
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.within.text[self.start : self.end]

    @property
    def passage(self) -> Passage | None:
        own = self.within.passages
        return own[bisect_left(own, self.start, key=lambda passage: passage.start)] if own else None


@dataclass(frozen=True)
class Pair:
    kind: str
    certain: bool
    reason: str
    sides: tuple[PairSide, PairSide]
    judged: bool = False

    @property
    def key(self) -> str:
        return verdicts.pair_key(side.text for side in self.sides)

    @property
    def passages(self) -> list[Passage]:
        return [side.passage for side in self.sides if side.passage]


def paragraphs(reading: Reading) -> list[Paragraph]:
    """All that is compared. A file that cannot be read is left to the audit to report."""
    found = _entries(reading)
    store = reading.store
    for path, tier in [(store.home.path / "SOUL.md", "soul"), *_relied_on(reading)]:
        try:
            text = read_text(path, MIB if tier == "soul" else NOTE_LIMIT)
            body = text if tier == "soul" else Note.parse(path.name, text, loosely=True).body
        except (HmemError, OSError):
            continue
        masked = finder.substitute(body, reading.credentials.find(body), mask_keeping_lines)
        found += _split(path, masked, text.count("\n") - body.count("\n") + 1, tier)
    return found


def find(reading: Reading, among: Sequence[Paragraph] | None = None) -> list[Pair]:
    """The conflicts that a judge named, and the hinted pairs that no judge has called a false alarm."""
    # An index entry repeats the topics of the notes that it points to.
    compared = [one for one in among or paragraphs(reading) if not _points(reading.store, one.text)]
    pairs = conflicts(reading)
    named = {pair.key for pair in pairs}
    for found in hints.alike([one.text for one in compared]):
        first, second = (
            PairSide(compared[side.text_number], side.span.start, side.span.end) for side in (found.first, found.second)
        )
        pair = Pair(found.kind, found.certain, found.reason, (first, second))
        if pair.key not in named and reading.marks.get(pair.key) != Verdict(FALSE_ALARM):
            pairs.append(pair)
    return pairs


def conflicts(reading: Reading) -> list[Pair]:
    """Those that a judge named, for as long as both sides are in memory."""
    named = [key.split(":") for key, verdict in reading.marks.items() if verdict.action == CONFLICT]
    if not named:
        return []
    sides = {
        verdicts.key(passage.text): PairSide(entry, passage.start, passage.end)
        for entry in _entries(reading)
        for passage in entry.passages
    }
    order = list(sides)
    standing = (sorted(keys, key=order.index) for keys in named if all(key in sides for key in keys))
    return [Pair("contradiction", True, "judged to conflict", (sides[a], sides[b]), judged=True) for a, b in standing]


def _entries(reading: Reading) -> list[Paragraph]:
    return [
        Paragraph(found.file.path, line, entry, "host", reading.entries[name, number])
        for name, found in reading.sources.items()
        for number, (entry, line) in enumerate(zip(found.entries, found.lines, strict=True), 1)
    ]


def _relied_on(reading: Reading) -> Iterator[tuple[Path, str]]:
    store = reading.store
    for card in catalog.cards(store, reading.viewer):
        approved = card.tier in REVIEWED_TIERS and card.status == "approved"
        if approved or (card.tier == "note" and card.source == "tidy"):
            yield store.folder / card.path, card.tier


def _split(path: Path, text: str, line: int, tier: str) -> Iterator[Paragraph]:
    text, counted = _CONTEXT.sub("", text), 0
    for match in _PARAGRAPH.finditer(text):
        line += text.count("\n", counted, match.start())
        counted = match.start()
        yield Paragraph(path, line, match[0].rstrip(), tier)


def mask_keeping_lines(secret: finder.Secret) -> str:
    return finder.MASK + "\n" * secret.value.count("\n")


def _points(store: Store, text: str) -> bool:
    return str(store.folder) in text or index_entry.parse(text) is not None
