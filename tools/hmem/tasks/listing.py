"""Tasks as the commands print them."""

import contextlib
from dataclasses import dataclass

from ..base.errors import BadInput
from .ledger import LoopLedger, read_ledger
from .task import COMPLETE, Task
from .times import write_time
from .vault import Vault
from .watching import WatchedTask, survey


@dataclass(frozen=True)
class TaskRow:
    name: str
    title: str
    status: str
    heartbeat: str | None
    quiet_minutes: int | None
    held: str
    next_action: str
    steps: int
    steps_done: int
    wakes: int
    workdir: str
    folder: str


def describe(vault: Vault, tasks: list[Task]) -> list[TaskRow]:
    """Writes nothing. Without the ledger, which is the owner's, only the counts of wakes are missing."""
    ledger = LoopLedger()
    with contextlib.suppress(BadInput):
        ledger = read_ledger(vault.store) if vault.is_watched else ledger
    by_name = {watched.task.name: watched for watched in survey(vault, ledger, tasks)}
    return [_row(task, by_name.get(task.name)) for task in tasks]


def lines(row: TaskRow) -> str:
    facts = [f"{row.steps_done} of {row.steps} steps"]
    if (minutes := row.quiet_minutes) is not None:
        facts.append(f"quiet for {minutes} min" if minutes < 120 else f"quiet for {minutes // 60:,} h")
    facts += [row.held] if row.held else []
    facts += [f"wakes since the last step: {row.wakes}"] if row.wakes else []
    action = f"\n{'':14}next: {row.next_action or 'none is written'}" if row.status != COMPLETE else ""
    return f"{row.status:<14}{row.title} [{row.name}]: {', '.join(facts)}{action}"


def _row(task: Task, watched: WatchedTask | None) -> TaskRow:
    return TaskRow(
        name=task.name,
        title=task.title,
        status="stalled" if watched and watched.stalled else task.status,
        heartbeat=write_time(task.heartbeat).replace(" ", "T") if task.heartbeat else None,
        quiet_minutes=watched.quiet_minutes if watched else None,
        held=watched.held if watched and watched.overdue else "",
        next_action=task.next_action,
        steps=len(task.steps),
        steps_done=task.steps_done,
        wakes=len(watched.watch.attempts) if watched else 0,
        workdir=task.workdir,
        folder=str(task.folder),
    )
