"""A chat with an assistant as exchanges: a message of the user's, and the reply to it.

The facts are mostly in what the user tells. The reply is longer, and repeats the user's words.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from enum import IntFlag
from typing import NamedTuple

from ..text import sentences
from . import english, terms
from .passages import Passage

USER = ("user", "human")
ASSISTANT = ("assistant", "agent", "ai", "model")
OPENING_TERMS = 70
"""A reply says what it is about in its first lines."""
NEAR_CHANGE = 70
"""Characters on either side of a word such as "moved" or "now"."""
_CODE = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)


class Cue(IntFlag):
    """What the user's message does."""

    TELLS = 1
    NUMBER = 2
    LASTING = 4
    """It states a preference or a standing rule."""
    CORRECTS = 8
    """It takes back something of the message before."""


class Exchange(NamedTuple):
    place: int
    reply: int
    """The place of the reply's first passage: `place` if the user said nothing, and `end` if nobody replied."""
    end: int


class ExchangeTerms(NamedTuple):
    """An exchange's terms, by the part that they stand in."""

    told: list[str]
    asked: list[str]
    """The rest of the user's message: questions and requests."""
    opening: list[str]
    reply: list[str]
    """The rest of the reply, and any code that the user pasted."""
    cues: int
    changed: list[str]
    """What the user speaks of as new or changed."""


def is_chat(speakers: Iterable[str]) -> bool:
    """Otherwise it is talk among people, who are told apart by name."""
    return any(speaker.lower() in (*USER, *ASSISTANT) for speaker in speakers)


def split(passages: Sequence[Passage]) -> Iterator[Exchange]:
    start = reply = 0
    for at, passage in enumerate(passages):
        if passage.speaker.lower() not in ASSISTANT:
            if at > start and (at > reply or passage[2:4] != passages[at - 1][2:4]):
                yield Exchange(start, reply, at)
                start = at
            reply = at + 1
    if passages:
        yield Exchange(start, reply, len(passages))


def read(passages: Sequence[Passage], exchange: Exchange) -> ExchangeTerms:
    message = " ".join(passage.text for passage in passages[exchange.place : exchange.reply])
    answer = terms.of("\n".join(passage.text for passage in passages[exchange.reply : exchange.end]))
    statements, requests = parted(message)
    told = terms.of(statement := " ".join(statements))
    cues = {
        Cue.TELLS: not english.SMALL_WORDS.issuperset(told),
        Cue.NUMBER: english.TELLS_NUMBER.search(statement.lower()),
        Cue.LASTING: any(map(english.LASTING.search, statements)),
        Cue.CORRECTS: english.CORRECTS.match(message),
    }
    held = sum(cue.value for cue, found in cues.items() if found)
    rest = answer[OPENING_TERMS:] + terms.of(" ".join(_CODE.findall(message)))
    return ExchangeTerms(
        told, terms.of(" ".join(requests)), answer[:OPENING_TERMS], rest, held, _changed(_CODE.sub("", message))
    )


def _changed(message: str) -> list[str]:
    near: list[str] = []
    for sentence in sentences.texts(message):
        for cue in english.CHANGES.finditer(sentence):
            before, after = sentence[max(0, cue.start() - NEAR_CHANGE) : cue.start()], sentence[cue.end() :]
            near += terms.of(f"{before} {after[:NEAR_CHANGE]}")
    return [word for word in dict.fromkeys(near) if word not in english.SMALL_WORDS]


def parted(message: str) -> tuple[list[str], list[str]]:
    """What a message tells, and what it asks. People often run the two together with a comma."""
    told: list[str] = []
    asked = []
    for sentence in sentences.texts(_CODE.sub("\n", message)):
        request = english.REQUEST.search(sentence)
        cut = request.start() if request else 0 if sentence.endswith(("?", "？")) else len(sentence)
        if cut:
            told.append(sentence[:cut].rstrip(" ,"))
        asked.append(sentence[cut:])
    return told, asked
