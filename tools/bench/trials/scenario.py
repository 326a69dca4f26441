"""What a trial is made of."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal


class TrialError(Exception):
    """The trial could not be played, which says nothing about the agent."""


@dataclass(frozen=True)
class Stage:
    """The folder that a trial is played in. It is also the user's HOME."""

    root: Path

    @property
    def home(self) -> Path:
        return self.root / "hermes"

    @property
    def work(self) -> Path:
        return self.root / "work"

    @property
    def script(self) -> Path:
        return self.root / "env.sh"

    @property
    def record(self) -> Path:
        """The scenario's name, and the files that it began with."""
        return self.root / ".start.json"


@dataclass(frozen=True)
class Evidence:
    stage: Stage
    reply: str = ""
    """What the agent said in this turn."""
    skills: frozenset[str] = frozenset()
    """The skills loaded so far."""
    calls: tuple[str, ...] = ()
    """The tools called in this turn, in order."""


@dataclass(frozen=True)
class Check:
    claim: str
    fault: Callable[[Evidence], str | None]
    """Says what is wrong, or nothing if the claim holds."""
    reads: Literal["files", "reply", "skills"] = "files"


@dataclass(frozen=True)
class Turn:
    says: str
    checks: tuple[Check, ...] = ()
    """Made when the agent has answered, before the user speaks again."""
    anew: bool = False
    """Whether it opens a new conversation."""


@dataclass(frozen=True)
class Scenario:
    name: str
    turns: tuple[Turn, ...]
    hmem: bool
    """Whether the agent has the command."""
    memory: tuple[str, ...]
    user: tuple[str, ...]
    files: Mapping[str, str] = field(default_factory=dict)
    """Texts by path from the stage's root. `{work}` stands for the working directory."""
    setup: tuple[tuple[str, ...], ...] = ()
    """The arguments of `hmem` commands that the user ran earlier."""
    limit: int | None = None
    """One that the user chose for MEMORY.md, and that the guard therefore leaves alone."""


@dataclass(frozen=True)
class Verdict:
    turn: int
    check: Check
    fault: str | None

    def __str__(self) -> str:
        line = f"turn {self.turn}: {self.check.claim}"
        return f"FAIL  {line}: {self.fault}" if self.fault else f"ok    {line}"


def judge(scenario: Scenario, turn: int, evidence: Evidence, reads: set[str]) -> list[Verdict]:
    """The verdicts after a turn, counted from 1, of those checks that read what is at hand."""
    checks = scenario.turns[turn - 1].checks
    return [Verdict(turn, check, check.fault(evidence)) for check in checks if check.reads in reads]
