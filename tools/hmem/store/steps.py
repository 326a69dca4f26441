"""A record read as what happened to each note: made, changed, moved or removed."""

import contextlib
import hashlib
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

from ..base import yamlio
from ..base.errors import BadInput
from . import excerpts
from .history import Record, Touched
from .note import Note
from .scope import Viewer
from .snapshot import Snapshot

NOTES = "notes/"
DIGEST = "sha256"


@dataclass(frozen=True)
class Version:
    name: str
    snapshot: Snapshot

    @cached_property
    def note(self) -> Note | None:
        """None for any other file. Of an excerpt, the body has only its runs."""
        return as_note(self.name, self.snapshot.readable)

    @property
    def id(self) -> str | None:
        return self.note.id if self.note else None


@dataclass(frozen=True)
class Step:
    before: Version | None
    after: Version | None
    places: list[int] | None = None
    """Set if the two are excerpts."""

    @property
    def versions(self) -> list[Version]:
        return [version for version in (self.after, self.before) if version]

    @property
    def is_move(self) -> bool:
        return bool(self.before and self.after and self.before.name != self.after.name)


def as_note(name: str, text: str) -> Note | None:
    if name.startswith(NOTES):
        with contextlib.suppress(BadInput):
            return Note.parse(name.removeprefix(NOTES), text, loosely=True)
    return None


def digest(note: Note, data: bytes) -> Snapshot:
    """Stands in history for a note that an import made. It is enough to find the note and see that it is unedited."""
    header = yamlio.dump({"id": note.id, "scope": note.scope, DIGEST: hashlib.sha256(data).hexdigest()})
    return Snapshot(f"---\n{header}---\n")


def of(record: Record) -> list[Step]:
    """A file that went and one that came are one step if they alone have their id."""
    steps = [Step(_version(file, file.before), _version(file, file.after), file.places) for file in record.files]
    if not (gone := _by_id([step.before for step in steps if step.before and not step.after])):
        return steps
    came = _by_id([step.after for step in steps if step.after and not step.before])
    moved = {version.name for name in gone.keys() & came.keys() for version in (gone[name], came[name])}
    return [
        replace(step, before=gone[step.after.id]) if step.after and step.after.name in moved else step
        for step in steps
        if step.after or not (step.before and step.before.name in moved)
    ]


def compact(record: Record) -> Record:
    """With excerpts for each long note that was only edited or moved."""
    files = {file.name: file for file in record.files}
    for step in of(record):
        old, new = step.before, step.after
        if old and new and (cut := excerpts.cut(old.snapshot, new.snapshot)) and old.id and old.id == new.id:
            before, after, places = cut
            files[old.name] = replace(files[old.name], before=before, places=places)
            files[new.name] = replace(files[new.name], after=after, places=places)
    return replace(record, files=list(files.values()))


def seen_by(record: Record, viewer: Viewer) -> Record | None:
    """The record without the notes of other workspaces. None if it is theirs alone, or another audience's."""
    if record.audience != viewer.audience:
        return None
    files = [file for file in record.files if not _is_elsewhere(file, viewer)]
    # An import may fill many workspaces from outside them all, and its summary names no note.
    return replace(record, files=files) if files or not record.files or record.kind == "import" else None


def _is_elsewhere(file: Touched, viewer: Viewer) -> bool:
    prefix = Viewer(viewer.audience, "").local_scope
    suspects = [Version(file.name, side).note for side in (file.before, file.after) if side and prefix in side.text]
    return any(note and note.scope.startswith(prefix) and note.scope not in viewer.scopes for note in suspects)


def _version(file: Touched, side: Snapshot | None) -> Version | None:
    return Version(file.name, side) if side else None


def _by_id(versions: list[Version]) -> dict[str | None, Version]:
    counts = Counter(version.id for version in versions)
    return {version.id: version for version in versions if version.id and counts[version.id] == 1}
