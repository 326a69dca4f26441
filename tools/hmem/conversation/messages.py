"""What people said, out of the message lists that Hermes passes."""

import contextlib
import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ..host.home import Home
from . import fence

Messages = Sequence[Mapping[str, Any]]
# Hermes puts words of its own in the user's and the assistant's place.
HOST_OPENINGS = ("[CONTEXT COMPACTION", "[CONTEXT SUMMARY]", "[System", "[SYSTEM", "[IMPORTANT:", "[Your active task")


class Said(NamedTuple):
    speaker: str
    text: str


def logged(home: Home, session: str) -> Messages:
    """The session in Hermes's own database; nothing if that cannot be read."""
    address = f"{(home.path / 'state.db').absolute().as_uri()}?mode=ro"
    try:
        with contextlib.closing(sqlite3.connect(address, uri=True, timeout=1)) as database:
            rows = database.execute("SELECT role, content FROM messages WHERE session_id = ? ORDER BY id", (session,))
            return [{"role": role, "content": content} for role, content in rows]
    except sqlite3.Error:
        return []


def text_of(content: object) -> str:
    """Pictures and sounds are left out."""
    if isinstance(content, list):
        return "\n".join(
            filter(None, (text_of(part.get("text") if isinstance(part, dict) else part) for part in content))
        )
    return content if isinstance(content, str) else ""


def spoken(messages: Messages) -> list[Said]:
    said = (Said(message.get("role", ""), fence.strip(text_of(message.get("content")))) for message in messages)
    return [one for one in said if one.speaker in ("user", "assistant") and one.text and not is_from_host(one.text)]


def is_from_host(text: str) -> bool:
    return text.startswith(HOST_OPENINGS)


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
