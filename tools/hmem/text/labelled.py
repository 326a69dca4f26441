"""Find the values that a label announces, as in 'the password for the NAS is ...'."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from . import cues
from .values import MASK, Piece, Shape, is_ordinary, is_placeholder, is_telling, is_typical, pieces, shape

_REACH = 140
_ASSIGNMENT = re.compile(r"[\"'*_\]]{0,3}[ \t]{0,8}(?:=>|:=|[:=：＝](?![=:]))(?:\*\*(?=\s))?")
_SUFFIX = re.compile(r"[\w/-]{1,24}+(?=[\"']?\s{0,4}[:=])")
_TAG_END = re.compile(">")
_QUOTED_PHRASE = re.compile(r"\w[\w!?,'-]*(?: [\w!?,'-]+){1,23}")
_VARIABLE = re.compile(r"\$\{?[A-Z0-9_]*$")
_NOT_ANNOUNCING = re.compile(r"[?\"`\]]|'(?!s )")  # a question, or a label that is itself being quoted
_JOINED = re.compile(r"[_(\[]|[-/@.]\w")
_JOINED_NAME = re.compile(r"[_(\[.]\w")
_CANDIDATE = re.compile(r"[!-~]{4}|[Ā-ԯ]{4}|[\"“「]")
_PAIR = re.compile(r"[\w.@-]{2,60}[/:](\S+)")
_GROUPS = re.compile(
    r"(?=[A-Z ]{0,40}\d)(?=[\d ]{0,40}[A-Z])[A-Z\d]{4}(?: [A-Z\d]{4}\b){3,15}"
)  # a one-time code's seed
_HEX = re.compile(r"(?=.*\d[a-f]+\d)[0-9a-f]{8,}")
_ASSIGNS = frozenset((":", "=", "：", "＝", "->", "=>", "→", "—", "–", "-", "|"))
_PAUSES = frozenset(",，、;；")
_BRACKETS = frozenset("()（）")
_STOPS = frozenset(".?。")


class _Kind(NamedTuple):
    """The least shape of value that a kind of label accepts, by where the value stands."""

    linked: Shape  # after 'is' or a colon
    adjacent: Shape  # straight after the label
    loose: Shape  # anywhere later in the sentence
    paired: Shape  # second in 'name / value'
    qualified: Shape  # when a word such as 'public' or 'design' stands before the label
    shortest: int


KINDS = {
    "password": _Kind(Shape.WORD, Shape.DIGITS, Shape.STRONG, Shape.DIGITS, Shape.NONE, 4),
    "pin": _Kind(Shape.DIGITS, Shape.DIGITS, Shape.NEVER, Shape.NEVER, Shape.NEVER, 4),
    "code": _Kind(Shape.DIGITS, Shape.MIXED, Shape.RANDOM, Shape.MIXED, Shape.NEVER, 4),
    "token": _Kind(Shape.JOINED, Shape.MIXED, Shape.RANDOM, Shape.RANDOM, Shape.STRONG, 8),
    "login": _Kind(Shape.STRONG, Shape.STRONG, Shape.STRONG, Shape.MIXED, Shape.STRONG, 6),
    "lock": _Kind(Shape.NEVER, Shape.DIGITS, Shape.STRONG, Shape.MIXED, Shape.NEVER, 5),
    "key": _Kind(Shape.MIXED, Shape.STRONG, Shape.RANDOM, Shape.NEVER, Shape.NEVER, 8),
    "service": _Kind(Shape.RANDOM, Shape.RANDOM, Shape.NEVER, Shape.NEVER, Shape.NEVER, 12),
    "account": _Kind(Shape.NEVER, Shape.NEVER, Shape.NEVER, Shape.STRONG, Shape.NONE, 6),
}


class Found(NamedTuple):
    """A value's place, and the place of the words that say what it is for."""

    start: int
    end: int
    label: int
    sure: bool = True
    """False if the place leaves doubt, whatever the value."""


