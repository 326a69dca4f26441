"""What a user's message calls for: a movable entry that should stay a while, or a moved one that should be recalled."""

from dataclasses import replace

from ...base import clock
from ...hermes import memory_files, program
from ...recall import search, wording
from ...recall.hits import Hit
from ...store import facts, moved
from ...store.folder import Store
from ...store.scope import Viewer
from ...store.verdicts import MOVE

MOST_CALLED = 3
"""A message that fits more entries than this is about none of them in particular."""


def note_use(store: Store, message: str) -> None:
    """An entry that the user has just spoken of is the last to leave the prompt. Hold the store's lock."""
    words, scores = wording.stems(message), {}
    for file in memory_files.read_both(store.home).values():
        for fact in (facts.of(store.home, entry) for entry in file.entries):
            if fact.action == MOVE:
                is_cued = any(stems and stems <= words for stems in map(wording.stems, fact.cues))
                scores[fact.text] = len(words & wording.stems(fact.text)) + (2 if is_cued else 0)
    best = [text for text, score in scores.items() if score >= 2 and score == max(scores.values())]
    for text in best if len(best) <= MOST_CALLED else ():
        used = clock.now().isoformat(timespec="microseconds")
        facts.save(store.home, replace(facts.of(store.home, text), used=used))


def recalled(store: Store, message: str) -> list[Hit]:
    """For a home where another provider, or none, does the recalling. They pass Hermes's filter as entries do."""
    if not (store.folder / moved.FOLDER).is_dir():
        return []
    hits = search.prefetch(store, Viewer(), message, skip=lambda hit: not hit.path.startswith(f"{moved.FOLDER}/"))
    answers = program.blocked(store.home, [hit.text for hit in hits]) or [None] * len(hits)
    return [hit for hit, why in zip(hits, answers, strict=True) if not why]
