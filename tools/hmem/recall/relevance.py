"""Which of a ranking's best passages may enter a prompt that did not ask for them."""

import heapq
from collections import Counter
from collections.abc import Iterator
from functools import cache

from ..text.words import is_unspaced
from . import terms, wording
from .query import FAINT
from .ranking import MANY, SHORT, Match, Ranking, age
from .speech import Mark, Voice
from .view import Traits

FACT_PLACES, RULE_PLACES, NOTE_PLACES = 4, 3, 2
CONSIDERED, WITH_ANY_WORD = 40, 14
"""Of the best passages. Once one turn clears the floor, the very best need only have a word of the message."""
NEEDED_IN_NOTE, NEEDED, NEEDED_WITH_IT = 0.5, 0.3, 0.2
"""The share of one sentence of the message that must be in a note, in a turn, and in the turns that come with that."""
ABSENT = 1.5
"""A word that the store lacks counts so many times against a turn: the message may be on another subject."""
ASKED, BESIDE, REPLIED = 0.8, 0.4, 0.8
"""What a word is worth that was not told: in a question, in the turn before or after, and in a reply's opening."""
IN_TITLE, DISTINCTIVE, SEVERAL, PART_OF_NAME = 1.5, 1.6, 1.3, 0.8
"""And in a note: in its title, as a name or code, beside another, and without the rest of a longer name."""
COMMON = 3.0
"""A word of less rarity, which is in about one passage of twenty, proves nothing on its own."""
RULE_OCCASION, RULE_SHARE = 0.6, 0.2
"""A rule is called for by this share of the words that say when it applies, or by holding this share of the message."""
ON_SUBJECT = 0.3
"""Both are multiplied by this when other turns show that the message is on a known subject."""
SAME_SUBJECT, CHANGED_SUBJECT = 0.7, 0.3
"""The share of a statement's matching words that a later one must have to be about the same thing.
Less will do if it speaks of a change."""
LEADING, MOST_CHANGES = 2, 2
"""So many of the best statements bring along what was later said on their subject."""
MEANING_FROM, MEANING_WORTH = 0.4, 2.0
"""With a model, a cosine above this adds to the share."""
MEANING_KEPT, MEANING_PREFERRED = 0.3, 0.2
"""This cosine calls for a fact or a rule. Less will do for a fact or a preference when the message asks what to do."""


