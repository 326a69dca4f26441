"""The notes that receive moved text, and the index entry that leads an agent to them."""

import os
import re
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from ..base import clock
from ..host.memory_files import FILE_NAMES, INDEX_ENTRY_LIMITS, MOVED_LOGS, MOVED_NOTES
from ..store.folder import Store
from ..store.note import Note
from ..store.scope import SHARED
from ..text import passages
from ..text.evidence import gather
from ..text.words import keywords

FOLDER = "moved"
LABEL = re.compile(r"([^\n:：;.!?。]{2,60})(?::\s|：)")
OLD_PATH = re.compile(rf"(?:{MOVED_NOTES}.*?: read|{MOVED_LOGS}) (.+?[/\\]{FOLDER}[/\\]([\w-]+\.md))")
TOPIC_LENGTH = 32
MOST_TOPICS = 60


@dataclass(frozen=True)
class Shelves:
    """For one memory file: a note of facts and procedures, and an archive of logs."""

    store: Store
    target: str
    facts: Note | None
    logs: Note | None

    @classmethod
    def open(cls, store: Store, target: str) -> "Shelves":
        paths = (_path(target, archive) for archive in (False, True))
        return cls(store, target, *(store.read(path) if store.exists(path) else None for path in paths))

    def add(self, text: str, *, archive: bool, context: str = "") -> "Shelves":
        """`context` is the start of the entry that the text was part of."""
        note = (self.logs if archive else self.facts) or self._new(archive)
        heading = f"Archived {clock.now():%Y-%m-%d}" if archive else topic(text, context)
        parts = [note.body.rstrip()]
        if _headings(note)[-1:] != [heading]:
            parts.append(f"## {heading}")
        if context:
            parts.append(f"> From the entry that begins: {_opening(context)}")
        note = note.with_body("\n\n".join([*parts, text]).lstrip("\n"))
        return replace(self, logs=note) if archive else replace(self, facts=note)

    def index(self, *, topics: bool = True) -> str:
        """Topics are named newest first: by one word each if need be, and as many as fit. The path is never cut."""
        names = list(dict.fromkeys(reversed(_headings(self.facts)))) if self.facts and topics else []
        limit = INDEX_ENTRY_LIMITS[self.target]
        short, whole = _shortened(names), min(len(names), MOST_TOPICS)
        while whole and len(self._index([*names[:whole], *short[whole:]])) > limit:
            whole -= 1
        names = list(dict.fromkeys([*names[:whole], *short[whole:]]))
        shown = min(len(names), MOST_TOPICS)
        while len(entry := self._index(names[:shown], more=shown < len(names))) > limit and shown:
            shown -= 1
        return entry

    def repointed(self, entry: str) -> str:
        """The entry with today's path, if the home has moved and its own path leads nowhere."""
        named = OLD_PATH.match(entry)
        if named and not os.path.exists(named[1]) and self.store.exists(path := f"{FOLDER}/{named[2]}"):  # noqa: PTH110
            return entry.replace(named[1], str(self.store.locate(path)), 1)
        return entry

    def is_index(self, entry: str) -> bool:
        """Whether the entry says nothing that `index` could not say again."""
        entry = self.repointed(entry)
        listed = re.search(r"\.md for: (.+)\.$", entry)
        names = listed[1].split("; ") if listed else []
        more = names[-1:] == ["more"]
        names = names[:-1] if more else names
        known = _headings(self.facts) if self.facts else []
        ours = all(any(name in heading for heading in known) for name in names)
        return bool(self.facts or self.logs) and ours and entry == self._index(names, more=more)

    def _index(self, topics: list[str], *, more: bool = False) -> str:
        if self.facts is None:
            return f"{MOVED_LOGS} {self.store.locate(_path(self.target, True))}"
        logs = f" (old logs: {PurePosixPath(self.logs.path).name} beside it)" if self.logs else ""
        entry = f"{MOVED_NOTES}{logs if self.target == 'memory' else ''}: read {self.store.locate(self.facts.path)}"
        return f"{entry} for: {'; '.join(topics + ['more'] * more)}." if topics else entry

    def _new(self, archive: bool) -> Note:
        title = f"{'Logs' if archive else 'Notes'} moved from {FILE_NAMES[self.target]}"
        tier = "archive" if archive else "note"
        return Note.new(_path(self.target, archive), title, "", source="tidy", tier=tier, scope=SHARED)


def label(text: str) -> str | None:
    """What a text opens with before a colon, as in "Sponsors: two reads at most"."""
    match = LABEL.match(text)
    return match[1].strip("*_# ") or None if match else None


def subject(text: str) -> str | None:
    """The label, unless it only marks a log, as a date or "Status" does."""
    if not (named := label(text)):
        return None
    last = named.rpartition(" > ")[2] + ":"
    return None if gather(last, text).passing > 0 or gather(text).opens_with("status") else named


def topic(text: str, context: str = "") -> str:
    """The text's own label, or its first telling words after the label of the entry that it was part of."""
    own, outer = (named if named and len(named) <= TOPIC_LENGTH else None for named in map(subject, (text, context)))
    lasting = " ".join(passage.text for passage in passages.read(text) if passage.role not in ("log", "debris"))
    words = [word for word in keywords(lasting or text) if len(word) <= 20 and not word[0].isdigit()]
    words = list(dict.fromkeys(word for word in words if ";" not in word))
    return own or " ".join([outer, *words[:2]] if outer else words[:3]) or "other notes"


def _shortened(topics: list[str]) -> list[str]:
    """Each topic's most telling word: one that no other has, a name before a plain word, a long one before a short."""
    uses = Counter(word for name in topics for word in set(name.casefold().split()))

    def telling(name: str) -> str:
        first = name.split()[0]
        return max(
            name.split(),
            key=lambda word: (-uses[word.casefold()], word[:1].isalpha(), word != first and word.istitle(), len(word)),
        )

    return [telling(name) for name in topics]


def _path(target: str, archive: bool) -> str:
    return f"{FOLDER}/{target}{'-log' if archive else ''}.md"


def _headings(note: Note) -> list[str]:
    return re.findall(r"^## ([^;\n]*\S)", note.body, re.MULTILINE)


def _opening(entry: str) -> str:
    line = " ".join(entry.split())
    return line if len(line) <= 80 else line[:80].rsplit(" ", 1)[0] + " …"
