"""MEMORY.md and USER.md, read, counted and locked exactly as Hermes does."""

import contextlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TypedDict

from ..base.decoding import BOM, MIB, Decoded, decode, read_bytes
from ..base.errors import BadInput
from ..base.files import locked
from .home import Home

SEPARATOR = "\n§\n"
FILE_NAMES = {"memory": "MEMORY.md", "user": "USER.md"}
# How an index entry opens: tidy writes these, and the audit knows it by them.
MOVED_NOTES, MOVED_LOGS = "Moved notes", "Old task logs were moved to"
INDEX_ENTRY_LIMITS = {"memory": 400, "user": 150}
YELLOW, RED = 80, 95


class Usage(TypedDict):
    entries: int
    chars: int
    limit: int
    percent: float
    level: str


def parse(text: str) -> list[str]:
    """Entries as Hermes loads them: trimmed, without empties or exact repeats."""
    return list(dict.fromkeys(entry for part in text.split(SEPARATOR) if (entry := part.strip())))


def join(entries: Iterable[str]) -> str:
    return SEPARATOR.join(entries)


def is_index(entry: str) -> bool:
    return entry.startswith((MOVED_NOTES, MOVED_LOGS))


def usage(entries: list[str], limit: int) -> Usage:
    chars = len(join(entries))
    level = "red" if chars * 100 > RED * limit else "yellow" if chars * 100 > YELLOW * limit else "green"
    percent = round(100 * chars / limit, 1)
    return {"entries": len(entries), "chars": chars, "limit": limit, "percent": percent, "level": level}


def percent(usage: Usage) -> str:
    """A `usage` as every text shows it, such as "98%": rounded down by the sum that Hermes does for its prompt."""
    return f"{int(usage['chars'] / usage['limit'] * 100)}%"


@dataclass(frozen=True)
class MemoryFile:
    target: str
    """`memory` or `user`, as Hermes's tool names them."""
    path: Path
    limit: int
    data: bytes
    encoding: str | None = None
    """What the user says that the file is saved in."""

    @cached_property
    def decoded(self) -> Decoded:
        remedy = "Hermes cannot read it. To convert it, name its encoding, such as cp1252: `hmem tidy --encoding NAME`."
        return decode(self.data, str(self.path), remedy, self.encoding)

    @property
    def text(self) -> str:
        """What the writer meant: no byte order mark, Unix line ends."""
        return self.decoded.text

    @cached_property
    def entries(self) -> list[str]:
        """As Hermes sees them, byte order mark and all; for a file that it cannot decode, as it would."""
        marked = self.decoded.encoding == "utf-8" and self.decoded.raw.startswith(BOM)
        return parse(BOM + self.text if marked else self.text)

    @property
    def usage(self) -> Usage:
        return usage(self.entries, self.limit)


def path_of(home: Home, target: str) -> Path:
    return home.path / "memories" / FILE_NAMES[target]


def read(home: Home, target: str, encoding: str | None = None) -> MemoryFile:
    """`encoding` applies only to a file that is not Unicode already."""
    path = path_of(home, target)
    file = MemoryFile(target, path, home.config.limit(target), read_bytes(path, MIB) if path.exists() else b"")
    try:
        if encoding:
            decode(file.data)
    except BadInput:
        return _converted(replace(file, encoding=encoding))
    return file


def read_both(home: Home, encoding: str | None = None) -> dict[str, MemoryFile]:
    return {target: read(home, target, encoding) for target in FILE_NAMES}


def _converted(file: MemoryFile) -> MemoryFile:
    if "\n§".encode() in file.data:
        raise BadInput(
            f"{file.path} is UTF-8 in part, so reading all of it as {file.encoding} would garble that part. "
            "`hmem audit` names the line to retype."
        )
    if file.decoded.data != file.data:
        raise BadInput(f"{file.path} does not come back the same through {file.encoding}. Name its encoding exactly.")
    return file


def backups(home: Home) -> list[Path]:
    """The copies that Hermes saves when it finds a file edited by hand."""
    return sorted(path for name in FILE_NAMES.values() for path in home.path.glob(f"memories/{name}.bak*"))


@contextlib.contextmanager
def lock_both(home: Home) -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        for name in FILE_NAMES.values():
            stack.enter_context(locked(home.path / "memories" / f"{name}.lock"))
        yield


def merge(base: list[str], wanted: list[str], current: list[str]) -> list[str]:
    """`wanted`, with whatever someone else added to or removed from `base` to make `current`."""
    removed, known = set(base) - set(current), set(base)
    kept = [entry for entry in wanted if entry not in removed]
    return list(dict.fromkeys([*kept, *(entry for entry in current if entry not in known)]))
