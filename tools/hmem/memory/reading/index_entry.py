"""The index entry: the one entry in each of Hermes's files that leads to the notes that a tidy wrote."""

import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...base.errors import BadInput
from ...hermes.memory_files import FILE_NAMES, INDEX_ENTRY_LIMITS, MOVED_LOGS, MOVED_NOTES
from ...store.folder import Store
from ...store.moved import FOLDER, path_of
from ...store.note import WINDOWS_DEVICES

MORE = "more"
LONGEST_TOPIC = 40
MOST_TOPICS = 60
_PATH = rf"(?P<folder>.+?[/\\]{FOLDER})"
_OPENING = rf"{MOVED_NOTES}(?: \(old logs: [\w-]+\.md(?: beside it)?\))?: read"
_WORDINGS = (
    re.compile(rf"{_OPENING} TOPIC\.md in {_PATH}(?: for: (?P<listed>.+))?\."),
    # One note used to hold every topic, under headings.
    re.compile(rf"{_OPENING} {_PATH}[/\\](?P<note>memory|user)\.md(?: for: (?P<listed>.+)\.)?"),
    re.compile(rf"{MOVED_LOGS} {_PATH}[/\\](?P<log>[\w-]+)\.md"),
)
_TARGET = f"(?:{'|'.join(FILE_NAMES)})"
_RESERVED = re.compile(
    rf"(?i){_TARGET}(?:-\d+)?(?:-log|-blocked)?|waiting for {_TARGET}|{MORE}|topic|{WINDOWS_DEVICES.pattern}"
)


@dataclass(frozen=True)
class Index:
    text: str
    folder: str
    notes: tuple[str, ...]
    """The names, without `.md`, of the notes that it leads to."""
    headings: tuple[str, ...]
    """The topics that it names inside one note."""
    more: bool

    def leads_into(self, store: Store) -> bool:
        return os.path.realpath(self.folder) == os.path.realpath(folder(store))

    def is_found_in(self, store: Store) -> bool:
        """Whether this store has its notes, wherever its path leads."""
        return any(map(note_names(store).__contains__, self.notes)) if self.notes else folder(store).is_dir()

    def repointed(self, store: Store) -> str:
        return self.text if self.leads_into(store) else self.text.replace(self.folder, str(folder(store)), 1)

    def says_more_than(self, store: Store) -> bool:
        """Whether it names a topic that no note has, which a new wording would drop."""
        known = [heading for name in self.notes for heading in _headings(store, name)] if self.headings else []
        named = all(any(topic in heading for heading in known) for topic in self.headings)
        return not (named and note_names(store).issuperset(self.notes))


def parse(entry: str) -> Index | None:
    """None unless the entry is an index entry and says nothing else."""
    if not (match := next(filter(None, (wording.fullmatch(entry) for wording in _WORDINGS)), None)):
        return None
    parts = match.groupdict()
    listed = parts["listed"].split("; ") if parts.get("listed") else []
    if any(re.search(r"[.!?] [A-Z]", topic) for topic in listed):
        return None
    topics = tuple(topic for topic in listed if topic != MORE)
    if single := parts.get("note") or parts.get("log"):
        return Index(entry, parts["folder"], (single,), topics, more=False)
    notes = tuple(re.sub(r"^(memory|user) \(.*\)$", r"\1", topic) for topic in topics)
    return Index(entry, parts["folder"], notes, (), MORE in listed or not listed)


def folder(store: Store) -> Path:
    return store.locate(FOLDER)


def topic_name(topic: str) -> str:
    """The topic as its judge named it, less what a file's name, a link or the list of topics cannot hold."""
    plain = re.sub(r'[<>:"/\\|?*;#^\[\]\x00-\x1f]|[.!](?=\s|$)', " ", unicodedata.normalize("NFC", topic))
    name = " ".join("".join(char for char in plain if char.isprintable()).split()).strip(". ").removesuffix(".md")
    if not name or len(name) > LONGEST_TOPIC:
        raise BadInput(f"The topic {topic!r} must be a few words, of at most {LONGEST_TOPIC} characters.")
    return f"Notes on {name}" if _RESERVED.fullmatch(re.split(r"\.| \(", name)[0]) else name


def worded(store: Store, target: str, new: Sequence[str], old: Index | None, *, logs: bool) -> str | None:
    """The newest topics come first, and as many as fit are named. The path is never cut."""
    held, place = note_names(store), folder(store)
    earlier = [name for name in (old.notes if old else ()) if name in held and name != f"{target}-log"]
    topics = list(dict.fromkeys([*new, *earlier]))
    if target in held and target not in topics:
        topics.append(target)
    more = bool(old and old.more)
    if not (topics or more):
        return f"{MOVED_LOGS} {place / f'{target}-log.md'}" if logs else None
    beside = f" (old logs: {target}-log.md)" if logs and target == "memory" else ""
    opening = f"{MOVED_NOTES}{beside}: read TOPIC.md in {place}"
    wordings = (f"{opening} for: {'; '.join(listed)}." for listed in _lists(store, target, topics, more))
    return next((entry for entry in wordings if len(entry) <= INDEX_ENTRY_LIMITS[target]), f"{opening}.")


def _lists(store: Store, target: str, topics: list[str], more: bool) -> Iterator[list[str]]:
    """Ever shorter lists of the topics."""
    headings = _headings(store, target)[::-1][:MOST_TOPICS] if target in topics else []
    for count in range(len(headings), 0, -1):
        within = ", ".join(shortened(headings, count))
        named = [f"{target} ({within})" if topic == target else topic for topic in topics]
        yield [*named, MORE] if more else named
    for count in range(min(len(topics), MOST_TOPICS), 0, -1):
        yield [*topics[:count], MORE] if more else shortened(topics, count)


def shortened(topics: list[str], count: int) -> list[str]:
    """The first `count` topics, and the word "more" if that leaves any out."""
    return [*topics[:count], MORE] if count < len(topics) else topics


def note_names(store: Store) -> set[str]:
    return {unicodedata.normalize("NFC", path.stem) for path in folder(store).glob("*.md")}


def _headings(store: Store, name: str) -> list[str]:
    body = store.read(path_of(name)).body if store.exists(path_of(name)) else ""
    return list(dict.fromkeys(re.sub(r"[.!?] ", " ", found) for found in re.findall(r"(?m)^## ([^;\n]*\S)", body)))
