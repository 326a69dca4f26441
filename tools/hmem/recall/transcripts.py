"""Conversations as notes: a heading for each turn, and its text quoted below, so no text can pose as a heading."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import groupby
from typing import NamedTuple
from urllib.parse import quote, unquote

from ..base.decoding import BOM
from ..base.files import locked, write_atomic
from ..store.credentials import Credentials
from ..store.folder import Store
from ..store.note import Note, slug

TIER = "transcript"
PART_BYTES = 64 * 1024
"""A conversation goes on in a new note past this size, which bounds what is read again after each turn."""
LONGEST_TEXT = 1_000_000
"""A longer turn is written in pieces under one id, so that no note passes its limit."""

_HEADING = re.compile(r"^## ([^·\n]*) · ([^·\n]*) · id ([^·\n]*)$", re.MULTILINE)
_RESERVED = re.compile(r"[%·\x00-\x1f\x7f-\x9f\u2028\u2029]|^ | $")
_LINE_END = re.compile(r"\r\n?|[\x0b\x0c\x85\u2028\u2029]")
_QUOTE = re.compile(r"^> ?", re.MULTILINE)


class Role(StrEnum):
    USER = "user"
    ASSISTANT = "assistant"
    PHOTO = "photo"
    """What Hermes read in a picture."""
    SUBAGENT = "subagent"
    """What a subagent reported."""
    OTHER = ""
    """Someone in an imported conversation."""


class Speaker(NamedTuple):
    role: Role
    name: str = ""
    """Of a member of a group, or of someone in an imported conversation."""

    @classmethod
    def parse(cls, written: str) -> "Speaker":
        if written.endswith(" (user)"):
            return cls(Role.USER, written.removesuffix(" (user)"))
        return cls(Role(written)) if written in tuple(Role) else cls(Role.OTHER, written)

    def __str__(self) -> str:
        """As a turn's heading has it: `user`, `Ines (user)`, `photo`."""
        return f"{self.name} ({self.role})" if self.name and self.role else self.name or str(self.role)


@dataclass(frozen=True)
class Turn:
    id: str
    session: str
    time: str
    """ISO 8601."""
    speaker: str
    text: str


def render(turns: Iterable[Turn]) -> str:
    """The body of a transcript. The session is not in it: that is the `session` key of the note."""
    return "".join(map(_render, turns))


def _render(turn: Turn) -> str:
    fields = (_RESERVED.sub(lambda match: quote(match[0]), field) for field in (turn.speaker, turn.time, turn.id))
    lines = _LINE_END.sub("\n", turn.text).split("\n")
    quoted = "".join(f"> {line}\n" if line else ">\n" for line in lines)
    return "\n## {} · {} · id {}\n".format(*fields) + quoted


def turns_of(note: Note) -> list[Turn]:
    """Text typed in by hand belongs to the turn above it; above the first, it is a turn with the note's id."""
    session = note.get("session", note.id)
    opening, *rest = _HEADING.split(note.body)
    turns = [Turn(note.id, session, note.get("created"), "", opening.strip())] if opening.strip() else []
    for at in range(0, len(rest), 4):
        speaker, time, name = map(unquote, rest[at : at + 3])
        turns.append(Turn(name, session, time, speaker, _QUOTE.sub("", rest[at + 3].strip("\n"))))
    return turns


def ids_in(note: Note) -> set[str]:
    return {heading[3] for heading in _HEADING.finditer(note.body)}


def masked(turns: Sequence[Turn], credentials: Credentials, cleared: int = 0) -> list[Turn]:
    """The turns without secret values, even one that is labelled in one turn and repeated bare in another."""
    texts = credentials.mask_all([turn.text for turn in turns], cleared)
    clean = [replace(turn, text=text) for turn, text in zip(turns, texts, strict=True)]
    headings = [f"{turn.speaker}\n{turn.session}\nid {turn.id}" for turn in turns]
    if credentials.knows("\n".join(headings[:cleared])) or credentials.find("\n".join(headings[cleared:])):
        mask = credentials.mask
        return [Turn(mask(f"id {t.id}")[3:], mask(t.session), t.time, mask(t.speaker), t.text) for t in clean]
    return clean


