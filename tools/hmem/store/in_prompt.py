"""Hermes's two files in the form of notes, so that search and `read` reach what is in memory now."""

from ..hermes import memory_files
from ..hermes.memory_files import FILE_NAMES
from .folder import Store
from .kinds import MEMORY_PREFIX
from .note import Note
from .scope import SHARED

TIER = "memory"


def targets(store: Store) -> list[str]:
    """The files that Hermes puts in the prompt. A project has none."""
    return [target for target in FILE_NAMES if store.project is None and store.home.config.shows(target)]


def path_of(target: str) -> str:
    return MEMORY_PREFIX + FILE_NAMES[target]


def note(store: Store, target: str) -> Note:
    name = FILE_NAMES[target]
    meta = {"id": name, "title": name, "tier": TIER, "scope": SHARED, "source": name}
    return Note(path_of(target), "", memory_files.read(store.home, target).text, meta)


def named(store: Store, name: str) -> Note | None:
    wanted = name.strip().removeprefix(MEMORY_PREFIX).casefold()
    return next((note(store, one) for one in targets(store) if FILE_NAMES[one].casefold() == wanted), None)
