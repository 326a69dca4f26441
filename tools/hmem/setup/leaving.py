"""Before an uninstall: what only the plugin carries into the prompt goes back, and no file is left over its limit."""

from typing import NotRequired, TypedDict

from ..hermes import memory_files
from ..hermes.config import DEFAULT_LIMITS
from ..hermes.memory_files import FILE_NAMES, YELLOW
from ..memory.tidy import blocks
from ..store import limits, moved
from ..store.change import changing
from ..store.credentials import Credentials
from ..store.folder import Store


class Returned(TypedDict):
    entries: int
    warnings: list[str]
    change: NotRequired[str | None]
    """The change that emptied the blocks, if there were any."""


def at_stake(store: Store) -> list[str]:
    """In lines for the user. None if no text would leave the prompt."""
    lines = ["Facts that --index-only moved now reach no prompt."] if blocks.moved(store) else []
    if waiting := [entry for target in FILE_NAMES for entry in moved.waiting(store, target)]:
        lines.append("These entries were waiting for room, and are no longer recalled:")
        lines += [f"  {' '.join(Credentials(store.home).mask(entry).split())}" for entry in waiting]
    return lines


def put_back(store: Store) -> Returned:
    returned = Returned(entries=0, warnings=[])
    if blocks.moved(store):
        returned["entries"], returned["change"] = blocks.put_back(store)
    with changing(store, "put back", "Waiting entries returned to Hermes's files", host=True) as change:
        for target, file in memory_files.read_both(store.home).items():
            if waiting := moved.waiting(store, target):
                change.set_entries(target, list(dict.fromkeys([*memory_files.parse(file.text), *waiting])))
                change.remove(moved.path_of(moved.waiting_name(target)))
                returned["entries"] += len(waiting)
    return returned


def settle_limits(store: Store) -> list[str]:
    """A limit of ours returns to Hermes's default if the file has room to spare there. Returns what to say."""
    home, told = store.home, []
    home.reread_config()
    for target, file in memory_files.read_both(home).items():
        size = len(memory_files.join(file.entries))
        if size > file.limit:
            limit = size * 100 // YELLOW + 1
            limits.hold(home, target, limit)
            told.append(f"{file.path.name} was over its limit, which is now {limit:,} characters.")
        elif size * 100 <= YELLOW * DEFAULT_LIMITS[target]:
            limits.give_back(home, target)
            if (now := memory_files.read(home, target).limit) != file.limit:
                told.append(f"The limit of {file.path.name} is back at Hermes's own {now:,} characters.")
        elif limits.is_ours(home, target) and file.limit != DEFAULT_LIMITS[target]:
            told.append(f"The limit of {file.path.name} stays at {file.limit:,} characters, as it holds {size:,}.")
    limits.forget(home)
    return told
