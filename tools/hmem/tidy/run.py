"""A tidy from start to end: shown, or applied as one change."""

from dataclasses import dataclass, field, replace
from typing import Any

from ..base.errors import Refused
from ..host import memory_files, program
from ..store.change import Change, changing
from ..store.credentials import AFTERCARE, Credentials
from ..store.folder import Store
from ..store.scope import SHARED
from . import blocks, planner, proof, source
from .outcome import Outcome, work_out
from .plan import Plan

DEFAULT_TARGET = 60
MOVED_HOME = "The index entry names a path where the notes no longer are."


@dataclass(frozen=True)
class Tidy:
    plan: Plan
    outcomes: list[Outcome]
    backups: dict[str, bytes]
    warnings: list[str]
    moves: list[blocks.Move] = field(default_factory=list)
    change: str | None = None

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
            if found.index and outcome.shelves.repointed(found.index) != found.index:
                line = found.text[: max(0, found.text.find(found.index))].count("\n") + 1
                steps.append({"action": "repair", "file": found.name, "line": line, "reason": MOVED_HOME})
        steps += [{"action": "secret", "file": name, "reason": "a secret value in a backup"} for name in self.backups]
        steps += [step.as_json() for step in self.plan.steps if not step.stays]
        return steps + [
            {"action": "block", "file": move.file, "text": entry, "to": move.block.get("label")}
            for move in self.moves
            for entry in move.entries
        ]

    def as_json(self) -> dict[str, Any]:
        files = {outcome.source.file.target: outcome for outcome in self.outcomes}
        return {
            "steps": self.steps,
            "before": {target: outcome.source.file.usage for target, outcome in files.items()},
            "after": {target: memory_files.usage(o.entries, o.source.file.limit) for target, o in files.items()},
            "index": {target: outcome.index for target, outcome in files.items()},
            "warnings": self.warnings,
            "applied": self.change is not None,
            "change": self.change,
        }


def preview(store: Store, target: int = DEFAULT_TARGET, plan: Plan | None = None, *, index_only: bool = False) -> Tidy:
    """Writes nothing."""
    return _prepare(store, Credentials(store.home), target, plan, index_only)


def apply(store: Store, target: int = DEFAULT_TARGET, plan: Plan | None = None, *, index_only: bool = False) -> Tidy:
    with changing(store, "tidy", host=True) as change:
        tidy = _prepare(store, change.credentials, target, plan, index_only)
        for move in tidy.moves:
            change.write(move.block)
        for outcome in tidy.outcomes:
            _write(change, outcome)
        change.wanted.update({f"memories/{name}": data for name, data in tidy.backups.items()})
        change.summary = _summary(tidy)
    moved_secret = any(step["action"] == "secret" for step in tidy.steps)
    warnings = tidy.warnings + [AFTERCARE] * moved_secret
    return replace(tidy, warnings=warnings, change=change.record.id if change.record else None)


def _prepare(store: Store, credentials: Credentials, target: int, given: Plan | None, index_only: bool) -> Tidy:
    sources = source.load(store, credentials)
    plan = given or planner.make(store, sources, target)
    proof.check_plan(plan, sources)
    outcomes = [work_out(store, found, plan.steps) for found in sources.values()]
    outcomes, warnings = _filtered(store, outcomes)
    outcomes, moves = blocks.reduce(store, outcomes) if index_only else (outcomes, [])
    proof.check_outcomes(plan, outcomes, [text for move in moves for text in (move.block.body, *move.old_index)])
    for outcome in outcomes:
        if outcome.chars > (limit := outcome.source.file.limit) and outcome.changed:
            message = f"{outcome.source.name} would hold {outcome.chars:,} characters; its limit is {limit:,}."
            if any(step.to == outcome.source.name != step.file for step in plan.steps):
                raise Refused(f"{message} Move more out of it, or send less there.")
            warnings.append(message)
    return Tidy(
        plan, outcomes, source.cleaned_backups(store, credentials), ([] if index_only else plan.notes) + warnings, moves
    )


def _filtered(store: Store, outcomes: list[Outcome]) -> tuple[list[Outcome], list[str]]:
    """Put every entry that we worded or cut to Hermes's own filter."""
    fresh = [entry for outcome in outcomes for entry in outcome.entries if entry not in outcome.source.file.entries]
    known = [entry for outcome in outcomes for entry in outcome.source.entries] if fresh else []
    verdicts = program.blocked(store.home, fresh + known)
    if verdicts is None:
        return outcomes, ["No installed Hermes was found, so its entry filter was not asked."]
    blocked = {entry: verdict for entry, verdict in zip(fresh + known, verdicts, strict=True) if verdict}
    warnings, passed = [], []
    for outcome in outcomes:
        if outcome.index in blocked:
            outcome = replace(outcome, index=outcome.shelves.index(topics=False))
            if verdict := (program.blocked(store.home, [outcome.entries[-1]]) or [None])[0]:
                raise Refused(f"Hermes would block the index entry for its path ({verdict}). Set another store_folder.")
        for entry in blocked.keys() & set(outcome.kept):
            if not blocked.keys() & set(outcome.source.entries):
                raise Refused(f"Hermes would block the entry {entry!r} ({blocked[entry]}). Edit a saved plan.")
            warnings.append(f"Hermes blocks an entry of {outcome.source.name} ({blocked[entry]}); see `hmem audit`.")
        passed.append(outcome)
    return passed, warnings


def _write(change: Change, outcome: Outcome) -> None:
    store = change.store
    for note, tier in ((outcome.shelves.facts, "note"), (outcome.shelves.logs, "archive")):
        if note and not (store.exists(note.path) and store.read(note.path) == note):
            # A note started by hand has no header yet, and its text keeps the audience of Hermes's files.
            change.write(note if note.header else note.with_meta(tier=tier, scope=SHARED))
    if outcome.changed:
        change.set_entries(outcome.source.file.target, outcome.entries)


def _summary(tidy: Tidy) -> str:
    sizes = (
        f"{outcome.source.name} from {outcome.source.file.usage['chars']:,} to {outcome.chars:,} characters"
        for outcome in tidy.outcomes
        if outcome.changed
    )
    return "; ".join(sizes) or "Secrets taken out of backups"
