"""The notes on each side that take part in a sync."""

from dataclasses import dataclass, field
from pathlib import PurePosixPath

from ...base.decoding import MIB, decode
from ...base.errors import HmemError, Refused, explain
from ...notes import arrivals
from ...store import sync_form
from ...store.credentials import Credentials
from ...store.folder import PassedOver, Store
from ...store.kinds import REVIEWED_TIERS
from ...store.note import NOTE_LIMIT, Note
from ...store.scope import OWNER, SHARED
from .originals import Originals
from .remote import Clone, GitEntry

UNACCEPTED = ("pending", "rejected")


@dataclass
class SyncSide:
    notes: dict[str, Note] = field(default_factory=dict)
    """In their shared form."""
    held: dict[str, str] = field(default_factory=dict)
    """Paths that are left alone on both sides, and why. A note that cannot travel must not look deleted."""
    candidates: list[Note] = field(default_factory=list)
    """Earlier arrivals, pending or rejected."""
    originals: Originals = field(default_factory=Originals)


def ours(store: Store, *, transcripts: bool) -> SyncSide:
    side, passed = SyncSide(), PassedOver()
    for path, _ in store.walk(passed):
        try:
            arrivals.check_place(store, path)
            note = store.read(path)
            if note.flaw:
                raise Refused(note.flaw)
            if arrivals.of(note) and arrivals.is_remote(note) and note.status in UNACCEPTED:
                side.candidates.append(note)
                continue
            if note.status in UNACCEPTED or (note.tier in REVIEWED_TIERS and note.status != "approved"):
                raise Refused(f"its status is {note.status}")
            if note.scope not in (OWNER, SHARED):
                raise Refused("it is kept to one workspace, user or chat")
            side.notes[path] = _admitted(store, note, transcripts)
        except (HmemError, OSError) as error:
            side.held[path] = explain(error)
    if str(store.folder) in passed.unreadable:
        raise Refused(f"{store.folder} cannot be read.")
    side.held |= dict.fromkeys(passed.unreadable, "the folder cannot be read")
    return side


def theirs(store: Store, clone: Clone, *, transcripts: bool) -> SyncSide:
    """With sure secrets masked."""
    side = SyncSide()
    wanted = {}
    for path, entry in clone.entries().items():
        try:
            _check_entry(store, path, entry)
            wanted[path] = entry
        except (HmemError, OSError) as error:
            side.held[path] = explain(error)
    texts = {}
    for path, data in zip(wanted, clone.contents(list(wanted.values())), strict=True):
        try:
            texts[path] = decode(data, "it").text
        except HmemError as error:
            side.held[path] = str(error)
    credentials = Credentials(store.home)
    credentials.learn(texts.values())
    for path, original in texts.items():
        try:
            text = side.originals.mask(path, original, credentials.sure(original))
            side.notes[path] = _admitted(store, Note.parse(path, text), transcripts)
        except HmemError as error:
            side.held[path] = str(error)
    return side


def _check_entry(store: Store, path: str, entry: GitEntry) -> None:
    if not entry.is_file:
        raise Refused("it is a symlink or a submodule")
    if not path.lower().endswith(".md"):
        raise Refused("it is not a Markdown note")
    if entry.size > NOTE_LIMIT:
        raise Refused(f"it is {entry.size:,} bytes; the limit is {NOTE_LIMIT // MIB} MiB")
    arrivals.check_place(store, path)


def _admitted(store: Store, note: Note, transcripts: bool) -> Note:
    captured = PurePosixPath(store.settings.capture_folder) in PurePosixPath(note.path).parents
    if not transcripts and (note.tier == "transcript" or captured):
        raise Refused("conversations stay out without --transcripts")
    return sync_form.shared(note)
