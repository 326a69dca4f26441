"""Erasing a note for good. Unlike every other change, it leaves nothing to undo it with.

The note goes with its earlier versions, and so do our own copies of its text: in Hermes's memory, in what tidy moved
out of it, and in transcripts, summaries and dropped entries. A note that somebody wrote is never changed, only named.
"""

import re
from dataclasses import dataclass, field
from typing import Any

from ..base.decoding import verbatim
from ..base.errors import Refused
from ..hermes import memory_files
from . import erased, phrases
from .change import changing
from .folder import Store
from .history import Record, Touched
from .kinds import AUTOMATIC_COPIES, CONVERSATIONS, OUR_ID, Kind
from .note import Note
from .note_history import NoteHistory
from .phrases import BLANK, Phrases, Words
from .scope import Viewer
from .scrubbing import Scrubber
from .snapshot import Snapshot
from .steps import NOTES
from .stored_text import StoredText

SHORTEST = 8
"""Shorter text would be found inside unrelated notes."""
LONGEST_QUOTED = 20_000
BEYOND_REACH = "Hermes's saved sessions, your backups and the source of an import may still hold the text."


@dataclass
class Erasure:
    note: Note
    ids: set[str]
    """The note's, and those of the versions that it replaced."""
    files: dict[str, str | None] = field(default_factory=dict)
    """Each file's text afterwards, or None if it goes."""
    still_in: list[str] = field(default_factory=list)
    """Every place that holds some of its text afterwards, or that could not be looked into."""

    def as_json(self) -> dict[str, Any]:
        return {
            "id": self.note.id,
            "versions": len(self.ids),
            "removed": [name for name, text in self.files.items() if text is None],
            "blanked": [name for name, text in self.files.items() if text is not None],
            "still_in": self.still_in,
        }


def plan(store: Store, viewer: Viewer, name: str) -> Erasure:
    """What `erase` would do. Writes nothing."""
    return _Eraser(StoredText(store, viewer), name).plan()


def erase(store: Store, viewer: Viewer, name: str, *, by: str) -> Erasure:
    with changing(store, "erase", audience=viewer.audience, host=viewer.is_owner):
        eraser = _Eraser(StoredText(store, viewer), name)
        erasure = eraser.plan()
        named = erasure.note.id if OUR_ID.fullmatch(erasure.note.get("id")) else "a note"
        eraser.commit("erase", f"Erased {named} for good", by, eraser.marks())
    return erasure


class _Eraser(Scrubber):
    def __init__(self, stored: StoredText, name: str) -> None:
        super().__init__(stored)
        self.trail = trail = NoteHistory(stored, name)
        note = trail.note
        if not stored.viewer.may_change(note.scope):
            raise Refused("Only the owner of this Hermes profile can erase a shared note.")
        # What was said in a conversation may also have been kept on purpose, or be said in another.
        self.is_talk = note.kind in CONVERSATIONS
        self.pieces = Phrases(piece for version in trail.notes for piece in _pieces(version))
        has_twin = any(card.id == note.id and NOTES + card.path not in trail.files for card in stored.cards)
        self.text = "" if self.is_talk or has_twin or len(note.text) < SHORTEST else note.text
        self.whole = _pattern(self.text)
        self.leftovers = Phrases(() if self.is_talk else self.pieces.all - self._held_elsewhere())

    def plan(self) -> Erasure:
        self.scrub(self.trail.files)
        changed = {name: data for name, data in self.rewrite.files.items() if not name.startswith("state/")}
        still_in = self.stored.remaining(self.rewrite, lambda text: bool(self.pieces.within(text)))
        return Erasure(
            self.trail.note,
            self.trail.ids,
            {name: None if data is None else verbatim(data).text for name, data in changed.items()},
            [*still_in, *self.stored.unread()],
        )

    def marks(self) -> bytes:
        gone = self.pieces.all if self.is_talk else {*self.leftovers.all, phrases.words(self.text[:LONGEST_QUOTED])}
        telling = set(filter(phrases.is_telling, gone))
        session = self.trail.note.get("session") if self.is_talk else ""
        return erased.with_marks(self.stored.store, self.stored.viewer.audience, telling, gone - telling, session)

    def concerns(self, text: str) -> bool:
        return bool(self.pieces.within(text) or (self.whole and self.whole.search(text)))

    def body(self, text: str, note: Note | None, place: str) -> str:
        is_copy = note is not None and note.kind in AUTOMATIC_COPIES
        if not (is_copy or note is None or note.kind == Kind.MOVED):
            return text
        text = self._without_whole(text)
        # Memory that shares a sentence with the note says it in its own right. Its past does not.
        if is_copy or not place.startswith((NOTES, "memories/")):
            text = phrases.blanked(text, self.leftovers.places(text))
        return text

    def is_gone(self, record: Record, file: Touched, side: Snapshot) -> bool:
        return (record.id, file.name, side.text) in self.trail.versions

    def _without_whole(self, text: str) -> str:
        if self.text and text.strip().casefold() == self.text.casefold():
            return text.replace(text.strip(), BLANK)
        return self.whole.sub(BLANK, text) if self.whole else text

    def _held_elsewhere(self) -> set[Words]:
        held: set[Words] = set()
        for file in self.stored.files:
            card, text = file.card, file.decoded.text
            if file.name in self.trail.files or (card and card.kind in AUTOMATIC_COPIES):
                continue
            if not (found := self.pieces.within(text)):
                continue
            if not card:
                found = self.pieces.within("\n\n".join(map(self._without_whole, memory_files.parse(text))))
            elif card.kind == Kind.MOVED:
                found = self.pieces.within(self._without_whole(Note.parse(card.path, text, loosely=True).body))
            held |= found
        return held


def _pieces(note: Note) -> list[Words]:
    """Its sentences, but for those too short to be known again. A heading counts only if it says something."""
    text = phrases.TURN_HEADING.sub("", note.body) if note.tier == "transcript" else note.body
    pieces = []
    for start, end in phrases.passages(text):
        piece = phrases.words(text[start:end].replace(BLANK, ""))
        is_heading = text[text.rfind("\n", 0, start) + 1] == "#"
        if phrases.is_telling(piece) or (end - start >= SHORTEST and not is_heading):
            pieces.append(piece)
    return pieces


def _pattern(text: str) -> re.Pattern[str] | None:
    """The text however it was wrapped, quoted or capitalised, but not as part of a longer word."""
    text = text.rstrip(".。")
    if len(text) > LONGEST_QUOTED or not phrases.is_telling(phrases.words(text)):
        return None
    words = r"[\s>]+".join(map(re.escape, text.split()))
    return re.compile(rf"(?<![A-Za-z0-9]){words}(?![A-Za-z0-9])", re.IGNORECASE)
