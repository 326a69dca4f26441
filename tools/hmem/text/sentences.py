"""Split an entry into sentences without changing a character."""

import re
from dataclasses import dataclass

from . import cues

_BREAK = re.compile(
    r"(?P<fence>^[ \t]*(?P<mark>```|~~~)(?s:.*?)(?:\n[ \t]*(?P=mark)|\Z))"
    r"|(?P<code>`[^`\n]{1,300}`|\([^()\n]{1,120}\)|（[^（）\n]{1,80}）)"
    r"|(?P<line>\n)"
    r"|(?P<wide>[。！？]+[”’」』）]*)"
    r"|(?<![.!?…])(?P<stop>[.!?…]++)[\"'”’»)*_]{0,3}(?=\s)",
    re.MULTILINE,
)
_LAST_WORD = re.compile(r"(?:^|(?<=[\s(:：]))[\w.]+$")
_STEP_NUMBER = re.compile(r"(?:^|(?<=[\s:：;；,，]))(\d{1,2})\.(?=\s)")
# '22.07.' heading a line or a sentence is a date; after a word, as in 'Ubuntu 22.04.', it is a version.
_DAY_AND_MONTH = re.compile(r"(?:^|\n|[.:*-] |\b[Aa]m )[0-3]?\d\.(?:0\d|1[0-2])$")
_NEXT = re.compile(r"[ \t]*(\S{0,40})")


@dataclass(frozen=True)
class Span:
    """A sentence and its place: entry[start:end] == text."""

    start: int
    end: int
    text: str


def split(entry: str) -> list[Span]:
    """The entry's sentences in order; together they hold every character that is not a space."""
    steps = _step_stops(entry)
    ends = [match.end() for match in _BREAK.finditer(entry) if _ends_sentence(entry, match, steps)]
    spans = []
    for start, end in zip([0, *ends], [*ends, len(entry)], strict=True):
        piece = entry[start:end]
        if text := piece.strip():
            first = start + len(piece) - len(piece.lstrip())
            spans.append(Span(first, first + len(text), text))
    return spans


def texts(text: str) -> list[str]:
    return [span.text for span in split(text)]


def pieces(text: str) -> list[str]:
    """The sentences, each with the space after it, so that joined they are the text again."""
    starts = [0, *(span.start for span in split(text)[1:])]
    return [text[start:end] for start, end in zip(starts, [*starts[1:], len(text)], strict=True)]


def _step_stops(entry: str) -> set[int]:
    """The places of the stops in '1. ... 2. ...', which belong to the numbers."""
    stops: set[int] = set()
    last_number = last_stop = -1
    for match in _STEP_NUMBER.finditer(entry):
        number, stop = int(match[1]), match.end() - 1
        before = entry[max(0, match.start() - 8) : match.start()]
        if not before.strip() or before.rstrip(" \t").endswith("\n"):
            stops.add(stop)
        if number == last_number + 1 > 1:
            stops.update((last_stop, stop))
        if number in (1, last_number + 1):
            last_number, last_stop = number, stop
    return stops


def _ends_sentence(entry: str, match: re.Match[str], steps: set[int]) -> bool:
    if match["code"]:
        return False
    following = _NEXT.match(entry, match.end())
    next_word = following[1] if following else ""
    if match["line"]:
        return not _is_wrapped(entry, match.start(), next_word)
    if not match["stop"]:
        return True
    if match["stop"] != ".":
        return not next_word[:1].islower()
    if match.start() in steps or entry[match.start() - 1 : match.start()] == " ":
        return False
    last = _LAST_WORD.search(entry[max(0, match.start() - 16) : match.start()])
    if _DAY_AND_MONTH.search(entry[max(0, match.start() - 12) : match.start()]):
        return False
    second_initial = re.fullmatch(r"[A-Z]\. [A-Z]", entry[max(0, match.start() - 4) : match.start()])
    return not (second_initial or (last and _is_shortened(last[0], next_word)))


def _is_wrapped(entry: str, newline: int, next_word: str) -> bool:
    """Whether a line breaks off after a word such as 'the', or a comma, and goes on in lower case."""
    last = entry[max(0, newline - 16) : newline].rstrip(" \r").rpartition(" ")[2]
    goes_on = next_word.rstrip(".,;").isalpha() and next_word.islower()
    return goes_on and (last.endswith(",") or last in cues.phrases("common"))


def _is_shortened(word: str, next_word: str) -> bool:
    lowered = word.lower()
    if lowered in cues.phrases("abbreviations"):
        return True
    if word.isdigit():
        return len(word) <= 2 and (next_word.rstrip(".,:") in cues.phrases("after_ordinal"))
    initials = all(len(part) == 1 and part.isalpha() for part in word.split("."))
    if initials or lowered in cues.phrases("closing_abbreviations"):
        return not next_word[:1].isupper() or (len(next_word) == 2 and next_word.endswith("."))
    return False
