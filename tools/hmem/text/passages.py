"""Read an entry as passages, each with the role that it plays in memory."""

from dataclasses import dataclass

from . import sentences, steps
from .evidence import Evidence, gather


@dataclass(frozen=True)
class Passage:
    """A sentence, a procedure or a run of log sentences: entry[start:end] == text."""

    start: int
    end: int
    text: str
    role: str
    leans: bool


def read(entry: str) -> list[Passage]:
    """The entry's passages in order; together they hold every character that is not a space."""
    spans = sentences.split(entry)
    texts = [span.text for span in spans]
    passages: list[Passage] = []
    at = 0
    while at < len(spans):
        evidence, length = gather(texts[at], entry), steps.run_length(texts, at)
        role = "procedure" if length else _role(texts[at], evidence)
        start, end = spans[at].start, spans[at + max(length, 1) - 1].end
        if role == "log" and passages and passages[-1].role == "log":
            start = passages.pop().start
        passages.append(Passage(start, end, entry[start:end], role, bool(passages) and evidence.opens_with("leaning")))
        at += max(length, 1)
    return passages


def _role(text: str, evidence: Evidence) -> str:
    if not any(map(str.isalnum, text)):
        return "debris"
    if evidence.passing >= 2.5:
        return "log"
    if steps.is_procedure(text, evidence):
        return "procedure"
    if evidence.has("rule") or evidence.opens_with("action"):
        return "rule"
    if evidence.has("preference", "identity"):
        return "preference"
    return "environment" if evidence.has("here", "machine") else "fact"
