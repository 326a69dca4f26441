"""Every place that holds one audience's text, in all its workspaces: what erase and forget look through."""

import contextlib
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..base.decoding import Decoded, read_bytes, verbatim
from ..base.errors import HmemError
from ..base.files import TEMPORARY
from ..base.state import State
from ..hermes import memory_files
from . import (
    catalog,
    facts,
    frontmatter,
    history,
    moved,
    oddities,
    projects,
    scan,
    steps,
    verdicts,
    watch,
)
from .card import Card
from .change import content
from .folder import Store
from .history import HOST_FILES, Record
from .kinds import REVIEWED_TIERS, Kind, dropped_from
from .note import FRONTMATTER, NOTE_LIMIT, Note
from .rewrite import Rewrite
from .scope import Viewer
from .steps import NOTES

SEEN = f"state/{State.SEEN}"
TEXT_FILES = (".md", ".markdown", ".txt", ".json", ".jsonl", ".canvas", ".base", ".csv", ".log", ".bak", ".yaml")
_BOOKKEEPING = (
    *("scope", "created", "modified", "session", "digest", "limit"),
    *("replaces", "removes", "approved_by", "approved_at", "rejected_by", "rejected_at"),
)
_OUR_WORDS = {
    "tier": (*REVIEWED_TIERS, "note", "transcript", "archive"),
    "status": ("pending", "approved", "rejected", "applied", "unreviewed"),
    "type": ("note", "memory", "summary"),
    "priority": ("explicit",),
    "source": (
        *map(dropped_from, memory_files.FILE_NAMES),
        moved.SOURCE,
        "summary",
        "conversation",
        "import",
        "write",
        "agent",
        "user",
        "task",
    ),
}
OUR_KEYS = ("id", "title", "permalink", "label", "tags", "aliases", "arrival", *_OUR_WORDS)
_WORDLESS = ("FORMAT", "config.yaml", "store.lock", State.ERASED, State.LIMITS, State.WORKSPACES)


@dataclass(frozen=True)
class File:
    name: str
    decoded: Decoded
    card: Card | None = None
    """None for one of Hermes's two files."""


