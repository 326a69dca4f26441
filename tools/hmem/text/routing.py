"""Decide where a fact belongs."""

import re
from dataclasses import dataclass

from ..secrets import finder
from . import passages
from .evidence import Evidence, gather

_REASONS = {
    "secret": "It holds a credential value.",
    "skip": "It reports progress or a one-off event.",
    "skill": "It is a procedure of three or more steps.",
    "user": "It is a lasting preference or part of who the user is.",
    "memory": "It describes the environment and is needed every turn.",
    "reference": "It is needed now and then.",
}
# A fact with no cue at all is a reference, so that kind starts ahead.
_REFERENCE_LEAD = 1.2
_CLEAR_MARGIN = 1.0
_NAME = re.compile(r"\b(?:[Ii]n|[Ff]or|of|[Tt]he) ([A-Z][a-z]{3,20})\b")


@dataclass(frozen=True)
class Route:
    """A kind (secret, skip, skill, user, memory or reference), why, and whether the text made it plain."""

    kind: str
    reason: str
    confident: bool


def route(text: str, frequency: str | None = None, sensitive: bool = False) -> Route:
    """Route a fact. The frequency, 'every' or 'occasional', says how often it is needed."""
    if frequency not in (None, "every", "occasional"):
        raise ValueError(f"frequency must be 'every' or 'occasional', not {frequency!r}")
    if sensitive:
        return Route("secret", "It was marked as sensitive.", True)
    if found := finder.find(text):
        sure = any(secret.sure for secret in found)
        return Route("secret", _REASONS["secret"] if sure else "It may hold a credential value.", sure)
    roles = {passage.role for passage in passages.read(text)}
    if "procedure" in roles:
        return Route("skill", _REASONS["skill"], True)
    scores = _scores(text, gather(text))
    if "log" in roles and "rule" in roles:
        return Route("reference", "It mixes a log with a lasting lesson: save only the lesson.", False)
    if frequency:
        wanted, other = ("memory", "reference") if frequency == "every" else ("reference", "memory")
        scores[wanted] = max(scores[wanted], scores.pop(other))
    kind, second = sorted(scores, key=scores.__getitem__, reverse=True)[:2]
    cued = bool(frequency) or scores[kind] > _REFERENCE_LEAD
    confident = cued and scores[kind] - scores[second] >= _CLEAR_MARGIN
    reason = "It was said to be needed every turn." if kind == "memory" and frequency else _REASONS[kind]
    return Route(kind, reason if confident else f"{reason} The wording is not plain: it may be '{second}'.", confident)


def _scores(text: str, evidence: Evidence) -> dict[str, float]:
    directs = evidence.has("rule", "duty", "limit") or evidence.opens_with("order")
    about_tools = evidence.has("here", "machine", "tool")
    # An order that names no project and no tool is about how to treat the user.
    to_agent = directs and (evidence.has("manner") or not (about_tools or evidence.has("topic", "state")))
    # 'I' and 'the user' also turn up in reports of what just happened.
    speaker = evidence.weigh(person=1.25) * (0.3 if evidence.passing >= 0.5 else 1)
    fleeting = evidence.has("now") and not evidence.has("rule", "lasting", "habit")
    return {
        "reference": _REFERENCE_LEAD + evidence.weigh(topic=0.7, lasting=0.2) + 0.6 * _names_something(text, evidence),
        "user": evidence.weigh(preference=3, identity=2.25, manner=0.9) + speaker + 0.8 * to_agent,
        "memory": evidence.weigh(here=2.25, machine=1.3, tool=0.7) + 0.5 * (directs and about_tools),
        "skip": evidence.passing * 1.3 + 1.5 * fleeting,
    }


def _names_something(text: str, evidence: Evidence) -> bool:
    """Whether a capitalised name that no cue explains, as a project's would be, follows 'in' or 'for'."""
    explained = {word for hit in evidence.hits for word in evidence.words[hit.start : hit.end]}
    return any(name.lower() not in explained for name in _NAME.findall(text))
