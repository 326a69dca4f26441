"""One note, traced back through history. An id alone does not tell it: copies and templates share theirs."""

from ..base.errors import Refused
from ..store import catalog, history, steps
from ..store.kinds import OUR_ID, Kind
from ..store.note import Note
from ..store.redact import Contents, Matcher
from ..store.scope import Viewer
from ..store.steps import NOTES, Step, Version


class NoteHistory:
    def __init__(self, contents: Contents, viewer: Viewer, name: str) -> None:
        self.store, self.viewer, self.cards = contents.store, viewer, catalog.cards(contents.store, None)
        self._past = [(history.place_of(one.id), step) for one in contents.records for step in steps.of(one)]
        self.note, live = self._find(name)
        self.ids = self._lineage() if live else {self.note.id}
        """Its own, and those of the approved versions that it replaced."""
        self.notes = [self.note]
        """Every version of it."""
        self.versions: set[tuple[str, str, str]] = set()
        """Those in history, each as its record's place, its file's name and its text."""
        self.files = frozenset([NOTES + self.note.path] if live else [])
        self._trace(self.note, self.ids)
        for summary in self._summaries() if self.note.tier == "transcript" else ():
            self.files |= {NOTES + summary.path}
            self._trace(summary, {summary.id})

    def _find(self, name: str) -> tuple[Note, bool]:
        """The note, and whether it still has a file."""
        scopes = self.viewer.scopes
        try:
            return catalog.find(self.store, self.viewer, name), True
        except Refused:
            cards = [card for card in self.cards if card.scope in scopes]
            if any(name.casefold() in (card.id.casefold(), card.title.casefold()) for card in cards):
                raise  # it could be several
            ids = {card.id for card in cards}
            for _, step in self._past:
                for note in (version.note for version in step.versions if version.note):
                    # A copy that was deleted shares its id with a note that stands, and goes by its path.
                    gone = note.id not in ids or (step.after is None and name == note.path)
                    if gone and note.scope in scopes and name in (note.id, note.path, note.get("label"), note.title):
                        return note, False
            raise

    def _lineage(self) -> set[str]:
        notes = (version.note for _, step in self._past for version in step.versions if version.note)
        approved = (old for old in (*notes, self.note) if old.status == "approved" and old.scope == self.note.scope)
        replaced = {old.id: old.get("replaces") for old in approved}
        standing = {card.id for card in self.cards if card.status == "approved"}
        ids, current = {self.note.id}, self.note.id
        while (current := replaced.get(current, "")) and current not in ids | standing:
            ids.add(current)
        return ids

    def _summaries(self) -> list[Note]:
        cards = (card for card in self.cards if (card.kind, card.scope) == (Kind.SUMMARY, self.note.scope))
        notes = (self.store.read(card.path) for card in cards)
        return [note for note in notes if note.get("session") == self.note.get("session") != ""]

    def _trace(self, note: Note, ids: set[str]) -> None:
        others = [card for card in self.cards if card.id in ids and NOTES + card.path not in self.files]
        shared = {card.id for card in others}
        is_ours = {(NOTES + card.path, card.id): False for card in others} | {(NOTES + note.path, note.id): True}
        bodies = {note.body}
        for record, step in self._past:
            for version in step.versions:
                if not ((old := version.note) and old.id in ids and Matcher(self.viewer).reaches(old)):
                    continue
                key = (version.name, old.id)
                if step.after and version is step.before and step.after.id == old.id:
                    is_ours[key] = is_ours[step.after.name, old.id]
                elif key not in is_ours:
                    is_ours[key] = old.id != note.id or (old.id not in shared and _was_moved(step, version, note))
                elif not (step.after or old.get("id") or old.body in bodies):
                    is_ours[key] = False  # an earlier note of that name, which was deleted
                if is_ours[key]:
                    self.versions.add((record, version.name, version.snapshot.text))
                    self.notes.append(old)
                    bodies.add(old.body)


def _was_moved(step: Step, version: Version, note: Note) -> bool:
    """Whether a version under a name that history does not lead to is the same note, moved by hand."""
    old = version.note
    if old and old.status == "pending" and OUR_ID.fullmatch(old.id):
        return True  # an approval gives its candidate the name and the date of the block
    same = old is not None and (old.get("created"), old.title) == (note.get("created"), note.title)
    return same and (step.after is not None or note.tier != "note")
