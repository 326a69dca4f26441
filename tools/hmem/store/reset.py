"""`hermes memory reset` only deletes the two files. The entries that had moved out of them must end with them."""

from collections.abc import Collection, Mapping
from pathlib import PurePosixPath

from ..base import clock
from ..base.names import free_name
from ..hermes import memory_files
from ..hermes.memory_files import MOVED_NOTES
from . import dropped, facts, moved
from .folder import Store
from .kinds import dropped_from
from .note import Note


def ended(store: Store, targets: Collection[str], last_seen: Mapping[str, str]) -> dict[str, bytes | None]:
    """The files as they are to be. `last_seen` is the text that each of Hermes's files held, by target."""
    wanted: dict[str, bytes | None] = {}
    for note in moved.notes(store):
        owners = {item: _target(store, note, item.text, last_seen) for item in moved.items(note.body)}
        gone = {item.text for item, target in owners.items() if target in targets}
        for target in {owners[item] for item in owners if item.text in gone}:
            others = {item.text for item in owners if owners[item] != target}
            path = _free_path(store, note, wanted)
            keys = {"source": dropped_from(target), "tier": "archive", "scope": note.scope}
            kept = Note.new(path, note.title, moved.without(note, others).body, **keys)
            wanted[f"notes/{path}"] = kept.render().encode("utf-8", "replace")
        if gone:
            rest = moved.without(note, gone)
            wanted[f"notes/{note.path}"] = moved.as_file(rest) if any(moved.items(rest.body)) else None
    return wanted


def _target(store: Store, note: Note, text: str, last_seen: Mapping[str, str]) -> str:
    """What a person or an earlier release moved has no fact on file. Its note's name or the index entry tells."""
    name = PurePosixPath(note.path).stem
    indexes = [entry for entry in memory_files.parse(last_seen["user"]) if entry.startswith(MOVED_NOTES)]
    is_users = name in ("user", moved.waiting_name("user")) or name.startswith("user-")
    is_users = is_users or any(name in entry.partition(" for: ")[2] for entry in indexes)
    return facts.of(store.home, text).target or ("user" if is_users else "memory")


def _free_path(store: Store, note: Note, wanted: Collection[str]) -> str:
    stem = f"{dropped.FOLDER}/reset-{clock.today()}/{PurePosixPath(note.path).stem}"
    return free_name(stem, lambda path: f"notes/{path}" in wanted or store.exists(path), ".md")
