"""Decide where a fact belongs."""

from dataclasses import dataclass

from . import passages, secrets
from .evidence import gather


@dataclass(frozen=True)
class Route:
    """A kind (secret, skip, skill, user, memory or reference), why, and whether the text made it plain."""

    kind: str
    reason: str
    confident: bool


def route(text: str, frequency: str | None = None, sensitive: bool = False) -> Route:
    """Route a fact. The frequency, 'every' or 'occasional', says how often it is needed."""
    if sensitive or secrets.find(text):
        return Route("secret", "It holds a credential value.", True)
    if any(passage.role == "procedure" for passage in passages.read(text)):
        return Route("skill", "It is a procedure of three or more steps.", True)
    evidence = gather(text)
    if evidence.passing >= 1.5:
        return Route("skip", "It reports progress or a one-off event.", True)
    if evidence.has("preference", "identity"):
        return Route("user", "It is a lasting preference or part of who the user is.", True)
    if frequency == "every" or (not frequency and evidence.has("here", "machine")):
        return Route("memory", "It is needed every turn.", True)
    return Route("reference", "It is needed now and then.", bool(frequency))
