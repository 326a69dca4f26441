"""Which of Hermes's own sessions hold a text. We only read its database, so the user must delete those."""

from ..base.errors import Refused
from ..conversation.identity import past_viewer
from ..hermes import record
from ..hermes.home import Home
from ..store import phrases
from ..store.phrases import Words
from ..store.scope import Viewer
from .mentions import Query


def holding(home: Home, viewer: Viewer, query: Query) -> dict[str, set[Words]]:
    """The oldest first, each with the wordings of the clauses that mention the text."""
    found: dict[str, set[Words]] = {}
    with record.opened(home) as log:
        if log is None:
            return found
        for session in log.sessions():
            texts = [session.title, log.prompt(session.id)]
            texts += (text for row in log.rows(session.id) for text in (row.content, row.tool_calls))
            for text in (text.replace("\\n", "\n") for text in texts):
                for group in phrases.clauses_around(text, query.sure_places(text)):
                    found.setdefault(session.id, set()).add(phrases.words(text[group[0][0] : group[-1][1]]))
            if session.id in found and not _may_know_of(home, viewer, session):
                del found[session.id]
    return found


def _may_know_of(home: Home, viewer: Viewer, session: record.Session) -> bool:
    """The owner also hears of groups and of unattended sessions, but never of what another user said in private."""
    try:
        audience = past_viewer(home, session._replace(cwd="", git_repo_root="")).audience
    except Refused:
        return viewer.is_owner
    return audience == viewer.audience or (viewer.is_owner and audience.startswith("chat:"))
