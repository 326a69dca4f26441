"""Two wordings side by side: what they share, and what one of them lacks. Nothing is changed on these answers."""

import re
from functools import lru_cache

from ..text import sentences, words
from . import english, terms

SHORTER_BY = 2
"""A new value may have so many words fewer than the old."""
_DENIALS = frozenset({"no", "not", "t", "never"})
_SMALL = (english.SMALL_WORDS | {"user"}) - _DENIALS
_SEAM = re.compile(r"[,;]\s|[，；、()（）]|\s(?:and|but|[-–—|/+&·])\s")
_NUMBER = re.compile(r"\d+(?:[.,:/-]\d+)*")
_UNIT = re.compile(r"(?<=\d) ?[A-Z]{1,3}\b")
_WORD = re.compile(r"[\w~/$@\\][\w~/$@\\.:+-]*")


@lru_cache(maxsize=4096)
def stems(text: str) -> frozenset[str]:
    """The words that carry its sense, cut so that their forms meet."""
    return frozenset(terms.root(word) for word in words.of(text) if word not in _SMALL)


def numbers(text: str) -> frozenset[str]:
    return frozenset(word for word in stems(text) if any(map(str.isdigit, word)))


def names(text: str, *, opening: bool = False) -> frozenset[str]:
    """Words with a capital. The first of a sentence has one anyway, and counts only with `opening`."""
    told = sentences.texts(_UNIT.sub("", text))
    written = (word for one in told for word in re.findall(r"\w+", one)[0 if opening else 1 :])
    return stems(" ".join(word for word in written if word != word.lower()))


def _has_other_name(one: str, other: str) -> bool:
    """Whether each has a name of its own that `stems` would cut to the same, as with Alexander and Alexandra."""
    first, second = terms.long_names(one), terms.long_names(other)
    return any(name[: terms.ROOT + 1] == rival[: terms.ROOT + 1] for name in first - second for rival in second - first)


def clauses(text: str) -> list[str]:
    return [part.strip() for one in sentences.texts(text) for part in _SEAM.split(one) if stems(part)]


def left_out(old: str, new: str) -> list[str]:
    """The clauses of the old text that the new one neither repeats nor gives another value."""
    parts, said = clauses(old), stems(new)
    rest = [part for part in parts if not stems(part) <= said]
    for clause in clauses(new) if parts else ():
        closest = max(parts, key=lambda part: len(stems(part) & stems(clause)))
        if closest in rest and (stems(closest) & stems(clause) or len(parts) == 1):
            rest.remove(closest)
    return [part for part in rest if not numbers(part) <= said or len(stems(part) & said) * 3 < len(stems(part)) * 2]


def says_less(old: str, new: str) -> bool:
    """Whether the old text tells something that the new one passes over. One town may take the place of another."""
    if len(set(_NUMBER.findall(old))) > len(set(_NUMBER.findall(new))) > 0:
        return True
    lost, exact = left_out(old, new), names(old) | numbers(old)
    if any(len(stems(clause)) > 1 and not stems(clause) <= exact for clause in lost):
        return True
    shortfall = len(stems(old) - stems(new)) - len(stems(new) - stems(old))
    return shortfall > SHORTER_BY or (len(lost) > len(left_out(new, old)) and shortfall > 0)


def repeats(older: str, newer: str, asked: frozenset[str]) -> bool:
    """Whether the older text adds nothing to the newer, in answer to a message with these words."""
    exact = numbers(older) | numbers(newer) | names(older) | names(newer) | _DENIALS
    old, new = (stems(text) - (terms.VAGUE - exact) for text in (older, newer))
    if not old & new or (old - new) & exact or (old ^ new) & (_DENIALS | asked) or _has_other_name(older, newer):
        return False
    if old <= new or (new < old and len(new) > 1 and len(old - new) <= SHORTER_BY):
        return True
    # Each has words of its own, which may be another value, unless a name or a number is the value in both.
    is_brief = max(len(old - new), len(new - old)) <= SHORTER_BY
    return is_brief and bool(old & new & exact - asked and old & new & asked - exact) and not (new - old) & exact


def lacking(old: str, new: str) -> list[str]:
    """Each number, name and path of the old text that is not in the new, as it was written."""
    kept, named = {word.casefold() for word in _words(new)}, names(old, opening=True) - stems(new) | names(old)
    exact = (word for word in _words(old) if re.search(r"[\d/\\_.@$]", word) or stems(word) & named)
    return list(dict.fromkeys(word for word in exact if word.casefold() not in kept))


def tells(text: str, old: str, new: str, question: str = "") -> bool:
    """Whether the text, which may answer a question, gives the old value for the same subject and not the new one."""
    if _has_other_name(text, old):
        return False
    own = stems(text)
    heard = own | stems(question)
    if not new:
        exact = numbers(old) | names(old)
        return len(stems(old)) > 1 and exact <= heard and len(stems(old) & own) >= 0.75 * len(stems(old))
    # Of an entry with several facts, only the clauses that changed tell the subject.
    changed = " ".join(clause for clause in clauses(old) if not stems(clause) <= stems(new))
    value, subject = _value(old, new, own), stems(changed) & stems(new)
    if not value or _value(new, old, own):
        return False
    held = subject & heard
    named = (names(changed, opening=True) | names(clauses(old)[0], opening=True)) & stems(new)
    if not named <= heard:
        return False
    # Several words of a name or an address tell the fact, whatever verb goes with them.
    exact = (numbers(old) | names(old)) - stems(new)
    if len(exact & own) > 1 and exact & own & names(old) and names(text, opening=True) <= stems(old):
        return True
    if len(held) * 2 < len(subject):
        return False
    # Without a name to go by, a word in place of the subject's own may be another subject.
    giving = stems(" ".join(clause for clause in clauses(text) if value & stems(clause)))
    return bool(named) or held == subject or giving <= stems(old)


def _value(text: str, other: str, among: frozenset[str]) -> frozenset[str]:
    """What only this text says, if half of it is among the words: its numbers or its names, failing those the rest."""
    only = stems(text) - stems(other)
    exact = [some for some in (only & numbers(text), only & names(text)) if some]
    return next((some & among for some in exact or [only] if len(some & among) * 2 >= len(some)), frozenset())


def _words(text: str) -> list[str]:
    return [word.rstrip(".:-") for word in _WORD.findall(text)]