def announced(text: str) -> Iterator[Found]:
    # İ is the one letter whose lower case is longer, which would shift every place.
    lowered = text.replace("İ", "i").lower().replace("_", " ")
    taken: set[int] = set()
    present = [label for root, labels in _labels(text.isascii()) if root in lowered for label in labels]
    for label, kind, compound in sorted(present, key=lambda label: (-len(label[0]), label)):
        at = -1
        while (at := lowered.find(label, at + 1)) >= 0:
            end = at + len(label)
            if end not in taken and _is_edge(text, end) and (compound or _is_edge(text, at)):
                taken.update(range(at + 1, end + 1))
                for piece in _announced_by(text, lowered, at, end, kind):
                    taken.update(range(piece.start + 1, piece.start + len(piece.text) + 1))
                    yield Found(piece.start, piece.start + len(piece.text), at)


def _announced_by(text: str, lowered: str, start: int, end: int, kind: str) -> list[Piece]:
    if _is_talk(text, lowered, start, end):
        return []
    least = KINDS[kind].qualified if _is_qualified(lowered, start) else Shape.NONE
    return [piece for piece in _values(text, start, end, kind) if shape(piece.text) >= least]


@cache
def _labels(ascii_only: bool) -> list[tuple[str, list[tuple[str, str, bool]]]]:
    """Each (label, kind, whether it may end a compound word) under a shorter label that it contains.

    Prose that holds none of these few roots is dismissed without looking for the rest.
    """
    labels = [(p.lstrip("*"), kind, p[0] == "*") for kind in KINDS for p in cues.phrases(f"secret_{kind}")]
    roots: dict[str, list[tuple[str, str, bool]]] = {}
    for label in sorted(labels, key=lambda label: (len(label[0]), label)):
        if label[0].isascii() or not ascii_only:
            roots.setdefault(next((root for root in roots if root in label[0]), label[0]), []).append(label)
    return list(roots.items())


def _is_edge(text: str, at: int) -> bool:
    if at in (0, len(text)):
        return True
    before, after = text[at - 1], text[at]
    inside_word = before.isalpha() and after.isalpha() and not cues.is_unspaced(max(before, after))
    return not inside_word or (before.islower() and after.isupper())


@cache
def _openings(name: str) -> tuple[str, ...]:
    return tuple(phrase if cues.is_unspaced(phrase[-1]) else f"{phrase} " for phrase in cues.phrases(name))


def _starts_with(text: str, name: str) -> bool:
    return (re.sub(r"\W", " ", text.lower()) + " ").startswith(_openings(name))


def _is_qualified(lowered: str, start: int) -> bool:
    """Whether the word before changes a label's meaning: 'public key', 'boarding pass', 'design token'."""
    last = re.split(r"\W", lowered[max(0, start - 24) : start].rstrip(" -"))[-1]
    endings = [last[-size:] for size in (1, 2, 3, 4)] if cues.is_unspaced(last[-1:]) else [last]
    return not cues.phrases("secret_not_before").isdisjoint(endings)


def _is_talk(text: str, lowered: str, start: int, end: int) -> bool:
    """Whether the label is part of something else: 'password policy', '$NAS_LOGIN'."""
    if _VARIABLE.search(text, max(0, start - 60), start):
        return True
    after = lowered[end : end + 24].removeprefix(" ").removeprefix("-")
    # In 'password link-2-safe' the next word is the value itself.
    return _starts_with(after, "secret_not_after") and not re.match(r"[a-z]+[-.!#@]?\d|[a-z]+-\w+-", after)


