"""Installing, arming, inspecting and removing the keep-alive loop."""

import contextlib
from dataclasses import dataclass
from typing import Any

from ..base import clock
from ..base.errors import BadInput, Refused
from ..hermes import cron, sighting
from ..hermes.config import edit_config
from ..hermes.home import Home
from ..store.folder import Store
from ..store.scope import Viewer
from . import health, listing, quick_commands, schedule, switch, wakes, watching, workflow_index
from .ledger import open_ledger, read_ledger
from .task import COMPLETE
from .vault import WORKFLOW, Vault

NOT_TICKING = "Nothing is ticking Hermes's scheduler, so no job runs. Start the gateway: `hermes gateway run`."


@dataclass(frozen=True)
class JobRow:
    name: str
    id: str
    schedule: str | None
    last_run: str | None


@dataclass
class LoopState:
    vault: str
    armed: bool
    ticking: bool
    jobs: list[JobRow]
    warnings: list[str]


@dataclass
class InstalledLoop(LoopState):
    delivery: list[str]


@dataclass
class LoopStatus(LoopState):
    hours_left: float | None
    wakes_used: int
    wakes_allowed: int
    tasks: list[listing.TaskRow]


def install(vault: Vault, deliver: str | None) -> InstalledLoop:
    store, home = vault.store, vault.store.home
    with open_ledger(store, renew=True):
        # This proves that Hermes can be reached before anything is written.
        cron.edit(home, [("load_jobs", {})])
        remembered = "" if vault.root == store.folder else str(vault.root)
        if remembered != store.settings.task_vault:
            edit_config(store.settings_path, lambda settings: settings.update(task_vault=remembered))
        if vault.read(WORKFLOW, switch.NOTE) is None:
            switch.write_state(vault, armed=False)
        if vault.read(WORKFLOW, workflow_index.NOTE) is None:
            workflow_index.rebuild(vault, vault.tasks())
        for spec in schedule.SPECS:
            schedule.renew_script(store, spec)
        cron.edit(home, [call for spec in schedule.SPECS for call in _calls(home, spec, deliver)])
        quick_commands.put(home, wanted=True)
    platforms = cron.delivery_platforms(home, schedule.installed(home)["watchdog"])
    warnings = [] if cron.is_ticking(home) else [NOT_TICKING]
    warnings += filter(None, [sighting.warning(home)])
    if not platforms:
        warnings.append(
            f"Delivery is only local: alerts stay in {home.path / 'cron' / 'output'}. "
            "Send /sethome in a chat with Hermes, or run this again with --deliver PLATFORM:CHAT."
        )
    return InstalledLoop(
        str(vault.root), switch.is_armed(vault), cron.is_ticking(home), _jobs(home), warnings, platforms or ["local"]
    )


def update(store: Store) -> str | None:
    """Renew the scripts and jobs of an installed loop: `updated` or `current`. A job that the user paused stays so."""
    home = store.home
    specs = [spec for spec in schedule.SPECS if schedule.copies(home, spec)]
    changed = quick_commands.put(home, wanted=bool(specs))
    if not specs:
        return None
    with open_ledger(store, renew=True):
        stale = [spec for spec in specs if not schedule.script_is_current(store, spec)]
        for spec in stale:
            schedule.renew_script(store, spec)
        running = [spec for spec in specs if any(job.get("enabled", True) for job in schedule.copies(home, spec))]
        calls = [call for spec in running for call in _calls(home, spec, None)]
        cron.edit(home, calls)
    return "updated" if changed or stale or calls else "current"


def retire_originals(home: Home) -> None:
    """They are paused, so `hermes cron resume` brings one back."""
    reason = "Replaced by hmem loop"
    cron.edit(home, [("pause_job", {"job_id": job["id"], "reason": reason}) for job in schedule.originals(home)])


def uninstall(store: Store) -> list[str]:
    """The names of the jobs removed. The notes stay."""
    home = store.home
    jobs = [job for spec in schedule.SPECS for job in schedule.copies(home, spec)]
    # Jobs go first: a gate without its script would wake the model.
    cron.edit(home, [("remove_job", {"job_id": job["id"]}) for job in jobs])
    for spec in schedule.SPECS:
        schedule.script_path(home, spec).unlink(missing_ok=True)
        schedule.fault_path(store, spec).unlink(missing_ok=True)
    quick_commands.put(home, wanted=False)
    if jobs:
        with contextlib.suppress(BadInput):
            stop(Vault.open(store, Viewer()))
    return [job["name"] for job in jobs]


def start(vault: Vault) -> LoopStatus:
    if len(schedule.installed(vault.store.home)) < len(schedule.SPECS):
        raise Refused("The loop's jobs are not installed, so nothing would watch. Run `hmem loop install` first.")
    with open_ledger(vault.store, renew=True) as ledger:
        tasks = vault.tasks()
        wakes.aim(vault, ledger, watching.survey(vault, ledger, tasks))
        switch.write_state(vault, armed=True)
        ledger.armed_at, ledger.had_task = clock.now().timestamp(), any(task.in_hand for task in tasks)
    return status(vault)


def stop(vault: Vault) -> None:
    """Waits for a job that is deciding, so none acts after this returns."""
    with open_ledger(vault.store, renew=True) as ledger:
        if switch.is_armed(vault):
            switch.disarm(vault, ledger)


def status(vault: Vault) -> LoopStatus:
    store, armed, jobs = vault.store, switch.is_armed(vault), _jobs(vault.store.home)
    ledger, now = read_ledger(store), clock.now().timestamp()
    warnings = health.of_jobs(store) if jobs else [f"The loop is not installed. {health.REINSTALL}"]
    hours_left = store.settings.loop_armed_hours - (now - (ledger.armed_at or now)) / 3600
    return LoopStatus(
        vault=str(vault.root),
        armed=armed,
        ticking=cron.is_ticking(store.home),
        jobs=jobs,
        hours_left=round(max(0, hours_left), 1) if armed else None,
        wakes_used=ledger.wakes_used(now),
        wakes_allowed=store.settings.loop_daily_wakes,
        tasks=listing.describe(vault, [task for task in vault.tasks() if task.status != COMPLETE]),
        warnings=[vault.credentials.mask(text) for text in (*warnings, *vault.problems, *ledger.alerts)],
    )


def _jobs(home: Home) -> list[JobRow]:
    jobs = schedule.installed(home).values()
    return [JobRow(job["name"], job["id"], job.get("schedule_display"), job.get("last_run_at")) for job in jobs]


def _calls(home: Home, spec: schedule.Spec, deliver: str | None) -> list[tuple[str, dict[str, Any]]]:
    """What turns the jobs that are there into exactly one that works."""
    jobs = schedule.copies(home, spec)
    kept = next((job for job in jobs if not cron.has_drifted(home, job)), None)
    calls = [("remove_job", {"job_id": job["id"]}) for job in jobs if job is not kept]
    if kept is None:
        old = jobs[0] if jobs else {}
        name, every = old.get("name", f"hmem-{spec.name}"), old.get("schedule_display", f"every {spec.minutes}m")
        timing = {"name": name, "schedule": every}
        # `origin` falls back on the home channel of whichever platform has one.
        return [*calls, ("create_job", spec.fixed | timing | {"deliver": deliver or old.get("deliver", "origin")})]
    wanted = spec.fixed | ({"deliver": deliver} if deliver else {})
    if updates := {key: value for key, value in wanted.items() if kept.get(key) != value}:
        calls.append(("update_job", {"job_id": kept["id"], "updates": updates}))
    return calls if kept.get("enabled", True) else [*calls, ("resume_job", {"job_id": kept["id"]})]
