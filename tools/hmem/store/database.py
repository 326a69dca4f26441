"""index.db. It holds nothing that the notes do not, so a damaged one is simply replaced.

It is closed after each use, though that adds over half to the time of a query. Text that has since been masked stays
in the write-ahead log until the last connection closes, and on Windows an erase could not delete an open file.
"""

import contextlib
import sqlite3
from collections.abc import Callable, Iterator
from typing import TypeVar

from ..base import owner
from ..base.files import make_folder
from . import scan_budget
from .folder import Store

Result = TypeVar("Result")
BUSY_SECONDS, HURRIED_SECONDS = 3.0, 0.2
UNUSABLE = ("BUSY", "LOCKED", "READONLY", "CANTOPEN", "FULL", "IOERR", "PERM", "PROTOCOL")


def using(store: Store, work: Callable[[sqlite3.Connection], Result], *, persist: bool = True) -> Result:
    """Run `work`, which builds whatever tables it needs and may be run again.

    Where the file cannot be used (read-only store, full disk, held lock), or without `persist`, it runs in memory.
    """
    for _ in range(2 if persist and store.folder.is_dir() else 0):
        try:
            store.create()
            if not (file := store.state / "index.db").exists():
                make_folder(store.state)
                file.touch(0o600)
                owner.adopt(file)
            return _run(str(file), work)
        except OSError:
            break
        except sqlite3.DatabaseError as error:
            if any(word in getattr(error, "sqlite_errorname", "") for word in UNUSABLE):
                break
            with contextlib.suppress(OSError):
                discard(store)
    return _run(":memory:", work)


def is_kept(connection: sqlite3.Connection) -> bool:
    """Whether it is the file, and not the stand-in in memory."""
    return bool(connection.execute("PRAGMA database_list").fetchone()[2])


@contextlib.contextmanager
def unless_busy(connection: sqlite3.Connection) -> Iterator[None]:
    """A caller in a hurry leaves the writing to whoever is at it, and reads what is there."""
    try:
        yield
    except sqlite3.OperationalError as error:
        if not (scan_budget.current().is_hurried and "BUSY" in error.sqlite_errorname):
            raise
        connection.rollback()


def discard(store: Store) -> None:
    for suffix in ("", "-wal", "-shm", "-touched"):
        (store.state / f"index.db{suffix}").unlink(missing_ok=True)


def _run(name: str, work: Callable[[sqlite3.Connection], Result]) -> Result:
    patience = HURRIED_SECONDS if scan_budget.current().is_hurried else BUSY_SECONDS
    with contextlib.closing(sqlite3.connect(name, timeout=patience)) as connection:
        connection.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA secure_delete=ON")
        with connection:
            return work(connection)