def _values(text: str, start: int, end: int, name: str) -> list[Piece]:
    if not _CANDIDATE.search(text, max(0, start - _REACH), end + _REACH):
        return []
    names_user = name in ("account", "login")
    assignment = (_TAG_END if text[start - 1 : start] == "<" else _ASSIGNMENT).match(text, end)
    if not assignment and _NOT_ANNOUNCING.match(text, end):
        return []
    if not assignment and (_JOINED_NAME if names_user else _JOINED).match(text, end):
        # Part of a longer name. 'TOKEN_PROD=...' goes on to a value; 'TOKEN_TTL_SECONDS=...' does not.
        suffix = _SUFFIX.match(text, end)
        if not suffix or not cues.phrases("secret_not_after").isdisjoint(re.split(r"[\W_]", suffix[0].lower())):
            return []
        assignment = _ASSIGNMENT.match(text, suffix.end())
    name = _sharpened(text, start, end, name, assignment[0] if assignment else "")
    first = assignment.end() if assignment else end
    if name == "account" and re.match(r"[/:]\S", text[end : end + 2]):
        first = start  # the label is itself the name in 'admin/VALUE'
    following = list(pieces(text, first, end + _REACH))
    found = _Reader(text, following, name, bool(assignment), text[start:end].lower()).read()
    # A name or a mask stands where the value was, so there is none to look for before the label.
    answered = any(piece.text.startswith(("$HMEM_", "${HMEM_", MASK)) for piece in following[:3])
    return found if found or answered else _before(text, start, name)


def _sharpened(text: str, start: int, end: int, name: str, assignment: str) -> str:
    """The vague labels 'key' and 'pass' are plain enough in a setting, or after a user's or a network's name."""
    label = text[start:end]
    in_setting = bool(assignment) and (label.isupper() or assignment == "=") and not text[start - 1 : start].isalpha()
    if name != "key" and label.lower() != "pass":
        return name
    if label == "PASS" and "=" not in assignment and text[start - 1 : start] != "_":
        return "login"  # a test's verdict, unless what follows is plainly a password
    earlier = cues.tokens(text[max(0, start - 30) : start])
    if name == "key":
        return "token" if in_setting or not cues.phrases("secret_account").isdisjoint(earlier) else name
    listed = text[max(0, start - 8) : start].rstrip(" ").endswith((",", "/")) and not cues.phrases(
        "secret_account"
    ).isdisjoint(earlier)
    return "password" if in_setting or listed else name


