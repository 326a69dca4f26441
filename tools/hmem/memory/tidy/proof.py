"""The checks that stand between a plan and the disk. Each refuses; none repairs."""

import re
from collections.abc import Sequence

from ...base.decoding import BOM
from ...base.errors import Refused
from ...hermes import memory_files
from ...text import hints, sentences
from ..reading.source import Source
from .outcome import TidiedFile, by_entry
from .plan import Plan, PlanStep

MARKUP = " \t#*+-§:：" + BOM


def check_plan(plan: Plan, sources: dict[str, Source], *, judged: bool = False) -> None:
    """The plan is about these very files, and accounts for each of their sentences once."""
    for name, source in sources.items():
        if plan.made_from.get(name) != source.fingerprint:
            raise Refused(f"{name} has changed since the plan was made. Make a new one with `hmem tidy --save-plan`.")
        grouped = by_entry(source, plan.steps)
        for number, entry in enumerate(source.entries, 1):
            _check_covered(name, entry, grouped.pop(number, []))
        if grouped:
            stray = grouped[min(grouped)][0]
            raise Refused(f"Step {stray.id} names entry {stray.entry}, which {name} does not have.")
    for step in plan.steps:
        if step.action == "merge" and not judged:
            _check_merge(step, [other for other in plan.steps if other.id == step.into])


def check_outcomes(plan: Plan, outcomes: list[TidiedFile], elsewhere: Sequence[str] = ()) -> None:
    """Looks for the text in what would be written, trusting none of the code that put it there."""
    notes = [note.body for note in outcomes[-1].moved_notes.written.values()]
    notes += elsewhere
    written = _squeezed(" ".join([*(entry for one in outcomes for entry in one.entries), *notes]))
    for step in plan.steps:
        for sentence in sentences.split(step.text):
            if _squeezed(sentence.text) not in written:
                raise Refused(f"This sentence of {step.file} would end up nowhere: {sentence.text!r}.")
    for outcome in outcomes:
        source = outcome.source
        repaired = _squeezed(" ".join([*source.entries, source.index or ""]))
        for line in source.text.replace(BOM, "").split("\n"):
            if _squeezed(line).strip(MARKUP) not in repaired:
                raise Refused(f"Repairing {source.name} would lose the line {line!r}.")
        if memory_files.parse(memory_files.join(outcome.entries)) != outcome.entries:
            raise Refused(f"Hermes would split the new {source.name} in other places than planned.")


def _check_covered(name: str, entry: str, steps: list[PlanStep]) -> None:
    rest = entry
    for step in steps:
        if not step.text.strip() or not rest.startswith(step.text):
            break
        rest = rest[len(step.text) :].lstrip()
    else:
        if not rest:
            return
    if rest:
        raise Refused(
            f"The plan would lose this text of {name}: {sentences.split(rest)[0].text!r}. "
            "Every step must keep its text word for word and in order; change only its action."
        )
    raise Refused(f"Step {step.id} holds text that {name} does not. A tidy adds nothing; use the memory tool.")


def _check_merge(step: PlanStep, targets: list[PlanStep]) -> None:
    if len(targets) != 1 or targets[0].action not in ("keep", "move"):
        raise Refused(f"Step {step.id} is a merge, so `into` must be the id of one step that is kept or moved.")
    if hints.may_disagree(step.text, targets[0].text):
        raise Refused(
            f"Steps {step.id} and {step.into} may contradict each other, so they cannot be merged. "
            "Ask the user which is true, and archive the other."
        )


def _squeezed(text: str) -> str:
    return re.sub(r"\s+", " ", text).strip()
