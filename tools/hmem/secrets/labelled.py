"""Find the values that a label announces, as in 'the password for the NAS is ...'."""

import re
from collections.abc import Iterator

from ..text import cues
from .labels import KINDS, Found, Label, fits, labels, names_a_secret, starts_with, words_of
from .values import MASK, Piece, Shape, is_jumbled, is_ordinary, is_placeholder, is_telling, is_typical, pieces, shape
from .wordings import passphrase

_REACH = 140
_ASSIGNMENT = re.compile(r"[\"'*_\]]{0,3}[ \t]{0,8}(?:=>|:=|[:=：＝](?![=:]))(?:\*\*(?=\s))?")
_SUFFIX = re.compile(r"[\w/-]{1,24}+(?=[\"']?\s{0,4}[:=])")
_TAG_END = re.compile(">")
_NOT_ANNOUNCING = re.compile(r"[?\"`\]]|'(?!s )")  # a question, or a label that is itself being quoted
_JOINED = re.compile(r"::|[_(\[{}|\\+#<A-Za-z]|[-/@.]\w|\d(?!\d{3,}\b)|>\S")
_JOINED_NAME = re.compile(r"::|[_(\[.]\w|[{}|\\+#<A-Za-z]")
_CANDIDATE = re.compile(r"[!-~]{4}|[Ā-ԯ]{4}|[\"“「]")
_PAIR = re.compile(r"[\w.@-]{2,60}[/:](\S+)")
_GROUPS = re.compile(
    r"(?=[A-Z ]{0,40}\d)(?=[\d ]{0,40}[A-Z])[A-Z\d]{4}(?: [A-Z\d]{4}\b){3,15}"
)  # a one-time code's seed
_IDENTIFIER = re.compile(r"[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*", re.ASCII)
_ASSIGNS = frozenset((":", "=", "：", "＝", "->", "=>", "→", "—", "–", "-", "|"))
_PAUSES = frozenset(",，、;；")
_BRACKETS = frozenset("()（）")
_STOPS = frozenset(".?。")


def announced(text: str) -> Iterator[Found]:
    taken: set[int] = set()
    for label in sorted(labels(text), key=lambda label: label.start - label.end):
        if label.plural or label.end in taken:
            continue
        least = KINDS[label.kind].qualified if label.qualified else Shape.NONE
        for piece in _values(text, label.start, label.end, label.kind):
            if shape(piece.text) >= least and not _is_code(text, label, piece):
                end = piece.start + len(piece.text)
                taken.update(range(piece.start + 1, end + 1))
                yield Found(piece.start, end, label.start, sure=not _is_doubtful(text, label, piece))


def _is_code(text: str, label: Label, piece: Piece) -> bool:
    """Whether the value is a variable or a type in source code, which would have put a secret in quotes."""
    if piece.quoted and text[label.end : label.end + 1] in "\"'_" and _is_caption(piece.text):
        return True
    if label.kind == "key" and shape(piece.text) in (Shape.JOINED, Shape.DIGITS):
        return True  # of a map, or of a random number generator
    if piece.quoted or not _IDENTIFIER.fullmatch(piece.text) or shape(piece.text) == Shape.RANDOM:
        return False
    if names_a_secret(piece.text) and not re.search(r"\d\d$|\d[a-z]", piece.text):
        return True
    before = text[max(0, label.start - 100) : label.start].rpartition("\n")[2]
    link = text[label.end : piece.start]
    after = text[piece.start + len(piece.text) : piece.start + len(piece.text) + 2]
    if "=" in link and (re.search(r"\.\w*$|, $", before) and " = " in link):
        return True
    in_call = re.search(r"\w\([^)]*$", before) or after == ",\n" or (after == ";\n" and " " in link)
    wordy = shape(piece.text) == Shape.JOINED or re.search("[_.]", piece.text)
    return bool(
        re.fullmatch(r"\w*\s*[:=]\s*", link)
        and ((in_call and (wordy or piece.text.isalpha())) or (wordy and " = " in link))
    )


