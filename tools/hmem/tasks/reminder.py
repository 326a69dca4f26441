"""One standing memory entry that asks for task notes, for a home without the provider."""

from ..base.errors import Refused
from ..hermes import memory_files
from ..hermes.config import PROVIDER
from ..store.change import changing
from ..store.folder import Store
from .briefing import RULE


def is_needed(store: Store) -> bool:
    return store.home.config.provider != PROVIDER and RULE not in memory_files.read(store.home, "memory").text


def add(store: Store) -> None:
    with changing(store, "reminder", "Add the entry that asks for task notes", host=True) as change:
        file = memory_files.read(store.home, "memory")
        if RULE in file.text:
            return
        entries = [*memory_files.parse(file.text), RULE]
        if (size := len(memory_files.join(entries))) > file.limit:
            raise Refused(
                f"With the entry, MEMORY.md would hold {size:,} of {file.limit:,} characters. Run `hmem tidy`."
            )
        change.set_entries("memory", entries)
