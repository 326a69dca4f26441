"""Hermes's own record of its conversations, state.db, which we only read. Older releases lack some of its columns."""

import contextlib
import sqlite3
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from ..base.errors import BadInput
from ..base.sqlite import read_only
from .home import Home

FILE = "state.db"
PATIENCE = 2.0


class Session(NamedTuple):
    id: str
    source: str = ""
    user_id: str = ""
    chat_id: str = ""
    chat_type: str = ""
    thread_id: str = ""
    session_key: str = ""
    origin_json: str = ""
    cwd: str = ""
    git_repo_root: str = ""
    parent_session_id: str = ""
    model_config: str = ""
    title: str = ""
    started_at: float = 0.0
    message_count: int = 0
    rewind_count: int = 0

    @property
    def continues(self) -> str:
        """The session from which it took its first messages. Newer releases also link one that /new began."""
        return "" if '"_reset_from"' in self.model_config else self.parent_session_id


class Row(NamedTuple):
    """One message. An id is never used twice, but compression, /branch and /retry copy messages to new rows."""

    id: int
    role: str = ""
    content: str = ""
    tool_calls: str = ""
    tool_name: str = ""
    tool_call_id: str = ""
    timestamp: float = 0.0
    active: int = 1
    """Whether the model still has it."""
    compacted: int = 0
    """Whether it left by compression. A row that is neither this nor active was taken back, or has a later copy."""
    observed: int = 0
    """Whether it is a group's chatter, which was not said to the agent."""
    display_kind: str = ""
    message_uid: str = ""


class Record:
    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database
        database.text_factory = lambda data: data.decode("utf-8", "replace")

    @cached_property
    def _columns(self) -> dict[str, set[str]]:
        tables = ("sessions", "messages", "state_meta", "system_prompts", "sqlite_sequence")
        return {name: {row[1] for row in self.database.execute(f"PRAGMA table_info({name})")} for name in tables}

    def has(self, table: str, column: str) -> bool:
        return column in self._columns[table]

    @property
    def is_hermes(self) -> bool:
        return self.has("sessions", "source") and self.has("messages", "content")

    def session(self, name: str) -> Session | None:
        return next(iter(self._select(Session, "sessions", "WHERE id = ?", name)), None)

    def line_of(self, session: Session) -> list[Session]:
        """The session, then each that it continues."""
        line = [session]
        while (parent := self.session(line[-1].continues)) and parent not in line:
            line.append(parent)
        return line

    def sessions(self) -> list[Session]:
        """The oldest first."""
        return self._select(Session, "sessions", "ORDER BY started_at")

    def rows(self, session: str, start: int = 0) -> list[Row]:
        """From the row `start` on. The plus makes SQLite go by the id, and not through the whole session."""
        where = f"WHERE {'+' if start else ''}session_id = ? AND id >= ? ORDER BY id"
        return self._select(Row, "messages", where, session, start)

    def has_rows(self, session: str) -> bool:
        return bool(self.value("SELECT 1 FROM messages WHERE session_id = ? LIMIT 1", session))

    def last_row(self, session: str) -> int:
        return int(self.value("SELECT max(id) FROM messages WHERE session_id = ?", session) or 0)

    def context(self, session: str) -> str:
        """What the model gets with its next request, recalled text included."""
        sent = "coalesce(api_content, content)" if self.has("messages", "api_content") else "content"
        active = "active = 1" if self.has("messages", "active") else "1"
        query = f"SELECT {sent} FROM messages WHERE session_id = ? AND {active} AND role IN ('user', 'assistant')"
        return "\n".join(str(text) for (text,) in self.database.execute(query, (session,)))

    def prompt(self, session: str) -> str:
        """The system prompt with which the session ran."""
        query = "SELECT system_prompt FROM sessions WHERE id = ?"
        if self.has("system_prompts", "prompt"):
            query = """SELECT coalesce(prompt, system_prompt) FROM sessions
                LEFT JOIN system_prompts ON hash = system_prompt_hash WHERE id = ?"""
        return str(self.value(query, session) or "")

    def value(self, query: str, *values: object) -> Any:
        """The first value that the query gives, or None."""
        return (self.database.execute(query, values).fetchone() or [None])[0]

    def _select(self, kind: Any, table: str, rest: str, *values: object) -> list[Any]:
        """A value that is missing, or of another type, reads as the field's default."""
        types = {str: "TEXT", int: "INTEGER", float: "REAL"}
        columns = []
        for name in kind._fields:
            default = kind._field_defaults.get(name, "" if table == "sessions" else 0)
            column = name if self.has(table, name) else "NULL"
            columns.append(f"coalesce(CAST({column} AS {types[type(default)]}), {default!r})")
        return [kind(*row) for row in self.database.execute(f"SELECT {', '.join(columns)} FROM {table} {rest}", values)]


@contextlib.contextmanager
def opened(home: Home) -> Iterator[Record | None]:
    """None if Hermes keeps no record here."""
    file = home.path / FILE
    if not file.is_file():
        yield None
        return
    with contextlib.ExitStack() as stack:
        try:
            record = Record(stack.enter_context(read_only(file, PATIENCE)))
            is_usable = record.is_hermes
        except sqlite3.OperationalError as error:
            raise BadInput(f"{file} cannot be read just now: {error}.") from None
        except sqlite3.DatabaseError:  # Hermes goes on without a damaged database too.
            is_usable = False
        yield record if is_usable else None
