"""Find the labels that announce a secret, and say what each kind of label accepts."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from ..text import cues
from .values import Shape, is_ordinary, is_random, shape

_VARIABLE = re.compile(r"\$\{?[A-Z0-9_]*$")
_ENCODED = re.compile(
    r"(?<![\w+/-])(?P<block>(?:[\w+/-]{32,}+ ?\n[\s>]{0,12}+){3,}+[\w+/-]*)|[A-Za-z0-9+/]{24,}|[\w-]{48,}", re.ASCII
)
_AFTER_INITIALS = re.compile(r"[A-Z]{3}[a-z]")  # as in DBPassword
_HEX = re.compile(r"(?=.*\d[a-f]+\d)[0-9a-f]{8,}")


class Kind(NamedTuple):
    """The least shape of value that a kind of label accepts, by where the value stands."""

    linked: Shape  # after 'is' or a colon
    adjacent: Shape  # straight after the label
    loose: Shape  # anywhere later in the sentence
    paired: Shape  # second in 'name / value'
    qualified: Shape  # when a word such as 'public' or 'design' stands before the label
    shortest: int


KINDS = {
    "password": Kind(Shape.WORD, Shape.DIGITS, Shape.STRONG, Shape.DIGITS, Shape.NONE, 4),
    "pin": Kind(Shape.DIGITS, Shape.DIGITS, Shape.NEVER, Shape.NEVER, Shape.NEVER, 4),
    "code": Kind(Shape.DIGITS, Shape.MIXED, Shape.STRONG, Shape.MIXED, Shape.NEVER, 4),
    "token": Kind(Shape.JOINED, Shape.MIXED, Shape.RANDOM, Shape.RANDOM, Shape.STRONG, 8),
    "login": Kind(Shape.STRONG, Shape.STRONG, Shape.STRONG, Shape.MIXED, Shape.STRONG, 6),
    "lock": Kind(Shape.NEVER, Shape.DIGITS, Shape.STRONG, Shape.MIXED, Shape.NEVER, 5),
    "key": Kind(Shape.MIXED, Shape.STRONG, Shape.RANDOM, Shape.NEVER, Shape.NEVER, 8),
    "service": Kind(Shape.RANDOM, Shape.RANDOM, Shape.NEVER, Shape.NEVER, Shape.NEVER, 12),
    "account": Kind(Shape.NEVER, Shape.NEVER, Shape.NEVER, Shape.STRONG, Shape.NONE, 6),
}


class Found(NamedTuple):
    """A value's place, and the place of the words that say what it is for."""

    start: int
    end: int
    label: int
    sure: bool = True
    """False if the place leaves doubt, whatever the value."""


class Label(NamedTuple):
    start: int
    end: int
    kind: str
    plural: bool
    qualified: bool
    """The word before it may change its meaning: 'public key', 'boarding pass', 'design token'."""


@lru_cache(maxsize=4)
def labels(text: str) -> list[Label]:
    """In order. Of two that overlap the longer counts, and 'password policy' or '$NAS_LOGIN' is none."""
    # İ is the one letter whose lower case is longer, which would shift every place.
    lowered = _ENCODED.sub(_without_noise, text).replace("İ", "i").lower().replace("_", " ")
    taken: set[int] = set()
    found = []
    present = [label for root, group in _by_root(text.isascii()) if root in lowered for label in group]
    for word, kind, compound in sorted(present, key=lambda label: -len(label[0])):
        at = -1
        while (at := lowered.find(word, at + 1)) >= 0:
            end = at + len(word)
            plural = len(word) > 2 and lowered[end : end + 1] == "s" and not _is_edge(text, end)
            if end not in taken and _is_edge(text, end + plural) and (compound or _is_edge(text, at)):
                taken.update(range(at + 1, end + plural + 1))
                if not _is_talk(text, lowered, at, end + plural):
                    found.append(Label(at, end + plural, kind, plural, _is_qualified(lowered, at)))
    return sorted(found)


def fits(value: str, kind: str) -> bool:
    """Tokens are long and PINs are mostly digits; other look-alikes are sizes, versions and names."""
    found = shape(value)
    if kind == "pin":
        return sum(map(str.isdigit, value)) * 2 > len(value) and "." not in value
    if kind == "key":
        unnamed = found == Shape.RANDOM or (found == Shape.STRONG and not re.search(r"[ /]|[a-z]\.[a-z]{3}", value))
        return bool(_HEX.fullmatch(value)) or (unnamed and len(value) >= 12)
    if kind == "token" and found == Shape.MIXED and re.fullmatch(r"(?:[a-z]+[-_]){1,3}v?(?:\d|20\d\d)|[a-z]+\d", value):
        return False  # the name of a stored secret, such as tls-wildcard-2026
    if kind == "token" and found == Shape.JOINED:
        wordy = ("common", "secret_token", "secret_login", "secret_key", "secret_not_after")
        if "_" in value or any(part in cues.phrases(name) for part in words_of(value) for name in wordy):
            return False
    return len(value) >= KINDS[kind].shortest and (" " not in value or kind == "password" or found == Shape.DIGITS)


