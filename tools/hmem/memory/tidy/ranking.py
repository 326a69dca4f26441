"""The order in which a draft lets whole entries leave: plain ones first, doubtful ones only when room is short."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from ...hermes.memory_files import YELLOW
from ...text import doubt
from ..reading.source import Source
from ..reading.units import PASSING
from .outcome import by_entry
from .plan import Step

PLAIN, FAINT, LIKELY = 1.0, 2.0, 3.0
# Points over the target that the file may stay at to keep a fact with less than this much doubt.
SLACK = ((PLAIN, 0), (FAINT, 3), (LIKELY, 5))
SHORT = 50  # characters; moving less frees little more than its topic adds to the index entry


class Group(NamedTuple):
    doubt: float
    steps: list[Step]


def least_needed_first(source: Source, steps: list[Step], goal: int) -> Iterator[tuple[list[Step], int]]:
    """Entries that may leave, each with the file size at or under which it should rather stay."""
    doubts = _doubts(source, steps)
    entries = ([step for step in own if step.stays] for own in by_entry(source, steps).values())
    groups = [_group(own, doubts) for own in entries if own and all(step.id in doubts for step in own)]
    limit = source.file.limit
    crowded = max(goal, limit * YELLOW // 100)
    for group in sorted(groups, key=lambda group: group.doubt):
        slack = next((points for below, points in SLACK if group.doubt < below), 100)
        yield group.steps, min(goal + limit * slack // 100, crowded)


def _doubts(source: Source, steps: list[Step]) -> dict[int, float]:
    """For each step of this file whose role lets it leave."""
    lasting = [step for step in steps if step.role not in PASSING and step.role != "pointer"]
    entries = [[step.text for step in own] for _, own in groupby(lasting, lambda step: (step.file, step.entry))]
    # A sure log has left already. What only looks like one is as often a schedule or a format.
    passing = (step for step in steps if step.role in PASSING and step.file == source.name and step.guess)
    doubts = {step.id: PLAIN if step.role == "log" else 0.0 for step in passing}
    for step, rivalry in zip(lasting, doubt.rivalry(entries), strict=True):
        if step.role == "fact" and step.file == source.name and step.guess:
            less, more = sorted((rivalry, doubt.binding(step.text, source.entries[step.entry - 1])))
            # People open the file with what matters most, usually the machine.
            doubts[step.id] = more + less / 4 + 0.3 * (step.entry == 1) + (step is lasting[0])
    return doubts


def _group(own: list[Step], doubts: dict[int, float]) -> Group:
    most = max(doubts[step.id] for step in own)
    short = most < PLAIN and sum(len(step.text) for step in own) < SHORT
    return Group((most + PLAIN) / 2 if short else most, own)
