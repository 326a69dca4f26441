"""A correction rewrites a fact where it stands. The old wording ends, and only search finds its marked copy."""

import re
from dataclasses import replace
from typing import NamedTuple

from ..base import clock
from ..base.errors import Refused
from ..hermes import memory_files, program
from ..hermes.home import Home
from ..notes import review
from ..notes.operations import ChangedNote, Notebook
from ..recall import passages, search, transcripts, wording
from ..store import catalog, dropped, facts, in_prompt, moved
from ..store.change import Change
from ..store.credentials import WAY_OUT
from ..store.kinds import LISTS_OF_ENTRIES, REVIEWED_TIERS, Kind
from ..store.note import Note, title_of
from ..text import sentences
from . import remembered
from .judgement import Judgement

ALL = ":all"
"""After an id, it says that nothing of the old text holds."""
_NAME = re.compile(rf"(.+?)(?:#([0-9a-f]{{6}}))?({ALL})?", re.DOTALL)
_MARKER = re.compile(r"(?:[-*+>]|\d+[.)]) +(?:\[[^\]\n]{1,30}\] +)?")


class Old(NamedTuple):
    note: Note
    text: str
    turn: str = ""


def statements(note: Note) -> list[str]:
    """What a correction can replace in the note: an entry, a remembered fact, or a sentence of a document."""
    if note.kind == Kind.MEMORY:
        return [entry for entry in memory_files.parse(note.text) if not memory_files.is_index(entry)]
    if note.kind == Kind.MOVED:
        return [item.text for item in moved.items(note.body)]
    if note.kind == Kind.REMEMBERED or note.tier == "record":
        return [note.text]
    return [_unmarked(one) for one in sentences.texts(note.body) if not one.startswith("#")]


def name_of(note: Note, text: str) -> str:
    """What `replaces` takes: a note's id, and a mark for the fact unless it is all of the note."""
    return note.id if text == note.text and note.kind not in LISTS_OF_ENTRIES else passages.entry_id(note, text)


def find(notebook: Notebook, name: str, correction: str) -> Old:
    """Refuses if the correction would take more with it than it replaces."""
    wanted, mark, is_whole = match.groups() if (match := _NAME.fullmatch(name.strip())) else (name, None, None)
    old = _named(notebook, wanted, mark, correction)
    if " ".join(old.text.split()) == " ".join(correction.split()):
        raise Refused(f"{name} already says that. Give the id of the fact that is now wrong.")
    if not (is_whole or old.turn):
        check_whole(notebook, old, correction, f"give {name.strip()}{ALL} as the id")
    return old


def check_whole(notebook: Notebook, old: Old, correction: str, way_out: str) -> None:
    if wording.says_less(old.text, correction):
        raise Refused(
            f"Nothing has changed: the old text says more than the new one replaces: {notebook.masked(old.text)!r}. "
            f"Send all of it with only the wrong part changed. If none of the rest holds, {way_out}."
        )


def correct(notebook: Notebook, old: Old, text: str, said: Judgement, source: str, *, widen: bool) -> ChangedNote:
    """One change, so one undo. With no text, the fact only ends. With `widen`, it leaves its workspace."""
    store, note = notebook.store, old.note
    _check_changeable(notebook, old)
    if note.status == "approved":
        amended = _edited(note, old.text, text).text
        return notebook.proposed(review.capture(store, notebook.viewer, amended, source=source, replaces=note))
    with notebook.changing("remember", f"Corrected {note.id}", host=note.kind == Kind.MEMORY) as change:
        if change.credentials.sure("\n".join([text, said.topic, *said.cues])):
            raise Refused(f"The text holds a secret value. {WAY_OUT}")
        now = in_prompt.named(store, note.id) if note.kind == Kind.MEMORY else store.read(note.path)
        if now != note and not old.turn:
            raise Refused(f"{note.id} has just changed. Look at it again.")
        # The new fact may have been saved first, and the answer then showed what it replaces.
        twin = remembered.twin(notebook, text)
        if twin and twin.path != note.path and not notebook.needs_approval:
            change.remove(twin.path)
            said = remembered.laid_over(said, twin)
        new = _rewrite(change, notebook, old, text, said, source, widen=widen)
        # Nobody was asked about a doubtful value in Hermes's files, and the edit may be meant to be rid of it.
        copy = change.credentials.mask(old.text, unattended=note.kind == Kind.MEMORY)
        ended = dropped.retired(copy, old.turn or note.id, note.scope, new.id)
        change.write(ended.at(change.free_name(f"{notebook.viewer.folder}/{ended.path}".lstrip("/"))))
    done = notebook.changed(new, change)
    return done if done.get("proposed") else {**done, "retired": notebook.masked(old.text)}


def _rewrite(
    change: Change, notebook: Notebook, old: Old, text: str, said: Judgement, source: str, *, widen: bool
) -> Note:
    """Returns the note that now has the fact."""
    note, entries = old.note, memory_files.read_both(change.store.home).values()
    is_own = note.kind != Kind.DOCUMENT and not old.turn
    if is_own and change.store.project is None and any(text in one.entries for one in entries):
        text = ""  # It is in the prompt already, and a fact stands in one place.
    if note.kind in LISTS_OF_ENTRIES:
        _rewrite_entry(change, old, text, said)
    elif note.kind == Kind.REMEMBERED or old.turn:
        scope = notebook.viewer.audience if widen and "workspace:" in note.scope else note.scope
        if not old.turn:
            change.remove(note.path)
        if text:
            note = remembered.placed(change, notebook, text, said, source, scope, None if old.turn else note)
            change.write(note)
    else:
        edited = _edited(note, old.text, text)
        change.write(edited.with_meta(modified=clock.stamp()) if "modified" in note.meta else edited)
    return note


