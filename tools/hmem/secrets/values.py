"""Cut text into words, and judge from its shape alone how much each looks like a credential."""

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from ..text import cues

MASK = "[secret]"
STOCK = re.compile(
    r"(?i)admin(?:istrator)?|change(?:me|it)|default|demo|elastic|example|grafana|guest|mariadb|minioadmin|mongodb"
    r"|mysql|password|postgres(?:ql)?|public|rabbitmq|raspberry|redis|root|secret|test(?:ing)?|ubuntu|user|vagrant"
)
"""Passwords that software ships with. They hide nothing, and are everyday words in memory."""


class Shape(IntEnum):
    """From what is never a secret to what is hardly anything else."""

    NONE = 0
    WORD = 1  # swordfish
    JOINED = 2  # maple-window-seventeen
    DIGITS = 3  # 4471
    MIXED = 4  # heron22
    STRONG = 5  # Heron-2208
    RANDOM = 6  # q7Zp0vLm3XaT9rKd
    NEVER = 7  # above every shape: for places where nothing is accepted


class Piece(NamedTuple):
    """A word, a mark or the inside of a quotation."""

    start: int
    text: str
    quoted: bool = False
    closes: bool = False  # punctuation follows


_PLACEHOLDER = re.compile(
    r"\$\{?[A-Z_][A-Z0-9_]*\}?|\$[a-z_]+|\$[{(].*|\$env:.*|%\w+%|%\(?\w*\)?s|\{.*\}|<.*|\[.*\]|[*xX•.…_#?-]+"
    r"|[a-z_-]{2,14}(?:v?\d)?[-_]\*?|.*(?:\.\.\.|…|\*\*\*|•••|[xX]{5}|\[secret|[:/=]\$\{?[A-Z_]{2}|\$\{?HMEM_\w+_VALUE).*"
    r"|(?i:(?:your|my|the)[-_]?(?:\w+[-_])?(?:password|token|key|secret)(?:[-_]here)?|.*[-_]here|redacted)"
    r"|(?i:pass|password|passwd|pwd|pw|secret|token|none|null|nil|true|false|str|string)"
)
_HARMLESS = re.compile(
    r"(?:[~.]{0,2}/|[A-Za-z]:\\|\\\\)[\w.~ -]*(?:[/\\.].*)?|/[a-z]+|[a-z][\w+]*://.*|--?[a-z][a-z-]*(?:=.*)?"  # places
    r"|[a-z_.-]+\d?(?:/[a-z_.-]+\d?)+/?|(?:[A-Za-z][a-z_.-]*/)+|[\w.+-]+@[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}"
    r"|(?:[A-Za-z]{3,}\\+){2}.*|(?:[\w.-]+/)+[\w.-]*\.[a-z][a-z\d]{1,4}|(?:[A-Za-z][a-z_.-]+/)+[\w.-]{0,24}[^\x00-\x7f].*"
    r"|[a-z0-9_-]+(?:\.[a-z0-9_-]+)*\.[a-z]{2,8}(?::\d+)?(?:/.*)?|[\w-]+\.(?:kdbx|txt|json|pem|ya?ml|p12|md|env)"
    r"|(?=.*[*?\[])[\w.*?/~{}\[\],-]*(?:\.(?:[a-z][a-z\d*?-]{0,7}|\*|\[.*)|/\*+)"  # patterns of files
    r"|[A-Z][A-Z0-9]*(?:_[A-Z]+[A-Z0-9]?)+(?:_\d)?"  # names
    r"|\d{4}-\d\d-\d\d(?:T.*)?|\d\d?[./]\d\d?[./]\d{2,4}|\d\d?:\d\d.*|v?\d+(?:\.\d+)+(?::\d+)?|\d{1,3}(?:,\d{3})+"
    r"|[~<>]?\d{1,4}(?:[.-]\d+)?\+?-?(?:[a-z]{1,2}|[kKMGT]i?B?|%|bits?|bytes?|chars?|characters?|digits?|days?|hours?|min\w*)"
    r"|(?i:(?:sha|aes|rsa|hs|rs|es|ed|ecdsa|base|utf|wpa|oauth|argon|pbkdf|fido|md|chacha|iso|rfc|pkcs|tls|x)-?\d+(?:id)?"
    r"(?:-\w{2,8})?|sha\d+:.*|1password|2fa|id_\w+|i18n|auth0|ctrl[+-].*|cmd[+-].*|alt[+-].*|shift[+-].*)"
)
_SOURCE_CODE = re.compile(
    r"[A-Z]?[a-z_][A-Za-z_.]+[(\[](?:[A-Za-z_.]*(?:$|[\"')\](\[{,=])|\d+[)\]]$)|(?:self|os|settings|process|config|args)\."
    r"|_?(?:[A-Za-z][a-z\d]*[_.])*(?:[a-z]{2,}|[A-Z]{2,}|(?:[A-Z]*+[a-z]{2,}+)++)\w?[(\[][^!@#$%^&*?~]*$|![a-z]+$|%[a-z]|.*[a-z]::[a-z]"
    r"|[a-z]{3,}\(\d+\.\d|[a-z]+\d*[a-z]*\.(?:[A-Z][a-z]+\d*){2,}(?:$|[.(])|_[A-Z]\w+[a-z]{3}$|\$[A-Z][a-z]+=|\(?[fbr]{0,2}[\"']|\([A-Za-z_]+,?$|[{)`]|\.[a-z_]+(?:$|\()|-\{|\$\d[\d.,]*(?:/\w+)?$|[^\]]*\]\(|_*[a-z]+(?:_[a-z]+)*_(?:token|key|secret|password|value)$|_[A-Za-z_]+$"
)
# However random they look.
_PUBLIC = re.compile(
    r"0x[0-9a-fA-F]{40}|0x[0-9A-F]{8,16}|(?:bc1|age1|npub1)[a-z\d]{30,}|pk_(?:live|test)_\w+"  # addresses
    r"|AAAA[BCE][23][NV].*|(?:p=)?MII[BC]IjANBg.*|(?:pbkdf2|scrypt):.*|\$(?:2[aby]|argon2\w*)\$.*"  # keys, hashes
    r"|(?:Test|Benchmark)[A-Z_][A-Za-z]{2}[\w/]*|test_[a-z]{2}\w+|[A-Z]{2,8}-\d{1,5}"  # tests, tickets
    r"|(?:Big)?(?:U?[Ii]nt|Float)\d+[A-Za-z]*|[bB]ase\d\d[a-z]*|[a-z]{2,3}_[A-Z]{2}\.[A-Z][\w-]+"  # types, encodings
    r"|[\w-]+[/:]v?\d+(?:\.\d+)+|[A-Z]{2,5}\d{0,3}(?:/[A-Z]{2,5}\d{0,3})+|(?:[A-Z]\.)+[A-Z]|@[a-z_.]+|[a-z]+@"
    r"|[mnst][0-9a-f]{10,12}(?:-\d+)?|.*(?:\.md|/.*)#[0-9a-f]{6}"  # our own ids
    r"|-+BEGIN"
)
_PLAIN = re.compile(
    r"(?:[~.]{0,2}/|[A-Z]:\\)[\w.-]{1,24}(?:[/\\][\w .-]{0,40})+|(?:[\w.-]+/)+(?:[\w-]+\.[a-z]{2,5})?"  # paths
    r"|[\w-]+\.(?:db|json|md|pdf|py|txt|ya?ml)\*?|(?:Test|Benchmark)[A-Z]\w+|test_\w+|.*=(?:None|null|True|False)\b.*"
    r"|(?:gpt|claude|gemini|llama|qwen|deepseek|mistral)-?\d?[\d.]*-[a-z\d.-]+|[a-z_]+\.[a-z_.]+\(.*"
)
_LONGEST_VALUE = 4096
_LONGEST_EVERYDAY = 8  # letters; few of the words that a conversation repeats are longer
_JUDGED = 120  # characters; the start of a long value shows its shape
_WIDE = f"{cues.UNSPACED}\u3000-\u303f\uac00-\ud7af\uff00-\uffef"
_PIECE = re.compile(
    r"(?P<quoted>\"[^\"\n]{1,300}\"|'(?!s )[^'\n]{1,300}'(?!\w)|`[^`\n]{1,300}`|[“„«「‘][^”“»」’\n]{1,300}[”“»」’])"
    rf"|(?P<mark>->|=>|[:=→,;\n()|{_WIDE}]|\*\*(?!\*)|[/—–-](?=\s))|[^\s{_WIDE}]+"
)
_BRACKETS = {")": "(", "]": "[", "}": "{"}
_WORDS = re.compile(r"[^\W\d_]+(?:[-_.'’][^\W\d_]+)*")
_DIGITS = re.compile(r"[#*]?\d+(?:[- ]\d+)*[#*]?")


