"""Memory for one running agent. No method raises: a fault is recorded, and the turn goes on without us."""

import contextlib
import re
import threading
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path

from ..base.files import locked
from ..hermes import record
from ..hermes.home import Home
from ..hermes.record import Record, Session
from ..recall import index, transcripts, typed
from ..recall.hits import Hit
from ..store import erased, lookout, opening, sessions, watch, workspaces
from ..store.folder import Store
from ..store.kinds import Kind
from ..store.scope import Viewer
from ..tasks.briefing import briefing
from . import catching_up, fence, lines, memory_writes, off_the_record, prompt, recalled, recalling, summary
from .capture import Transcript
from .health import guarded
from .identity import Caller, viewer_of
from .lines import Line, People
from .messages import Listener, Messages
from .secrets_seen import SecretsSeen
from .summary import Said

ESSENTIALS_LIMIT = 5000
"""Hermes cuts the middle out of anything over 6,000 characters."""
PATIENCE, LAST_PATIENCE = 2.0, 20.0
"""Seconds to wait for the store's lock: during a conversation, when a write can be put off, and at its end."""
TELLING = 40
"""Fewer characters of another conversation may stand in this one by chance."""


class Conversation:
    def __init__(self, home: Home, caller: Caller, folder: Path | None, session: str, *, learns: bool = True) -> None:
        self.home, self.caller, self.folder, self.session, self.learns = home, caller, folder, session, learns
        self.secrets_seen = SecretsSeen(home)
        self._listener = Listener(self.secrets_seen)
        self._transcripts: dict[str, Transcript] = {}
        self._waiting: dict[tuple[str, str], Callable[[float], object]] = {}
        """The writes that are yet to succeed, by their step and what they are about."""
        self._writing = threading.RLock()
        self._prompt: str | None = None
        self._notice = ""
        self._warned = self._has_begun = self._is_recorded = False
        self._request: Messages = ()
        """Hermes's latest list of messages."""
        self._heard = 0
        """How many of them came before this turn."""
        self._steered: dict[str, str] = {}
        self._steers_kept: set[tuple[str, str]] = set()
        self._unrecorded: dict[str, list[Line]] = {}
        """What was said in a session of which Hermes keeps no record, until it is written."""

    @cached_property
    def viewer(self) -> Viewer:
        return viewer_of(self.home, self.caller, self.folder)

    @cached_property
    def store(self) -> Store:
        return Store.open(self.home)

    @property
    def is_off(self) -> bool:
        """Whether the user has said /hmem off."""
        with record.opened(self.home) as log:
            return off_the_record.bookmark_of(self.home, log, self.session).is_off

    def system_block(self) -> str:
        """The same bytes until the conversation is compressed or another begins, so the prompt cache holds."""
        if self._prompt is None:
            block, tasks, notice = prompt.UNAVAILABLE, "", ""
            with guarded(self.home, "building the system prompt"), lookout.turn(self.store, index.refresh, prompt=True):
                block = prompt.system_block(self.store, self.viewer)
            with guarded(self.home, "listing tasks"), lookout.turn(self.store, index.refresh, prompt=True):
                tasks = briefing(self.store, self.viewer)
            with guarded(self.home, "checking capacity"):
                notice = prompt.capacity_notice(self.home)
            self._warned = bool(notice)
            self._prompt = "\n\n".join(filter(None, (block, tasks, notice)))
        return self._prompt

    def begin_turn(self, message: str, request: Messages = ()) -> None:
        """`request` is the list to which Hermes adds this turn's messages."""
        self._take_request(request or self._request)
        self.look_at_memory_files()
        self.catch_up()
        with guarded(self.home, "reading the message"), record.opened(self.home) as log:
            people = self._people(log)
            said = typed.parse(message, shared=people.is_shared)
            self.viewer = replace(self.viewer, speaker=people.speaker(said).name)
            self.secrets_seen.hear(said.words, self._listener.last_reply)
            if self.learns and not self._claim(log).is_off:
                erased.hear(self.store, self.session, said.words)
        if not self._has_begun:
            # A gateway starts a new agent after /undo, /new and a restart, and announces none of them.
            self._has_begun = True
            self._put_off("catching up on other conversations", "", self._catch_up_others)
        self._capture(self.session)

    def catch_up(self) -> None:
        """Learn the secrets in what Hermes has logged: this turn's tool results, and turns before a restart."""
        with guarded(self.home, "looking for secrets"), record.opened(self.home) as log:
            if log:
                self._listener.catch_up(log, self.session)

    def recall(self, message: str) -> str:
        found = ""
        with guarded(self.home, "recall"), lookout.turn(self.store, index.refresh):
            said = typed.parse(message, shared=bool(self.viewer.speaker))
            context = cache(self._context)
            asked = "\n".join([said.words, *said.pictures])
            result = recalling.recall(
                self.store, self.viewer, asked, lambda hit: self._is_held(hit, context()), self._before()
            )
            found = result.text
            recalled.record(self.store, self.viewer, self.session, result.hits)
        notice, self._notice = self._notice, ""
        return "\n\n".join(filter(None, (notice, found)))

    def end_turn(self, user: str, reply: str, session: str = "", request: Messages = ()) -> None:
        session = session or self.session
        self._take_request(request or self._request)
        with guarded(self.home, "reading the turn"), record.opened(self.home) as log:
            if not (log and log.has_rows(session)):
                # Newer releases mask the list, so the words are taken from the arguments.
                new, self._heard = request[self._heard :], len(request)
                tools = [message for message in new if message.get("role") == "tool" or message.get("tool_calls")]
                rows = lines.rows_of(
                    [{"role": "user", "content": user}, *tools, {"role": "assistant", "content": reply}]
                )
                self._listener.hear(rows)
                self._unrecorded.setdefault(session, []).extend(lines.of(rows, self._people(log)))
        self._capture(session)
        if not self._is_recorded:
            self._is_recorded = True
            self._put_off("noting the conversation", "", self._note_place)
            self.flush(PATIENCE)

    def keep_up(self) -> None:
        """After a turn was cut short or taken back."""
        self._take_request(self._request)
        self._capture(self.session)

    def before_compression(self, request: Messages) -> str:
        """Returns the sentences that Hermes's summary should keep."""
        self._take_request(request)
        self._capture(self.session)
        self._prompt, self._request, self._heard = None, (), 0
        with guarded(self.home, "preparing for compression"), record.opened(self.home) as log:
            rows = lines.rows_of(request)
            self._listener.hear(rows)
            said = [Said(str(line.speaker), line.text) for line in lines.of(rows, self._people(log))]
            points = summary.essentials(self._transcript(self.session), said)
            return fence.wrap((fence.item([point.speaker], point.text) for point in points), ESSENTIALS_LIMIT)
        return ""

    def end(self, request: Messages) -> None:
        session = self.session
        self._take_request(request or self._request)
        self._capture(session)
        self._put_off("saving the summary", session, lambda patience: self._summarise(session, request, patience))
        self.flush(PATIENCE)

    def switch(self, session: str, *, compressed: bool) -> None:
        self._capture(self.session)
        self.session, self._request, self._heard = session, (), 0
        if not compressed:
            self._prompt, self._listener.last_reply, self._has_begun = None, "", False

    def move_to(self, folder: Path | None) -> None:
        """A resumed session takes Hermes back to the folder where it began."""
        self.flush(PATIENCE)
        self.folder, self._prompt, self._transcripts, self._is_recorded = folder, None, {}, False
        vars(self).pop("viewer", None)

    def memory_written(self, target: str) -> None:
        def work(patience: float) -> None:
            with self._locked(patience):
                memory_writes.record(self.store, self.viewer, self.secrets_seen, target)

        self.catch_up()
        self._put_off("recording a write to memory", target, work)
        self.flush(PATIENCE)
        with guarded(self.home, "checking capacity"):
            notice = prompt.capacity_notice(self.home)
            if not (notice and self._warned):
                self._notice, self._warned = notice, bool(notice)

    def look_at_memory_files(self) -> None:
        """Hermes does not say which entry a write overwrote, so we must have seen the files before it."""

        def work(patience: float) -> None:
            with self._locked(patience):
                watch.observe(self.store, in_passing=True)

        with guarded(self.home, "reading Hermes's memory files"):
            if told := opening.ready(self.home)[1]:
                self._notice = f"Tell the user: {' '.join(told)}"
            if not watch.is_up_to_date(self.store):
                self._put_off("watching Hermes's memory files", "", work)
                self.flush(PATIENCE)

    def close(self) -> None:
        if self._has_begun:
            self.keep_up()
        self.flush()

    def flush(self, patience: float = LAST_PATIENCE) -> None:
        """Carry out the waiting writes. One that fails waits on, and so do those of its step behind it."""
        with self._writing:
            failed: set[str] = set()
            for (step, about), work in list(self._waiting.items()):
                if step not in failed:
                    with guarded(self.home, step):
                        work(0 if failed else patience)
                        del self._waiting[step, about]
                if (step, about) in self._waiting:
                    failed.add(step)

    def _put_off(self, step: str, about: str, work: Callable[[float], object]) -> None:
        if self.learns:
            with self._writing:
                self._waiting[step, about] = work

    @contextlib.contextmanager
    def _locked(self, patience: float) -> Iterator[None]:
        self.store.create()
        with locked(self.store.lock_path, patience):
            yield

    def _capture(self, session: str) -> None:
        if session:
            self._put_off("saving the transcript", session, lambda patience: self._keep(session, patience))
        self.flush(PATIENCE)

    def _keep(self, session: str, patience: float) -> None:
        transcript, steered = self._transcript(session), dict(self._steered)
        if said := list(self._unrecorded.get(session, ())):
            transcript.write(transcript.read_unrecorded(said), patience)
            del self._unrecorded[session][: len(said)]
        with record.opened(self.home) as log:
            update = transcript.follow(log, patience, self.caller.user_name, steered) if log else None
        for call in steered:
            del self._steered[call]
        if update and update.dropped:
            summary.refresh(transcript, patience)

    def _claim(self, log: Record | None) -> sessions.Bookmark:
        """Note whose the session is, so that it can be caught up even if this process ends now."""
        bookmark = off_the_record.bookmark_of(self.home, log, self.session)
        if log and bookmark.scope != self.viewer.local_scope:
            self.store.create()
            sessions.update(self.home, bookmark, scope=self.viewer.local_scope)
        return bookmark

    def _catch_up_others(self, patience: float) -> None:
        with record.opened(self.home) as log:
            if log:
                catching_up.others(self.store, log, self.session, patience)

    def _note_place(self, _patience: float) -> None:
        workspaces.record(self.home, self.viewer)
        with record.opened(self.home) as log:
            if log:
                catching_up.adopt_earlier(self.store, log)

    def _summarise(self, name: str, request: Messages, patience: float) -> None:
        transcript, settings, said = self._transcript(name), self.store.settings, []
        if not settings.end_summary:
            return
        if not settings.capture_turns:
            with record.opened(self.home) as log:
                bookmark = off_the_record.bookmark_of(self.home, log, name)
                every = lines.of(log.rows(name) if log else [], self._people(log))
                every = every or ([] if bookmark.off or log else lines.of(lines.rows_of(request), self._people(log)))
            said = [Said(str(line.speaker), line.text) for line in every if off_the_record.is_kept(line, bookmark)]
        summary.write(transcript, patience, said)

    def _transcript(self, session: str) -> Transcript:
        if session not in self._transcripts:
            self._transcripts[session] = Transcript(self.store, self.viewer.local_scope, session, self._listener)
        return self._transcripts[session]

    def _people(self, log: Record | None) -> People:
        caller, session = self.caller, log.session(self.session) if log else None
        session = session or Session(self.session, user_id=caller.user, thread_id=caller.thread)
        return People.of(session, caller.user_name, is_group=caller.is_in_group)

    def _take_request(self, request: Messages) -> None:
        """Hermes 0.19 records no /steer, so that is looked for at the end of this list and of the one before."""
        with self._writing:
            for message in [*self._request[-200:], *request[-200:]]:
                text = typed.text_of(message.get("content")) if message.get("role") == "tool" else ""
                steer = (str(message.get("tool_call_id")), typed.steered(text))
                if steer[1] and steer not in self._steers_kept:
                    self._steers_kept.add(steer)
                    self._steered[steer[0]] = text
            self._request = request

    def _before(self) -> list[str]:
        """The last lines before the message of this turn, which may be all that gives it a subject."""
        rows = lines.rows_of(self._request[-40:])
        earlier = rows[:-1] if rows and rows[-1].role == "user" else rows
        return [line.text for line in lines.of(earlier, People(is_shared=bool(self.viewer.speaker)))[-3:]]

    def _context(self) -> str:
        """What the model has before it."""
        with record.opened(self.home) as log:
            if log and log.has_rows(self.session):
                return log.context(self.session)
        sent = (message for message in self._request if message.get("role") in ("user", "assistant"))
        return "\n".join(typed.text_of(message.get("api_content") or message.get("content")) for message in sent)

    def _is_held(self, hit: Hit, context: str) -> bool:
        if hit.kind == Kind.TRANSCRIPT:
            words = hit.text.partition(": ")[2]
            is_own = transcripts.part_id(hit.scope, self.session, 1).removesuffix("1") in hit.path
            pieces = [piece.strip() for piece in re.split(r"\n|…|\[secret\]|\[erased\]|\(encoded data\)", words)]
            if (is_own or len(words) >= TELLING) and all(piece in context for piece in pieces):
                return True
        return recalling.quoted(hit) in context or hit.text in (self._prompt or "")
