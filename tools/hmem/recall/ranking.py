"""The ranker: a weighted sum of signals, for the passages that a first, rough pass puts forward."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from math import log, sqrt

from .query import Query, Term
from .speech import Mark, Part, Voice
from .tables import PLACE_BITS, UNDATED
from .view import Traits, View
from .weights import LEXICAL, SEMANTIC

SMALL_STORE = 30
"""Passages added to every count: among a handful, no word would look rare."""
MANY = 250
"""A word in more passages than this puts forward only some of them, which bounds the cost of a query."""
ANY_WORD = 2.0
"""What a word adds to a score besides its rarity."""
UNPROMPTED = 0.3
"""What a word in a reply counts for, beside one of a person's, in the rough pass and in its rarity."""
AKIN = 0.1
"""What the rough pass takes off a word that only begins as the query's does."""
SEEDS, WIDE_SEEDS = 40, 15
"""So many are scored at a time. Each brings the turn after it, and the best few more of their neighbours."""
NOTE_SEEDS, SEEDS_A_NOTE, KEPT_SEEDS = 20, 6, 12
NEAR = (-4, -3, -2, -1, 1, 2)
SHORT = 8
"""A turn with no more words that say something leans on the turns around it."""
DAYS_AFTER = 10
"""People tell of a day for some time after it."""
# As plain numbers, which are many times faster than flags.
_TIME, _NAME, _NUMBER, _TELLS, _RULE = map(int, (Mark.TIME, Mark.NAME, Mark.NUMBER, Mark.TELLS, Mark.KEPT))

Signal = dict[int, float]
"""A value for each passage that has one."""


@dataclass
class Similarity:
    """How like the query the passages are in meaning. Empty without a model."""

    of: Signal = field(default_factory=dict)
    """In standard deviations above the mean; those below it are left out."""
    cosines: Signal = field(default_factory=dict)
    """For the same passages, the closest first: from 0 for texts that have nothing in common, to 1."""


class Match:
    """The passages in which one term stands, by part."""

    def __init__(self, view: View, term: Term) -> None:
        self.term = term
        # Where a word is matched by its beginning, only a name has an ending that must be right.
        whole = term.whole if term.distinctive or not term.start else ""
        exact = " OR ".join(f'"{word}"' for word in (term.text, whole, *term.others) if word)
        parts = view.matching(exact, f'"{term.start}"* OR "{term.text[:3]}"' if term.start else "")
        own = parts[Part.TOLD] | parts[Part.ASKED] | parts[Part.BODY] | parts[Part.TITLE]
        self.akin = own - parts[Part.WHOLE] if parts[Part.WHOLE] else set()
        """Those with a word that only begins as this one does, if others have the word itself."""
        if self.akin and term.distinctive and not term.start:
            # That is another name, not another form.
            parts, self.akin = [keys - self.akin for keys in parts], set()
        self.told, self.asked, self.lead = parts[Part.TOLD], parts[Part.ASKED], parts[Part.LEAD]
        self.opening, rest, self.prompted = parts[Part.OPENING], parts[Part.REST], parts[Part.PROMPTED]
        body, self.title = parts[Part.BODY], parts[Part.TITLE]
        self.kept, self.changed = parts[Part.KEPT], parts[Part.CHANGED]
        if not term.topical:
            self.told = self.asked = self.opening = rest = self.prompted = self.lead = set()
        self.said, self.replied, self.noted = self.told | self.asked, self.opening | rest, body | self.title
        self.own = self.said | self.noted
        # Asking about something again and again must not make its words common.
        # What the assistant brings up unasked is everyday language.
        unprompted = sum(key - 1 not in self.said for key in self.replied)
        count = len(self.told) + len(self.noted) + sqrt(len(self.said) - len(self.told)) + UNPROMPTED * unprompted
        self.is_found = bool(self.own or self.replied)
        self.rarity = term.weight * rarity(count, view.passages + SMALL_STORE)
        self.worth = self.rarity + term.weight * ANY_WORD


