"""The note of one remembered fact. Its header has the topic, the cues and the last day, so they travel with it."""

import hashlib

from ..base import clock
from ..notes import markup
from ..notes.operations import Notebook
from ..store import catalog
from ..store.change import Change
from ..store.kinds import Kind
from ..store.note import Note, title_of
from .judgement import Judgement


def twin(notebook: Notebook, text: str, scope: str | None = None) -> Note | None:
    """The remembered fact that reads just so."""
    title, viewer = _title(text), notebook.viewer
    cards = (card for card in catalog.cards(notebook.store, viewer) if (card.title, card.tier) == (title, "note"))
    notes = (notebook.store.read(card.path) for card in cards if viewer.may_change(card.scope))
    # Two members of a group may each say "I am vegan".
    same = (n for n in notes if (n.kind, n.text, n.get("speaker")) == (Kind.REMEMBERED, text, viewer.speaker))
    return next((note for note in same if scope in (None, note.scope)), None)


def laid_over(said: Judgement, note: Note) -> Judgement:
    """What was said, and for the rest what the note has. A last day that is over is not carried on."""
    until = note.get("until") if note.get("until") >= clock.today() else ""
    topic, cues = note.get("topic"), tuple(note.listed("cues"))
    return Judgement(topic=said.topic or topic, cues=said.cues or cues, until=said.until or until)


def placed(
    change: Change, notebook: Notebook, text: str, said: Judgement, source: str, scope: str, old: Note | None
) -> Note:
    """A new note, or the `old` one reworded. Its file is named after the words, so it is renamed with them."""
    title, said = _title(text), laid_over(said, old) if old else said
    if old and (notebook.needs_approval or (old.title, old.get("topic")) == (title, said.topic)):
        path = old.path
    else:
        path = change.free_path(notebook.topic_folder(said.topic), title)
    keys = {"topic": said.topic, "cues": list(said.cues), "until": said.until, "permalink": markup.permalink(path)}
    keys["speaker"] = notebook.viewer.speaker or (old.get("speaker") if old else "")
    # A project may be shared with people to whom our conversations mean nothing.
    if notebook.store.project is None:
        keys["conversation"] = old.get("conversation") if old and old.text == text else notebook.conversation
    meta = {key: value or None for key, value in keys.items()}
    if old is None:
        return Note.new(path, title, text, source=source, type="memory", scope=scope, **meta)
    dated = {"date": clock.stamp()} if text != old.text else {}
    return old.with_meta(title=title, scope=scope, **meta, **dated).with_body(text).at(path)


def _title(text: str) -> str:
    """Two facts may open with the same words."""
    return f"{title_of(text)} ({hashlib.sha256(text.encode('utf-8', 'replace')).hexdigest()[:4]})"
