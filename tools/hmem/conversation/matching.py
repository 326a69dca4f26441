"""Which turns of a transcript are which lines of Hermes's record.

Ids do not settle it: Hermes gives rewritten messages new rows, and earlier releases of ours gave ids of their own.
Nor do words alone, since a turn may be masked, shortened or edited, and people repeat themselves.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from ..recall import typed
from ..recall.transcripts import Role, Speaker, Turn
from .lines import Line

COMPARED = 300
"""Characters by which a message is known again."""
TELLING = 40
"""A shorter reply is too common to be known by its words alone."""
NEARBY = 5
_GAP = re.compile(r"\[(?:secret|erased)\]|\S*\*{3}\S*")
"""Newer releases of Hermes starred some values before they showed a turn to a provider."""


def pairs(lines: Sequence[Line], held: Sequence[Turn], is_old: Callable[[Line], bool]) -> dict[int, int]:
    """For the place of each line that is held, the place of its turn. A line that is not old can only follow on."""
    keys = [_key(turn) for turn in held]
    wanted = [(line.speaker.role, _opening(line.text)) for line in lines]
    by_id = {turn.id: at for at, turn in enumerate(held)}
    by_key = {key: at for at, key in enumerate(keys)}
    uses = Counter(keys) + Counter(key for key, line in zip(wanted, lines, strict=True) if not line.is_undone)
    same_id = [(place, by_id[line.id]) for place, line in enumerate(lines) if line.id in by_id]
    found = _Pairs()
    for place, at in same_id:
        if keys[at] == wanted[place]:
            found.add(place, at)
    for place, (line, key) in enumerate(zip(lines, wanted, strict=True)):
        is_telling = key[0] == Role.USER or len(key[1]) >= TELLING
        if key in by_key and uses[key] == 2 and is_telling and is_old(line) and not line.is_undone:
            found.add(place, by_key[key])
    _fill_gaps(found, lines, keys, is_old)
    _find_joined(found, lines, keys, is_old)
    # What stands is served first, so that an undone "yes" never claims the turn of another.
    _follow_on(found, lines, keys, undone=False)
    _follow_on(found, lines, keys, undone=True)
    for place, at in same_id:
        if keys[at][0] == wanted[place][0]:
            found.add(place, at)
    return found.turn_of


@dataclass
class _Pairs:
    turn_of: dict[int, int] = field(default_factory=dict)
    taken: set[int] = field(default_factory=set)

    def add(self, place: int, at: int) -> None:
        if at not in self.taken and place not in self.turn_of:
            self.turn_of[place] = at
            self.taken.add(at)


def _fill_gaps(
    found: _Pairs, lines: Sequence[Line], keys: list[tuple[Role, str]], is_old: Callable[[Line], bool]
) -> None:
    """A masked turn of the user's is the one line that it fits."""
    for at, (role, opening) in enumerate(keys):
        if at not in found.taken and role == Role.USER and _GAP.search(opening) and _GAP.sub("", opening).strip():
            free = ((place, line) for place, line in enumerate(lines) if place not in found.turn_of and is_old(line))
            alike = [place for place, line in free if line.speaker.role == role and _fits(opening, line.text)]
            if len(alike) == 1:
                found.add(alike[0], at)


def _find_joined(
    found: _Pairs, lines: Sequence[Line], keys: list[tuple[Role, str]], is_old: Callable[[Line], bool]
) -> None:
    """When it rewrites, Hermes joins messages that the user sent in a row. Such a line goes with the last of them."""
    free = [at for at, (role, _) in enumerate(keys) if role == Role.USER and at not in found.taken]
    spans = (free[at : at + size] for size in range(NEARBY, 1, -1) for at in range(len(free) - size + 1))
    runs = [span for span in spans if span[-1] - span[0] == len(span) - 1]
    for place, line in enumerate(lines):
        if place not in found.turn_of and line.speaker.role == Role.USER and "\n\n" in line.text and is_old(line):
            for run in runs:
                if _fits(" ".join(keys[at][1] for at in run)[:COMPARED], line.text):
                    found.add(place, run[-1])


def _follow_on(found: _Pairs, lines: Sequence[Line], keys: list[tuple[Role, str]], *, undone: bool) -> None:
    """Look for each line among the free turns just after that of the line before."""
    last = -1
    for place, line in enumerate(lines):
        if line.is_undone == undone and place not in found.turn_of:
            for at in takewhile(lambda at: at not in found.taken, range(last + 1, len(keys))[:NEARBY]):
                if keys[at][0] == line.speaker.role and _fits(keys[at][1], line.text):
                    found.add(place, at)
                elif keys[at][0] == Role.USER != line.speaker.role:
                    break  # A reply belongs to no later message.
        last = found.turn_of.get(place, last)


def _key(turn: Turn) -> tuple[Role, str]:
    """Earlier releases left a sender's name, and some of Hermes's words, in the text."""
    role = Speaker.parse(turn.speaker).role
    if role != Role.USER:
        return role, _opening(turn.text)
    words = typed.own_words(turn.text)
    return (role, _opening(words)) if words else (Role.OTHER, "")


def _opening(text: str) -> str:
    text = re.sub(r"\A\[(?!secret\]|erased\])[^\]\n]*\] ", "", typed.without_encoded(text[: 20 * COMPARED]))
    return " ".join(text.split())[:COMPARED]


def _fits(opening: str, text: str) -> bool:
    """Whether the text opens so, if anything may stand where the opening is masked."""
    if len(parts := _GAP.split(re.sub(r"\[[a-z]*\Z", "", opening))) == 1:
        # The guard adds a line to a reply, which is not in the record.
        return _opening(text) == opening or opening.startswith(f"{_opening(text)} Memory:")
    text, at = " ".join(text.split()), 0
    for part in parts:
        if (at := text.find(part, at)) < 0:
            return False
    return _opening(text).startswith(parts[0])
