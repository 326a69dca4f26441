"""Tasks as the commands print them."""

import contextlib
from typing import Any

from ..base.errors import BadInput
from . import ledger
from .task import Task
from .times import write_time
from .vault import Vault
from .watching import WatchedTask, survey


def describe(vault: Vault, tasks: list[Task]) -> list[dict[str, Any]]:
    """Writes nothing. Without the ledger, which is the owner's, only the counts of wakes are missing."""
    book = ledger.LoopLedger()
    with contextlib.suppress(BadInput):
        book = ledger.read(vault.store) if vault.is_watched else book
    watched = {entry.task.name: entry for entry in survey(vault, book, tasks)}
    return [_row(vault, task, watched.get(task.name)) for task in tasks]


def _row(vault: Vault, task: Task, entry: WatchedTask | None) -> dict[str, Any]:
    mask = vault.credentials.mask
    return {
        "name": task.name,
        "title": mask(task.title),
        "status": "stalled" if entry and entry.stalled else task.status,
        "heartbeat": write_time(task.heartbeat).replace(" ", "T") if task.heartbeat else None,
        "quiet_minutes": entry.quiet_minutes if entry else None,
        "held": entry.held if entry and entry.overdue else "",
        "next_action": mask(task.next_action),
        "steps": len(task.steps),
        "steps_done": sum(step.done for step in task.steps),
        "wakes": len(entry.watch.attempts) if entry else 0,
        "workdir": mask(task.workdir),
        "folder": str(task.folder),
    }
