"""How a passage is read for the index: who speaks, which part each word stands in, and what the passage does.

The facts are mostly in what people tell. A reply is longer, and repeats their words.
"""

import re
from datetime import date
from enum import IntEnum, IntFlag
from typing import NamedTuple

from ..text import sentences
from . import dates, english, terms, wording
from .passages import Passage
from .transcripts import Role, Speaker

OPENING_TERMS, LEAD_TERMS = 40, 15
"""A reply says what it is about in its first lines, and so does a person."""
CLOSING = 300
"""The characters at a reply's end in which a question is one that the user may answer."""
NEAR_CHANGE = 70
"""Characters on either side of a word such as "moved" or "now"."""
_CODE = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_LABEL = re.compile(r"[\W_]*([^:：.!?。\n]{2,40})(?:：|:\W)")


class Voice(IntEnum):
    NOTE = 0
    PERSON = 1
    """The user, a member of a group, or someone in an imported conversation."""
    REPLY = 2
    """The assistant or a subagent."""


class Part(IntEnum):
    TOLD = 0
    ASKED = 1
    """A person's questions and requests."""
    OPENING = 2
    REST = 3
    """Of a reply; also code that a person pasted."""
    PROMPTED = 4
    """The question with which a reply ends."""
    BODY = 5
    TITLE = 6
    """A note's title, tags and cues, and the heading above the passage."""
    KEPT = 7
    """What the user wants kept in mind: a saved fact, or a rule that was said."""
    LEAD = 8
    """The first words of a person's turn."""
    CHANGED = 9
    """What a person speaks of as new or changed."""
    WHOLE = 10
    """The long words of a note or of a person's turn, uncut."""


class Mark(IntFlag):
    """What a passage holds or does. A query may ask for the first three."""

    TIME = 1
    NAME = 2
    NUMBER = 4
    TELLS = 8
    KEPT = 16
    """It is a saved fact, or it states a preference, a restriction or a standing rule."""
    CORRECTS = 32
    """It takes back something of the message before."""


class Reading(NamedTuple):
    voice: Voice
    parts: dict[Part, list[str]]
    marks: int = 0
    cues: str = ""
    """A line for each set of terms that calls for it."""


def voice_of(speaker: str) -> Voice:
    is_reply = Speaker.parse(speaker).role in (Role.ASSISTANT, Role.SUBAGENT)
    return Voice.REPLY if is_reply or speaker.lower() in english.ASSISTANTS else Voice.PERSON


def of_note(passage: Passage, day: date | None, *, is_fact: bool) -> Reading:
    parts = {Part.BODY: terms.of(passage.text) + _days(passage.text, day), Part.TITLE: terms.of(passage.about)}
    parts[Part.WHOLE] = terms.wholes(f"{passage.text}\n{passage.about}")
    if not is_fact:
        return Reading(Voice.NOTE, parts)
    # Of a cue such as "on the go", too little is left to go by.
    telling = (cue for cue in passage.cues.splitlines() if " " not in cue or not terms.VAGUE.issuperset(terms.of(cue)))
    cues = [" ".join(terms.of(cue)) for cue in telling]
    # A fact's subject is its label, as in "Newsletter: sent on Fridays", and the names in it.
    label = _LABEL.match(passage.text)
    subject = sorted({*terms.of(label[1] if label else ""), *wording.names(passage.text)} - english.CALENDAR)
    parts[Part.KEPT] = parts[Part.BODY] + parts[Part.TITLE]
    return Reading(Voice.NOTE, parts, Mark.KEPT | Mark.TELLS, cues="\n".join([*cues, *subject]) if cues else "")


def of_turn(passage: Passage, day: date | None) -> Reading:
    if voice_of(passage.speaker) == Voice.REPLY:
        said = terms.of(passage.text)
        asked = [one for one in sentences.texts(passage.text[-CLOSING:]) if one.endswith(("?", "？"))]
        parts = {Part.OPENING: said[:OPENING_TERMS], Part.REST: said[OPENING_TERMS:]}
        return Reading(Voice.REPLY, parts | {Part.PROMPTED: terms.of(" ".join(asked))})
    prose = _CODE.sub("\n", passage.text)
    statements, requests = parted(prose)
    # What stands in a picture is not the user's wish.
    rules = [] if passage.speaker == Role.PHOTO else list(filter(english.RULE.search, statements))
    texts = {Part.TOLD: statements, Part.ASKED: requests, Part.KEPT: rules, Part.REST: _CODE.findall(passage.text)}
    parts = {part: terms.of(" ".join(some)) for part, some in texts.items()}
    parts[Part.WHOLE] = terms.wholes(prose)
    parts[Part.CHANGED] = _changed(prose)
    parts[Part.LEAD] = terms.of(prose)[:LEAD_TERMS]
    parts[Part.TOLD] += _days(" ".join(statements), day)
    lowered = prose.lower()
    marks = {
        Mark.TIME: english.TELLS_TIME.search(lowered),
        Mark.NAME: english.TELLS_NAME.search(prose),
        Mark.NUMBER: english.TELLS_NUMBER.search(lowered),
        Mark.TELLS: parts[Part.TOLD],
        Mark.KEPT: rules,
        Mark.CORRECTS: english.CORRECTS.match(prose),
    }
    occasions = (" ".join(terms.of(occasion)) for rule in rules for occasion in english.OCCASION.findall(rule))
    held = sum(mark.value for mark, found in marks.items() if found)
    return Reading(Voice.PERSON, parts, held, "\n".join(occasions))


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


def _days(text: str, day: date | None) -> list[str]:
    return [terms.of_day(one) for one in dates.spoken_of(text.lower(), day)] if day else []


def _changed(message: str) -> list[str]:
    near: list[str] = []
    for sentence in sentences.texts(message) if english.CHANGES.search(message) else ():
        for cue in english.CHANGES.finditer(sentence):
            before, after = sentence[max(0, cue.start() - NEAR_CHANGE) : cue.start()], sentence[cue.end() :]
            near += terms.of(f"{before} {after[:NEAR_CHANGE]}")
    return near
