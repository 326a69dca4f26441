"""A file's content as history keeps it: exact to the byte, but with each sure secret held by name."""

import hmac
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ..base.decoding import Decoded, verbatim
from ..hermes import envfile
from ..secrets.finder import Secret
from .credentials import Credentials

KEY_COMMENT = "hmem undo key"


@dataclass(frozen=True)
class Snapshot:
    text: str
    encoding: str = "utf-8"
    secrets: list[dict[str, Any]] = field(default_factory=list)
    """For each value cut from the text: `at`, `name` and `check`."""

    @property
    def readable(self) -> str:
        """The content with names for values, fit to print."""
        text = self.text
        for secret in reversed(self.secrets):
            text = f"{text[: secret['at']]}${secret['name']}{text[secret['at'] :]}"
        return Decoded(text, self.encoding).text


class Snapshots:
    """Makes snapshots and restores them.

    A check tells whether a variable still has its old value. Its key is in the env file, so that history alone
    gives no way to guess a password.
    """

    def __init__(self, credentials: Credentials) -> None:
        self.credentials = credentials
        self.restored: set[str] = set()
        self.changed: set[str] = set()

    def take(self, data: bytes, encoding: str | None = None) -> Snapshot:
        decoded = verbatim(data, encoding)
        whole = Snapshot(decoded.raw, decoded.encoding)
        return self.without(whole, self.credentials.sure(decoded.raw), self.credentials.name)

    def without(self, snapshot: Snapshot, found: list[Secret], name_of: Callable[[Secret], str]) -> Snapshot:
        """The snapshot with these values cut from its text too."""
        cuts = [(one["at"], one["at"], one) for one in snapshot.secrets]
        cuts += [
            (one.start, one.end, {"at": 0, "name": name_of(one), "check": _check(self._writing_key, one.value)})
            for one in found
        ]
        pieces, held, position, length = [], [], 0, 0
        for start, end, secret in sorted(cuts, key=lambda cut: cut[:2]):
            pieces.append(snapshot.text[position:start])
            length, position = length + len(pieces[-1]), max(position, end)
            held.append(secret | {"at": length})
        return Snapshot("".join(pieces) + snapshot.text[position:], snapshot.encoding, held)

    def restore(self, snapshot: Snapshot) -> bytes:
        """Notes in `restored` and `changed` which values went back, and which were left as names."""
        text = snapshot.text
        key = envfile.comment(self.credentials.home, KEY_COMMENT) if snapshot.secrets else None
        for secret in reversed(snapshot.secrets):
            name = secret["name"]
            value = self.credentials.variables.get(name, "")
            same = key is not None and _check(key, value) == secret["check"]
            (self.restored if same else self.changed).add(name)
            text = text[: secret["at"]] + (value if same else f"${name}") + text[secret["at"] :]
        return Decoded(text, snapshot.encoding).data

    @cached_property
    def _writing_key(self) -> str:
        return envfile.comment(self.credentials.home, KEY_COMMENT, os.urandom(16).hex()) or ""


def _check(key: str, value: str) -> str:
    return hmac.new(key.encode(), value.encode("utf-8", "surrogateescape"), "sha256").hexdigest()[:16]
