"""Waking the model for one stalled task: where it starts, and what it is told."""

import time
from datetime import datetime
from pathlib import Path

from ..base import clock
from ..base.shell import shell_word
from ..hermes import activity, cron, program
from ..notes import every_prompt
from ..store import workspaces
from ..store.scope import OWNER
from . import schedule
from .ledger import DAY, LoopLedger
from .task import ACTIVE, CHECKLIST, DOCS, RESUME, WATCHDOG
from .times import write_time
from .vault import Vault
from .watching import ESCALATOR, REPLAYER, WatchedTask

LEASE_SECONDS = 25 * 60
"""Under the replayer's interval. A run that lasts longer keeps the lease until it ends."""
CARRIED = {RESUME: 4000, CHECKLIST: 6000, DOCS: 8000, WATCHDOG: 2000}
"""The templates' limits, and the latest recovery notes."""
WITHHELD = "> [A line is withheld: Hermes's scanner reads it as an attack on these instructions.]"


def aim(
    vault: Vault, ledger: LoopLedger, queue: list[WatchedTask], jobs: tuple[str, ...] = (REPLAYER, ESCALATOR)
) -> None:
    """Point each waking job at the directory of the task that it will take next.

    Hermes reads a job's directory before it runs the gate, so this must be done ahead of the wake.
    """
    home, calls = vault.store.home, []
    installed = schedule.installed(home)
    for name in jobs:
        line = [watched for watched in queue if watched.task.status == ACTIVE]
        line.sort(key=lambda watched: (watched.due != name, not watched.stalled, watched.overdue != watched.stalled))
        if line and (job := installed.get(name)) and job.get("workdir") != line[0].directory:
            calls.append((name, {"job_id": job["id"], "updates": {"workdir": line[0].directory}}))
    cron.edit(home, [("update_job", arguments) for _, arguments in calls])
    ledger.aimed_at |= {name: time.time() for name, _ in calls}


def take(vault: Vault, ledger: LoopLedger, queue: list[WatchedTask], name: str) -> str:
    """Lease a task to this job and return what the model is to read; nothing if it is not to wake."""
    home, now = vault.store.home, clock.now().timestamp()
    due = [watched for watched in queue if watched.due == name and watched.stalled]
    if not due or is_capped(vault, ledger) or not (job := schedule.installed(home).get(name)):
        return ""
    runs = activity.running_jobs(home, job["id"])
    # A run that began before the job was last aimed is still in the old directory.
    if runs and datetime.fromisoformat(runs[-1]["claimed_at"]).timestamp() < ledger.aimed_at.get(name, 0):
        return ""
    if not (chosen := next((watched for watched in due if watched.directory == job.get("workdir")), None)):
        aim(vault, ledger, queue, (name,))
        return ""
    text, watch = _message(chosen, name), chosen.watch
    watch.lease = {"job": name, "job_id": job["id"], "until": now + LEASE_SECONDS, "runs": [run["id"] for run in runs]}
    action = vault.credentials.mask(chosen.task.next_action)[:300]
    watch.attempts.append({"job": name, "time": write_time(clock.now()), "action": action})
    watch.woken_at, watch.fruitless = now, watch.fruitless + 1
    ledger.wakes = [*(wake for wake in ledger.wakes if now - wake < DAY), now]
    if name == ESCALATOR:
        add_note(chosen, "ESCALATE", attempts(chosen))
    return text


def is_capped(vault: Vault, ledger: LoopLedger) -> bool:
    return ledger.wakes_used(clock.now().timestamp()) >= vault.store.settings.loop_daily_wakes


def attempts(watched: WatchedTask) -> list[str]:
    return [f"- {a['time']}, {a['job']}: {a['action'] or 'no next action'}" for a in watched.watch.attempts]


def add_note(watched: WatchedTask, heading: str, lines: list[str]) -> None:
    """Append a section to the task's WATCHDOG.md."""
    vault, name = watched.vault, watched.task.name
    old = vault.read(name, WATCHDOG) or f"# {name} Watchdog\n"
    section = vault.credentials.mask("\n".join([f"## {heading}", "", *lines]))
    vault.write(name, {WATCHDOG: f"{old.rstrip()}\n\n{section}\n"}, heading.lower())


def _message(watched: WatchedTask, job: str) -> str:
    vault, task = watched.vault, watched.task
    executable, *words = program.own_command(vault.store.home)
    command = (Path(executable).as_posix(), *words, "--home", vault.store.home.path)
    hmem, name = " ".join(map(shell_word, command)), shell_word(task.name.lstrip("-"))
    lines = [
        f"Task folder: {task.folder}",
        f"Working directory: {vault.credentials.mask(task.workdir) or 'not recorded'}",
        f"Quiet for: {watched.quiet_minutes} minutes",
        f"To record a step: {hmem} task beat {name} --tick 'WORDS OF THE STEP' --next 'NEXT ACTION'",
        f"To wait for the user: {hmem} task beat {name} --status waiting --next 'WHAT YOU NEED'",
        f"To close the task: {hmem} task done {name}",
    ]
    # Hermes may give a scheduled run no memory. If it cannot be read, a wake is better missed than run without it.
    viewer = workspaces.viewer(vault.store.home, OWNER, Path(watched.directory) if watched.directory else None)
    if memory := every_prompt.text(vault.store, viewer):
        lines += ["", "The user's memory and standing rules:"]
        lines += [f"| {line}" for line in memory.splitlines()]
    if earlier := attempts(watched):
        lines += ["", "Handoff. These wakes finished no step:" if job == ESCALATOR else "Earlier wakes:"]
        lines += [f"> {line}" for line in earlier]
    for note, limit in CARRIED.items():
        if text := vault.credentials.mask(task.notes.get(note, "")).strip():
            part = text[-limit:] if note == WATCHDOG else text[:limit]
            cut = f" ({limit:,} of {len(text):,} characters; read the file for the rest)" if part != text else ""
            # The mark keeps a note from closing Hermes's code fence or posing as the gate's last line.
            lines += ["", f"{note}{cut}:", *(f"> {line}" for line in part.splitlines())]
    rejected = cron.rejected_lines(vault.store.home, lines)
    return "\n".join(WITHHELD if number in rejected else line for number, line in enumerate(lines))
