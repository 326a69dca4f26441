"""Find the passwords that no label announces, as in 'the router lets you in with ...'."""

import re
from collections.abc import Iterator

from . import cues
from .labelled import Found
from .values import Shape, is_typical, shape, trimmed

_REACH = 100
_WORD = re.compile(r"(?<![!-~])(?=[!-~]{0,63}\d)[!-~]{8,66}+(?![!-~])")
_PLAIN = r"[A-Za-z][A-Za-z0-9!#$%&*@^_.+~-]+"
# What else mixes capitals, digits and signs: a cell, a version, an escape, a glob, a firm.
_LOOK_ALIKE = (
    r".*!\$?[A-Z]{1,3}\$?\d+|.*\d\.\d+|.*\.\$.*|[\w.-]+@(?:v?\d{1,2}(?:\.[\dx]+)*|[a-z][a-z.-]*)|.*(?:%[\dA-F]{2}|\d%).*"
    r"|.*\.[a-z][a-z\d]{1,3}|[A-Z]{1,2}&[A-Z].*|[A-Z]{1,3}[#$].*"
)
_TAG = r"[\w.-]+#\d+"  # an issue or a handle, unless the sentence says otherwise
_PASSPHRASE = r"(?:[a-z]{3,12}-){3,6}\d{1,4}"
_SENTENCE_END = r"[.!?;。；]\s|[。；\n]"


def guessed(text: str) -> Iterator[Found]:
    for word in _WORD.finditer(text):
        start, value = word.start(), trimmed(word[0])
        if shape(value) < Shape.MIXED or not re.fullmatch(_PLAIN, value) or re.fullmatch(_LOOK_ALIKE, value):
            continue
        before = re.split(_SENTENCE_END, text[max(0, start - _REACH) : start])[-1].lower()
        after = re.split(_SENTENCE_END, text[start + len(value) : word.end() + _REACH])[0].lower()
        likely = _speaks_for_itself(value) or _is_handed_over(value, before, after)
        if likely and not _holds(" ".join(cues.tokens(before)[-3:]), "secret_identifiers"):
            yield Found(start, start + len(value), start)


def _speaks_for_itself(value: str) -> bool:
    return len(value) > 8 and is_typical(value) and not re.fullmatch(_TAG, value)


def _is_handed_over(value: str, before: str, after: str) -> bool:
    """It follows a word such as 'type' or 'with', in a sentence about getting in."""
    last = before.rstrip()[-12:]
    givers = cues.phrases("secret_give")
    if not any(
        last.endswith(word) and (cues.is_unspaced(word) or not last[: -len(word)][-1:].isalpha()) for word in givers
    ):
        return False
    sentence = f"{before} {after}"
    if shape(value) == Shape.RANDOM and _holds(sentence, "secret_service") and not _holds(after, "secret_identifiers"):
        return True
    if _holds(sentence, "secret_asks"):
        return True
    return (shape(value) >= Shape.STRONG or bool(re.fullmatch(_PASSPHRASE, value))) and _holds(
        sentence, "secret_access"
    )


def _holds(text: str, name: str) -> bool:
    spaced = " " + re.sub(r"\W+", " ", text) + " "
    return any(phrase in text if cues.is_unspaced(phrase) else f" {phrase} " in spaced for phrase in cues.phrases(name))
