"""Text as index terms. SQLite stems them; all that it cannot do is done here, alike for notes and queries."""

import re
import unicodedata
from collections.abc import Iterator

from ..text.vocabulary import fold
from .english import BASE_FORM

UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0002ffff"
# Indic vowel signs are no letters to `re`, but they are part of their word.
_LETTER = rf"(?:[^\W_{UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])"
_CHUNK = re.compile(rf"([{UNSPACED}]+)|({_LETTER}+(?:[._-]{_LETTER}+)*(?:\+\+|#(?!\w))?)")
_PART = re.compile(r"[._-]|(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=\d)(?=\D{2})|(?<=\D\D)(?=\d)")
_BETWEEN_DIGITS = re.compile(r"(?<=\d)[._-](?=\d)")
_VERSION_MARK = re.compile(r"^[vV](?=\d+\.\d)")


def chunks(text: str) -> list[tuple[str, str]]:
    """Each is a run of unspaced script or else a word, which may be a compound such as `pool_size` or `2.3.1`."""
    return _CHUNK.findall(text if text.isascii() else unicodedata.normalize("NFKC", text))


def spellings(word: str) -> list[str]:
    """A plain word's one term; for a compound, the whole and then its parts."""
    if word.isalpha() and (word.islower() or word.istitle()):
        plain = fold(word)
        return [BASE_FORM.get(plain, plain)]
    word = _VERSION_MARK.sub("", word).replace("++", "plusplus").replace("#", "sharp")
    parts = [fold(part) for part in _PART.split(word) if part]
    whole = fold(re.sub(r"[._-]", "", _BETWEEN_DIGITS.sub("x", word)))
    return [BASE_FORM.get(term, term) for term in ([whole, *parts] if len(parts) > 1 else [whole])]


def pairs(run: str) -> Iterator[str]:
    return (run[at : at + 2] for at in range(len(run) - 1))


def is_ideograph(character: str) -> bool:
    """Whether it can be a word on its own."""
    return "\u3400" <= character <= "\u9fff" or character >= "\uac00"


def of(text: str) -> list[str]:
    found: list[str] = []
    for run, word in chunks(text):
        found += spellings(word) if word else [*pairs(run), *filter(is_ideograph, run)]
    return found
