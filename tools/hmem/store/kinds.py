"""What a note is. It is worked out here, once, from the note's header and its place."""

import re
from collections.abc import Callable
from enum import StrEnum

from ..hermes.memory_files import FILE_NAMES

REVIEWED_TIERS = ("system", "reference", "record")
"""These are `pending`, `approved` or `rejected`. The others (note, transcript, archive) are `unreviewed`."""
OUR_ID = re.compile(r"[a-z]+-?[0-9a-f]{10,}(?:-\d+)?")
MOVED_FOLDER, MOVED_SOURCE, SUMMARY_SOURCE = "moved", "tidy", "summary"
QUOTED_SOURCE = "said in "
"""The id of the note that had the words follows it."""
MEMORY_PREFIX = "hermes:"
"""Before the name of one of Hermes's files, where a note would have its path."""


class Kind(StrEnum):
    DOCUMENT = "document"
    """Whatever a person wrote or imported, and whatever the agent wrote at length."""
    BLOCK = "block"
    """Text of a reviewed tier."""
    REMEMBERED = "remembered"
    MEMORY = "memory"
    """One of Hermes's two files, which search and `read` treat as a note."""
    MOVED = "moved"
    """Entries that left those files for room."""
    DROPPED = "dropped"
    """Entries that were removed from them, or replaced."""
    QUOTED = "quoted"
    """A wording that a correction has ended."""
    TRANSCRIPT = "transcript"
    SUMMARY = "summary"


AUTOMATIC_COPIES = (Kind.DROPPED, Kind.QUOTED, Kind.TRANSCRIPT, Kind.SUMMARY)
"""What hmem made unasked, from words that were said or were kept elsewhere."""
CONVERSATIONS = (Kind.TRANSCRIPT, Kind.SUMMARY)
LISTS_OF_ENTRIES = (Kind.MEMORY, Kind.MOVED)


def dropped_from(target: str) -> str:
    return f"dropped from {FILE_NAMES[target]}"


def kind_of(path: str, get: Callable[[str], str]) -> Kind:
    """`get` reads a key of the header. People have a `source` and a `type` of their own, so those need our id."""
    source, tier = get("source"), get("tier")
    if tier in REVIEWED_TIERS:
        return Kind.BLOCK
    if tier == "transcript":
        return Kind.TRANSCRIPT
    if path.startswith(MEMORY_PREFIX):
        return Kind.MEMORY
    # A tidy takes over a note of moved entries that a person began, and gives it no id.
    if source == MOVED_SOURCE and (path.startswith(f"{MOVED_FOLDER}/") or OUR_ID.fullmatch(get("id"))):
        return Kind.MOVED
    if not OUR_ID.fullmatch(get("id")):
        return Kind.DOCUMENT
    if source.startswith(QUOTED_SOURCE):
        return Kind.QUOTED
    by_source = {SUMMARY_SOURCE: Kind.SUMMARY} | dict.fromkeys(map(dropped_from, FILE_NAMES), Kind.DROPPED)
    return by_source.get(source, Kind.REMEMBERED if get("type") == "memory" else Kind.DOCUMENT)
