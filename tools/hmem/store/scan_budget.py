"""How much of the vault the running code may stop to look at. By default: all of it, every time."""

import contextlib
import math
import time
from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import dataclass


@dataclass(frozen=True)
class ScanBudget:
    trust: float = 0.0
    """Seconds for which the last listing of a large vault stands in for a new one."""
    not_before: float = 0.0
    """A listing from before this time is never trusted."""
    until: float = math.inf
    """When to stop reading notes and leave the rest for later, on the monotonic clock."""
    blocks_only: bool = False
    """In a large vault, look only at the reviewed tiers."""

    @property
    def is_hurried(self) -> bool:
        return self.until < math.inf

    def trusts(self, listed: float) -> bool:
        return max(self.not_before, (now := time.time()) - self.trust) < listed <= now


THOROUGH = ScanBudget()
_current = ContextVar("pace", default=THOROUGH)


def current() -> ScanBudget:
    return _current.get()


@contextlib.contextmanager
def keeping(pace: ScanBudget) -> Iterator[None]:
    token = _current.set(pace)
    try:
        yield
    finally:
        _current.reset(token)


def of_a_command() -> ScanBudget:
    """A command sees every edit made before it began, and does not list the vault again for each of its questions."""
    return ScanBudget(trust=2.0, not_before=time.time())
