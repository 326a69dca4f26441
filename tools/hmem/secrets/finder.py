"""The one finder of secrets, and the one masker.

A sure secret has a known format, is a known value, or has a label and is no ordinary word. It counts wherever it
recurs. A doubtful one counts only where it stands.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache

from ..text import cues
from . import values
from .answers import Request, answered, remark_in
from .formats import written
from .known import Known
from .labelled import announced
from .labels import KINDS, Found
from .layouts import laid_out
from .positions import placed
from .unlabelled import guessed, stray
from .wordings import seeds

MASK = values.MASK
_BETWEEN_ENTRIES = "\n§\n"
_SHORT = 1000


@dataclass(frozen=True)
class Secret:
    """A credential value and its place: text[start:end] == value. The subject says what it is for."""

    start: int
    end: int
    value: str
    subject: str
    sure: bool = True


def find(text: str) -> list[Secret]:
    """The values that a text itself shows to be secret, of both grades, in order and not overlapping."""
    found, start = [], 0
    # Memory is looked through at every save, and only one of its entries has changed.
    for part in text.split(_BETWEEN_ENTRIES):
        own = _found_in_short(part) if len(part) <= _SHORT else _found_in_long(part)
        found += [replace(secret, start=start + secret.start, end=start + secret.end) for secret in own]
        start += len(part) + len(_BETWEEN_ENTRIES)
    return found


def in_answer(request: Request, text: str) -> list[Secret]:
    """The values that only the request before this text shows to be secret."""
    label = request.label
    subject = _subject(request.sentence, Found(label.end, label.end, label.start), "\0")
    given = ((found, text[found.start : found.end]) for found in answered(request, text))
    return [Secret(found.start, found.end, value, subject, values.is_telling(value)) for found, value in given]


def in_earlier(text: str, earlier: Sequence[str]) -> list[Secret]:
    """The values that only this text shows to be secret, in the latest of the short messages before it that has any."""
    if remark := None if find(text) else remark_in(text):
        for message in (message for message in reversed(earlier) if len(message.split()) <= 8):
            if found := [one for one in in_answer(remark, message) if values.shape(one.value) >= values.Shape.DIGITS]:
                return found
    return []


def everywhere(text: str, found: Iterable[Secret], *known: Known) -> list[Secret]:
    """What was found, each sure value wherever it recurs, and each known value: in order and not overlapping."""
    every = list(found)
    repeated = Known((secret.value, secret.subject) for secret in every if secret.sure and values.recurs(secret.value))
    for group in (*known, repeated):
        every += (Secret(at, at + len(value), value, group.subjects[value]) for at, value in group.places(text))
    apart: list[Secret] = []
    for secret in sorted(every, key=lambda secret: (secret.start, -secret.end, not secret.sure)):
        if not apart or secret.start >= (last := apart[-1]).end:
            apart.append(secret)
        elif secret.end > last.end or secret.sure > last.sure:
            end = max(secret.end, last.end)
            apart[-1] = replace(last, end=end, value=text[last.start : end], sure=secret.sure or last.sure)
    return apart


def mask(text: str, known: Iterable[str] = ()) -> str:
    """The text with MASK for each value found, for the sure ones' other occurrences, and for each known value."""
    return substitute(text, everywhere(text, find(text), Known((value, "") for value in known if value not in MASK)))


def substitute(text: str, secrets: Iterable[Secret], stand_in: Callable[[Secret], str] = lambda _: MASK) -> str:
    """The text with a stand-in for each of these secrets, which are in order and do not overlap."""
    parts, done = [], 0
    for secret in secrets:
        parts += [text[done : secret.start], stand_in(secret)]
        done = secret.end
    return "".join(parts) + text[done:]


def _found(text: str) -> tuple[Secret, ...]:
    taken = bytearray(len(text))
    places: list[Found] = []
    joined = _plainly(text)
    # The most exact finder first: a later one cannot claim what an earlier one has.
    for finder in (written, seeds, laid_out, announced, placed, guessed, lambda text: list(stray(text, taken))):
        for place in sorted(finder(joined), key=lambda place: (place.start, -place.end)):
            if place.start < place.end and taken.find(1, place.start, place.end) < 0:
                taken[place.start : place.end] = b"\1" * (place.end - place.start)
                places.append(place)
    places.sort()
    bare = [Secret(place.start, place.end, text[place.start : place.end], "") for place in places]
    blanked = substitute(text, bare, lambda secret: " " * len(secret.value))
    return tuple(
        replace(one, subject=_subject(blanked, place, one.value), sure=place.sure and values.is_telling(one.value))
        for one, place in zip(bare, places, strict=True)
    )


_found_in_short = lru_cache(maxsize=2048)(_found)
# A long text is heard, checked and stored within a turn, and a note is read again when it next gains an entry.
_found_in_long = lru_cache(maxsize=64)(_found)


def _plainly(text: str) -> str:
    """With a continued command on one line, and without escapes. Spaces fill in, so that every place holds."""
    text = text.replace("\r\n", " \n").replace("\xa0", " ")
    text = re.sub(r'\\"(?=[:,}\]])', '" ', text).replace('\\"', ' "')
    text = re.sub(r" \.{4,} ", lambda dots: ":".ljust(len(dots[0])), text)
    return re.sub(r"(?:\\| [\^`]) ?\n|!!str|<!\[CDATA\[|\]\]>", lambda mark: " " * len(mark[0]), text)


def _subject(blanked: str, found: Found, value: str) -> str:
    """The two telling words nearest the label. All values are blanked, so none can end up in a name."""
    before = re.split(r"[.;。]\s|\n", blanked[max(0, found.label - 60) : found.label])[-1]
    between = _telling(blanked[found.label : found.start], value)
    after = re.split(r"[.;。]\s|\n", blanked[found.end : found.end + 60])[0]
    words = between[:2] or _telling(before, value)[-2:] or _telling(after, value)[:2]
    return "_".join(words).upper() or "LOGIN"


def _telling(text: str, value: str) -> list[str]:
    lowered = text.lower().replace("wi-fi", "wifi").replace("_", " ")
    for phrase in _dull_phrases():
        lowered = lowered.replace(phrase, " ")
    plain = "".join(c for c in unicodedata.normalize("NFKD", lowered) if not unicodedata.combining(c))
    words = re.findall(r"\b[a-z][a-z0-9]{1,15}\b", plain, re.ASCII)
    # Only this text's own small words are dropped: 'nas' is one in Portuguese.
    small = cues.common_words(text)
    return [word for word in words if word not in _dull() and word not in small and value.lower() not in word]


@cache
def _dull() -> frozenset[str]:
    """Words that would stand in every secret's name."""
    labels = (f"secret_{kind}" for kind in KINDS if kind != "account")
    names = ("dull", "secret_link", "secret_filler", "secret_owner", "secret_again", *labels)
    return frozenset(phrase.lstrip("*") for name in names for phrase in cues.phrases(name))


@cache
def _dull_phrases() -> list[str]:
    """Labels that do not come apart into plain words. English ones such as 'door code' say what they open."""
    whole = (p for p in _dull() if len(p) > 3 and (not p.isascii() or " de " in p))
    return sorted(whole, key=lambda phrase: (-len(phrase), phrase))
