"""Everything that the checks read, read once, with each secret masked before any check sees it."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ...base.decoding import MIB, read_text
from ...base.errors import BadInput, HmemError, explain
from ...hermes import memory_files
from ...hermes.memory_files import MemoryFile
from ...secrets.finder import MASK
from ...store import catalog, note_cache, verdicts
from ...store.card import Card
from ...store.credentials import Credentials
from ...store.folder import Store
from ...store.note import NOTE_LIMIT
from ...store.scope import Viewer
from ...text import passages
from ...text.sentences import Span, split
from ..reading import pairs
from ..reading.memory import Reading
from ..reading.pairs import Pair, Text
from ..reading.units import units
from .finding import WARNING, Finding, Place

if TYPE_CHECKING:
    from ...store.history import Record

LONGEST_QUOTE = 2000


class Leak(NamedTuple):
    place: Place
    holder: str
    """`host`, `soul`, `backup`, `note` or `database`."""
    sure: bool = True


class Entry:
    """One entry of a host file, or one paragraph of SOUL.md or a note."""

    def __init__(self, file: str, line: int, text: str, tier: str, shown: Callable[[str], str] = str) -> None:
        self.file, self.line, self.text, self.shown = file, line, text, shown
        self.tier = tier  # `host`, `soul`, or the note's tier

    @cached_property
    def passages(self) -> list[passages.Passage]:
        return units(self.text)

    @cached_property
    def sentences(self) -> list[Span]:
        return split(self.text)

    def place(self, start: int = 0, end: int | None = None) -> Place:
        line = self.line + self.text.count("\n", 0, start)
        return Place(self.file, line, self.shown(self.text[start:end])[:LONGEST_QUOTE])


class Survey:
    def __init__(
        self, store: Store, viewer: Viewer, files: dict[str, MemoryFile], reading: Reading | None = None
    ) -> None:
        self.store, self.home, self.viewer, self.files = store, store.home, viewer, files
        self.credentials = reading.credentials if reading else Credentials(self.home)
        self.reading = reading or Reading(store, self.credentials, viewer)
        self.texts = pairs.texts(self.reading)
        self.entries = [self.entry(text) for text in self.texts]
        self.leaks: list[Leak] = []
        self.unreadable: list[Finding] = []
        self._cards: list[Card] = []
        self.backed_up: set[str] = set()
        for file in files.values():
            self.scan(self.name(file.path), file.text, "host")
        soul = [path for path in [self.home.path / "SOUL.md"] if path.exists()]
        for path in (*soul, *memory_files.backups(self.home)):
            try:
                masked = self.scan(self.name(path), read_text(path, MIB), "soul" if path in soul else "backup")
                self.backed_up.update(() if path in soul else memory_files.parse(masked))
            except (HmemError, OSError) as error:
                self.cannot_read(path, error)
        self._read_notes()

    @cached_property
    def observed(self) -> list["Record"]:
        """What Hermes or an editor did to the two files and nobody undid, newest first."""
        if not (self.store.state / "history").is_dir():
            return []
        from ...store import history, watch

        recorded = [change for change, undone in history.standing(self.store) if not undone]
        changes = (watch.unrecorded(self.store), *recorded)
        return [change for change in changes if change and change.kind == history.OBSERVED]

    @cached_property
    def pairs(self) -> list[Pair]:
        return pairs.find(self.reading, self.texts)

    def entry(self, text: Text) -> Entry:
        return Entry(self.name(text.path), text.line, text.text, text.tier, self.reading.shown)

    def name(self, path: Path) -> str:
        return path.relative_to(self.home.path).as_posix() if path.is_relative_to(self.home.path) else str(path)

    def cannot_read(self, path: Path, error: HmemError | OSError) -> None:
        cause = self.credentials.mask(explain(error) if isinstance(error, OSError) else str(error))
        remedy = "Repair the file, then audit again: it was not fully checked."
        self.unreadable.append(Finding("encoding", WARNING, cause, remedy, [Place(self.name(path))]))

    def scan(self, name: str, text: str, holder: str) -> str:
        """Record the text's secrets, and return it masked, with every line still at its number."""
        found = self.credentials.find(text)
        firsts: dict[str, tuple[int, bool]] = {}
        parts, done, line = [], 0, 1
        for secret in found:
            line += text.count("\n", done, secret.start)
            firsts.setdefault(secret.value, (line, secret.sure))
            parts += [text[done : secret.start], MASK, "\n" * secret.value.count("\n")]
            line, done = line + secret.value.count("\n"), secret.end
        masked = "".join(parts) + text[done:]
        lines = masked.split("\n") if found else []
        quotes = {number: _masked_sentences(lines[number - 1]) for number, _ in firsts.values()}
        for number, sure in firsts.values():
            quote = quotes[number].pop(0) if len(quotes[number]) > 1 else quotes[number][0]
            if sure or holder == "host":
                self.leaks.append(Leak(Place(name, number, quote[:LONGEST_QUOTE]), holder, sure))
        return masked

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
            mine = card.scope in self.viewer.scopes
            for line, quote in leaks.get(card.path, ()):
                # Another user's sentences are not quoted.
                self.leaks.append(Leak(Place(self.name(self.store.folder / card.path), line, quote * mine), "note"))
            self._cards += [card] * mine

    def _secrets_in(self, path: str) -> list[tuple[int, str]]:
        known = len(self.leaks)
        self.scan(path, read_text(self.store.folder / path, NOTE_LIMIT), "note")
        found, self.leaks[known:] = self.leaks[known:], []
        return [(leak.place.line, leak.place.text) for leak in found]

    @cached_property
    def note_names(self) -> set[str]:
        every = ((c.id, c.title, c.path, c.path.removesuffix(".md"), c.label, c.permalink) for c in self._cards)
        return {name.casefold() for names in every for name in names if name}


def _masked_sentences(line: str) -> list[str]:
    """For each mask in the line, the sentence that holds it."""
    return [span.text for span in split(line) for _ in range(span.text.count(MASK))] or [line]
