"""The notes that hold entries moved out of Hermes's files, read and written an entry at a time.

An entry is a paragraph, or an item of a list. One that would not read back as itself stands between two lines of `§`.
"""

import contextlib
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from ..base.errors import HmemError
from ..hermes.memory_files import FILE_NAMES
from .folder import Store
from .kinds import MOVED_FOLDER, MOVED_SOURCE, Kind
from .note import Note
from .scope import OWNER, SHARED

FOLDER, SOURCE = MOVED_FOLDER, MOVED_SOURCE
CONTEXT = "> From the entry that begins: "
_DAY = re.compile(r"\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])\b")
_BULLET = re.compile(r"^[-*] +(\S.*)", re.MULTILINE)
_PIECE = re.compile(
    r"(?:\A|(?<=\n\n))§\n(?P<fenced>\S(?s:.*?))\n§(?=\n\n|\n?\Z)"
    r"|^(?P<depth>#{1,6}) +(?P<heading>.*)"
    r"|^(?!§$)[ \t]*\S.*(?:\n(?!#{1,6} |§$)[ \t]*\S.*)*",
    re.MULTILINE,
)


class Item(NamedTuple):
    text: str
    start: int
    end: int
    """Its place in the body, with its bullet, its fence and the line that says which entry it was part of."""
    day: str = ""
    about: str = ""
    """The heading above it, and the opening of the entry that it was part of."""


def path_of(name: str) -> str:
    return f"{FOLDER}/{name}.md"


def waiting_name(target: str) -> str:
    """Of the note for entries that belong in a file which has no room for them."""
    return f"Waiting for {FILE_NAMES[target].removesuffix('.md')}"


def new_note(name: str, title: str = "", *, archive: bool = False) -> Note:
    tier = "archive" if archive else "note"
    return Note.new(path_of(name), title or name, "", source=SOURCE, tier=tier, scope=SHARED)


def is_archive(note: Note) -> bool:
    return note.tier == "archive"


def is_memory(note: Note) -> bool:
    """Whether it came out of Hermes's files, and is not one user's note that lies in the same folder."""
    return note.scope in (SHARED, OWNER) and note.tier in ("note", "archive")


def notes(store: Store) -> Iterator[Note]:
    """One that cannot be read is left to `hmem status`."""
    for path, _ in store.walk(under=FOLDER):
        with contextlib.suppress(HmemError, OSError):
            note = store.read(path)
            if is_memory(note):
                yield note


def waiting(store: Store, target: str) -> list[str]:
    """The oldest first."""
    path = path_of(waiting_name(target))
    return [item.text for item in items(store.read(path).body)] if store.exists(path) else []


def items(body: str) -> Iterator[Item]:
    day = heading = ""
    level = 0
    context: re.Match[str] | None = None
    for piece in _PIECE.finditer(body):
        if piece["depth"]:
            dated = _DAY.match(piece["heading"])
            if dated or len(piece["depth"]) <= level:
                day, level = dated[0] if dated else "", len(piece["depth"])
            heading, context = "" if dated else piece["heading"], None
        elif piece[0].startswith(CONTEXT) and "\n" not in piece[0]:
            context = piece
        else:
            about = f"{heading} {context[0].removeprefix(CONTEXT) if context else ''}".strip()
            bullets = [] if context or piece["fenced"] else list(_BULLET.finditer(body, *piece.span()))
            if len(bullets) == piece[0].count("\n") + 1:
                yield from (Item(bullet[1].strip(), *bullet.span(), day, about) for bullet in bullets)
            else:
                yield Item(piece["fenced"] or piece[0].strip(), (context or piece).start(), piece.end(), day, about)
            context = None


def with_entry(note: Note, text: str, day: str, context: str = "") -> Note:
    """Under the day on which it was first seen. `context` is the entry that the text was part of."""
    if not context and text in note.body and any(item.text == text for item in items(note.body)):
        return note
    parts = [note.body.rstrip()]
    if re.findall(r"(?m)^## (\d.*)", note.body)[-1:] != [day]:
        parts.append(f"## {day}")
    if context:
        parts.append(CONTEXT + _opening(context))
    return note.with_body("\n\n".join([*parts, _fenced(text)]).lstrip("\n"))


def reworded(note: Note, old: str, new: str) -> Note:
    body = note.body
    for item in reversed([item for item in items(body) if item.text == old]):
        before, piece, after = body[: item.start], body[item.start : item.end], body[item.end :]
        if _fenced(new) == new and "\n" not in new and not piece.startswith("§"):
            body = before + new.join(piece.rsplit(old, 1)) + after
        else:
            body = "\n\n".join(filter(None, (before.rstrip("\n"), _fenced(new), after.lstrip("\n"))))
    return note.with_body(body)


def without(note: Note, texts: Collection[str]) -> Note:
    """A day that is left with nothing under it goes too."""
    body = note.body
    for item in reversed([item for item in items(body) if item.text in texts]):
        before, after = body[: item.start], body[item.end :]
        is_paragraph = not before or before.endswith("\n\n")
        body = before + (after.lstrip("\n") if is_paragraph else after.removeprefix("\n"))
    if body == note.body:
        return note
    body = re.sub(rf"(?m)^## {_DAY.pattern}\n+(?=## {_DAY.pattern}|\Z)", "", body)
    return note.with_body(body.rstrip("\n"))


def as_file(note: Note) -> bytes | None:
    """For `change.wanted`. A note of ours that has lost its last entry goes."""
    return note.render().encode("utf-8", "replace") if note.text or note.kind != Kind.MOVED else None


def _fenced(text: str) -> str:
    return text if [item.text for item in items(text)] == [text] else f"§\n{text}\n§"


def _opening(entry: str) -> str:
    line = " ".join(entry.split())
    return line if len(line) <= 80 else line[:80].rsplit(" ", 1)[0] + " …"
