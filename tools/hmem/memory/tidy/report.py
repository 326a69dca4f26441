"""A tidy in words, for the terminal and the chat alike."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter

from ...hermes.memory_files import FILE_NAMES, percent
from ..reading import index_entry
from .plan import PlanStep
from .run import Tidy

_ENTRY = attrgetter("file", "entry")
JUDGED_WIDTH = 90
"""A judge has just read the passage, so its opening is enough."""


def lines(tidy: Tidy) -> list[str]:
    """All of it but the way to approve, which depends on who asks."""
    figures, fills = tidy.as_json(), []
    for target, name in FILE_NAMES.items():
        before, after = (percent(figures[moment][target]) for moment in ("before", "after"))
        fills.append(f"{name}: {before} full before, {after} after")
    return [*(done(tidy) if tidy.change else plan(tidy)), "", *fills, *tidy.warnings]


def plan(tidy: Tidy) -> Iterator[str]:
    yield from _repairs(tidy)
    for outcome in tidy.outcomes:
        if encoding := outcome.source.file.encoding:
            yield f"\nRead as {encoding}, {outcome.source.name} says this. If it is garbled, name another encoding:"
            yield from (_marked("+", tidy.shown(entry)) for entry in outcome.entries)
    merged = {name for merge in tidy.merges for name in merge["ids"]}
    yield from _moves(tidy, [step for step in tidy.plan.steps if not step.stays and step.passage not in merged])
    yield from _merges(tidy)
    yield from _waiting(tidy)
    for move in tidy.moves:
        yield f"\nInto the system block {move.block.get('label')}, which is in every prompt too:"
        yield from (_marked("-", f"{move.file}: {tidy.shown(entry)}") for entry in move.entries)
    written = [
        f"{outcome.source.name}: {tidy.shown(entry)}"
        for outcome in tidy.outcomes
        for entry in outcome.entries
        if entry not in outcome.source.file.entries and not any(entry == one.text for one in tidy.rewordings)
    ]
    if written:
        yield "\nEntries that are new or read differently:"
        yield from (_marked("+", entry) for entry in written)


def done(tidy: Tidy) -> Iterator[str]:
    """The plan has been seen, so the moves are only counted."""
    yield from _repairs(tidy)
    yield from _merges(tidy)
    leaving = [step for step in tidy.plan.steps if not step.stays]
    entries = dict.fromkeys((_place(step), step.file, step.entry) for step in leaving)
    for place, count in Counter(place for place, _, _ in entries).items():
        yield f"Moved text from {count} {'entries' if count > 1 else 'entry'} to {place}."
    yield from (f"Moved the entries of {move.file} into the block {move.block.get('label')}." for move in tidy.moves)
    if tidy.outcomes[-1].moved_notes.written:
        yield f"The notes are in {index_entry.folder(tidy.outcomes[-1].moved_notes.store)}."
    yield from _waiting(tidy)


def _merges(tidy: Tidy) -> Iterator[str]:
    for merge in tidy.merges:
        yield "\nOne wording for several; the old ones go to the archive:"
        yield from (_marked("-", text) for text in merge["old"])
        yield _marked("+", merge["text"])
        if merge["lacks"]:
            yield f"The new wording lacks: {', '.join(merge['lacks'])}"


def _repairs(tidy: Tidy) -> Iterator[str]:
    for step in tidy.steps:
        if step["action"] == "repair":
            yield f"Repair {step['file']}, line {step['line']}: {step['reason']}"
        elif step["action"] == "secret":
            yield f"Secret in {step['file']}, to the env file" + (
                f" as {step['variable']}" if "variable" in step else ""
            )
        elif step["action"] == "restore":
            yield f"No secret: the text of {step['variable']} goes back into {step['file']}"


def _waiting(tidy: Tidy) -> Iterator[str]:
    waiting = (step for step in tidy.plan.steps if step.stays and step.topic)
    openings = [" ".join(tidy.shown(next(own).text).split()[:4]) for _, own in groupby(waiting, _ENTRY)]
    if openings:
        yield f"These may move, but stay until their room is needed: {'; '.join(f'{words}…' for words in openings)}"


def _moves(tidy: Tidy, steps: list[PlanStep]) -> Iterator[str]:
    for place in dict.fromkeys(map(_place, steps)):
        yield f"\nTo {place}:"
        for (file, _), group in groupby((step for step in steps if _place(step) == place), _ENTRY):
            own = list(group)
            text, first = " ".join(tidy.shown(step.text) for step in own), own[0]
            if first.passage and first.role != "blocked" and len(text) > JUDGED_WIDTH:
                text = " ".join(text.split())[:JUDGED_WIDTH] + "…"
            why = f"  ({first.reason})" if first.role == "blocked" else ""
            yield _marked("-", f"{file}: {text}{why}")


def _place(step: PlanStep) -> str:
    if step.action == "move":
        return f'the note "{step.topic}"' if step.topic else "a note"
    return "the archive" if step.action != "keep" else str(step.to)


def _marked(sign: str, text: str) -> str:
    return f"{sign} " + text.replace("\n", f"\n{sign}   ")
