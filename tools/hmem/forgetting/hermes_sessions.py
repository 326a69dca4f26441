"""Which of Hermes's own sessions hold a text. We only read its database, so the user must delete those."""

import contextlib
import sqlite3

from ..base.sqlite import read_only
from ..hermes.home import Home
from ..store import phrases
from ..store.phrases import Words
from ..store.scope import Viewer
from .mentions import Query

_OWN = "SELECT session_id, content FROM messages JOIN sessions ON sessions.id = session_id WHERE user_id IS NULL"


def holding(home: Home, viewer: Viewer, query: Query) -> dict[str, set[Words]]:
    """Each with the wordings of the clauses that mention it."""
    found: dict[str, set[Words]] = {}
    with contextlib.suppress(sqlite3.Error), read_only(home.path / "state.db") as database:
        for session, text in database.execute(_OWN) if viewer.is_owner else ():
            for group in phrases.clauses_around(text or "", query.sure_places(text or "")):
                found.setdefault(session, set()).add(phrases.words(text[group[0][0] : group[-1][1]]))
    return found
