"""Cut an entry into the passages that can be judged on their own, by layout and punctuation alone.

A passage is one sentence, or several that make no sense apart: a heading with the sentence or list under it,
numbered steps, a table, or a code block with what introduces it.
"""

import re

from . import sentences
from .sentences import Span

_BULLET = re.compile(r"[-*•+]\s")
_NUMBERED = re.compile(r"[(（]?\d{1,2}(?:[)）、]|\.\s)|[①-⑳]")
_HEADING = re.compile(r"#{1,6}\s.*|.*[:：][*_]{0,2}|\*\*[^*]+[^*.!?。]\*\*", re.DOTALL)
_BOLD_FIELD = re.compile(r"(?:[-*] )?\*\*[^*\n]+(?::\*\*|\*\*:)")
_LABEL = re.compile(r"([^\n:：;.!?。]{2,60})(?::\s|：)")
_CODE_FENCES = ("```", "~~~")
_HALF_SENTENCE_ENDS = (",", ";", "，", "；", "、", "—", "–")


def cut(entry: str) -> list[Span]:
    """The entry's passages in order; together they hold every character that is not a space."""
    groups: list[list[Span]] = []
    line = ""
    for sentence in sentences.split(entry):
        gap = entry[groups[-1][-1].end : sentence.start] if groups else "\n"
        if groups and _continues(groups[-1], line, gap, sentence.text):
            groups[-1].append(sentence)
        else:
            groups.append([sentence])
        if "\n" in gap:
            line = sentence.text
    return [Span(group[0].start, group[-1].end, entry[group[0].start : group[-1].end]) for group in groups]


def label(text: str) -> str | None:
    """What a text opens with before a colon, as in "Sponsors: two reads at most"."""
    match = _LABEL.match(text)
    return (match[1].strip("*_#- ") or None) if match else None


def _continues(passage: list[Span], line: str, gap: str, sentence: str) -> bool:
    """Whether the sentence belongs to the passage before it. `line` opens the line on which that passage ends."""
    previous = passage[-1].text
    if sentence.startswith(_CODE_FENCES) or previous.endswith(_HALF_SENTENCE_ENDS):
        return True
    if _HEADING.fullmatch(previous):
        is_empty_field = _BOLD_FIELD.fullmatch(previous) and _BOLD_FIELD.match(sentence)
        return not is_empty_field
    if _NUMBERED.match(sentence):
        return True
    if "\n" not in gap:
        return _is_item(line) or sentence.startswith(("(", "（"))
    if _is_item(sentence):
        is_nested = not gap.endswith("\n")
        return is_nested or sentence.startswith("|") or not _BULLET.match(passage[0].text)
    is_indented = not gap.endswith("\n")
    is_wrapped = gap.count("\n") == 1 and previous[-1].isalnum() and sentence[0].islower()
    return is_indented or is_wrapped


def _is_item(text: str) -> bool:
    """Whether it opens an item of a list or a row of a table."""
    return bool(_BULLET.match(text) or _NUMBERED.match(text)) or text.startswith("|")
