"""Deciding on many candidates at once. Each is a change of its own, so that one refusal holds up no other."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ..base.errors import Refused
from ..store.folder import Store
from ..store.scope import Viewer
from . import review


@dataclass
class Decided:
    decisions: list[dict[str, Any]] = field(default_factory=list)
    refused: list[dict[str, str]] = field(default_factory=list)
    """Each with its `id` and the `reason`."""


def from_source(store: Store, viewer: Viewer, source: str) -> list[str]:
    """The ids that wait from a source. `sync` stands for every `sync: PATH`."""
    waiting = review.pending(store, viewer)
    sources = {note.id: note.get("source", "written by hand").casefold() for note in waiting}
    wanted = source.strip().casefold()
    if ids := [name for name, given in sources.items() if wanted in (given, given.partition(":")[0])]:
        return ids
    known = ", ".join(dict.fromkeys(given.partition(":")[0] for given in sources.values()))
    raise Refused(f"Nothing waits from {source!r}." + (f" The sources are: {known}." if known else ""))


def decide(store: Store, viewer: Viewer, shown: Mapping[str, str | None], *, approve: bool, by: str) -> Decided:
    """`shown` holds each id, with its digest if the reviewer has seen one. A single refusal is raised."""
    done = Decided()
    for name, digest in shown.items():
        try:
            if approve:
                done.decisions.append(review.approve(store, viewer, name, by=by, shown=digest))
            else:
                done.decisions.append(review.reject(store, viewer, name, by=by))
        except Refused as error:
            if len(shown) == 1:
                raise
            done.refused.append({"id": name, "reason": str(error)})
    return done