def is_placeholder(value: str) -> bool:
    """Whether this stands in for a value: a variable, a mask or a blank to fill."""
    return not value or bool(_PLACEHOLDER.fullmatch(value[:_JUDGED]))


def shape(value: str) -> Shape:
    return _shape(value[:_JUDGED])


# Each finder asks about the same words.
@lru_cache(maxsize=4096)
def _shape(value: str) -> Shape:
    if len(value) < 4 or is_placeholder(value) or _SOURCE_CODE.match(value):
        return Shape.NONE
    if _PUBLIC.fullmatch(value) or _is_markup(value):
        return Shape.NONE
    if is_random(value) and not any(mark in value for mark in (".", ":", "\\")) and value[0] not in "/~":
        return Shape.RANDOM
    if _HARMLESS.fullmatch(value) or re.search(r"=(?:None|null|nil|[Tt]rue|[Ff]alse)\b", value):
        return Shape.NONE
    if _DIGITS.fullmatch(value):
        return Shape.DIGITS
    if is_jumbled(value):
        return Shape.STRONG
    if _WORDS.fullmatch(value):
        humps = sum(a.islower() and b.isupper() for a, b in pairwise(value))
        return Shape.JOINED if humps + sum(map(value.count, "-_.")) >= 2 else Shape.WORD
    if re.fullmatch(r"[a-z]+(?:[._]+[a-z]+){3,}|[a-z]+(?:_[a-z]+|_\d+){3,}(?<=[a-z])", value):
        return Shape.JOINED
    if len(value) < 5 or not any(map(str.isalnum, value)):
        return Shape.NONE
    if re.fullmatch(r"[A-Za-z_.-]{3,}(?:[/:@][A-Za-z_.-]{3,})+", value):
        return Shape.JOINED
    if " " in value or len(value) < 8 or value.rstrip("!+").isalpha():
        return Shape.MIXED
    variety = sum(any(map(test, value)) for test in (str.islower, str.isupper, str.isdigit, "!@#$%^&*?+~".__contains__))
    return Shape.RANDOM if is_random(value) else Shape.STRONG if variety >= 3 else Shape.MIXED


