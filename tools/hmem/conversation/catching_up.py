"""What other conversations left unwritten: a write that failed, a turn cut short, an undo or a title at the end."""

from ..base import state
from ..base.errors import Refused
from ..base.state import State
from ..hermes.record import Record, Session
from ..recall import transcripts
from ..store import catalog, sessions
from ..store.folder import Store
from . import identity, off_the_record, prompt, summary
from .capture import Transcript
from .messages import Listener
from .secrets_seen import SecretsSeen

LATEST = 20
"""Sessions that are looked at even if they have no new row."""
_SINCE = "SELECT min(id) - 1 FROM messages WHERE session_id IN (SELECT id FROM sessions WHERE started_at >= ?)"
_ACTIVE = "SELECT session_id, max(id) FROM messages NOT INDEXED WHERE id > ? GROUP BY session_id ORDER BY 2 DESC"


def others(store: Store, log: Record, own: str, patience: float) -> None:
    """Raises the first error, once all have been tried. They are tried again by the next call."""
    store.create()
    file = store.home.ours / State.SESSIONS_READ
    installed = (store.home.ours / "FORMAT").stat().st_mtime
    newest = int(log.value("SELECT max(id) FROM messages") or 0)
    read = state.read(file, int)
    if read is None or read > newest:
        read = log.value(_SINCE, installed)
    start = newest if read is None else read
    errors: list[Exception] = []
    for place, (name, last) in enumerate(log.database.execute(_ACTIVE, (min(start, newest - 1000),)).fetchall()):
        session = log.session(name) if name != own and (last > start or place < LATEST) else None
        if session and (scope := _scope(store, log, session, installed)):
            transcript = Transcript(store, scope, session.id, Listener(SecretsSeen(store.home)))
            try:
                if (update := transcript.follow(log, 0 if errors else patience)) and update.dropped:
                    summary.refresh(transcript, patience)
            except Exception as error:
                errors.append(error)
    if errors:
        raise errors[0]
    if state.read(file, int) != newest:
        state.write(file, newest)


def adopt_earlier(store: Store, log: Record) -> None:
    """Give a bookmark to each transcript that an earlier release wrote, so that its deletion in Hermes is noticed."""
    done = store.home.ours / sessions.FOLDER / "adopted"
    if done.exists():
        return
    for session, scope in scopes_of(store, log.sessions()).items():
        if not sessions.read(store.home, session.id):
            noted = sessions.place_in(store.home, session, log.last_row(session.id))
            sessions.update(store.home, sessions.Bookmark(session.id), scope=scope, **noted)
    state.write(done, True)


def scopes_of(store: Store, every: list[Session]) -> dict[Session, str]:
    """Of those that have a transcript. Hermes does not note a gateway's folder, so only the store knows the scope."""
    held = {card.id: card.scope for card in catalog.cards(store, None) if card.tier == transcripts.TIER}
    scopes = sorted(set(held.values()))
    return {one: scope for one in every for scope in scopes if transcripts.part_id(scope, one.id, 1) in held}


def _scope(store: Store, log: Record, session: Session, installed: float) -> str:
    """Empty unless the provider was part of the session. If even its bookmark failed, its prompt still says so."""
    if scope := off_the_record.bookmark_of(store.home, log, session.id).scope:
        return scope
    if session.started_at < installed or prompt.GUIDE.partition("\n")[0] not in log.prompt(session.id):
        return ""
    try:
        return identity.past_viewer(store.home, session).local_scope
    except Refused:
        return ""
