"""What was said in a conversation and by whom, out of the rows of Hermes's record."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..hermes.record import Row, Session
from ..recall import typed
from ..recall.transcripts import Role, Speaker
from . import fence

UNNAMED = "A member"
COPYING_SECONDS = 2
SPOKEN_KINDS = ("", "steer", "skill_invocation")
"""Newer releases give each message of their own another `display_kind`."""
_NO_ANSWER = re.compile(r"\[(?:user did not respond|clarify prompt|oneshot mode)|The user did not provide a response")


@dataclass(frozen=True)
class Line:
    id: str
    row: int
    """The first that holds it."""
    timestamp: float
    speaker: Speaker
    text: str
    is_undone: bool = False
    is_restamped: bool = False
    """Whether Hermes wrote it among copies, with the time of the copying."""


@dataclass(frozen=True)
class People:
    """Who writes in the user's place."""

    is_group: bool = False
    is_shared: bool = False
    """Whether several members write in this one conversation. By default each has their own."""
    name: str = ""
    user: str = ""
    """The name and id of the member who began it."""

    @classmethod
    def of(cls, session: Session, name: str, *, is_group: bool) -> "People":
        """`name` is that of the member who is talking, which Hermes's record may lack."""
        origin = mapping(session.origin_json)
        own = tuple(f":{name}" for name in (session.user_id, origin.get("user_id_alt")) if name)
        # By default Hermes shares a thread, and gives each member their own conversation in the rest of a group.
        is_own = session.session_key.endswith(own) if session.session_key else bool(name) and not session.thread_id
        is_shared = is_group and session.chat_type != "dm" and not is_own
        name = ("" if is_shared else name) or str(origin.get("user_name") or session.user_id)
        return cls(is_group, is_shared, name, session.user_id)

    def speaker(self, message: typed.Message) -> Speaker:
        if not self.is_group:
            return Speaker(Role.USER)
        is_beginner = not self.is_shared or message.sender == self.user != ""
        name = message.name or (self.name if is_beginner else message.sender)
        return Speaker(Role.USER, " ".join(name.split()) or UNNAMED)


def of(rows: Sequence[Row], people: People) -> list[Line]:
    """Each line once, however often Hermes has copied it. Its latest copy says whether it still stands."""
    moments = {round(row.timestamp * 1e6) for row in rows}
    latest = {row.message_uid or row.id: row for row in rows}
    lines: list[Line] = []
    originals: dict[tuple[object, ...], int] = {}
    copied: list[int] = []
    for row in rows:
        # Copies that have lost their time are written together, a microsecond apart, or follow other copies.
        is_batched = any(round(row.timestamp * 1e6) + step in moments for step in (-2, -1, 1, 2))
        last = latest[row.message_uid or row.id]
        is_undone = not (last.active or last.compacted)
        for place, (speaker, whole) in enumerate(said_in(row, people)):
            role = speaker.role
            by_uid, by_time = (role, row.message_uid or row.id, place), (role, "at", row.timestamp or -row.id)
            own = originals.get(by_uid, originals.get((*by_time, whole)))
            if own is None and copied and role != Role.USER:
                own = next((at for at in range(len(lines))[copied[-1] + 1 :][:1] if lines[at].text == whole), None)
            may_be_copy = is_batched or own is not None or by_time in originals
            copied, text = _copies(role, whole, originals) if may_be_copy else ([], whole)
            if own is not None:
                copied, text = [own, *copied[1:]], text if copied else ""
            for at in copied:
                lines[at] = replace(lines[at], is_undone=is_undone)
            if text:
                originals |= dict.fromkeys([(role, text), by_uid, by_time, (*by_time, text)], len(lines))
                name = f"h{row.id}.{place}" if place else f"h{row.id}"
                is_restamped = is_batched and not row.message_uid
                lines.append(Line(name, row.id, row.timestamp, speaker, text, is_undone, is_restamped))
    return lines


