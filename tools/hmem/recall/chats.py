"""Ranking the exchanges of chats with an assistant, and judging which are relevant enough for a prompt."""

import heapq
from collections.abc import Iterator
from datetime import date
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from .exchanges import Cue
from .query import FAINT, Detail, Query, Term
from .rarity import SMALL_STORE, newest_holding_most, rarity
from .tables import UNDATED
from .view import Traits, View


class Weights(NamedTuple):
    """What each signal adds to a message's score. Words count by their rarity, as in BM25."""

    said: float
    """For the user's message: the query's words in it."""
    told: float
    """Those of them that it states, rather than asks about."""
    answered: float
    """Those that only the reply has."""
    length: float
    lasting: float
    """It states a preference or a rule, and the query asks for advice."""
    number: float
    """It has a number, and the query asks for one."""
    reply: float
    """For the reply: being one."""
    reply_asked_for: float
    """The query asks what the assistant said."""
    reply_said: float
    reply_opening: float
    similar: float
    """From the embedding model, in standard deviations."""
    reply_similar: float


# Fitted by `python -m bench.recall_fit`, without a model and with one.
LEXICAL = Weights(
    said=3.55, told=1.1, answered=0.9, length=-1.05, lasting=3.8, number=0.35,
    reply=-1.5, reply_asked_for=0.7, reply_said=1.35, reply_opening=1.9, similar=0.0, reply_similar=0.0,
)  # fmt: skip
SEMANTIC = Weights(
    said=2.6, told=0.9, answered=0.7, length=-0.8, lasting=3.7, number=0.3,
    reply=-1.5, reply_asked_for=0.7, reply_said=1.15, reply_opening=1.8, similar=0.7, reply_similar=0.2,
)  # fmt: skip
STRETCH = 1.35
"""It puts a statement a little below a note with as many of the query's words, and above a note with fewer."""
NO_ECHO = 2.0
"""For the reply to a bare question, which has no statement of the user's to repeat."""
SHORT_QUESTION = 8
"""Words that say something."""
IN_PERIOD = 2.0
SEEDS = 30
UNPROMPTED = 0.3
"""What a word in a reply counts for, beside one of the user's, in finding candidates and in its rarity."""
NEEDED, NEEDED_WITH_IT = 0.33, 0.2
"""The share of the query that the best message must hold, and the share for those that come with it."""
ASKED, BESIDE, REPLIED = 0.8, 0.4, 0.8
"""What a word is worth that was not told: in a question, in the other half of the exchange, and in the reply itself."""
SAME_SUBJECT, CHANGED_SUBJECT = 0.8, 0.3
"""The share of an earlier statement's matching words that a later one must have to be about the same thing.
Less will do if it speaks of a change."""
MOST_CHANGES = 2
MEANING_FROM, MEANING_WORTH, LEAST_MEANING = 0.3, 2.0, -0.05
"""With a model, a cosine this far above the store's mean adds to the share, and a lower one takes a little from it."""


class Found(NamedTuple):
    """The exchanges in which one term stands."""

    term: Term
    said: set[int]
    told: set[int]
    replied: set[int]
    opening: set[int]
    rarity: float


