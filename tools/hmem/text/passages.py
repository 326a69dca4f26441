"""Read an entry as passages, each with the role that it plays in memory.

A passage is one sentence, a whole procedure or a run of log sentences. A log and a rule joined by a semicolon or a
dash are two passages. The roles, each with an example:

- log: a report or a status snapshot; `2026-03-14: fixed the alert bug, tests green.`
- procedure: three or more steps: numbered, with arrows, as bullets or in prose; `Stop it, clear the cache, then start
  it.`
- rule: a standing order, a prohibition or a lesson, dated or not; `Since 2025-09-01 refunds need approval.`
- preference: the user's taste or identity; `Prefers short replies.`
- environment: the machine, its system and its shell; `This box runs Debian 12.`
- fact: anything else; `The courier collects at 11:00.`
- debris: a template's sentence, an empty field, a rule of dashes; `Nickname:`

A sentence with a word such as "never" or "must" is not a log or a fact, whatever else it holds.
"""

import re
from dataclasses import dataclass
from itertools import islice

from . import cues, sentences, steps
from .evidence import Evidence, gather
from .sentences import Span

# Evidence.passing needed to call a sentence a log: alone, and next to one.
_LOG_ALONE = 2.5
_LOG_BESIDE = 1.0
_BRIEF = 10  # tokens; a longer sentence needs more than one faint cue
_CRUMBS = re.compile(r"(?:[^>\n]{1,40} > ){1,4}")
_EMPTY_FIELD = re.compile(r"(?:[-*] )?\*\*[^*\n]{1,40}(?::\*\*|\*\*:)\s*(?:[_*]?\([^)]*\)[_*]?)?|<!--.*-->")
_JOINT = re.compile(r"(?:;\s|；|\s[—–]\s)\s*")
_MOVABLE = ("fact", "log", "procedure", "debris")


@dataclass(frozen=True)
class Passage:
    """A sentence, a procedure or a run of log sentences: entry[start:end] == text.

    The role is log, procedure, rule, preference, environment, fact or debris.
    A passage leans when it makes no sense without the one before.
    """

    start: int
    end: int
    text: str
    role: str
    leans: bool


def read(entry: str) -> list[Passage]:
    """The entry's passages in order; together they hold every character that is not a space."""
    spans = [part for span in sentences.split(entry) for part in _part_log_from_lesson(span, entry)]
    texts = [span.text for span in spans]
    evidence = [gather(text, entry) for text in texts]
    roles = [_role(texts, evidence, at) for at in range(len(texts))]
    joined = _mark_procedures(texts, evidence, roles)
    _spread_logs(texts, evidence, roles)
    _mark_headings(texts, roles)
    passages: list[Passage] = []
    listing = False
    for at, span in enumerate(spans):
        listing = at > 0 and steps.is_item(span.text) and (listing or texts[at - 1].endswith((":", "：")))
        start, leans = span.start, at > 0 and (listing or _leans(texts[at - 1], span.text, evidence[at]))
        if at in joined or (at > 0 and roles[at] == roles[at - 1] == "log"):
            earlier = passages.pop()
            start, leans = earlier.start, earlier.leans
        passages.append(Passage(start, span.end, "", roles[at], leans))
    return [Passage(p.start, p.end, entry[p.start : p.end], p.role, p.leans) for p in passages]


def _part_log_from_lesson(span: Span, entry: str) -> list[Span]:
    """'Fixed X on 5 May; always do Y' is a log and a rule, though it has one full stop."""
    for joint in islice(_JOINT.finditer(span.text), 6):
        head, tail = span.text[: joint.end()].rstrip(), span.text[joint.end() :]
        lesson = gather(re.split(_JOINT, tail, maxsplit=1)[0], entry)
        if tail and (lesson.has("rule") or is_lesson(tail)):
            log = gather(head, entry)
            if log.passing >= _LOG_ALONE and not log.has("rule"):
                return [Span(span.start, span.start + len(head), head), Span(span.end - len(tail), span.end, tail)]
            break
    return [span]


def is_lesson(text: str) -> bool:
    return re.split("[:：,，]", text[:40].lower())[0].strip() in cues.phrases("lesson_labels")


def _leans(before: str, text: str, evidence: Evidence) -> bool:
    half_sentence = before.endswith((";", "；", "—", "–", " -")) and not is_lesson(text)
    return half_sentence or evidence.opens_with("leaning")


