"""Choosing what leaves the prompt: what was judged first, and in a draft also what the wording suggests."""

from collections.abc import Iterable
from dataclasses import replace

from ...hermes import layout
from ...hermes.config import PROVIDER
from ...hermes.memory_files import YELLOW, join
from ...store import limits
from ...store.folder import Store
from ...store.verdicts import ARCHIVE, KEEP, MERGE, MOVE
from ..reading import pairs
from ..reading.judging import Judged
from ..reading.memory import GET_JUDGED, Passage, Reading
from ..reading.source import Source
from . import topic_notes
from .outcome import by_entry, left_of, size
from .plan import Plan, Step
from .ranking import least_needed_first

DEFAULT_TARGET = 60
REASONS = {
    "log": "a log or status line",
    "debris": "left over from a template or an import",
    "procedure": "a procedure; it would make a good skill",
    "fact": "a lasting fact, needed now and then",
    "environment": "about the environment, needed every turn",
    "preference": "a preference or the user's identity",
    "rule": "a standing rule",
    "contradiction": "one side of a contradiction; only the user can settle it",
    "pointer": "it leads to moved notes",
    "blocked": "Hermes's filter keeps it from the prompt; reword it to bring it back",
}


def plan(judged: Judged, target: int, *, draft: bool, unblock: bool = False) -> Plan:
    """Only a `draft` acts on guesses. With `unblock`, even a rule leaves if Hermes blocks it."""
    reading = judged.reading
    held = pairs.disputed(pairs.find(reading) if draft else pairs.conflicts(reading))
    numbers = {passage.id: number for number, passage in enumerate(reading.passages, 1)}
    steps = [_step(judged, passage, numbers, passage.id in held) for passage in reading.passages]
    if draft:
        _take_the_sure(reading, steps, unblock)
    made = Plan({name: source.fingerprint for name, source in reading.sources.items()}, steps)
    for source in reading.sources.values():
        made.notes += _make_room(reading, source, steps, target, draft)
    waiting = (one for one in reading.passages if one.verdict and one.verdict.action == MOVE)
    if asked := dict.fromkeys(one.id for one in waiting if reading.doubts(one.text)):
        made.notes.append(f"{', '.join(asked)} may hold a secret, and stays until judged `secret` or `no_secret`.")
    for step in steps:
        step.reason = "it says the same as another" if step.action == MERGE else REASONS[step.role]
        step.topic = step.topic if step.action == MOVE or not step.guess else None
        step.guess = step.guess and not step.stays and step.role != "blocked"
    return made


def _step(judged: Judged, passage: Passage, numbers: dict[str, int], disputed: bool) -> Step:
    step = Step(numbers[passage.id], passage.file, passage.entry, passage.text, role=passage.role, passage=passage.id)
    action, topic = passage.verdict or (None, None)
    if action in (ARCHIVE, MERGE):
        return replace(step, action=action, into=numbers[judged.merges[passage.id].id] if action == MERGE else None)
    if action == KEEP:
        step.to = judged.transfers.get(passage.id)
    if disputed:
        return replace(step, role="contradiction")
    # A value that may be a secret is not moved to a note until somebody has said what it is.
    if judged.reading.doubts(judged.reading.entry_of(passage)):
        return step
    return replace(step, topic=topic, guess=action is None)


def _take_the_sure(reading: Reading, steps: list[Step], unblock: bool) -> None:
    """One blocked sentence hides its whole entry, so taking it out gives the agent the rest back."""
    for step, passage in zip(steps, reading.passages, strict=True):
        if why := (reading.blocked or {}).get(step.text):
            # These are for the user to reword, which the audit asks for as long as they stay.
            needed = passage.verdict or passage.role in ("rule", "preference") or "invisible" in why
            step.role, step.action = "blocked", KEEP if needed and not unblock else ARCHIVE
        elif step.role == "log" and reading.is_sure_log(passage):
            step.action = ARCHIVE
    for source in reading.sources.values():
        for own in by_entry(source, steps).values():
            if any(map(layout.BOUNDARY.search, left_of(source, own))):  # what is left would read as a separator
                _set((step for step in own if step.guess), KEEP)


