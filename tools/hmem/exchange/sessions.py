"""Hermes's past conversations, read from its state.db or from what `hermes sessions export` wrote."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from ..base.decoding import MIB, read_text
from ..base.errors import BadInput
from . import databases
from .importing import Import

DATABASE = "state.db"
EXPORT_LIMIT = 1024 * MIB
SESSION_FIELDS = (
    "id", "source", "user_id", "chat_id", "chat_type", "thread_id", "session_key", "cwd", "git_repo_root",
    "parent_session_id", "model_config", "started_at",
)  # fmt: skip
MESSAGE_FIELDS = ("id", "role", "content", "tool_calls", "timestamp", "active", "compacted")
Row = Mapping[str, Any]


@dataclass(frozen=True)
class PastSession:
    row: Row
    """Older releases lack some of the fields."""
    messages: Callable[[], list[Row]]

    def __getitem__(self, field: str) -> str:
        return str(self.row.get(field) or "")


def read(job: Import, path: Path) -> list[PastSession]:
    """The oldest first. `path` may also be a Hermes home."""
    file = path / DATABASE if path.is_dir() else path
    if not file.is_file():
        raise BadInput(f"There is no {file}. Give Hermes's {DATABASE}, or a file from `hermes sessions export`.")
    with file.open("rb") as opened:
        is_database = opened.read(6) == b"SQLite"
    found = _stored(file) if is_database else _exported(job, file)
    return sorted(found, key=lambda session: time_of(session.row.get("started_at")))


def time_of(value: object) -> str:
    """Nothing for what is no time."""
    try:
        moment = datetime.fromtimestamp(value) if isinstance(value, int | float) else datetime.fromisoformat(str(value))
        return moment.astimezone().isoformat(timespec="seconds")
    except (ValueError, OverflowError, OSError):
        return ""


def _stored(file: Path) -> list[PastSession]:
    def columns(table: str, wanted: tuple[str, ...]) -> list[str]:
        present = {row[1] for row in databases.rows(file, f"PRAGMA table_info({table})", "Hermes")}
        return [name for name in wanted if name in present]

    def rows(names: list[str], source: str) -> list[Row]:
        found = databases.rows(file, f"SELECT {', '.join(names)} FROM {source}", "Hermes")
        return [dict(zip(names, row, strict=True)) for row in found]

    own, said = columns("sessions", SESSION_FIELDS), columns("messages", MESSAGE_FIELDS)
    if "source" not in own or "content" not in said:
        raise BadInput(f"{file} is a database, but not Hermes's: it has no sessions and messages.")
    source = "messages WHERE session_id = (SELECT id FROM sessions WHERE rowid = {:d}) ORDER BY id"
    return [
        PastSession(row, partial(rows, said, source.format(row["rowid"]))) for row in rows(["rowid", *own], "sessions")
    ]


def _exported(job: Import, file: Path) -> list[PastSession]:
    found = []
    for number, line in enumerate(read_text(file, EXPORT_LIMIT).split("\n"), 1):
        row = databases.mapping(line)
        messages = row.get("messages")
        if row.get("id") and isinstance(messages, list):
            said: list[Row] = [message for message in messages if isinstance(message, dict)]
            found.append(PastSession(row, said.copy))
        elif line.strip():
            job.skip(f"line {number}", "not a session with an id and messages")
    if job.skipped and not found:
        raise BadInput(f"{file} is neither Hermes's {DATABASE} nor JSON Lines from `hermes sessions export`.")
    return found
