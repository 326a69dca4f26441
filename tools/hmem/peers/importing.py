"""What all importers share: secrets masked, nothing added twice, and one change to undo."""

import importlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..base.errors import BadInput, HmemError
from ..store import catalog
from ..store.change import Change, changing
from ..store.folder import Store
from ..store.note import Note
from ..store.scope import Viewer

# Kind: module in this folder, and its function `(job: Import, path: Path) -> None`.
IMPORTERS = {
    "notes": "notes:bring",
    "transcript": "transcript:bring",
    "holographic": "holographic:bring",
    "omh": "omh_import:bring",
    "basic-memory": "basic_memory:bring",
    "mempalace": "mempalace:bring",
}


@dataclass
class Import:
    change: Change
    viewer: Viewer
    known: dict[str, catalog.Card]
    """The store's notes by id. An importer derives ids from its source, so a second run finds them here."""
    progress: Callable[[Iterable[Any]], Iterable[Any]] = iter
    imported: int = 0
    skipped: list[dict[str, str]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def skip(self, item: str, reason: str) -> None:
        mask = self.change.credentials.mask
        self.skipped.append({"item": mask(item), "reason": mask(reason)})

    def add(self, item: str, note: Note, folder: str) -> bool:
        """File the note under `folder` by its title. `item` names it as its source does."""
        if note.id in self.known:
            self.skip(item, "already imported")
            return False
        mask = self.change.credentials.mask
        try:
            clean = note.with_body(mask(note.body))
            if mask(note.title) != note.title:
                clean = clean.with_meta(title=mask(note.title))
            self.change.write(placed := clean.at(self.change.free_path(folder, clean.title)))
        except HmemError as error:
            self.skip(item, str(error))
            return False
        if clean.text != note.text:
            self.warnings.append(f"A secret in {mask(item)} was masked; the source still holds it.")
        self.known[note.id] = catalog.Card(placed.path, "", note.id)
        self.imported += 1
        return True

    def as_json(self) -> dict[str, Any]:
        change = self.change.record.id if self.change.record else None
        return {"imported": self.imported, "skipped": self.skipped, "warnings": self.warnings, "change": change}


def run(
    store: Store, viewer: Viewer, kind: str, path: Path, progress: Callable[[Iterable[Any]], Iterable[Any]] = iter
) -> Import:
    """The source is only read."""
    if not path.exists():
        raise BadInput(f"There is nothing at {path}.")
    module, name = IMPORTERS[kind].split(":")
    bring = getattr(importlib.import_module(f".{module}", __package__), name)
    with changing(store, "import", audience=viewer.audience) as change:
        job = Import(change, viewer, {card.id: card for card in catalog.cards(store, None)}, progress)
        bring(job, path)
        change.summary = f"Imported {job.imported:,} from {kind} at {path}"
    return job