class _Reader:
    """Walks from a label to the end of its sentence, keeping track of whether the label is still the subject."""

    def __init__(self, text: str, following: list[Piece], name: str, assigned: bool, label: str) -> None:
        self.text, self.pieces, self.name, self.kind = text, following, name, KINDS[name]
        self.words = ["" if piece.quoted else piece.text.lower() for piece in following] + ["", ""]
        self.linked = assigned  # the last word was 'is' or a colon
        self.clipped = label in cues.phrases("secret_clipped")  # shorthand has no 'is': 'pwd VALUE'
        self.subject = True  # a link here would still be about the label
        self.strayed = False  # past a full stop or a word such as 'commit': only a typical password counts now
        self.passed: list[str] = []

    def read(self) -> list[Piece]:
        for at, piece in enumerate(self.pieces):
            word = self.words[at]
            if self._ends(at):
                break
            self.strayed |= word in _STOPS or self._names_next(at)
            if word in _STOPS or self._is_grammar(word):
                continue
            if found := self._accepted(at):
                return found
            if self.linked and is_placeholder(piece.text):
                break
            # 'to' links in 'changed to X', but only leads to the owner in 'the password to the safe is X'.
            if self.linked and len(self.passed) < 2 and self._follows_owner_word(at):
                self.passed.append(self.words[at - 1])
            else:
                self.subject &= not self.linked
            self.linked = False
            self.passed.append(word)
        return []

    def _ends(self, at: int) -> bool:
        if self.words[at] == "\n":
            return bool(self.passed) or not self.linked
        return self.words[at] in _STOPS and self.words[at + 1] not in cues.phrases("secret_again")

    def _names_next(self, at: int) -> bool:
        """Whether 'commit' or 'port' here names a value, rather than what the label belongs to."""
        if self.words[at] not in cues.phrases("secret_identifiers"):
            return False
        owned = self.subject and bool(self.passed) and self.passed[0] in cues.phrases("secret_owner")
        return not owned or any(shape(piece.text) == Shape.RANDOM for piece in self.pieces[at + 1 : at + 2])

    def _follows_owner_word(self, at: int) -> bool:
        return self.words[at - 1] in cues.phrases("secret_owner")

    def _is_grammar(self, word: str) -> bool:
        again = word in cues.phrases("secret_again")
        self.subject |= again
        if _is_link(word):
            self.linked = self.subject or (word in ":：" and self.name == "password" and len(self.passed) < 8)
        elif word in _PAUSES or word in cues.phrases("secret_aside"):
            self.linked = self.subject = False
            self.passed.append(word)
        else:
            return again or word in _BRACKETS or word == "\n" or word in cues.phrases("secret_filler")
        return True

    def _accepted(self, at: int) -> list[Piece]:
        piece, rest = self.pieces[at], self.pieces[at + 1 :]
        found = shape(piece.text)
        if cues.is_unspaced(piece.text) and not piece.quoted:
            return []
        if self.strayed:
            said = self.linked or _is_link(self.words[at - 1])
            return [piece] if found == Shape.STRONG and self.name == "password" and said else []
        if self.name in ("token", "password") and self.linked and (groups := _GROUPS.match(self.text, piece.start)):
            return [Piece(piece.start, groups[0])]
        if pair := self._second_of_pair(at):
            return [pair]
        if self.words[at + 1] == "/" or (
            rest and not piece.closes and _starts_with(self._from(rest[0]), "secret_units")
        ):
            return []
        clipped = self.clipped and not self.passed and found == Shape.WORD and is_telling(piece.text)
        if (
            self.name == "password"
            and found <= Shape.JOINED
            and (self.linked or clipped or (piece.quoted and not self.passed))
        ):
            return self._in_words(at, found)
        return _with_list(piece, rest) if found >= self._needed(at) and _fits(piece.text, self.name) else []

    def _needed(self, at: int) -> Shape:
        """The least shape that a value must have in this place."""
        piece, previous, following = self.pieces[at], self.words[at - 1], self.words[at + 1]
        # A word followed by 'is' or a colon is the owner, as in 'password for db-01 is X'.
        owner = _is_link(following) and not piece.closes and following not in cues.phrases("secret_weak_link")
        owner = owner and (following not in cues.phrases("secret_owner") or not self.linked)
        if self.linked and not (owner and self._follows_owner_word(at)):
            return self.kind.linked
        if owner:
            return Shape.NEVER if self.passed else Shape.RANDOM
        if not self.passed:
            return self.kind.adjacent
        after_small_word = previous in cues.phrases("common") and not (_is_link(previous) or cues.is_unspaced(previous))
        if self.name == "pin":
            # 'PIN fuel card 5083' or 'key box by the door, code 2719', but not a year.
            plain = piece.closes and not after_small_word and not piece.text.startswith(("19", "20"))
            return Shape.DIGITS if plain and (self.subject or previous == "code") else Shape.NEVER
        elsewhere = after_small_word or (previous in cues.phrases("secret_owner") and _is_link(previous))
        return max(self.kind.loose, Shape.RANDOM) if elsewhere and not is_typical(piece.text) else self.kind.loose

    def _from(self, piece: Piece) -> str:
        return self.text[piece.start : piece.start + 16]

    def _second_of_pair(self, at: int) -> Piece | None:
        piece = self.pieces[at]
        if (at > 1 and self.pieces[at - 1].text == "/") or (at == 1 and self.pieces[0].text == "/"):
            second = piece
        elif self.name in ("login", "account") and (pair := _PAIR.fullmatch(piece.text)) and shape(piece.text):
            second = Piece(piece.start + pair.start(1), pair[1])
        else:
            return None
        return second if shape(second.text) >= self.kind.paired and "/" not in second.text else None

    def _in_words(self, at: int, found: Shape) -> list[Piece]:
        """A password of plain words, which only the grammar around it tells from a remark."""
        piece = self.pieces[at]
        if self.linked and (phrase := _passphrase(self.text, self.pieces[at:])):
            return [phrase]
        if not found or is_ordinary(piece.text, by_ending=found == Shape.WORD and not piece.quoted):
            return []
        if piece.quoted or found == Shape.JOINED:
            return [piece]
        direct = not self.passed or self.passed[0] in cues.phrases("secret_owner") or cues.is_unspaced(self.passed[0])
        following = self.pieces[at + 1].text if at + 1 < len(self.pieces) else "."
        ends = (piece.closes or following in ".(（" or cues.is_unspaced(following)) and following not in "?:"
        link = self.pieces[at - 1].text.lower() if at else ""
        weak = link in cues.phrases("secret_owner") or link in cues.phrases("secret_weak_link")
        return [piece] if direct and ends and self.subject and not weak else []


