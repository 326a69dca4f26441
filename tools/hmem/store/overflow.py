"""The overflow: saved entries that do not fit in Hermes's two files. Each is a note, yet part of memory."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ..base.decoding import MIB, read_text
from ..host import memory_files, program
from ..host.memory_files import FILE_NAMES, MOVED_NOTES, SEPARATOR
from . import first_seen, verdicts
from .card import stamp_of
from .change import OVERFLOW, Change, changing
from .copies import Copies
from .credentials import Credentials
from .folder import Store
from .note import FRONTMATTER, Note, title_of
from .scope import SHARED
from .verdicts import KEEP, Verdict

_NAME = re.compile(rf"({'|'.join(FILE_NAMES)})-(\d{{6,}})-[0-9a-f]{{4}}\.md")
HEADING = "{} OVERFLOW (saved entries that did not fit in the file; they count the same)"


class Held(NamedTuple):
    number: int
    """Later entries have higher ones."""
    target: str
    path: str
    text: str


class Shown(NamedTuple):
    within: list[Held]
    beyond: list[Held]
    """These are past the budget, and are found by recall."""


def is_guarded(store: Store) -> bool:
    return store.home.config.plugin_enabled and store.settings.guard


def read(store: Store, target: str | None = None) -> list[Held]:
    """Oldest first."""
    folder, found = store.folder / OVERFLOW, []
    for item in os.scandir(folder) if folder.is_dir() else ():
        if (named := _NAME.fullmatch(item.name)) and target in (None, named[1]) and item.is_file(follow_symlinks=False):
            text = _text(item.path, stamp_of(item.stat()))
            found += [Held(int(named[2]), named[1], f"{OVERFLOW}/{item.name}", text)] if text else []
    return sorted(found)


def entries(store: Store, target: str) -> list[str]:
    return list(dict.fromkeys(held.text for held in read(store, target)))


def returned(file: Sequence[str], waiting: Sequence[str], limit: int, judged: Mapping[str, Verdict]) -> list[str]:
    """Those of the waiting entries that there is room for in the file: rules first, then the oldest."""
    room, back = limit - len(memory_files.join(file)) + (0 if file else len(SEPARATOR)), set()
    fitting = (entry for entry in waiting if entry not in file and len(entry) < room)
    for entry in sorted(fitting, key=lambda entry: not _is_rule(entry, judged)):
        if (size := len(entry) + len(SEPARATOR)) <= room:
            room -= size
            back.add(entry)
    return [entry for entry in waiting if entry in back]


def rewrite(change: Change, target: str, wanted: Iterable[str]) -> None:
    """Make these the overflow's entries. The change must have been opened with `host=True`."""
    every, wanted = read(change.store), list(wanted)
    held = {one.text for one in every if one.target == target}
    change.wanted |= {f"notes/{one.path}": None for one in every if one.target == target and one.text not in wanted}
    new = [entry for entry in wanted if entry not in held]
    for number, entry in enumerate(new, every[-1].number + 1 if every else 1):
        path = f"{OVERFLOW}/{target}-{number:06}-{os.urandom(2).hex()}.md"
        note = Note.new(path, title_of(entry), entry, source=OVERFLOW, scope=SHARED)
        change.wanted[f"notes/{path}"] = note.render().encode("utf-8", "replace")
    if new:
        first_seen.note(change.store, new)


def shown(store: Store) -> Shown:
    """What the budget admits: judged rules first, and then the newest."""
    every = [one for one in read(store) if store.home.config.shows(one.target)]
    judged, room, within = verdicts.load(store) if every else {}, store.settings.overflow_chars, set()
    for one in sorted(every, key=lambda one: (not _is_rule(one.text, judged), -one.number)):
        if (size := len(one.text) + len(SEPARATOR)) <= room:
            room -= size
            within.add(one)
    return Shown(sorted(within), [one for one in every if one not in within])


def screened(store: Store, texts: Sequence[str]) -> list[str]:
    """As Hermes treats its own files when it loads them, since a note can be edited by hand."""
    credentials, answers = Credentials(store.home), program.blocked(store.home, texts) or [None] * len(texts)
    return [
        f"[BLOCKED by Hermes's filter: {why}]" if why else credentials.mask(text)
        for text, why in zip(texts, answers, strict=True)
    ]


def in_prompt(store: Store) -> str:
    """Empty unless something has overflowed."""
    within, beyond = shown(store)
    texts, parts = screened(store, [one.text for one in within]), []
    for target, name in FILE_NAMES.items():
        if own := [text for text, one in zip(texts, within, strict=True) if one.target == target]:
            parts.append(f"{HEADING.format(name)}\n{memory_files.join(own)}")
    if beyond:
        parts.append(f"{len(beyond)} more saved entries are not shown. They are recalled when a message is about them.")
    return "\n\n".join(parts)


def put_back(store: Store) -> int:
    """Return every entry to its file, even past the limit: Hermes then shows all of it, but adds nothing."""
    count = 0
    with changing(store, "put back", "The overflow returned to Hermes's files", host=True) as change:
        for target, file in memory_files.read_both(store.home).items():
            if back := entries(store, target):
                change.set_entries(target, list(dict.fromkeys([*memory_files.parse(file.text), *back])))
                rewrite(change, target, [])
                copies = Copies(store, target)
                copies.add(back, SHARED)
                change.wanted |= copies.wanted
                count += len(back)
    return count


def _is_rule(entry: str, judged: Mapping[str, Verdict]) -> bool:
    """The index entry counts as one: without it, nothing leads to the moved notes."""
    if entry.startswith(MOVED_NOTES):
        return True
    return bool(judged) and any(judged.get(key) == Verdict(KEEP) for key in verdicts.keys(entry, entry))


@lru_cache(maxsize=4096)
def _text(path: str, stamp: str) -> str:
    text = read_text(Path(path), MIB)
    return text[header.end() if (header := FRONTMATTER.match(text)) else 0 :].strip()
