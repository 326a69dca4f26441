"""Bringing in the conversations of Hermes's record, or of an export of it, by the path that live capture takes."""

import contextlib
import json
import sqlite3
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from ..base.decoding import read_lines
from ..base.errors import BadInput, HmemError, Refused
from ..base.files import LOCK_PATIENCE, locked
from ..base.sqlite import read_only
from ..conversation import catching_up, identity, off_the_record
from ..conversation.capture import Transcript
from ..conversation.messages import Listener
from ..conversation.secrets_seen import SecretsSeen
from ..hermes import record
from ..hermes.record import Record, Row, Session
from ..recall import typed
from . import databases
from .importing import ALREADY, Import


def bring(job: Import, path: Path) -> None:
    store = job.change.store
    if not job.viewer.is_owner:
        raise Refused("Only the owner of this Hermes profile can import its conversations.")
    if store.project:
        raise Refused("Conversations are private to their users, and go into the main project only.")
    with _opened(job, path) as given, record.opened(store.home) as own:
        every, listener = given.sessions(), Listener(SecretsSeen(store.home))
        # Two passes, since a value may stand bare in one conversation and be called a password in a later one.
        for session in job.progress(every):
            if session.source not in identity.UNATTENDED:
                listener.catch_up(given, session.id)
        scopes, masked = catching_up.scopes_of(store, every), 0
        for session in job.progress(every):
            try:
                scope = scopes.get(session) or identity.past_viewer(store.home, _named(given, session)).local_scope
                masked += _keep(job, Transcript(store, scope, session.id, listener), session, given, own)
            except HmemError as error:
                job.skip(f"session {session.id}", str(error))
    if masked:
        job.warnings.append(f"Secrets in {masked:,} of the turns were masked; Hermes's own copy still holds them.")


def _named(log: Record, session: Session) -> Session:
    """Hermes 0.19 can leave the user out of a session that compression began."""
    line = (one for one in log.line_of(session) if one.user_id and one.source == session.source)
    return next(line, session)._replace(model_config=session.model_config)


def _keep(job: Import, transcript: Transcript, session: Session, given: Record, own: Record | None) -> int:
    """Returns how many turns were masked."""
    # An export says nothing of what was taken back, so this home's own record comes first.
    here = own.session(session.id) if own else None
    log = own if own and here else given
    update = transcript.read(log, here or session, whole=True)
    if update is None:
        return 0
    if not here:
        # A session that this Hermes never had cannot be deleted in it.
        update.noted.clear()
    with locked(job.change.store.lock_path), job.recording(transcript.paths):
        transcript.write(update, LOCK_PATIENCE)
    if any(transcript.erased().found("\n\n".join(turn.text for turn in update.new))):
        job.warn_erased()
    job.imported += len(update.new)
    if not update.new and transcript.paths():
        raise Refused(ALREADY)
    if not update.new and off_the_record.bookmark_of(job.change.store.home, log, session.id).off:
        raise Refused("it was off the record")
    return update.masked


@contextlib.contextmanager
def _opened(job: Import, path: Path) -> Iterator[Record]:
    """`path` may also be a Hermes home."""
    file = (path / record.FILE if path.is_dir() else path).resolve()
    if not file.is_file():
        raise BadInput(f"There is no {file}. Give Hermes's {record.FILE}, or a file from `hermes sessions export`.")
    with file.open("rb") as opened:
        is_database = opened.read(6) == b"SQLite"
    is_own = file == (job.change.store.home.path / record.FILE).resolve()
    try:
        with contextlib.ExitStack() as stack:
            if is_database:
                connection = stack.enter_context(read_only(file) if is_own else databases.opened(file))
            else:
                # SQLite keeps a database without a name in a private file that is gone when it closes.
                connection = stack.enter_context(contextlib.closing(sqlite3.connect("")))
                _load(job, file, connection)
            if not (log := Record(connection)).is_hermes:
                raise BadInput(f"{file} is a database, but not Hermes's: it has no sessions and messages.")
            yield log
    except sqlite3.Error as error:
        raise BadInput(f"{file} cannot be read as Hermes's database: {error}.") from None


def _load(job: Import, file: Path, database: sqlite3.Connection) -> None:
    """An export has a session a line, and only one is in memory at a time."""
    database.execute(f"CREATE TABLE sessions ({', '.join(Session._fields)}, PRIMARY KEY (id) ON CONFLICT REPLACE)")
    database.execute(f"CREATE TABLE messages (session_id, {', '.join(Row._fields)})")
    database.execute("CREATE INDEX by_session ON messages (session_id, id)")
    for number, line in enumerate(read_lines(file), 1):
        session = databases.mapping(line)
        if not (session.get("id") and isinstance(session.get("messages"), list)):
            if line.strip():
                job.skip(f"line {number}", "not a session with an id and messages")
            continue
        name = _value("id", str(session["id"]))
        messages = [message for message in session["messages"] if isinstance(message, dict)]
        has_ids = all(type(message.get("id")) is int for message in messages)
        messages = messages if has_ids else [message | {"id": at} for at, message in enumerate(messages, 1)]
        database.execute("DELETE FROM messages WHERE session_id = ?", (name,))
        database.execute(
            f"INSERT INTO sessions VALUES (?{', ?' * (len(Session._fields) - 1)})",
            [name, *(_value(key, session.get(key)) for key in Session._fields[1:])],
        )
        database.executemany(
            f"INSERT INTO messages VALUES (?{', ?' * len(Row._fields)})",
            ([name, *(_value(key, message.get(key)) for key in Row._fields)] for message in messages),
        )
    if job.skipped and not database.execute("SELECT 1 FROM sessions").fetchone():
        raise BadInput(f"{file} is neither Hermes's {record.FILE} nor JSON Lines from `hermes sessions export`.")


def _value(key: str, value: Any) -> Any:
    """As Hermes's database would hold it."""
    if key == "content":
        value = typed.text_of(value)
    elif isinstance(value, list | dict):
        value = json.dumps(value) if value else None
    elif key in ("timestamp", "started_at") and isinstance(value, str):
        with contextlib.suppress(ValueError, OverflowError, OSError):
            return datetime.fromisoformat(value).timestamp()
    elif isinstance(value, int) and abs(value) >= 2**63:
        value = str(value)
    return value.encode("utf-8", "replace").decode() if isinstance(value, str) else value
