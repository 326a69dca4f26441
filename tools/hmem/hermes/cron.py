"""Hermes's scheduler. Its files are read directly; only Hermes's own code changes them, under its own lock."""

import json
import re
import time
from collections.abc import Sequence
from typing import Any

from ..base.decoding import read_text
from ..base.errors import BadInput, Refused
from . import inside, program
from .home import Home

Job = dict[str, Any]
TICK_PATIENCE = 600
SESSION = re.compile(r"cron_(.+?)(?:_\d{8}_\d{6}.*)?")
"""The id of a job's conversation, which holds the job's."""


def jobs(home: Home) -> list[Job]:
    path = home.path / "cron" / "jobs.json"
    try:
        data = json.loads(read_text(path), strict=False) if path.exists() else []
        return [dict(job) for job in (data.get("jobs", []) if isinstance(data, dict) else data)]
    except (ValueError, TypeError):
        raise BadInput(f"{path} is not a list of jobs in JSON. Repair it; `hermes cron list` says more.") from None


def edit(home: Home, calls: Sequence[tuple[str, dict[str, Any]]]) -> None:
    """Call these functions of Hermes's `cron.jobs`. Its command line would exit 0 on a failure."""
    failure = program.ask(home, inside.edit_jobs, list(calls)) if calls else ""
    if failure is None:
        raise Refused("Hermes could not be started. Put the `hermes` command on PATH and try again.")
    if failure:
        raise Refused(f"Hermes's scheduler declined the change: {failure}")


def is_ticking(home: Home) -> bool:
    """The gateway and `hermes cron tick` both rewrite the tick lock; an outside scheduler leaves no trace."""
    marks = [home.path / "cron" / name for name in (".tick.lock", "ticker_heartbeat")]
    fresh = any(mark.exists() and time.time() - mark.stat().st_mtime < TICK_PATIENCE for mark in marks)
    return fresh or home.config.get("cron.provider", "") not in ("", "builtin")


def delivery_platforms(home: Home, job: Job) -> list[str]:
    """Where the job's output would arrive, besides the cron/output folder."""
    return [] if job.get("deliver", "local") == "local" else program.ask(home, inside.delivery_platforms, job) or []


def has_drifted(home: Home, job: Job) -> bool:
    """Hermes refuses to run an unpinned job once the default model is another than at the job's creation."""
    model = home.config.get("model.default") or home.config.get("model.model")
    then = None if job.get("model") else job.get("model_snapshot")
    changed = then and model and "${" not in str(model) and str(model).strip().lower() != then.lower()
    return bool(changed) or "config drifted" in (job.get("last_error") or "")


def rejected_lines(home: Home, lines: list[str]) -> set[int]:
    """The lines for which Hermes's scanner would refuse a whole prompt."""
    return set(program.ask(home, inside.rejected_lines, lines) or ())
