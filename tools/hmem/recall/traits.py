"""What the index keeps about a note as a whole, beyond its header: its own date, its kind and its topics."""

import re
from datetime import datetime
from pathlib import PurePosixPath

from ..store.kinds import CONVERSATIONS, LISTS_OF_ENTRIES, Kind
from ..store.note import Note

FACT, DOCUMENT, CONVERSATION, SUMMARY = "fact", "document", "conversation", "summary"
_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def moment(time: str) -> float:
    """Seconds since 1970; 0 for anything that is no ISO 8601 time."""
    try:
        return datetime.fromisoformat(time).timestamp()
    except (ValueError, OverflowError, OSError):
        return 0.0


def date_of(note: Note, modified: str) -> str:
    """When it was first known. A list of entries has no such date: each entry has its own."""
    if note.kind in LISTS_OF_ENTRIES:
        return ""
    named = day[0] if (day := _DAY.match(PurePosixPath(note.path).name)) else ""
    created = note.get("created")
    given = (note.get("date"), named, created, created[:10], modified)
    return next(filter(moment, given), "")


def kind_of(note: Note) -> str:
    """As ranking and `recent` tell them apart."""
    if note.kind in CONVERSATIONS:
        return SUMMARY if note.kind == Kind.SUMMARY else CONVERSATION
    return DOCUMENT if note.kind == Kind.DOCUMENT or note.tier == "reference" else FACT


def is_echo(note: Note) -> bool:
    """A summary whose sentences are in a transcript too. Each conversation adds one, questions and all."""
    return note.kind == Kind.SUMMARY and "\n- summary_of [[" in note.body


def tags_of(note: Note) -> list[str]:
    tags = note.meta.get("tags") or []
    return [str(tag) for tag in (tags if isinstance(tags, list) else [tags])]


def topics_of(note: Note) -> list[str]:
    """The topic that a tidy filed it under; or else its tags; or else its folder."""
    if note.kind in LISTS_OF_ENTRIES:
        return [note.title]
    tags = [" ".join(tag.split()).lstrip("#") for given in tags_of(note) for tag in given.split(",")]
    return list(filter(None, tags or [PurePosixPath(note.path).parent.name]))
