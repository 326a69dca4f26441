"""The few things that can be told from wording alone and are nearly always right.

A hint is reported to a judge, and nothing is changed because of one. Each would rather miss a case than raise a false
alarm: a dated line of progress is recognised in English and Chinese only, and no paraphrase is recognised at all.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from . import passages
from .cues import UNSPACED
from .sentences import Span

LONGEST = 2000
"""Characters. A longer passage gets no hint."""
FEWEST_WORDS = 3
NEAR_EQUAL = 0.8
"""The share of the longer passage's words that the shorter one must have."""
MOST_PARTNERS = 20
"""How many earlier passages that open or close alike one is compared with. It keeps the work linear."""

_PLACEHOLDER = r"[_*]\([^()]*\)[_*]"
_LEFTOVER = re.compile(
    r"(?:[^:\n]{1,80}: )?(?:- )?"
    rf"(?:[-_*=]{{3,}}|{_PLACEHOLDER}|\*\*[^*\n]{{1,40}}(?::\*\*|\*\*:)(?:\s*{_PLACEHOLDER})?)"
)

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b"
_DATE = (
    rf"(?:\d{{4}}[-/.]\d\d?[-/.]\d\d?|\b\d\d?[/.]\d\d?[/.]\d{{4}}|\b\d\d? {_MONTH}(?: \d{{4}})?"
    rf"|\b{_MONTH} \d\d?\b(?:, \d{{4}})?|\btoday\b|\byesterday\b|(?:\d{{4}} ?年 ?)?\d\d? ?月 ?\d\d? ?[日号]|今天|昨天)"
)
_DONE = (
    r"(?:(?:re-?)?(?:fixed|merged|finished|completed|deployed|shipped|pushed|sent|submitted|uploaded|exported|removed"
    r"|deleted|cleared|cleaned|restarted|rebooted|reinstalled|upgraded|bumped|reviewed|debugged|resolved|ran)\b"
    r"(?! by\b|:)|已?(?:修复|完成|提交|排查)了|已(?:修复|完成|提交|上线|合并))"
)
_STATUS = r"(?:status|progress|done|进度)"
_PROGRESS = re.compile(
    rf"(?:[^:\n]{{1,30}}[:\s])?\W*{_DATE}\W*{_DONE}"  # 2026-03-14: fixed the alert
    rf"|\W*{_DONE}.*(?:\bon {_DATE}|\({_DATE}\)|\btoday\b|\byesterday\b)"  # Fixed the alert on 14 March
    rf"|\W*{_STATUS}\W*(?:as of )?{_DATE}\W*[:：]",  # Status 14 March: half done
    re.IGNORECASE,
)
_LASTING = re.compile(
    r"\b(?:never|always|must|should|do not|don't|lesson|rule|since|until|every|because|from now|instead|use|uses)\b"
    r"|必须|禁止|不要|一律|以后|教训",
    re.IGNORECASE,
)
_LOG_LABEL = re.compile(rf"(?:{_DATE}|{_STATUS}|in progress|[\W\d])+", re.IGNORECASE)

_NUMBER = re.compile(r"-?\d+(?:[.,:/-]\d+)*")
_WORD = re.compile(
    rf"(?<![^\s(:=])-{_NUMBER.pattern}|\d+(?:[.,:/-]\d+)*|[^\W_{UNSPACED}]+(?:'[^\W_]+)?"
    r"""|[^\s.,;:!?'"`*_()\[\]—–。，、；：！？（）“”«»-]"""
)
_ARTICLES = frozenset({"a", "an", "the"})
_DENIAL = re.compile(
    r"not?|never|cannot|without|\w+n't|nicht|nie|kein\w*|ohne|pas|jamais|sans|nunca|não|sin|sem|non|mai"
    r"|не|нет|никогда|без|không|[不没别未无勿禁]"
)


class Wording(NamedTuple):
    """A passage of one of the texts that are compared."""

    text_number: int
    span: Span
    words: tuple[str, ...]


class Likeness(NamedTuple):
    kind: Literal["duplicate", "contradiction"]
    certain: bool
    """False if one side has words that the other lacks."""
    reason: str
    first: Wording
    second: Wording


def is_leftover(text: str) -> bool:
    """Whether it is a template's empty field, placeholder or rule of dashes."""
    return len(text) <= LONGEST and bool(_LEFTOVER.fullmatch(text))