def without_inherited(lines: list[Line], rows: Sequence[Row], parent: Iterable[Line], started: float) -> list[Line]:
    """A branch, or a session that compression began, opens with copies from its parent, written as it starts."""
    theirs: dict[tuple[object, ...], int] = {(line.speaker.role, line.text): 0 for line in parent}
    typed_rows, first_own = {row.id for row in rows if row.role == "user"}, 0
    for at, line in enumerate(lines):
        is_known = not _copies(line.speaker.role, line.text, theirs)[1]
        if line.timestamp > started + COPYING_SECONDS or (not is_known and line.row in typed_rows):
            break
        if is_known:
            first_own, started = at + 1, max(started, line.timestamp)
    return lines[first_own:]


def rows_of(messages: Iterable[Mapping[str, Any]]) -> list[Row]:
    """The messages of a request, as the record would hold them."""
    return [
        Row(
            number,
            str(message.get("role")),
            typed.text_of(message.get("content")),
            json.dumps(message["tool_calls"], default=str) if message.get("tool_calls") else "",
            str(message.get("tool_name") or message.get("name") or ""),
            str(message.get("tool_call_id") or ""),
            display_kind=str(message.get("display_kind") or ""),
        )
        for number, message in enumerate(messages, 1)
    ]


def mapping(text: str) -> dict[str, Any]:
    """The JSON object with which the text opens, or an empty one. Hermes may add a hint to a tool's result."""
    try:
        data = json.JSONDecoder().raw_decode(text)[0]
    except (ValueError, RecursionError):
        return {}
    return data if isinstance(data, dict) else {}


def _copies(role: Role, text: str, originals: Mapping[tuple[object, ...], int]) -> tuple[list[int], str]:
    """The earlier lines that the text repeats, and the rest of it. Hermes joins messages that had no reply between."""
    found: list[int] = []
    while text:
        ends = [len(text), *(gap.start() for gap in re.finditer("\n\n", text) if role == Role.USER)][:50]
        end = next((end for end in ends if (role, text[:end]) in originals), 0)
        if not end:
            break
        found.append(originals[role, text[:end]])
        text = text[end:].strip()
    return found, text


def said_in(row: Row, people: People) -> list[tuple[Speaker, str]]:
    text = fence.strip(typed.text_of(row.content)).encode("utf-8", "replace").decode()
    is_spoken = row.display_kind in SPOKEN_KINDS and not row.observed
    said: list[tuple[Speaker, str]] = []
    if row.role == "assistant" and is_spoken and not row.tool_calls:
        said.append((Speaker(Role.ASSISTANT), typed.reply(text)))
    elif row.role == "user":
        message = typed.parse(text, shared=people.is_shared)
        if (is_spoken or typed.is_summary(text)) and (message.words or message.pictures):
            said.append((people.speaker(message), message.words))
            said += ((Speaker(Role.PHOTO), picture) for picture in message.pictures)
        elif not row.observed:
            said += ((Speaker(Role.SUBAGENT), report) for report in typed.reports(text))
    elif row.role == "tool":
        said += _in_result(row.tool_name, text, people)
        message = typed.parse(typed.steered(text))
        said.append((people.speaker(message), message.words))
    return [(speaker, typed.without_encoded(words).strip()) for speaker, words in said if words.strip()]


def _in_result(tool: str, text: str, people: People) -> Iterator[tuple[Speaker, str]]:
    """Of all that tools give back: the user's answers, a reading of a picture and the reports of subagents."""
    result = mapping(text) if tool in ("clarify", "vision_analyze", "delegate_task") else {}
    listed = result.get("responses") or result.get("results")
    for part in listed if isinstance(listed, list) else [result]:
        if not isinstance(part, dict):
            continue
        answer = part.get("user_response")
        answer = ", ".join(map(str, answer)) if isinstance(answer, list) else str(answer or "")
        if answer and not _NO_ANSWER.match(answer):
            yield Speaker(Role.ASSISTANT), str(part.get("question") or "")
            yield people.speaker(typed.Message(answer)), answer
        if part.get("success"):
            yield Speaker(Role.PHOTO), str(part.get("analysis") or "")
        yield Speaker(Role.SUBAGENT), str(part.get("summary") or "")
