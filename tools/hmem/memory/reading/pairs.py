"""Duplicates and contradictions, within and across Hermes's files, SOUL.md and the notes that a prompt relies on."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from pathlib import Path

from ...base.decoding import MIB, read_text
from ...base.errors import HmemError
from ...secrets import finder
from ...store import catalog, verdicts
from ...store.folder import Store
from ...store.note import NOTE_LIMIT, REVIEWED_TIERS, Note
from ...store.verdicts import CONFLICT, FALSE_ALARM, Verdict
from ...text import likeness, sentences
from . import index_entry, paraphrases
from .memory import Passage, Reading
from .units import PASSING, units

# In a note that tidy wrote, headings and quotations only say where the text came from.
_CONTEXT = re.compile(r"^(?:#{1,6} |> ).*$", re.MULTILINE)
_PARAGRAPH = re.compile(r"\S.*(?:\n.*\S.*)*")
_START = attrgetter("start")


@dataclass(frozen=True)
class Text:
    """An entry of one of Hermes's files, or a paragraph of SOUL.md or a note."""

    path: Path
    line: int
    text: str
    tier: str
    """`host`, `soul`, or the note's tier."""
    passages: Sequence[Passage] = ()

    @cached_property
    def sentences(self) -> list[sentences.Span]:
        return sentences.split(self.text)


@dataclass(frozen=True)
class Side:
    within: Text
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.within.text[self.start : self.end]

    @property
    def passage(self) -> Passage | None:
        own = self.within.passages
        return own[bisect_right(own, self.start, key=_START) - 1] if own else None

    @property
    def is_passing(self) -> bool:
        if self.passage:
            return self.passage.role in PASSING
        parts = units(self.within.text)
        return parts[bisect_right(parts, self.start, key=_START) - 1].role in PASSING

    def widened(self) -> "Side":
        """From a clause to its sentence."""
        span = self.within.sentences[bisect_right(self.within.sentences, self.start, key=_START) - 1]
        return Side(self.within, span.start, max(span.end, self.end))


@dataclass(frozen=True)
class Pair:
    kind: str
    certain: bool
    reason: str
    sides: tuple[Side, Side]
    judged: bool = False

    @property
    def key(self) -> str:
        return verdicts.pair_key(side.text for side in self.sides)

    @property
    def passages(self) -> list[Passage]:
        return [side.passage for side in self.sides if side.passage]


def texts(reading: Reading) -> list[Text]:
    """All that is compared. A file that cannot be read is left to the audit to report."""
    found = _entries(reading)
    store = reading.store
    for path, tier in [(store.home.path / "SOUL.md", "soul"), *_relied_on(reading)]:
        try:
            text = read_text(path, MIB if tier == "soul" else NOTE_LIMIT)
            body = text if tier == "soul" else Note.parse(path.name, text, loosely=True).body
        except (HmemError, OSError):
            continue
        masked = finder.substitute(body, reading.credentials.find(body), _mask_keeping_lines)
        found += _paragraphs(path, masked, text.count("\n") - body.count("\n") + 1, tier)
    return found


def find(reading: Reading, among: Sequence[Text] | None = None) -> list[Pair]:
    """The conflicts that a judge named, and the pairs that the wording suggests and no judge has waved off."""
    # An index entry repeats the topics of the notes that it points to.
    compared = [one for one in among or texts(reading) if not _points(reading.store, one.text)]
    pairs = conflicts(reading)
    named = [pair.passages for pair in pairs]
    for found in alike(reading.store, [one.text for one in compared]):
        a, b = (Side(compared[side.entry], side.start, side.end) for side in (found.a, found.b))
        passing = a.is_passing + b.is_passing
        # Logs and steps echo lasting facts as a matter of course, and are reported for what they are.
        if passing == 2 or (passing and not found.certain):
            continue
        whole = (a.widened(), b.widened())
        pair = Pair(found.kind, found.certain, found.reason, (a, b) if whole[0] == whole[1] else whole)
        if reading.marks.get(pair.key) != Verdict(FALSE_ALARM) and pair.passages not in named:
            pairs.append(pair)
    return pairs


def conflicts(reading: Reading) -> list[Pair]:
    """Those that a judge named, for as long as both sides are in memory."""
    if not (named := [key.split(":") for key, verdict in reading.marks.items() if verdict.action == CONFLICT]):
        return []
    sides = {
        verdicts.key(passage.text): Side(one, passage.start, passage.end)
        for one in _entries(reading)
        for passage in one.passages
    }
    order = list(sides)
    standing = (sorted(keys, key=order.index) for keys in named if all(key in sides for key in keys))
    return [Pair("contradiction", True, "judged to conflict", (sides[a], sides[b]), judged=True) for a, b in standing]


def disputed(pairs: Sequence[Pair]) -> set[str]:
    """The ids of the passages that stay until somebody has said which side holds."""
    return {
        passage.id
        for pair in pairs
        if pair.kind == "contradiction" or not pair.certain
        for passage in pair.passages
        if pair.judged or not passage.verdict
    }


def alike(store: Store, texts: Sequence[str]) -> list[likeness.Pair]:
    """Every pair among the texts: by their words, then by their meaning."""
    pairs = likeness.find_pairs(texts)
    return [*pairs, *paraphrases.find(store, texts, pairs)]


def _entries(reading: Reading) -> list[Text]:
    return [
        Text(found.file.path, line, entry, "host", reading.entries[name, number])
        for name, found in reading.sources.items()
        for number, (entry, line) in enumerate(zip(found.entries, found.lines, strict=True), 1)
    ]


def _relied_on(reading: Reading) -> Iterator[tuple[Path, str]]:
    store = reading.store
    for card in catalog.cards(store, reading.viewer):
        approved = card.tier in REVIEWED_TIERS and card.status == "approved"
        if approved or (card.tier == "note" and card.source == "tidy"):
            yield store.folder / card.path, card.tier


def _paragraphs(path: Path, text: str, line: int, tier: str) -> Iterator[Text]:
    text, counted = _CONTEXT.sub("", text), 0
    for match in _PARAGRAPH.finditer(text):
        line, counted = line + text.count("\n", counted, match.start()), match.start()
        yield Text(path, line, match[0].rstrip(), tier)


def _mask_keeping_lines(secret: finder.Secret) -> str:
    return finder.MASK + "\n" * secret.value.count("\n")


def _points(store: Store, text: str) -> bool:
    return str(store.folder) in text or index_entry.parse(text) is not None
