"""What the index keeps about a note as a whole, beyond its header: its own date, standing, kind and topics."""

import re
from datetime import datetime
from pathlib import PurePosixPath

from ..base import clock
from ..store.kinds import CONVERSATIONS, LISTS_OF_ENTRIES, Kind
from ..store.note import Note

FACT, DOCUMENT, CONVERSATION, SUMMARY = "fact", "document", "conversation", "summary"
RETIRED, WITHDRAWN, ARCHIVED, EXPIRED = "retired", "withdrawn", "archived", "expired"
ENDED = (RETIRED, WITHDRAWN, ARCHIVED, EXPIRED)
EARLIER = "earlier"
"""The status of a turn that gives a fact which has since ended."""
TIER_BONUS = {"system": 2.0, "reference": 2.0, "record": 2.0, "note": 1.5, "archive": -2.0, "transcript": 0.0}
EXPLICIT_BONUS, PENDING_BONUS = 1.5, -0.75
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


def status_of(note: Note) -> str:
    if note.kind == Kind.REMEMBERED and note.tier == "note" and "" < note.get("until") < clock.today():
        return EXPIRED
    if note.tier != "archive" or note.status != "unreviewed":
        return note.status
    return RETIRED if note.get(RETIRED) else WITHDRAWN if note.kind == Kind.DROPPED else ARCHIVED


def standing_of(note: Note) -> float:
    """What it adds to the score of each of its passages."""
    bonuses = ((EXPLICIT_BONUS, note.get("priority") == "explicit"), (PENDING_BONUS, note.status == "pending"))
    return TIER_BONUS.get(note.tier, TIER_BONUS["note"]) + sum(bonus for bonus, applies in bonuses if applies)


def kind_of(note: Note) -> str:
    """As ranking and `recent` tell them apart."""
    if note.kind in CONVERSATIONS:
        return SUMMARY if note.kind == Kind.SUMMARY else CONVERSATION
    return DOCUMENT if note.kind == Kind.DOCUMENT or note.tier == "reference" else FACT


def is_echo(note: Note) -> bool:
    """A summary whose sentences are in a transcript too. Each conversation adds one, questions and all."""
    return note.kind == Kind.SUMMARY and "\n- summary_of [[" in note.body


def topics_of(note: Note) -> list[str]:
    """The topic that a tidy filed it under; or else its topic and tags; or else its folder."""
    if note.kind in LISTS_OF_ENTRIES:
        return [note.title]
    tags = [" ".join(tag.split()).lstrip("#") for given in note.listed("tags") for tag in given.split(",")]
    tags = note.listed("topic") + tags
    return list(filter(None, tags or [PurePosixPath(note.path).parent.name]))
