"""One sync: send what changed here, and file what changed there for review."""

from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import TypedDict

from ...base.errors import HmemError, Refused
from ...base.files import locked
from ...base.names import free_name
from ...notes import arrivals, review
from ...store import projects, sync_form
from ...store.change import Change, changing, recover
from ...store.credentials import WAY_OUT, Credentials
from ...store.folder import PassedOver, Store
from ...store.note import Note
from ...store.sync_ledger import Ledger
from ..importing import Skipped
from . import sides
from .remote import Clone, GitFailed, cloned
from .sides import SyncSide

ATTEMPTS = 3


class Conflict(TypedDict):
    path: str
    copy: str


@dataclass
class SyncReport:
    project: str
    sent: list[str] = field(default_factory=list)
    arrived: list[dict[str, str]] = field(default_factory=list)
    conflicts: list[Conflict] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    pending: int = 0
    change: str | None = None
    error: str | None = None
    """Why nothing was sent."""


@dataclass
class SyncComparison:
    ours: SyncSide
    theirs: SyncSide
    agreed: dict[str, str | None]

    def paths(self) -> list[str]:
        every = self.ours.notes.keys() | self.theirs.notes.keys() | self.agreed.keys()
        unreadable = tuple(folder for folder in self.ours.held if folder.endswith("/"))
        free = every - self.ours.held.keys() - self.theirs.held.keys()
        return sorted(path for path in free if not path.startswith(unreadable))

    def verdict(self, path: str) -> str:
        here, there = (sync_form.version(side.notes.get(path)) for side in (self.ours, self.theirs))
        if here == there:
            return "same"
        agreed = self.agreed.get(path)
        # An edit outlives a deletion, whichever side made it.
        if there == agreed or (there is None and here != agreed):
            return "send"
        return "receive" if here in (agreed, None) else "conflict"


def run(own: Store, name: str | None, *, transcripts: bool) -> list[SyncReport]:
    """The named project, or each one that has a remote. One that fails does not stop the others."""
    chosen = [projects.find(own, name)] if name else [one for one in projects.listed(own) if one.remote]
    if not chosen or not chosen[0].remote:
        raise Refused(f"There is no remote to sync with. Set one: `hmem projects add {name or 'NAME'} --remote URL`.")
    reports = []
    for project in chosen:
        report = SyncReport(project.name)
        try:
            projects.check_folder(own, project.path)
            address = projects.address(own, project.remote or "", own.settings_path.parent)
            _sync(projects.open_project(own, project.name), address, report, transcripts)
        except HmemError as error:
            report.error = str(error)
        reports.append(report)
    return reports


def _sync(store: Store, address: str, report: SyncReport, transcripts: bool) -> None:
    store.create()
    with locked(store.state / "sync.lock"):
        failed_on: list[str | None] = []
        while True:
            with cloned(address, store.state) as clone:
                theirs = sides.theirs(store, clone, transcripts=transcripts)
                # A failure is worth another try only if somebody else pushed in between.
                if clone.tip not in failed_on and len(failed_on) < ATTEMPTS:
                    report.error = None
                    try:
                        _send(store, clone, _compare(store, address, clone, theirs, transcripts), report)
                    except Refused as error:
                        report.error = str(error)
                        if isinstance(error, GitFailed):
                            failed_on.append(clone.tip)
                            continue
            break
        with changing(store, "sync") as change:
            _receive(change, _compare(store, address, None, theirs, transcripts), report)
        report.change = change.record.id if change.record else None


def _compare(store: Store, address: str, clone: Clone | None, theirs: SyncSide, transcripts: bool) -> SyncComparison:
    """Also notes in the ledger what both sides have in common."""
    with locked(store.lock_path):
        recover(store)
        ledger = Ledger.read(store)
        if ledger.remote != address or (clone and clone.tip is None):
            ledger = Ledger(store, address)
        agreed = ledger.agreed()
        shared = [version for version in agreed.values() if version]
        if not store.folder.is_dir() or (len(shared) > 1 and not any(store.walk(PassedOver()))):
            # More likely a lost or unmounted folder than a wish to empty the project for everybody.
            ledger, agreed = Ledger(store, address), {}
        comparison = SyncComparison(sides.ours(store, transcripts=transcripts), theirs, agreed)
        for path in comparison.paths():
            there = sync_form.version(theirs.notes.get(path))
            if there != agreed.get(path) and comparison.verdict(path) == "same":
                ledger.settle(path, there)
        ledger.save()
    return comparison


