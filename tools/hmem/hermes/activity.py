"""What Hermes is doing right now: its conversations, background commands and scheduled runs."""

import json
import os
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..base.decoding import read_text
from ..base.errors import BadInput
from ..base.sqlite import read_only
from . import inside, program
from .home import Home

Process = Sequence[int | None]
"""An id and Hermes's own mark of the start time, which tells a reused id apart."""

FAMILY = """
WITH RECURSIVE family(id) AS (
    SELECT id FROM sessions WHERE id = :session OR (id NOT LIKE 'cron!_%' ESCAPE '!' AND id IN (
        SELECT session_id FROM messages WHERE id > (SELECT max(id) - 5000 FROM messages)
        AND EXISTS (SELECT 1 FROM json_each(:mentions) WHERE instr(tool_calls, value))))
    UNION SELECT sessions.id FROM sessions JOIN family ON parent_session_id = family.id
)
SELECT sessions.id, ended_at, json_array_length(said.tool_calls) AS calls,
    (SELECT max(timestamp) FROM messages WHERE session_id = sessions.id) AS latest,
    (SELECT count(*) FROM messages WHERE session_id = sessions.id AND id > said.id) AS results
FROM sessions JOIN family USING (id)
JOIN messages said ON said.id = (SELECT max(id) FROM messages WHERE session_id = sessions.id AND role != 'tool')
"""
STARTED = """
SELECT id FROM messages WHERE session_id IN (SELECT value FROM json_each(:sessions))
AND role = 'tool' AND instr(content, :command) LIMIT 1
"""


@dataclass(frozen=True)
class SessionActivity:
    id: str
    last_message: float
    ended: bool
    in_tool: bool
    """Hermes saves a call before it runs the tool, and the result afterwards."""


def conversations(home: Home, session: str, folder: str) -> list[SessionActivity]:
    """This session, those whose tools lately touched a file in the folder, and their continuations and subagents."""
    # Tool arguments are JSON inside JSON, with or without escapes at either level.
    inner = [
        json.dumps(f"{slash}{folder}{slash}", ensure_ascii=plain)[1:-1] for slash in "/\\" for plain in (False, True)
    ]
    mentions = [
        json.dumps(text + note, ensure_ascii=plain)[1:-1]
        for text in inner
        for note in ("RESUME", "CHECKLIST", "DOCS")
        for plain in (False, True)
    ]
    rows = _rows(home.path / "state.db", FAMILY, {"session": session, "mentions": json.dumps(sorted(set(mentions)))})
    return [
        SessionActivity(
            row["id"],
            row["latest"],
            ended=(row["ended_at"] or 0) >= row["latest"],
            in_tool=row["results"] < (row["calls"] or 0),
        )
        for row in rows
    ]


def background_commands(home: Home, talks: list[SessionActivity], workdir: str) -> list[Process]:
    """Those started by one of these conversations, or in this very directory."""
    path = home.path / "processes.json"
    try:
        entries = [dict(entry) for entry in json.loads(read_text(path))] if path.exists() else []
    except (ValueError, TypeError):
        raise BadInput(f"{path} is damaged, so running commands cannot be seen. Restart Hermes.") from None

    def belongs(entry: dict[str, Any]) -> bool:
        # The entry's session key is random in one-off and scheduled runs, but a tool's result names the command.
        values = {"sessions": json.dumps([talk.id for talk in talks]), "command": str(entry.get("session_id"))}
        return entry.get("cwd") == workdir or bool(_rows(home.path / "state.db", STARTED, values))

    local = [entry for entry in entries if entry.get("pid") and entry.get("pid_scope", "host") == "host"]
    return [(entry["pid"], entry.get("host_start_time")) for entry in local if belongs(entry)]


def running_jobs(home: Home, job_id: str) -> list[dict[str, Any]]:
    """Each run that has not been marked finished, with `id`, `pid`, `process_started_at` and `claimed_at`."""
    query = "SELECT * FROM executions WHERE job_id = :job AND status = 'running' ORDER BY claimed_at"
    return _rows(home.path / "cron" / "executions.db", query, {"job": job_id})


def any_alive(home: Home, processes: Sequence[Process]) -> bool:
    """Hermes is asked, since it ships psutil. True also when it cannot say: a wake is better missed than raced."""
    return bool(processes) and program.ask(home, inside.any_alive, list(processes)) is not False


def agent_process(home: Home) -> list[int | None]:
    """The Hermes whose terminal runs this command, if known."""
    return program.ask(home, inside.agent_process, os.getpid()) or []


def _rows(path: Path, query: str, values: dict[str, str]) -> list[dict[str, Any]]:
    if not path.exists():
        return []
    try:
        with read_only(path, 10) as connection:
            connection.row_factory = sqlite3.Row
            return [dict(row) for row in connection.execute(query, values)]
    except sqlite3.Error as error:
        raise BadInput(f"{path} cannot be read ({error}), so a working agent cannot be ruled out.") from None
