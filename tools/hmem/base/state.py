"""Our own state: the small JSON files beside the notes. Each is read and written here, by one rule.

A file is replaced whole, so a copy of the folder that is made at any moment is sound. A damaged file counts as
missing, and what is missing always errs on the safe side; `hmem status` names it.
"""

import json
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Any, TypeVar

from .files import write_atomic

Parsed = TypeVar("Parsed")
DAMAGE = (ValueError, TypeError, LookupError, AttributeError, RecursionError)
"""What parsing raises for a file that does not hold what we wrote."""


class State(StrEnum):
    ERASED = "erased.json"
    FAULTS = "faults.json"
    INSTALLED_AT = "installed-at.json"
    INSTALLED_PLUGIN = "installed-provider.json"
    INSTALLED_SKILLS = "installed-skills.json"
    LAST_START = "last-start.json"
    LIMITS = "limits.json"
    LOOP = "loop.json"
    OWNER_IDS = "owner-ids.json"
    RECALLED = "recalled.json"
    SEEN = "history/seen.json"
    SESSIONS_READ = "sessions-read.json"
    SESSIONS_SEEN = "sessions-seen.json"
    SYNCED = "synced.json"
    WORKSPACES = "workspaces.json"


def read(path: Path, parse: Callable[[Any], Parsed]) -> Parsed | None:
    try:
        return decoded(path.read_bytes(), parse)
    except (FileNotFoundError, NotADirectoryError):
        return None


def decoded(data: bytes, parse: Callable[[Any], Parsed]) -> Parsed | None:
    try:
        return parse(json.loads(data))
    except DAMAGE:
        return None


def write(path: Path, value: object) -> None:
    write_atomic(path, encoded(value))


def encoded(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False, indent=1).encode("utf-8", "backslashreplace")


def damaged(folder: Path) -> list[Path]:
    """The files there that hold no JSON."""
    files = [folder / name for name in State]
    files += sorted(file for name in ("facts", "sessions", "verdicts") for file in folder.glob(f"{name}/*"))
    return [file for file in files if file.suffix == ".json" and file.is_file() and read(file, type) is None]
