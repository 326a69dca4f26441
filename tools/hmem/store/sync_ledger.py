"""For each path, the last version that this machine and the remote agreed on. It tells whose side has changed.

Losing it loses nothing: notes that differ are then treated as conflicts.
"""

from dataclasses import dataclass, field
from typing import Any

from ..base import state
from ..base.state import State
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
        def parse(held: Any) -> "Ledger | None":
            entries = {path: [(one, change) for one, change in rows] for path, rows in held["entries"].items()}
            return cls(store, held["remote"], entries) if held["folder"] == str(store.folder) else None

        return state.read(store.state / State.SYNCED, parse) or cls(store)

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
        state.write(self.store.state / State.SYNCED, data)
