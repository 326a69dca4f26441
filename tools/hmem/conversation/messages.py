"""Listening to a conversation for secrets. Tools' results count too, though they are never stored."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..hermes.record import Record, Row
from ..recall import typed
from . import fence, lines
from .secrets_seen import SecretsSeen

Messages = Sequence[Mapping[str, Any]]


class Listener:
    def __init__(self, secrets: SecretsSeen) -> None:
        self.secrets = secrets
        self.last_reply = ""
        """It may ask for a password, which labels the bare word that comes next."""
        self._heard: dict[str, int] = {}

    def catch_up(self, log: Record, session: str) -> None:
        """Hear what the record has gained."""
        if session not in self._heard:
            self.last_reply = ""
        rows = log.rows(session, self._heard.get(session, -1) + 1)
        self.hear(rows)
        if rows:
            self._heard[session] = rows[-1].id

    def hear(self, rows: Iterable[Row]) -> None:
        for row in rows:
            text = fence.strip(typed.text_of(row.content))
            if row.role == "tool":
                self.secrets.glimpse(_unpacked(text))
            for arguments in _arguments(row.tool_calls):
                self.secrets.glimpse(_unpacked(arguments))
            if row.role == "assistant" and text:
                self.secrets.hear(text)
                self.last_reply = text
            elif row.role != "assistant":
                self._hear_user(row, text)

    def _hear_user(self, row: Row, text: str) -> None:
        """In a message, or in the answer that a tool brought back."""
        said = lines.said_in(row, lines.People(is_shared=True))
        if row.role == "user" and text not in (words for _, words in said):
            self.secrets.hear(text)
        for speaker, words in said:
            self.secrets.hear(words, self.last_reply)
            self.last_reply = words if speaker.role == "assistant" else ""


def _arguments(tool_calls: str) -> list[str]:
    try:
        return [str(call.get("function", call).get("arguments", "")) for call in json.loads(tool_calls or "[]")]
    except (ValueError, RecursionError, AttributeError, TypeError):
        return [tool_calls]


def _unpacked(text: str) -> str:
    """JSON's escapes would run a value into the line after it."""
    return "\n".join(f"{key}: {value}" for key, value in lines.mapping(text).items()) or text
