"""What all importers share: secrets masked, nothing added twice, and one change to undo.

The store's lock is taken for one note at a time, so that an import never holds up a save. The change is recorded when
the import ends, however it ends, with a digest in place of each new note.
"""

import contextlib
import importlib
import math
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypedDict, TypeVar

from ..base import clock
from ..base.errors import BadInput, HmemError, Refused
from ..base.files import locked
from ..recall import index
from ..secrets.finder import MASK
from ..store import catalog, database, erased, history, scan_budget, steps
from ..store.card import Card
from ..store.change import Change, content, recover
from ..store.credentials import Credentials
from ..store.folder import Store
from ..store.history import Record, Touched
from ..store.note import Note
from ..store.scope import Viewer
from ..store.snapshot import Snapshots

Item = TypeVar("Item")
Progress = Callable[[Iterable[Any]], Iterable[Any]]
# Each kind's module in this folder, which has a function `bring(job, path)`.
IMPORTERS = {
    "basic-memory": "basic_memory",
    "holographic": "holographic",
    "mempalace": "mempalace",
    "notes": "notes",
    "omh": "omh_import",
    "sessions": "past_sessions",
    "transcript": "transcript",
}
ALREADY = "already imported"
ERASED = "Words that you had erased were left out; the source still holds them."
INDEX_SECONDS = 0.25


class Skipped(TypedDict):
    item: str
    reason: str


