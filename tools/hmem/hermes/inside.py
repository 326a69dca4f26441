"""What we ask of Hermes's own code. `program.ask` runs this file in Hermes's Python, so it imports nothing of ours.

Each function takes and returns JSON values. Where releases differ, it looks for the newer feature first.
"""

import importlib.util
import itertools
import os
from typing import Any


def filter_memory(entries: list[str]) -> list[str | None]:
    try:
        from tools.threat_patterns import scan_for_threats
    except ImportError:
        from tools.memory_tool import _scan_memory_content

        return [_scan_memory_content(entry) for entry in entries]
    return [", ".join(scan_for_threats(entry, scope="strict")) or None for entry in entries]


def filter_context(texts: list[str]) -> list[str | None]:
    """The milder filter for SOUL.md and other context files."""
    try:
        from tools.threat_patterns import scan_for_threats
    except ImportError:
        from agent.prompt_builder import _scan_context_content

        scanned = [_scan_context_content(text, "SOUL.md") for text in texts]
        return [after if after != text else None for text, after in zip(texts, scanned, strict=True)]
    return [", ".join(scan_for_threats(text.removeprefix("\ufeff"), scope="context")) or None for text in texts]


def filter_both(question: list[list[str]]) -> list[str | None]:
    entries, texts = question
    return filter_memory(entries) + (filter_context(texts) if texts else [])


def has_middleware(_: None) -> bool:
    return importlib.util.find_spec("hermes_cli.middleware") is not None


def provider_fault(name: str) -> str:
    _load_variables()
    from plugins.memory import load_memory_provider

    if (provider := load_memory_provider(name)) is None:
        return "is not installed, or fails to load"
    return "" if provider.is_available() else "is not available"


def edit_jobs(calls: list[tuple[str, dict[str, Any]]]) -> str:
    os.environ["HERMES_DISABLE_LAZY_INSTALLS"] = "1"
    try:
        from cron import jobs

        if any(action == "create_job" for action, _ in calls):
            _load_variables()
        for action, arguments in calls:
            getattr(jobs, action)(**arguments)
    except Exception as error:
        return f"{type(error).__name__}: {error}"
    return ""


def delivery_platforms(job: dict[str, Any]) -> list[str]:
    _load_variables()
    try:
        from cron.scheduler_delivery import _resolve_delivery_targets
    except ImportError:
        from cron.scheduler import _resolve_delivery_targets
    return [target["platform"] for target in _resolve_delivery_targets(job)]


def rejected_lines(lines: list[str]) -> list[int]:
    try:
        from tools import cronjob_prompt_scan as scanner
    except ImportError:
        from tools import cronjob_tools as scanner
    scan = getattr(scanner, "_scan_cron_skill_assembled", None) or scanner._scan_cron_prompt
    # Newer releases return the cleaned text before the complaint.
    complaints = (found if isinstance(found, str) else found[1] for found in map(scan, lines))
    return [number for number, complaint in enumerate(complaints) if complaint]


def any_alive(processes: list[tuple[int, int | None]]) -> bool:
    import psutil
    from gateway.status import get_process_start_time

    def alive(pid: int, started: int | None) -> bool:
        try:
            return bool(psutil.Process(pid).status() != "zombie") and started in (None, get_process_start_time(pid))
        except psutil.Error:
            return False

    return any(alive(*process) for process in processes)


def agent_process(pid: int) -> list[int | None]:
    import psutil
    from gateway.status import get_process_start_time

    above = itertools.dropwhile(
        lambda parent: not parent.name().removesuffix(".exe").endswith("sh"), psutil.Process(pid).parents()
    )
    agent = next(parent for parent in above if parent.name().lower().startswith(("python", "hermes")))
    return [agent.pid, get_process_start_time(agent.pid)]


def _load_variables() -> None:
    from hermes_cli.env_loader import load_hermes_dotenv

    load_hermes_dotenv()
