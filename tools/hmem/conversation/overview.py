"""The answer to "what did you learn this week?": the facts, their counts, and the notes that changed."""

from dataclasses import dataclass
from datetime import datetime

from ..notes import graph, timeframes
from ..notes.operations import Notebook
from ..recall import listing
from ..store import catalog
from ..store.card import Card
from ..store.kinds import CONVERSATIONS


@dataclass(frozen=True)
class Recent:
    since: str
    facts: listing.Listing
    changed: list[Card]

    @property
    def other_changes(self) -> list[Card]:
        """The changed notes that no listed fact stands for, conversations aside. Empty if facts had to be left out."""
        if self.facts.total > len(self.facts.items):
            return []
        listed = {item.path for item in self.facts.items}
        notes = self.changed[: graph.MOST_LISTED]
        return [card for card in notes if card.path not in listed and card.kind not in CONVERSATIONS]

    def as_json(self) -> dict[str, object]:
        facts = self.facts
        return {
            "facts": [item._asdict() for item in facts.items],
            "counts": {"total": facts.total, "kinds": facts.kinds, "topics": facts.topics, "months": facts.months},
            "since": self.since,
            "notes": [graph.brief(card) for card in self.changed[: graph.MOST_LISTED]],
            "omitted": len(self.changed[graph.MOST_LISTED :]),
        }


def recent(notebook: Notebook, timeframe: str = "7d", topic: str = "", kind: str = "") -> Recent:
    """`topic` and `kind` narrow the facts. The changed notes are then left out."""
    unlimited = timeframe.strip().lower() == "all"
    start = timeframes.since("1971-01-01" if unlimited else timeframe)
    facts = listing.listed(notebook.store, notebook.viewer, None if unlimited else start, topic, kind)
    cards = [] if topic or kind else catalog.cards(notebook.store, notebook.viewer)
    dated = sorted(((datetime.fromisoformat(card.modified), card) for card in cards), reverse=True)
    changed = [card for modified, card in dated if modified >= start and card.status != "rejected"]
    return Recent(start.isoformat(timespec="seconds"), facts, changed)
