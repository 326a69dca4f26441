"""What comes from a remote waits in `review/` as a candidate; the note that it concerns is untouched until approval.

The candidate's frontmatter is written here. The sender's is kept as text under `arrival`, where it decides nothing.
"""

import contextlib
import hashlib
import os
import re
import sys
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ..base.errors import BadInput, HmemError, Refused
from ..base.files import locked
from ..store import sync_form
from ..store.change import Change
from ..store.folder import Store
from ..store.kinds import REVIEWED_TIERS
from ..store.note import Note
from ..store.sync_ledger import Ledger

SHORT_NAME = re.compile(r"~\d")
"""On Windows, GIT~1 is another name for .git."""


class Arrival(NamedTuple):
    path: str
    version: str
    """Empty for a removal."""
    over: str
    """The version that was here when it came; empty if there was none."""
    header: str


def of(note: Note) -> Arrival | None:
    facts = note.meta.get("arrival")
    return Arrival(*(str(facts.get(key, "")) for key in Arrival._fields)) if isinstance(facts, dict) else None


def candidate(path: str, theirs: Note | None, ours: Note | None) -> Note:
    """One of the two notes exists. `theirs` is in its shared form."""
    about = theirs or ours or Note.parse(path, "")
    arrival = Arrival(
        path, sync_form.version(theirs) or "", sync_form.version(ours) or "", theirs.header if theirs else ""
    )
    reviewed = about.tier in REVIEWED_TIERS
    visible = {key: about.get(key) or None for key in (("label", "limit", "priority") if reviewed else ("priority",))}
    name = "s" + hashlib.sha256("\n".join(arrival).encode()).hexdigest()[:10]
    return Note.new(
        "",
        f"Arrived: {about.title}",
        theirs.body if theirs else "",
        source=f"sync: {path}",
        id=name,
        tier=about.tier if reviewed else "note",
        status="pending",
        arrival=arrival._asdict(),
        **(visible if theirs else {"removes": about.id}),
    )


def check_place(store: Store, path: str) -> None:
    """Stricter than for a local note: even a symlink that stays inside could lead to a .git folder."""
    parts = path.split("/")
    odd = sys.platform == "win32" and SHORT_NAME.search(path)
    if odd or not path.isprintable() or any(len(part.encode()) > 255 for part in parts):
        raise Refused("its name cannot be used on this system")
    file = store.locate(path)
    if Path(os.path.realpath(file)) != Path(os.path.realpath(store.folder)).joinpath(*parts):
        raise Refused("its path here leads through a symlink")
    if file.is_dir() or any((store.folder / parent).is_file() for parent in PurePosixPath(path).parents):
        raise Refused("a file or folder here is in its way")


def target(store: Store, arrival: Arrival) -> Note | None:
    """None also if it has become unreadable: that must not stop the review of the others."""
    with contextlib.suppress(HmemError, OSError):
        return store.read(arrival.path)
    return None


def shown(note: Note, arrival: Arrival, old: Note | None) -> tuple[str, str]:
    """The file before and after, for a reviewer."""
    with contextlib.suppress(BadInput):
        old = old and sync_form.shared(old)
    return old.render() if old else "", Note(arrival.path, arrival.header, note.body, {}).render()


def accept(change: Change, note: Note, arrival: Arrival, decision: dict[str, str | None]) -> Note:
    """Put the candidate in its place. Returns it as decided."""
    check_place(change.store, arrival.path)
    old = change.store.read(arrival.path) if change.store.exists(arrival.path) else None
    if (sync_form.version(old) or "") != arrival.over:
        raise Refused(f"{arrival.path} has changed here since this arrived. Run `hmem sync`, which keeps both texts.")
    change.remove(note.path)
    if note.get("removes"):
        change.remove(arrival.path)
    else:
        placed = sync_form.shared(Note.parse(arrival.path, f"---\n{arrival.header}---\n{note.body}"))
        local = {"status": "approved", **decision} if placed.tier in REVIEWED_TIERS else {}
        local |= {"scope": old.scope} if old and old.get("scope") else {}
        change.write(placed.with_meta(**local) if local else placed)
    return note.with_meta(**decision).at(arrival.path)


def record(change: Change, note: Note) -> None:
    """Call after an approval. If this is missed and the note is then edited, the next sync merely sees a conflict."""
    if change.record and (arrival := of(note)):
        with contextlib.suppress(OSError), locked(change.store.lock_path):
            ledger = Ledger.read(change.store)
            ledger.approve(arrival.path, arrival.version or None, change.record.id)
            ledger.save()
