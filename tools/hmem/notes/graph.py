"""Following relations both ways, among the notes that one viewer may see."""

from collections import Counter
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import TypedDict

from ..store import note_cache
from ..store.card import Card
from ..store.credentials import Credentials
from ..store.folder import Store
from . import markup

MOST_LISTED = 50


class NoteBrief(TypedDict):
    id: str
    title: str
    path: str
    tier: str
    status: str
    modified: str


class RelatedNote(NoteBrief):
    relation: str
    direction: str
    via: str
    depth: int


class DeadLink(TypedDict):
    relation: str
    target: str


class Neighbourhood(TypedDict):
    notes: list[NoteBrief]
    related: list[RelatedNote]
    unresolved: list[DeadLink]
    omitted: int


def around(store: Store, cards: list[Card], matches: list[Card], depth: int) -> Neighbourhood:
    """`cards` is all that the viewer may see. A link to anything else reads as a link to nothing."""
    starts = matches[:MOST_LISTED]
    by_path = {card.path: card for card in cards}
    by_name = named(cards)
    links = [
        (by_path[path], kind, target, by_name.get(markup.permalink(target.removeprefix("memory://"))))
        for path, found in _links(store).items()
        if path in by_path
        for kind, target in found
    ]
    seen, frontier = set(starts), set(starts)
    related: list[RelatedNote] = []
    for distance in range(1, depth + 1):
        reached = set()
        for source, kind, _, target in links:
            for near, far, direction in ((source, target, "outgoing"), (target, source, "incoming")):
                if near and near in frontier and far and far not in seen:
                    related.append(
                        {**brief(far), "relation": kind, "direction": direction, "via": near.title, "depth": distance}
                    )
                    reached.add(far)
        seen, frontier = seen | reached, reached
    return Neighbourhood(
        notes=[brief(card) for card in starts],
        related=related[:MOST_LISTED],
        unresolved=[
            DeadLink(relation=kind, target=name) for card, kind, name, far in links if card in starts and not far
        ],
        omitted=len(related[MOST_LISTED:]) + len(matches[MOST_LISTED:]),
    )


def brief(card: Card) -> NoteBrief:
    return NoteBrief(
        id=card.id, title=card.title, path=card.path, tier=card.tier, status=card.status, modified=card.modified
    )


def named(cards: list[Card]) -> dict[str, Card]:
    """Each note under the permalink of every name that a link may give it. Copies and aliases give way."""
    cards = sorted(cards, key=lambda card: not (card.is_conflict_copy or card.status == "duplicate"))
    aliases = [(alias, card) for card in cards for alias in card.aliases.split("\n")]
    names = [(name, card) for card in cards for name in _names(card)]
    return {markup.permalink(name): card for name, card in (*aliases, *names) if name}


def for_obsidian(text: str, cards: Callable[[], list[Card]]) -> str:
    """The text with each link to a title, an alias or an id pointed at the file, the only name that Obsidian knows."""
    if "[[" not in text:
        return text
    every = cards()
    by_name = named(every)
    stems = Counter(PurePosixPath(card.path).stem.casefold() for card in every)

    def file_of(target: str) -> str | None:
        card = by_name.get(markup.permalink(target.removeprefix("memory://")))
        if not card or f"/{card.path.casefold()}".endswith((f"/{target.casefold()}.md", f"/{target.casefold()}")):
            return None
        stem = PurePosixPath(card.path).stem
        return stem if stems[stem.casefold()] == 1 else card.path[:-3]

    return markup.relinked(text, file_of)


def _names(card: Card) -> tuple[str, ...]:
    return (PurePosixPath(card.path).stem, card.title, card.label, card.path, card.permalink, card.id)


def _links(store: Store) -> dict[str, list[tuple[str, str]]]:
    credentials = Credentials(store.home)

    def relations(path: str) -> list[tuple[str, str]]:
        if (note := store.read(path)).tier == "transcript" or "[[" not in note.body:
            return []
        return [(link.type, link.target) for link in markup.relations(credentials.mask(note.body))]

    return note_cache.per_note(store, "links", relations)
