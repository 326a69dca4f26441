"""Ranking: a weighted sum of signals, worked out for the passages that a first, rough pass puts forward."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from functools import cache, partial
from math import sqrt
from operator import itemgetter
from typing import NamedTuple

from . import chats
from .query import Query, Term
from .rarity import MANY, SMALL_STORE, newest_holding_most, rarity
from .tables import PLACE_BITS, UNDATED
from .traits import ENDED
from .view import Standing, View


class Weights(NamedTuple):
    """What each signal adds to a turn's score. The first six add up the rarity of the query's words, as BM25 does."""

    said: float
    """Words in the turn itself."""
    related: float
    """Words of which it has another form."""
    asked: float
    """Words in a question of the turn before, which this one presumably answers."""
    continued: float
    """Words that it lacks but the turn before the last has, which is usually the same speaker's."""
    near: float
    """Words that it lacks but a turn close by has."""
    conversation: float
    """BM25 for the whole conversation."""
    named: float
    """The query names its speaker."""
    named_first: float
    in_period: float
    """It was said in the period that the query names."""
    on_day: float
    soon_after: float
    gives_time: float
    """The query asks for a time and the turn has one."""
    gives_name: float
    gives_number: float
    asks: float
    """It ends in a question."""
    length: float
    fresh: float
    """The share of its words that the turns before it did not use."""
    similar: float
    """This and the rest come from the embedding model, in standard deviations."""
    similar_before: float
    similar_conversation: float


# Fitted by `python -m bench.recall_fit`, without a model and with one.
LEXICAL = Weights(
    said=4.65, related=0.85, asked=2.45, continued=0.7, near=2.45, conversation=2.95, named=0.9, named_first=1.4,
    in_period=3.3, on_day=1.4, soon_after=0.7, gives_time=2.15, gives_name=1.9, gives_number=0.9,
    asks=-0.45, length=-0.25, fresh=1.8, similar=0.0, similar_before=0.0, similar_conversation=0.0,
)  # fmt: skip
SEMANTIC = Weights(
    said=3.7, related=0.4, asked=1.7, continued=0.6, near=2.15, conversation=1.3, named=1.05, named_first=1.4,
    in_period=3.35, on_day=1.5, soon_after=0.8, gives_time=2.35, gives_name=1.9, gives_number=0.9,
    asks=-0.55, length=0.05, fresh=1.75, similar=0.35, similar_before=0.1, similar_conversation=0.4,
)  # fmt: skip

# A note has no speaker and no neighbours to speak for it. These put it on the scale of turns, a little above them.
NOTE_SAID, NOTE_TITLE, NOTE_NEAR, NOTE_SIMILAR = 6.5, 1.5, 1.0, 1.5
TIER_BONUS = {"system": 2.0, "reference": 2.0, "record": 2.0, "note": 1.5, "archive": -1.0}
EXPLICIT_BONUS, PENDING_BONUS, ENDED_BONUS = 1.5, -0.75, -1.0
ECHO_BONUS = -2.0
RELATED_IN_ENGLISH, RELATED_ELSEWHERE = 0.3, 0.8
"""What another form of a word is worth in a note. The stemmer knows only English."""

SEEDS = 40
WIDE_SEEDS = 15
"""Every seed brings the turn after it. The best few bring the one before and the next but one too."""
SEEDS_A_NOTE = 6
NEAR = (-4, -3, -2, -1, 1, 2)
DAYS_AFTER = 10
"""People tell of a day for some time after it."""


@dataclass
class Similarity:
    """How like the query the passages are. Empty without a model."""

    of: dict[int, float] = field(default_factory=dict)
    """In standard deviations above the mean; those below it are left out."""
    closest: dict[int, float] = field(default_factory=dict)
    """The few best, each with its cosine less the mean."""


@dataclass
class Match:
    """Where one term stands."""

    term: Term
    keys: set[int]
    leads: set[int]
    related: set[int]
    rarity: float
    related_rarity: float


