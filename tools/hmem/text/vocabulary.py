"""The words that say nothing about a text's subject, from lexicon/: one file for each language.

A line is `key: words`. `script` names the language's script, `stop` lists the words that a search ignores, and
`frequent` lists further words by which the language is told from others of its script. `endings` lists what inflection
adds to a word, and `forms` has words with their irregular forms, as in `go/went/gone`.
"""

import re
import unicodedata
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

from .cues import UNSPACED

LEXICON = Path(__file__).with_name("lexicon")
_ACCENTS = re.compile("[\u0300-\u036f]")
_LETTERS = re.compile(r"[^\W\d_]+")
# In a script without spaces, each two neighbouring characters stand for a word.
_KEYWORD = re.compile(rf"(?=([{UNSPACED}]{{2}}))|([^\W\d_{UNSPACED}][^\W{UNSPACED}]+)")


class Language(NamedTuple):
    name: str
    script: str
    stop_words: frozenset[str]
    known_words: frozenset[str]
    """The stop words and the frequent ones."""
    endings: list[str]
    forms: list[list[str]]


def fold(text: str) -> str:
    """Lower case without accents, since people leave them out."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", text.casefold())))


@cache
def languages() -> dict[str, Language]:
    """Every language by name, English first so that it wins a tie."""
    paths = sorted(LEXICON.glob("*.txt"), key=lambda path: (path.stem != "en", path.stem))
    return {path.stem: _read(path) for path in paths}


def detect(text: str) -> dict[str, Language]:
    """The language of each script in the text; one sentence often mixes two."""
    words = [word.lower() for word in _LETTERS.findall(text) if not word.isupper()]
    english = languages()["en"]
    found = {"latin": english}
    if text.isascii() and 3 * _known(english, words) > len(words) + 1:
        return found
    scripts = set(map(_script_of, set(text)))
    for script in scripts:
        written_as = "kana" if script == "han" and "kana" in scripts else script
        candidates = [language for language in languages().values() if language.script == written_as]
        found[script] = max(candidates, key=lambda language: _known(language, words), default=english)
    return found


def keywords(text: str) -> set[str]:
    """The text's words in lower case, without stop words and numbers."""
    words = {pair or word for pair, word in _KEYWORD.findall(text.lower())}
    return words.difference(*(language.stop_words for language in detect(text).values()))


def _read(path: Path) -> Language:
    lists: dict[str, list[str]] = defaultdict(list)
    for line in path.read_text("utf-8").splitlines():
        key, _, words = line.partition(": ")
        lists[key] += words.split()
    stop_words = frozenset(lists["stop"])
    known, forms = stop_words.union(lists["frequent"]), [group.split("/") for group in lists["forms"]]
    return Language(path.stem, lists["script"][0], stop_words, known, lists["endings"], forms)


def _known(language: Language, words: list[str]) -> int:
    return sum(word in language.known_words for word in words)


def _script_of(character: str) -> str:
    if "\u3040" <= character <= "\u30ff":
        return "kana"
    if "\u3400" <= character <= "\u9fff":
        return "han"
    return "cyrillic" if "\u0400" <= character <= "\u052f" else "latin"
