"""Find the secret in an answer, whose only label is the request before it, or the remark after it."""

import re
from itertools import dropwhile
from typing import NamedTuple

from ..text import cues
from .labels import Found, Label, fills, holds, labels, starts_with
from .values import Piece, Shape, is_jumbled, is_made_up, is_ordinary, is_plain, is_random, is_typical, pieces, shape
from .wordings import passphrase

_READ = 1200
"""Characters: the end of a reply, and the start of its answer."""
_SENTENCE = re.compile(r"(?:[^.!?。！？\n]|[.!?](?=\w))+[.!?。！？]?")
_LIST_ITEM = re.compile(r"\s*(?:[-*•]|\d+\))\s")


class Request(NamedTuple):
    sentence: str
    label: Label
    direct: bool
    """It asks for the secret itself, so even a plain word or a number may be that."""


def request_in(reply: str) -> Request | None:
    ending = re.sub(r"(?m)^\s*\d+\.", "-", reply[-_READ:])
    sentences = _SENTENCE.findall(re.sub(r",? and (?=wh|how)", "? ", ending))
    best, asking = None, False
    for sentence in sentences:
        question = sentence.endswith(("?", "？"))
        # The items of a list are asked for by the line that opens it.
        listed = asking and bool(_LIST_ITEM.match(sentence))
        open_question = question and not starts_with(sentence.lstrip("* "), "secret_closed_question")
        asking = listed or open_question or holds(sentence, "secret_request")
        named = [label for label in labels(sentence) if label.kind not in ("account", "lock", "service")]
        named = [label for label in named if label.kind == "password" or not label.qualified]
        if question and _asks_otherwise(sentence, named):
            best = best if best and best.direct else None
        elif named and (asking or not (best and best.direct)):
            label = min(named, key=lambda label: (label.kind != "password", label.kind == "login"))
            best = Request(sentence, label, asking)
    return best


def remark_in(message: str) -> Request | None:
    """A sentence that only says what the message before it was, as "That's the wifi password" does."""
    for sentence in _SENTENCE.findall(message) if len(message) < 200 else ():
        for label in () if sentence.endswith(("?", "？")) else labels(sentence):
            lead, tail = (re.findall(r"\w+", part.lower()) for part in (sentence[: label.start], sentence[label.end :]))
            named = list(dropwhile(lambda word: word in cues.phrases("secret_back"), lead))
            is_named = len(named) <= 2 and not any(map(is_ordinary, named))
            ends = not tail or tail[0] in cues.phrases("secret_owner") | cues.phrases("secret_back") - {"is", "was"}
            if is_named and ends and label.kind in ("password", "pin", "code", "token") and not label.qualified:
                return Request(sentence, label, direct=True)
    return None


def _asks_otherwise(question: str, named: list[Label]) -> bool:
    """'What is the password?' and 'Which password?' ask for it; 'Who has it?' and 'What port?' do not."""
    if wanted := re.search(
        r"(?i)\b(?:what|which)(?: (?!is |are |was |would |about )|(?:['’]s| is))(?=\W*\w)", question
    ):
        if not named:
            return True
        if wanted[0].endswith(" "):
            return len(question[wanted.end() : named[0].start].split()) > 1 or holds(
                question[wanted.end() : named[0].start], "secret_identifiers"
            )
    return holds(question, "secret_other_question")


def answered(request: Request, text: str) -> list[Found]:
    words = [piece for piece in pieces(text, 0, _READ) if piece.text not in ",.:;\n"]
    offered = [
        _without_name(piece)
        for at, piece in enumerate(words)
        if not any(before.text.lower() in cues.phrases("secret_identifiers") for before in words[max(0, at - 2) : at])
        and not is_plain(piece.text)
    ]
    if not request.direct and (len(words) > 8 or request.label.kind in ("login", "key")):
        return []
    found = [piece for piece in offered if _is_evident(piece.text, request.label)]
    if not request.direct and sum(not _is_chatter(piece.text) for piece in offered) > 1:
        # Nothing was asked for, and the answer has something else to say: 'upgrade to Postgres17'.
        found = [piece for piece in found if is_jumbled(piece.text) or is_random(piece.text) or is_typical(piece.text)]
    elif not found and request.direct:
        found = _bare_answer(request, text, offered)
    elif request.direct:
        found = [piece for piece in offered if piece in found or _is_like(piece.text, found[0].text)]
    return [Found(piece.start, piece.start + len(piece.text), 0) for piece in found]


def _without_name(piece: Piece) -> Piece:
    """The second half of 'admin:VALUE'."""
    name = re.match(r"[a-z][\w.-]{1,20}[:/](?=[^/:]+$)", piece.text)
    return Piece(piece.start + name.end(), piece.text[name.end() :]) if name and shape(piece.text) else piece


def _is_like(value: str, model: str) -> bool:
    return len(value) == len(model) and shape(value) >= Shape.DIGITS


def _is_evident(value: str, label: Label) -> bool:
    return is_made_up(value) and fills(value, label._replace(kind="code" if label.kind == "login" else label.kind))


def _bare_answer(request: Request, text: str, offered: list[Piece]) -> list[Piece]:
    """A value that only its place sets apart: it is all that the answer says."""
    label = request.label
    if label.kind == "login":
        label, offered = label._replace(kind="code"), offered[-1:] if len(offered) <= 3 else []
    if label.kind in ("password", "pin", "code") and (digits := re.fullmatch(r"\s*(\d{3,4}(?: \d{3,4})+)\W*", text)):
        return [Piece(digits.start(1), digits[1])]
    said = [piece for piece in offered if not _is_chatter(piece.text) and not cues.is_unspaced(piece.text)]
    if not said:
        return []
    if label.kind == "password" and len(text) < 100:
        following = list(pieces(text, said[0].start, len(text)))
        if phrase := passphrase(text, following, announced="phrase" in request.sentence.lower()):
            return [phrase]
    values = [piece for piece in said if fills(piece.text, label)]
    marked = [piece for piece in values if shape(piece.text) >= Shape.JOINED]
    if len(marked) > 1 and all(_is_like(piece.text, marked[0].text) for piece in marked):
        return marked
    if marked and len(said) <= (3 if re.search(r"\d", marked[-1].text) else 1):
        return marked[-1:]
    plain_words = len(re.findall(r"\w+", text)) == 1 or re.match(
        r"(?i)\W*(?:it(?:['’]?s| is)|sure\W|ok\W)\s*\w+\W*$", text
    )
    return values if len(said) == 1 and plain_words else []


def _is_chatter(word: str) -> bool:
    return len(word) < 3 or any(
        word.lower() in cues.phrases(f"secret_{name}") for name in ("again", "link", "not_value")
    )
