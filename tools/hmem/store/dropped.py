"""Ended wordings: what left Hermes's two files, and what a correction replaced. Each is kept as a note, for search."""

from collections.abc import Iterable, Iterator
from itertools import chain, count, takewhile

from ..base import clock
from ..base.errors import HmemError
from ..hermes.memory_files import FILE_NAMES
from . import history
from .folder import Store
from .kinds import QUOTED_SOURCE, Kind, dropped_from
from .note import Note, slug, title_of
from .scope import OWNER, SHARED, Viewer
from .verdicts import key

FOLDER = "mirror"


def keep(store: Store, target: str, entries: Iterable[str], ender: Viewer) -> None:
    """Outside history, which has the change to the file itself. Hold the store's lock.

    The owner gets a note, and so does a guest who ended the entry.
    """
    for entry in entries:
        keep_for(store, target, entry, Viewer())
        keep_for(store, target, entry, ender)


def keep_for(store: Store, target: str, entry: str, viewer: Viewer) -> None:
    if not any(note.scope == viewer.audience for note in _copies(store, target, entry, viewer.folder)):
        plain, distinct = _paths(target, entry, viewer.folder)
        path, source = distinct if store.exists(plain) else plain, dropped_from(target)
        note = Note.new(path, title_of(entry), entry, source=source, tier="archive", scope=viewer.audience)
        history.put(store, f"notes/{path}", note.render().encode("utf-8", "replace"))


def retired(text: str, stood_in: str, scope: str, successor: str) -> Note:
    """The copy of a corrected wording. Its path may be taken."""
    title = f"Retired: {title_of(text)}"
    keys = {"tier": "archive", "scope": OWNER if scope == SHARED else scope, "retired": clock.stamp()}
    source = QUOTED_SOURCE + stood_in
    return Note.new(f"{FOLDER}/{slug(title)}.md", title, text, source=source, replaced_by=successor, **keys)


def revive(store: Store, target: str, entries: Iterable[str]) -> None:
    """These are in the file again, and so have not ended. Hold the store's lock."""
    for entry in entries if (store.folder / FOLDER).is_dir() else ():
        for note in list(_copies(store, target, entry, "")):
            history.put(store, f"notes/{note.path}", None)


def _paths(target: str, entry: str, folder: str) -> tuple[str, str]:
    """Many entries may open alike, so all but the first are told apart by their text."""
    stem = f"{folder}/{FOLDER}/{slug(title_of(entry))}".lstrip("/")
    return f"{stem}.md", f"{stem}-{key(FILE_NAMES[target], entry)[:8]}.md"


def _copies(store: Store, target: str, entry: str, folder: str) -> Iterator[Note]:
    """They are found by their names, so the cost does not grow with the store. The first release numbered them."""
    plain, distinct = _paths(target, entry, folder)
    numbered = takewhile(store.exists, (f"{plain.removesuffix('.md')}-{number}.md" for number in count(2)))
    for path in chain(filter(store.exists, (plain, distinct)), numbered):
        try:
            note = store.read(path)
        except HmemError:
            continue
        if (note.kind, note.source, note.text) == (Kind.DROPPED, dropped_from(target), entry):
            yield note
