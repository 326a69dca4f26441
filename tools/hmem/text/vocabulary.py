"""What words mean, read from lexicon/: one file a language, so adding a language touches no code.

A line is `meanings: words`, with `_` joining the words of a phrase. A meaning is one of:

    backup          a concept; other languages name it by its English word
    day=mon         one value of a slot: two values of one slot disagree
    stage/prod      a scope: statements under two scopes are about different things
    duration*60     a unit, with its factor       #7    a number
    ~               says too little to compare    @not  grammar, as claims.py reads it

`script`, `stop`, `suffixes` and `derivations` (suffixes that need a longer stem) describe the language itself.
common.txt applies to every language.
"""

import re
import unicodedata
from functools import cache, cached_property
from pathlib import Path

Meanings = tuple[str, ...]

LEXICON = Path(__file__).with_name("lexicon")
STOP = "stop"
SHORTEST_STEM = 3
_ACCENTS = re.compile("[\u0300-\u036f]")
_LETTERS = re.compile(r"[^\W\d_]+")


def fold(text: str) -> str:
    """Lower case without accents, since people leave them out."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", text.casefold())))


def script_of(character: str) -> str:
    if "\u3040" <= character <= "\u30ff":
        return "kana"
    if "\u3400" <= character <= "\u9fff":
        return "han"
    return "cyrillic" if "\u0400" <= character <= "\u052f" else "latin"


class Language:
    """One lexicon file. Its tables are built on first use, as most homes need only one or two."""

    def __init__(self, path: Path) -> None:
        self.name, self._path = path.stem, path
        self._stems: dict[str, str] = {}

    @cached_property
    def _rows(self) -> list[tuple[str, str]]:
        lines = (line.partition(": ") for line in self._path.read_text("utf-8").splitlines())
        return [(key, words) for key, _, words in lines if words and not key.startswith("# ")]

    @cached_property
    def script(self) -> str:
        return self._listed("script")

    def _listed(self, wanted: str) -> str:
        return " ".join(words for key, words in self._rows if key == wanted)

    @cached_property
    def _suffixes(self) -> dict[str, list[tuple[str, int]]]:
        """By last letter, longest first, each with the shortest stem that it may leave."""
        listed = dict.fromkeys(fold(self._listed("suffixes")).split(), SHORTEST_STEM)
        listed |= dict.fromkeys(fold(self._listed("derivations")).split(), SHORTEST_STEM + 1)
        table: dict[str, list[tuple[str, int]]] = {}
        for suffix in sorted(listed, key=len, reverse=True):
            table.setdefault(suffix[-1], []).append((suffix, listed[suffix]))
        return table

    @cached_property
    def exact(self) -> dict[str, Meanings]:
        table: dict[str, Meanings] = {}
        for key, words in self._rows:
            if key not in ("script", "suffixes", "derivations"):
                table.update(dict.fromkeys(words.split(), tuple(key.split())))
        return table

    @cached_property
    def _stemmed(self) -> dict[str, Meanings]:
        # Short words of grammar match only as written: "note" is no form of "not".
        inflected = {
            word: meanings
            for word, meanings in self.exact.items()
            if meanings != (STOP,) and (meanings[0][0] not in "@#" or len(self.stem(word)) > SHORTEST_STEM)
        }
        # A listed word may be its own stem and only end like a suffix.
        whole = {fold(word): meanings for word, meanings in inflected.items() if not word.isascii()}
        return whole | {self.stem(word): meanings for word, meanings in inflected.items()}

    @cached_property
    def phrase_starts(self) -> frozenset[str]:
        return frozenset(self.stem(word.partition("_")[0]) for word in self.exact if "_" in word)

    def stem(self, word: str) -> str:
        if word not in self._stems:
            self._stems[word] = "_".join(map(self.stem, word.split("_"))) if "_" in word else self._strip(fold(word))
        return self._stems[word]

    def _strip(self, word: str) -> str:
        for suffix, shortest in () if word.endswith("ss") else self._suffixes.get(word[-1:], ()):
            if word.endswith(suffix) and len(word) - len(suffix) >= shortest:
                word = word[: -len(suffix)]
                break
        return word[:-1] if len(word) > SHORTEST_STEM and word[-1] == word[-2] else word

    def share_of(self, words: list[str]) -> float:
        """How well the language explains these words. English is the likelier, and lends words to the others."""
        known = sum(word in self.exact for word in words)
        return known + 0.5 * all(word.isascii() for word in words) if self.name == "en" else known

    def meanings(self, word: str) -> Meanings | None:
        stem = self.stem(word)
        # A listed word may itself end like a suffix, so its inflections need stripping twice.
        again = self.stem(stem) if len(stem) > SHORTEST_STEM + 1 and stem in self.exact else stem
        return self.exact.get(word) or self._stemmed.get(stem) or self._stemmed.get(again)


@cache
def languages() -> dict[str, Language]:
    """Every language by name, English first so that it wins a tie."""
    paths = sorted(LEXICON.glob("*.txt"), key=lambda path: (path.stem != "en", path.stem))
    return {path.stem: Language(path) for path in paths}


def concept(name: str) -> str:
    """The term for a concept: the same that its English word has, whether or not en.txt lists it."""
    return languages()["en"].stem(name)


def detect(text: str) -> dict[str, Language]:
    """The language of each script in the text; one sentence often mixes two."""
    words = [word.lower() for word in _LETTERS.findall(text) if not word.isupper()]
    english = languages()["en"]
    found = {"latin": english}
    if text.isascii() and 3 * sum(word in english.exact for word in words) > len(words) + 1:
        return found
    scripts = set(map(script_of, set(text)))
    for script in scripts:
        written_as = "kana" if script == "han" and "kana" in scripts else script
        candidates = [language for language in languages().values() if language.script == written_as]
        found[script] = max(candidates, key=lambda language: language.share_of(words), default=english)
    return found
