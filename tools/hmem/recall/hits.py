"""Ranked keys as the hits that are shown: with their dates, marked if they no longer hold, and cut to size."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from ..base import clock
from ..store.kinds import LISTS_OF_ENTRIES, QUOTED_SOURCE
from . import excerpts, speech, traits, wording
from .passages import LONGEST
from .ranking import Ranking
from .speech import Voice
from .tables import PLACE_BITS
from .traits import EARLIER, ENDED, EXPIRED

SECOND_PASSAGE = 0.8
"""A note's next best passage is shown too, if it has this share of the best one's score."""
PAGE = 10
"""Hits are put in order so many at a time, so that asking for more changes none of the first."""
TURN_SECONDS = 120
_ROW = f"""SELECT id, turn, title, speaker, text, path, tier, status, source, date, time, explicit, scope, successor,
    until, kind, stamp, note_kind, fact FROM passages JOIN indexed ON number = key >> {PLACE_BITS} WHERE key = ?"""


@dataclass(frozen=True)
class Hit:
    id: str
    """The note's; in a transcript the turn's; in a list of entries the entry's."""
    title: str
    text: str
    score: float
    path: str
    tier: str
    status: str
    """Also one of `ENDED`, for what no longer holds, or `earlier` for a turn that gives such a fact."""
    source: str
    date: str
    explicit: bool
    scope: str = ""
    replaced_by: str = ""
    kind: str = ""
    """A `Kind`: what sort of note it is in."""
    place: str = ""
    """Names the passage without any of its words, for `search.at`."""

    def as_json(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "place" and (value or key != "replaced_by")}


class Found(NamedTuple):
    hit: Hit
    key: int
    kind: str
    order: tuple[float, int, int]
    """Greater for what is newer."""
    speaker: str
    text: str
    """All of the passage."""
    current: int = 0
    """For an earlier turn, the key of the fact as it stands now."""

    @property
    def is_reply(self) -> bool:
        return self.kind == traits.CONVERSATION and speech.voice_of(self.speaker) == Voice.REPLY

    def in_one_line(self) -> "Found":
        text = " ".join(self.text.split())
        return self._replace(text=text, hit=replace(self.hit, text=self.hit.text.removesuffix(self.text) + text))


