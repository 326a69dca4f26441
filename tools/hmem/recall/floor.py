"""Whether a passage is relevant enough to enter a prompt that did not ask for it."""

from .index import PLACE_BITS
from .ranking import Match, Ranking

COVERAGE = 0.42
"""The share of a sentence of the message, weighed by the rarity of its words, that a passage must hold."""


def clears(ranking: Ranking, key: int) -> bool:
    if key in ranking.similarity.certain:
        return True
    sentences = ranking.query.sentences
    # One word of a longer message is too little to go on.
    chosen = [words for words in sentences if len(words) > 1] or sentences
    return any(_coverage(ranking, key, words) >= COVERAGE for words in chosen)


def _coverage(ranking: Ranking, key: int, words: set[str]) -> float:
    is_turn = key >> PLACE_BITS not in ranking.standings
    matches = [match for match in ranking.matches if match.term.text in words and (match.term.topical or not is_turn)]
    wanted = sum(match.rarity * (1.0 if match.keys else match.term.demand) for match in matches)
    held = sum(match.rarity * _share(ranking, match, key, is_turn) for match in matches)
    return held / wanted if wanted else 0.0


def _share(ranking: Ranking, match: Match, key: int, is_turn: bool) -> float:
    if key in match.keys or (is_turn and key - 1 in match.leads):
        return 1.0
    return ranking.related_worth if key in match.related else 0.0