def _rewrite_entry(change: Change, old: Old, text: str, said: Judgement) -> None:
    home, note = change.store.home, old.note
    if text:
        check_entry(home, text)
    if text and text not in statements(note):
        fact = facts.of(home, change.credentials.mask(old.text))
        fact = replace(fact, text=text, topic=said.topic or fact.topic, cues=said.cues or fact.cues)
        until = said.until or ("" if fact.has_passed else fact.until)
        change.wanted[facts.name_of(text)] = facts.encoded(replace(fact, until=until))
    else:
        text = ""
    if note.kind == Kind.MOVED:
        edited = moved.reworded(note, old.text, text) if text else moved.without(note, [old.text])
        change.wanted[f"notes/{note.path}"] = moved.as_file(edited)
        return
    file = next(one for one in memory_files.read_both(home).values() if one.path.name == note.id)
    entries = list(filter(None, (text if one == old.text else one for one in memory_files.parse(file.text))))
    put_entries(change, file.target, entries, text)


def check_entry(home: Home, text: str) -> None:
    if why := (program.blocked(home, [text]) or [None])[0]:
        raise Refused(f"Hermes keeps such text out of memory ({why}). Reword it.")
    if "\n§\n" in f"\n{text}\n":
        raise Refused("A line of § would split the entry. Leave it out.")


def put_entries(change: Change, target: str, entries: list[str], new: str) -> None:
    """Refuses if the `new` one among them may hold a secret, or if the file would grow past its limit."""
    file = memory_files.read(change.store.home, target)
    if new and change.credentials.find(new):
        raise Refused(f"The text may hold a secret value. {WAY_OUT}")
    if len(memory_files.join(entries)) > max(file.limit, file.usage["chars"]):
        raise Refused(f"{file.path.name} has no room for it. Use the memory tool, or run `hmem tidy` first.")
    change.set_entries(target, entries)


def _edited(note: Note, old: str, new: str) -> Note:
    if note.text == old:
        return note.with_body(new)
    places = [span.end for span in sentences.split(note.body) if _unmarked(span.text) == old]
    if len(places) != 1:
        raise Refused(f"{note.path} says that {len(places)} times. Edit the note, so that only the right one changes.")
    return note.with_body(note.body[: places[0] - len(old)] + new + note.body[places[0] :])


def _check_changeable(notebook: Notebook, old: Old) -> None:
    note = old.note
    if not notebook.viewer.may_change(note.scope):
        way = " Use the memory tool." if note.kind in LISTS_OF_ENTRIES else ""
        raise Refused(f"Only the owner of this Hermes profile can correct a shared fact by its id.{way}")
    if note.kind in LISTS_OF_ENTRIES and notebook.needs_approval:
        raise Refused("The user approves each change to memory. Make this one with the memory tool, which asks them.")
    if note.status in ("pending", "rejected") or (note.tier in REVIEWED_TIERS and note.status != "approved"):
        raise Refused(f"{note.id} is {note.status}, so it is not in effect and needs no correction.")


def _named(notebook: Notebook, name: str, mark: str | None, correction: str) -> Old:
    store, viewer = notebook.store, notebook.viewer
    if len(paths := search.holding_turn(store, viewer, name)) > 1:
        raise Refused(f"Several conversations have a turn {name}. Remember the new fact without replacing it.")
    note = store.read(paths[0]) if paths else catalog.find(store, viewer, name, or_memory=True)
    if note.tier == "archive" or note.kind == Kind.DROPPED:
        successor = f" Its correction is in {note.get('replaced_by')}." if note.get("replaced_by") else ""
        raise Refused(f"{name} has ended already.{successor} Correct the fact that holds now, or remember a new one.")
    if note.tier == transcripts.TIER and not paths:
        raise Refused(f"{name} is a whole conversation. Give the id of the turn, as search shows it.")
    turns = (turn.text for turn in transcripts.turns_of(note) if turn.id == name)
    every = sentences.texts("\n".join(turns)) if paths else statements(note)
    every.sort(key=lambda one: len(wording.stems(one) & wording.stems(correction)), reverse=True)
    chosen = [one for one in every if mark is None or passages.entry_id(note, one).endswith(f"#{mark}")]
    # A person sees the change to an approved block first, so there the closest sentence will do.
    if chosen and (mark or paths or len(every) == 1 or note.status == "approved"):
        return Old(note, chosen[0], name if paths else "")
    choices = "; ".join(f"{name_of(note, one)} ({title_of(notebook.masked(one))})" for one in every[:3])
    raise Refused(f"{name} does not name one fact of {note.path}. Give one such as: {choices}.")


def _unmarked(line: str) -> str:
    return line[marker.end() :] if (marker := _MARKER.match(line)) else line