def _is_caption(value: str) -> bool:
    """In a table of messages, "password" has the word itself for its value, or a sentence with it."""
    return value[:1].isupper() and any(label.kind == "password" for label in labels(value)) and not value[-1].isdigit()


def _is_doubtful(text: str, label: Label, piece: Piece) -> bool:
    if " " in piece.text and shape(piece.text) == Shape.MIXED and not piece.quoted:
        return not piece.text.isascii()  # we know too few of that language's remarks
    if text[label.start : label.end].lower() == "token":
        # A page's token only marks a place, and a coin's is its public address.
        return label.qualified or bool(re.fullmatch(r"[1-9A-HJ-NP-Za-km-z]{43,44}", piece.text))
    return shape(piece.text) == Shape.WORD and " = " in text[label.end : piece.start] and not piece.quoted


def _values(text: str, start: int, end: int, name: str) -> list[Piece]:
    if not _CANDIDATE.search(text, max(0, start - _REACH), end + _REACH):
        return []
    if _is_idiom(text, start, end):
        return []
    names_user = name in ("account", "login")
    assignment = (_TAG_END if text[start - 1 : start] == "<" else _ASSIGNMENT).match(text, end)
    if not assignment and _NOT_ANNOUNCING.match(text, end):
        return []
    if not assignment and text[end - 1].isascii() and (_JOINED_NAME if names_user else _JOINED).match(text, end):
        # Part of a longer name. 'TOKEN_PROD=...' goes on to a value; 'TOKEN_TTL_SECONDS=...' does not.
        suffix = _SUFFIX.match(text, end)
        if not suffix or not cues.phrases("secret_not_after").isdisjoint(words_of(suffix[0])):
            return []
        assignment = _ASSIGNMENT.match(text, suffix.end())
    name = _sharpened(text, start, end, name, assignment[0] if assignment else "")
    first = assignment.end() if assignment else end
    if name == "account" and re.match(r"[/:]\S", text[end : end + 2]):
        first = start  # the label is itself the name in 'admin/VALUE'
    following = list(pieces(text, first, end + _REACH))
    found = _Reader(text, following, name, assignment[0] if assignment else "", text[start:end].lower()).read()
    # A name or a mask stands where the value was, so there is none to look for before the label.
    answered = any(piece.text.startswith(("$HMEM_", "${HMEM_", MASK)) for piece in following[:3])
    return found if found or answered else _before(text, start, name)


def _is_idiom(text: str, start: int, end: int) -> bool:
    """SQL's words in prose, an alarm clock, a command, a site's public key, or a name such as auth-7d9f."""
    line = text[max(0, start - 8) : start].rpartition("\n")[2]
    idiom = r"identified by (?![\"'])|[aA]larm\D{1,12}[012]\d[0-5][05]\b|(?:auth|login)-\w|sshpass -"
    command = line in ("", "$ ") and re.match(r"passwd [a-z]+\d{0,2}\b", text[start : end + 40])
    return bool(
        command or (line.endswith("site ") and text[start:end] == "key") or re.match(idiom, text[start : end + 18])
    )


def _sharpened(text: str, start: int, end: int, name: str, assignment: str) -> str:
    """The vague labels 'key' and 'pass' are plain enough in a setting, or after a user's or a network's name."""
    label = text[start:end]
    in_setting = (
        bool(assignment)
        and (label.isupper() or assignment == "=" or text[start - 1 : start] == "$")
        and not text[start - 1 : start].isalpha()
    )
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
    opens = re.search(r"(?:^|\n) *$|\($", text[max(0, start - 12) : start]) and re.match(
        r": [a-z]", text[end : end + 3]
    )
    return "password" if in_setting or listed or opens else name


