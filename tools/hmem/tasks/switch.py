"""Armed or disarmed. LOOP-STATE.md is the truth, so that an edit by hand works too."""

import re
from datetime import datetime

from ..base import clock
from . import fields
from .ledger import LoopLedger
from .task import COMPLETE, Task
from .times import read_time, write_time
from .vault import WORKFLOW, Vault, template

NOTE = "LOOP-STATE.md"
ARMED = re.compile(r"(?i)\W*(?:armed|on|true|enabled)\b(?!\s*(?:[/|]|or\b))")


def is_armed(vault: Vault) -> bool:
    """Anything unclear is disarmed."""
    return bool(ARMED.match(fields.get(vault.read(WORKFLOW, NOTE) or "", "state")))


def write_state(vault: Vault, *, armed: bool) -> None:
    """Not in history: an undo must never arm the loop."""
    text = fields.put(vault.read(WORKFLOW, NOTE) or template(NOTE).body, "state", "armed" if armed else "disarmed")
    vault.write_file(WORKFLOW, NOTE, fields.put(text, "last_changed", write_time(clock.now())))


def disarm(vault: Vault, ledger: LoopLedger) -> None:
    write_state(vault, armed=False)
    ledger.armed_at, ledger.had_task = 0, False


def stays_armed(vault: Vault, ledger: LoopLedger, tasks: list[Task]) -> bool:
    """Disarms a loop whose last task has ended or whose time is up."""
    if not is_armed(vault):
        ledger.armed_at, ledger.had_task = 0, False
        return False
    now, hours = clock.now(), vault.store.settings.loop_armed_hours
    # Whoever arms by hand may leave an old date standing, so the time runs from no earlier than our first look.
    ledger.armed_at = max(ledger.armed_at or now.timestamp(), _last_changed(vault, now))
    if any(task.in_hand for task in tasks) or vault.problems:
        ledger.had_task = True
    elif ledger.had_task or any(_ended_since(task, ledger.armed_at) for task in tasks):
        disarm(vault, ledger)
        return False
    if now.timestamp() - ledger.armed_at >= hours * 3600:
        disarm(vault, ledger)
        ledger.alerts.append(f"The keep-alive loop has disarmed itself after {hours} hours. /loop-start arms it again.")
        return False
    return True


def _last_changed(vault: Vault, now: datetime) -> float:
    saved = datetime.fromtimestamp(vault.path(WORKFLOW, NOTE).stat().st_mtime).astimezone()
    changed = read_time(fields.get(vault.read(WORKFLOW, NOTE) or "", "last_changed"), saved, now)
    return changed.timestamp() if changed else 0


def _ended_since(task: Task, moment: float) -> bool:
    return task.status == COMPLETE and task.heartbeat is not None and task.heartbeat.timestamp() > moment
