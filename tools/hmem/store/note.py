"""One Markdown note. Its header is kept as written, so unknown keys and comments survive edits."""

import os
import re
import unicodedata
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from ..base import clock, yamlio
from ..base.decoding import BOM, MIB
from ..base.errors import BadInput, OverLimit
from . import frontmatter
from .kinds import CONVERSATIONS, MOVED_FOLDER, REVIEWED_TIERS, Kind, kind_of
from .scope import OWNER, SCOPE, SHARED

NOTE_LIMIT = 10 * MIB
FRONTMATTER = re.compile(r"---[ \t]*\n(.*?)^---[ \t]*(?:\n|\Z)", re.DOTALL | re.MULTILINE)
PRIVATE_SCOPE = re.compile(rf"""\bscope\W+({SCOPE.pattern}[^"'\n]*)""")
WINDOWS_DEVICES = re.compile(r"con|prn|aux|nul|com\d|lpt\d")


@dataclass(frozen=True)
class Note:
    path: str
    """Relative to the store's folder, with forward slashes."""
    header: str
    body: str
    meta: dict[str, Any] = field(compare=False)
    """The header, parsed; every scalar is text."""
    flaw: str = field(default="", compare=False)
    """Why the header is not valid YAML, if it had to be read a key at a time."""

    @classmethod
    def parse(cls, path: str, text: str, *, loosely: bool = False) -> "Note":
        match = FRONTMATTER.match(text)
        header, body = (match[1], text[match.end() :]) if match else ("", text)
        try:
            meta = yamlio.load_mapping(header, f"The frontmatter of {path}", strings=True, limit=NOTE_LIMIT)
        except BadInput as error:
            if not loosely or isinstance(error, OverLimit):
                raise
            meta = frontmatter.salvage(header)
            note = cls(path, header, body, meta, str(error)) if meta else cls(path, "", text, {}, str(error))
            # A slip of the hand must not make one user's note another's.
            if any(scope.strip() != note.scope for scope in PRIVATE_SCOPE.findall(header)):
                raise
            return note
        return cls(path, header, body, meta)

    @classmethod
    def new(cls, path: str, title: str, body: str, *, source: str, **meta: object) -> "Note":
        """`meta` overrides the defaults; a key given as None is left out."""
        now = clock.stamp()
        defaults = {"id": new_id(), "title": title, "tier": "note", "scope": "global", "status": "unreviewed"}
        keys = defaults | {"source": source, "created": now, "modified": now} | meta
        header = yamlio.dump({key: value for key, value in keys.items() if value is not None})
        return cls.parse(path, f"---\n{header}---\n").with_body(body)

    def get(self, key: str, default: str = "") -> str:
        value = self.meta.get(key)
        return value if isinstance(value, str) and value else default

    def listed(self, key: str) -> list[str]:
        values = self.meta.get(key) or []
        return [str(value) for value in (values if isinstance(values, list) else [values])]

    @property
    def id(self) -> str:
        """A note written by hand has no id of its own, and goes by its path."""
        return self.get("id", self.path.removesuffix(".md"))

    @property
    def title(self) -> str:
        return self.get("title", PurePosixPath(self.path).stem)

    @property
    def source(self) -> str:
        return self.get("source")

    @cached_property
    def kind(self) -> Kind:
        return kind_of(self.path, self.get)

    @property
    def aliases(self) -> list[str]:
        """Its other names in Obsidian, which older vaults write as `alias`, or on one line with commas."""
        given = self.meta.get("aliases") or self.meta.get("alias") or []
        names = given.split(",") if isinstance(given, str) else given
        return [" ".join(name.split()) for name in names if isinstance(name, str) and name.strip()]

    @property
    def tier(self) -> str:
        """An archive of entries that was started by hand has no header to say so."""
        is_log = self.path.startswith(f"{MOVED_FOLDER}/") and self.path.endswith(("-log.md", "-blocked.md"))
        return self.get("tier", "archive" if is_log else "note")

    @property
    def scope(self) -> str:
        """Someone's own `scope: personal` is not one of ours, and leaves the note the owner's. So does ending it."""
        scope = self.get("scope")
        return scope if (scope == SHARED and self.tier != "archive") or SCOPE.match(scope) else OWNER

    @property
    def status(self) -> str:
        """Only review sets it. On a plain note, `status: rejected` or `approved` is its author's own word."""
        if self.kind in CONVERSATIONS and self.get("hidden"):
            return "rejected"
        reviewed = self.tier in REVIEWED_TIERS or isinstance(self.meta.get("arrival"), dict)
        return self.get("status", "pending") if reviewed else "unreviewed"

    @property
    def text(self) -> str:
        """The body as it is counted and shown."""
        return self.body.strip()

    def with_body(self, body: str) -> "Note":
        body = body.replace("\r\n", "\n").replace("\r", "\n")
        return replace(self, body=body if body.endswith("\n") or not body else body + "\n")

    def with_meta(self, **changes: object) -> "Note":
        """A key given as None is removed."""

        def apply(meta: dict[str, Any]) -> None:
            for key, value in changes.items():
                if value is None:
                    meta.pop(key, None)
                else:
                    meta[key] = value

        try:
            header = None if self.flaw else yamlio.edit(self.header, f"The frontmatter of {self.path}", apply)
        except BadInput:  # such as a key that appears twice
            header = None
        header = frontmatter.edit(self.header, changes) if header is None else header
        return Note.parse(self.path, f"---\n{header}---\n{self.body}", loosely=True)

    def at(self, path: str) -> "Note":
        return replace(self, path=path)

    def render(self) -> str:
        if self.flaw and not self.header and Note.parse(self.path, self.body, loosely=True).body == self.body:
            return self.body
        # Without a header before it, a body could be read back as one, or as text in another encoding.
        needs_header = self.header or FRONTMATTER.match(self.body) or self.body.startswith(BOM) or "\0" in self.body
        return f"---\n{self.header}---\n{self.body}" if needs_header else self.body


def new_id() -> str:
    return "m" + os.urandom(5).hex()


def title_of(text: str) -> str:
    line = " ".join(text.split()).lstrip("#-* ") or "Untitled"
    return line if len(line) <= 60 else line[:60].rsplit(" ", 1)[0] + " …"


def slug(title: str) -> str:
    """A file name for the title that is valid on every platform, in the title's own script."""
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", title).lower())
    name = "-".join(words)[:60].strip("-") or "note"
    return f"{name}-note" if WINDOWS_DEVICES.fullmatch(name) else name
