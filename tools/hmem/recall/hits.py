"""Ranked keys as the hits that are shown: with their dates, marked if they no longer hold, and cut to size."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from ..base import clock
from ..store.kinds import LISTS_OF_ENTRIES, QUOTED_SOURCE, Kind
from . import excerpts, traits, transcripts, wording
from .ranking import Ranking
from .tables import PLACE_BITS
from .traits import EARLIER, ENDED, EXPIRED

SECOND_PASSAGE = 0.8
"""A note's next best passage is shown too, if it has this share of the best one's score."""
SMALLEST_CUT = 200
TURN_SECONDS = 120
_FROM = f"FROM passages JOIN indexed ON number = key >> {PLACE_BITS} WHERE key = ?"
_COLUMNS = "id, turn, title, speaker, text, path, tier, status, source, date, time, explicit"
ROW = f"SELECT {_COLUMNS} {_FROM}"


@dataclass(frozen=True)
class Hit:
    id: str
    """The note's, or in a transcript the turn's."""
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

    def as_json(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if value or key != "replaced_by"}


class Found(NamedTuple):
    hit: Hit
    key: int
    kind: str
    order: tuple[float, int, int]
    """Greater for what is newer."""
    current: int = 0
    """For an earlier turn, the key of the fact as it stands now."""


class Reader:
    def __init__(self, ranking: Ranking) -> None:
        self.ranking, self.view, self.chats = ranking, ranking.view, ranking.chats
        found = [(one.term, one.rarity) for one in self.chats.found] or [(m.term, m.rarity) for m in ranking.matches]
        self.words = [(term.start, rarity) for term, rarity in found]

    def each(self, ranked: Iterable[tuple[int, float]]) -> Iterator[Found]:
        query = f"SELECT {_COLUMNS}, scope, successor, until, kind, stamp, note_kind {_FROM}"
        for key, score in ranked:
            for shown in self._best_passages(key) if self.chats.holds(key) else [key]:
                if not (row := self.view.db.execute(query, (shown,)).fetchone()):
                    continue
                name, turn, title, speaker, text, path, tier, status, source, date, time, explicit = row[:12]
                scope, successor, until, kind, stamp, note_kind = row[12:]
                said, time = f"{speaker}: {text}" if speaker else text, time or date
                if until and until < clock.today():
                    status = EXPIRED
                about = (path, tier, status, source, time[:10], bool(explicit), scope, successor, note_kind)
                hit = Hit(turn or name, title, said, round(score, 3), *about)
                # Of two notes of the same second, the one whose file is the later.
                one = Found(hit, key, kind, (traits.moment(time), 0 if turn else int(stamp.partition(":")[0]), key))
                yield self._marked(one, text)

    def _best_passages(self, key: int) -> list[int]:
        """Of a long message: the one with most of the query's words, and for the user's the next best too."""
        first, last = self.chats.span(key)
        if first == last:
            return [key]
        rows = self.view.db.execute("SELECT key, text FROM passages WHERE key BETWEEN ? AND ?", (first, last))
        worth = {place: excerpts.relevance(text, self.words) for place, text in rows}
        if not any(worth.values()):
            worth = {place: self.ranking.similarity.of.get(place, 0.0) for place in worth}
        best = sorted(worth, key=worth.__getitem__, reverse=True)[: 1 if key in self.chats.replies else 2]
        return sorted(
            place for place in best if place == best[0] or worth[place] >= SECOND_PASSAGE * worth[best[0]] > 0
        )

    def _marked(self, one: Found, text: str) -> Found:
        """A turn stays as it was said. If it gives a fact that has since ended, it is marked as earlier."""
        if one.hit.status in (*ENDED, "approved") or not self.view.endings:
            return one
        question, is_talk = "", one.kind in (traits.CONVERSATION, traits.SUMMARY)
        if (exchange := self.chats.replies.get(one.key)) not in (None, one.key):
            (question,) = self.view.db.execute("SELECT text FROM passages WHERE key = ?", (exchange,)).fetchone()
        words = wording.stems(text)
        for ending in self.view.endings:
            # The correction named this very place, and could not edit it.
            is_named = ending.source == QUOTED_SOURCE + one.hit.id and ending.successor != one.hit.id
            is_named = is_named and ending.text in text
            # What the user says after a correction is news. What the assistant says is still an echo.
            is_before = is_reply(one.hit) or one.order[0] <= traits.moment(ending.time)
            if is_named or (is_talk and is_before and words & wording.stems(ending.text)):
                key, current = self.view.current(ending)
                if is_named or wording.tells(text, ending.text, current, question):
                    return one._replace(hit=replace(one.hit, status=EARLIER, replaced_by=ending.successor), current=key)
        return one

    def current_first(self, found: list[Found]) -> list[Found]:
        """In their order, but a statement goes before an older one with the same words, and ended ones go last."""
        placed: list[tuple[Found, set[str] | None]] = []
        for one in found:
            words, at = self._words_stated(one), len(placed)
            for place, (other, theirs) in enumerate(placed if words else ()):
                alike = (other.hit.status, other.hit.explicit) == (one.hit.status, one.hit.explicit)
                if theirs and words and theirs <= words and alike and _is_news(one, other):
                    at = place
                    break
            placed.insert(at, (one, words))
        return sorted((one for one, _ in placed), key=lambda one: (one.hit.status in ENDED, one.hit.status == EARLIER))

    def _words_stated(self, one: Found) -> set[str] | None:
        """The query's words in a fact or in what the user told. Documents and replies have no such order."""
        if one.kind == traits.FACT:
            return {match.term.text for match in self.ranking.matches if one.key in match.keys}
        if one.kind == traits.CONVERSATION and one.key not in self.chats.replies:
            return self.chats.told_in(one.key)
        return None

    def fitted(self, found: list[Found], room: int) -> list[Found]:
        """The hits share the room, and what a short one leaves goes to the longer."""
        kept = sorted(found[: room // SMALLEST_CUT], key=lambda one: len(one.hit.text))
        for at, one in enumerate(kept):
            speaker, colon, _ = one.hit.text.partition(": ")
            label = speaker + colon if one.hit.tier == transcripts.TIER and len(speaker) < SMALLEST_CUT / 4 else ""
            size = room // (len(kept) - at) - len(label)
            text = label + excerpts.cut(one.hit.text.removeprefix(label), self.words, size)
            kept[at] = one._replace(hit=replace(one.hit, text=text))
            room -= len(text)
        return kept


def is_reply(hit: Hit) -> bool:
    return hit.kind == Kind.TRANSCRIPT and hit.text.casefold().startswith("assistant: ")


def _is_news(one: Found, other: Found) -> bool:
    """Whether it is the later statement. A turn is stamped at its end, just after the fact remembered from it."""
    if one.kind == traits.CONVERSATION and other.kind == traits.FACT:
        same = wording.tells(one.hit.text, other.hit.text, "")
        return not same and one.order[0] > other.order[0] + TURN_SECONDS
    return one.order > other.order


def merged(found: Iterable[Found], count: int) -> list[Found]:
    """One hit for a document or a turn, however many of its passages match. Each fact is a hit of its own."""
    kept: dict[tuple[object, ...], Found] = {}
    extended = set()
    for one in found:
        hit = one.hit
        speaker = hit.text.partition(": ")[0] if hit.kind == Kind.TRANSCRIPT else ""
        entry = one.key if hit.kind in LISTS_OF_ENTRIES else None
        name = (hit.path, hit.id, speaker, entry, hit.date, hit.status)
        if name not in kept:
            if len(kept) >= count:
                break
            kept[name] = one
        elif name not in extended and (first := kept[name].hit).score * SECOND_PASSAGE <= hit.score:
            extended.add(name)
            kept[name] = kept[name]._replace(hit=replace(first, text=f"{first.text}\n…\n{hit.text}"))
    return list(kept.values())