class Chats:
    """A user's message goes by its exchange's key, and a reply by that of its own first passage."""

    def __init__(self, view: View, query: Query) -> None:
        self.view, self.query = view, query
        self.found = [self._find(term) for term in query.terms] if view.exchanges else []
        self.traits: dict[int, Traits] = {}
        self.replies: dict[int, int] = {}
        """The key of each reply's exchange."""
        self._similar: dict[int, float] = {}
        self._closest: dict[int, float] = {}
        self._repeats: set[int] = set()
        self._scale = 1.0

    def _find(self, term: Term) -> Found:
        told, asked, opening, rest = self.view.exchanges_with(term.text)
        said, replied = told | asked, opening | rest
        # Asking about something again and again must not make its words common.
        # What the assistant brings up unasked is everyday language.
        count = len(told) + (len(said) - len(told)) ** 0.5 + UNPROMPTED * len(replied - said)
        weight = term.weight * rarity(count, self.view.exchanges + SMALL_STORE)
        return Found(term, said, told, replied, opening, weight)

    def gather(self, count: int, scale: float, similar: dict[int, float], closest: dict[int, float]) -> None:
        """Put forward the exchanges that are worth scoring. The model's figures are by passage."""
        if not self.view.exchanges:
            return
        self._scale = scale
        pool = newest_holding_most(keys for found in self.found for keys in (found.said, found.replied))
        said = [(found.said & pool, found.rarity) for found in self.found]
        replied = [(found.replied & pool, found.rarity * UNPROMPTED) for found in self.found]
        seeds = _best(said + replied, max(SEEDS, 3 * count))
        # Statements are put forward apart too, so that questions cannot crowd them out.
        seeds += _best([(found.told & pool, found.rarity) for found in self.found], count)
        if self.query.advice:
            seeds += self.view.lasting(pool)
        if period := self.query.period:
            seeds += self.view.exchanges_of(list(self.view.conversations_in(period))[:3], 3 * count)
        messages = self.view.messages_of(similar) if similar else {}
        for figures, kept in ((similar, self._similar), (closest, self._closest)):
            for passage in sorted(figures.keys() & messages.keys(), key=figures.__getitem__):
                kept[messages[passage][1]] = figures[passage]
        seeds += (messages[passage][0] for passage in closest if passage in messages)
        self.traits = self._without_repeats(self.view.exchange_traits(seeds))
        self.replies = {one.reply: key for key, one in self.traits.items() if one.reply < one.end}

    def _without_repeats(self, traits: list[Traits]) -> dict[int, Traits]:
        """Of the times that this very question was asked, only the latest is kept, for its reply."""
        asking = (one for one in traits if one.words and not one.cues & _TELLS)
        repeats = [one for one in asking if sum(one.key in found.said for found in self.found) >= one.words]
        self._repeats = {one.key for one in repeats}
        dropped = {one.key for one in sorted(repeats, key=_age)[:-1]}
        return {one.key: one for one in traits if one.key not in dropped}

    def scores(self, weights: Weights) -> dict[int, float]:
        """Linear in the weights, which is how they are fitted."""
        if not self.traits:
            return {}
        said, reply = dict.fromkeys(self.traits, 0.0), dict.fromkeys(self.traits, 0.0)
        keys = set(self.traits)
        # "Noted." is no hit for the statement that it follows.
        replying_to = {self.replies.get(key) for key in self._closest} | (keys if self.query.period else set())
        for found in self.found:
            value, worded, replied = found.rarity * self._scale, found.said & keys, found.replied & keys
            replying_to |= replied | worded - found.told
            for scores, holders, weight in (
                (said, worded, weights.said),
                (said, found.told & keys, weights.told),
                (said, replied - found.said, weights.answered),
                (reply, replied | worded, weights.reply_said),
                (reply, found.opening & keys, weights.reply_opening),
            ):
                worth = weight * value
                for key in holders:
                    scores[key] += worth
        lasting = weights.lasting * self.query.advice
        number = weights.number * bool(self.query.wants & (Detail.NUMBER | Detail.TIME))
        replying = weights.reply + weights.reply_asked_for * self.query.asks_assistant
        total = {}
        for key, reply_key, end, *_, length, cues, _ in self.traits.values():
            if key < reply_key and (key not in self._repeats or reply_key == end):
                style = weights.length * length + lasting * bool(cues & _LASTING) + number * bool(cues & _NUMBER)
                total[key] = said[key] + style + weights.similar * self._similar.get(key, 0.0)
            if reply_key < end and key in replying_to:
                total[reply_key] = reply[key] + replying + weights.reply_similar * self._similar.get(reply_key, 0.0)
        return total

    def ranked(self, weights: Weights) -> dict[int, float]:
        scores = {key: STRETCH * score for key, score in self.scores(weights).items()}
        for key in scores.keys() & self.replies.keys():
            scores[key] += NO_ECHO * _is_bare_question(self.traits[self.replies[key]])
        if period := self.query.period:
            for key in scores:
                day = self.traits[self.replies.get(key, key)].day
                scores[key] += IN_PERIOD * (day != UNDATED and not period.days_after(date.fromordinal(day)))
        return scores

    def holds(self, key: int) -> bool:
        return key in self.traits or key in self.replies

    def told_in(self, key: int) -> set[str] | None:
        """The query's words in a message that states them all, and asks about none."""
        held = [found for found in self.found if key in found.said]
        return {found.term.text for found in held} if all(key in found.told for found in held) else None

    def clears(self, key: int) -> bool:
        """Whether the message may enter a prompt that did not ask for it."""
        return self._has_answer and key not in self._repeats and self._share(key) >= NEEDED_WITH_IT

    @cached_property
    def _has_answer(self) -> bool:
        """The best are tried first, as one of them usually settles it."""
        scores = self.scores(LEXICAL)
        return any(self._share(key) >= NEEDED for key in sorted(scores, key=scores.__getitem__, reverse=True))

    def _share(self, key: int) -> float:
        chosen = self.query.telling_sentences
        share = max((self._share_of(key, words) for words in chosen), default=0.0)
        if not (chosen and self._similar):
            return share
        return share + max(LEAST_MEANING, MEANING_WORTH * (self._closest.get(key, 0.0) - MEANING_FROM))

    def _share_of(self, key: int, words: set[str]) -> float:
        wanted = [found for found in self.found if found.term.text in words]
        held = [(found, worth) for found in wanted if (worth := self._worth(found, key))]
        telling = [found for found, worth in held if found.term.weight > FAINT and worth > BESIDE]
        # Talk has every plain word somewhere. One is enough if it is a name, or all that a question asks about.
        lone = len(telling) == 1 and (telling[0].term.distinctive or self._is_all_asked(telling[0], wanted, key))
        if len(telling) < 2 and not lone:
            return 0.0
        whole = sum(found.rarity * (1.0 if found.said or found.replied else found.term.demand) for found in wanted)
        return sum(found.rarity * worth for found, worth in held) / whole if whole else 0.0

    def _is_all_asked(self, only: Found, wanted: list[Found], key: int) -> bool:
        return self.query.asks and key in only.told and sum(found.term.weight > FAINT for found in wanted) == 1

    def _worth(self, found: Found, key: int) -> float:
        if (exchange := self.replies.get(key)) is not None:
            answers = exchange in found.said and not self.traits[exchange].cues & _TELLS
            if answers or exchange in found.opening:
                return REPLIED
            return BESIDE * (exchange in found.replied or exchange in found.said)
        if key in found.said:
            return 1.0 if key in found.told else ASKED
        return BESIDE * (key in found.replied)

    def later(self, key: int) -> Iterator[int]:
        """What the user has said since this message: changes to its subject, and the latest word on it."""
        if key in self.replies or not (earlier := self.traits.get(key)):
            return
        subject = [found for found in self.found if key in found.said]
        whole = sum(found.rarity for found in subject)
        since = [one for one in self.traits.values() if _age(one) > _age(earlier) and not _is_bare_question(one)]
        changes = {
            one: sum(found.rarity for found in subject if one.key in found.said and found.term.start in one.changed)
            for one in since
        }
        changing = [one for one in since if changes[one] >= CHANGED_SUBJECT * whole > 0]
        yield from (one.key for one in heapq.nlargest(MOST_CHANGES, changing, lambda one: (changes[one], _age(one))))
        held = {one: sum(found.rarity for found in subject if one.key in found.told) for one in since}
        if restating := [one for one in since if held[one] >= SAME_SUBJECT * whole > 0]:
            yield max(restating, key=_age).key

    def correction(self, key: int) -> Iterator[int]:
        """The user's next message, if it takes something back. It need have no word of the query."""
        if earlier := self.traits.get(self.replies.get(key, key)):
            for following in self.view.exchange_traits([earlier.end]):
                if following.cues & Cue.CORRECTS:
                    self.traits[following.key] = following
                    yield following.key

    def span(self, key: int) -> tuple[int, int]:
        """The keys of the message's first and last passage."""
        if (exchange := self.replies.get(key)) is not None:
            return key, self.traits[exchange].end - 1
        return key, self.traits[key].reply - 1


def _is_bare_question(exchange: Traits) -> bool:
    """A long question tells things in passing."""
    return not exchange.cues & _TELLS and exchange.words <= SHORT_QUESTION


def _best(parts: list[tuple[set[int], float]], count: int) -> list[int]:
    """The keys with the greatest sums; of two that tie, the newer."""
    sums: dict[int, float] = {}
    for keys, value in parts:
        for key in keys:
            sums[key] = sums.get(key, 0.0) + value
    return sorted(sorted(sums, reverse=True), key=sums.__getitem__, reverse=True)[:count]


_age = attrgetter("moment", "key")
_TELLS, _NUMBER, _LASTING = Cue.TELLS.value, Cue.NUMBER.value, Cue.LASTING.value
