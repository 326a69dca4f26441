"""One session's transcript, brought in line with Hermes's record. Live capture, catching up and import all use it.

A bookmark says how far the record has been read. While the record only grows, its new rows are all that is read.
After an undo, a retry or a compression the whole session is compared with the transcript. Lines before the bookmark
are added only by an import, so that what the user has deleted from a transcript stays away.
"""

import contextlib
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ..base import clock
from ..base.errors import Refused
from ..base.files import locked, write_atomic
from ..hermes.record import Record, Row, Session
from ..recall import transcripts, typed
from ..recall.transcripts import Role, Speaker, Turn
from ..store import erased, sessions
from ..store.folder import Store
from ..store.note import Note, new_id
from ..store.sessions import Bookmark, Span
from . import lines, matching, off_the_record
from .lines import Line, People
from .messages import Listener

BRIEFLY = {Role.PHOTO: 1500, Role.SUBAGENT: 2000}
"""Characters that are kept of what nobody in the conversation said."""
LONGEST_TITLE = 120


@dataclass
class Update:
    """Worked out and masked before the store's lock is taken."""

    bookmark: Bookmark
    new: list[Turn] = field(default_factory=list)
    dropped: set[Turn] = field(default_factory=set)
    remasked: dict[Turn, str] = field(default_factory=dict)
    """A value may be pasted first and called a password only later."""
    masked: int = 0
    """How many of the new turns held a secret."""
    secrets: int = 0
    """How many values were known."""
    title: str = ""
    noted: dict[str, Any] = field(default_factory=dict)
    """What changes in the bookmark."""


