"""Erasing a note for good. Unlike every other change, it leaves nothing to undo it with.

The note goes with its earlier versions, and so do our own copies of its text: in Hermes's memory, in what tidy moved
out of it, and in transcripts, summaries and dropped entries. A note that somebody wrote is never changed, only named.
"""

from dataclasses import dataclass
from typing import Any

from ..base.errors import Refused
from ..hermes import memory_files
from ..store import erased, phrases
from ..store.change import changing
from ..store.folder import Store
from ..store.history import HOST_FILES
from ..store.kinds import AUTOMATIC_COPIES, CONVERSATIONS, OUR_ID, Kind
from ..store.note import Note
from ..store.phrases import Phrases, Words
from ..store.redact import Contents, Matcher, redact
from ..store.rewriting import Rewrite
from ..store.scope import SHARED, Viewer
from ..store.steps import NOTES, as_note
from ..text import sentences
from . import remaining
from .note_history import NoteHistory

SHORTEST = 8
"""Shorter text would be found inside unrelated notes."""
LONGEST_QUOTED = 20_000
BEYOND_REACH = "Hermes's saved sessions, your backups and the source of an import may still hold the text."


@dataclass
class Erasure:
    note: Note
    ids: set[str]
    """The note's, and those of the versions that it replaced."""
    files: dict[str, bytes | None]
    """Each file's content afterwards, or None if it goes."""
    still_in: list[str]
    """Every place that holds some of its text afterwards, or that could not be looked into."""

    def as_json(self) -> dict[str, Any]:
        return {
            "id": self.note.id,
            "versions": len(self.ids),
            "removed": [name for name, data in self.files.items() if data is None],
            "blanked": [name for name, data in self.files.items() if data is not None],
            "still_in": self.still_in,
        }


def plan(store: Store, viewer: Viewer, name: str) -> Erasure:
    """What `erase` would do. Writes nothing."""
    return _Copies(Contents.read(store), viewer, name).planned()[0]


def erase(store: Store, viewer: Viewer, name: str, *, by: str) -> Erasure:
    with changing(store, "erase", audience=viewer.audience, host=viewer.is_owner):
        copies = _Copies(Contents.read(store), viewer, name)
        (erasure, rewrite), note = copies.planned(), copies.trail.note
        session = note.get("session") if copies.is_talk else ""
        gone = copies.pieces if copies.is_talk else {*copies.leftovers, copies.whole}
        marks = erased.marks_of(store.home, viewer.audience, gone, session)
        remaining.finish(store, rewrite, [marks], erasure.still_in)
        named = note.id if OUR_ID.fullmatch(note.get("id")) else "a note"
        rewrite.commit("erase", f"Erased {named} for good", by, viewer.audience)
    return erasure


class _Copies(Matcher):
    def __init__(self, contents: Contents, viewer: Viewer, name: str) -> None:
        super().__init__(viewer)
        self.contents = contents
        self.trail = trail = NoteHistory(contents, viewer, name)
        note = trail.note
        if not viewer.may_change(note.scope):
            raise Refused("Only the owner of this Hermes profile can erase a shared note.")
        # What was said in a conversation may also have been kept on purpose, or be said in another.
        self.is_talk = note.kind in CONVERSATIONS
        self.pieces = {piece for version in trail.notes for piece in _pieces(version)}
        has_twin = any(card.id == note.id and NOTES + card.path not in trail.files for card in trail.cards)
        is_quotable = SHORTEST <= len(note.text) <= LONGEST_QUOTED and not (self.is_talk or has_twin)
        self.whole = phrases.words(note.text) if is_quotable else ()
        self._any = Phrases.of([*self.pieces, self.whole])
        self.leftovers = set() if self.is_talk else self.pieces - self._held_elsewhere()

    def planned(self) -> tuple[Erasure, Rewrite]:
        rewrite = redact(self.contents, self).rewrite
        files = {name: data for name, data in rewrite.files.items() if not name.startswith("state/")}
        still_in = remaining.places(self.contents, rewrite, self, self.concerns)
        return Erasure(self.trail.note, self.trail.ids, files, still_in), rewrite

    def concerns(self, text: str) -> bool:
        return any(self._any.found(text))

    def body(self, text: str, note: Note | None, place: str) -> str:
        is_copy = note is not None and note.kind in AUTOMATIC_COPIES
        if not (is_copy or note is None or note.kind == Kind.MOVED):
            return text
        # Memory that shares a sentence with the note says it in its own right. Its past does not.
        is_own = not is_copy and place.startswith((NOTES, "memories/"))
        return self._without(text, {self.whole} if is_own else {self.whole, *self.leftovers})

    def is_gone(self, name: str, text: str, place: str) -> bool:
        return name in self.trail.files if place == name else (place, name, text) in self.trail.versions

    def _without(self, text: str, unwanted: set[Words]) -> str:
        """A telling phrase goes wherever it stands, and a short one where it stands alone."""
        found = {place: phrase for place, key in self._any.found(text) if (phrase := (*key.split(),)) in unwanted}
        whole = [at for at in phrases.alone(text) if phrases.words(text[slice(*at)]) in unwanted] if found else []
        return phrases.blanked(text, [*whole, *(at for at, phrase in found.items() if phrases.is_telling(phrase))])

    def _held_elsewhere(self) -> set[Words]:
        held: set[Words] = set()
        for name, data in self.contents.files.items():
            if name in self.trail.files or not self.concerns(text := data.text):
                continue
            note = as_note(name, text)
            if note and (note.kind in AUTOMATIC_COPIES or not (self.reaches(note) or note.scope == SHARED)):
                continue
            if name in HOST_FILES or (note and note.kind == Kind.MOVED):
                entries = [note.body] if note else memory_files.parse(text)
                text = "\n\n".join(self._without(entry, {self.whole}) for entry in entries)
            held |= {tuple(key.split()) for _, key in self._any.found(text)}
        return held


def _pieces(note: Note) -> list[Words]:
    """Its sentences, but for those too short to be known again. A heading counts only if it says something."""
    spans = sentences.split(phrases.searchable(note.body).replace("```", "---"))
    texts = ((span.text, span.text[found[0][0] :]) for span in spans if (found := phrases.clauses_of(span.text)))
    return [
        phrases.words(text)
        for line, text in texts
        if phrases.is_telling(phrases.words(text)) or (len(text) >= SHORTEST and not line.startswith("#"))
    ]
