"""A tidy from start to end: shown, or applied as one change."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, TypedDict

from ...base.errors import Refused
from ...hermes import memory_files, program, sighting
from ...recall import wording
from ...store import verdicts
from ...store.change import Change, changing
from ...store.credentials import AFTERCARE, Credentials
from ...store.folder import Store
from ...store.scope import Viewer
from ...text import hints
from ..reading import judging, source
from ..reading.judging import Rewording, Verdicts
from ..reading.memory import GET_JUDGED, Reading
from . import blocks, planner, proof, remainder
from .outcome import TidiedFile, by_entry, sent_on, work_out
from .plan import Plan
from .planner import DEFAULT_TARGET
from .standing import standing

MOVED_HOME = (
    "The index entry names another folder than this home's notes. If Hermes sees the home under another path, "
    "as in Docker, run the tidy there."
)


class ShownMerge(TypedDict):
    ids: list[str]
    old: list[str]
    text: str
    lacks: list[str]
    """The numbers, names and paths that the new wording does not have."""


@dataclass(frozen=True)
class Tidy:
    plan: Plan
    outcomes: list[TidiedFile]
    backups: dict[str, bytes]
    warnings: list[str]
    moves: list[blocks.Move] = field(default_factory=list)
    change: str | None = None
    stored: dict[str, bytes | None] = field(default_factory=dict)
    """The files that keep the verdicts."""
    shown: Callable[[str], str] = str
    """Masks what may be a secret."""
    rewordings: list[Rewording] = field(default_factory=list)

    @property
    def merges(self) -> list[ShownMerge]:
        merges = []
        for passages, text in self.rewordings:
            old = [self.shown(passage.text) for passage in passages]
            lacks = list(dict.fromkeys(word for one in old for word in wording.lacking(one, text)))
            merges.append(ShownMerge(ids=[passage.id for passage in passages], old=old, text=text, lacks=lacks))
        return merges

    @property
    def steps(self) -> list[dict[str, Any]]:
        """Only what changes. A saved plan also lists what is kept."""
        steps: list[dict[str, Any]] = []
        for outcome in self.outcomes:
            found = outcome.source
            for fault in found.faults:
                steps.append({"action": "repair", "file": found.name, "line": fault.line, "reason": fault.message})
            for name in found.variables:
                steps.append({"action": "secret", "file": found.name, "variable": name, "reason": "a secret value"})
            for name in found.restored:
                steps.append({"action": "restore", "file": found.name, "variable": name, "reason": "no secret"})
            if found.index and outcome.moved_notes.repointed(found.index) != found.index:
                line = found.text[: max(0, found.text.find(found.index))].count("\n") + 1
                steps.append({"action": "repair", "file": found.name, "line": line, "reason": MOVED_HOME})
        steps += [{"action": "secret", "file": name, "reason": "a secret value in a backup"} for name in self.backups]
        steps += [step.as_json() | {"text": self.shown(step.text)} for step in self.plan.steps if not step.stays]
        return steps + [
            {"action": "block", "file": move.file, "text": self.shown(entry), "to": move.block.get("label")}
            for move in self.moves
            for entry in move.entries
        ]

    def as_json(self) -> dict[str, Any]:
        files = {outcome.source.file.target: outcome for outcome in self.outcomes}
        return {
            "steps": self.steps,
            "merges": self.merges,
            "draft": False,  # no plan rests on a guess; scripts read the field
            "before": {target: outcome.source.file.usage for target, outcome in files.items()},
            "after": {target: memory_files.usage(o.entries, o.source.file.limit) for target, o in files.items()},
            "index": {target: outcome.index for target, outcome in files.items()},
            "warnings": self.warnings,
            "applied": self.change is not None,
            "change": self.change,
        }


def preview(
    store: Store,
    target: int = DEFAULT_TARGET,
    plan: Plan | None = None,
    *,
    index_only: bool = False,
    verdicts: Verdicts | None = None,
    encoding: str | None = None,
    viewer: Viewer | None = None,
) -> Tidy:
    """Writes nothing. `verdicts` are laid over the stored ones, and `encoding` is the one to convert from."""
    reading = Reading(store, Credentials(store.home), viewer, encoding=encoding)
    return prepare(reading, target, plan, index_only, verdicts)


def apply(
    store: Store,
    target: int = DEFAULT_TARGET,
    plan: Plan | None = None,
    *,
    index_only: bool = False,
    verdicts: Verdicts | None = None,
    encoding: str | None = None,
    viewer: Viewer | None = None,
) -> Tidy:
    with changing(store, "tidy", host=True) as change:
        reading = Reading(store, change.credentials, viewer, encoding=encoding)
        tidy = prepare(reading, target, plan, index_only, verdicts)
        write(change, tidy)
    if any(outcome.index and outcome.index != outcome.source.index for outcome in tidy.outcomes):
        tidy = replace(tidy, warnings=[*tidy.warnings, *filter(None, [sighting.warning(store.home)])])
    if any(step["action"] == "secret" for step in tidy.steps):
        tidy = replace(tidy, warnings=[*tidy.warnings, AFTERCARE])
    return replace(tidy, change=change.record.id if change.record else None)


def repoint(store: Store) -> Tidy:
    """Lead the index entries to this home's notes, and move nothing for room."""
    return apply(store, 100, verdicts=Verdicts())


