"""The day on which each sentence was first seen in memory, since Hermes's files hold no dates."""

import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from ..base import clock
from ..base.files import write_atomic
from ..text import sentences
from ..text.secrets import MASK
from . import history
from .folder import Store
from .verdicts import key

# A sentence is the same whether its secret has been masked or named.
_SECRET = re.compile(rf"{re.escape(MASK)}|\$\{{?HMEM_\w+\}}?")


class Days:
    def __init__(self, store: Store) -> None:
        path = _path(store)
        lines = path.read_text("ascii", "replace").splitlines() if path.exists() else _from_history(store)
        self._days = {name: day for name, _, day in (line.partition(" ") for line in reversed(lines)) if len(day) == 10}

    def of(self, text: str) -> str:
        """Today, for text that has not been seen before."""
        today = _today()
        return max((self._days.get(name, today) for name in _keys(text)), default=today)


def note(store: Store, entries: Iterable[str]) -> None:
    """Hold the store's lock. Lines are only appended, and a sentence's first line counts."""
    path, lines = _path(store), [f"{name} {_today()}" for entry in entries for name in _keys(entry)]
    if not path.exists():
        write_atomic(path, "".join(f"{line}\n" for line in _from_history(store)).encode())
    with path.open("ab") as file:
        file.write("".join(f"{line}\n" for line in lines).encode())


def _from_history(store: Store) -> list[str]:
    """For a store that was in use before these days were kept."""
    lines = [
        f"{name} {record.time[:10]}"
        for record in history.newest_first(store)
        for file in record.files
        if file.name in history.HOST_FILES
        for side in filter(None, (file.after, file.before))
        for name in _keys(side.readable)
    ]
    return list(dict.fromkeys(reversed(lines)))


@lru_cache(maxsize=64)
def _keys(text: str) -> tuple[str, ...]:
    return tuple(key(_SECRET.sub("", sentence.text)) for sentence in sentences.split(text))


def _today() -> str:
    return clock.now().date().isoformat()


def _path(store: Store) -> Path:
    return history.folder(store) / "first-seen.txt"
