"""What all importers share: secrets masked, nothing added twice, and one change to undo."""

import importlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypedDict

from ..base.errors import BadInput, HmemError, Refused
from ..secrets.finder import MASK
from ..store import catalog
from ..store.card import Card
from ..store.change import Change, changing
from ..store.folder import Store
from ..store.note import Note
from ..store.scope import Viewer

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


class Skipped(TypedDict):
    item: str
    reason: str


@dataclass
class Import:
    change: Change
    viewer: Viewer
    known: dict[str, Card]
    """The store's notes by id. An importer derives ids from its source, so a second run finds them here."""
    progress: Progress
    imported: int = 0
    skipped: list[Skipped] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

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
                raise Refused("already imported")
            placed = clean.at(where(clean))
            self.change.write(placed)
        except HmemError as error:
            self.skip(item, str(error))
            return False
        if (clean.header, clean.text) != (note.header, note.text):
            self.warn_masked(item)
        self.known[clean.id] = Card(placed.path, "", clean.id)
        self.imported += 1
        return True

    def mask(self, text: str) -> str:
        """Take a title, an id or a folder from masked text: a secret that is cut or hashed cannot be masked later."""
        return self.change.credentials.mask(text, unattended=True)

    def masked(self, note: Note) -> Note:
        """Without a secret in its text, its frontmatter or its path."""
        # A title may be what says that the body is a password.
        titled = f"{' '.join(note.title.split())}\n\n{note.body}"
        whole = f"{note.header}\n{titled}"
        if self.change.credentials.find(whole):
            self.change.credentials.learn([whole])
            header, body = self.mask(note.header), self.mask(titled).partition("\n\n")[2]
            if header != note.header:
                header = header.replace(MASK, "REDACTED")  # brackets mean something in YAML
            note = Note.parse(note.path, f"---\n{header}---\n{body}", loosely=True)
        return note.at(self.mask(note.path))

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
    with changing(store, "import", audience=viewer.audience) as change:
        job = Import(change, viewer, {card.id: card for card in catalog.cards(store, None)}, progress)
        bring(job, path)
        change.summary = f"Imported {job.imported:,} from {kind} at {path}"
    return job
