"""What people said, out of the message lists that Hermes passes."""

import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from ..base import clock
from ..base.sqlite import read_only
from ..hermes.home import Home
from ..recall import typed
from ..recall.typed import text_of
from . import fence

Messages = Sequence[Mapping[str, Any]]
# How Hermes's own messages open. So do some of people's: `is_from_host` tells them apart.


class Said(NamedTuple):
    speaker: str
    text: str


def logged(home: Home, session: str) -> Messages:
    """The session in Hermes's own database; nothing if that cannot be read."""
    rows = _rows(home, "SELECT role, content FROM messages WHERE session_id = ? ORDER BY id", session)
    return [{"role": role, "content": content} for role, content in rows]


def undone(home: Home, session: str) -> tuple[list[str], list[str]]:
    """The user's messages that /undo took back, and those that stand. Both are empty if there was no /undo."""
    query = "SELECT content FROM messages WHERE session_id = ? AND role = 'user' AND {} (active OR compacted)"

    def texts(negation: str) -> list[str]:
        rows = _rows(home, query.format(negation), session)
        return [said.text for said in spoken([{"role": "user", "content": typed.stored(text)} for (text,) in rows])]

    return (gone, texts("")) if (gone := texts("NOT")) else ([], [])


def began(home: Home, session: str) -> datetime:
    """When Hermes began the session; now, if it does not say."""
    rows = _rows(home, "SELECT started_at FROM sessions WHERE id = ? AND typeof(started_at) = 'real'", session)
    return datetime.fromtimestamp(rows[0][0]).astimezone() if rows else clock.now()


def chat_sessions(home: Home, session: str) -> list[str]:
    """This session and, on a gateway, the one before it in the same chat."""
    query = """SELECT before.id FROM sessions AS this JOIN sessions AS before USING (session_key)
        WHERE this.id = ? AND before.started_at < this.started_at ORDER BY before.started_at DESC LIMIT 1"""
    return [session, *(name for (name,) in _rows(home, query, session))]


def _rows(home: Home, query: str, session: str) -> list[Any]:
    try:
        with read_only(home.path / "state.db", 1) as database:
            return database.execute(query, (session,)).fetchall()
    except sqlite3.Error:
        return []


def whole(messages: Messages) -> list[Said]:
    """The user's and the assistant's messages, with whatever Hermes has added or attached."""
    said = (Said(message.get("role", ""), fence.strip(text_of(message.get("content")))) for message in messages)
    return [one for one in said if one.speaker in ("user", "assistant") and one.text]


def spoken(messages: Messages) -> list[Said]:
    own = (Said(speaker, typed.own_words(text, speaker)) for speaker, text in whole(messages))
    return [said for said in own if said.text]


def tool_texts(messages: Messages) -> Iterator[str]:
    """What went into tools and what came back."""
    for message in messages:
        for call in message.get("tool_calls") or []:
            yield _unpacked(text_of(call.get("function", {}).get("arguments")))
        if message.get("role") == "tool":
            yield _unpacked(text_of(message.get("content")))


def sent(messages: Messages) -> str:
    """The user's messages as the model got them, recalled context included."""
    users = (message for message in messages if message.get("role") == "user")
    return "\n".join(text_of(message.get("api_content") or message.get("content")) for message in users)


def _unpacked(text: str) -> str:
    """JSON's escapes would run a value into the line after it."""
    try:
        data = json.JSONDecoder().raw_decode(text)[0]
    except (ValueError, RecursionError):
        return text
    return "\n".join(f"{key}: {value}" for key, value in data.items()) if isinstance(data, dict) else text
