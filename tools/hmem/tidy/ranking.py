"""The order in which lasting facts leave the prompt: plain ones first, doubtful ones only when room is short."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from ..host.memory_files import YELLOW
from ..text import doubt
from . import shelf
from .outcome import by_entry
from .plan import Step
from .source import Source
from .units import PASSING

PLAIN, FAINT, LIKELY = 1.0, 2.0, 3.0
# Points over the target that the file may stay at to keep a fact with less than this much doubt.
SLACK = ((PLAIN, 0), (FAINT, 3), (LIKELY, 5))
SHORT = 50  # characters; moving less frees little more than its topic adds to the index entry


class Group(NamedTuple):
    doubt: float
    steps: list[Step]


def least_needed_first(source: Source, steps: list[Step], goal: int) -> Iterator[tuple[list[Step], int]]:
    """Facts that leave together, each with the file size at or under which they should rather stay."""
    doubts = _doubts(source, steps)
    groups = [group for own in by_entry(source, steps).values() for group in _groups(own, doubts)]
    limit = source.file.limit
    crowded = max(goal, limit * YELLOW // 100)
    for group in sorted(groups, key=lambda group: group.doubt):
        slack = next((points for below, points in SLACK if group.doubt < below), 100)
        yield group.steps, min(goal + limit * slack // 100, crowded)


def _doubts(source: Source, steps: list[Step]) -> dict[int, float]:
    lasting = [step for step in steps if step.role not in PASSING and step.role != "pointer"]
    entries = [[step.text for step in own] for _, own in groupby(lasting, lambda step: (step.file, step.entry))]
    machines = {step.entry for step in lasting if step.role == "environment" and step.file == source.name}
    doubts = {}
    for step, rivalry in zip(lasting, doubt.rivalry(entries), strict=True):
        if step.role == "fact" and step.file == source.name:
            less, more = sorted((rivalry, doubt.binding(step.text, source.entries[step.entry - 1])))
            # People open the file with what matters most, usually the machine.
            placed = 0.3 * (step.entry == 1) + (step is lasting[0]) + (step.entry in machines)
            doubts[step.id] = more + less / 4 + placed
    return doubts


def _groups(own: list[Step], doubts: dict[int, float]) -> Iterator[Group]:
    staying = [step for step in own if step.stays]
    facts = [step for step in staying if step.role == "fact"]
    if facts == staying and all(doubts[step.id] < PLAIN for step in facts):
        yield from [_plain(facts, doubts)] if facts else []
        return
    # The first sentence names the subject of the rest, unless its label stays behind or the next has its own.
    if facts and facts[0] is own[0] and not any(shelf.subject(step.text) for step in staying[:2] if step in facts):
        first = facts.pop(0)
        yield from _runs(facts, doubts)
        yield Group(max(PLAIN, *(doubts.get(step.id, LIKELY) for step in staying)), [first])
    else:
        yield from _runs(facts, doubts)


def _runs(facts: list[Step], doubts: dict[int, float]) -> Iterator[Group]:
    """Plain facts leave together, under one topic; each doubtful one is weighed alone."""
    if plain := [step for step in facts if doubts[step.id] < PLAIN]:
        yield _plain(plain, doubts)
    yield from (Group(doubts[step.id], [step]) for step in facts if doubts[step.id] >= PLAIN)


def _plain(facts: list[Step], doubts: dict[int, float]) -> Group:
    most = max(doubts[step.id] for step in facts)
    short = sum(len(step.text) for step in facts) < SHORT
    return Group((most + PLAIN) / 2 if short else most, facts)
