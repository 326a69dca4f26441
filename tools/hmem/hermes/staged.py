"""Writes that Hermes holds back for approval while `memory.write_approval` is on."""

import json
from dataclasses import dataclass
from pathlib import Path

from ..base.decoding import MIB, read_text
from ..base.errors import BadInput
from .home import Home
from .memory_files import FILE_NAMES


@dataclass(frozen=True)
class StagedOperation:
    action: str
    content: str
    old_text: str


@dataclass(frozen=True)
class StagedWrite:
    id: str
    target: str = "memory"
    origin: str = ""
    operations: tuple[StagedOperation, ...] = ()
    """Empty if the file cannot be read."""


def writes(home: Home) -> list[StagedWrite]:
    """Only Hermes applies or discards them, so that its own checks run."""
    return [_read(path) for path in sorted(home.path.glob("pending/memory/*.json"))]


def _operation(item: dict[str, object]) -> StagedOperation:
    content = item.get("content") or item.get("new_text")  # Newer releases take either.
    return StagedOperation(*(str(value or "") for value in (item.get("action"), content, item.get("old_text"))))


def _read(path: Path) -> StagedWrite:
    try:
        record = json.loads(read_text(path, MIB))
        payload = record["payload"]
        operations = tuple(map(_operation, payload.get("operations") or [payload]))
        target = payload.get("target") if payload.get("target") in FILE_NAMES else "memory"
        return StagedWrite(path.stem, target, str(record.get("origin", "")), operations)
    except (BadInput, OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return StagedWrite(path.stem)
