"""What a plan makes of one home: the entries that are left, and the notes that take the rest."""

import itertools
from collections import defaultdict
from dataclasses import dataclass

from ..host import memory_files
from ..store.folder import Store
from .plan import Step
from .shelf import Shelves
from .source import Source
from .units import Piece, remainder


@dataclass(frozen=True)
class Outcome:
    source: Source
    kept: list[str]
    shelves: Shelves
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


def by_entry(source: Source, steps: list[Step]) -> dict[int, list[Step]]:
    grouped = defaultdict(list)
    for step in steps:
        if step.file == source.name:
            grouped[step.entry].append(step)
    return grouped


def left_of(source: Source, steps: list[Step]) -> list[str]:
    """What stays of the one entry that these steps cover."""
    pieces = [Piece(step.text, step.role, step.stays) for step in steps]
    return remainder(source.entries[steps[0].entry - 1], pieces, source.file.limit)


def work_out(store: Store, source: Source, steps: list[Step]) -> Outcome:
    opened = shelves = Shelves.open(store, source.file.target)
    kept: list[str] = []
    for number, own in sorted(by_entry(source, steps).items()):
        kept += left_of(source, own)
        entry, position = source.entries[number - 1], 0
        for action, run in itertools.groupby(own, lambda step: step.action):
            spans = []
            for step in run:
                position = entry.index(step.text, position) + len(step.text)
                spans.append((position - len(step.text), position))
            if action != "keep":
                context = entry if spans[0][0] else ""
                shelves = shelves.add(entry[spans[0][0] : position], archive=action != "move", context=context)
    kept += [step.text for step in steps if step.action == "keep" and step.to == source.name != step.file]
    current = shelves == opened and (not source.index or opened.repointed(source.index) == source.index)
    return Outcome(source, list(dict.fromkeys(kept)), shelves, source.index if current else shelves.index())
