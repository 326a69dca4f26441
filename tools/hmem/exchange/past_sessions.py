"""Bringing in the conversations that Hermes had before the provider kept them, as it would have kept them."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..base.errors import HmemError, Refused
from ..conversation import fence
from ..conversation.identity import LOCAL_PLATFORMS, Caller, audience_of
from ..conversation.secrets_seen import LONGEST_SCANNED
from ..recall import transcripts, typed
from ..recall.transcripts import Turn
from ..store import erased, workspaces
from ..store.note import Note
from ..store.scope import Viewer
from . import databases, sessions
from .importing import Import
from .sessions import PastSession, Row
from .transcript import add_turns, held_parts

UNATTENDED = {"cron": "a scheduled job", "subagent": "a subagent", "tool": "another program's call"}
COMPARED = 300
"""Characters by which a message is known again."""
_GAP = re.compile(r"\[(?:secret|erased)\]")


def bring(job: Import, path: Path) -> None:
    if not job.viewer.is_owner:
        raise Refused("Only the owner of this Hermes profile can import its conversations.")
    if job.change.store.project:
        raise Refused("Conversations are private to their users, and go into the main project only.")
    past = _Past(job)
    every = sessions.read(job, path)
    # Two passes, since a value may stand bare in one conversation and be called a password in a later one.
    read = [(session, *found) for session in job.progress(every) if (found := past.read(session))]
    for session, viewer, turns in job.progress(read):
        try:
            past.keep(session, viewer, turns)
        except HmemError as error:
            job.skip(f"session {session['id']}", str(error))
    if past.masked:
        job.warnings.append(f"Secrets in {past.masked:,} of the turns were masked; Hermes's own copy still holds them.")


class _Past:
    def __init__(self, job: Import) -> None:
        self.job, self.store = job, job.change.store
        self.masked = 0
        self._scopes = {card.scope for card in job.known.values() if card.tier == transcripts.TIER}
        self._viewers: dict[tuple[Caller, str, str], Viewer] = {}
        self._said: dict[str, set[int]] = {}

    def read(self, session: PastSession) -> tuple[Viewer, list[Turn]] | None:
        """Whose conversation it is and what was said, not yet masked."""
        try:
            viewer = self._viewer(session)
        except Refused as error:
            self.job.skip(f"session {session['id']}", str(error))
            return None
        messages = session.messages()
        self.job.change.credentials.learn(typed.stored(row.get("content"))[:LONGEST_SCANNED] for row in messages)
        # Compression and /branch copy messages, within a session or into its child.
        copied = set(self._said.get(session["parent_session_id"], ()))
        seen = self._said[session["id"]] = set(copied)
        compacted = any(row.get("compacted") for row in messages)
        turns: list[Turn] = []
        for turn in _spoken(session, messages):
            mark = hash((turn.speaker, turn.text))
            if not (mark in seen if compacted else mark in copied and not turns):
                turns.append(turn)
            seen.add(mark)
        return viewer, turns

    def keep(self, session: PastSession, viewer: Viewer, turns: list[Turn]) -> None:
        scope, held = self._held(session["id"], viewer)
        if not (new := _unseen(turns, [turn for note in held for turn in transcripts.turns_of(note)])):
            if turns:
                self.job.skip(f"session {session['id']}", "already kept")
            return
        clean = dict(zip(turns, transcripts.masked(turns, self.job.change.credentials), strict=True))
        self.masked += len([turn for turn in new if clean[turn] != turn])
        blank = erased.of(self.store, scope, session["id"]).blank
        kept = [replace(clean[turn], text=blank(clean[turn].text)) for turn in new]
        # Where the provider would put it, so that a resumed conversation goes on in the same note.
        place = partial(transcripts.part_path, scope, self.store.settings.capture_folder, session["id"])
        add_turns(self.job, scope, kept, held, place)

    def _held(self, session: str, viewer: Viewer) -> tuple[str, list[Note]]:
        """The provider may have kept it under another workspace: Hermes does not note a gateway's folder."""
        scopes = (viewer.local_scope, *self._scopes)
        scope = next((one for one in scopes if transcripts.part_id(one, session, 1) in self.job.known), scopes[0])
        return scope, held_parts(self.job, scope, session)

    def _viewer(self, session: PastSession) -> Viewer:
        delegated = "_delegate_from" in databases.mapping(session["model_config"])
        if what := UNATTENDED.get("subagent" if delegated else session["source"]):
            raise Refused(f"it is {what}")
        if not session["source"]:
            raise Refused("Hermes did not note where it took place")
        given = (_caller(session), session["cwd"], session["git_repo_root"])
        if given not in self._viewers:
            self._viewers[given] = self._place(*given)
        return self._viewers[given]

    def _place(self, caller: Caller, folder: str, repository: str) -> Viewer:
        home = self.store.home
        try:
            audience = audience_of(home, caller)
        except Refused:
            raise Refused(f"Hermes did not note who was talking on {caller.platform}") from None
        viewer = workspaces.viewer(home, audience, Path(repository or folder) if repository or folder else None)
        if repository and not Path(repository).is_dir():
            return workspaces.former(home, audience, Path(repository))
        workspaces.record(home, viewer)
        return viewer


