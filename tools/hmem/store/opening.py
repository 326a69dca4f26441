"""What a door does before it uses the agent's own store."""

import contextlib

from ..hermes.home import Home
from . import migrations, watch
from .change import recover
from .folder import FORMAT, Store, format_of


def ready(home: Home) -> tuple[Store, list[str]]:
    """The store, with nothing left undone by a crash, an upgrade or a reset; and what the user should hear of that."""
    store, told = Store.open(home), []
    # A store that cannot be written can still be read, and whoever writes will meet the error.
    with contextlib.suppress(OSError):
        if record := recover(store):
            told.append(f"Finished change {record.id} ({record.kind}), which had been cut short.")
        told += _upgrade(store)
        if record := watch.follow_reset(store):
            told.append(f"Memory was reset, so its moved entries ended too. `hmem undo {record.id}` brings all back.")
    return store, told


def upgraded(home: Home) -> tuple[Store, list[str]]:
    """The same for a command that writes nothing else."""
    store = Store.open(home)
    with contextlib.suppress(OSError):
        return store, _upgrade(store)
    return store, []


def _upgrade(store: Store) -> list[str]:
    version = format_of(store.home)
    return migrations.migrate(store, version) if version < FORMAT else []
