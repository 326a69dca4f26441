"""Filling the room in a prompt with the passages that a message calls for."""

from collections.abc import Callable, Iterator, Sequence

from ..store.kinds import Kind
from . import wording
from .hits import Found, Hit, Reader
from .ranking import Ranking
from .relevance import Relevance
from .speech import Mark, Voice
from .traits import CONVERSATION, EARLIER, ENDED

MOST_HITS, MOST_REPLIES = 14, 2
CHARACTERS = 2720
"""For all the lines. The fence around them takes the rest of 3,000."""
LONGEST_LINE, SHORTEST_CUT = 700, 60
LONGEST_TITLE = 40
LONGEST_WORDING = 300
"""A longer text is the same as another only word for word."""


def choose(rankings: Sequence[Ranking], count: int, is_held: Callable[[Hit], bool]) -> list[Hit]:
    """Each is one line, cut so that together they fit. The newest come first, and those that no longer hold last."""
    chosen: list[Found] = []
    readers = [Reader(ranking) for ranking in rankings]
    for one in _called_for(readers):
        if len(chosen) == min(count, MOST_HITS):
            break
        if one.hit.status in ENDED or is_held(one.hit):
            continue
        if one.is_reply and (one.hit.status == EARLIER or sum(other.is_reply for other in chosen) >= MOST_REPLIES):
            continue
        twins = [other for other in chosen if _repeats(one, other, readers[-1].terms)]
        chosen = [other for other in chosen if other not in twins] + [max([one, *twins], key=_authority)]
    # The hits share the room, and what a short one leaves goes to the longer.
    room, fitted = CHARACTERS, []
    for at, one in enumerate(sorted(map(Found.in_one_line, chosen), key=lambda one: _cost(one.hit))):
        size = min(LONGEST_LINE, room // (len(chosen) - at)) - (_cost(one.hit) - len(one.text))
        fitted.append(one._replace(hit=readers[-1].cut(one, max(size, SHORTEST_CUT))))
        room -= _cost(fitted[-1].hit)
    fitted.sort(key=lambda one: (one.hit.status != EARLIER, one.order), reverse=True)
    # Asked again, since the prompt may hold a hit as it was cut before.
    return [one.hit for one in fitted if not is_held(one.hit)]


def labels(hit: Hit) -> list[str]:
    """What goes before its text. A turn's text opens with who said it, and a note can be read by its title."""
    standing = {"approved": "approved", EARLIER: "earlier, since corrected or ended"}.get(hit.status, "")
    is_document = hit.kind in (Kind.DOCUMENT, Kind.BLOCK, Kind.SUMMARY)
    kind = f'note "{hit.title[:LONGEST_TITLE]}"' if is_document else "" if hit.kind == Kind.TRANSCRIPT else "saved"
    return [label for label in (hit.date, standing, kind) if label]


def _cost(hit: Hit) -> int:
    return len(f"- {' '.join(labels(hit))} | {hit.text}\n")


def _called_for(readers: Sequence[Reader]) -> Iterator[Found]:
    """What overrules a statement goes before it, so that the statement is never the last for which there is room."""
    seen = set()
    for reader in readers:
        scores = dict(reader.ranking.best)
        for key in Relevance(reader.ranking).called_for():
            if key not in seen:
                one = reader.read(key, scores.get(key, 0.0))
                overruling = [
                    other for other in (one.current, *_correction(reader, one)) if other and other not in seen
                ]
                seen.update([key, *overruling])
                yield from (reader.read(other, one.hit.score) for other in overruling)
                yield one


def _correction(reader: Reader, one: Found) -> list[int]:
    """The next message of a person, if it takes something back. It need have no word of the query."""
    following = reader.view.traits([one.key + 1, one.key + 2]).values() if one.kind == CONVERSATION else ()
    people = [other for other in following if other.voice == Voice.PERSON]
    return [other.key for other in people[:1] if other.marks & Mark.CORRECTS]


def _repeats(one: Found, other: Found, asked: frozenset[str]) -> bool:
    """The same words from two members of a group are two facts."""
    people = {found.speaker for found in (one, other) if not found.is_reply} - {"", "user"}
    if (people and one.speaker != other.speaker) or (one.hit.status == EARLIER) != (other.hit.status == EARLIER):
        return False
    lesser, greater = (found.text for found in sorted((one, other), key=_authority))
    is_short = max(len(lesser), len(greater)) <= LONGEST_WORDING
    return lesser == greater or (is_short and wording.repeats(lesser, greater, asked))


def _authority(one: Found) -> tuple[object, ...]:
    """Greater for the wording that takes the place."""
    return not one.is_reply, one.hit.status == "approved", one.hit.date, one.kind != CONVERSATION, one.order
