"""What joins the user's message: the stored text that it calls for."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..recall import search, selection
from ..recall.hits import Hit
from ..store.folder import Store
from ..store.scope import Viewer
from . import fence

RECALL_LIMIT = 3000
LONGEST_NAME = 40


class Recalled(NamedTuple):
    text: str
    hits: Sequence[Hit]
    """Those that are in the text."""


def recall(
    store: Store, viewer: Viewer, message: str, is_held: Callable[[Hit], bool], before: Sequence[str] = ()
) -> Recalled:
    """`is_held` says whether the model has a hit before it already. `before` has the texts of the last turns."""
    hits = search.prefetch(store, viewer, message, skip=is_held, before=before)
    asker = f"{viewer.speaker[:LONGEST_NAME]} is writing now. " if viewer.speaker else ""
    text = fence.wrap(map(quoted, hits), RECALL_LIMIT, asker + ("Newest first." if len(hits) > 1 else ""))
    return Recalled(text, [hit for hit in hits if quoted(hit) in text])


def quoted(hit: Hit) -> str:
    return fence.item(selection.labels(hit), hit.text)
