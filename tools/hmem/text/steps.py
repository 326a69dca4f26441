"""Tell a procedure, which has three or more steps, from a list of things."""

import re

from .evidence import Evidence, gather

STEPS = 3
_NUMBER = re.compile(r"(?<![\w.§#/-])\(?(\d{1,2}|[a-h])(?:\)|[.:](?=\s)|[）、])|([①-⑳])")
_ARROW = re.compile(r"->|=>|→|⇒|&&")


def numbers(text: str) -> list[int]:
    """The step numbers written in the text; (a) is 1."""
    marks = (match[1] or match[2] for match in _NUMBER.finditer(text))
    return [ord(m) - 0x245F if m >= "①" else int(m) if m.isdigit() else ord(m) - ord("a") + 1 for m in marks]


def is_procedure(text: str, evidence: Evidence) -> bool:
    """Whether one sentence holds a whole procedure."""
    if numbers(text)[:STEPS] == [1, 2, 3] or len(_ARROW.findall(text)) >= STEPS:
        return True
    return evidence.counts["sequence"] >= 2 or evidence.counts["action"] >= 4


def run_length(texts: list[str], at: int) -> int:
    """How many sentences from here on make one procedure; 0 when none starts here."""
    end = at + 1
    while end < len(texts) and (numbers(texts[end][:10]) or gather(texts[end]).opens_with("action")):
        end += 1
    titled = texts[at].endswith(":") or texts[at].startswith("#") or numbers(texts[at])[:1] == [1]
    return end - at if end - at >= STEPS and (titled or gather(texts[at]).has("howto")) else 0
