"""What a home's transcripts hold."""

from hmem.recall.transcripts import turns_of
from hmem.store.note import Note


def spoken(home):
    """By scope and session, each turn as `speaker: text`."""
    found = {}
    for file in sorted((home / "hmem/notes").rglob("*.md"), key=lambda file: (len(file.name), file.name)):
        note = Note.parse(file.name, file.read_text("utf-8"))
        if note.tier == "transcript":
            lines = found.setdefault((note.scope, note.get("session")), [])
            lines += [f"{turn.speaker}: {turn.text}" for turn in turns_of(note)]
    return found