def _role(texts: list[str], found: list[Evidence], at: int) -> str:
    evidence = found[at]
    if _is_debris(texts[at], evidence) and not (
        at + 1 < len(texts) and steps.is_item(texts[at + 1]) and _opens(texts, at)
    ):
        return "debris"
    if evidence.has("rule") or is_lesson(texts[at]):
        return "rule"
    if evidence.passing >= _LOG_ALONE:
        return "log"
    if evidence.has("preference", "identity") or evidence.opens_with("person"):
        return "preference"
    if evidence.has("here") or evidence.counts["machine"] >= 2:
        return "environment"
    # What is stamped with a date, yet is no log, was most likely laid down on that day.
    dated_policy = evidence.has("stamp") or (evidence.has("dated") and evidence.has("in_force"))
    if (
        evidence.has("duty", "limit", "policy")
        or dated_policy
        or evidence.opens_with("refusal")
        or steps.is_order(evidence)
    ):
        return "rule"
    return "preference" if evidence.has("manner") and evidence.has("person") else "fact"


def _opens(texts: list[str], at: int) -> bool:
    """Whether a bold label heads a list, rather than being one of several fields."""
    return steps.is_heading(texts[at]) and not steps.is_item(texts[at])


def _is_debris(text: str, evidence: Evidence) -> bool:
    crumbs = _CRUMBS.match(text)
    body = text[crumbs.end() :] if crumbs else text
    empty = all(mark in "-_*=#|:—– \t" for mark in body) or bool(_EMPTY_FIELD.fullmatch(body))
    return empty or (evidence.has("debris") and (body[0] in "_*([（" or not evidence.has("rule", "state")))


def _mark_procedures(texts: list[str], evidence: list[Evidence], roles: list[str]) -> set[int]:
    """Set the role of each procedure's sentences, and return those that continue the sentence before."""
    joined: set[int] = set()
    at = 0
    while at < len(texts):
        passing = roles[at] == "debris" or evidence[at].opens_with("status")
        length = 0 if passing else steps.run_length(texts, evidence, at)
        if not length and roles[at] not in ("debris", "log") and steps.is_procedure(texts[at], evidence[at]):
            length = 1
        roles[at : at + length] = ["procedure"] * length
        joined.update(range(at + 1, at + length))
        if (
            length
            and at
            and roles[at - 1] != "procedure"
            and steps.is_heading(texts[at - 1])
            and at + length == len(texts)
        ):
            roles[at - 1] = "procedure"
            joined.add(at)
        at += max(length, 1)
    return joined


def _spread_logs(texts: list[str], evidence: list[Evidence], roles: list[str]) -> None:
    """A sentence with some marks of a log is one when it stands beside a log, or when two such stand together."""
    faint = [
        role not in ("procedure", "debris")
        and item.passing >= (_LOG_BESIDE if len(item.words) <= _BRIEF else _LOG_BESIDE + 0.25)
        and not item.has("rule", "lasting", "habit")
        and item.has("status", "now", "stamp", "dated", "day", "progress", "opens_done", "closes_done", "narrates")
        for role, item in zip(roles, evidence, strict=True)
    ]
    for at in range(1, len(texts)):
        together = faint[at - 1] and evidence[at - 1].passing + evidence[at].passing >= _LOG_ALONE + _LOG_BESIDE
        together = together and any(item.has("done", "progress") for item in evidence[at - 1 : at + 1])
        if faint[at] and (roles[at - 1] == "log" or together):
            roles[at - 1] = roles[at] = "log"
    for at in reversed(range(len(texts) - 1)):
        if faint[at] and roles[at + 1] == "log":
            roles[at] = "log"


def _mark_headings(texts: list[str], roles: list[str]) -> None:
    """A heading stays as long as anything under it does, and the items under 'Never:' are rules."""
    below: list[str] = []
    for at in reversed(range(len(texts))):
        if not steps.is_heading(texts[at]) or roles[at] in ("procedure", "debris"):
            below.append(roles[at])
            continue
        if roles[at] in ("rule", "preference"):
            for item in range(at + 1, at + 1 + len(below)):
                roles[item] = roles[at] if roles[item] == "fact" else roles[item]
        elif below:
            staying = [role for role in below if role not in _MOVABLE]
            roles[at] = staying[-1] if staying else "log" if set(below) == {"log"} else "fact"
        below = []