class Ranking:
    def __init__(self, view: View, query: Query, similarity: Similarity | None = None, count: int = 10) -> None:
        self.view, self.query = view, query
        self.weights = SEMANTIC if similarity else LEXICAL
        self.similarity = similarity or Similarity()
        self.related_worth = RELATED_IN_ENGLISH if query.english else RELATED_ELSEWHERE
        self.matches = [self._match(term) for term in query.terms] if view.passages else []
        self.chats = chats.Chats(view, query)
        in_chats = {found.term: found.rarity for found in self.chats.found if found.said or found.replied}
        # A word that only the other side of the store has still counts against a hit that lacks it.
        self.scale = _scale([match.rarity for match in self.matches if match.keys or match.term in in_chats])
        in_notes = {match.term for match in self.matches if match.keys}
        chat_scale = _scale([one.rarity for one in self.chats.found if one.term in in_chats or one.term in in_notes])
        self.chats.gather(count, chat_scale, self.similarity.of, self.similarity.closest)
        self._common = any(max(len(match.keys), len(match.related)) > MANY for match in self.matches)
        self._pool = newest_holding_most(keys for match in self.matches for keys in (match.keys, match.related))
        self.said, self.related = self._held(self._pool)
        self.conversation = self._conversations() if view.has_turns else {}
        self.seeds = self._seeds(max(SEEDS, 3 * count))

    def _match(self, term: Term) -> Match:
        keys = self.view.matching(f'"{term.text}"', turns=term.topical)
        leads = self.view.matching(f'lead: "{term.text}"', turns=term.topical) if keys else set()
        widened = term.prefix and term.topical and len(keys) <= MANY
        forms = self.view.matching(f'"{term.prefix}"*') - keys if widened else set()
        counts = (len(keys), len(keys) + len(forms))
        return Match(
            term, keys, leads, forms, *(term.weight * rarity(n, self.view.passages + SMALL_STORE) for n in counts)
        )

    def _held(self, keys: set[int]) -> tuple[dict[int, float], dict[int, float]]:
        """The rarity of the query's words that each of the keys has, and of those it has in another form."""
        said = self._total((match.keys & keys, match.rarity) for match in self.matches)
        return said, self._total((match.related & keys, match.related_rarity) for match in self.matches)

    def _total(self, parts: Iterable[tuple[Iterable[int], float]]) -> dict[int, float]:
        total: dict[int, float] = {}
        for keys, worth in parts:
            value = worth * self.scale
            for key in keys:
                total[key] = total.get(key, 0.0) + value
        return total

    def _conversations(self) -> dict[int, float]:
        """BM25 for each note as a whole."""
        total: dict[int, float] = {}
        for match in self.matches:
            counts = Counter([key >> PLACE_BITS for key in match.keys & self._pool])
            holders = min(self.view.notes, len(counts) * len(match.keys) / (counts.total() or 1))
            value = match.term.weight * rarity(holders, self.view.notes) * self.scale
            for number, count in counts.items():
                total[number] = total.get(number, 0.0) + value * count / (count + 1.2)
        return total

    def _seeds(self, count: int) -> list[int]:
        period = self.query.period
        dated = self.view.conversations_in(period) if period and self.view.has_turns else {}
        rough = {key: value * self.related_worth for key, value in self.related.items()}
        for key, value in self.said.items():
            number = key >> PLACE_BITS
            rough[key] = rough.get(key, 0.0) + value + self.conversation.get(number, 0.0) / 2 + (number in dated) * 0.7
        ordered = sorted(sorted(rough, reverse=True), key=rough.__getitem__, reverse=True)
        if not self.view.has_turns:
            ordered = _of_first_notes(ordered, count)
        # Notes are put forward apart from turns, and a few passages of each, so that neither crowds the others out.
        self.standings = self.view.standings({key >> PLACE_BITS for key in [*ordered, *self.similarity.closest]})
        turns = [key for key in ordered if key >> PLACE_BITS not in self.standings][:count]
        taken: Counter[int] = Counter()
        notes = []
        for key in ordered if self.standings else ():
            if (number := key >> PLACE_BITS) in self.standings and (number in taken or len(taken) < count):
                taken[number] += 1
                notes += [key] * (taken[number] <= SEEDS_A_NOTE)
        of_the_day = [(number << PLACE_BITS) + place for number in list(dated)[:2] for place in range(dated[number])]
        return [*turns, *notes, *self.similarity.closest, *of_the_day[:count]]

    def _around(self, keys: set[int], steps: tuple[int, ...]) -> dict[int, float]:
        """For each of the keys, the rarity of the words that it lacks and that stand so many steps away."""
        reach = {key + step for key in keys for step in steps}
        return self._total(
            (keys.intersection([key - step for key in reach & m.keys for step in steps]) - m.keys, m.rarity)
            for m in self.matches
        )

    def turn_scores(self, weights: Weights) -> dict[int, float]:
        """Linear in the weights, which is how they are fitted."""
        seeds = [key for key in self.seeds if key >> PLACE_BITS not in self.standings]
        if not self.view.has_turns:
            return {}
        similar, wants = self.similarity.of, self.query.wants
        whole = {number: weights.conversation * value for number, value in self.conversation.items()}
        for number, value in {
            key >> PLACE_BITS: similar[key] for key in sorted(similar, key=similar.__getitem__)
        }.items():
            whole[number] = whole.get(number, 0.0) + weights.similar_conversation * value
        who = dict.fromkeys(self.query.speakers, weights.named)
        who |= dict.fromkeys(self.query.speakers[:1], weights.named + weights.named_first)
        when = cache(partial(self._timeliness, weights))
        facts = (weights.gives_time, weights.gives_name, weights.gives_number)
        gives = [sum(weight for bit, weight in enumerate(facts) if holds & wants & 1 << bit) for holds in range(8)]
        further = {key + step for key in seeds[:WIDE_SEEDS] for step in (-1, 2)}
        turns = self.view.traits({key + step for key in seeds for step in (0, 1)} | further)
        scores = {
            key: whole.get(key >> PLACE_BITS, 0.0) + who.get(speaker, 0.0) + when(day) + gives[holds] + style
            for key, speaker, day, holds, asks, length, fresh in turns
            for style in [weights.asks * asks + weights.length * length + weights.fresh * fresh]
        }
        keys = set(scores)
        said, related = self._held(keys) if self._common else (self.said, self.related)
        before = {key - 1 for key in keys}
        answering = (([key + 1 for key in match.leads & before], match.rarity) for match in self.matches)
        for weight, values in (
            (weights.said, said),
            (weights.related, related),
            (weights.asked, self._total(answering)),
            (weights.continued, self._around(keys, (-2,))),
            (weights.near, self._around(keys, NEAR)),
            (weights.similar, similar),
            (weights.similar_before, {key + 1: value for key, value in similar.items()}),
        ):
            for key in keys.intersection(values):
                scores[key] += weight * values[key]
        return scores

    def _timeliness(self, weights: Weights, day: int) -> float:
        if not (period := self.query.period) or day == UNDATED:
            return 0.0
        if late := period.days_after(date.fromordinal(day)):
            return weights.soon_after * (0 < late <= DAYS_AFTER)
        return weights.in_period + weights.on_day * (period.first == period.last)

    def _note_scores(self) -> dict[int, float]:
        keys = {key for key in self.seeds if key >> PLACE_BITS in self.standings}
        if not keys:
            return {}
        titled = self._total((match.leads & keys, match.rarity) for match in self.matches)
        near = self._around(keys, NEAR)
        return {
            key: NOTE_SAID * (self.said.get(key, 0.0) + self.related_worth * self.related.get(key, 0.0))
            + NOTE_TITLE * titled.get(key, 0.0)
            + NOTE_NEAR * near.get(key, 0.0)
            + NOTE_SIMILAR * self.similarity.of.get(key, 0.0)
            + _bonus(self.standings[key >> PLACE_BITS])
            for key in keys
        }

    def ranked(self) -> list[tuple[int, float]]:
        """Keys and scores, the best first; of two that tie, the newer."""
        chat_weights = chats.SEMANTIC if self.weights is SEMANTIC else chats.LEXICAL
        scores = self.turn_scores(self.weights) | self._note_scores() | self.chats.ranked(chat_weights)
        return sorted(scores.items(), key=itemgetter(1, 0), reverse=True)


def _of_first_notes(keys: list[int], count: int) -> list[int]:
    """The keys, up to where so many notes have come up."""
    numbers = set()
    for at, key in enumerate(keys):
        numbers.add(key >> PLACE_BITS)
        if len(numbers) > count:
            return keys[:at]
    return keys


def _scale(rarities: list[float]) -> float:
    return 1 / (1 + sqrt(sum(one * one for one in rarities)))


def _bonus(standing: Standing) -> float:
    status = PENDING_BONUS * (standing.status == "pending") + ENDED_BONUS * (standing.status in ENDED)
    if standing.echo:
        return ECHO_BONUS
    return TIER_BONUS.get(standing.tier, TIER_BONUS["note"]) + EXPLICIT_BONUS * standing.explicit + status
