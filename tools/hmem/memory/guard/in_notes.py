"""What the guard does to facts that stand in notes: the memory tool's edits of them, and their last day."""

from dataclasses import replace

from ...base.errors import Refused
from ...notes.operations import ChangedNote, Notebook
from ...recall import index, search
from ...store import facts, lookout, moved
from ...store.change import changing
from ...store.folder import Store
from ...store.history import AGENT
from ...store.kinds import LISTS_OF_ENTRIES, Kind
from .. import corrections, similar
from ..tidy.topic_notes import MovedNotes
from .operations import REMOVE, REPLACE, aimed_at
from .save import KIND, Save


def edit(store: Store, save: Save) -> ChangedNote | None:
    """Carry out a call whose words are in no entry, but in a remembered fact or a document. None if they are not."""
    notebook = Notebook(store, save.origin.viewer, AGENT)
    for operation in save.missed:
        stated = similar.stated(notebook, operation.old_text)
        in_notes = [corrections.Old(note, text) for note, text, _ in stated if note.kind not in LISTS_OF_ENTRIES]
        if operation.action == REMOVE:
            # A removal that is sent twice must not take a sentence out of somebody's document.
            in_notes = [old for old in in_notes if old.note.kind == Kind.REMEMBERED]
        aimed = aimed_at(operation.old_text, (old.text for old in in_notes))
        if not (found := [old for old in in_notes if old.text in aimed]):
            continue
        if len(found) > 1 or save.writes or len(save.missed) > 1:
            shown = "; ".join(f"{notebook.masked(old.text)[:80]!r} in {old.note.path}" for old in found[:5])
            raise Refused(f"Nothing has changed. Edit a fact in a note by a call of its own that fits only it: {shown}")
        old, text = found[0], operation.result(found[0].text)
        if operation.action == REPLACE and operation.old_text.strip() != old.text:
            corrections.check_whole(notebook, old, text, "give all of it as old_text")
        if text or operation.action != REPLACE:
            return corrections.correct(notebook, old, text, operation.judgement, AGENT, widen=False)
    return None


def archive_passed(store: Store) -> tuple[list[str], str]:
    """Archive the moved entries whose last day is over. Returns them, and the change."""
    if not (store.folder / moved.FOLDER).is_dir():
        return [], ""
    with lookout.turn(store, index.refresh):
        paths = {path for path in search.passed(store) if path.startswith(f"{moved.FOLDER}/") and store.exists(path)}
    if not paths:
        return [], ""
    ended, archive = [], MovedNotes(store, "memory")
    with changing(store, KIND, "Archived moved entries whose last day is over") as change:
        for note in filter(moved.is_memory, map(store.read, sorted(paths))):
            known = (facts.of(store.home, item.text) for item in moved.items(note.body))
            if passed := [fact for fact in known if fact.has_passed]:
                change.wanted[f"notes/{note.path}"] = moved.as_file(moved.without(note, [one.text for one in passed]))
                ended += passed
        for fact in ended:
            archive = archive.add(fact.text, archive=True, day=fact.first_day)
        archive.write(change)
    for fact in ended:
        # Outside the change, so that what an undo brings back stays.
        facts.save(store.home, replace(fact, until=""))
    return [fact.text for fact in ended], change.record.id if change.record else ""
