"""Duplicates and contradictions, as findings."""

from collections.abc import Iterator

from .finding import WARNING, Finding
from .survey import Survey

_REMEDIES = {
    "duplicate": "Give them the verdict `same`, the fuller one first; `conflict` if they disagree; else `false_alarm`.",
    "contradiction": "Ask the user which is true, and give the other the verdict `archive`; if both, `false_alarm`.",
}
_ELSEWHERE = " A side without an id is not in memory's two files: edit it where it stands."
_DOUBT = {
    "duplicate": " The wording differs enough that they may disagree: read both before merging.",
    "contradiction": " They may instead repeat each other, or both be true.",
}


def check(survey: Survey) -> Iterator[Finding]:
    for pair in survey.pairs:
        reason = pair.reason.capitalize() if pair.judged else f"By their words: {pair.reason}"
        message = f"{reason}.{'' if pair.certain else _DOUBT[pair.kind]}"
        where = [survey.entry(side.within).place(side.start, side.end) for side in pair.sides]
        ids = [passage.id for passage in pair.passages]
        remedy = _REMEDIES[pair.kind] + _ELSEWHERE * (len(ids) < 2) if ids else "Edit one of them where it stands."
        yield Finding(pair.kind, WARNING, message, remedy, where, pair.certain, ids, guess=not pair.judged)