def _is_markup(value: str) -> bool:
    """Words among brackets, bars or stars are code or formatting. A generated password has such signs, but no words."""
    if re.fullmatch(
        r"[*_\[(#:]+[^\W\d]+(?:-\w+)?[*_:]*|\w+=[\"'].*|[\[{][\"'].*|[a-z]+:`.*|.*\[\w-\w.*|.*\w\\[rn](?:\\n)?[A-Z][a-z]{2}.*",
        value,
    ):
        return True
    if not re.search(r"[(){}\[\]|\\<>]|=[^=]", value):
        return False
    letters = sum(map(str.isalnum, value))
    in_words = sum(map(len, re.findall(r"[A-Z]*[a-z]{3,}|[A-Z]{3,}(?![a-z\d])", value)))
    return in_words >= 0.75 * letters or letters < 0.45 * len(value)


def is_random(value: str) -> bool:
    """Long, and changing between digits, capitals and small letters more often than any name does."""
    kinds = ["d" if c.isdigit() else "u" if c.isupper() else "l" for c in value if c.isalnum()]
    changes = sum(a != b and a + b != "ul" for a, b in pairwise(kinds))
    if len(kinds) < 14 or not value.isascii() or changes < max(5, len(kinds) / 4):
        return False
    return not _is_camel_case(value) or changes > len(kinds) / 3


def _is_camel_case(value: str) -> bool:
    words = re.findall("[A-Z](?=[a-z]*[aeiouy])[a-z]{2,}", value)
    return len(words) > 1 and sum(map(len, words)) >= 0.6 * sum(map(str.isalnum, value))


def is_telling(value: str) -> bool:
    """Whether a labelled value is no ordinary word or name, so that it would be the secret anywhere."""
    if STOCK.fullmatch(value) or re.fullmatch(r"(?i)[a-z_-]*(?:password|secret|token)[a-z_-]*(?:1|123)?", value):
        return False
    if (word := value.rstrip("!")) != value and word.isalpha():
        return not is_ordinary(word)
    if not (value.isalpha() or shape(value) == Shape.WORD) or shape(value) > Shape.WORD:
        return True
    if not value.isascii():
        return False
    if len(value) >= 6 and not value.istitle() and re.search(r"(?i)[^aeiouy_.-]{5}", value):
        return True  # nobody could say it
    return len(value) > _LONGEST_EVERYDAY and value.islower() and not is_ordinary(value)


