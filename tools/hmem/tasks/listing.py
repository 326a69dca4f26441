"""Tasks as the commands print them."""

import contextlib
from typing import Any

from ..base.errors import BadInput
from . import ledger
from .standing import Standing, survey
from .task import Task
from .times import write_time
from .vault import Vault


def describe(vault: Vault, tasks: list[Task]) -> list[dict[str, Any]]:
    """Writes nothing. Without the ledger, which is the owner's, only the counts of wakes are missing."""
    book = ledger.Ledger()
    with contextlib.suppress(BadInput):
        book = ledger.read(vault.store) if vault.is_watched else book
    standings = {standing.task.name: standing for standing in survey(vault, book, tasks)}
    return [_row(vault, task, standings.get(task.name)) for task in tasks]


def _row(vault: Vault, task: Task, standing: Standing | None) -> dict[str, Any]:
    mask = vault.credentials.mask
    return {
        "name": task.name,
        "title": mask(task.title),
        "status": "stalled" if standing and standing.stalled else task.status,
        "heartbeat": write_time(task.heartbeat).replace(" ", "T") if task.heartbeat else None,
        "quiet_minutes": standing.quiet_minutes if standing else None,
        "held": standing.held if standing and standing.overdue else "",
        "next_action": mask(task.next_action),
        "steps": len(task.steps),
        "steps_done": sum(step.done for step in task.steps),
        "wakes": len(standing.watch.attempts) if standing else 0,
        "workdir": mask(task.workdir),
        "folder": str(task.folder),
    }
