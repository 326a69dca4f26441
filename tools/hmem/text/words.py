"""Text as a row of words, each with what the lexicon says it means."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from .vocabulary import STOP, Language, Meanings, detect, languages, script_of

LONGEST_CJK_WORD = 6
LONGEST_PHRASE = 4

_CJK = "\u3040-\u30ff\u3400-\u9fff"
_TOKEN = rf"""(?P<code>`[^`\n]{{1,200}}`)
    |(?P<address>(?a:https?://[!#-&*-+\--~]+|[\w.+-]{{1,64}}@[\w-]+\.[\w.-]+|\d{{1,3}}(?:\.\d{{1,3}}){{3}}(?:/\d+)?))
    |(?P<zone>(?:Africa|America|Asia|Atlantic|Australia|Europe|Pacific)/[A-Za-z_]+|(?:UTC|GMT)\ ?[+-]\d\d?)
    |(?P<path>(?a:(?<![\w/])(?:~|\.{{1,2}}|[A-Za-z]:|\$[A-Za-z_]\w*)?[/\\][\w.<][\w./\\<>*-]*
        |[\w-]{{1,40}}/[\w/-]{{1,200}}\.[a-z]\w*))
    |(?P<date>\d{{4}}-\d\d-\d\d)
    |(?P<clock>\d\d?[:h][0-5]\d(?!\d))
    |(?P<number>\d(?:\.\d+)?e-\d\d?|\d{{1,3}}(?:,\d{{3}})+(?!\d)|(?:(?<![^\s(:=])-)?\d{{1,15}}(?:[.,]\d{{1,9}}){{0,3}}(?:st|nd|rd|th)?)
    |(?P<identifier>(?a:[A-Za-z][A-Za-z-]{{0,40}}[\d_][\w-]*(?:\.\d+)*|[A-Za-z][\w-]{{1,40}}(?:\.[a-z][\w-]+)+
        |[\#@][A-Za-z][\w-]+))
    |(?P<cjk>[{_CJK}]+)
    |(?P<word>[ap]\.m\b|[^\W\d_{_CJK}]+(?:['’][tsd]\b)?)
    |(?P<mark>°[CF]\b|[,;:=—–()，、；：（）%€$£¥₽°℃])"""
_DIGITS = dict(zip("一二两三四五六七八九", (1, 2, 2, 3, 4, 5, 6, 7, 8, 9), strict=True))
_POWERS = {"十": 10, "百": 100, "千": 1000}
_NUMERAL = (
    "(?<![周期])(?:[一二两三四五六七八九][十百千]|十(?=[一二三四五六七八九]))[一二三四五六七八九十百零]{0,6}(?!分之)"
)
_JAPANESE_RUN = "[\u30a0-\u30ff]+|[\u3400-\u9fff]+"


class Word(NamedTuple):
    text: str
    shape: str  # the name of the group in _TOKEN that matched
    meanings: Meanings  # empty for a word that the lexicon lacks
    stem: str
    language: str


@cache
def _tokenizer(*, unspaced: bool) -> re.Pattern[str]:
    # The ranges of Chinese and Japanese take longer to compile than all the rest, so other text goes without.
    return re.compile(_TOKEN if unspaced else _TOKEN.replace(_CJK, _CJK[0]), re.VERBOSE)


def read(text: str, spoken: dict[str, Language] | None = None) -> list[Word]:
    """The words of `text`. Pass the languages of the whole entry when `text` is too short to tell them."""
    spoken = spoken or detect(text)
    tokenizer = _tokenizer(unspaced=(unspaced := "han" in spoken or "kana" in spoken))
    text = re.sub(_NUMERAL, _in_digits, text) if unspaced else text
    tokens = [(match.lastgroup or "", match.group()) for match in tokenizer.finditer(text)]
    words: list[Word] = []
    position = 0
    while position < len(tokens):
        shape, written = tokens[position]
        language = spoken.get(script_of(written[0]), spoken["latin"])
        length = 1
        if shape == "cjk":
            words += _segment(written, language)
        elif shape == "word":
            length, word = _phrase([token for _, token in tokens[position : position + LONGEST_PHRASE]], language)
            words.append(word)
        else:
            meanings = languages()["common"].exact.get(written.lower().replace("：", ":"), ())
            words.append(Word(written, shape, meanings, written.lower(), ""))
        position += length
    return words


def _in_digits(numeral: re.Match[str]) -> str:
    """三千五百 is 3500."""
    total = digit = 0
    for character in numeral[0]:
        if character in _POWERS:
            total, digit = total + (digit or 1) * _POWERS[character], 0
        else:
            digit = _DIGITS.get(character, 0)
    return str(total + digit)


def keywords(text: str) -> list[str]:
    """The content words in order and as written; Chinese and Japanese come as short runs."""
    return [
        word.text
        for word in read(text)
        if word.shape in ("word", "cjk", "identifier")
        and len(word.text) > 1
        and (not word.meanings or any(m != STOP and m[0] not in "~@#" and "*" not in m for m in word.meanings))
    ]


def _phrase(tokens: list[str], language: Language) -> tuple[int, Word]:
    """The longest known phrase at the start of `tokens`, or else the first word."""
    lowered = [token.lower().replace("’", "'") for token in tokens]
    common, english = languages()["common"], languages()["en"]
    first = lowered[0].removesuffix("'s")
    if language.stem(first) in language.phrase_starts or first in common.phrase_starts:
        for length in range(len(tokens), 1, -1):
            phrase = "_".join(lowered[:length])
            if meanings := common.exact.get(phrase) or language.meanings(phrase):
                return length, Word(" ".join(tokens[:length]), "word", meanings, phrase, language.name)
    meanings = common.exact.get(tokens[0]) or language.exact.get(lowered[0]) or common.exact.get(first)
    if not meanings and not (tokens[0].isupper() and len(first) <= 4):  # PLA is no form of "play"
        meanings = language.meanings(first) or common.exact.get(first.removesuffix("s"))
    if not meanings and language is not english and len(first) > 4:
        meanings = english.exact.get(first)  # technical words are borrowed as they are
    return 1, Word(tokens[0], "word", meanings or (), language.stem(first), language.name)


def _segment(run: str, language: Language) -> Iterator[Word]:
    """Cut unspaced text at the longest known words; what lies between them stays in one piece."""
    start = position = 0
    after_number = True
    while position < len(run):
        pieces = (run[position : position + length] for length in range(LONGEST_CJK_WORD, 0, -1))
        known = next((piece for piece in pieces if piece in language.exact), None)
        # A lone unit is part of a word, as 元 is of 单元, unless a number comes before it.
        if known is None or (len(known) == 1 and "*" in language.exact[known][0] and not after_number):
            position, after_number = position + 1, False
            continue
        yield from _unknown(run[start:position], language)
        yield Word(known, "cjk", language.exact[known], known, language.name)
        start = position = position + len(known)
        after_number = language.exact[known][0][0] == "#"
    yield from _unknown(run[start:], language)


def _unknown(run: str, language: Language) -> Iterator[Word]:
    # Hiragana between known words is inflection.
    for piece in re.findall(_JAPANESE_RUN, run):
        yield Word(piece, "cjk", (), piece, language.name)
