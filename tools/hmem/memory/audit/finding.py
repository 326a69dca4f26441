"""What a check reports."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

NOTE, WARNING, ERROR = SEVERITIES = ("note", "warning", "error")


class Place(NamedTuple):
    file: str
    line: int = 1
    """In holographic's database, the fact's id."""
    text: str = ""
    """The sentence concerned, with secrets masked."""


@dataclass(frozen=True)
class Action:
    """One way for a person to settle a finding: verdicts, an undo, or with neither a tidy."""

    label: str
    verdicts: Mapping[str, object] | None = None
    undo: str = ""


TIDY = (Action("Tidy"),)


class Finding(NamedTuple):
    kind: str
    severity: str
    message: str
    remedy: str
    where: Sequence[Place]
    certain: bool | None = None
    """For a pair: False when one side has words that the other lacks."""
    ids: Sequence[str] | None = None
    """The passages concerned, for a verdict."""
    guess: bool | None = None
    """True for a hint, which rests on the wording alone."""
    actions: Sequence[Action] = ()

    def as_json(self) -> dict[str, Any]:
        fields = {key: value for key, value in self._asdict().items() if value is not None and key != "actions"}
        return fields | {"where": [place._asdict() for place in self.where]}
