"""Verdicts, and the marks that a judge puts on the audit's findings. Marks are stored by hash, so no text is copied.

Each change that gives marks writes a file of its own, and later files outrank earlier ones. Undoing a change removes
its file, in whatever order changes are undone. A verdict on an entry is stored with its fact.
"""

import hashlib
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from ..base import state
from .folder import Store

FOLDER = "verdicts"
KEEP, MOVE, ARCHIVE, MERGE = "keep", "move", "archive", "merge"
CONFLICT, FALSE_ALARM = "conflict", "false alarm"


class Verdict(NamedTuple):
    action: str
    topic: str | None = None


def key(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode("utf-8", "replace")).hexdigest()[:16]


def pair_key(texts: Iterable[str]) -> str:
    return ":".join(sorted(key(text) for text in texts))


def load(store: Store) -> dict[str, Verdict]:
    return {name: mark for path in files(store) for name, mark in _read(path).items()}


def stored(store: Store, given: Mapping[str, Verdict]) -> dict[str, bytes | None]:
    """The file for `change.wanted`, unless these marks already stand."""
    standing = load(store) if given else {}
    new = {name: mark for name, mark in given.items() if mark != standing.get(name)}
    if not new:
        return {}
    last = max((path.name[:6] for path in files(store) if path.name[:6].isdecimal()), default=0)
    return {f"state/{FOLDER}/{int(last) + 1:06}-{os.urandom(3).hex()}.json": state.encoded(new)}


def files(store: Store) -> list[Path]:
    return sorted((store.state / FOLDER).glob("*.json"))


def _read(path: Path) -> dict[str, Verdict]:
    return state.read(path, lambda held: {name: Verdict(*mark) for name, mark in held.items()}) or {}
