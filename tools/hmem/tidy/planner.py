"""Choosing what leaves the prompt, such that the agent is no worse for it."""

import re
from collections import defaultdict
from dataclasses import replace

from ..host import layout, program
from ..host.config import PROVIDER
from ..host.memory_files import YELLOW, join
from ..store.folder import Store
from ..text import likeness, routing
from ..text.clauses import Side
from . import shelf
from .outcome import by_entry, left_of, work_out
from .plan import Plan, Step
from .ranking import least_needed_first
from .source import Source
from .units import PASSING, units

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
POINTER = re.compile(rf"[/\\]{shelf.FOLDER}[/\\](?:memory|user)(?:-log)?\.md|\bmoved-(?:memory|user)\b")


def make(store: Store, sources: dict[str, Source], target: int) -> Plan:
    plan = Plan({name: source.fingerprint for name, source in sources.items()}, _read(sources))
    _mark_blocked(store, plan.steps)
    config = store.home.config
    reachable = config.provider == PROVIDER or not config.sandboxed
    for source in sources.values():
        entries = list(by_entry(source, plan.steps).values())
        for steps in entries:
            _move_passing(source, steps)
        limit, repaired = source.file.limit, len(join([*source.entries, *filter(None, [source.index])]))
        crowded = max(len(join(source.file.entries)), repaired) * 100 > YELLOW * limit
        if crowded and reachable:
            _make_room(store, sources, source, plan.steps, limit * target // 100)
        size = work_out(store, source, plan.steps).chars
        if size > repaired and size * 100 > YELLOW * limit:
            # The index entry would cost more than the moves free.
            for step in (step for steps in entries for step in steps if step.role != "blocked"):
                step.action = "keep"
            size = repaired
        if crowded and size * 100 > target * limit:
            plan.notes.append(_missed(source, target, reachable))
    for step in plan.steps:
        step.reason = REASONS[step.role]
    return plan


def _read(sources: dict[str, Source]) -> list[Step]:
    entries = [(name, at, entry) for name, source in sources.items() for at, entry in enumerate(source.entries, 1)]
    parts = [units(entry) for _, _, entry in entries]

    def is_log(side: Side) -> bool:
        return all(unit.role == "log" for unit in parts[side.entry] if side.start < unit.end and unit.start < side.end)

    disputed: dict[int, list[Side]] = {}
    for pair in likeness.find_pairs([entry for _, _, entry in entries]):
        # Two logs that differ tell of two moments; there is nothing to settle.
        if (pair.kind == "contradiction" or not pair.certain) and not (is_log(pair.a) and is_log(pair.b)):
            for side in (pair.a, pair.b):
                disputed.setdefault(side.entry, []).append(side)
    steps: list[Step] = []
    for position, (name, number, entry) in enumerate(entries):
        for unit in parts[position]:
            role = unit.role
            if POINTER.search(entry):
                role = "pointer"
            elif any(side.start < unit.end and unit.start < side.end for side in disputed.get(position, ())):
                role = "contradiction"
            elif role == "fact" and name == "USER.md" and not _surely_reference(unit.text):
                role = "preference"
            steps.append(Step(len(steps) + 1, name, number, unit.text, role=role))
    return steps


def _surely_reference(text: str) -> bool:
    route = routing.route(text)
    return route.kind == "reference" and route.confident


def _mark_blocked(store: Store, steps: list[Step]) -> None:
    """One blocked sentence hides its whole entry, so archiving it gives the agent the rest back."""
    for step, verdict in zip(steps, program.blocked(store.home, [step.text for step in steps]) or (), strict=False):
        if verdict:
            step.role, step.action = "blocked", "archive"


def _move_passing(source: Source, steps: list[Step]) -> None:
    _try_moving(source, [step for step in steps if step.role in PASSING and step.stays], steps)


def _try_moving(source: Source, leaving: list[Step], own: list[Step]) -> bool:
    """Move them, unless what is left of their entry would then read as less needed than it is, or as a separator."""
    if not leaving:
        return False
    facts = [unit.text for unit in units(source.entries[own[0].entry - 1]) if unit.role == "fact"]
    held = [step.text for step in own if step.role in PASSING and step.stays and step not in leaving]
    for step in leaving:
        step.action = PASSING.get(step.role, "move")
    left = left_of(source, own)
    demoted = any(
        not any(text in unit.text or unit.text in text for text in (facts if unit.role == "fact" else held))
        for entry in left
        for unit in units(entry)
        if unit.role in (*PASSING, "fact")
    )
    if spoilt := demoted or any(map(layout.BOUNDARY.search, left)):
        for step in leaving:
            step.action = "keep"
    return not spoilt


def _make_room(store: Store, sources: dict[str, Source], source: Source, steps: list[Step], goal: int) -> None:
    """While the file stays crowded, go on until nothing changes, so that a second tidy has nothing to do."""
    before = None
    while before != (now := [(step.role, step.action) for step in steps]):
        before = now
        _move_lasting(store, source, steps, goal)
        if work_out(store, source, steps).chars * 100 <= YELLOW * source.file.limit:
            return
        _reread(store, sources, source, steps)


def _move_lasting(store: Store, source: Source, steps: list[Step], goal: int) -> None:
    size, entries = work_out(store, source, steps).chars, by_entry(source, steps)
    for group, bearable in least_needed_first(source, steps, goal):
        # The estimate leaves out the index entry, so it only says when a true count is worth making.
        if size <= bearable and (size := work_out(store, source, steps).chars) <= bearable:
            return
        if _try_moving(source, group, own := entries[group[0].entry]):
            size -= sum(len(step.text) + 3 for step in group)
            _move_passing(source, own)


def _reread(store: Store, sources: dict[str, Source], source: Source, steps: list[Step]) -> None:
    """Whether two sentences disagree depends on the text around them, and some of that has just left."""
    left = {name: replace(one, entries=work_out(store, one, steps).kept) for name, one in sources.items()}
    entries, facts = left[source.name].entries, defaultdict(list)
    for step in _read(left):
        if step.file == source.name and step.role == "fact":
            facts[entries[step.entry - 1]].append(step.text)
    for own in by_entry(source, steps).values():
        plain = [text for entry in left_of(source, own) for text in facts[entry]]
        for step in own:
            if step.stays and step.role == "contradiction" and any(text.endswith(step.text) for text in plain):
                step.role = "fact"


def _missed(source: Source, target: int, reachable: bool) -> str:
    if not reachable:
        return (
            f"{source.name} stays over {target}%: the agent's file tool runs in a container or over SSH and could "
            "not read moved facts. `hmem install --provider` lifts this."
        )
    return (
        f"{source.name} stays over {target}%: what is left may be needed in every prompt. Move or merge more by "
        f"editing a plan (`hmem tidy --save-plan FILE`), or raise memory.{source.file.target}_char_limit."
    )
