"""A note as it travels: without what only this machine may say about it."""

import hashlib
import json

from ..note import REVIEWED_TIERS, Note

LOCAL_KEYS = (
    *("scope", "digest", "replaces", "removes", "arrival"),
    *("approved_by", "approved_at", "rejected_by", "rejected_at"),
)
REVIEW_STATES = ("pending", "approved", "rejected", "applied", "unreviewed")
"""Any other `status`, such as `draft`, is the author's own word and travels."""


def shared(note: Note) -> Note:
    return note.with_meta(**dict.fromkeys(local)) if (local := _local_keys(note)) else note


def version(note: Note | None) -> str | None:
    """The same on every machine, whatever the encoding, the line ends or the layout of the frontmatter."""
    if note is None:
        return None
    local = _local_keys(note)
    facts = [sorted((key, value) for key, value in note.meta.items() if key not in local), note.text]
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:16]


def _local_keys(note: Note) -> list[str]:
    keys = [key for key in LOCAL_KEYS if key in note.meta]
    reviewed = note.tier in REVIEWED_TIERS and "status" in note.meta
    return [*keys, "status"] if reviewed or note.get("status") in REVIEW_STATES else keys
