"""The notes that receive moved text: one for each topic, and for each of Hermes's files an archive."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import count

from ...base import clock
from ...hermes.memory_files import FILE_NAMES
from ...store import moved
from ...store.change import Change
from ...store.folder import Store
from ...store.note import Note
from ...store.scope import OWNER, SHARED
from ..reading import index_entry
from ..reading.index_entry import LONGEST_TOPIC
from .remainder import subject

UNNAMED = "Other notes"
FULL_NOTE = 12_000
"""Bytes. A topic then goes on in another note, so that each can be read at once and a move stays cheap."""


@dataclass(frozen=True)
class MovedNotes:
    """What one of Hermes's files has moved out."""

    store: Store
    target: str
    written: dict[str, Note] = field(default_factory=dict)
    """The notes that gain text, by path."""
    topics: tuple[str, ...] = ()
    """Those that this file adds to."""

    def add(self, text: str, *, archive: bool, context: str = "", name: str = "", day: str = "") -> "MovedNotes":
        """`context` is the entry that the text was part of, `name` the note's, and `day` when it was first seen."""
        name = name or next(name for name in _logs(self.target) if _has_room(self.store, name))
        path = moved.path_of(name)
        note = self.written.get(path) or (
            self.store.read(path) if self.store.exists(path) else self._new(name, archive)
        )
        return replace(
            self,
            written=self.written | {path: moved.with_entry(note, text, day or clock.today(), context)},
            topics=self.topics if archive else tuple(dict.fromkeys([*self.topics, name])),
        )

    def write(self, change: Change) -> None:
        for note in self.written.values():
            if not (self.store.exists(note.path) and self.store.read(note.path) == note):
                # A note started by hand has no header yet, and its text keeps the audience of Hermes's files.
                tier = "archive" if moved.is_archive(note) else "note"
                change.write(note if note.header else note.with_meta(tier=tier, scope=SHARED, source=moved.SOURCE))

    def bare_index(self) -> str:
        """An index entry that names no topic, and only leads to the folder."""
        log = moved.path_of(f"{self.target}-log")
        logs = log in self.written or self.store.exists(log)
        entry = index_entry.worded(
            self.store, self.target, self.topics, index_entry.Index("", "", (), (), more=True), logs=logs
        )
        return re.sub(r" for: .*", ".", entry or "")

    def repointed(self, entry: str) -> str:
        found = index_entry.parse(entry)
        return found.repointed(self.store) if found and found.is_found_in(self.store) else entry

    def _new(self, name: str, archive: bool) -> Note:
        what = "Logs" if name.endswith("-log") else "Text that Hermes blocks,"
        return moved.new_note(name, f"{what} moved from {FILE_NAMES[self.target]}" if archive else "", archive=archive)


def note_name(store: Store, wanted: str, new: tuple[str, ...] = ()) -> str:
    """The topic's note, in whatever case it was first named. Another user's note of that name is left alone."""
    spelt = {name.casefold(): name for name in (*new, *index_entry.note_names(store))}
    numbered = (f"{wanted} {number}" if number > 1 else wanted for number in count(1))
    names = (spelt.get(name.casefold(), name) for name in numbered)
    return next(name for name in names if _has_room(store, name) and _is_open(store, name))


def default_topic(entry: str) -> str:
    """For text whose judge named no topic: the label that its entry opens with, if it has one."""
    label = (subject(entry) or "").rpartition(" > ")[2]
    is_usable = len(label) <= LONGEST_TOPIC and re.search(r"\w", label.removesuffix(".md"))
    return index_entry.topic_name(label) if is_usable else UNNAMED


def _is_open(store: Store, name: str) -> bool:
    note = store.read(path) if store.exists(path := moved.path_of(name)) else None
    return note is None or (note.scope in (SHARED, OWNER) and note.tier == "note")


def _has_room(store: Store, name: str) -> bool:
    file = store.folder / moved.path_of(name)
    return not file.exists() or file.stat().st_size < FULL_NOTE


def _logs(target: str) -> Iterator[str]:
    yield f"{target}-log"
    yield from (f"{target}-{number}-log" for number in count(2))