def is_plain(value: str) -> bool:
    """Whether this is an everyday word, a path or a name in code, which nobody would choose for a secret."""
    if shape(value) == Shape.WORD:
        return bool(STOCK.fullmatch(value)) or is_ordinary(value)
    return shape(value) != Shape.RANDOM and bool(_PLAIN.fullmatch(value)) and not is_typical(value)


def recurs(value: str) -> bool:
    """Whether a sure value can be told from the text around it. A PIN can; a year cannot."""
    return len(value) >= 4 and not re.fullmatch(r"(?:19|20)\d\d", value) and (len(value) >= 6 or not value.isalpha())


def is_jumbled(value: str) -> bool:
    """Too short to be called random, but no word with a number after it, and no commit's hash."""
    if not (len(value) >= 8 and value.isascii() and value.isalnum()) or re.fullmatch(r"[0-9a-f]+", value):
        return False
    if value.isalpha() and (value.islower() or value.isupper()):
        return len(value) >= 10 and bool(re.search(r"[^aeiouy]{6}|(?=[^aeiouy]{0,3}[jqxz])[^aeiouy]{4}", value.lower()))
    if _is_camel_case(value):
        return False
    runs = re.findall(r"\d+|[A-Z]?[a-z]+|[A-Z]+(?![a-z])", value)
    return len(runs) >= 4 and len(value) / len(runs) <= (3 if value.isalpha() else 4)


def is_unbroken(value: str) -> bool:
    """One long run of letters and digits. The names of hosts and models are shorter, or have hyphens."""
    return len(value) >= 8 and value.isascii() and value.isalnum() and shape(value) >= Shape.MIXED


def is_made_up(value: str) -> bool:
    """No word, number or name of a host or a model."""
    return " " not in value and (is_unbroken(value) or shape(value) >= Shape.STRONG)


def is_typical(value: str) -> bool:
    """Capitals, small letters, digits and a symbol: made to satisfy a password rule."""
    parts = ("[A-Z]", "[a-z]", r"\d", "[!#$%&*@]")
    return all(re.search(part, value) for part in parts) and shape(value) >= Shape.STRONG


def is_ordinary(word: str, by_ending: bool = True) -> bool:
    """Whether this is what people say about a password ('expired', 'wrong') rather than one."""
    lowered = word.lower()
    if lowered in cues.phrases("secret_not_value") or lowered in cues.phrases("common"):
        return True
    return by_ending and (lowered[2:].endswith(tuple(cues.phrases("secret_not_value_endings"))) or "'" in word)


def pieces(text: str, start: int, stop: int) -> Iterator[Piece]:
    """The words and marks that begin between start and stop, without quotes or closing punctuation."""
    while (match := _PIECE.search(text, start, stop + _LONGEST_VALUE)) and match.start() < stop:
        word, start = match[0], match.end()
        if match["quoted"]:
            inner = word[1:-1]
            yield Piece(match.start() + 1 + len(inner) - len(inner.lstrip()), inner.strip(), True, True)
        elif match["mark"]:
            if word != "**":
                yield Piece(match.start(), word)
        else:
            bare = trimmed(word)
            tail = word[len(bare) :]
            if bare:
                yield Piece(match.start(), bare, closes=bool(tail) or text[start : start + 1] in "\r\n。，；")
            yield from (Piece(start, mark) for mark in dict.fromkeys(tail) if mark in ".,;:?")


def trimmed(word: str) -> str:
    """The word without the punctuation of the sentence around it. A final '!' is common in passwords, so it stays."""
    bare = re.split(r"[\"'],[\"']|;(?=[A-Z][\w ]{1,30}=)|&(?=[a-z_]{2,30}=)|</|\">", word, maxsplit=1)[0]
    for _ in range(3):
        bare = bare.rstrip(".,;:?\"'`”»…")
        bare = bare if bare.endswith("***") else bare.removesuffix("**")
        if bare[-1:] in _BRACKETS and _BRACKETS[bare[-1]] not in bare:
            bare = bare[:-1]
    return bare.rstrip("!") if bare.rstrip("!").isalpha() and bare.islower() else bare