@dataclass
class Import:
    change: Change
    """It only checks and holds what `store` is about to write."""
    viewer: Viewer
    known: dict[str, Card]
    """The store's notes by id. An importer derives ids from its source, so a second run finds them here."""
    bar: Progress
    imported: int = 0
    skipped: list[Skipped] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    touched: dict[str, Touched] = field(default_factory=dict)

    @property
    def is_in_vain(self) -> bool:
        """Whether all that was given was skipped, and not for being in the store already."""
        return bool(self.skipped) and not self.imported and all(one["reason"] != ALREADY for one in self.skipped)

    def progress(self, items: Iterable[Item]) -> Iterator[Item]:
        """What comes in is indexed on the way. A save or a turn would otherwise have to index it all first."""
        store, due, indexed = self.change.store, time.monotonic() + INDEX_SECONDS, len(self.touched)
        for item in self.bar(items):
            yield item
            if time.monotonic() > due and len(self.touched) > indexed:
                with scan_budget.keeping(scan_budget.ScanBudget(trust=math.inf)):
                    database.using(store, partial(index.refresh, store))
                due, indexed = time.monotonic() + INDEX_SECONDS, len(self.touched)

    def skip(self, item: str, reason: str) -> None:
        self.skipped.append({"item": self.mask(item), "reason": self.mask(reason)})

    def add(self, item: str, note: Note, folder: str) -> bool:
        """File the note under `folder` by its title. `item` names it as its source does."""
        return self.place(item, note, lambda clean: self.change.free_path(folder, clean.title))

    def place(self, item: str, note: Note, where: Callable[[Note], str]) -> bool:
        """The one way in: the note is masked, and stored at the path that `where` gives, unless its id is known."""
        try:
            clean = self.masked(note)
            if clean.id in self.known:
                raise Refused(ALREADY)
            with locked(self.change.store.lock_path):
                placed = clean.at(where(clean))
                self.change.write(placed)
                self.store()
        except HmemError as error:
            self.skip(item, str(error))
            return False
        if (clean.header, clean.text) != (note.header, note.text):
            self.warn_masked(item)
        self.known[clean.id] = Card(placed.path, "", clean.id)
        self.imported += 1
        return True

    def store(self) -> None:
        """Write what the change holds. Hold the store's lock."""
        wanted, self.change.wanted = self.change.wanted, {}
        with self.recording(lambda: [name.removeprefix(steps.NOTES) for name in wanted]):
            for name, data in wanted.items():
                history.put(self.change.store, name, data)

    @contextlib.contextmanager
    def recording(self, paths: Callable[[], list[str]]) -> Iterator[None]:
        """Note what the block does to these notes, so that it can be undone. Hold the store's lock."""
        store, take = self.change.store, Snapshots(self.change.credentials).take
        earlier = {path: content(store, steps.NOTES + path) for path in paths()}
        try:
            yield
        finally:
            for path in paths():
                name, before = steps.NOTES + path, earlier.get(path)
                if (after := content(store, name)) and after != before:
                    sides = (take(before), take(after)) if before else (None, steps.digest(store.read(path), after))
                    self.touched[name] = Touched(name, *sides)

    @cached_property
    def _erased(self) -> erased.Erased:
        return erased.of(self.change.store, self.viewer.audience)

    def mask(self, text: str) -> str:
        """Take a title, an id or a folder from masked text: a secret that is cut or hashed cannot be masked later."""
        masked = self.change.credentials.mask(text, unattended=True)
        if (blanked := self._erased.blank(masked)) != masked:
            self.warn_erased()
        return blanked

    def masked(self, note: Note) -> Note:
        """Without a secret or forgotten words in its text, its frontmatter or its path."""
        # A title may be what says that the body is a password.
        titled = f"{' '.join(note.title.split())}\n\n{note.body}"
        whole = f"{note.header}\n{titled}"
        if self.change.credentials.find(whole):
            self.change.credentials.learn([whole])
            mask = partial(self.change.credentials.mask, unattended=True)
            header, body = mask(note.header), mask(titled).partition("\n\n")[2]
            if header != note.header:
                header = header.replace(MASK, "REDACTED")  # brackets mean something in YAML
            note = Note.parse(note.path, f"---\n{header}---\n{body}", loosely=True)
        if self._erased.blank(whole) != whole:
            self.warn_erased()
            changed = {key: new for key, value in note.meta.items() if (new := self._blanked(value)) != value}
            note = note.with_meta(**changed).with_body(self._erased.blank(note.body))
        stem, dot, ending = self.change.credentials.mask(note.path, unattended=True).rpartition(".")
        return note.at("/".join(map(self._erased.blank, stem.split("/"))) + dot + ending)

    def _blanked(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self._blanked(one) for key, one in value.items()}
        if isinstance(value, list):
            return list(map(self._blanked, value))
        return self._erased.blank(value) if isinstance(value, str) else value

    def warn_erased(self) -> None:
        if ERASED not in self.warnings:
            self.warnings.append(ERASED)

    def warn_masked(self, item: str) -> None:
        warning = f"A secret in {self.mask(item)} was masked; the source still holds it."
        if warning not in self.warnings[-1:]:
            self.warnings.append(warning)

    def as_json(self) -> dict[str, object]:
        change = self.change.record.id if self.change.record else None
        return {"imported": self.imported, "skipped": self.skipped, "warnings": self.warnings, "change": change}


def run(store: Store, viewer: Viewer, kind: str, path: Path, progress: Progress = iter) -> Import:
    """The source is only read."""
    if not path.exists():
        raise BadInput(f"There is nothing at {path}.")
    bring = importlib.import_module(f".{IMPORTERS[kind]}", __package__).bring
    store.create()
    change = Change(store, "import", "", Credentials(store.home), audience=viewer.audience)
    job = Import(change, viewer, {card.id: card for card in catalog.cards(store, None)}, progress)
    try:
        bring(job, path)
    finally:
        if job.touched:
            _record(job, job.mask(f"Imported {job.imported:,} from {kind} at {path}"))
    return job


def _record(job: Import, summary: str) -> None:
    store, files = job.change.store, list(job.touched.values())
    record = steps.compact(Record("", clock.stamp(), "import", summary, files, audience=job.viewer.audience))
    with locked(store.lock_path):
        recover(store)
        job.change.credentials.save()
        job.change.record = record = replace(record, id=history.next_id(store))
        history.save(history.path_of(store, record.id), record)
        history.leave_hint(store, record)
