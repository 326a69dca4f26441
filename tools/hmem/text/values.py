"""Judge from its shape alone how much a word looks like a credential."""

import re
from enum import IntEnum
from itertools import pairwise

MASK = "[secret]"


class Shape(IntEnum):
    """From what is never a secret to what is hardly anything else."""

    NONE = 0
    WORD = 1  # swordfish
    JOINED = 2  # maple-window-seventeen
    DIGITS = 3  # 4471
    MIXED = 4  # Heron-2208
    RANDOM = 5  # q7Zp0vLm3XaT9rKd


_PLACEHOLDER = re.compile(
    r"\$\{?[A-Z_][A-Z0-9_]*\}?|\$[a-z_]+|\$[{(].*|\$env:.*|%\w+%|%\(?\w*\)?s|\{.*\}|<.*|\[.*\]|[*xX•.…_#?-]+"
    r"|.*(?:\.\.\.|…|\*\*\*|[xX]{5}|\[secret|\$\{?HMEM_\w+_VALUE).*"
    r"|(?i:(?:your|my|the)[-_]?(?:\w+[-_])?(?:password|token|key|secret)(?:[-_]here)?|.*[-_]here|redacted)"
    r"|(?i:pass|password|passwd|pwd|pw|secret|token|none|null|nil|true|false|str|string)"
)
_HARMLESS = re.compile(
    r"(?:[~.]{0,2}/|[A-Za-z]:\\|\\\\)[\w.~ -]*(?:[/\\.].*)?|/[a-z]+|[a-z][\w+]*://.*|--?[a-z][a-z-]*(?:=.*)?"  # places
    r"|[a-z_.-]+\d?(?:/[a-z_.-]+\d?)+/?|[\w.+-]+@[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}"
    r"|[a-z0-9_-]+(?:\.[a-z0-9_-]+)*\.[a-z]{2,8}(?::\d+)?(?:/.*)?|[\w-]+\.(?:kdbx|txt|json|pem|ya?ml|p12|md|env)"
    r"|[A-Z][A-Z0-9]*(?:_[A-Z]+[A-Z0-9]?)+|[A-Za-z_.]+[(\[](?:[\"'].*|[\w.]*[)\]]?)|(?:self|os|settings)\..*"  # names
    r"|\d{4}-\d\d-\d\d(?:T.*)?|\d\d?[./]\d\d?[./]\d{2,4}|\d\d?:\d\d.*|v?\d+(?:\.\d+)+(?::\d+)?|\d{1,3}(?:,\d{3})+"
    r"|\d+(?:[.-]\d+)?\+?-?(?:[a-z]{1,2}|[kKMGT]i?B?|%|bits?|bytes?|chars?|characters?|digits?|days?|hours?|min\w*)"
    r"|(?i:(?:sha|aes|rsa|hs|rs|es|ed|ecdsa|base|utf|wpa|oauth|argon|pbkdf|fido|md|iso|rfc|pkcs|tls|x)-?\d+(?:id)?"
    r"(?:-\w{2,8})?|sha\d+:.*|1password|2fa|id_\w+|i18n|auth0|ctrl[+-].*|cmd[+-].*|alt[+-].*|shift[+-].*)"
)
_WORDS = re.compile(r"[^\W\d_]+(?:[-_.'’][^\W\d_]+)*")
_DIGITS = re.compile(r"[#*]?\d+(?:[- ]\d+)*[#*]?")


def is_placeholder(value: str) -> bool:
    """Whether this stands in for a value: a variable, a mask or a blank to fill."""
    return not value or bool(_PLACEHOLDER.fullmatch(value))


def shape(value: str) -> Shape:
    if len(value) < 4 or is_placeholder(value):
        return Shape.NONE
    if is_random(value) and not any(mark in value for mark in (".", ":", "\\")) and value[0] not in "/~":
        return Shape.RANDOM
    if _HARMLESS.fullmatch(value):
        return Shape.NONE
    if _DIGITS.fullmatch(value):
        return Shape.DIGITS
    if _WORDS.fullmatch(value):
        humps = sum(a.islower() and b.isupper() for a, b in pairwise(value))
        return Shape.JOINED if humps + sum(map(value.count, "-_.")) >= 2 else Shape.WORD
    return Shape.MIXED if len(value) >= 5 and any(map(str.isalnum, value)) else Shape.NONE


def is_random(value: str) -> bool:
    """Long, and changing between digits, capitals and small letters more often than any name does."""
    kinds = ["d" if c.isdigit() else "u" if c.isupper() else "l" for c in value if c.isalnum()]
    changes = sum(a != b and a + b != "ul" for a, b in pairwise(kinds))
    return len(kinds) >= 14 and value.isascii() and changes >= max(5, len(kinds) / 4)
