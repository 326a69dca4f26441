"""What the loop sees of a task: how long it has been quiet, whether anyone is at work on it, and what is due."""

import os
import zlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..base import clock
from ..hermes import activity
from .ledger import LoopLedger, Watch
from .task import ACTIVE, Task
from .vault import Vault

REPLAYER, ESCALATOR, STOP = "replayer", "escalator", "stop"
REPLAYS = 3
REPLAYS_WITHOUT_A_TICK = 6
"""A model that only rewords its next action is going round in circles too."""


@dataclass
class WatchedTask:
    vault: Vault
    task: Task
    watch: Watch
    now: float

    @property
    def quiet_since(self) -> float:
        heartbeat = self.task.heartbeat
        return max(heartbeat.timestamp() if heartbeat else 0, self.watch.moved_at)

    @property
    def quiet_minutes(self) -> int:
        return max(0, int((self.now - self.quiet_since) // 60))

    @property
    def overdue(self) -> bool:
        return self.task.status == ACTIVE and self.quiet_minutes >= self.vault.store.settings.loop_stall_minutes

    @property
    def stalled(self) -> bool:
        return self.overdue and not self.held

    @cached_property
    def held(self) -> str:
        """Why nobody else may take the task now; empty if anybody may."""
        home, watch = self.vault.store.home, self.watch
        if self._leased():
            return f"the {watch.lease['job']} holds it"
        talks = activity.conversations(home, watch.session, self.task.name)
        patience = self.vault.store.settings.loop_stall_minutes * 60
        live = [talk for talk in talks if not talk.ended]
        if any(abs(self.now - talk.last_message) < patience for talk in live):
            return "its conversation is active"
        if watch.process and any(talk.in_tool for talk in live) and activity.any_alive(home, [watch.process]):
            return "its conversation is running a tool"
        if activity.any_alive(home, activity.background_commands(home, talks, self.task.workdir)):
            return "its background command is running"
        return ""

    @property
    def due(self) -> str:
        """What its next stall calls for."""
        jobs = [attempt["job"] for attempt in self.watch.attempts]
        if ESCALATOR in jobs:
            replays = len(jobs) - jobs.index(ESCALATOR) - 1
            return STOP if self.watch.fruitless > REPLAYS or replays >= REPLAYS else REPLAYER
        return ESCALATOR if self.watch.fruitless >= REPLAYS or len(jobs) >= REPLAYS_WITHOUT_A_TICK else REPLAYER

    @property
    def directory(self) -> str | None:
        """Where a wake can start, if the task's directory is on this machine."""
        path = Path(os.path.expanduser(self.task.workdir))  # noqa: PTH111 (Path.expanduser raises on an unknown user)
        return str(path.resolve()) if path.is_absolute() and path.is_dir() else None

    def _leased(self) -> bool:
        if not (lease := self.watch.lease):
            return False
        if self.now < lease["until"]:
            return True
        home = self.vault.store.home
        runs = [run for run in activity.running_jobs(home, lease["job_id"]) if run["id"] in lease["runs"]]
        return activity.any_alive(home, [(run["pid"], run["process_started_at"]) for run in runs])


def survey(vault: Vault, ledger: LoopLedger, tasks: list[Task]) -> list[WatchedTask]:
    """The open tasks in the order of their turns, with what has changed noted in the ledger."""
    now = clock.now().timestamp()
    found = [WatchedTask(vault, task, ledger.watch(task.name), now) for task in tasks if task.in_hand]
    if not vault.problems:
        ledger.watches = {watched.task.name: watched.watch for watched in found}
    for watched in found:
        _look(watched.task, watched.watch, now)
    return sorted(found, key=lambda watched: (watched.watch.woken_at, watched.quiet_since))


def _look(task: Task, watch: Watch, now: float) -> None:
    done, heartbeat = task.steps_done, task.field("Last heartbeat")
    action = _digest(task.next_action)
    new_action = action not in watch.actions
    progress = done > watch.steps_done or (new_action and not task.steps)
    new_heartbeat = not watch.looked_at or _digest(heartbeat) != watch.heartbeat
    if new_heartbeat and task.heartbeat:
        watch.moved_at = 0
    elif new_heartbeat or progress or new_action or not (task.heartbeat or watch.moved_at):
        watch.moved_at = min(max(task.saved.timestamp(), watch.looked_at), now)
    if progress:
        watch.actions, watch.attempts = [], []
    if progress or new_action:
        watch.fruitless = 0
        watch.actions = [*watch.actions[-50:], action]
    watch.looked_at, watch.heartbeat, watch.steps_done = now, _digest(heartbeat), done


def _digest(text: str) -> int:
    """Enough to notice a change, without a copy of text that may hold a secret."""
    return zlib.crc32(" ".join(text.casefold().split()).encode("utf-8", "replace"))
