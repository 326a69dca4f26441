"""What a door does before it uses the agent's own store."""

import contextlib

from ..hermes.home import Home
from . import deleted_sessions, migrations, watch
from .change import recover
from .folder import Store


def ready(home: Home) -> tuple[Store, list[str]]:
    """The store, with nothing left undone by a crash, an upgrade or a reset; and what the user should hear of that."""
    store, told = Store.open(home), []
    home.set_clock()
    # A store that cannot be written can still be read, and whoever writes will meet the error.
    with contextlib.suppress(OSError):
        if record := recover(store):
            told.append(f"Finished change {record.id} ({record.kind}), which had been cut short.")
        told += migrations.catch_up(store)
        if record := watch.follow_reset(store):
            told.append(f"Memory was reset, so its moved entries ended too. `hmem undo {record.id}` brings all back.")
        told += deleted_sessions.follow(store)
    return store, told


def upgraded(home: Home) -> tuple[Store, list[str]]:
    """The same for a command that writes nothing else."""
    store = Store.open(home)
    home.set_clock()
    with contextlib.suppress(OSError):
        return store, migrations.catch_up(store)
    return store, []
