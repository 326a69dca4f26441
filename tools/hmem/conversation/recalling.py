"""What joins the user's message: the stored text that it calls for."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..recall import search, typed
from ..recall.hits import Hit
from ..recall.traits import EARLIER
from ..store.folder import Store
from ..store.kinds import CONVERSATIONS, Kind
from ..store.scope import Viewer
from . import fence

RECALL_LIMIT = 3000


class Recalled(NamedTuple):
    text: str
    hits: Sequence[Hit]


def recall(store: Store, viewer: Viewer, message: str, is_held: Callable[[Hit], bool]) -> Recalled:
    """`is_held` says whether the model has a hit before it already."""
    asked = typed.own_words(message)
    hits = search.prefetch(store, viewer, asked, skip=lambda hit: is_held(hit) or is_search_only(store, hit))
    return Recalled(fence.wrap(map(quoted, hits), RECALL_LIMIT, "The newest come first." * (len(hits) > 1)), hits)


def is_search_only(store: Store, hit: Hit) -> bool:
    """A summary's sentences are in its transcript too."""
    return hit.kind == Kind.SUMMARY and store.settings.capture_turns


def quoted(hit: Hit) -> str:
    said = hit.kind in CONVERSATIONS
    standing = "approved" if hit.status == "approved" else "unverified" if said else "unreviewed"
    if hit.status == EARLIER:
        standing = "earlier, since corrected or ended;"
    return fence.item([hit.date, f"{standing} {hit.tier}", f"source: {hit.source or hit.title}", hit.path], hit.text)
