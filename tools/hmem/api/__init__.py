"""What a program may rely on. Each function acts as the command of its name does.

This is a package because Hermes imports every module that lies beside the plugin's `__init__.py`.
"""

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from ..base import owner
from ..base.errors import BadInput, HmemError, Refused
from ..conversation.identity import terminal_viewer
from ..hermes.home import find_home
from ..memory import remember as facts
from ..memory.audit.report import Report
from ..memory.reading.judging import Verdicts
from ..memory.similar import LookAlike, look_alikes
from ..memory.tidy import run
from ..memory.tidy.planner import DEFAULT_TARGET
from ..memory.tidy.run import Tidy
from ..notes.operations import Notebook
from ..recall import search as recall
from ..recall.hits import Hit
from ..setup import checkup
from ..store import opening
from ..store import undo as undoing
from ..store.folder import Store
from ..store.scope import Viewer
from ..store.undo import Undone

__all__ = [
    "BadInput",
    "Hit",
    "HmemError",
    "LookAlike",
    "Refused",
    "Remembered",
    "Report",
    "Tidy",
    "Undone",
    "audit",
    "remember",
    "search",
    "tidy",
    "undo",
]


@dataclass(frozen=True)
class Remembered:
    id: str
    path: str
    similar: list[LookAlike]
    """Stored facts that may be about the same thing. Pass the id of an outdated one as `replaces`."""


def audit(*, home: str | Path | None = None) -> Report:
    with _opened(home, owner_only=True, finish=False) as (store, viewer):
        return checkup.audit(store, viewer)


def tidy(
    verdicts: Mapping[str, object] | None = None,
    *,
    apply: bool = False,
    target: int = DEFAULT_TARGET,
    home: str | Path | None = None,
) -> Tidy:
    """Changes nothing unless `apply` is true. Text with no verdict, given or stored, stays."""
    if not 1 <= target <= 100:
        raise BadInput(f"The target is a percentage from 1 to 100, not {target}.")
    given = None if verdicts is None else Verdicts.of(dict(verdicts))
    with _opened(home, owner_only=True) as (store, viewer):
        return (run.apply if apply else run.preview)(store, target, verdicts=given, viewer=viewer)


def undo(change: str | None = None, *, home: str | Path | None = None) -> Undone:
    """By default, the latest change."""
    with _opened(home) as (store, viewer):
        return undoing.undo(store, change, viewer=viewer)


def search(query: str, k: int = 10, *, home: str | Path | None = None) -> list[Hit]:
    if k < 1:
        raise BadInput(f"k is the most hits to return, so it cannot be {k}.")
    with _opened(home) as (store, viewer):
        recall.prepare(store)
        return recall.search(store, viewer, query, k)


def remember(text: str, *, replaces: str | None = None, home: str | Path | None = None) -> Remembered:
    with _opened(home) as (store, viewer):
        notebook = Notebook(store, viewer)
        kept = facts.keep(notebook, text, source="program", replaces=replaces)
        return Remembered(kept["id"], kept["path"], look_alikes(notebook, text.strip()))


@contextlib.contextmanager
def _opened(
    home: str | Path | None, *, owner_only: bool = False, finish: bool = True
) -> Iterator[tuple[Store, Viewer]]:
    found = find_home(home)
    with owner.kept(found.path):
        viewer = terminal_viewer(found)
        if owner_only and not viewer.is_owner:
            raise Refused("Only the owner of this Hermes profile can do that.")
        yield (opening.ready(found) if finish else opening.upgraded(found))[0], viewer
