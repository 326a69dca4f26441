"""What a plan makes of one home: the entries that are left, and the notes that take the rest."""

import itertools
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace

from ...hermes import memory_files
from ...store import moved
from ...store.folder import Store
from ...store.note import Note
from ..reading import index_entry as index
from ..reading.source import Source
from . import remainder, topic_notes
from .plan import PlanStep
from .topic_notes import MovedNotes


@dataclass(frozen=True)
class TidiedFile:
    source: Source
    kept: list[str]
    moved_notes: MovedNotes
    index: str | None

    @property
    def entries(self) -> list[str]:
        return [*self.kept, self.index] if self.index else self.kept

    @property
    def chars(self) -> int:
        return len(memory_files.join(self.entries))

    @property
    def changed(self) -> bool:
        return bool(self.source.faults) or set(self.entries) != set(self.source.file.entries)


def by_entry(source: Source, steps: list[PlanStep]) -> dict[int, list[PlanStep]]:
    grouped = defaultdict(list)
    for step in steps:
        if step.file == source.name:
            grouped[step.entry].append(step)
    return grouped


def left_of(source: Source, steps: list[PlanStep]) -> list[str]:
    """What stays of the one entry that these steps cover."""
    return remainder.of(source.entries[steps[0].entry - 1], steps, source.file.limit)


def sent_on(sources: Mapping[str, Source], steps: list[PlanStep], name: str) -> list[str]:
    """What this file gets from the other. The sentences of one entry arrive together."""
    return [
        text
        for source in sources.values()
        for own in by_entry(source, steps).values()
        if source.name != name and any(step.to == name for step in own)
        for text in left_of(source, [replace(step, to=None if step.to == name else name) for step in own])
    ]


def size(store: Store, source: Source, steps: list[PlanStep]) -> int:
    """How long the file would be. Quicker than `work_out`, as it drafts no note."""
    own = [step for step in steps if step.file == source.name]
    kept = [*_kept(source, own), *_arriving(source, steps)]
    topics = list(dict.fromkeys(step.topic for step in own if step.action == "move" and step.topic))
    return len(memory_files.join([*kept, *filter(None, [_index_entry(store, source, own, kept, topics)])]))


def work_out(
    store: Store,
    source: Source,
    steps: list[PlanStep],
    arriving: list[str],
    written: Mapping[str, Note],
    days: Mapping[str, str],
) -> TidiedFile:
    """`written` holds the notes as the other file's moves leave them, since both may add to one topic.

    `days` has the day on which each entry was first seen.
    """
    moved_notes = MovedNotes(store, source.file.target, dict(written))
    own = [step for step in steps if step.file == source.name]
    for number, parts in sorted(by_entry(source, own).items()):
        entry, end = source.entries[number - 1], 0
        for (action, topic, blocked), run in itertools.groupby(parts, _destination):
            starts = []
            for step in run:
                starts.append(entry.index(step.text, end))
                end = starts[-1] + len(step.text)
            if action != "keep":
                text, context = entry[starts[0] : end], entry if starts[0] else ""
                name = f"{source.file.target}-blocked" if blocked else ""
                if action == "move":
                    wanted = index.topic_name(topic) if topic else topic_notes.default_topic(entry)
                    name = topic_notes.note_name(
                        store, wanted, tuple(note.title for note in moved_notes.written.values())
                    )
                moved_notes = moved_notes.add(
                    text, archive=action != "move", context=context, name=name, day=days[entry]
                )
    kept = list(dict.fromkeys([*_kept(source, own), *arriving]))
    entry_now = _index_entry(store, source, own, kept, list(moved_notes.topics))
    old = index.parse(source.index or "")
    if old and entry_now != old.repointed(store) and old.says_more_than(store):
        moved_notes = moved_notes.add(old.text, archive=True)
    return TidiedFile(source, kept, moved_notes, entry_now)


def _destination(step: PlanStep) -> tuple[str, str | None, bool]:
    return step.action, step.topic if step.action == "move" else None, step.role == "blocked"


def _arriving(source: Source, steps: list[PlanStep]) -> list[str]:
    return [step.text for step in steps if step.action == "keep" and step.to == source.name != step.file]


def _kept(source: Source, own: list[PlanStep]) -> list[str]:
    return [text for _, parts in sorted(by_entry(source, own).items()) for text in left_of(source, parts)]


def _index_entry(store: Store, source: Source, own: list[PlanStep], kept: list[str], topics: list[str]) -> str | None:
    target, old = source.file.target, index.parse(source.index or "")
    archiving = any(step.action == "archive" and step.role != "blocked" for step in own)
    logs = archiving or store.exists(moved.path_of(f"{target}-log"))
    if old and not topics:
        entry = old.repointed(store)
        if entry == old.text or len(entry) <= memory_files.INDEX_ENTRY_LIMITS[target]:
            return entry
    if topics or old:
        return index.worded(store, target, topics, old, logs=logs)
    # Old logs are not worth an entry that takes more room than they did.
    pointer = index.worded(store, target, (), None, logs=logs) if archiving and target == "memory" else None
    worth_it = pointer and len(memory_files.join([*kept, pointer])) < len(memory_files.join(source.entries))
    return pointer if worth_it else None
