"""Verdicts on memory's sentences, as they are stored: by hash, so that no text is copied.

Each change that gives verdicts writes a file of its own, and later files outrank earlier ones. Undoing a change removes
its file, in whatever order changes are undone.
"""

import contextlib
import hashlib
import json
import os
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ..text import sentences
from .folder import Store

FOLDER = "verdicts"
KEEP, MOVE, ARCHIVE, MERGE = "keep", "move", "archive", "merge"
CONFLICT, FALSE_ALARM = "conflict", "false alarm"


class Verdict(NamedTuple):
    action: str
    topic: str | None = None


def key(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode("utf-8", "replace")).hexdigest()[:16]


@lru_cache(maxsize=4096)
def keys(entry: str, passage: str) -> tuple[str, ...]:
    """One for each sentence. "Uses pnpm." is another fact under another opening, so the entry's is part of the key."""
    opening = sentences.split(entry)[0].text
    return tuple(key(opening, sentence.text) for sentence in sentences.split(passage))


def pair_key(texts: Iterable[str]) -> str:
    return ":".join(sorted(key(text) for text in texts))


def load(store: Store) -> dict[str, Verdict]:
    merged: dict[str, Verdict | None] = {}
    for name in _names(store):
        merged |= _read(store.state / FOLDER / name)
    return {name: verdict for name, verdict in merged.items() if verdict}


def stored(store: Store, given: Mapping[str, Verdict | None]) -> dict[str, bytes | None]:
    """The file for `change.wanted`, unless these verdicts already stand. None takes a verdict away."""
    standing = load(store)
    if not (new := {name: verdict for name, verdict in given.items() if verdict != standing.get(name)}):
        return {}
    last = max((name[:6] for name in _names(store) if name[:6].isdecimal()), default=0)
    return {f"state/{FOLDER}/{int(last) + 1:06}-{os.urandom(3).hex()}.json": json.dumps(new).encode()}


def _names(store: Store) -> list[str]:
    return sorted(path.name for path in (store.state / FOLDER).glob("*.json"))


@lru_cache(maxsize=4096)
def _read(path: Path) -> dict[str, Verdict | None]:
    """A file never changes. If one is damaged, its passages are simply judged again."""
    with contextlib.suppress(OSError, ValueError, TypeError, AttributeError):
        return {name: Verdict(*held) if held else None for name, held in json.loads(path.read_bytes()).items()}
    return {}