def _send(store: Store, clone: Clone, comparison: SyncComparison, report: SyncReport) -> None:
    ours, theirs = comparison.ours, comparison.theirs
    taken = theirs.notes.keys() | theirs.held.keys()
    folders = {str(parent) for path in taken for parent in PurePosixPath(path).parents}
    outgoing: dict[str, Note | None] = {}
    copies: dict[str, Note] = {}
    for path in comparison.paths():
        if (verdict := comparison.verdict(path)) not in ("send", "conflict"):
            continue
        try:
            if path in folders or any(str(parent) in taken for parent in PurePosixPath(path).parents):
                raise Refused("a file or folder on the remote is in its way")
            if verdict == "conflict":
                copies[path] = _set_aside(theirs.notes[path], taken | ours.notes.keys() | ours.held.keys())
            outgoing[path] = ours.notes.get(path)
        except HmemError as error:
            theirs.held[path] = str(error)
    texts = _unmasked(outgoing, copies, comparison)
    outgoing = {path: note for path, note in outgoing.items() if path in texts}
    copies = {path: copy for path, copy in copies.items() if path in texts}
    if not outgoing:
        return
    _refuse_secrets(store, [note for note in outgoing.values() if note])
    written = outgoing | {copy.path: copy for copy in copies.values()}
    files = {path: None if text is None else text.encode("utf-8", "replace") for path, text in texts.items()}
    clone.push(files, f"Sync {len(files):,} note{'s' if len(files) > 1 else ''}\n")
    # From here on `theirs` is the remote as the push left it.
    theirs.notes = {path: note for path, note in (theirs.notes | written).items() if note}
    report.sent = list(outgoing)
    report.conflicts = [{"path": path, "copy": copy.path} for path, copy in copies.items()]


def _unmasked(
    outgoing: dict[str, Note | None], copies: dict[str, Note], comparison: SyncComparison
) -> dict[str, str | None]:
    """Each file to send, with the remote's own text for our masks. A note for which that is unknown is held."""
    theirs = comparison.theirs
    leaving = [path for path, note in outgoing.items() if note is None and path in theirs.originals.masked]
    texts: dict[str, str | None] = {}
    for path, note in outgoing.items():
        try:
            source = path if not note or path in theirs.notes else theirs.originals.source_of(note, leaving)
            # The masks in a note that began here, such as a transcript, are on our own text.
            changed_there = sync_form.version(theirs.notes.get(path)) != comparison.agreed.get(path)
            shared = changed_there or source in theirs.originals.masked or (path not in theirs.notes and bool(leaving))
            files = {path: theirs.originals.restored(note, source, shared=shared) if note else None}
            if copy := copies.get(path):
                files[copy.path] = theirs.originals.restored(copy, path, shared=True)
            texts |= files
        except Refused as error:
            theirs.held[path] = str(error)
    if any(path not in texts and path not in theirs.notes for path in outgoing):
        # The note that is held may be one of these under a new name.
        theirs.held |= dict.fromkeys(leaving, "a note that may have taken its place is held")
        return {path: text for path, text in texts.items() if path not in leaving}
    return texts


def _set_aside(note: Note, taken: set[str]) -> Note:
    """The other side's text as a note of its own, which shares no name with ours."""
    stem = f"{note.path[:-3]}-conflict-{(sync_form.version(note) or '')[-6:]}"
    path = free_name(stem, taken.__contains__, ".md")
    return note.with_meta(id=None, permalink=None, label=None, title=f"{note.title} (conflict)").at(path)


def _refuse_secrets(store: Store, notes: list[Note]) -> None:
    credentials = Credentials(store.home)
    if holders := [note.path for note in notes if credentials.sure(f"{note.path}\n\n{note.render()}")]:
        raise Refused(f"Nothing was sent: there is a secret value in {', '.join(holders)}. {WAY_OUT}")


def _receive(change: Change, comparison: SyncComparison, report: SyncReport) -> None:
    ours, theirs = comparison.ours.notes, comparison.theirs.notes
    held = comparison.theirs.held | comparison.ours.held
    verdicts = {path: comparison.verdict(path) for path in comparison.paths()}
    standing = set()
    for note in comparison.ours.candidates:
        path, version, over, _ = arrivals.of(note) or arrivals.Arrival("", "", "", "")
        there, here = (sync_form.version(side.get(path)) or "" for side in (theirs, ours))
        current = version == there and (over == here or note.status == "rejected")
        if path in held or verdicts.get(path) == "conflict" or (current and verdicts.get(path) == "receive"):
            standing.add(path)
            if note.status == "pending":
                report.pending += 1
        else:
            change.remove(note.path)
    for path in (path for path, verdict in verdicts.items() if verdict == "receive" and path not in standing):
        try:
            if path not in ours and change.store.exists(path):
                raise Refused("another file here has that name")
            if change.credentials.sure(path):
                raise Refused("its name holds a secret value")
            note = arrivals.candidate(path, theirs.get(path), ours.get(path))
            place = change.free_path(review.FOLDER, f"arrived {note.id}")
            change.write(note.with_meta(digest=review.digest(note, ours.get(path))).at(place))
        except HmemError as error:
            held[path] = str(error)
            continue
        action = "remove" if path not in theirs else "replace" if path in ours else "add"
        report.arrived.append({"id": note.id, "path": path, "action": action})
    report.pending += len(report.arrived)
    report.skipped = [{"item": path, "reason": reason} for path, reason in sorted(held.items())]
    change.summary = f"Received {len(report.arrived):,} for review"
