"""Memory for one running agent. No method raises: a fault is recorded, and the turn goes on without us."""

import threading
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from ..base.files import locked
from ..hermes.home import Home
from ..recall import index
from ..recall.hits import Hit
from ..store import erased, lookout, opening, phrases, watch, workspaces
from ..store.folder import Store
from ..store.scope import Viewer
from ..tasks.briefing import briefing
from . import fence, memory_writes, messages, prompt, recalling, summary
from .capture import Transcript
from .health import guarded
from .identity import Caller, viewer_of
from .messages import Messages, Said
from .secrets_seen import SecretsSeen

ESSENTIALS_LIMIT = 5000
"""Hermes cuts the middle out of anything over 6,000 characters."""
PATIENCE, LAST_PATIENCE = 2.0, 20.0
"""Seconds to wait for the store's lock: during a conversation, when a write can be put off, and at its end."""


class _Job(NamedTuple):
    step: str
    work: Callable[[], object]
    prepare: Callable[[], object] | None = None
    """Runs before the store's lock is taken."""


class Conversation:
    def __init__(self, home: Home, caller: Caller, folder: Path | None, session: str, *, learns: bool = True) -> None:
        self.home, self.caller, self.folder, self.session, self.learns = home, caller, folder, session, learns
        self.secrets_seen = SecretsSeen(home)
        self._transcripts: dict[str, Transcript] = {}
        self._waiting: list[_Job] = []
        self._writing = threading.RLock()
        self._prompt: str | None = None
        self._sent = self._last_reply = self._notice = ""
        self._warned = self._rewound = self._settled = self._recorded = False

    @cached_property
    def viewer(self) -> Viewer:
        return viewer_of(self.home, self.caller, self.folder)

    @cached_property
    def store(self) -> Store:
        return Store.open(self.home)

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

    def begin_turn(self, message: str) -> None:
        with guarded(self.home, "looking for secrets"):
            self.secrets_seen.hear(message, self._last_reply)
            erased.hear(self.store, self.session, message)
        self.look_at_memory_files()
        if not self._settled:
            # A gateway does not announce /undo: it starts a new agent.
            self._settled = True
            self._take_back(messages.chat_sessions(self.home, self.session))

    def rewind(self) -> None:
        """The user took turns back. Hermes's database says which; failing that, the next list of messages does."""
        self._rewound = True
        self._take_back([self.session])

    def catch_up(self) -> None:
        """Learn the secrets in what Hermes has logged: this turn's tool results, and turns before a restart."""
        with guarded(self.home, "looking for secrets"):
            self._hear(messages.logged(self.home, self.session))

    def recall(self, query: str) -> str:
        found = ""
        with guarded(self.home, "recall"), lookout.turn(self.store, index.refresh):
            in_context = self._transcript(self.session).in_context
            found = recalling.recall(self.store, self.viewer, query, partial(self._is_held, in_context)).text
        notice, self._notice = self._notice, ""
        return "\n\n".join(filter(None, (notice, found)))

    def end_turn(self, user: str, assistant: str, session: str = "", context: Messages = ()) -> None:
        session = session or self.session
        if not (self._last_reply and context):  # older releases of Hermes pass no context
            self.catch_up()
        with guarded(self.home, "reading the turn"):
            self._hear(context)
            self.secrets_seen.hear(user, self._last_reply)
            self.secrets_seen.hear(assistant)
            self._last_reply, self._sent = assistant, messages.sent(context)
            said = messages.spoken([{"role": "user", "content": user}, {"role": "assistant", "content": assistant}])
            depth = _depth(context)
            self._cut_back(session, context, depth - any(one.speaker == "user" for one in said))
            self._capture(session, lambda transcript: transcript.add(said, depth))
            if not self._recorded:
                self._recorded = True
                workspaces.record(self.home, self.viewer)

    def before_compression(self, context: Messages) -> str:
        self._prompt, self._sent = None, ""
        with guarded(self.home, "preparing for compression"):
            self._hear(context)
            said = messages.spoken(context)
            self._cut_back(self.session, context, _depth(context))
            self._capture(self.session, lambda transcript: transcript.add_before_compression(said))
            points = (fence.item([point.speaker], point.text) for point in self._essentials(self.session, said))
            return fence.wrap(points, ESSENTIALS_LIMIT)
        return ""

    def end(self, context: Messages) -> None:
        with guarded(self.home, "reading the conversation"):
            self._hear(context)
            self._take_back([self.session])
            self._cut_back(self.session, context, _depth(context))
            self._summarise(self.session, messages.spoken(context))

    def switch(self, session: str, *, compressed: bool) -> None:
        self.session, self._sent = session, ""
        if not compressed:
            self._prompt, self._last_reply = None, ""

    def move_to(self, folder: Path | None) -> None:
        """A resumed session takes Hermes back to the folder where it began."""
        self.flush(PATIENCE)
        self.folder, self._prompt, self._transcripts, self._recorded = folder, None, {}, False
        vars(self).pop("viewer", None)

    def memory_written(self, target: str) -> None:
        self.catch_up()
        self._write(
            "recording a write to memory",
            lambda: memory_writes.record(self.store, self.viewer, self.secrets_seen, target),
        )
        with guarded(self.home, "checking capacity"):
            notice = prompt.capacity_notice(self.home)
            if not (notice and self._warned):
                self._notice, self._warned = notice, bool(notice)

    def flush(self, patience: float = LAST_PATIENCE) -> None:
        """Carry out the waiting writes. One that fails waits on, and so do those of its kind behind it."""
        with self._writing:
            jobs, self._waiting = self._waiting, []
            for job in jobs:
                held_up = any(job.step == other.step for other in self._waiting)
                self._waiting.append(job)
                if not held_up:
                    with guarded(self.home, job.step):
                        if job.prepare:
                            job.prepare()
                        self.store.create()
                        with locked(self.store.lock_path, patience):
                            job.work()
                        self._waiting.pop()

    def _write(self, step: str, work: Callable[[], object], prepare: Callable[[], object] | None = None) -> None:
        if self.learns:
            with self._writing:
                self._waiting.append(_Job(step, work, prepare))
                self.flush(PATIENCE)

    def _capture(self, session: str, add: Callable[[Transcript], None]) -> None:
        unadded = [add]

        def prepare() -> None:
            if self.store.settings.capture_turns:
                transcript = self._transcript(session)
                while unadded:  # once only, however often the write is tried
                    unadded.pop()(transcript)
                transcript.prepare()

        def work() -> None:
            if self.store.settings.capture_turns:
                self._transcript(session).write()

        self._write("saving the transcript", work, prepare)

    def _take_back(self, sessions: list[str]) -> None:
        with guarded(self.home, "following /undo"):
            for session in sessions:
                gone, standing = messages.undone(self.home, session)
                if gone:
                    self._capture(session, partial(Transcript.take_back, gone=gone, standing=standing))
                    if summary.exists(self._transcript(session)):
                        self._summarise(session, [])

    def _cut_back(self, session: str, context: Messages, depth: int) -> None:
        if self._rewound and context:
            self._rewound = False
            self._capture(session, lambda transcript: transcript.cut_back(depth))

    def _summarise(self, session: str, context: list[Said]) -> None:
        points: list[Said] = []

        def prepare() -> None:
            if self.store.settings.end_summary:
                transcript = self._transcript(session)
                said = [*(Said(turn.speaker, turn.text) for turn in transcript.turns), *transcript.missing(context)]
                points[:] = self._essentials(session, said)

        def work() -> None:
            transcript = self._transcript(session)
            if points or (self.store.settings.end_summary and summary.exists(transcript) and transcript.exists):
                # Something may have been erased while this waited for the lock.
                blank = transcript.erased().blank
                summary.write(transcript, [point for point in points if blank(point.text) == point.text])

        self._write("saving the summary", work, prepare)

    def _essentials(self, session: str, conversation: list[Said]) -> list[Said]:
        texts = map(self._transcript(session).erased().blank, self.secrets_seen.mask_all(s.text for s in conversation))
        clean = [said._replace(text=text) for said, text in zip(conversation, texts, strict=True)]
        return summary.essentials([said for said in clean if not phrases.is_blank(said.text)])

    def _transcript(self, session: str) -> Transcript:
        if session not in self._transcripts:
            began = messages.began(self.home, session)
            opened = Transcript(self.store, self.viewer.local_scope, session, self.secrets_seen, began)
            self._transcripts.setdefault(session, opened)
        return self._transcripts[session]

    def _hear(self, context: Messages) -> None:
        question = ""
        for said in messages.whole(context):
            self.secrets_seen.hear(said.text, question)
            question = said.text if said.speaker == "assistant" else ""
        for text in messages.tool_texts(context):
            self.secrets_seen.glimpse(text)

    def _is_held(self, in_context: set[str], hit: Hit) -> bool:
        return hit.id in in_context or recalling.quoted(hit) in self._sent or hit.text in (self._prompt or "")

    def look_at_memory_files(self) -> None:
        """Hermes does not say which entry a write overwrote, so we must have seen the files before it."""
        with guarded(self.home, "reading Hermes's memory files"):
            if told := opening.ready(self.home)[1]:
                self._notice = f"Tell the user: {' '.join(told)}"
            if not watch.is_up_to_date(self.store):
                self._write("watching Hermes's memory files", lambda: watch.observe(self.store, in_passing=True))


def _depth(context: Messages) -> int:
    return sum(said.speaker == "user" for said in messages.spoken(context))
