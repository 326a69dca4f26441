"""The facts as they stand once a plan has been carried out."""

from collections.abc import Iterator
from dataclasses import replace

from ...store import facts
from ...store.facts import Fact
from ...store.verdicts import KEEP, MOVE, Verdict
from ...text import sentences
from ..reading.judging import Judged
from ..reading.memory import Passage, Reading
from ..reading.source import Source
from .outcome import by_entry, left_of
from .plan import Plan, PlanStep


def standing(judged: Judged, plan: Plan) -> dict[str, bytes | None]:
    """The files that differ, for `change.wanted`."""
    reading, wanted = judged.reading, {}
    for name, source in reading.sources.items():
        for number, own in by_entry(source, plan.steps).items():
            passages = reading.entries[name, number]
            before = reading.fact_of(passages[0])
            cues = judged.cues.get(passages[0].entry_id, before.cues)
            if not any(step.action == KEEP for step in own):
                # Its verdict is spent, so that the same text, saved again, is judged afresh.
                wanted[before.text] = replace(before.judged({}), target=source.file.target, cues=cues)
            for fact in _remaining(reading, source, own, passages):
                if (cued := replace(fact, cues=cues)) != before:
                    wanted[fact.text] = cued
            # A part that moves is a fact of its own, which the entry's cues must bring back.
            for text in (step.text for step in own if cues and step.action == MOVE and step.text != before.text):
                wanted[text] = replace(facts.of(reading.store.home, text), cues=cues)
    for passages, text in judged.rewordings:
        parts = [reading.fact_of(passage) for passage in passages]
        cues = tuple(dict.fromkeys(cue for part in parts for cue in part.cues))
        until = max(part.until for part in parts) if all(part.until for part in parts) else ""
        merged = replace(parts[0], text=text, verdict=KEEP, parts={}, judge=reading.viewer.audience)
        wanted[text] = replace(merged, cues=cues, until=until)
    return {facts.name_of(text): facts.encoded(fact) for text, fact in wanted.items()}


def _remaining(reading: Reading, source: Source, own: list[PlanStep], passages: list[Passage]) -> Iterator[Fact]:
    """What is left of an entry, in either file. It is the same fact, and its sentences keep their verdicts."""
    before = reading.fact_of(passages[0])
    if any(passage.verdict != before.verdict_on(passage.text) for passage in passages):
        before = replace(before, judge=reading.viewer.audience)
    for file in {step.to for step in own if step.action == KEEP}:
        here = [step for step in own if step.action == KEEP and step.to == file]
        steps = [replace(step, to=None, action=KEEP if step in here else MOVE) for step in own]
        staying = [passage for passage in passages if any(passage.text in step.text for step in here)]
        for entry in left_of(source, steps):
            given = {sentence.text: _verdict_on(sentence.text, staying) for sentence in sentences.split(entry)}
            yield replace(before, text=entry, target="" if file else before.target).judged(given)


def _verdict_on(sentence: str, passages: list[Passage]) -> Verdict | None:
    """A sentence may have gained its entry's label."""
    exact = [one for one in passages if sentence in one.text]
    labelled = [one for one in passages if sentence.endswith(sentences.split(one.text)[0].text)]
    return next((one.verdict for one in exact or labelled), None)