def _make_room(reading: Reading, source: Source, steps: list[Step], target: int, draft: bool) -> list[str]:
    """Returns what there is to say of this file."""
    store, limit = reading.store, source.file.limit
    goal, repaired = limit * target // 100, len(join([*source.entries, *filter(None, [source.index])]))
    unmoved = size(store, source, steps)
    crowded = max(len(join(source.file.entries)), repaired, unmoved) * 100 > YELLOW * limit
    config = store.home.config
    if config.sandboxed and config.provider != PROVIDER:
        return [_out_of_reach(source, target)] if crowded and unmoved > goal else []
    entries = list(by_entry(source, steps).values())
    staying = [step for own in entries for step in own if step.stays]
    for own in entries:
        # What a log leaves behind would make little sense alone.
        if not all(step.stays for step in own) and all(step.topic for step in own if step.stays):
            _set((step for step in own if step.stays), MOVE)
    if crowded or target != DEFAULT_TARGET:
        _move(store, source, steps, ((_movable(source, own), goal) for own in entries))
    if crowded and draft and source.file.target == "memory":
        # Any guess may evict a rule, so a draft stops once the file is not crowded, unless it is told to go on.
        enough = limit * YELLOW // 100 if target == DEFAULT_TARGET else goal
        _move(store, source, steps, least_needed_first(source, steps, enough))
    if (now := size(store, source, steps)) >= max(unmoved, repaired):
        _set(staying, KEEP)  # the index entry would cost more than the moves free
        now = unmoved
    return [_missed(reading, source, target, steps)] if crowded and now > goal else []


def _movable(source: Source, own: list[Step]) -> list[Step]:
    """An entry's opening names the subject of the rest, so it leaves only with all of it."""
    staying = [step for step in own if step.stays]
    movable = [step for step in staying if step.topic]
    if movable != staying:
        movable = [step for step in movable if step is not own[0]]
    left = left_of(source, [replace(step, action=MOVE) if step in movable else step for step in own])
    return [] if any(map(layout.BOUNDARY.search, left)) else movable


def _move(store: Store, source: Source, steps: list[Step], groups: Iterable[tuple[list[Step], int]]) -> None:
    """Move each group in turn, until the file is no longer than the next one can bear."""
    estimate = size(store, source, steps)
    for group, bearable in groups:
        # The estimate leaves out the index entry, so it only says when a true count is worth making.
        if estimate <= bearable and (estimate := size(store, source, steps)) <= bearable:
            return
        passing = all(step.guess and step.role in ("log", "debris") for step in group)
        _set(group, ARCHIVE if passing else MOVE)
        if guessed := [step for step in group if step.guess]:
            topic = topic_notes.topic(" ".join(step.text for step in guessed))
            for step in guessed:
                step.topic = topic
        estimate -= sum(len(step.text) + 3 for step in group)


def _set(steps: Iterable[Step], action: str) -> None:
    for step in list(steps):
        step.action = action


def _out_of_reach(source: Source, target: int) -> str:
    return (
        f"{source.name} stays over {target}%: the agent's file tool runs in a container or over SSH and could "
        "not read moved facts. `hmem install --provider` lifts this."
    )


def _missed(reading: Reading, source: Source, target: int, steps: list[Step]) -> str:
    staying = [p for step, p in zip(steps, reading.passages, strict=True) if step.stays and step.file == source.name]
    opening = f"{source.name} stays over {target}%"
    if unjudged := sum(passage.verdict is None for passage in staying):
        return f"{opening}: {unjudged} of its passages have no verdict and may be needed. To judge them, {GET_JUDGED}."
    way = limits.command(source.file.target, source.file.limit)
    return f"{opening}: what is left was judged to be needed in every prompt. To raise the limit, run `{way}`."