def parts(turns: Iterable[Turn], used: int = 0) -> Iterator[str]:
    """The rendered turns, cut where a note is full. The first goes on a note that has `used` bytes already."""
    held: list[str] = []
    for turn in turns:
        for start in range(0, len(turn.text) or 1, LONGEST_TEXT):
            if used >= PART_BYTES:
                yield "".join(held)
                held, used = [], 0
            held.append(_render(replace(turn, text=turn.text[start : start + LONGEST_TEXT])))
            used += len(held[-1].encode("utf-8", "replace"))
    yield "".join(held)


def part_id(scope: str, session: str, number: int) -> str:
    """The id of a conversation's first, second or later note. One session may be seen under two scopes."""
    mark = hashlib.sha256(f"{scope}\n{session}".encode("utf-8", "replace")).hexdigest()[:10]
    return f"t{mark}-{number}"


def part_path(scope: str, folder: str, session: str, number: int) -> str:
    return f"{folder.strip('/')}/{slug(session)}-{part_id(scope, session, number)}.md".lstrip("/")


def new_part(path: str, scope: str, session: str, body: str, source: str, name: str, title: str = "") -> Note:
    began = opening[2][:10] if (opening := _HEADING.search(body)) else ""
    title = title or f"Conversation {began}".strip()
    return Note.new(path, title, body, source=source, id=name, tier=TIER, scope=scope, session=session)


def append(store: Store, scope: str, folder: str, turns: Sequence[Turn]) -> str:
    """Add turns to their conversation, with secrets masked. Returns the path of the note that holds the last."""
    return append_masked(store, scope, folder, masked(turns, Credentials(store.home)))


def append_masked(store: Store, scope: str, folder: str, clean: Sequence[Turn], title: str = "") -> str:
    """`append`, for turns that hold no secret."""
    path = ""
    store.create()
    with locked(store.lock_path):
        for _, group in groupby(clean, lambda turn: turn.session):
            path = _append(store, scope, folder, list(group), title)
    return path


def _append(store: Store, scope: str, folder: str, turns: list[Turn], title: str) -> str:
    session = turns[0].session
    number = last_part(store, scope, folder, session)
    path = part_path(scope, folder, session, number)
    ending, *following = parts(turns, _used(store, path) if number else PART_BYTES)
    if ending:
        with store.locate(path).open("ab") as file:
            file.write(ending.encode("utf-8", "replace"))
            file.flush()
            os.fsync(file.fileno())
        store.touched(path)
    for body in following:
        while store.exists(path := part_path(scope, folder, session, number := number + 1)):
            continue
        note = new_part(path, scope, session, body, "conversation", part_id(scope, session, number), title)
        write_atomic(store.locate(path), note.render().encode("utf-8", "replace"))
        store.touched(path)
    return path


def last_part(store: Store, scope: str, folder: str, session: str) -> int:
    """Found by doubling and halving, so that a long conversation costs no listing. 0 if there is none."""
    present, absent = 0, 1
    while store.exists(part_path(scope, folder, session, absent)):
        present, absent = absent, absent * 2
    while absent - present > 1:
        middle = (present + absent) // 2
        present, absent = (
            (middle, absent) if store.exists(part_path(scope, folder, session, middle)) else (present, middle)
        )
    return present


def _used(store: Store, path: str) -> int:
    """A hidden note counts as full. So does one saved in another encoding: UTF-8 added to it would be unreadable."""
    with store.locate(path).open("rb") as file:
        header = file.read(2000).removeprefix(BOM.encode()).partition(b"\n---")[0]
        return file.seek(0, os.SEEK_END) if header.startswith(b"---") and b"\nhidden: " not in header else PART_BYTES
