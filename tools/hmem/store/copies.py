"""Searchable copies of the entries in Hermes's two files, and of those that a replace or remove destroyed."""

from collections.abc import Iterable
from itertools import chain, count, takewhile

from ..base.errors import HmemError
from ..hermes.memory_files import FILE_NAMES, MOVED_LOGS, MOVED_NOTES
from . import history
from .folder import Store
from .note import Note, slug, title_of
from .scope import Viewer
from .verdicts import key

FOLDER = "mirror"
CURRENT, DROPPED = "mirror of {}", "dropped from {}"


class Copies:
    """Collects what is to be written. A copy is found by its name, so the cost does not grow with the store."""

    def __init__(self, store: Store, target: str) -> None:
        self.store, self.file = store, FILE_NAMES[target]
        self.wanted: dict[str, bytes | None] = {}
        """Fit for `change.wanted`."""

    def follow(self, dropped: Iterable[str], added: Iterable[str], remaining: Iterable[str], viewer: Viewer) -> None:
        """For a write that this viewer made to the file."""
        self.withdraw(dropped, remaining, viewer.audience)
        self.add(added, viewer.audience if self.file == FILE_NAMES["user"] else viewer.local_scope)

    def add(self, entries: Iterable[str], scope: str | None) -> None:
        """With no scope, only an entry that had been withdrawn gets its copy back."""
        for entry in (entry for entry in entries if not entry.startswith((MOVED_NOTES, MOVED_LOGS))):
            self._set(entry, "note", CURRENT, scope)

    def withdraw(self, entries: Iterable[str], remaining: Iterable[str], scope: str) -> None:
        """An entry that another still holds whole was only added to, and is not withdrawn."""
        kept = list(remaining)
        for entry in entries:
            if any(entry in other for other in kept):
                self.remove([entry])
            else:
                self._set(entry, "archive", DROPPED, scope)

    def remove(self, entries: Iterable[str]) -> None:
        """For entries that moved to another note."""
        for path, note in map(self._find, entries):
            if note and note.get("source") == CURRENT.format(self.file):
                self.wanted[f"notes/{path}"] = None

    def write(self) -> None:
        """Outside history, which has the change to the file itself. Hold the store's lock."""
        for name, data in self.wanted.items():
            history.put(self.store, name, data)

    def _set(self, entry: str, tier: str, form: str, scope: str | None) -> None:
        path, note = self._find(entry)
        source = form.format(self.file)
        if note and note.get("source") != source:
            note = note.with_meta(tier=tier, source=source)
        elif not note and scope and entry:
            note = Note.new(path, title_of(entry), entry, source=source, tier=tier, scope=scope)
        else:
            return
        self.wanted[f"notes/{path}"] = note.render().encode("utf-8", "replace")

    def _find(self, entry: str) -> tuple[str, Note | None]:
        """The entry's copy, or else a free path for one."""
        sources = (CURRENT.format(self.file), DROPPED.format(self.file))
        plain = f"{FOLDER}/{slug(title_of(entry))}"
        # Many entries may open alike, so all but the first are told apart by their text.
        paths = [f"{plain}.md", f"{plain}-{key(self.file, entry)[:8]}.md"]
        numbered = takewhile(self.store.exists, (f"{plain}-{number}.md" for number in count(2)))
        for path in filter(self.store.exists, chain(paths, numbered)):
            if (note := _read(self.store, path)) and note.text == entry and note.get("source") in sources:
                return path, note
        taken = self.store.exists(paths[0]) or f"notes/{paths[0]}" in self.wanted
        return paths[taken], None


def _read(store: Store, path: str) -> Note | None:
    try:
        return store.read(path)
    except HmemError:
        return None


def is_copy(source: str) -> bool:
    """Such a note is for search only: its text is either in the prompt already, or no longer held to be true."""
    return any(source == form.format(name) for form in (CURRENT, DROPPED) for name in FILE_NAMES.values())