class Ranking:
    def __init__(self, view: View, query: Query, similarity: Similarity | None = None) -> None:
        self.view, self.query, self.similarity = view, query, similarity or Similarity()
        self.weights = SEMANTIC if similarity else LEXICAL
        self.matches = [Match(view, term) for term in query.terms] if view.notes else []
        self._found = [match for match in self.matches if match.is_found]
        self._scale = 1 / (1 + sqrt(sum(match.worth**2 for match in self._found)))
        self._pool = _newest_holding_most(keys for one in self._found for keys in (one.said, one.noted, one.replied))
        self.traits: dict[int, Traits] = {}
        """Of the passages that have been scored."""
        self._conversations = self._whole_conversations()
        self._rough = self._roughly()

    def __iter__(self) -> Iterator[tuple[int, float]]:
        """Keys and scores, the best first. However many are read, the first are the same."""
        yield from self.best
        given = set(self.first_traits)
        rest = sorted(set().union(*(one.own | one.replied for one in self._found)) - self._pool, reverse=True)
        waiting = [key for key in (*self._rough, *rest) if key not in given]
        for start in range(0, len(waiting), MANY):
            yield from self._scored(self._read(waiting[start : start + MANY]))

    @cached_property
    def best(self) -> list[tuple[int, float]]:
        return self._scored(self.first_traits)

    @cached_property
    def first_traits(self) -> dict[int, Traits]:
        """Notes, turns and what is to be kept in mind are put forward apart, so that none crowds out the others."""
        noted = set().union(*(match.noted & self._pool for match in self._found))
        turns = [key for key in self._rough if key not in noted][:SEEDS]
        taken: Counter[int] = Counter()
        keys = set()
        for key in filter(noted.__contains__, self._rough):
            taken[key >> PLACE_BITS] += 1
            if len(taken) > NOTE_SEEDS:
                break
            if taken[key >> PLACE_BITS] <= SEEDS_A_NOTE:
                keys.add(key)
        keys.update(key + step for key in turns for step in (0, 1))
        keys.update(key + step for key in turns[:WIDE_SEEDS] for step in (-1, 2))
        keys.update(_greatest(self._total((one, one.told & self._pool) for one in self._found))[:WIDE_SEEDS])
        keys.update(_greatest(self._total((one, one.kept) for one in self._found))[:KEPT_SEEDS])
        keys.update(list(self.similarity.cosines)[:NOTE_SEEDS])
        if period := self.query.period:
            keys.update(self.view.said_in(period, SEEDS))
        return self._read(keys)

    def _read(self, keys: Collection[int]) -> dict[int, Traits]:
        traits = self.view.traits(keys)
        self.traits |= traits
        return traits

    def _total(self, parts: Iterable[tuple[Match, Iterable[int]]]) -> Signal:
        """For each key, the rarity of the terms that it comes with, as BM25 adds it up."""
        total: Signal = {}
        for match, keys in parts:
            value = match.worth * self._scale
            for key in keys:
                total[key] = total.get(key, 0.0) + value
        return total

    def _whole_conversations(self) -> Signal:
        """BM25 for each transcript, by its number."""
        total: Signal = defaultdict(float)
        for match in self._found:
            counts = Counter([key >> PLACE_BITS for key in match.said & self._pool])
            holders = min(self.view.notes, len(counts) * len(match.said) / (counts.total() or 1))
            value = match.term.weight * rarity(holders, self.view.notes) * self._scale
            for number, count in counts.items():
                total[number] += value * count / (count + 1.2)
        return total

    def _roughly(self) -> list[int]:
        rough: Signal = {}
        for match in self._found:
            for share, keys in ((1.0, match.own), (UNPROMPTED, match.replied), (-AKIN, match.akin)):
                value = share * match.worth * self._scale
                for key in keys & self._pool:
                    rough[key] = rough.get(key, 0.0) + value
        return _greatest({key: value + self._conversations[key >> PLACE_BITS] / 2 for key, value in rough.items()})

    def _scored(self, traits: dict[int, Traits]) -> list[tuple[int, float]]:
        scores = dict.fromkeys(self.worth_scoring(traits), 0.0)
        for name, signal in self.signals([traits[key] for key in scores]).items():
            weight = self.weights[name]
            for key, value in signal.items():
                scores[key] += weight * value
        return [(key, scores[key]) for key in _greatest(scores)]

    def worth_scoring(self, traits: dict[int, Traits]) -> set[int]:
        """A reply such as "Noted." is no hit. Nor is this very question as it was asked before, if it had a reply."""
        keys = set(traits)
        replies = {key for key in keys if traits[key].voice == Voice.REPLY}
        worded = set().union(*(replies & one.replied for one in self._found), self.similarity.cosines)
        before = {key - 1 for key in replies}
        answers = {key + 1 for one in self._found for key in one.asked & before}
        repeats = sorted((one for one in traits.values() if self.is_repeat(one)), key=age)
        # Of its replies, the latest will do.
        left_out = {one.key + step for one in repeats[:-1] for step in (0, 1)}
        left_out.update(one.key for one in repeats if one.key + 1 in replies)
        return keys - (replies - worded - answers) - left_out

    def is_repeat(self, one: Traits) -> bool:
        if one.voice != Voice.PERSON or one.marks & _TELLS or not one.words:
            return False
        return sum(one.key in match.asked for match in self._found) >= one.words

    def signals(self, traits: list[Traits]) -> dict[str, Signal]:
        """By their names in `weights`, which says what each is."""
        notes, people, replies = ([one for one in traits if one.voice == voice] for voice in Voice)
        keys = {one.key for one in traits}
        akin = {"akin": self._total((match, match.akin & keys) for match in self._found)}
        by_voice = self._of_notes(notes) | self._of_people(people) | self._of_replies(replies)
        return by_voice | self._of_time(traits) | akin

    def _beside(self, keys: set[int], steps: tuple[int, ...], part: str) -> Signal:
        """For each of the keys, the terms that it lacks and that stand so many steps away."""
        reach = {key + step for key in keys for step in steps}
        return self._total(
            (
                match,
                keys.intersection([key - step for key in reach & getattr(match, part) for step in steps]) - match.own,
            )
            for match in self._found
        )

    def _of_notes(self, notes: list[Traits]) -> dict[str, Signal]:
        keys = {one.key for one in notes}
        return {
            "noted": self._total((match, match.noted & keys) for match in self._found),
            "title": self._total((match, match.title & keys) for match in self._found),
            "note_near": self._beside(keys, NEAR, "noted"),
            "note_similar": {key: self.similarity.of[key] for key in keys & self.similarity.of.keys()},
            "standing": {one.key: one.standing for one in notes},
        }

    def _of_people(self, people: list[Traits]) -> dict[str, Signal]:
        keys, query, similar = {one.key for one in people}, self.query, self.similarity.of
        before = {key - 1 for key in keys}
        brief = {one.key for one in people if one.words <= SHORT}
        return {
            "said": self._total((match, match.said & keys) for match in self._found),
            "told": self._total((match, match.told & keys) for match in self._found),
            "lead": self._total((match, match.lead & keys) for match in self._found),
            "changed": self._total((match, match.changed & keys) for match in self._found if not query.advice),
            "asked": self._total((one, [key + 1 for key in one.asked & before]) for one in self._found),
            "prompted": self._beside(brief, (-1,), "prompted"),
            "answered": self._beside(keys, (1,), "replied"),
            "next_to": self._beside(keys, (-1, 1), "said"),
            "near": self._beside(keys, NEAR, "said"),
            "conversation": {key: self._conversations[key >> PLACE_BITS] for key in keys},
            "named": {one.key: 1.0 for one in people if one.name in query.speakers},
            "named_first": {one.key: 1.0 for one in people if one.name in query.speakers[:1]},
            "gives_time": {one.key: 1.0 for one in people if one.marks & query.wants & _TIME},
            "gives_name": {one.key: 1.0 for one in people if one.marks & query.wants & _NAME},
            "gives_number": {one.key: 1.0 for one in people if one.marks & query.wants & _NUMBER},
            "number": {one.key: 1.0 for one in people if one.marks & _NUMBER and not query.advice},
            "rule": {one.key: 1.0 for one in people if one.marks & _RULE and query.advice},
            "rule_said": self._total((match, match.kept & keys) for match in self._found if query.advice),
            "length": {one.key: log((one.words + 4) / 16) for one in people},
            "fresh": {one.key: one.fresh for one in people},
            "similar": {key: similar[key] for key in keys & similar.keys()},
            "similar_before": {key + 1: similar[key] for key in before & similar.keys()},
        }

    def _of_replies(self, replies: list[Traits]) -> dict[str, Signal]:
        keys = {one.key for one in replies}
        before = filter(None, (self.traits.get(key - 1) for key in keys))
        bare = {one.key for one in before if not one.marks & _TELLS and one.words <= SHORT}
        return {
            "reply": dict.fromkeys(keys, 1.0),
            "reply_asked_for": dict.fromkeys(keys if self.query.asks_assistant else (), 1.0),
            "replied": self._total((match, match.replied & keys) for match in self._found),
            "opening": self._total((match, match.opening & keys) for match in self._found),
            "reply_to": self._beside(keys, (-1,), "said"),
            "answers": self._total((one, [key + 1 for key in one.asked & bare]) for one in self._found),
            "reply_similar": {key: self.similarity.of[key] for key in keys & self.similarity.of.keys()},
        }

    def _of_time(self, traits: list[Traits]) -> dict[str, Signal]:
        if not (period := self.query.period):
            return {}
        late = {one.key: period.days_after(date.fromordinal(one.day)) for one in traits if one.day != UNDATED}
        within = {key: 1.0 for key, days in late.items() if not days}
        return {
            "in_period": within,
            "on_day": within if period.first == period.last else {},
            "soon_after": {key: 1.0 for key, days in late.items() if 0 < days <= DAYS_AFTER},
        }


def rarity(count: float, among: int) -> float:
    return log(1 + (max(0, among - count) + 0.5) / (count + 0.5))


def age(one: Traits) -> tuple[float, int]:
    """Greater for what is newer."""
    return one.moment, one.key


def _greatest(values: Signal) -> list[int]:
    """The keys by their values; of two that tie, the newer first."""
    return sorted(sorted(values, reverse=True), key=values.__getitem__, reverse=True)


def _newest_holding_most(matches: Iterable[set[int]]) -> set[int]:
    """All the keys of each rare word; of each common one, the newest of those that have most of the others too."""
    ordered = sorted(matches, key=len)
    pool: set[int] = set().union(*(keys for keys in ordered if len(keys) <= MANY))
    common = [keys for keys in ordered if len(keys) > MANY]
    for first in range(min(len(common), 3)):
        keys = common[first]
        for other in common[first + 1 :]:
            if len(narrower := keys & other) < MANY:
                pool |= narrower
            else:
                keys = narrower
        pool.update(sorted(keys)[-MANY:])
    return pool
