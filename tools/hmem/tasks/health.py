"""Whether the loop could do its work."""

import os

from ..base.errors import HmemError, explain
from ..hermes import cron, inside, program
from ..store.folder import Store
from ..store.scope import Viewer
from . import schedule, switch
from .ledger import read_ledger
from .vault import Vault

REINSTALL = "Run `hmem loop install`."


def problems(store: Store) -> list[str]:
    from ..store.credentials import Credentials

    found = []
    for check in (_vault, of_jobs, _provider):
        try:
            found += check(store)
        except (HmemError, OSError) as error:
            found.append(explain(error))
    return [Credentials(store.home).mask(problem) for problem in found]


def of_jobs(store: Store) -> list[str]:
    found = []
    for spec in schedule.SPECS:
        jobs = schedule.copies(store.home, spec)
        if len(jobs) != 1:
            found.append(f"The {spec.name} job is {'doubled' if jobs else 'missing'}. {REINSTALL}")
        elif not jobs[0].get("enabled", True):
            found.append(f"The {spec.name} job is paused. {REINSTALL}")
        elif cron.has_drifted(store.home, jobs[0]):
            found.append(f"Hermes will not run the {spec.name} since the default model changed. {REINSTALL}")
        elif error := jobs[0].get("last_error") or jobs[0].get("last_delivery_error"):
            found.append(f"The {spec.name}'s last run failed: {error}")
        if not schedule.script_is_intact(store, spec):
            found.append(f"The script {spec.script} is missing or out of date. {REINSTALL}")
        if (fault := schedule.fault_path(store, spec)).exists():
            found.append(fault.read_text("utf-8", "replace"))
    return found


def restore_gates(store: Store) -> list[str]:
    """A gate whose script is lost or broken would wake the model on every run, even while disarmed."""
    gates = [spec for spec in schedule.SPECS if spec.prompt and schedule.copies(store.home, spec)]
    broken = [spec for spec in gates if not schedule.script_is_intact(store, spec)]
    for spec in broken:
        schedule.renew_script(store, spec)
    return [f"The script {spec.script} was missing or out of date, and has been written again." for spec in broken]


def _vault(store: Store) -> list[str]:
    vault = Vault.open(store, Viewer())
    # Read only to learn whether they can be: a task's fault goes to `vault.problems`, and the others raise.
    vault.tasks()
    switch.is_armed(vault)
    read_ledger(store)
    writable = os.access(vault.folder, os.W_OK)
    return vault.problems + ([] if writable else [f"{vault.folder} is missing or cannot be written."])


def _provider(store: Store) -> list[str]:
    """Loaded as Hermes loads it: `hermes memory status` exits 0 even when the provider is missing."""
    if not (name := store.home.config.provider):
        return []
    fault = program.ask(store.home, inside.provider_fault, name)
    return [] if fault == "" else [f"The memory provider {name} {fault or 'could not be checked'}."]
