"""Everything that the checks read, read once, with each secret masked before any check sees it."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ...base.decoding import MIB, read_text
from ...base.errors import BadInput, HmemError, explain
from ...hermes import memory_files
from ...secrets import finder
from ...secrets.finder import MASK
from ...store import catalog, history, note_cache, verdicts, watch
from ...store.card import Card
from ...store.note import NOTE_LIMIT
from ...text.sentences import split
from ..reading import pairs
from ..reading.memory import Reading
from ..reading.pairs import Paragraph
from .finding import WARNING, Finding, Place

LONGEST_QUOTE = 2000


class Leak(NamedTuple):
    place: Place
    holder: str
    """`host`, `soul`, `backup`, `note` or `database`."""
    sure: bool = True


class Survey:
    def __init__(self, reading: Reading) -> None:
        self.reading, self.credentials, self.viewer = reading, reading.credentials, reading.viewer
        self.store, self.home = reading.store, reading.store.home
        self.files = reading.files
        self.paragraphs = pairs.paragraphs(reading)
        self.leaks: list[Leak] = []
        self.unreadable: list[Finding] = []
        self._cards: list[Card] = []
        self.backed_up: set[str] = set()
        for file in self.files.values():
            self.leaks += self._leaks_in(self.name(file.path), file.text, "host")
        if (soul := self.home.path / "SOUL.md").exists():
            self._read_other(soul, "soul")
        for backup in memory_files.backups(self.home):
            self._read_other(backup, "backup")
        self._read_notes()

    @cached_property
    def observed(self) -> list[history.Record]:
        """What Hermes or an editor did to the two files and nobody undid, newest first."""
        if not (self.store.state / "history").is_dir():
            return []
        recorded = [change for change, undone in history.standing(self.store) if not undone]
        changes = (watch.unrecorded(self.store), *recorded)
        return [change for change in changes if change and change.kind == history.OBSERVED]

    def place(self, paragraph: Paragraph, start: int, end: int) -> Place:
        line = paragraph.line + paragraph.text.count("\n", 0, start)
        return Place(self.name(paragraph.path), line, self.reading.shown(paragraph.text[start:end])[:LONGEST_QUOTE])

    def name(self, path: Path) -> str:
        return path.relative_to(self.home.path).as_posix() if path.is_relative_to(self.home.path) else str(path)

    def cannot_read(self, path: Path, error: HmemError | OSError) -> None:
        cause = self.credentials.mask(explain(error) if isinstance(error, OSError) else str(error))
        remedy = "Repair the file, then audit again: it was not fully checked."
        self.unreadable.append(Finding("encoding", WARNING, cause, remedy, [Place(self.name(path))]))

    def _read_other(self, path: Path, holder: str) -> None:
        try:
            text = read_text(path, MIB)
        except (HmemError, OSError) as error:
            self.cannot_read(path, error)
            return
        self.leaks += self._leaks_in(self.name(path), text, holder)
        if holder == "backup":
            self.backed_up.update(memory_files.parse(finder.substitute(text, self.credentials.find(text))))

    def _leaks_in(self, name: str, text: str, holder: str) -> Iterator[Leak]:
        """Each secret value, where it first stands. Doubtful ones count only in Hermes's two files."""
        found = self.credentials.find(text)
        if not found:
            return
        firsts: dict[str, tuple[int, bool]] = {}
        counted, line = 0, 1
        for secret in found:
            line += text.count("\n", counted, secret.start)
            counted = secret.start
            firsts.setdefault(secret.value, (line, secret.sure))
        lines = finder.substitute(text, found, pairs.mask_keeping_lines).split("\n")
        quotes = {number: _masked_sentences(lines[number - 1]) for number, _ in firsts.values()}
        for number, sure in firsts.values():
            quote = quotes[number].pop(0) if len(quotes[number]) > 1 else quotes[number][0]
            if sure or holder == "host":
                yield Leak(Place(name, number, quote[:LONGEST_QUOTE]), holder, sure)

    def _read_notes(self) -> None:
        """A note that has not changed since the last audit is not read again."""
        if not self.store.folder.is_dir():
            return
        known = verdicts.key(
            *(secret.value for file in self.files.values() for secret in self.credentials.sure(file.text))
        )
        leaks = note_cache.per_note(self.store, "audit", self._secrets_in, known[:4])
        for card in catalog.cards(self.store, None):
            if not card.scope:
                self.cannot_read(self.store.folder / card.path, BadInput(card.problem))
            is_visible = card.scope in self.viewer.scopes
            name = self.name(self.store.folder / card.path)
            for line, quote in leaks.get(card.path, ()):
                self.leaks.append(Leak(Place(name, line, quote if is_visible else ""), "note"))
            if is_visible:
                self._cards.append(card)

    def _secrets_in(self, path: str) -> list[tuple[int, str]]:
        leaks = self._leaks_in(path, read_text(self.store.folder / path, NOTE_LIMIT), "note")
        return [(leak.place.line, leak.place.text) for leak in leaks]

    @cached_property
    def note_names(self) -> set[str]:
        every = ((c.id, c.title, c.path, c.path.removesuffix(".md"), c.label, c.permalink) for c in self._cards)
        return {name.casefold() for names in every for name in names if name}


def _masked_sentences(line: str) -> list[str]:
    """For each mask in the line, the sentence that holds it."""
    return [span.text for span in split(line) for _ in range(span.text.count(MASK))] or [line]
