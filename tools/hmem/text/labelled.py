"""Find the values that a label announces, as in 'the password for the NAS is ...'."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from . import cues
from .values import Shape, is_placeholder, shape

_REACH = 120
_LONGEST_VALUE = 4096
_WIDE = f"{cues.UNSPACED}\u3000-\u303f\uff00-\uffef"
_PIECE = re.compile(
    r"(?P<quoted>\"[^\"\n]{1,300}\"|'[^'\n]{1,300}'(?!\w)|`[^`\n]{1,300}`|[“„«「‘][^”“»」’\n]{1,300}[”“»」’])"
    rf"|(?P<mark>->|=>|[:=：＝→,，、;；。\n()（）|]|\*\*(?!\*)|[/—–-](?=\s))|(?P<wide>[{_WIDE}])|[^\s{_WIDE}]+"
)
_ASSIGNMENT = re.compile(r"[\"'*_\]]{0,3}[ \t]{0,8}(?:=>|[:=：＝])(?:\*\*(?=\s))?")
_LABEL_PREFIX = re.compile(r"([\w.-]{1,40})[:=](?=[^=])")
_ASSIGNS = frozenset((":", "=", "：", "＝", "->", "=>", "→", "—", "–", "-", "|"))
_PAUSES = frozenset(",，、;；()（）")
# The least shape that each kind of label accepts: (after 'is' or a colon, straight after the label).
_NEEDS = {
    "password": (Shape.WORD, Shape.DIGITS),
    "pin": (Shape.DIGITS, Shape.DIGITS),
    "token": (Shape.JOINED, Shape.MIXED),
    "login": (Shape.MIXED, Shape.RANDOM),
    "key": (Shape.MIXED, Shape.MIXED),
}


class _Piece(NamedTuple):
    start: int
    text: str
    quoted: bool = False
    closes: bool = False  # punctuation follows


class Found(NamedTuple):
    """A value's place, and the place of the words that say what it is for."""

    start: int
    end: int
    label: int


@cache
def _labels(ascii_only: bool) -> list[tuple[str, str, bool]]:
    """(label, kind, whether it may end a compound word), longest first."""
    labels = [(p.lstrip("*"), kind, p[0] == "*") for kind in _NEEDS for p in cues.phrases(f"secret_{kind}")]
    return sorted((label for label in labels if label[0].isascii() or not ascii_only), key=lambda x: (-len(x[0]), x))


def announced(text: str) -> Iterator[Found]:
    lowered = text.replace("İ", "i").lower()  # the one letter whose lower case is longer
    present = [label for label in _labels(text.isascii()) if label[0] in lowered]
    if not present:
        return
    lowered = lowered.replace("_", " ")
    taken: set[int] = set()
    for label, kind, compound in _labels(text.isascii()):
        at = -1
        while (at := lowered.find(label, at + 1)) >= 0:
            end = at + len(label)
            if end not in taken and _is_edge(text, end) and (compound or _is_edge(text, at)):
                taken.update(range(at + 1, end + 1))
                if not _is_talk(lowered, at, end):
                    yield from (Found(p.start, p.start + len(p.text), at) for p in _values(text, at, end, kind))


def _is_edge(text: str, at: int) -> bool:
    if at in (0, len(text)):
        return True
    before, after = text[at - 1], text[at]
    spaced_letters = before.isalpha() and after.isalpha() and max(before, after) < "\u0e00"
    return not spaced_letters or (before.islower() and after.isupper())


@cache
def _listed(name: str) -> tuple[str, ...]:
    return tuple(phrase if phrase[-1] >= "\u0e00" else f"{phrase} " for phrase in cues.phrases(name))


def _is_talk(lowered: str, start: int, end: int) -> bool:
    """Whether a neighbour changes the label's meaning: 'public key', 'password policy'."""
    after = re.sub(r"[^\w]", " ", lowered[end : end + 24].lstrip(" -"), count=1) + " "
    before = lowered[max(0, start - 24) : start].rstrip(" -")
    last = re.split(r"\W", before)[-1]
    not_before = cues.phrases("secret_not_before")
    wide = last[-1:] >= "\u0e00" and any(last[-size:] in not_before for size in (1, 2, 3, 4))
    plain_after = lowered[end : end + 1] not in ":=" and after.startswith(_listed("secret_not_after"))
    return wide or last in not_before or plain_after


def _pieces(text: str, start: int, stop: int) -> Iterator[_Piece]:
    """Words and marks from here to the end of the sentence, without quotes or closing punctuation."""
    while (match := _PIECE.search(text, start, stop + _LONGEST_VALUE)) and match.start() < stop:
        word, start = match[0], match.end()
        if match["quoted"]:
            inner = word[1:-1]
            yield _Piece(match.start() + 1 + len(inner) - len(inner.lstrip()), inner.strip(), True, True)
        elif match["mark"] or match["wide"]:
            if word != "**":
                yield _Piece(match.start(), word)
        else:
            bare = trimmed(word)
            tail = word[len(bare) :]
            if bare:
                yield _Piece(match.start(), bare, closes=bool(tail) or text[start : start + 1] in "\r\n。，；")
            yield from (_Piece(start, mark) for mark in tail if mark in ".,;:?")


def trimmed(word: str) -> str:
    """The word without the punctuation of the sentence around it. A final '!' is common in passwords, so it stays."""
    bare = word.removesuffix("**").rstrip(".,;:?\"'`”»…")
    while bare[-1:] in (pairs := {")": "(", "]": "[", "}": "{"}) and pairs[bare[-1]] not in bare:
        bare = bare[:-1].rstrip(".,;:?\"'`")
    if bare.endswith("!") and bare[:-1].isalpha() and bare.islower():
        return bare[:-1]
    return bare.removesuffix("**")


