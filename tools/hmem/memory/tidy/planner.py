"""Choosing what leaves the prompt. Only a verdict lets anything leave."""

from collections.abc import Iterable
from dataclasses import replace

from ...hermes import layout
from ...hermes.config import PROVIDER
from ...hermes.memory_files import SEPARATOR, YELLOW, join
from ...store import limits
from ...store.folder import Store
from ...store.verdicts import ARCHIVE, KEEP, MERGE, MOVE
from ..reading import pairs
from ..reading.judging import Judged
from ..reading.memory import GET_JUDGED, Passage, Reading
from ..reading.source import Source
from .outcome import by_entry, left_of, size
from .plan import Plan, PlanStep

DEFAULT_TARGET = 60
LEAST_GAIN = 40
"""Characters. Moves that free less than this are not worth what leaves the prompt."""
REASONS = {
    "log": "a log or status line",
    "debris": "left over from a template or an import",
    "fact": "a lasting fact, needed now and then",
    "preference": "a preference or the user's identity",
    "rule": "a standing rule",
    "contradiction": "one side of a contradiction; only the user can settle it",
    "pointer": "it leads to moved notes",
    "blocked": "Hermes's filter keeps it from the prompt; reword it to bring it back",
}


def plan(judged: Judged, target: int, *, unblock: bool = False) -> Plan:
    """With `unblock`, a passage that Hermes's filter blocks leaves too, unless it has a verdict."""
    reading = judged.reading
    disputed = {passage.entry_id for pair in pairs.conflicts(reading) for passage in pair.passages}
    numbers = {passage.id: number for number, passage in enumerate(reading.passages, 1)}
    steps = []
    for passage in reading.passages:
        step = _step(judged, passage, numbers, passage.entry_id in disputed)
        if unblock and not passage.verdict and passage.text in reading.blocked:
            step.role, step.action = "blocked", ARCHIVE
        step.reason = _reason(step, passage)
        steps.append(step)
    made = Plan({name: source.fingerprint for name, source in reading.sources.items()}, steps)
    for source in reading.sources.values():
        made.notes += _make_room(reading, source, steps, target)
    movable = (passage for passage in reading.passages if passage.verdict and passage.verdict.action == MOVE)
    if doubted := [passage.id for passage in movable if reading.doubts(passage.text)]:
        made.notes.append(f"{', '.join(doubted)} may hold a secret, and stays until judged `secret` or `no_secret`.")
    return made


def _step(judged: Judged, passage: Passage, numbers: dict[str, int], disputed: bool) -> PlanStep:
    """A passage that may move gets its topic, and stays until its room is needed."""
    step = PlanStep(
        numbers[passage.id], passage.file, passage.entry, passage.text, role=passage.role, passage=passage.id
    )
    action, topic = passage.verdict or (None, None)
    if action in (ARCHIVE, MERGE):
        first = judged.merges.get(passage.id) if action == MERGE else None
        return replace(step, action=action, into=numbers[first.id] if first else None)
    if action == KEEP:
        step.to = judged.transfers.get(passage.id)
    if disputed:
        return replace(step, role="contradiction")
    # A value that may be a secret is not moved to a note until somebody has said what it is.
    if judged.reading.doubts(judged.reading.entry_of(passage)):
        return step
    return replace(step, topic=topic)


def _reason(step: PlanStep, passage: Passage) -> str:
    if step.action == MERGE:
        return "it says the same as another" if step.into else "a merged wording takes its place"
    if passage.verdict is None and step.role not in ("blocked", "contradiction"):
        return "it has no verdict"
    return REASONS[step.role]


def _make_room(reading: Reading, source: Source, steps: list[PlanStep], target: int) -> list[str]:
    """Turn as many of this file's steps into moves as its room needs. Returns what to tell the user."""
    store, limit = reading.store, source.file.limit
    goal = limit * target // 100
    repaired = len(join([*source.entries, *filter(None, [source.index])]))
    unmoved = size(store, source, steps)
    crowded = max(len(join(source.file.entries)), repaired, unmoved) * 100 > YELLOW * limit
    config = store.home.config
    if config.sandboxed and config.provider != PROVIDER:
        return [_out_of_reach(source, target)] if crowded and unmoved > goal else []
    entries = list(by_entry(source, steps).values())
    staying = [step for own in entries for step in own if step.stays]
    for own in entries:
        rest = [step for step in own if step.stays]
        # What a log leaves behind would make little sense alone.
        if rest != own and all(step.topic for step in rest):
            _set(rest, MOVE)
    if crowded or target != DEFAULT_TARGET:
        movable, before = [step for step in staying if step.stays], size(store, source, steps)
        _move_until(goal, store, source, steps, (_movable(source, own) for own in entries))
        if before <= limit and before - size(store, source, steps) < LEAST_GAIN:
            _set(movable, KEEP)
    now = size(store, source, steps)
    if now >= max(unmoved, repaired):
        _set(staying, KEEP)  # the index entry would cost more than the moves free
        now = unmoved
    return [_missed(reading, source, target, steps)] if crowded and now > goal else []


def _movable(source: Source, own: list[PlanStep]) -> list[PlanStep]:
    """An entry's opening names the subject of the rest, so it leaves only with all of it."""
    staying = [step for step in own if step.stays]
    movable = [step for step in staying if step.topic]
    if movable != staying:
        movable = [step for step in movable if step is not own[0]]
    left = left_of(source, [replace(step, action=MOVE) if step in movable else step for step in own])
    return [] if any(map(layout.BOUNDARY.search, left)) else movable


def _move_until(
    goal: int, store: Store, source: Source, steps: list[PlanStep], groups: Iterable[list[PlanStep]]
) -> None:
    estimate = size(store, source, steps)
    for group in groups:
        # The estimate leaves out the index entry, so it only says when a true count is worth making.
        if estimate <= goal:
            estimate = size(store, source, steps)
        if estimate <= goal:
            return
        _set(group, MOVE)
        estimate -= sum(len(step.text) + len(SEPARATOR) for step in group)


def _set(steps: list[PlanStep], action: str) -> None:
    for step in steps:
        step.action = action


def _out_of_reach(source: Source, target: int) -> str:
    return (
        f"{source.name} stays over {target}%: the agent's file tool runs in a container or over SSH and could "
        "not read moved facts. `hmem install --provider` lifts this."
    )


def _missed(reading: Reading, source: Source, target: int, steps: list[PlanStep]) -> str:
    staying = [p for step, p in zip(steps, reading.passages, strict=True) if step.stays and step.file == source.name]
    opening = f"{source.name} stays over {target}%"
    if unjudged := sum(passage.verdict is None for passage in staying):
        return f"{opening}: {unjudged} of its passages have no verdict and may be needed. To judge them, {GET_JUDGED}."
    way = limits.command(source.file.target, source.file.limit)
    return f"{opening}: what is left was judged to be needed in every prompt. To raise the limit, run `{way}`."
