"""What we note of each of Hermes's conversations: how far its record is read, and what is off the record. No text."""

import hashlib
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from ..base import clock, state
from ..base.files import locked
from ..base.state import State
from ..hermes.home import Home
from ..hermes.record import Session

FOLDER = "sessions"
FOREVER = 2**62


class Span(NamedTuple):
    """From /hmem off to /hmem on. A rewrite gives messages new rows, so their times are noted too."""

    after_row: int
    after_time: float
    last_row: int = FOREVER
    last_time: float = FOREVER

    @property
    def is_open(self) -> bool:
        return self.last_row == FOREVER


@dataclass(frozen=True)
class Bookmark:
    session: str
    scope: str = ""
    """Of its transcript. Empty if there is none to follow."""
    started: float = 0.0
    source: str = ""
    """The platform, as Hermes names it."""
    noted: float = 0.0
    """When we first saw it."""
    home: str = ""
    """Where it was read. A store that is brought to another home meets another database."""
    row: int = 0
    """The last that has been read."""
    count: int = 0
    rewinds: int = 0
    """Hermes's counts of messages and of undos. Any other change than new rows shows in them."""
    title: int = 0
    """A short check of Hermes's title, which says when that changes."""
    off: tuple[Span, ...] = ()

    @property
    def is_off(self) -> bool:
        return any(span.is_open for span in self.off)

    def leaves_out(self, row: int, time: float) -> bool:
        return any(s.after_row < row <= s.last_row or s.after_time < time <= s.last_time for s in self.off)


def place_in(home: Home, session: Session, row: int) -> dict[str, Any]:
    """The changes to a bookmark that has reached this row."""
    return {
        "home": str(home.path.resolve()),
        "started": session.started_at,
        "source": session.source,
        "row": row,
        "count": session.message_count,
        "rewinds": session.rewind_count,
    }


def path_of(home: Home, session: str) -> Path:
    return home.ours / FOLDER / f"{hashlib.sha256(session.encode('utf-8', 'replace')).hexdigest()[:20]}.json"


def read(home: Home, session: str) -> Bookmark | None:
    """A damaged one may have said /hmem off, so it says that now."""
    file = path_of(home, session)
    return load(file) or (Bookmark(session, off=(Span(0, 0),)) if file.is_file() else None)


def load(file: Path) -> Bookmark | None:
    def parse(held: Any) -> Bookmark:
        return Bookmark(**held | {"row": int(held["row"]), "off": tuple(Span(*span) for span in held["off"])})

    return state.read(file, parse)


def update(home: Home, bookmark: Bookmark, /, **changes: Any) -> None:
    """Change the stored one; `bookmark` stands in if there is none. /hmem off must not wait for the store's lock."""
    with locked(home.ours / FOLDER / "sessions.lock"):
        old = read(home, bookmark.session) or replace(bookmark, noted=clock.now().timestamp())
        if changes.get("row") and not old.row:
            # The conversation may be deleted again before the list of sessions is next compared.
            (home.ours / State.SESSIONS_SEEN).unlink(missing_ok=True)
        state.write(path_of(home, bookmark.session), asdict(replace(old, **changes)))