def prepare(reading: Reading, target: int, saved: Plan | None, index_only: bool, given: Verdicts | None) -> Tidy:
    store, judged = reading.store, judging.take(reading, given or Verdicts())
    reading, sources = judged.reading, judged.reading.sources
    plan = saved or planner.plan(judged, target, unblock=index_only)
    proof.check_plan(plan, sources, judged=saved is None)
    outcomes: list[TidiedFile] = []
    for name, found in sources.items():
        written = outcomes[-1].moved_notes.written if outcomes else {}
        days = {fact.text: fact.first_day for fact in reading.facts_of(name).values()}
        merged = [one.text for one in judged.rewordings if one.passages[0].file == name]
        outcomes.append(work_out(store, found, plan.steps, sent_on(sources, plan.steps, name) + merged, written, days))
    outcomes, warnings = _filtered(store, outcomes)
    outcomes, moves = blocks.reduce(store, outcomes) if index_only else (outcomes, [])
    proof.check_outcomes(plan, outcomes, [text for move in moves for text in (move.block.body, *move.old_index)])
    for outcome in outcomes:
        if outcome.chars > (limit := outcome.source.file.limit) and outcome.changed:
            message = f"{outcome.source.name} would hold {outcome.chars:,} characters; its limit is {limit:,}."
            has_grown = judged.rewordings and outcome.chars > outcome.source.file.usage["chars"]
            if has_grown or any(step.to == outcome.source.name != step.file for step in plan.steps):
                raise Refused(f"{message} Move more out of it, or send less there.")
            warnings.append(message)
    if not (index_only or saved):
        advice = _left_alone(reading, plan) if given is None else []
        warnings = plan.notes + _unsure_merges(plan) + _lost_openings(reading, plan) + advice + warnings
    stored = judged.wanted | verdicts.stored(store, judged.marks) | standing(judged, plan)
    backups = source.cleaned_backups(store, reading.credentials)
    return Tidy(
        plan, outcomes, backups, warnings, moves, stored=stored, shown=reading.undoubted, rewordings=judged.rewordings
    )


def write(change: Change, tidy: Tidy) -> None:
    for outcome in (outcome for outcome in tidy.outcomes if outcome.changed):
        change.set_entries(outcome.source.file.target, outcome.entries)
    for move in tidy.moves:
        change.write(move.block)
    tidy.outcomes[-1].moved_notes.write(change)
    for outcome in tidy.outcomes:
        file = outcome.source.file
        if file.encoding:
            change.encodings[f"memories/{file.path.name}"] = file.encoding
    change.wanted |= tidy.stored | {f"memories/{name}": data for name, data in tidy.backups.items()}
    change.summary = _summary(tidy)


def _unsure_merges(plan: Plan) -> list[str]:
    merges = ((step, plan.steps[step.into - 1]) for step in plan.steps if step.into)
    return [
        f"{step.passage} and {other.passage} were judged the same, but a value or a denial differs. Check them."
        for step, other in merges
        if hints.may_disagree(step.text, other.text)
    ]


def _lost_openings(reading: Reading, plan: Plan) -> list[str]:
    """A label is carried over to the rest of its entry. A subject that is only in the first sentence cannot be."""
    entries = (own for found in reading.sources.values() for own in by_entry(found, plan.steps).values())
    return [
        f"{first.passage} leaves, and the rest of its entry stays. Check that the rest still says what it is about."
        for first, *rest in entries
        if not first.stays and any(step.stays for step in rest) and not remainder.subject(first.text)
    ]


def _left_alone(reading: Reading, plan: Plan) -> list[str]:
    """What a tidy without new verdicts cannot act on, and how to get it done."""
    notes = []
    is_said = any(GET_JUDGED in note for note in plan.notes)
    if not is_said and any(passage.verdict is None for passage in reading.passages):
        notes.append(f"Text without a verdict stays where it is. To judge it, {GET_JUDGED}.")
    if any(step.stays and step.text in reading.blocked for step in plan.steps):
        notes.append("Hermes's filter blocks some text; `hmem audit` says how to reword it.")
    return notes


def _filtered(store: Store, outcomes: list[TidiedFile]) -> tuple[list[TidiedFile], list[str]]:
    """Put every entry that we worded or cut to Hermes's own filter."""
    fresh = [entry for outcome in outcomes for entry in outcome.entries if entry not in outcome.source.file.entries]
    known = [entry for outcome in outcomes for entry in outcome.source.entries] if fresh else []
    answers = program.blocked(store.home, fresh + known)
    if answers is None:
        return outcomes, ["No installed Hermes was found, so its entry filter was not asked."]
    blocked = {entry: why for entry, why in zip(fresh + known, answers, strict=True) if why}
    warnings, passed = [], []
    for outcome in outcomes:
        if outcome.index in blocked:
            outcome = replace(outcome, index=outcome.moved_notes.bare_index())
            if why := (program.blocked(store.home, [outcome.entries[-1]]) or [None])[0]:
                raise Refused(f"Hermes would block the index entry for its path ({why}). Set another store_folder.")
        for entry in blocked.keys() & set(outcome.kept):
            if not blocked.keys() & set(known):
                raise Refused(f"Hermes would block the entry {entry!r} ({blocked[entry]}). Keep or move all of it.")
            warnings.append(f"Hermes blocks an entry of {outcome.source.name} ({blocked[entry]}); see `hmem audit`.")
        passed.append(outcome)
    return passed, warnings


def _summary(tidy: Tidy) -> str:
    sizes = (
        f"{outcome.source.name} from {outcome.source.file.usage['chars']:,} to {outcome.chars:,} characters"
        for outcome in tidy.outcomes
        if outcome.changed
    )
    return "; ".join(sizes) or ("Secrets taken out of backups" if tidy.backups else "Verdicts stored")
