"""The notes that receive moved text: one for each topic, and for each of Hermes's files an archive."""

import re
from dataclasses import dataclass, field, replace
from itertools import count

from ..base import clock
from ..base.retired import OLD_PATH
from ..host.memory_files import FILE_NAMES
from ..reading import index
from ..reading.index import FOLDER, LONGEST_TOPIC, MOST_TOPICS
from ..reading.units import LABEL, label, subject
from ..store.folder import Store
from ..store.note import Note
from ..store.scope import OWNER, SHARED
from ..text import passages
from ..text.words import keywords

__all__ = ["FOLDER", "LABEL", "MOST_TOPICS", "OLD_PATH", "Shelves", "label", "note_name", "subject", "topic"]
TOPIC_LENGTH = LONGEST_TOPIC
UNNAMED = "Other notes"


@dataclass(frozen=True)
class Shelves:
    """What one of Hermes's files has moved out."""

    store: Store
    target: str
    facts: Note | None
    """The one note that holds every topic, where text was moved by hand or by the first release."""
    logs: Note | None
    written: dict[str, Note] = field(default_factory=dict)
    """The notes that gain text, by path."""
    topics: tuple[str, ...] = ()
    """Those that this file adds to."""

    @classmethod
    def open(cls, store: Store, target: str) -> "Shelves":
        paths = (index.note_path(name) for name in (target, f"{target}-log"))
        facts, logs = (store.read(path) if store.exists(path) else None for path in paths)
        return cls(store, target, facts, logs)

    def add(self, text: str, *, archive: bool, context: str = "", name: str = "", day: str = "") -> "Shelves":
        """`context` is the entry that the text was part of, `name` the note's, and `day` when it was first seen."""
        log = f"{self.target}-log"
        name = name or (log if archive else note_name(self.store, topic(text, context), self.topics))
        path, heading = index.note_path(name), day or clock.now().date().isoformat()
        note = self.written.get(path) or (
            self.store.read(path) if self.store.exists(path) else self._new(name, archive)
        )
        if f"\n\n{text}\n\n" not in f"\n\n{note.text}\n\n" or context:
            parts = [note.body.rstrip()]
            if re.findall(r"(?m)^## (.*)", note.body)[-1:] != [heading]:
                parts.append(f"## {heading}")
            if context:
                parts.append(f"> From the entry that begins: {_opening(context)}")
            note = note.with_body("\n\n".join([*parts, text]).lstrip("\n"))
        return replace(
            self,
            logs=note if name == log else self.logs,
            written=self.written | {path: note},
            topics=self.topics if archive else tuple(dict.fromkeys([*self.topics, name])),
        )

    def index(self, *, topics: bool = True) -> str:
        """An index entry that starts afresh. Without `topics` it only leads to the folder."""
        unlisted = None if topics else index.Index("", "", (), (), more=True)
        entry = index.worded(self.store, self.target, self.topics, unlisted, logs=bool(self.logs)) or ""
        return entry if topics else re.sub(r" for: .*", ".", entry)

    def repointed(self, entry: str) -> str:
        found = index.parse(entry)
        return found.repointed(self.store) if found and found.is_found_in(self.store) else entry

    def is_index(self, entry: str) -> bool:
        return index.parse(entry) is not None

    def _new(self, name: str, archive: bool) -> Note:
        what = "Logs" if name.endswith("-log") else "Text that Hermes blocks,"
        title = f"{what} moved from {FILE_NAMES[self.target]}" if archive else name
        tier = "archive" if archive else "note"
        return Note.new(index.note_path(name), title, "", source="tidy", tier=tier, scope=SHARED)


def note_name(store: Store, wanted: str, new: tuple[str, ...] = ()) -> str:
    """The topic's note, in whatever case it was first named. Another user's note of that name is left alone."""
    spelt = {name.casefold(): name for name in (*new, *index.note_names(store))}
    names = (f"{wanted} {number}" if number > 1 else wanted for number in count(1))
    return next(name for name in (spelt.get(name.casefold(), name) for name in names) if _is_open(store, name))


def topic(text: str, context: str = "") -> str:
    """A guess: the label of the text or its entry, or else one word, since a few would read as half a sentence."""
    labels = (named.rpartition(" > ")[2] for named in map(subject, (context, text)) if named)
    lasting = " ".join(passage.text for passage in passages.read(text) if passage.role not in ("log", "debris"))
    words = [word for word in keywords(lasting or text) if word[0].isalpha()][:3]
    names = [word for word in words if word[0].isupper() and not (lasting or text).startswith(word)]
    usable = (guess for guess in (*labels, *names, *words) if len(guess) <= LONGEST_TOPIC and re.search(r"\w", guess))
    return index.topic_name(next(usable, UNNAMED))


def _is_open(store: Store, name: str) -> bool:
    note = store.read(path) if store.exists(path := index.note_path(name)) else None
    return note is None or (note.scope in (SHARED, OWNER) and note.tier == "note")


def _opening(entry: str) -> str:
    line = " ".join(entry.split())
    return line if len(line) <= 80 else line[:80].rsplit(" ", 1)[0] + " …"
