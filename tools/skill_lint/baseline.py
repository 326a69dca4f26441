"""The findings that a pack has accepted, so that only new ones are reported."""

import json
import os
import re
from collections import Counter
from pathlib import Path
from typing import Any

from .config import ConfigError
from .findings import Finding


def write_baseline(file: Path, findings: list[Finding]) -> None:
    if file.exists() and file.stat().st_size:
        new_findings(file, [])  # refuses a file that is no baseline, such as a SKILL.md given by mistake
    # A run that finds no skill must never pass.
    rows = [json.dumps(_entry(file, finding)) for finding in findings if finding.rule != "skill-missing"]
    file.write_text('{"findings": [\n' + ",\n".join(rows) + "\n]}\n", "utf-8")


def new_findings(file: Path, findings: list[Finding]) -> list[Finding]:
    try:
        known = Counter(key for entry in json.loads(file.read_bytes())["findings"] for key in _keys(entry))
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise ConfigError(f"{file} is not a baseline ({error}); give --write-baseline a new file") from error
    new = []
    for finding in findings:
        known.subtract(keys := _keys(_entry(file, finding)))
        if any(known[key] < 0 for key in keys):
            new.append(finding)
    return new


def _entry(file: Path, finding: Finding) -> dict[str, Any]:
    path = os.path.relpath(finding.path, file.parent).replace(os.sep, "/")
    return {"path": path} | {name: getattr(finding, name) for name in ("rule", "severity", "message", "actual")}


def _keys(entry: dict[str, Any]) -> list[tuple[str, ...]]:
    """One for each file or value named. Lines and sizes are left out, because any edit changes them."""
    names = (
        entry["actual"].split(", ") if isinstance(entry["actual"], str) else [re.sub(r"[\d,]", "", entry["message"])]
    )
    return [(entry["path"], entry["rule"], entry["severity"], name) for name in names]
