"""Erasing a note for good: the one change that leaves nothing to undo it with.

The note goes, with its earlier versions. Where its whole text stands in another of the viewer's notes, or in
Hermes's two files, it is blanked there. History also loses each of its sentences that no remaining file holds.
"""

import contextlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from ..base import clock
from ..base.decoding import verbatim
from ..base.errors import BadInput, Refused
from ..base.files import TEMPORARY, write_atomic
from ..host import memory_files
from ..text import sentences
from . import catalog, database, history
from .change import changing, content
from .folder import Store
from .history import HOST_FILES, Record
from .note import Note
from .scope import Viewer
from .snapshot import Snapshot

BLANK = "[erased]"
SHORTEST = 8
"""Shorter text would be found inside unrelated notes."""
LONGEST_QUOTED = 20_000
BEYOND_REACH = "Hermes's saved sessions, your backups and the source of an import may still hold the text."


@dataclass
class Erasure:
    note: Note
    ids: set[str]
    """The note's, and those of the versions that it replaced."""
    spared: set[str]
    files: dict[str, str | None] = field(default_factory=dict)
    """Each file's text afterwards, or None if it goes."""
    still_in: list[str] = field(default_factory=list)
    """Files that hold some of its sentences among their own, and stay as they are."""
    leftovers: list[str] = field(default_factory=list)
    whole: re.Pattern[str] | None = None

    def blanked(self, name: str, text: str) -> str:
        result = self.whole.sub(BLANK, text) if self.whole else text
        for piece in self.leftovers:
            result = result.replace(piece, BLANK)
        if name in HOST_FILES and result != text:
            return memory_files.join(entry for entry in memory_files.parse(result) if entry.strip(".。") != BLANK)
        return result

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
    past = list(_past_notes(store, viewer))
    note, live = _find(store, viewer, name, past)
    if not viewer.may_change(note.scope):
        raise Refused("Only the owner of this Hermes profile can erase a shared note.")
    # Erasing a draft or an old version must not gut the block that stands.
    spared = {old.id for old in past if note.id in _lineage(old, past)} | {note.get("replaces")}
    erasure = Erasure(note, _lineage(note, past) if live else {note.id}, spared, whole=_pattern(note.text))
    versions = [note, *(old for old in past if old.id in erasure.ids)]
    remaining = {}
    for file, note_id, text in _live_files(store, viewer):
        if note_id in erasure.ids:
            erasure.files[file] = None
            continue
        remaining[file] = text if note_id and note_id in spared else erasure.blanked(file, text)
        if remaining[file] != text:
            erasure.files[file] = remaining[file]
    pieces = {span.text for version in versions for span in sentences.split(version.text)}
    pieces = {piece for piece in pieces if len(piece) >= SHORTEST and not piece.startswith("#")}
    held = {file: {piece for piece in pieces if piece in text} for file, text in remaining.items()}
    erasure.still_in = [file for file, found in held.items() if found]
    erasure.leftovers = sorted(pieces.difference(*held.values()), key=len, reverse=True)
    return erasure


def erase(store: Store, viewer: Viewer, name: str, *, by: str) -> Erasure:
    """The note itself goes last, so that an erasure that was cut short can be run again."""
    with changing(store, "erase", audience=viewer.audience, host=viewer.is_owner):
        erasure = plan(store, viewer, name)
        for record in history.newest_first(store):
            if (cleaned := _cleaned_record(erasure, record, viewer)) != record:
                history.save(history.path_of(store, record.id), cleaned)
        if viewer.is_owner:
            _clean_seen(store, erasure)
        for folder in (history.folder(store), store.folder):
            for leftover in folder.rglob(f".*{TEMPORARY}"):
                leftover.unlink(missing_ok=True)
        for file, text in sorted(erasure.files.items(), key=lambda item: item[1] is None):
            path = history.file_of(store, file)
            path.unlink() if text is None else write_atomic(path, text.encode())
        database.discard(store)
        summary = f"Erased {erasure.note.get('id', 'a note')} for good"
        record = Record(history.next_id(store), clock.stamp(), "erase", summary, [], by, viewer.audience)
        history.save(history.path_of(store, record.id), record)
    return erasure


