"""A newer fact replaces an older one, which is retired: it stays in the store, marked, and is never recalled.

A remembered fact is a note of its own, and that note is retired. A fact inside a document or a transcript is left
where it is, and a retired copy of its words marks it.
"""

import hashlib
import re
from typing import NamedTuple

from ..base import clock
from ..base.errors import Refused
from ..notes import markup
from ..notes.operations import ChangedNote, Notebook
from ..recall import outdated, passages, search, traits, transcripts
from ..recall.passages import Passage
from ..store import catalog, workspaces
from ..store.change import Change, changing
from ..store.credentials import Credentials
from ..store.kinds import QUOTED_SOURCE, REVIEWED_TIERS, Kind
from ..store.note import Note, title_of
from ..text import sentences

LONGEST_FACT = 200
"""Of a longer passage, only the sentence most like the correction is retired."""
_NAME = re.compile(r"(.+?)(?:#([0-9a-f]{6}))?", re.DOTALL)


class Old(NamedTuple):
    note: Note
    text: str
    time: str


def name_of(note_id: str, text: str, *, alone: bool) -> str:
    """What `replaces` takes: a note's id, and a mark for the fact unless it is `alone` in its note."""
    return note_id if alone else f"{note_id}#{hashlib.sha256(text.encode('utf-8', 'replace')).hexdigest()[:6]}"


def find(notebook: Notebook, name: str, correction: str) -> Old:
    note, found = _named(notebook, name.strip(), correction)
    if note.kind in (Kind.MEMORY, Kind.DROPPED):
        raise Refused(f"{name} is an entry of Hermes's own memory, or was. Correct it with the memory tool.")
    if not notebook.viewer.may_change(note.scope):
        raise Refused("Only the owner of this Hermes profile can correct a shared fact.")
    if note.tier in REVIEWED_TIERS and note.status != "approved":
        raise Refused(f"{name} is {note.status}, so it is not in effect and needs no correction.")
    text = found.text
    if len(text) > LONGEST_FACT and not _is_remembered(note):
        text = max(sentences.texts(text), key=lambda part: _shared(part, correction))
    if " ".join(text.split()) == " ".join(correction.split()):
        raise Refused(f"{name} already says that. Give the id of the fact that is now wrong.")
    return Old(note, text, found.time or traits.date_of(note, ""))


def amended(old: Old, correction: str) -> str:
    """An approved text as it is to read. The rest of a block stays."""
    return old.note.text.replace(old.text, correction, 1) if old.text in old.note.text else correction


def correct(notebook: Notebook, old: Old, title: str, text: str, source: str, *, widen: bool) -> ChangedNote:
    """One change, so one undo. The new fact has the old one's scope, or with `widen` at least the whole audience."""
    store, viewer = notebook.store, notebook.viewer
    scope = viewer.audience if widen and "workspace:" in old.note.scope else old.note.scope
    folder = f"{viewer.folder}/{store.settings.remember_folder}".strip("/")
    with changing(store, "remember", f"Corrected {old.note.id}", audience=viewer.audience) as change:
        cards = (card for card in catalog.cards(store, viewer) if viewer.may_change(card.scope))
        twins = [store.read(card.path) for card in cards if card.title == title]
        if twin := next((note for note in twins if note.text == text), None):
            # It was remembered first, and the look-alikes then showed what it replaces.
            new = twin.with_meta(replaces=old.note.id, scope=max(twin.scope, scope, key=_reach))
        else:
            path = change.free_path(folder, title)
            keys = {"type": "memory", "scope": scope, "permalink": markup.permalink(path), "replaces": old.note.id}
            new = Note.new(path, title, text, source=source, **keys)
        change.write(new)
        _retire(change, old, new, folder)
    workspaces.record(store.home, viewer)
    return {**notebook.changed(new, change), "retired": old.text}


def _retire(change: Change, old: Old, new: Note, folder: str) -> None:
    marks = {"tier": "archive", outdated.RETIRED: clock.stamp(), "replaced_by": new.id}
    if not _is_remembered(old.note):
        title = f"Retired: {title_of(old.text)}"
        keys = {"type": "memory", "scope": old.note.scope, "date": old.time or None, **marks}
        copy = Note.new(change.free_path(folder, title), title, old.text, source=QUOTED_SOURCE + old.note.id, **keys)
        change.write(copy)
    elif not (note := change.store.read(old.note.path)).get(outdated.RETIRED):
        change.write(note.with_meta(**marks))
    elif (successor := note.get("replaced_by")) != new.id:
        raise Refused(f"{note.id} was already replaced by {successor}. Give that id, if it is now wrong too.")


def _named(notebook: Notebook, name: str, correction: str) -> tuple[Note, Passage]:
    store, viewer = notebook.store, notebook.viewer
    wanted, mark = match.groups() if (match := _NAME.fullmatch(name)) else (name, None)
    if len(paths := search.holding_turn(store, viewer, wanted)) > 1:
        raise Refused(f"Several conversations have a turn {wanted}. Remember the new fact without replacing it.")
    note = store.read(paths[0]) if paths else catalog.find(store, viewer, wanted, or_memory=True)
    if _is_remembered(note):
        return note, Passage(Credentials(store.home).mask(note.text))
    every = [one for one in passages.split(note, Credentials(store.home)) if not paths or one.turn == wanted]
    every.sort(key=lambda one: _shared(one.text, correction), reverse=True)
    chosen = [one for one in every if not mark or name_of(wanted, one.text, alone=False) == name]
    if chosen and (mark or paths or len(every) == 1):
        return note, chosen[0]
    if note.tier == transcripts.TIER:
        raise Refused(f"{name} is a whole conversation. Give the id of the turn, as search shows it.")
    choices = "; ".join(f"{name_of(note.id, one.text, alone=False)} ({title_of(one.text)})" for one in every[:3])
    raise Refused(f"{name} does not name one fact of {note.path}. Give one such as: {choices}.")


def _is_remembered(note: Note) -> bool:
    return note.kind in (Kind.REMEMBERED, Kind.QUOTED)


def _shared(text: str, other: str) -> int:
    return len(outdated.stems(text) & outdated.stems(other))


def _reach(scope: str) -> tuple[bool, bool]:
    return "workspace:" not in scope, scope == "shared"
