"""Duplicates and contradictions, as findings."""

from collections.abc import Iterator

from ..reading import pairs
from .finding import WARNING, Action, Finding
from .survey import Survey

_REMEDIES = {
    "duplicate": "Give them the verdict `same`, the fuller one first; `conflict` if they disagree; else `false_alarm`.",
    "contradiction": "Ask the user which is true, and give the other the verdict `archive`; if both, `false_alarm`.",
}
_ELSEWHERE = " A side without an id is not in memory's two files: edit it where it stands."
_DOUBT = " One side has words that the other lacks: read both before merging."


def check(survey: Survey) -> Iterator[Finding]:
    for pair in pairs.find(survey.reading, survey.paragraphs):
        message = f"{pair.reason.capitalize()}.{'' if pair.certain else _DOUBT}"
        where = [survey.place(side.within, side.start, side.end) for side in pair.sides]
        ids = [passage.id for passage in pair.passages]
        yield Finding(
            pair.kind, WARNING, message, _remedy(pair), where, pair.certain, ids, not pair.judged, _actions(ids)
        )


def _actions(ids: list[str]) -> list[Action]:
    """A side without an id is not in Hermes's two files."""
    both = Action("Both hold", {"false_alarm": ids})
    if len(set(ids)) < 2:
        return [Action("Archive the entry", {"archive": ids}), both] if ids else []
    first, second = ids
    return [Action("Keep the first", {"archive": [second]}), Action("Keep the second", {"archive": [first]}), both]


def _remedy(pair: pairs.Pair) -> str:
    if not pair.passages:
        return "Edit one of them where it stands."
    return _REMEDIES[pair.kind] if len(pair.passages) == 2 else _REMEDIES[pair.kind] + _ELSEWHERE
