"""Whether a passage is relevant enough to enter a prompt that did not ask for it."""

from .query import FAINT
from .ranking import Match, Ranking
from .tables import PLACE_BITS

NEEDED = 0.5
"""The share of one sentence of the message, by the rarity of its words, that a passage must hold."""
IN_TITLE, DISTINCTIVE, SEVERAL = 1.5, 1.6, 1.3
"""What the share is multiplied by: for a word of the title, for a name or code, and for two words or more."""
PART_OF_NAME = 0.8
"""What one word of a longer name is worth without the rest."""
MEANING_FROM, MEANING_WORTH = 0.3, 2.5
"""With a model, a cosine this far above the store's mean begins to add to the share."""
COMMON = 3.0
"""A word of less rarity, which is in about one passage of twenty, proves nothing on its own."""


def clears(ranking: Ranking, key: int) -> bool:
    if ranking.chats.holds(key):
        return ranking.chats.clears(key)
    chosen = ranking.query.telling_sentences
    share = max((_share(ranking, key, words) for words in chosen), default=0.0)
    meaning = max(0.0, ranking.similarity.closest.get(key, 0.0) - MEANING_FROM) if chosen else 0.0
    return share + MEANING_WORTH * meaning >= NEEDED


def _share(ranking: Ranking, key: int, words: set[str]) -> float:
    is_turn = key >> PLACE_BITS not in ranking.standings
    matches = [match for match in ranking.matches if match.term.text in words and (match.term.topical or not is_turn)]
    held = [(match, worth) for match in matches if (worth := _worth(ranking, match, key, is_turn))]
    telling = [match for match, worth in held if match.term.weight > FAINT and worth >= ranking.related_worth]
    if not telling or (len(telling) == 1 and not _suffices(ranking, telling[0], is_turn)):
        return 0.0
    wanted = sum(match.rarity * (1.0 if match.keys else match.term.demand) for match in matches)
    several = SEVERAL if sum(key in match.keys for match in telling) > 1 else 1.0
    return several * sum(match.rarity * worth for match, worth in held) / wanted if wanted else 0.0


def _suffices(ranking: Ranking, only: Match, is_turn: bool) -> bool:
    """Talk has every plain word somewhere, so one is enough only in a note, or with the speaker named."""
    if is_turn and not (only.term.distinctive or ranking.query.speakers):
        return False
    return only.rarity >= COMMON * only.term.weight or len(only.keys) <= 3


def _worth(ranking: Ranking, match: Match, key: int, is_turn: bool) -> float:
    if key in match.keys or (is_turn and key - 1 in match.leads):
        fellows = [other for other in ranking.matches if other.term.text in match.term.fellows]
        if fellows and not any(key in other.keys for other in fellows):
            return PART_OF_NAME
        titled = not is_turn and key in match.leads
        return (IN_TITLE if titled else 1.0) * (DISTINCTIVE if match.term.distinctive else 1.0)
    return ranking.related_worth if key in match.related else 0.0
