"""What is odd about the folder of notes, as `hmem status` names it."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from . import catalog, database, scan
from .card import DUPLICATE, Card
from .folder import PassedOver, Store
from .scope import Viewer

MOST_NAMED = 5


@dataclass(frozen=True)
class Oddities:
    problems: list[str]
    """Text that is out of use until the user acts."""
    warnings: list[str]


def survey(store: Store, viewer: Viewer, cards: Sequence[Card] | None = None) -> Oddities:
    """For the owner. `cards` are those of every scope, if the caller has them at hand."""
    cards = catalog.cards(store, None) if cards is None else cards
    scopes = viewer.scopes
    own = [card for card in cards if card.scope in scopes]
    problems = [card.problem for card in cards if not card.scope]
    problems += [
        f"{card.path} repeats the label or id of another block, or is an old or conflicting copy of one, so it is "
        "not used. Capture what you want to keep from it, then delete it."
        for card in own
        if card.status == DUPLICATE
    ]
    warnings = [*_oddities([card for card in own if card.status != DUPLICATE]), *_passed_over(store)]
    return Oddities(problems, warnings)


def _oddities(cards: list[Card]) -> Iterator[str]:
    loose = [card for card in cards if card.problem]
    yield from (f"{card.problem} Its text is searched all the same." for card in loose[:MOST_NAMED])
    if rest := [card.path for card in loose[MOST_NAMED:]]:
        yield f"The frontmatter is not valid YAML either in {_some(rest)}."
    if copies := [card.path for card in cards if card.is_conflict_copy]:
        yield f"A sync service left conflict copies: {_some(copies)}. Merge each into its original, then delete it."
    by_id = defaultdict(list)
    for card in cards:
        by_id[card.id].append(card.path)
    named = set(copies)
    shared = [(name, paths) for name, paths in by_id.items() if len(paths) > 1 and len(set(paths) - named) > 1]
    for name, paths in shared[:MOST_NAMED]:
        yield f"The id {name} is shared by {_some(paths)}. Name each by its path, or give it an id of its own."
    if ids := [name for name, _ in shared[MOST_NAMED:]]:
        yield f"More ids are shared by several notes: {_some(ids)}."


def _passed_over(store: Store) -> Iterator[str]:
    passed = passed_over(store)
    if passed.unreadable:
        yield f"No note is searched in what cannot be read: {_some(passed.unreadable)}."
    if passed.others:
        yield f"Attachments and symlinks are not searched: {_some(passed.examples, passed.others)}."


def passed_over(store: Store) -> PassedOver:
    def last(connection: sqlite3.Connection) -> PassedOver:
        scan.refresh(store, connection)
        return PassedOver(**scan.fact(connection, "passed") or {})

    return database.using(store, last)


def _some(names: list[str], count: int = 0) -> str:
    shown = names[:MOST_NAMED]
    rest = (count or len(names)) - len(shown)
    return ", ".join(shown) + (f" and {rest:,} more" if rest else "")
