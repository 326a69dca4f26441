"""Text as words, and the one stemmer. It needs no library, since Hermes 0.19 ships none.

A word has the same stem whatever text it stands in, so a note and a query always agree.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache

from .vocabulary import fold, languages

UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0002ffff"
SHORTEST_STEM = 3
# Indic vowel signs are no letters to `re`, but they are part of their word.
_LETTER = rf"(?:[^\W_{UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])"
_CHUNK = re.compile(rf"([{UNSPACED}]+)|({_LETTER}+(?:[._-]{_LETTER}+)*(?:\+\+|#(?!\w))?)")
_PART = re.compile(r"[._-]|(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=\d)(?=\D{2})|(?<=\D\D)(?=\d)")
_BETWEEN_DIGITS = re.compile(r"(?<=\d)[._-](?=\d)")
_VERSION_MARK = re.compile(r"^[vV](?=\d+\.\d)")
_PLURAL = re.compile(r"(?<=\w\w[^su])s$")
_PARTICIPLE = re.compile(r"(.*[aeiouy].*?)(?:ing|(?<!e)ed)")
_DOUBLED = re.compile(r"(?<=..)([^aeiousfz])\1$")
# A final e tells "plane" from "plan" and "care" from "car".
_SHORT_SYLLABLE = re.compile(r"[^aeiou]*[aeiouy][^aeiouwxy]")


def chunks(text: str) -> list[tuple[str, str]]:
    """Each is a run of unspaced script or else a word, which may be a compound such as `pool_size` or `2.3.1`."""
    return _CHUNK.findall(text if text.isascii() else unicodedata.normalize("NFKC", text))


def spellings(word: str) -> list[str]:
    """The word, folded; for a compound, the whole and then its parts."""
    if word.isalpha() and (word.islower() or word.istitle()):
        return [fold(word)]
    word = _VERSION_MARK.sub("", word).replace("++", "plusplus").replace("#", "sharp")
    parts = [fold(part) for part in _PART.split(word) if part]
    whole = fold(re.sub(r"[._-]", "", _BETWEEN_DIGITS.sub("x", word)))
    return [whole, *parts] if len(parts) > 1 else [whole]


def pairs(run: str) -> Iterator[str]:
    return (run[at : at + 2] for at in range(len(run) - 1))


def is_unspaced(word: str) -> bool:
    return bool(re.match(f"[{UNSPACED}]", word))


def is_ideograph(character: str) -> bool:
    """Whether it can be a word on its own."""
    return "\u3400" <= character <= "\u9fff" or character >= "\uac00"


def of(text: str) -> list[str]:
    """The folded words in order. In a script without spaces, each character and each pair stands for one."""
    found: list[str] = []
    for run, word in chunks(text):
        found += spellings(word) if word else [*pairs(run), *filter(is_ideograph, run)]
    return found


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """What the inflected forms of a folded word share. It may be no word itself."""
    word = _base_forms().get(word, word)
    if not word.isalpha():
        return word
    return _without_english_ending(word) if word.isascii() else _endings().sub("", word)


def _without_english_ending(word: str) -> str:
    word = _PLURAL.sub("", word)
    if participle := _PARTICIPLE.fullmatch(word):
        word = participle[1] + "e" if _SHORT_SYLLABLE.fullmatch(participle[1]) else participle[1]
    if len(word) > SHORTEST_STEM and word.endswith("e") and not _SHORT_SYLLABLE.fullmatch(word[:-1]):
        word = word[:-1]
    return re.sub(r"(?<=.[^aeiou])y$", "i", _DOUBLED.sub(r"\1", word))


@cache
def _base_forms() -> dict[str, str]:
    groups = (group for language in languages().values() for group in language.forms)
    return {fold(form): fold(base) for base, *forms in groups for form in forms}


@cache
def _endings() -> re.Pattern[str]:
    """The match that begins first is the longest ending."""
    listed = (fold(ending) for language in languages().values() for ending in language.endings)
    return re.compile(rf"(?<=.{{{SHORTEST_STEM}}})(?:{'|'.join(listed)})$")