def _values(text: str, start: int, end: int, kind: str) -> list[_Piece]:
    assignment = _ASSIGNMENT.match(text, end)
    if not assignment and text[end : end + 1] in ("-", "/", "@") and text[end + 1 : end + 2].isalnum():
        return []
    pieces = list(_pieces(text, assignment.end() if assignment else end, end + _REACH))
    return _after(text, pieces, kind, bool(assignment)) or _before(text, start, kind)


def _after(text: str, pieces: list[_Piece], kind: str, assigned: bool) -> list[_Piece]:
    linked, paused, said = assigned, False, 0
    for at, piece in enumerate(pieces):
        word = piece.text.lower()
        if word in (".", "?", "。") or (word == "\n" and not (linked and not said)):
            break
        if word in _ASSIGNS or _is_link(text, piece):
            linked = True
        elif word == "/" and at and kind != "key":
            linked, kind = True, "password" if shape(pieces[min(at + 1, len(pieces) - 1)].text) > Shape.WORD else kind
        elif word in _PAUSES:
            linked, paused = linked and word in "(（", paused or word not in "()（）"
        elif word != "\n" and word not in cues.phrases("secret_filler"):
            if found := _accepted(text, pieces, at, kind, linked, not said and not paused):
                return found
            if linked and is_placeholder(piece.text) or word in cues.phrases("secret_other_subject"):
                break
            linked, said = False, said + 1
    return []


def _is_link(text: str, piece: _Piece) -> bool:
    return not piece.quoted and piece.text.lower() in cues.phrases("secret_link")


def _accepted(text: str, pieces: list[_Piece], at: int, kind: str, linked: bool, near: bool) -> list[_Piece]:
    piece, rest = pieces[at], pieces[at + 1 :]
    if kind == "login" and (pair := re.fullmatch(r"([\w.@-]+)[/:](\S+)", piece.text)):
        second = _Piece(piece.start + pair.start(2), pair[2])
        return [second] if shape(piece.text) and shape(second.text) >= Shape.MIXED else []
    found = shape(piece.text)
    following = rest[0].text.lower() if rest else ""
    if (following in ("/", ":", "：") and kind != "key") or (not piece.closes and _is_unit(text, rest)):
        return []
    if not linked:
        names_owner = following in cues.phrases("secret_link") or following in _ASSIGNS
        enough = found >= _NEEDS[kind][1] and near and not names_owner
        enough = enough or (near and piece.quoted and kind == "password" and found >= Shape.WORD)
        return _with_list(piece, rest) if (enough and _fits(piece, kind)) or found == Shape.RANDOM else []
    if kind == "password" and found <= Shape.WORD and (phrase := _passphrase(text, pieces[at:])):
        return [phrase]
    if found < _NEEDS[kind][0] or not _fits(piece, kind):
        return []
    if found == Shape.WORD and not piece.quoted:
        ends = piece.closes or not rest
        return [piece] if ends and not _is_ordinary(piece.text) else []
    return _with_list(piece, rest)


def _is_unit(text: str, rest: list[_Piece]) -> bool:
    return bool(rest) and (text[rest[0].start : rest[0].start + 16].lower() + " ").replace(".", " ").startswith(
        _listed("secret_units")
    )


def _fits(piece: _Piece, kind: str) -> bool:
    """Keys and tokens are long; short look-alikes are sizes, ports and names."""
    if " " in piece.text and kind != "password" and shape(piece.text) != Shape.DIGITS:
        return False
    return len(piece.text) >= {"token": 8, "key": 12, "login": 8}.get(kind, 4)


def _is_ordinary(word: str) -> bool:
    lowered = word.lower()
    listed = lowered in cues.phrases("secret_not_value") or lowered in cues.phrases("common")
    endings = tuple(cues.phrases("secret_not_value_endings"))
    return listed or lowered.endswith(endings) or "'" in word


def _passphrase(text: str, pieces: list[_Piece]) -> _Piece | None:
    """Four or more plain words that do not make a sentence."""
    words: list[_Piece] = []
    for piece in pieces:
        if not (piece.text.isalpha() and piece.text.islower()):
            break
        words.append(piece)
    if len(words) < 4 or any(word.text in cues.phrases("common") for word in words):
        return None
    if sum(_is_ordinary(word.text) for word in words) * 3 > len(words):
        return None
    return _Piece(words[0].start, text[words[0].start : words[-1].start + len(words[-1].text)])


def _with_list(first: _Piece, rest: list[_Piece]) -> list[_Piece]:
    """The value, and those of the same make listed after it, as recovery codes are."""
    found = [first]
    for piece in rest:
        if len(piece.text) == len(first.text) and shape(piece.text) >= Shape.DIGITS:
            found.append(piece)
        elif piece.text not in (",", "，", "、", "/", "and"):
            break
    return found


def _before(text: str, label: int, kind: str) -> list[_Piece]:
    """A value in front of its label: 'use X as the password'."""
    start = max(0, label - 80)
    pieces = [piece for piece in _pieces(text, start, label) if piece.start > start or not start]
    for at in range(len(pieces) - 1, max(0, len(pieces) - 7), -1):
        if pieces[at].text in ".,;:\n。，":
            break
        if pieces[at].text.lower() in cues.phrases("secret_link_back") and kind not in ("key", "login"):
            value = pieces[at - 1]
            return [value] if shape(value.text) >= max(_NEEDS[kind][1], Shape.DIGITS) and _fits(value, kind) else []
    return []