class Transcript:
    def __init__(self, store: Store, scope: str, session: str, listener: Listener) -> None:
        self.store, self.scope, self.session, self.listener = store, scope, session, listener
        self._secrets_masked = 0

    def path(self, part: int = 1) -> str:
        return transcripts.part_path(self.scope, self.store.settings.capture_folder, self.session, part)

    def paths(self) -> list[str]:
        last = transcripts.last_part(self.store, self.scope, self.store.settings.capture_folder, self.session)
        return [path for path in map(self.path, range(1, last + 1)) if self.store.exists(path)]

    def turns(self) -> list[Turn]:
        return [turn for note in self._notes() for turn in transcripts.turns_of(note)]

    def erased(self) -> erased.Erased:
        return erased.of(self.store, self.scope, self.session)

    def people(self, session: Session, name: str = "") -> People:
        return People.of(session, name, is_group=self.scope.startswith("chat:") and bool(session.user_id or name))

    def lines(self, log: Record, session: Session, rows: Sequence[Row], name: str = "") -> list[Line]:
        people = self.people(session, name)
        found = lines.of(rows, people)
        if parent := session.continues:
            found = lines.without_inherited(found, rows, lines.of(log.rows(parent), people), session.started_at)
        return found

    def read(
        self, log: Record, session: Session, *, name: str = "", steered: Mapping[str, str] = {}, whole: bool = False
    ) -> Update | None:
        """What has to change; None if nothing. With `whole`, lines that were passed over before are added too.

        `steered` has tools' results by their call's id. Hermes 0.19 adds /steer to one after it has recorded it.
        """
        bookmark = off_the_record.bookmark_of(self.store.home, log, self.session)
        rows = log.rows(self.session, bookmark.row)
        is_intact, tally = bool(rows) and rows[0].id == bookmark.row, (session.message_count, session.rewind_count)
        has_only_grown = is_intact and tally == (bookmark.count + len(rows) - 1, bookmark.rewinds)
        # Hermes 0.19 can write a whole conversation a second time, with the user's messages at their old times.
        has_only_grown = has_only_grown and all(row.timestamp >= rows[0].timestamp for row in rows)
        title = "" if bookmark.off else " ".join(session.title.split())
        update = Update(bookmark, title=title)
        if has_only_grown and not (whole or steered):
            if len(rows) == 1 and _check(title) in (0, bookmark.title):
                return None
            new = [line for line in lines.of(rows, self.people(session, name)) if line.row > bookmark.row]
            # A crash may have come between writing the turns and the bookmark.
            has_only_grown = not new or self._last_ids().isdisjoint(line.id for line in new)
        if whole or steered or not has_only_grown:
            rows = log.rows(self.session)
            late = {row.tool_call_id: row.id for row in rows if row.tool_call_id in steered}
            rows = [row._replace(content=steered[row.tool_call_id]) if row.id in late.values() else row for row in rows]
            every = self.lines(log, session, rows, name)
            is_rewritten = bool(bookmark.row) and all(row.id != bookmark.row for row in rows) and not whole
            new, update.dropped = self._compare(every, rows, bookmark.row, is_rewritten=is_rewritten, whole=whole)
            if late:
                held = {turn.id for turn in self.turns()}
                new = [line for line in every if line in new or (line.row in late.values() and line.id not in held)]
            if rows and (above := sessions.read(self.store.home, session.continues)) and above.off and not bookmark.row:
                # The copies of what was off the record must stay out even after the parent is deleted.
                copies = Span(0, 0, every[0].row - 1 if every else rows[-1].id, 0)
                update.noted["off"] = (*bookmark.off, copies)
        update.noted |= sessions.place_in(self.store.home, session, rows[-1].id if rows else 0)
        update.noted |= {"scope": self.scope, "title": _check(title)}
        if not (whole or self.store.settings.capture_turns):
            new = []
        self.listener.catch_up(log, self.session)
        self.listener.hear(row for row in rows if row.tool_call_id in steered)
        kept = [line for line in new if off_the_record.is_kept(line, bookmark)]
        return self._masked(update, [self._turn(line, session, is_live=not whole) for line in kept])

    def read_unrecorded(self, said: Sequence[Line]) -> Update:
        """For an agent that runs without Hermes's database."""
        update = Update(sessions.read(self.store.home, self.session) or Bookmark(self.session))
        turns = [Turn(new_id(), self.session, clock.stamp(), str(line.speaker), line.text) for line in said]
        return self._masked(update, turns if self.store.settings.capture_turns and not update.bookmark.is_off else [])

    def write(self, update: Update, patience: float) -> None:
        store = self.store
        store.create()
        with locked(store.lock_path, patience):
            now = sessions.read(store.home, self.session) or update.bookmark
            if (now.row, now.off) != (update.bookmark.row, update.bookmark.off):
                raise Overtaken(f"Another process is writing the transcript of {self.session}.")
            blank = self.erased().blank
            title = blank(update.title)[:LONGEST_TITLE]
            is_retitled = bool(title) and update.noted.get("title") != now.title
            if update.dropped or update.remasked or is_retitled:
                self._rewrite(update, title if is_retitled else "")
            new = [replace(turn, speaker=blank(turn.speaker), text=blank(turn.text)) for turn in update.new]
            transcripts.append_masked(store, self.scope, store.settings.capture_folder, new, title)
            if update.noted:
                sessions.update(store.home, now, **update.noted)
        self._secrets_masked = update.secrets

    def follow(self, log: Record, patience: float, name: str = "", steered: Mapping[str, str] = {}) -> Update | None:
        """Read and write. Whoever overtakes us has written the same lines, or a later call will."""
        for _ in range(3):
            session = log.session(self.session)
            with contextlib.suppress(Overtaken):
                if update := session and self.read(log, session, name=name, steered=steered):
                    self.write(update, patience)
                return update or None
        return None

    def _compare(
        self, every: Sequence[Line], rows: Sequence[Row], read: int, *, is_rewritten: bool, whole: bool
    ) -> tuple[list[Line], set[Turn]]:
        """The lines to add, and the turns to drop. The rows up to `read` have been read before."""
        held = [turn for turn in self.turns() if turn.text and turn.speaker]
        is_unknown = is_rewritten or whole or not read
        pairs = matching.pairs(every, held, lambda line: is_unknown or line.row <= read or line.is_restamped)
        standing = {place: at for place, at in pairs.items() if not every[place].is_undone}
        dropped = {at for place, at in pairs.items() if every[place].is_undone}
        taken = set(pairs.values())
        for at, turn in enumerate(held):
            # What /steer added is in no row, and an earlier release may have worded a reply otherwise.
            if at - 1 in dropped and at not in taken and (turn.id.startswith("h") or not _is_users(turn)):
                dropped.add(at)
        last_place = max(standing, default=-1)
        start = standing.get(last_place, -1) + 1
        if is_rewritten:
            summary = max((row.id for row in rows if typed.is_summary(row.content)), default=0)
            if summary > (every[last_place].row if standing else 0):
                # Hermes 0.19 deletes what was compressed when it rewrites. Only the last exchange was taken back.
                start = max([start, *(at for at, turn in enumerate(held) if _is_users(turn))])
            dropped.update(set(range(start, len(held))) - taken)
        missing = [(place, line) for place, line in enumerate(every) if place not in pairs]
        if whole:
            new = [line for _, line in missing]
        elif is_unknown:
            new = [line for place, line in missing if place > last_place and (held or not is_rewritten)]
        else:
            new = [line for _, line in missing if line.row > read]
        return new, {held[at] for at in dropped}

    def _masked(self, update: Update, turns: list[Turn]) -> Update:
        secrets = self.listener.secrets
        update.secrets = len(secrets)
        if update.secrets != self._secrets_masked:
            held = self.turns()
            texts = zip(held, secrets.mask_all(turn.text for turn in held), strict=True)
            update.remasked = {turn: text for turn, text in texts if text != turn.text}
        names = list({turn.speaker for turn in turns} - set(Role))
        update.title, *clean = secrets.mask_all([update.title, *names, *(turn.text for turn in turns)])
        speakers = dict(zip(names, clean, strict=False))
        for turn, text in zip(turns, clean[len(names) :], strict=True):
            if text != turn.text:
                update.masked += 1
            # It is cut only now, since half a secret cannot be known.
            if len(text) > (most := BRIEFLY.get(Speaker.parse(turn.speaker).role, len(text))):
                text = f"{text[: most * 2 // 3]} … {text[-most // 3 :]}"
            update.new.append(replace(turn, speaker=speakers.get(turn.speaker, turn.speaker), text=text))
        return update

    def _rewrite(self, update: Update, title: str) -> None:
        for note in self._notes():
            turns = transcripts.turns_of(note)
            kept = [replace(t, text=update.remasked.get(t, t.text)) for t in turns if t not in update.dropped]
            new = note if kept == turns else note.with_body(transcripts.render(kept))
            if (new := new.with_meta(title=title) if title else new) != note:
                write_atomic(self.store.locate(note.path), new.render().encode("utf-8", "replace"))
                self.store.touched(note.path)

    def _turn(self, line: Line, session: Session, *, is_live: bool) -> Turn:
        time = clock.stamp()
        if not (is_live and clock.is_rehearsal()):
            with contextlib.suppress(ValueError, OverflowError, OSError):
                time = clock.local(line.timestamp or session.started_at).isoformat(timespec="seconds")
        return Turn(line.id, self.session, time, str(line.speaker), line.text)

    def _last_ids(self) -> set[str]:
        last = transcripts.last_part(self.store, self.scope, self.store.settings.capture_folder, self.session)
        return transcripts.ids_in(self.store.read(self.path(last))) if last else set()

    def _notes(self) -> Iterator[Note]:
        return (note for note in map(self.store.read, self.paths()) if not note.get("hidden"))


class Overtaken(Refused):
    """The bookmark has moved since the record was read."""


def _is_users(turn: Turn) -> bool:
    return Speaker.parse(turn.speaker).role == Role.USER


def _check(title: str) -> int:
    """Too short to guess a title by."""
    return zlib.crc32(title.encode("utf-8", "replace")) % 9999 + 1 if title else 0