class Reader:
    def __init__(self, ranking: Ranking) -> None:
        self.ranking, self.view = ranking, ranking.view
        self.terms = frozenset(match.term.text for match in ranking.matches)
        # The stemmer spells "city" as "citi".
        self.words = [
            (match.term.start or match.term.text.removesuffix("i"), match.rarity) for match in ranking.matches
        ]

    def read(self, key: int, score: float) -> Found:
        """The hit has all of the passage."""
        row = self.view.db.execute(_ROW, (key,)).fetchone()
        name, turn, title, speaker, text, path, tier, status, source, date, time, explicit = row[:12]
        scope, successor, until, kind, stamp, note_kind, fact = row[12:]
        said, time = f"{speaker}: {text}" if speaker else text, time or date
        if note_kind in LISTS_OF_ENTRIES and tier != "archive":
            # A corrected entry has the day of its present wording.
            time = max([time, *(ending.time for ending in self.view.endings if ending.fact == fact)])
        if until and until < clock.today():
            status = EXPIRED
        about = (path, tier, status, source, time[:10], bool(explicit), scope, successor, note_kind)
        hit = Hit(turn or name, title, said, round(score, 3), *about, f"{name}/{turn or key % (1 << PLACE_BITS)}")
        # Of two notes of the same second, the one whose file is the later.
        order = (traits.moment(time), 0 if kind == traits.CONVERSATION else int(stamp.partition(":")[0]), key)
        return self._marked(Found(hit, key, kind, order, speaker, text))

    def cut(self, one: Found, size: int) -> Hit:
        """With at most so many characters of the passage."""
        if len(one.text) <= size:
            return one.hit
        return replace(one.hit, text=one.hit.text.removesuffix(one.text) + excerpts.cut(one.text, self.words, size))

    def pages(self) -> Iterator[Found]:
        """One hit for a document or a turn, however many of its passages match. Each fact is a hit of its own."""
        page: dict[tuple[object, ...], Found] = {}
        closed = set()
        for key, score in self.ranking:
            one = self.read(key, score)
            if (name := place_of(one)) in closed:
                continue
            hit = self.cut(one, LONGEST)
            if name not in page:
                page[name] = one._replace(hit=hit)
            elif (first := page[name].hit).score * SECOND_PASSAGE <= hit.score:
                closed.add(name)
                page[name] = page[name]._replace(hit=replace(first, text=f"{first.text}\n…\n{hit.text}"))
            if len(page) == PAGE:
                yield from self._current_first(page.values())
                closed.update(page)
                page = {}
        yield from self._current_first(page.values())

    def _marked(self, one: Found) -> Found:
        """A turn stays as it was said. If it gives a fact that has since ended, it is marked as earlier."""
        if one.hit.status in (*ENDED, "approved") or not self.view.endings:
            return one
        text, is_talk = one.text, one.kind in (traits.CONVERSATION, traits.SUMMARY)
        question = self.view.text(one.key - 1) if one.is_reply else ""
        name, words = one.hit.id if is_talk else one.hit.id.partition("#")[0], wording.stems(text)
        for ending in self.view.endings:
            # The correction named this very place, and could not edit it.
            is_named = ending.source == QUOTED_SOURCE + name and ending.successor != name
            is_named = is_named and ending.text in text
            # What the user says after a correction is news. What the assistant says is still an echo.
            is_before = one.is_reply or one.order[0] <= traits.moment(ending.time)
            if is_named or (is_talk and is_before and words & wording.stems(ending.text)):
                key, current = self.view.current(ending)
                if is_named or wording.tells(text, ending.text, current, question):
                    return one._replace(hit=replace(one.hit, status=EARLIER, replaced_by=ending.successor), current=key)
        return one

    def _current_first(self, found: Iterable[Found]) -> list[Found]:
        """In their order, but a statement goes before an older one with the same words, and ended ones go last."""
        placed: list[tuple[Found, set[str] | None]] = []
        for one in found:
            words, at = self._words_stated(one), len(placed)
            for place, (other, theirs) in enumerate(placed if words else ()):
                alike = (other.hit.status, other.hit.explicit) == (one.hit.status, one.hit.explicit)
                alike = alike and (other.speaker in ("", one.speaker) or not one.speaker)
                alike = alike and bool(theirs and words and theirs <= words)
                if alike and _is_news(one, other) and not self._is_only_akin(one, other):
                    at = place
                    break
            placed.insert(at, (one, words))
        return sorted((one for one, _ in placed), key=lambda one: (one.hit.status in ENDED, one.hit.status == EARLIER))

    def _is_only_akin(self, one: Found, other: Found) -> bool:
        """Whether it has a word that merely begins like one of the query's, which the other has itself."""
        return any(one.key in match.akin and other.key not in match.akin for match in self.ranking.matches)

    def _words_stated(self, one: Found) -> set[str] | None:
        """The query's words in a fact or in what the user told. Documents and replies have no such order."""
        if self.ranking.query.period or self.ranking.query.advice:
            return None
        held = [match for match in self.ranking.matches if one.key in match.own]
        if one.kind == traits.FACT or all(one.key in match.told for match in held):
            return {match.term.text for match in held}
        return None


def place_of(one: Found) -> tuple[object, ...]:
    """The same for the passages that make one hit."""
    return one.hit.path, one.hit.id, one.speaker, one.hit.date, one.hit.status


def _is_news(one: Found, other: Found) -> bool:
    """Whether it is the later statement. A turn is stamped at its end, just after the fact remembered from it."""
    if one.kind == traits.CONVERSATION and other.kind == traits.FACT:
        same = wording.tells(one.hit.text, other.hit.text, "")
        return not same and one.order[0] > other.order[0] + TURN_SECONDS
    return one.order > other.order
