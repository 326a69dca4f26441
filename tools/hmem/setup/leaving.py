"""What only the plugin carries into the prompt, and its way back into Hermes's files before an uninstall."""

from typing import NotRequired, TypedDict

from ..host import memory_files
from ..store import overflow
from ..store.credentials import Credentials
from ..store.folder import Store
from ..tidy import blocks


class Returned(TypedDict):
    entries: int
    warnings: list[str]
    change: NotRequired[str | None]
    """The change that emptied the blocks, if there were any."""


def at_stake(store: Store) -> list[str]:
    """In lines for the user. None if no text would leave the prompt."""
    held, mask = overflow.read(store), Credentials(store.home).mask
    lines = ["Facts that --index-only moved now reach no prompt."] * bool(blocks.moved(store))
    lines += ["These entries of the overflow now reach no prompt:"] * bool(held)
    return lines + [f"  {' '.join(mask(entry.text).split())}" for entry in held]


def put_back(store: Store) -> Returned:
    returned = Returned(entries=0, warnings=[])
    if blocks.moved(store):
        done = blocks.put_back(store)
        returned = Returned(entries=done["entries"], warnings=done["warnings"], change=done["change"])
    if overflow.read(store):
        returned["entries"] += overflow.put_back(store)
        returned["warnings"] += [
            f"{file.path.name} is over its limit. Hermes shows all of it, but saves nothing until there is room."
            for file in memory_files.read_both(store.home).values()
            if len(memory_files.join(file.entries)) > file.limit
        ]
    return returned
