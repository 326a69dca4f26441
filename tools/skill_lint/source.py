"""One file as it is on disk: bounded reading, decoding, positions, and edits that touch no other byte."""

import json
import os
import re
import stat
import tempfile
from bisect import bisect_right
from collections.abc import Callable
from contextvars import ContextVar
from functools import cached_property
from typing import NamedTuple

from .findings import Place

MAX_BYTES = 1 << 20
# While set, fixes land here and not on disk: each changed file's new path and bytes, by its present path.
DRAFTS: ContextVar[dict[str, tuple[str, bytes]] | None] = ContextVar("drafts", default=None)
# Looser than any consumer, so that a near miss can be named and the fields behind it still checked.
_FENCE = re.compile(r"^-{3,}([^\r\n]*)(\r?\n|\r|\Z)", re.MULTILINE)
_FIELD = re.compile(r"^(name|description)[ \t]*:", re.MULTILINE)


class Fences(NamedTuple):
    opening: re.Match[str]
    closing: re.Match[str] | None


class Source:
    """`text` keeps its line ends. It is empty, and `loaded` false, if the file is unreadable or too large."""

    def __init__(self, path: str) -> None:
        self.path, self.data, self.text, self.size, self.error = path, b"", "", 0, ""
        self.executable = False
        try:
            status = os.stat(path)
            self.size, self.executable = status.st_size, os.name == "nt" or bool(status.st_mode & stat.S_IXUSR)
            if not stat.S_ISREG(status.st_mode):
                self.error = "not a regular file"
            elif self.size <= MAX_BYTES:
                with open(path, "rb", buffering=0) as file:
                    self.data = file.readall()
        except OSError as error:
            self.error = error.strerror or str(error)
        self._new_path, self.data = (DRAFTS.get() or {}).get(path, (path, self.data))
        self.encoding = json.detect_encoding(self.data)
        self.mark = "".encode(self.encoding)
        self.undecodable: int | None = None  # the offset of the first bad byte
        try:
            self.text = self.data.decode(self.encoding)
        except UnicodeDecodeError as error:
            self.undecodable = len(self.data) - len(error.object) + error.start
        self.loaded = not self.error and self.size <= MAX_BYTES and self.undecodable is None

    def at(self, offset: int = 0) -> Place:
        line = bisect_right(self.line_starts, offset)
        return Place(self.path, line, offset - self.line_starts[line - 1] + 1)

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer(r"\r\n?|\n", self.text))]

    def fences(self, *, displaced: bool = False) -> Fences | None:
        """The lines around the frontmatter. With `displaced`, also when something stands before them."""
        if not (opening := _FENCE.search(self.text) if displaced else _FENCE.match(self.text)):
            return None
        closing = _FENCE.search(self.text, opening.end())
        if opening.start() and not (closing and _FIELD.search(self.text, opening.end(), closing.start())):
            return None
        return Fences(opening, closing)

    def edit(self, start: int, end: int, new: str) -> Callable[[], None] | None:
        """A fix that replaces this span; None unless the file is UTF-8, which `file-encoding` sees to first."""
        if not self.encoding.startswith("utf-8"):
            return None
        return lambda: self.write((self.text[:start] + new + self.text[end:]).encode(self.encoding))

    def rename(self, path: str) -> None:
        if (drafts := DRAFTS.get()) is None:
            os.rename(self.path, path)
        else:
            drafts[self.path] = path, self.data

    def write(self, data: bytes) -> None:
        if (drafts := DRAFTS.get()) is not None:
            drafts[self.path] = self._new_path, data
            return
        target = os.path.realpath(self.path)
        handle, temporary = tempfile.mkstemp(dir=os.path.dirname(target), prefix=".skill-lint-")
        try:
            with open(handle, "wb") as file:
                file.write(data)
            os.chmod(temporary, stat.S_IMODE(os.stat(target).st_mode))
            os.replace(temporary, target)
        except OSError:
            os.unlink(temporary)
            raise
