"""What the catalog knows of one note, and which of several copies of a block counts."""

import os
import re
from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import NamedTuple

from ..base import clock
from ..base.errors import HmemError, explain
from .credentials import Credentials
from .folder import Store

DUPLICATE = "duplicate"
"""The status of a reviewed note that another file stands for. It reaches no prompt and no queue."""
CONFLICT_COPY = re.compile(
    r"\.sync-conflict-\d|[_-]conflict[-_]\d{8}"
    r"|\((?=[^()]*(?:\d{4}-\d\d|\d{12}|cop[iy]))[^()]*(?:conflict|konflikt|conflit|конфликт|冲突|競合|충돌)[^()]*\)",
    re.IGNORECASE,
)
"""How Syncthing, Dropbox, Nextcloud and Obsidian Sync name one. Those of other services are known by their id."""


class Card(NamedTuple):
    path: str
    stamp: str
    """Differs whenever the file does."""
    id: str = ""
    title: str = ""
    tier: str = ""
    scope: str = ""
    """Empty if the note cannot be read, so that no viewer sees it."""
    status: str = ""
    label: str = ""
    permalink: str = ""
    modified: str = ""
    problem: str = ""
    """Why the note, or only its frontmatter, cannot be read."""
    source: str = ""
    aliases: str = ""
    """One a line."""
    claimed: str = ""
    """The status that the file gives itself."""
    displaces: str = ""
    """The id of the note that this one replaces or removes."""
    kind: str = ""

    @property
    def is_conflict_copy(self) -> bool:
        return bool(CONFLICT_COPY.search(PurePosixPath(self.path).name))


def stamp_of(status: os.stat_result) -> str:
    return f"{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_size}:{status.st_ino}"


def read(store: Store, path: str, status: os.stat_result, credentials: Credentials) -> Card:
    try:
        note = store.read(path)
    except (HmemError, OSError) as error:
        return Card(path, stamp_of(status), problem=explain(error) if isinstance(error, OSError) else str(error))
    modified = clock.local(status.st_mtime).isoformat(timespec="seconds")
    aliases = "\n".join(alias for alias in note.aliases if alias != note.title)
    title, source, aliases = (text and credentials.mask(text) for text in (note.title, note.source, aliases))
    names = (note.id, title, note.tier, note.scope, note.status, note.get("label"), note.get("permalink"))
    displaces = note.get("removes") or note.get("replaces")
    return Card(path, stamp_of(status), *names, modified, note.flaw, source, aliases, note.status, displaces, note.kind)


def duplicates(reviewed: Iterable[Card]) -> set[str]:
    """The paths of the copies, and of the versions that an approval has since replaced or removed."""
    cards = list(reviewed)
    decided = (card for card in cards if card.claimed in ("approved", "applied") and not card.is_conflict_copy)
    displaced = {(card.scope, card.displaces) for card in decided if card.displaces != card.id}
    found = {
        card.path
        for card in cards
        if card.is_conflict_copy or (card.claimed == "approved" and (card.scope, card.id) in displaced)
    }
    ids: set[tuple[str, str]] = set()
    labels: set[tuple[str, str]] = set()
    # Every service names its copy by adding to the name of the original.
    for card in sorted(cards, key=lambda card: (card.claimed != "approved", len(card.path), card.path)):
        if card.path in found:
            continue
        by_label = card.claimed == "approved" and card.label
        key, taken = ((card.scope, card.label.casefold()), labels) if by_label else ((card.scope, card.id), ids)
        if key in taken:
            found.add(card.path)
        taken.add(key)
        ids.add((card.scope, card.id))
    return found
