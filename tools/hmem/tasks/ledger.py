"""What the loop remembers between runs. It is kept out of the notes, where a model could rewrite it."""

import contextlib
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from ..base import state
from ..base.errors import BadInput
from ..base.files import locked
from ..base.state import State
from ..store.folder import Store

DAY = 24 * 3600


@dataclass
class Watch:
    """One open task. Times are seconds since the epoch."""

    looked_at: float = 0
    heartbeat: int = 0
    """A digest of it at the last look."""
    moved_at: float = 0
    """When the notes last changed without a heartbeat to date the change."""
    steps_done: int = 0
    actions: list[int] = field(default_factory=list)
    """A digest of every next action since a step was last ticked."""
    attempts: list[dict[str, Any]] = field(default_factory=list)
    """Every wake since a step was last ticked: `job`, `time` and `action`."""
    fruitless: int = 0
    """Wakes since the notes last showed anything new."""
    woken_at: float = 0
    lease: dict[str, Any] = field(default_factory=dict)
    noted: float = 0
    """The start of the silence for which a recovery note was written."""
    session: str = ""
    process: list[int | None] = field(default_factory=list)


@dataclass
class LoopLedger:
    armed_at: float = 0
    had_task: bool = False
    """Since it was armed. People arm the loop first and give the task afterwards."""
    wakes: list[float] = field(default_factory=list)
    watches: dict[str, Watch] = field(default_factory=dict)
    aimed_at: dict[str, float] = field(default_factory=dict)
    """For each waking job, when its working directory was last set, by the real clock."""
    alerts: list[str] = field(default_factory=list)
    """Yet to be delivered. A job that can wake the model cannot speak without waking it."""
    warned: dict[str, list[str]] = field(default_factory=dict)

    def watch(self, name: str) -> Watch:
        return self.watches.setdefault(name, Watch())

    def wakes_used(self, now: float) -> int:
        return len([wake for wake in self.wakes if now - wake < DAY])

    def warn_once(self, topic: str, standing: dict[str, str]) -> None:
        """Alert of each warning that did not stand last time. One that has cleared may come again."""
        self.alerts += [text for key, text in standing.items() if key not in self.warned.get(topic, ())]
        self.warned[topic] = sorted(standing)


def read_ledger(store: Store) -> LoopLedger:
    """A damaged one is not taken for an empty one, which would allow a day's wakes again."""

    def parse(held: Any) -> LoopLedger:
        return LoopLedger(**held | {"watches": {name: Watch(**watch) for name, watch in held["watches"].items()}})

    ledger = state.read(_path(store), parse)
    if ledger is None and _path(store).exists():
        raise BadInput(f"{_path(store)} is damaged, so wakes cannot be counted. `hmem loop start` renews it.")
    return ledger or LoopLedger()


@contextlib.contextmanager
def open_ledger(store: Store, *, renew: bool = False) -> Iterator[LoopLedger]:
    """Under the one lock that every job and task command takes. With `renew`, a damaged ledger starts afresh."""
    store.create()
    with locked(store.state / "loop.lock"):
        try:
            ledger = read_ledger(store)
            before = asdict(ledger)
        except BadInput:
            if not renew:
                raise
            ledger, before = LoopLedger(), {}
        yield ledger
        if asdict(ledger) != before:
            state.write(_path(store), asdict(ledger))


def _path(store: Store) -> Path:
    return store.state / State.LOOP
