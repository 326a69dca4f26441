"""What keeps a turn from waiting for the vault: it reads for a moment at most, and a thread does the rest.

Up to 500 notes, each turn lists the folder. Above that, a thread lists it every few seconds until 15 minutes after
the last turn, and only the first turn after such a pause lists it itself.

A turn spends about 0.3 seconds on indexing at most. On a cold index, as after an erase, it recalls from what is there
while the thread catches up. Blocks in `system/`, `reference/` and `records/` are always read first.
"""

import contextlib
import logging
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from . import database, scan, scan_budget
from .folder import Store
from .scan_budget import ScanBudget

Refresh = Callable[[Store, sqlite3.Connection], None]
STALE_SECONDS = 10.0
"""An edit made outside shows within this time. Only a turn that finds the listing older lists the vault itself."""
LISTING_SECONDS = 5.0
TURN_SECONDS, SLICE_SECONDS = 0.3, 0.1
AWAKE_SECONDS = 900.0
"""The thread ends this long after the last turn, so that an idle agent costs nothing."""


@dataclass
class _Lookout:
    store: Store
    refresh: Refresh
    last_turn: float = 0.0
    thread: threading.Thread | None = None
    working: threading.RLock = field(default_factory=threading.RLock)
    """Python runs one thread at a time, and a query would crawl beside the indexing."""
    roused: threading.Event = field(default_factory=threading.Event)

    def rouse(self) -> None:
        self.last_turn = time.monotonic()
        self.roused.set()
        if not (self.thread and self.thread.is_alive()):
            self.thread = threading.Thread(target=self._watch, name="hmem-lookout", daemon=True)
            self.thread.start()

    def _watch(self) -> None:
        try:
            while time.monotonic() - self.last_turn < AWAKE_SECONDS and self.store.folder.is_dir():
                self.roused.clear()
                with (
                    self.working,
                    scan_budget.keeping(ScanBudget(LISTING_SECONDS, until=time.monotonic() + SLICE_SECONDS)),
                ):
                    behind, large = database.using(self.store, self._work)
                if not (behind or large):
                    return
                # A turn that waits for the lock gets it in this pause.
                time.sleep(0.005)
                if not behind:
                    self.roused.wait(LISTING_SECONDS / 2)
        except Exception:  # the next turn meets the same fault, and records it
            logging.getLogger(__name__).debug("hmem stopped watching the vault", exc_info=True)

    def _work(self, connection: sqlite3.Connection) -> tuple[bool, bool]:
        if not database.is_kept(connection):
            return False, False
        self.refresh(self.store, connection)
        return scan.is_behind(connection), bool(scan.fact(connection, "listed"))


_lookouts: dict[Path, _Lookout] = {}


@contextlib.contextmanager
def turn(store: Store, refresh: Refresh, *, prompt: bool = False) -> Iterator[None]:
    """Within it, the catalog and `refresh` answer from what they have. For the `prompt`, blocks are always current."""
    lookout = _lookouts.setdefault(store.state, _Lookout(store, refresh))
    until = time.monotonic() + TURN_SECONDS
    with lookout.working, scan_budget.keeping(ScanBudget(STALE_SECONDS, until=until, blocks_only=prompt)):
        lookout.store = store
        yield
        if database.using(store, lambda connection: _needs_watching(connection, prompt)):
            lookout.rouse()


def _needs_watching(connection: sqlite3.Connection, prompt: bool) -> bool:
    if not database.is_kept(connection):
        return False
    scan.prepare(connection)
    large = scan.fact(connection, "listed") or not scan.fact(connection, "passed")
    return bool(large) or (not prompt and scan.is_behind(connection))