def is_progress(text: str) -> bool:
    """Whether it reports what was done on a day, and lays nothing down for later."""
    return len(text) <= LONGEST and bool(_PROGRESS.match(text)) and not _LASTING.search(text)


def is_log_label(label: str) -> bool:
    """Whether a label such as "Status 2 Oct" says only when, and names no subject."""
    return not re.search(r"[^\W\d]", _LOG_LABEL.sub("", label))


def alike(texts: Sequence[str]) -> list[Likeness]:
    """Passages of two texts that are nearly equal, or have the same words with another number."""
    wordings = [
        Wording(number, span, words)
        for number, text in enumerate(texts)
        for span in passages.cut(text)
        if len(span.text) <= LONGEST and not is_leftover(span.text)
        if len(words := _words(span.text)) >= FEWEST_WORDS
    ]
    return sorted([*_near_equal(wordings), *_with_another_number(wordings)], key=_position)


def may_disagree(first: str, second: str) -> bool:
    """For two texts that are said to be one fact: each has a number that the other lacks, or one denies the other."""
    only_first, only_second = set(_words(first)) - set(_words(second)), set(_words(second)) - set(_words(first))
    if any(map(_NUMBER.fullmatch, only_first)) and any(map(_NUMBER.fullmatch, only_second)):
        return True
    differing = only_first | only_second
    return len(differing) <= 2 and any(map(_DENIAL.fullmatch, differing))


def _words(text: str) -> tuple[str, ...]:
    found = _WORD.findall(text.replace("’", "'"))
    # In "Freezer A", the letter is a name.
    return tuple(
        word.casefold() for at, word in enumerate(found) if word.casefold() not in _ARTICLES or (word == "A" and at > 0)
    )


def _position(likeness: Likeness) -> tuple[int, int]:
    return likeness.first.text_number, likeness.first.span.start


def _share_a_subject(first: Wording, second: Wording) -> bool:
    """A later sentence takes its subject from its entry, so two later sentences may be about different things."""
    return first.text_number != second.text_number and (first.span.start == 0 or second.span.start == 0)


def _near_equal(wordings: list[Wording]) -> Iterator[Likeness]:
    by_ends: dict[tuple[str, ...], list[Wording]] = defaultdict(list)
    for wording in wordings:
        opening, closing = by_ends[wording.words[:FEWEST_WORDS]], by_ends[wording.words[-FEWEST_WORDS:]]
        for earlier in [*opening[-MOST_PARTNERS:], *closing[-MOST_PARTNERS:]]:
            if _share_a_subject(earlier, wording) and _only_adds_words(earlier.words, wording.words):
                is_equal = earlier.words == wording.words
                reason = "the same words" if is_equal else "nearly the same words"
                yield Likeness("duplicate", is_equal, reason, earlier, wording)
                break
        opening.append(wording)
        closing.append(wording)


def _only_adds_words(first: tuple[str, ...], second: tuple[str, ...]) -> bool:
    """Whether one is the other with a few words put in. A word that is swapped is usually the point."""
    shorter, longer = sorted((first, second), key=len)
    if len(shorter) < NEAR_EQUAL * len(longer):
        return False
    matched = 0
    for word in longer:
        if matched < len(shorter) and word == shorter[matched]:
            matched += 1
        elif _DENIAL.fullmatch(word):
            return False
    return matched == len(shorter)


def _with_another_number(wordings: list[Wording]) -> Iterator[Likeness]:
    by_pattern: dict[tuple[str, ...], list[Wording]] = defaultdict(list)
    for wording in wordings:
        # Two bans, or two days' logs, can both hold.
        if not any(map(_DENIAL.fullmatch, wording.words)) and not is_progress(wording.span.text):
            by_pattern[tuple("0" if _NUMBER.fullmatch(word) else word for word in wording.words)].append(wording)
    # Three or more of one pattern are a series, such as a line for each room.
    for first, second in (group for group in by_pattern.values() if len(group) == 2):
        if _share_a_subject(first, second) and _differ_in_one_value(first.words, second.words):
            yield Likeness("contradiction", True, "the same words with another number", first, second)


def _differ_in_one_value(first: tuple[str, ...], second: tuple[str, ...]) -> bool:
    """A number in the first half, as in "Container 101 runs Debian", names the subject and is no value."""
    differing = [at for at, word in enumerate(first) if word != second[at]]
    return len(differing) == 1 and differing[0] >= len(first) // 2
