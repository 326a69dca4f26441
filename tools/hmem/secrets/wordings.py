"""Tell a secret made of plain words, a passphrase or a wallet's seed, from a remark."""

import re
from collections.abc import Iterator

from ..text import cues
from .labels import Found, holds
from .values import Piece, is_ordinary

_QUOTED = re.compile(r"\w[\w!?,'-]*(?: [\w!?,'-]+){1,23}")
_WORD = re.compile(r"[A-Za-zÀ-ž]{1,14}!?|\d{1,6}!?")
_LONGEST = 10
# A seed is 12 to 25 words from a list that has none under three letters or over eight, and none of these.
_SEED_WORD = (
    r"(?!(?i:the|and|are|was|for|with|from|not|but|your|words|phrase|here)\b)(?:[A-Za-zà-ÿ][a-zà-ÿ]{2,7}|[A-Z]{3,8})\b"
)
_SEED = re.compile(rf"(?<![A-Za-zà-ÿ]){_SEED_WORD}(?:(?:[\s,|#*`\"'-]|\d\d?[.):]?){{1,24}}+{_SEED_WORD}){{11,24}}")
_APP_PASSWORD = re.compile(r"[a-z]{4}(?: [a-z]{4}){3}\b")


def passphrase(text: str, following: list[Piece], *, announced: bool = False) -> Piece | None:
    """The words up to the end of their clause, unless they make a sentence. `announced`: the label says 'phrase'."""
    first = following[0]
    if first.quoted:
        return first if _QUOTED.fullmatch(first.text) else None
    if (groups := _APP_PASSWORD.match(text, first.start)) and not any(map(is_ordinary, groups[0].split())):
        return Piece(first.start, groups[0])
    words = _clause(following)
    if len(words) < (2 if announced else 3) or not _is_no_remark([word.text for word in words], announced):
        return None
    return Piece(first.start, text[first.start : words[-1].start + len(words[-1].text)])


def seeds(text: str) -> Iterator[Found]:
    """Sure after words that announce one. A dozen such words alone on their line may be a shopping list."""
    for run in _SEED.finditer(text):
        start, words = run.start(), re.findall("[a-zà-ÿ]+", run[0].lower())
        if len(set(words)) < 10:
            continue
        lead = max(0, start - 80)
        # The run may have begun with its own label, as in 'seed ripple lunar ...'.
        label = re.match(r"(?i)(?:\w+ ){0,2}?(?:seed|mnemonic)\s+(?=[a-z])", run[0])
        if label or holds(text[lead:start], "secret_seed"):
            yield Found(start + (label.end() if label else 0), run.end(), lead)
        elif len(words) in (12, 24) and run[0] == " ".join(words) and _is_alone(text, start, run.end()):
            yield Found(start, run.end(), start, sure=False)


def _is_alone(text: str, start: int, end: int) -> bool:
    return text[max(0, start - 1) : start] in "\n" and text[end : end + 1] in "\n"


def _clause(following: list[Piece]) -> list[Piece]:
    """Empty if the words run on into something else."""
    words: list[Piece] = []
    for piece in following[: _LONGEST + 1]:
        if piece.quoted or not _WORD.fullmatch(piece.text):
            return words if piece.text in ("\n", "(", "-", "—", "–") else []
        if piece.text in cues.phrases("secret_aside") or (len(words) > 2 and _is_small(piece.text, words)):
            return words
        words.append(piece)
        if piece.closes:
            return words
    return words if len(words) <= _LONGEST else []


def _is_small(word: str, before: list[Piece]) -> bool:
    """A small word ends a phrase that had none so far: 'purple monkey dishwasher for the guests'."""
    common = cues.phrases("common")
    return word in common and not any(piece.text.lower() in common for piece in before)


def _is_no_remark(words: list[str], announced: bool) -> bool:
    lowered = [word.lower() for word in words]
    if not words[0][0].isalpha() or any(word in cues.phrases("secret_units") for word in lowered):
        return False
    if not cues.phrases("common").isdisjoint(lowered):
        # A sentence can be a passphrase, but only a figure in it sets it apart from a remark.
        figure = any(map(str.isdigit, words[1:-1]))
        return announced and figure and cues.phrases("secret_not_value").isdisjoint(lowered)
    if is_ordinary(words[0]) and lowered[0] != "correct":
        # 'wobbly' ends as 'probably' does, but no remark goes on for so long without another word of its kind.
        return len(words) > 3 and not is_ordinary(words[0], by_ending=False) and not any(map(is_ordinary, words[1:]))
    return sum(map(is_ordinary, words[1:])) * 3 <= len(words)
