"""A note as it travels: without what only this machine may say about it."""

import contextlib
import hashlib
import json
import re

from ..base.errors import BadInput
from .kinds import REVIEWED_TIERS
from .note import Note

LOCAL_KEYS = (
    *("scope", "digest", "replaces", "removes", "arrival"),
    *("approved_by", "approved_at", "rejected_by", "rejected_at"),
)
REVIEW_STATES = ("pending", "approved", "rejected", "applied", "unreviewed")
"""On a plain note any other `status`, such as `draft`, is the author's own word and travels."""


def shared(note: Note) -> Note:
    reviewed = note.tier in REVIEWED_TIERS or note.get("status") in REVIEW_STATES
    if not (local := [key for key in note.meta if key in LOCAL_KEYS or (key == "status" and reviewed)]):
        return note
    # Cutting whole lines leaves the others exactly as written, which rewriting the YAML does not.
    header = re.sub(rf"(?m)^(?:{'|'.join(local)}):.*\n(?:[ -].*\n)*", "", note.header)
    with contextlib.suppress(BadInput):
        cut = Note.parse(note.path, f"---\n{header}---\n{note.body}")
        if cut.meta == {key: value for key, value in note.meta.items() if key not in local}:
            return cut
    rewritten = note.with_meta(**dict.fromkeys(local))
    if any(key in rewritten.meta for key in local):
        raise BadInput(
            f"The frontmatter of {note.path} is too intricate to share. Write it as plain `key: value` lines."
        )
    return rewritten


def version(note: Note | None) -> str | None:
    """The same on every machine, whatever the encoding, the line ends or the layout of the frontmatter."""
    if note is None:
        return None
    facts = json.dumps([shared(note).meta, note.text], sort_keys=True)
    # The letter keeps YAML from taking it for a number.
    return "v" + hashlib.sha256(facts.encode()).hexdigest()[:16]
