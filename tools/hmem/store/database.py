"""index.db. It holds nothing that the notes do not, so a damaged one is simply replaced."""

import contextlib
import sqlite3
from collections.abc import Callable
from typing import TypeVar

from .folder import Store

Result = TypeVar("Result")
BUSY_SECONDS = 3.0
UNUSABLE = ("BUSY", "LOCKED", "READONLY", "CANTOPEN", "FULL", "IOERR", "PERM", "PROTOCOL")


def using(store: Store, work: Callable[[sqlite3.Connection], Result], *, persist: bool = True) -> Result:
    """Run `work`, which builds whatever tables it needs and may be run again.

    Where the file cannot be used (read-only store, full disk, held lock), or without `persist`, it runs in memory.
    """
    for _ in range(2 if persist and store.folder.is_dir() else 0):
        try:
            if not (file := store.state / "index.db").exists():
                store.create()
                store.state.mkdir(parents=True, exist_ok=True)
            return _run(str(file), work)
        except OSError:
            break
        except sqlite3.DatabaseError as error:
            if any(word in getattr(error, "sqlite_errorname", "") for word in UNUSABLE):
                break
            with contextlib.suppress(OSError):
                discard(store)
    return _run(":memory:", work)


def discard(store: Store) -> None:
    for suffix in ("", "-wal", "-shm"):
        (store.state / f"index.db{suffix}").unlink(missing_ok=True)


def _run(name: str, work: Callable[[sqlite3.Connection], Result]) -> Result:
    with contextlib.closing(sqlite3.connect(name, timeout=BUSY_SECONDS)) as connection:
        connection.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA secure_delete=ON")
        with connection:
            return work(connection)
