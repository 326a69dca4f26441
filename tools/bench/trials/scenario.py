"""What a trial is made of."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from . import homes

Install = Literal["skills", "command", "plugin"]
"""How much of the pack the agent has. Each includes those before it."""
Kind = Literal["ordinary", "hard", "pack only"]
"""A scenario about the pack's own features cannot be passed without it, so it counts in no pass rate."""


class TrialError(Exception):
    """The trial could not be played, which says nothing about the agent."""


@dataclass(frozen=True)
class Stage:
    """The folder that a trial is played in. Our own files stand outside the user's HOME, where no search meets them."""

    folder: Path

    @property
    def root(self) -> Path:
        """The user's HOME."""
        return self.folder / "user"

    @property
    def home(self) -> Path:
        return self.root / ".hermes"

    @property
    def work(self) -> Path:
        return self.root / "work"

    @property
    def script(self) -> Path:
        return self.folder / "env.sh"

    @property
    def bin(self) -> Path:
        return self.folder / "bin"


@dataclass(frozen=True)
class Evidence:
    stage: Stage
    reply: str = ""
    """What the agent said in this turn."""


@dataclass(frozen=True)
class Check:
    claim: str
    fault: Callable[[Evidence], str | None]
    """Says what is wrong, or nothing if the claim holds."""


@dataclass(frozen=True)
class Turn:
    says: str
    checks: tuple[Check, ...] = ()
    """Made when the agent has answered, before the user speaks again."""


@dataclass(frozen=True)
class Scenario:
    name: str
    kind: Kind
    install: Install
    turns: list[Turn]
    memory: tuple[str, ...] = homes.ROOMY
    user: tuple[str, ...] = homes.USER
    files: Mapping[str, str] = field(default_factory=dict)
    """Texts by path from the user's HOME. Here and in `memory`, `{root}` stands for that folder."""
    earlier: tuple[tuple[str, str], ...] = ()
    """Past conversations, each a message and its reply. They are fixed, so the model knows only what it is shown."""
    setup: tuple[tuple[str, ...], ...] = ()
    """The arguments of `hmem` commands that the user ran earlier."""


@dataclass(frozen=True)
class Verdict:
    turn: int
    claim: str
    fault: str | None

    def __str__(self) -> str:
        line = f"turn {self.turn}: {self.claim}"
        return f"FAIL  {line}: {self.fault}" if self.fault else f"ok    {line}"


def turn(says: str, *checks: Check) -> Turn:
    return Turn(says, checks)


def judge(scenario: Scenario, number: int, evidence: Evidence) -> list[Verdict]:
    """The verdicts after a turn, counted from 1."""
    return [Verdict(number, check.claim, check.fault(evidence)) for check in scenario.turns[number - 1].checks]
