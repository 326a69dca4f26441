"""The verdicts that stand once a plan has been carried out."""

from collections.abc import Iterator
from dataclasses import replace

from ..reading.judging import Judged
from ..reading.memory import Passage
from ..reading.source import Source
from ..reading.units import units
from ..store import verdicts
from ..store.verdicts import KEEP, MOVE, Verdict
from .outcome import by_entry, left_of
from .plan import Plan, Step


def standing(judged: Judged, plan: Plan) -> dict[str, Verdict | None]:
    """By key. A verdict on text that leaves is spent, so that the same text, saved again, is judged afresh."""
    reading = judged.reading
    left = (passage for step, passage in zip(plan.steps, reading.passages, strict=True) if not step.stays)
    spent: dict[str, Verdict | None] = dict.fromkeys(key for passage in left for key in passage.keys)
    carried = [
        item
        for name, source in reading.sources.items()
        for number, own in by_entry(source, plan.steps).items()
        for item in _carried(source, own, reading.entries[name, number])
    ]
    return spent | dict(sorted(carried, key=lambda item: item[1].action == KEEP)) | judged.marks


def _carried(source: Source, own: list[Step], passages: list[Passage]) -> Iterator[tuple[str, Verdict]]:
    """What is left of an entry, in either file, may open with another sentence and so have other keys."""
    for file in {step.to for step in own if step.action == KEEP}:
        here = [step.action == KEEP and step.to == file for step in own]
        staying = [passage for passage, stays in zip(passages, here, strict=True) if stays]
        steps = [replace(step, to=None, action=KEEP if stays else MOVE) for step, stays in zip(own, here, strict=True)]
        for entry in left_of(source, steps):
            for unit in units(entry):
                exact = [one.verdict for one in staying if one.text == unit.text]
                given = exact or [one.verdict for one in staying if one.text in unit.text or unit.text in one.text]
                if all(given):
                    yield from ((key, one) for key in verdicts.keys(entry, unit.text) for one in given if one)
