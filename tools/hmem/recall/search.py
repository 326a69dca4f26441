"""Search, and the stricter search whose hits go into a prompt unasked."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

from ..store import catalog
from ..store.credentials import Credentials
from ..store.folder import Store
from ..store.scope import Viewer
from . import passages, terms


@dataclass(frozen=True)
class Hit:
    id: str
    title: str
    text: str
    score: float
    path: str
    tier: str
    status: str
    source: str
    date: str
    explicit: bool

    def as_json(self) -> dict[str, Any]:
        return asdict(self)


def search(store: Store, viewer: Viewer, query: str, k: int = 10) -> list[Hit]:
    wanted = {term for term in terms.of(query) if len(term) > 3 or not term.isascii()}
    mask = Credentials(store.home).mask
    hits = []
    for card in catalog.cards(store, viewer):
        note = store.read(card.path)
        for passage in passages.split(note) if card.status != "rejected" else ():
            if shared := wanted.intersection(terms.of(f"{card.title} {passage.text}")):
                text = mask(f"{passage.speaker}: {passage.text}" if passage.speaker else passage.text)
                date = (passage.time or note.get("created", card.modified))[:10]
                facts = (card.tier, card.status, note.get("source"), date, note.get("priority") == "explicit")
                hits.append(
                    Hit(passage.turn or card.id, card.title, text, len(shared) / len(wanted), card.path, *facts)
                )
    return sorted(hits, key=lambda hit: -hit.score)[:k]


def prefetch(
    store: Store, viewer: Viewer, query: str, k: int = 5, *, skip: Callable[[Hit], bool] | None = None
) -> list[Hit]:
    hits = [hit for hit in search(store, viewer, query, 10 * k) if hit.score >= 0.4]
    return [hit for hit in hits if hit.status != "pending" and hit.tier != "system" and not (skip and skip(hit))][:k]