def _find(store: Store, viewer: Viewer, name: str, past: list[Note]) -> tuple[Note, bool]:
    """The note, and whether it still has a file."""
    try:
        return catalog.find(store, viewer, name), True
    except Refused:
        present = {card.id for card in catalog.cards(store, viewer)}
        gone = [note for note in past if note.id not in present]
        if found := [note for note in gone if name in (note.id, note.path, note.get("label"), note.title)]:
            return found[0], False
        raise


def _as_note(name: str, snapshot: Snapshot | None) -> Note | None:
    if snapshot and name.startswith("notes/"):
        with contextlib.suppress(BadInput):
            return Note.parse(name.removeprefix("notes/"), snapshot.readable)
    return None


def _past_notes(store: Store, viewer: Viewer) -> Iterator[Note]:
    for record in history.newest_first(store):
        for file in record.files:
            for side in (file.after, file.before):
                if (note := _as_note(file.name, side)) and note.scope in viewer.scopes:
                    yield note


def _lineage(note: Note, past: list[Note]) -> set[str]:
    replaced = {old.id: old.get("replaces") for old in (*past, note) if old.status == "approved"}
    ids, current = {note.id}, note.id
    while (current := replaced.get(current, "")) and current not in ids:
        ids.add(current)
    return ids


def _pattern(text: str) -> re.Pattern[str] | None:
    """The text however it was wrapped, quoted or capitalised, but not as part of a longer word."""
    text = text.rstrip(".。")
    if not SHORTEST <= len(text) <= LONGEST_QUOTED:
        return None
    words = r"[\s>]+".join(map(re.escape, text.split()))
    return re.compile(rf"(?<![A-Za-z0-9]){words}(?![A-Za-z0-9])", re.IGNORECASE)


def _live_files(store: Store, viewer: Viewer) -> Iterator[tuple[str, str, str]]:
    """The name, note id and text of each file that the viewer may change."""
    named = {f"notes/{card.path}": card.id for card in catalog.cards(store, viewer) if viewer.may_change(card.scope)}
    if viewer.is_owner and store.project is None:
        named |= dict.fromkeys(HOST_FILES, "")
    for name, note_id in named.items():
        if (data := content(store, name)) is not None:
            yield name, note_id, verbatim(data).text


def _cleaned_record(erasure: Erasure, record: Record, viewer: Viewer) -> Record:
    names: set[str] = set()

    def cleaned(name: str, snapshot: Snapshot | None) -> Snapshot | None:
        note = _as_note(name, snapshot)
        if note and note.id in erasure.ids and note.scope in viewer.scopes:
            names.update((note.path, note.title))
            return None
        if (
            not snapshot
            or (note and note.id in erasure.spared)
            or not (viewer.may_change(note.scope) if note else viewer.is_owner)
        ):
            return snapshot
        text = erasure.blanked(name, snapshot.readable)
        return snapshot if text == snapshot.readable else Snapshot(text)

    files = [replace(f, before=cleaned(f.name, f.before), after=cleaned(f.name, f.after)) for f in record.files]
    summary = record.summary
    if record.audience == viewer.audience:
        for name in sorted(names, key=len, reverse=True):
            summary = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", BLANK, summary)
        summary = erasure.blanked("", summary)
    return replace(record, summary=summary, files=[file for file in files if file.before or file.after])


def _clean_seen(store: Store, erasure: Erasure) -> None:
    """Otherwise the next look at Hermes's files would record the text as an entry that was dropped."""
    path = history.folder(store) / "seen.json"
    try:
        seen = {name: erasure.blanked(name, text) for name, text in json.loads(path.read_bytes()).items()}
    except (FileNotFoundError, ValueError, TypeError, AttributeError):
        path.unlink(missing_ok=True)
    else:
        write_atomic(path, json.dumps(seen, ensure_ascii=False, indent=1).encode())
