"""What each of the five scheduled jobs does. Each returns what its script prints."""

from ..base import clock
from ..base.errors import HmemError
from ..hermes import memory_files
from ..store.folder import Store
from ..store.scope import Viewer
from . import fields, health, switch, wakes, workflow_index
from .bookkeeping import blank_notes
from .ledger import LoopLedger, open_ledger
from .task import CHECKLIST, DOCS, RESUME, STOPPED, Task, with_status
from .times import write_time
from .vault import WORKFLOW, Vault
from .watching import ESCALATOR, REPLAYER, STOP, WatchedTask, survey


def run(store: Store, job: str) -> str:
    """The replayer's and escalator's text wakes the model; the others' is delivered to the user."""
    if job == "smoke-test":
        return "\n".join(f"Keep-alive smoke test: {problem}" for problem in health.problems(store))
    if job == "validator":
        # Apart from the rest, so that memory is recorded even while the vault is out of reach.
        with open_ledger(store) as ledger:
            _check_memory(store, ledger)
    vault = Vault.open(store, Viewer())
    with open_ledger(store) as ledger:
        if job in (REPLAYER, ESCALATOR):
            queue = _kept_alive(vault, ledger)
            return wakes.take(vault, ledger, queue, job) if queue else ""
        (_validate if job == "validator" else _watch)(vault, ledger)
        alerts, ledger.alerts = ledger.alerts, []
    return "\n".join(vault.credentials.mask(alert) for alert in alerts)


def _kept_alive(vault: Vault, ledger: LoopLedger) -> list[WatchedTask]:
    """The tasks to keep alive, less those that are given up now. None while disarmed."""
    tasks = vault.tasks() if switch.is_armed(vault) else []
    if not switch.stays_armed(vault, ledger, tasks):
        return []
    queue = survey(vault, ledger, tasks)
    if hopeless := [watched for watched in queue if _reason_to_stop(watched) and watched.stalled]:
        for watched in hopeless:
            _stop(watched, ledger)
        tasks = vault.tasks()
        queue = survey(vault, ledger, tasks)
        return queue if switch.stays_armed(vault, ledger, tasks) else []
    return queue


def _reason_to_stop(watched: WatchedTask) -> str:
    if watched.due == STOP:
        return "replays and a fresh plan finished no step"
    local = not watched.vault.store.home.config.sandboxed
    if local and watched.task.workdir.startswith(("/", "~")) and not watched.directory:
        return f"its working directory {watched.task.workdir} is gone"
    return ""


def _stop(watched: WatchedTask, ledger: LoopLedger) -> None:
    task, reason = watched.task, _reason_to_stop(watched)
    wakes.add_note(watched, "Stopped", [f"- Reason: {reason}", *wakes.attempts(watched)])
    watched.vault.write(task.name, {RESUME: with_status(task, task.notes[RESUME], STOPPED)}, "stopped")
    message = f'The loop has stopped working on "{task.title}": {reason}. It needs your review: {task.folder}'
    ledger.alerts.append(watched.vault.credentials.mask(message))


def _watch(vault: Vault, ledger: LoopLedger) -> None:
    ledger.alerts += health.restore_gates(vault.store)
    if not (queue := _kept_alive(vault, ledger)):
        return
    stalled = [watched for watched in queue if watched.stalled]
    for watched in stalled:
        task, watch = watched.task, watched.watch
        if watch.noted == watched.quiet_since:
            continue
        # Between two wakes a task falls quiet by design; that is no news.
        if not watch.woken_at:
            ledger.alerts.append(f'"{task.title}" has been quiet for {watched.quiet_minutes} minutes: {task.folder}')
        wakes.add_note(watched, f"Stalled, seen {write_time(clock.now())}", _recovery_note(watched))
        watch.noted = watched.quiet_since
    cap = f"The loop has used its {vault.store.settings.loop_daily_wakes} wakes for 24 hours; stalled tasks must wait."
    ledger.warn_once("cap", {"cap": cap} if stalled and wakes.is_capped(vault, ledger) else {})
    wakes.aim(vault, ledger, queue)


def _recovery_note(watched: WatchedTask) -> list[str]:
    task = watched.task
    tag = "repeated-promise" if watched.watch.fruitless else "missing-context"
    return [
        f"- Folder: {task.folder}",
        f"- Blocker: no heartbeat or progress for {watched.quiet_minutes} minutes, and no agent at work",
        f"- Next action: {task.next_action or task.first_open_step or 'none is written; decide on one'}",
        f"- Tag: {tag if task.next_action else 'ambiguous-next-step'}",
    ]


def _check_memory(store: Store, ledger: LoopLedger) -> None:
    from ..store import watch

    try:
        watch.observe(store)
        usages = {file.path.name: file.usage for file in memory_files.read_both(store.home).values()}
    except HmemError as error:
        ledger.warn_once("memory", {"unreadable": str(error)})
        return
    full = {
        name: f"{name} is {memory_files.percent(usage)} full ({usage['chars']:,} of {usage['limit']:,} characters). "
        'To make room without losing anything, tell the agent "audit my memory".'
        for name, usage in usages.items()
        if store.is_short_of_room(usage)
    }
    ledger.warn_once("memory", full)


def _validate(vault: Vault, ledger: LoopLedger) -> None:
    for task in vault.tasks():
        _repair(vault, ledger, task)
    if vault.read(WORKFLOW, switch.NOTE) is None:
        switch.write_state(vault, armed=False)
    tasks = vault.tasks()
    workflow_index.rebuild(vault, tasks)
    exposed = [
        f"{task.folder / note} holds what looks like a secret. Store it with `hmem secret set NAME`; write the name."
        for task in tasks
        for note, text in task.notes.items()
        if vault.credentials.sure(text)
    ]
    ledger.warn_once("notes", {text: text for text in (*vault.problems, *exposed)})


def _repair(vault: Vault, ledger: LoopLedger, task: Task) -> None:
    """Only adds files, and invents no heartbeat."""
    if task.notes.keys() >= {RESUME, CHECKLIST, DOCS}:
        return
    blank = blank_notes(task.name, vault.credentials.mask(task.title))
    missing = {note: text for note, text in blank.items() if note not in task.notes}
    if RESUME in missing:
        resume = fields.put(missing[RESUME], "Next action", vault.credentials.mask(task.first_open_step))
        missing[RESUME] = fields.put(resume, "Current status", STOPPED)
        ledger.alerts.append(f"{task.folder} had no RESUME.md. It has a new one, which needs your review.")
    vault.write(task.name, missing, "repaired")