def fills(value: str, label: Label) -> bool:
    """Whether a value that stands in the label's own field or column is a secret."""
    found = shape(value)
    if label.qualified and label.kind != "password":
        return False
    if label.kind == "password" and found <= Shape.JOINED:
        return bool(found) and " " not in value and not is_ordinary(value) and not names_a_secret(value)
    if value.rstrip("!").isalpha() and is_ordinary(value.rstrip("!"), by_ending=found == Shape.MIXED):
        return False
    if " " in value:
        return found == Shape.RANDOM or (found == Shape.DIGITS and label.kind in ("password", "pin"))
    return found >= max(KINDS[label.kind].linked, Shape.MIXED if label.kind == "token" else 0) and fits(
        value, label.kind
    )


def heads_names(text: str, label: Label) -> bool:
    """Under 'Login' or 'Auth' stands a name or a method; under 'Pass' or 'Credentials', a secret."""
    return label.kind == "login" and not text[label.start : label.end].lower().startswith(("pass", "cred"))


def names_a_secret(value: str) -> bool:
    """Whether this is what a variable or a type that holds a secret is called, such as `db_password`."""
    words = words_of(value)
    named = ("secret_password", "secret_token", "secret_login", "secret_key")
    return any(not cues.phrases(name).isdisjoint((word, f"*{word}")) for word in words for name in named)


def words_of(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]


def starts_with(text: str, name: str) -> bool:
    """Whether the text opens with a phrase from the list of this name."""
    return (re.sub(r"\W", " ", text.lower()) + " ").startswith(_openings(name))


def holds(text: str, name: str) -> bool:
    """Whether the text has a phrase from the list of this name."""
    words = re.findall(r"\w+", text.lower())
    spaced = f" {' '.join(words)} "
    return not cues.phrases(name).isdisjoint(words) or any(phrase in spaced for phrase in _longer_phrases(name))


@cache
def _longer_phrases(name: str) -> list[str]:
    """Those that are not simply one of a text's words."""
    every = cues.phrases(name)
    return [
        phrase if cues.is_unspaced(phrase) else f" {phrase} "
        for phrase in every
        if " " in phrase or cues.is_unspaced(phrase)
    ]


def _without_noise(run: re.Match[str]) -> str:
    """Encoded data spells 'pw' and 'key' by chance."""
    noise = run["block"] or (is_random(run[0][:120]) and (len(run[0]) >= 60 or is_random(run[0][:20])))
    return "0" * len(run[0]) if noise else run[0]


@cache
def _by_root(ascii_only: bool) -> list[tuple[str, list[tuple[str, str, bool]]]]:
    """Each (label, kind, whether it may end a compound word) under a shorter label that it contains.

    Prose that holds none of these few roots is dismissed without looking for the rest.
    """
    every = [(p.lstrip("*"), kind, p[0] == "*") for kind in KINDS for p in cues.phrases(f"secret_{kind}")]
    roots: dict[str, list[tuple[str, str, bool]]] = {}
    for label in sorted(every, key=lambda label: (len(label[0]), label[0])):
        if label[0].isascii() or not ascii_only:
            roots.setdefault(next((root for root in roots if root in label[0]), label[0]), []).append(label)
    return list(roots.items())


def _is_edge(text: str, at: int) -> bool:
    if at in (0, len(text)):
        return True
    before, after = text[at - 1], text[at]
    inside_word = before.isalpha() and after.isalpha() and not cues.is_unspaced(max(before, after))
    return not inside_word or (
        after.isupper() and (before.islower() or bool(_AFTER_INITIALS.match(text, max(0, at - 2))))
    )


@cache
def _openings(name: str) -> tuple[str, ...]:
    return tuple(phrase if cues.is_unspaced(phrase[-1]) else f"{phrase} " for phrase in cues.phrases(name))


def _is_qualified(lowered: str, start: int) -> bool:
    last = re.split(r"\W", lowered[max(0, start - 24) : start].rstrip(" -"))[-1]
    endings = [last[-size:] for size in (1, 2, 3, 4)] if cues.is_unspaced(last[-1:]) else [last]
    # 'nextPageToken' has no space before its qualifier.
    return not cues.phrases("secret_not_before").isdisjoint(endings) or last.endswith(("page", "public"))


def _is_talk(text: str, lowered: str, start: int, end: int) -> bool:
    if _VARIABLE.search(text, max(0, start - 60), start) and not re.match(r" ?= ?[\"']", text[end : end + 4]):
        return True
    if text[start - 1 : start + 4] in ("1Pass", "1pass") or re.search(
        r"\b(?:is|has)_$", text[max(0, start - 5) : start]
    ):
        return True
    after = lowered[end : end + 24].removeprefix(" ").removeprefix("-")
    # In 'password link-2-safe' the next word is the value itself.
    return starts_with(after, "secret_not_after") and not re.match(r"[a-z]+[-.!#@]?\d|[a-z]+-\w+-", after)