class Relevance:
    def __init__(self, ranking: Ranking) -> None:
        self.ranking, self.query, self.matches = ranking, ranking.query, ranking.matches
        self.ranked = [ranking.traits[key] for key, _ in ranking.best]
        self.cosines = ranking.similarity.cosines
        self.telling = [match for match in self.matches if match.term.weight > FAINT]
        self.sentences = [
            [match for match in self.matches if match.term.text in some] for some in self.query.telling_sentences
        ]
        least = MEANING_PREFERRED if self.query.advice else MEANING_KEPT
        facts = (one.key for one in self.ranked if one.voice == Voice.NOTE and one.marks & Mark.KEPT)
        close = (key for key in facts if self.cosines.get(key, 0.0) >= least)
        self.close = heapq.nlargest(RULE_PLACES, close, self.cosines.__getitem__)
        """The facts that are called for by their meaning."""
        self.share = cache(self._share)

    def called_for(self) -> Iterator[int]:
        """Keys, in the order in which they get a place. One may come twice."""
        of_notes = [one for one in self.ranked if one.voice == Voice.NOTE]
        facts = [one for one in of_notes if one.marks & Mark.KEPT and self._calls_for_fact(one)]
        notes = [one for one in of_notes if self.share(one) >= NEEDED_IN_NOTE]
        turns = self._turns()
        stated = (one for one in self.ranked if one.voice == Voice.PERSON and one.marks & Mark.KEPT)
        rules = {one.key: self._call_for_rule(one, is_on_subject=bool(turns)) for one in stated}
        relevant = {*facts, *notes, *turns}
        ordered = [one for one in self.ranked if one in relevant]
        leading = [one for one in ordered if one.voice != Voice.REPLY][:LEADING]
        for one in leading:
            yield from (one.key, *self._later(one), *self._going_on(one))
        yield from self._latest_value(leading[0]) if leading else ()
        yield from (one.key for one in (*facts[:FACT_PLACES], *notes[:NOTE_PLACES]))
        yield from heapq.nlargest(RULE_PLACES, filter(rules.__getitem__, rules), rules.__getitem__)
        yield from (one.key for one in ordered)

    def _turns(self) -> list[Traits]:
        turns = [one for one in self.ranked[:CONSIDERED] if one.voice != Voice.NOTE and not self.ranking.is_repeat(one)]
        if not any(self.share(one) >= NEEDED for one in turns):
            return []
        worded = {one for one in turns[:WITH_ANY_WORD] if any(one.key in match.said for match in self.telling)}
        return [one for one in turns if one in worded or self.share(one) >= NEEDED_WITH_IT]

    def _calls_for_fact(self, one: Traits) -> bool:
        """A cue or its subject is named. One that has no cues goes by any of its words that is not common."""
        held = [match for match in self.matches if one.key in match.kept]
        if one.key in self.close or (not one.cues and any(map(_is_rare, held))):
            return True
        return any(_named_share(cue.split(), held) == 1 for cue in one.cues.splitlines())

    def _call_for_rule(self, one: Traits, *, is_on_subject: bool) -> float:
        """How strongly the message calls for it; 0 if it does not."""
        held = [match for match in self.telling if one.key in match.kept]
        occasions = ([word for word in cue.split() if word not in terms.VAGUE] for cue in one.cues.splitlines())
        occasion = max((_named_share(words, held) for words in occasions), default=0.0)
        rarity = sum(match.rarity for match in held) if occasion or not one.cues else 0.0
        share = rarity / sum(match.rarity for match in self.matches) if rarity else 0.0
        cosine = self.cosines.get(one.key, 0.0)
        ease = ON_SUBJECT if is_on_subject and (self.query.advice or one.cues) else 1.0
        by_words = occasion >= ease * RULE_OCCASION or (share >= ease * RULE_SHARE and rarity >= ease * COMMON)
        by_meaning = cosine >= (MEANING_PREFERRED if self.query.advice and not one.cues else MEANING_KEPT)
        return occasion + share + cosine if by_words or by_meaning else 0.0

    def _share(self, one: Traits) -> float:
        share = max((self._share_of(one, wanted) for wanted in self.sentences), default=0.0)
        return share + MEANING_WORTH * max(0.0, self.cosines.get(one.key, 0.0) - MEANING_FROM)

    def _share_of(self, one: Traits, wanted: list[Match]) -> float:
        is_note = one.voice == Voice.NOTE
        wanted = wanted if is_note else [match for match in wanted if match.term.topical]
        worth_of = self._worth_in_note if is_note else _worth_in_turn
        held = [(match, worth) for match in wanted if (worth := worth_of(match, one))]
        telling = [match for match, worth in held if match.term.weight > FAINT and worth > BESIDE]
        if not telling or (len(telling) == 1 and not self._suffices(telling[0], one, wanted)):
            return 0.0
        absent = 1.0 if is_note else ABSENT
        whole = sum(match.rarity * (1.0 if match.is_found else absent * match.term.demand) for match in wanted)
        several = SEVERAL if is_note and len(telling) > 1 else 1.0
        return several * sum(match.rarity * worth for match, worth in held) / whole

    def _suffices(self, only: Match, one: Traits, wanted: list[Match]) -> bool:
        """Talk has every plain word somewhere. There, one is enough as a name, or as all that a question asks about."""
        if one.voice == Voice.NOTE:
            return _is_rare(only) or len(only.noted) <= 3
        if only.term.distinctive or one.name in self.query.speakers:
            return True
        # Without spaces there is no telling how many of a question's pairs of characters are words.
        is_all = sum(match.term.weight > FAINT for match in wanted) == 1 or (
            is_unspaced(only.term.text) and _is_rare(only)
        )
        return self.query.asks and one.key in only.told and is_all

    def _worth_in_note(self, match: Match, one: Traits) -> float:
        if one.key not in match.noted:
            return 0.0
        fellows = [other for other in self.matches if other.term.text in match.term.fellows]
        if fellows and not any(one.key in other.noted for other in fellows):
            return PART_OF_NAME
        return (IN_TITLE if one.key in match.title else 1.0) * (DISTINCTIVE if match.term.distinctive else 1.0)

    def _later(self, earlier: Traits) -> list[int]:
        """What was stated since: the latest word on its subject, and changes to that."""
        subject = [match for match in self.telling if earlier.key in match.own]
        whole = sum(match.rarity for match in subject)
        # A long question tells things in passing.
        since = [
            one for one in self.ranked if age(one) > age(earlier) and (one.marks & Mark.TELLS or one.words > SHORT)
        ]
        same = [one for one in since if sum(m.rarity for m in subject if one.key in m.own) >= SAME_SUBJECT * whole > 0]
        changes = [
            one
            for one in since
            if sum(m.rarity for m in subject if one.key in m.changed) >= CHANGED_SUBJECT * whole > 0
        ]
        return [one.key for one in (*heapq.nlargest(1, same, age), *changes[:MOST_CHANGES])]

    def _latest_value(self, earlier: Traits) -> list[int]:
        """The last number that was told of its subject, though in other words, and however many rank above that."""
        subject = [match.told for match in self.telling if earlier.key in match.own]
        if self.query.advice or len(subject) < 2 or not earlier.marks & Mark.NUMBER:
            return []
        held = Counter(key for keys in subject for key in keys)
        alike = sorted(key for key, count in held.items() if count >= max(2, len(subject) / 2))
        since = (one for one in self.ranking.view.traits(alike[-MANY:]).values() if age(one) > age(earlier))
        return [one.key for one in heapq.nlargest(1, (one for one in since if one.marks & Mark.NUMBER), age)]

    def _going_on(self, one: Traits) -> list[int]:
        """The next thing that a person said, if it is about the same: a thing is named, and then described."""

        def words(key: int) -> set[str]:
            return {word for word in wording.stems(self.ranking.view.text(key)) - terms.VAGUE if len(word) > 1}

        people = (other.key for other in self.ranked[:WITH_ANY_WORD] if other.voice == one.voice == Voice.PERSON)
        return [key for key in people if key - one.key in (1, 2) and len(words(key) & words(one.key)) > 1]


def _worth_in_turn(match: Match, one: Traits) -> float:
    key = one.key
    if one.voice == Voice.REPLY:
        if key in match.opening or key - 1 in match.asked:
            return REPLIED
        return BESIDE if key in match.replied or key - 1 in match.said else 0.0
    if key in match.said:
        return 1.0 if key in match.told else ASKED
    if one.words <= SHORT and (key - 1 in match.prompted or key - 1 in match.asked):
        return ASKED
    return BESIDE if key + 1 in match.replied else 0.0


def _named_share(words: list[str], held: list[Match]) -> float:
    return sum(any(match.term.meets(word) for match in held) for word in words) / len(words) if words else 0.0


def _is_rare(match: Match) -> bool:
    return match.term.weight > FAINT and match.rarity >= COMMON * match.term.weight