class StoredText:
    def __init__(self, store: Store, viewer: Viewer, *, everywhere: bool = True) -> None:
        self.store, self.viewer = store, viewer
        self._scopes = viewer.scopes
        self._prefixes = (Viewer(viewer.audience, "").local_scope,) if everywhere else ()
        self.cards = catalog.cards(store, None)
        self.stamps: dict[str, str] = {}

    def reaches(self, note: Note | Card | None) -> bool:
        """Whether the viewer may erase from it. None stands for Hermes's files."""
        if note is None:
            return self.viewer.is_owner
        here = note.scope in self._scopes and self.viewer.may_change(note.scope)
        # Whoever wrote to Hermes's files, they are the owner's, and so is what was dropped from them.
        return here or note.scope.startswith(self._prefixes) or (self.viewer.is_owner and note.kind == Kind.DROPPED)

    @cached_property
    def files(self) -> list[File]:
        """Those that the viewer may read or erase from."""
        cards = (card for card in self.cards if card.scope in self._scopes or self.reaches(card))
        named: dict[str, Card | None] = dict.fromkeys(HOST_FILES if self.store.project is None else ())
        files = []
        for name, card in (named | {NOTES + card.path: card for card in cards}).items():
            self.stamps[name] = card.stamp if card else scan.stamp_at(history.file_of(self.store, name))
            if (data := content(self.store, name)) is not None:
                files.append(File(name, verbatim(data), card))
        return files

    @cached_property
    def records(self) -> list[Record]:
        return list(history.newest_first(self.store))

    @cached_property
    def seen(self) -> dict[str, str]:
        """Hermes's files as last seen. The next look would record what they still hold as an entry that was dropped."""
        return watch.seen_texts(self.store) if self.viewer.is_owner else {}

    def remaining(self, rewrite: Rewrite, holds: Callable[[str], bool]) -> list[str]:
        """Each place that `holds` after the rewrite, by its content or its name. Another user's is not named."""
        texts = {file.name: file.decoded.text for file in self.files if file.name not in rewrite.files}
        written = {name: data for name, data in rewrite.files.items() if not name.startswith("state/")}
        texts |= {name: verbatim(data).text for name, data in written.items() if data}
        places = [name for name, text in texts.items() if holds(_prose(name, text))]
        rewritten = {record.id: record for record in rewrite.records}
        records = (rewritten.get(record.id, record) for record in reversed(self.records))
        places += [place_of(record) for record in records if any(self._held_in(record, holds))]
        if self.viewer.is_owner:
            places += [name for name, file in self._others() if holds(f"{name.partition('/')[2]}\n\n{_text(file)}")]
        return places

    def unread(self) -> list[str]:
        """Places that could not be looked into."""
        if not self.viewer.is_owner:
            return []
        closed = (card.path for card in self.cards if not card.scope and not _text(self.store.folder / card.path))
        return [NOTES + path for path in (*oddities.passed_over(self.store).unreadable, *closed)]

    def sweep(self) -> None:
        """Remove what killed writers left behind."""
        home = self.store.home
        for top in (history.folder(self.store), self.store.folder, home.path / "memories", home.ours / facts.FOLDER):
            for folder, folders, names in os.walk(top):
                folders[:] = [name for name in folders if not name.startswith(".")]
                for name in (name for name in names if name.endswith(TEMPORARY)):
                    Path(folder, name).unlink(missing_ok=True)

    def _held_in(self, record: Record, holds: Callable[[str], bool]) -> Iterator[bool]:
        yield record.audience == self.viewer.audience and holds(record.summary)
        for file in record.files:
            for side in (file.before, file.after):
                if side and not file.name.startswith("state/") and holds(_prose(file.name, side.readable)):
                    yield self.reaches(steps.as_note(file.name, side.readable))

    def _others(self) -> Iterator[tuple[str, Path]]:
        """What is in the store but is no note or record that can be read, and what lies beside it."""
        store, home = self.store, self.store.home
        known = {store.folder / card.path for card in self.cards if card.scope}
        known |= {history.path_of(store, record.id) for record in self.records}
        known |= {history.file_of(store, SEEN), *(store.settings_path.parent / name for name in _WORDLESS)}
        known |= {*verdicts.files(store), *facts.files(home)}
        tops = {store.folder: NOTES, store.state: ""}
        if store.project is None:
            tops |= {one.path: f"projects/{one.id}/notes/" for one in projects.listed(store)}
        for top, prefix in tops.items():
            for folder, folders, names in os.walk(top):
                folders[:] = sorted(name for name in folders if name != ".git" and Path(folder, name) not in tops)
                for file in (Path(folder, name) for name in sorted(names) if not name.startswith("index.db")):
                    if file not in known and not file.name.endswith(TEMPORARY):
                        yield prefix + file.relative_to(top).as_posix(), file
        if store.project is None:
            yield from ((f"memories/{file.name}", file) for file in memory_files.backups(home))
            yield "SOUL.md", home.path / "SOUL.md"


def place_of(record: Record) -> str:
    return f"history/{int(record.id):06}.json"


def is_bookkeeping(key: str, value: object) -> bool:
    """Whether the store put this in a note's frontmatter, and depends on it."""
    return key in _BOOKKEEPING or value in _OUR_WORDS.get(key, ())


def _prose(name: str, text: str) -> str:
    """A note's name and all that somebody wrote in it."""
    if name in HOST_FILES:
        return text
    if match := FRONTMATTER.match(text):
        entries = ((key, lines, lines.partition(":")[2].strip()) for key, lines in frontmatter.entries(match[1]))
        own = (value if key in OUR_KEYS else lines for key, lines, value in entries if not is_bookkeeping(key, value))
        text = "\n".join([*own, text[match.end() :]])
    return f"{name.removeprefix(NOTES)[:-3]}\n\n{text}"


def _text(file: Path) -> str:
    """Empty for an attachment, and for what cannot be read."""
    with contextlib.suppress(OSError, HmemError):
        if file.suffix.lower() in TEXT_FILES or ".bak" in file.name:
            text = verbatim(read_bytes(file, 10 * NOTE_LIMIT)).text
            return text.replace("\\n", "\n") if file.suffix in (".json", ".jsonl", ".canvas") else text
    return ""
