"""What a rule is, and what it reports."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeVar

SEVERITIES = ("note", "warning", "error")
# A name's first word stands for its family: `hermes` is every version. A gate refuses skills that agents would load.
GATES = ("claude-upload", "spec")
AGENTS = ("hermes", "hermes-0.19", "hermes-later", "skills-cli", "claude", "claude-code", "copilot", *GATES)


class Place(NamedTuple):
    path: str
    line: int = 1
    column: int = 1


class Problem(NamedTuple):
    """What a rule yields. `fix` repairs the file on disk; `severity` and `agents` replace the rule's own."""

    place: Place
    message: str
    remedy: str
    actual: str | int | None = None
    limit: str | int | None = None
    fix: Callable[[], object] | None = None
    severity: str | None = None
    agents: str | None = None


class Finding(NamedTuple):
    """What the user sees. The field order is the sort order. No `agents` means all of them."""

    path: str
    line: int
    column: int
    rule: str
    severity: str
    message: str
    remedy: str
    actual: str | int | None
    limit: str | int | None
    fixable: bool
    agents: tuple[str, ...] = ()


class Rule(NamedTuple):
    id: str
    severity: str
    subject: type
    spec: bool
    fixable: bool
    check: Callable[[Any], Iterable[Problem]]
    agents: str = ""

    @property
    def summary(self) -> str:
        return " ".join((self.check.__doc__ or "").split())


Check = TypeVar("Check", bound=Callable[[Any], Iterable[Problem]])
RULES: dict[str, Rule] = {}


def rule(
    severity: str, subject: type, agents: str = "", *, spec: bool = False, fixable: bool = False
) -> Callable[[Check], Check]:
    """Register a check of each `subject`. Its name is the rule's id and its docstring the reference text."""

    def register(check: Check) -> Check:
        name = check.__name__.replace("_", "-")
        RULES[name] = Rule(name, severity, subject, spec, fixable, check, agents)
        return check

    return register


def some(names: list[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3:,} more" if len(names) > 3 else "")
