"""For each path, the last version that this machine and the remote agreed on. It tells whose side has changed.

Losing it loses nothing: notes that differ are then treated as conflicts.
"""

import contextlib
import json
from dataclasses import dataclass, field
from pathlib import Path

from ..base.files import write_atomic
from . import history
from .folder import Store


@dataclass
class Ledger:
    """Read and save it under the store's lock."""

    store: Store
    remote: str = ""
    entries: dict[str, list[tuple[str | None, str | None]]] = field(default_factory=dict)
    """Oldest first: a version, and the approval that it rests on, if any."""

    @classmethod
    def read(cls, store: Store) -> "Ledger":
        with contextlib.suppress(FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
            data = json.loads(_file(store).read_bytes())
            if data["folder"] == str(store.folder):
                entries = {path: [(one, change) for one, change in rows] for path, rows in data["entries"].items()}
                return cls(store, data["remote"], entries)
        return cls(store)

    def agreed(self) -> dict[str, str | None]:
        """An approval that was undone does not count, or undoing it would delete the note for everybody."""
        standing = {None} | {record.id for record, undone in history.standing(self.store) if not undone}
        return {
            path: next((version for version, change in reversed(rows) if change in standing), None)
            for path, rows in self.entries.items()
        }

    def settle(self, path: str, version: str | None) -> None:
        self.entries[path] = [(version, None)]

    def approve(self, path: str, version: str | None, change: str) -> None:
        self.entries.setdefault(path, []).append((version, change))

    def save(self) -> None:
        data = {"remote": self.remote, "folder": str(self.store.folder), "entries": self.entries}
        write_atomic(_file(self.store), json.dumps(data).encode())


def _file(store: Store) -> Path:
    return store.state / "synced.json"
