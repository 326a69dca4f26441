"""What comes from a remote, or from an agent whose saves need approval, waits in `review/` as a candidate.

The note that it concerns is untouched until approval.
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
from ..store import dropped, sync_form
from ..store.change import Change
from ..store.folder import Store
from ..store.history import AGENT
from ..store.kinds import QUOTED_SOURCE, REVIEWED_TIERS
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


def proposal(path: str, new: Note | None, old: Note | None, ended: Note | None, source: str) -> Note:
    """The agent's own. `ended` is the copy of the wording that it corrects."""
    note = candidate(path, new and sync_form.shared(new), old)
    about = new or old or note
    ends = {"text": ended.text, "in": ended.source.removeprefix(QUOTED_SOURCE)} if ended else None
    arrival = note.meta["arrival"] | ({"ends": ends} if ends else {})
    return note.with_meta(title=f"Proposed: {about.title}", source=source, scope=about.scope, arrival=arrival)


def is_remote(note: Note) -> bool:
    return note.source != AGENT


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
        way = "Run `hmem sync`, which keeps both texts" if is_remote(note) else "Reject this, and save it again"
        raise Refused(f"{arrival.path} has changed here since this arrived. {way}.")
    change.remove(note.path)
    if note.get("removes"):
        change.remove(arrival.path)
    else:
        placed = sync_form.shared(Note.parse(arrival.path, f"---\n{arrival.header}---\n{note.body}"))
        local = {"status": "approved", **decision} if placed.tier in REVIEWED_TIERS else {}
        local |= {"scope": old.scope} if old and old.get("scope") else {}
        local |= {} if is_remote(note) else {"scope": note.scope}
        change.write(placed.with_meta(**local) if local else placed)
        if isinstance(ends := note.meta["arrival"].get("ends"), dict):
            ended = dropped.retired(str(ends.get("text")), str(ends.get("in")), note.scope, placed.id)
            change.write(ended.at(change.free_name(ended.path)))
    return note.with_meta(**decision).at(arrival.path)


def record(change: Change, note: Note) -> None:
    """Call after an approval. If this is missed and the note is then edited, the next sync merely sees a conflict."""
    if change.record and is_remote(note) and (arrival := of(note)):
        with contextlib.suppress(OSError), locked(change.store.lock_path):
            ledger = Ledger.read(change.store)
            ledger.approve(arrival.path, arrival.version or None, change.record.id)
            ledger.save()
