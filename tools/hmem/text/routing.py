"""Where a fact belongs, as far as that can be told without understanding it."""

import re
from dataclasses import dataclass
from typing import Literal

from ..secrets import finder
from . import hints, passages

Kind = Literal["secret", "skip", "skill", "memory", "reference"]
_STEP_NUMBER = re.compile(r"(?<![\w.])(\d)(?:[.)]\s|[、）])")


@dataclass(frozen=True)
class Route:
    kind: Kind
    reason: str
    confident: bool


def route(text: str, frequency: str | None = None, sensitive: bool = False) -> Route:
    """The frequency, 'every' or 'occasional', says how often the fact is needed."""
    if frequency not in (None, "every", "occasional"):
        raise ValueError(f"frequency must be 'every' or 'occasional', not {frequency!r}")
    if sensitive:
        return Route("secret", "It was marked as sensitive.", True)
    if found := finder.find(text):
        sure = any(secret.sure for secret in found)
        return Route("secret", "It holds a credential value." if sure else "It may hold a credential value.", sure)
    if frequency == "every":
        return Route("memory", "It is needed every turn. If it is about the user, it belongs in USER.md.", False)
    if _STEP_NUMBER.findall(text)[:3] == ["1", "2", "3"]:
        return Route("skill", "It is a numbered list. If those are steps to follow, it is a procedure.", False)
    if frequency == "occasional":
        return Route("reference", "It is needed now and then.", True)
    parts = passages.cut(text)
    if parts and all(hints.is_progress(part.text) for part in parts):
        return Route("skip", "It is a dated line of progress.", True)
    # A detail in the prompt costs only room, while a rule in a note is not followed.
    reason = "hmem cannot tell, and memory is the safer place. If it is needed only now and then, pass --frequency."
    return Route("memory", reason, False)
