"""The answer to "what did you learn this week?": the facts, their counts, and the notes that changed."""

from typing import Any

from ..notes import timeframes
from ..notes.operations import Notebook
from ..recall import listing

ALL = "all"
_BEGINNING = "1971-01-01"


def recent(notebook: Notebook, timeframe: str = "7d", topic: str = "", kind: str = "") -> dict[str, Any]:
    """`topic` and `kind` narrow the facts. The changed notes are then left out."""
    unlimited = timeframe.strip().lower() == ALL
    found = listing.listed(
        notebook.store, notebook.viewer, None if unlimited else timeframes.since(timeframe), topic, kind
    )
    counts = {"total": found.total, "kinds": found.kinds, "topics": found.topics, "months": found.months}
    changed = notebook.recent(_BEGINNING if unlimited else timeframe)
    changed |= {"notes": [], "omitted": 0} if topic or kind else {}
    return {"facts": [item._asdict() for item in found.items], "counts": counts} | changed
