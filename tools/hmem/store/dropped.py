"""What a replace, a remove or an editor took out of Hermes's two files. Each entry is kept as a note, for search."""

from collections.abc import Iterable, Iterator
from itertools import chain, count, takewhile

from ..base.errors import HmemError
from ..hermes.memory_files import FILE_NAMES
from . import facts, history
from .folder import Store
from .kinds import Kind, dropped_from
from .note import Note, slug, title_of
from .verdicts import key

FOLDER = "mirror"


def keep(store: Store, target: str, entries: Iterable[str], audience: str) -> None:
    """Outside history, which has the change to the file itself. Hold the store's lock.

    The note is for whoever saved the entry, or if that is unknown for the `audience` that dropped it.
    """
    for entry in entries:
        if not any(_copies(store, target, entry)):
            plain, distinct = _paths(target, entry)
            path = distinct if store.exists(plain) else plain
            scope = facts.of(store.home, entry).audience or audience
            note = Note.new(path, title_of(entry), entry, source=dropped_from(target), tier="archive", scope=scope)
            history.put(store, f"notes/{path}", note.render().encode("utf-8", "replace"))


def revive(store: Store, target: str, entries: Iterable[str]) -> None:
    """These are in the file again, and so have not ended. Hold the store's lock."""
    for entry in entries if (store.folder / FOLDER).is_dir() else ():
        for path in list(_copies(store, target, entry)):
            history.put(store, f"notes/{path}", None)


def _paths(target: str, entry: str) -> tuple[str, str]:
    """Many entries may open alike, so all but the first are told apart by their text."""
    stem = f"{FOLDER}/{slug(title_of(entry))}"
    return f"{stem}.md", f"{stem}-{key(FILE_NAMES[target], entry)[:8]}.md"


def _copies(store: Store, target: str, entry: str) -> Iterator[str]:
    """They are found by their names, so the cost does not grow with the store. The first release numbered them."""
    plain, distinct = _paths(target, entry)
    numbered = takewhile(store.exists, (f"{plain.removesuffix('.md')}-{number}.md" for number in count(2)))
    for path in chain(filter(store.exists, (plain, distinct)), numbered):
        try:
            note = store.read(path)
        except HmemError:
            continue
        if (note.kind, note.source, note.text) == (Kind.DROPPED, dropped_from(target), entry):
            yield path
