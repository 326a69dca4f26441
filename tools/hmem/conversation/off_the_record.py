"""/hmem off and /hmem on."""

from ..hermes import record
from ..hermes.home import Home
from ..hermes.record import Record
from ..store import sessions
from ..store.folder import Store
from ..store.sessions import Bookmark, Span
from .lines import Line


def turn(store: Store, session: str, *, off: bool) -> bool:
    """False if it was so already."""
    store.create()
    with record.opened(store.home) as log:
        bookmark = bookmark_of(store.home, log, session)
        rows = log.rows(session) if log else []
    if bookmark.is_off == off:
        return False
    row, time = max((row.id for row in rows), default=0), max((row.timestamp for row in rows), default=0.0)
    if off:
        spans = (*bookmark.off, Span(row, time))
    else:
        spans = tuple(span._replace(last_row=row, last_time=time) if span.is_open else span for span in bookmark.off)
    sessions.update(store.home, bookmark, off=spans)
    return True


def bookmark_of(home: Home, log: Record | None, name: str) -> Bookmark:
    """A session that has none yet is off the record if the one that it continues is."""
    if own := sessions.read(home, name):
        return own
    session = log.session(name) if log else None
    line = log.line_of(session) if log and session else []
    above = next(filter(None, (sessions.read(home, one.id) for one in line)), None)
    return Bookmark(name, off=(Span(0, 0),) if above and above.is_off else ())


def is_kept(line: Line, bookmark: Bookmark) -> bool:
    """A copy that has lost its time may be of anything that was off the record."""
    is_off = bookmark.leaves_out(line.row, line.timestamp) or (line.is_restamped and bool(bookmark.off))
    return not (line.is_undone or is_off)