def _is_link(word: str) -> bool:
    return word in _ASSIGNS or word in cues.phrases("secret_link")


def _fits(value: str, name: str) -> bool:
    """Tokens are long and PINs are mostly digits; other look-alikes are sizes, versions and names."""
    found = shape(value)
    if name == "pin":
        return sum(map(str.isdigit, value)) * 2 > len(value) and "." not in value
    if name == "key":
        return bool(_HEX.fullmatch(value)) or (found >= Shape.STRONG and len(value) >= 12 and " " not in value)
    if name == "token" and found == Shape.MIXED and re.fullmatch(r"(?:[a-z]+[-_]){1,3}v?(?:\d|20\d\d)", value):
        return False  # the name of a stored secret, such as tls-wildcard-2026
    if name == "token" and found < Shape.STRONG:
        parts = re.split(r"[-_.]", value.lower())
        wordy = ("common", "secret_token", "secret_login", "secret_key", "secret_not_after")
        if found == Shape.JOINED and (
            "_" in value or any(part in cues.phrases(list_) for part in parts for list_ in wordy)
        ):
            return False
    return len(value) >= KINDS[name].shortest and (" " not in value or name == "password" or found == Shape.DIGITS)


def _passphrase(text: str, following: list[Piece]) -> Piece | None:
    """Four or more plain words that do not make a sentence."""
    if following[0].quoted:
        return following[0] if _QUOTED_PHRASE.fullmatch(following[0].text) else None
    words: list[Piece] = []
    for piece in following:
        if not (piece.text.isalpha() and piece.text.islower() and piece.text.isascii()):
            break
        words.append(piece)
    if len(words) < 4 or any(word.text in cues.phrases("common") for word in words):
        return None
    if (is_ordinary(words[0].text) and words[0].text != "correct") or sum(is_ordinary(w.text) for w in words) * 3 > len(
        words
    ):
        return None
    return Piece(words[0].start, text[words[0].start : words[-1].start + len(words[-1].text)])


def _with_list(first: Piece, rest: list[Piece]) -> list[Piece]:
    """The value, and those of the same make listed after it, as recovery codes are."""
    found = [first]
    for piece in rest:
        if len(piece.text) == len(first.text) and shape(piece.text) >= Shape.DIGITS and "=" not in piece.text:
            found.append(piece)
        elif piece.text not in _PAUSES and piece.text not in cues.phrases("secret_aside"):
            break
    return found


def _before(text: str, label: int, name: str) -> list[Piece]:
    """A value in front of its label: 'use X as the password'."""
    start = max(0, label - 100)
    earlier = [piece for piece in pieces(text, start, label) if piece.start > start or not start]
    needed = {"password": Shape.MIXED, "pin": Shape.DIGITS}.get(name, max(KINDS[name].loose, Shape.RANDOM))
    for at in range(len(earlier) - 1, max(0, len(earlier) - 8), -1):
        word, value = earlier[at].text.lower(), earlier[at - 1]
        if word in _STOPS or word in _PAUSES or word == "\n":
            break
        if word in cues.phrases("secret_owner") and name == "password" and is_typical(value.text):
            return [value]
        if word in cues.phrases("secret_link_back"):
            between = [piece.text.lower() for piece in earlier[at + 1 :]]
            direct = cues.phrases("secret_owner").isdisjoint(between) and not any(map(is_ordinary, between[1:]))
            return [value] if direct and shape(value.text) >= needed and _fits(value.text, name) else []
    return []