class _Reader:
    """Walks from a label to the end of its sentence, keeping track of whether the label is still the subject."""

    def __init__(self, text: str, following: list[Piece], name: str, assignment: str, label: str) -> None:
        self.text, self.pieces, self.name, self.kind = text, following, name, KINDS[name]
        self.words = ["" if piece.quoted else piece.text.lower() for piece in following] + ["", ""]
        self.assignment = assignment
        self.linked = bool(assignment)  # the last word was 'is' or a colon
        self.clipped = label in cues.phrases("secret_clipped")  # shorthand has no 'is': 'pwd VALUE'
        self.in_code = bool(following) and text[following[0].start - 1 : following[0].start + 1].strip()[-1:] in (
            ")",
            "]",
        )
        self.phrase = "phrase" in label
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
            if self.linked and (is_placeholder(piece.text) or self._is_assigned(at)):
                break
            # 'to' links in 'changed to X', but only leads to the owner in 'the password to the safe is X'.
            if self.linked and len(self.passed) < 2 and self._follows_owner_word(at):
                self.passed.append(self.words[at - 1])
            else:
                self.subject &= not self.linked
            self.linked = False
            self.passed.append(word)
        return []

    def _is_assigned(self, at: int) -> bool:
        """Whether this is a setting's own value, so that nothing further on belongs to the label."""
        return not at and ("=" in self.assignment or (self.pieces[0].quoted and self.assignment[:1] in ("'", '"')))

    def _ends(self, at: int) -> bool:
        if self.words[at] == "\n":
            # Only a value that has the next line to itself: a colon also opens a block of code.
            return bool(self.passed) or not self.linked or self.words[at + 2] not in ("\n", "", ".", ",")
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
            self.linked = self.subject or (
                word in ":：" and self.name == "password" and len(self.passed) < 8 and not self.in_code
            )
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
        if (self.words[at + 1] == "/" and found < Shape.RANDOM) or (
            rest and not piece.closes and starts_with(self._from(rest[0]), "secret_units")
        ):
            return []
        clipped = self.clipped and not self.passed and found == Shape.WORD and is_telling(piece.text)
        clipped = clipped and not self.text[piece.start - 2].isspace()
        if (
            self.name == "password"
            and found <= Shape.JOINED
            and (self.linked or clipped or (piece.quoted and not self.passed))
        ):
            return self._in_words(at, found)
        return _with_list(piece, rest) if found >= self._needed(at) and fits(piece.text, self.name) else []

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
        if (
            re.fullmatch(r"[A-Za-z-]+\d", piece.text)
            and shape(piece.text) < Shape.RANDOM
            and not is_jumbled(piece.text)
        ):
            return Shape.NEVER  # a product or a host, this far from the label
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
        direct = not self.passed or self.passed[0] in cues.phrases("secret_owner") or cues.is_unspaced(self.passed[0])
        link = self.pieces[at - 1].text.lower() if at else ""
        weak = link in cues.phrases("secret_owner") or link in cues.phrases("secret_weak_link")
        about_it = self.subject and (piece.quoted or not self.passed or (direct and not weak))
        if (
            self.linked
            and (self.phrase or about_it)
            and (phrase := passphrase(self.text, self.pieces[at:], announced=self.phrase))
        ):
            return [phrase]
        if not found or is_ordinary(piece.text, by_ending=found == Shape.WORD and not piece.quoted):
            return []
        if piece.quoted or found == Shape.JOINED:
            return [piece]
        following = self.pieces[at + 1].text if at + 1 < len(self.pieces) else "."
        in_cell = following == "|" and is_telling(piece.text)
        ends = (in_cell or piece.closes or following in ".(（" or cues.is_unspaced(following)) and following not in "?:"
        return [piece] if direct and ends and self.subject and not weak else []


def _is_link(word: str) -> bool:
    return word in _ASSIGNS or word in cues.phrases("secret_link")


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
            return [value] if direct and shape(value.text) >= needed and fits(value.text, name) else []
    return []