def _caller(session: PastSession) -> Caller:
    platform, user, key = session["source"], session["user_id"], session["session_key"]
    # An account's number means nothing on another machine.
    user = "" if platform in LOCAL_PLATFORMS and user.startswith(("uid:", "sid:")) else user
    facts = {"PLATFORM": platform, "USER_ID": user, "CHAT_ID": session["chat_id"], "THREAD_ID": session["thread_id"]}
    caller = Caller.from_session({f"HERMES_SESSION_{name}": value for name, value in (facts | {"KEY": key}).items()})
    return replace(caller, chat_type=session["chat_type"] or caller.chat_type)


def _spoken(session: PastSession, messages: list[Row]) -> Iterator[Turn]:
    """Without what /undo took back, tools and their output, and the assistant's remarks between tools."""
    began = sessions.time_of(session.row.get("started_at")) or sessions.time_of(86_400)
    for number, row in enumerate(messages):
        speaker, undone = row.get("role"), row.get("active") == 0 and not row.get("compacted")
        if speaker in ("user", "assistant") and not undone and not row.get("tool_calls"):
            text = typed.own_words(fence.strip(typed.stored(row.get("content"))), speaker)
            if text := text.encode("utf-8", "replace").decode():
                time = sessions.time_of(row.get("timestamp")) or began
                yield Turn(f"h{row.get('id', number)}", session["id"], time, speaker, text)


def _unseen(turns: list[Turn], held: list[Turn]) -> list[Turn]:
    """An imported turn is known by its id. The provider gave ids of its own, so its exchanges go by their words."""
    ids = {turn.id for turn in held} & {turn.id for turn in turns}
    captured = Counter((turn.speaker, _opening(turn.text)) for turn in held if turn.id not in ids)
    gapped = [key for key in captured if _GAP.search(key[1])]
    new, in_kept_exchange = [], False
    for turn in turns:
        key = (turn.speaker, _opening(turn.text))
        alike = (one for one in gapped if one[0] == turn.speaker and _fits(one[1], " ".join(turn.text.split())))
        twin = None if turn.id in ids else next((one for one in (key, *alike) if captured[one]), None)
        if twin:
            captured[twin] -= 1
        if turn.speaker == "user":
            in_kept_exchange = bool(twin)
        if not (twin or in_kept_exchange or turn.id in ids):
            new.append(turn)
    return new


def _opening(text: str) -> str:
    return " ".join(text.split())[:COMPARED]


def _fits(opening: str, text: str) -> bool:
    """Whether the text opens so, if anything may stand where the opening is masked."""
    first, *others = _GAP.split(opening.rpartition("[")[0] if opening.count("[") > opening.count("]") else opening)
    at = len(first)
    for part in others:
        at = text.find(part, at)
        if at < 0:
            return False
    return text.startswith(first)
