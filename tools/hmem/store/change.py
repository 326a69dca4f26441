"""The one way to change notes and Hermes's files: under lock, whole or not at all, and into history.

The record is saved as `pending.json` before any file is touched and renamed when all are done. Whoever finds one
after a crash finishes the change.
"""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ..base import clock
from ..base.decoding import MIB, read_bytes, verbatim
from ..base.errors import BadInput, Refused
from ..base.files import locked, sweep
from ..base.names import free_name
from ..hermes import memory_files
from . import history, steps, watch
from .credentials import WAY_OUT, Credentials
from .folder import PENDING, Store
from .history import HOST_FILES, Record, Touched
from .kinds import Kind
from .note import NOTE_LIMIT, Note, slug
from .scope import OWNER
from .snapshot import Snapshot, Snapshots


@dataclass
class Change:
    store: Store
    kind: str
    summary: str
    credentials: Credentials
    """Values that `credentials.replace` takes out of a text reach the env file with the change."""
    by: str = ""
    audience: str = OWNER
    undoes: str | None = None
    milestone: bool = False
    wanted: dict[str, bytes | None] = field(default_factory=dict)
    record: Record | None = None
    """Set on commit, unless nothing differed."""
    variables: list[str] = field(default_factory=list)
    """Set on commit: the names added to the env file."""
    encodings: dict[str, str] = field(default_factory=dict)
    """For a file that is being converted, the encoding that it has now."""
    proposal: Note | None = None
    """The candidate that was filed in place of what was wanted."""

    def write(self, note: Note) -> None:
        """Refuses a secret that the file does not already hold; `credentials` can replace or mask it first.

        A summary is masked instead, since there is nobody to refuse.
        """
        if self.kind == Kind.SUMMARY:
            note = note.with_body(self.credentials.mask(note.body))
        data = note.render().encode("utf-8", "replace")
        if len(data) > NOTE_LIMIT:
            raise Refused(f"{note.path} would be {len(data):,} bytes; the limit is {NOTE_LIMIT // MIB} MiB. Split it.")
        if found := self.credentials.sure(f"{note.get('title')}\n\n{note.body}"):
            # Text that is being moved or edited may hold what a person typed into it.
            sources = (name for name, content in self.wanted.items() if content is None or name in HOST_FILES)
            names = [f"notes/{note.path}", *sources]
            held = "\n".join(verbatim(content(self.store, name) or b"").text for name in names)
            if any(secret.value not in held for secret in found):
                raise Refused(f"The text holds a secret value. {WAY_OUT}")
        if blocker := next((folder for folder in self.store.locate(note.path).parents if folder.is_file()), None):
            raise Refused(f"{blocker.name} is a file, so {note.path} cannot go inside it. Choose another folder.")
        self.wanted[f"notes/{note.path}"] = data

    def remove(self, path: str) -> None:
        """For a move, remove first and then write."""
        self.store.locate(path)
        self.wanted[f"notes/{path}"] = None

    def set_entries(self, target: str, entries: list[str]) -> None:
        """Rewrite one of Hermes's files. The change must have been opened with `host=True`."""
        self.wanted[f"memories/{memory_files.FILE_NAMES[target]}"] = memory_files.join(entries).encode()

    def free_path(self, folder: str, title: str) -> str:
        """A path for a new note that neither a file nor this change has taken."""
        return self.free_name(f"{folder.strip('/')}/{slug(title)}.md".lstrip("/"))

    def free_name(self, path: str) -> str:
        """The path, or if it is taken the same with a number."""
        stem, ending = path[:-3], path[-3:]
        return free_name(stem, lambda name: f"notes/{name}" in self.wanted or self.store.exists(name), ending)


@contextlib.contextmanager
def changing(
    store: Store, kind: str, summary: str = "", *, by: str = "", audience: str = OWNER, host: bool = False
) -> Iterator[Change]:
    """Read and decide inside the block; it commits on leaving. With `host`, Hermes's files are locked too."""
    store.create()
    with locked(store.lock_path):
        recover(store)
        watch.follow_reset(store)
        with memory_files.lock_both(store.home) if host else contextlib.nullcontext():
            change = Change(store, kind, summary, Credentials(store.home), by, audience)
            yield change
            _commit(change)
        from . import purge  # it loads SQLite, without which a command that changes nothing starts sooner

        purge.catch_up(store)


def content(store: Store, name: str) -> bytes | None:
    file = history.file_of(store, name)
    return read_bytes(file, MIB if name in HOST_FILES else NOTE_LIMIT) if file.exists() else None


def entries_of(data: bytes | None, encoding: str | None = None) -> list[str]:
    return memory_files.parse(verbatim(data or b"", encoding).text)


def recover(store: Store) -> Record | None:
    """Finish a change that was cut short, keeping whatever others have written since."""
    if not store.is_cut_short:
        return None
    with locked(store.lock_path), memory_files.lock_both(store.home):
        if not store.is_cut_short:
            return None
        record = history.load(_pending(store))
        if any(file.stamp is not None for file in record.files):
            from . import rewriting  # most commands start sooner without it

            rewriting.finish(store, record)
            return None
        snapshots = Snapshots(Credentials(store.home))
        if history.path_of(store, record.id).exists() and _is_closed(store, record):
            _pending(store).unlink()
            return record
        sweep(_pending(store))
        for file in record.files:
            sweep(history.file_of(store, file.name))
            before, after = (snapshots.restore(side) if side else None for side in (file.before, file.after))
            _finish(store, file.name, before, after, record.id)
        _close(store, record)
        return record


def _is_closed(store: Store, record: Record) -> bool:
    with contextlib.suppress(BadInput):
        return history.load(history.path_of(store, record.id)) == steps.compact(record)
    return False


def _finish(store: Store, name: str, before: bytes | None, after: bytes | None, change_id: str) -> None:
    current = content(store, name)
    if current == after:
        return
    if current == before:
        history.put(store, name, after)
    elif name in HOST_FILES:
        merged = memory_files.merge(entries_of(before), entries_of(after), entries_of(current))
        history.put(store, name, memory_files.join(merged).encode())
    elif after is not None:
        history.put(store, f"{name.removesuffix('.md')}-change-{change_id}.md" if current else name, after)


def _commit(change: Change) -> None:
    store, credentials = change.store, change.credentials
    before = {name: content(store, name) for name in change.wanted}
    # Text reaches its new place before it leaves the old one.
    order = sorted(change.wanted, key=lambda name: (change.wanted[name] is None, name in HOST_FILES))
    if not (names := [name for name in order if change.wanted[name] != before[name]]):
        change.variables = credentials.save()
        return
    credentials.learn(verbatim(before[name] or b"", change.encodings.get(name)).raw for name in names)
    snapshots = Snapshots(credentials)

    def kept(data: bytes | None, encoding: str | None = None) -> Snapshot | None:
        return None if data is None else snapshots.take(data, encoding)

    files = [Touched(name, kept(before[name], change.encodings.get(name)), kept(change.wanted[name])) for name in names]
    change.variables = credentials.save()
    if store.project is None:
        _observe(store, required=any(name in HOST_FILES for name in names) and not change.encodings)
    facts = (change.kind, credentials.mask(change.summary), files, change.by, change.audience, change.undoes)
    record = Record(history.next_id(store), clock.stamp(), *facts, milestone=change.milestone)
    history.save(_pending(store), record)
    try:
        for name in names:
            history.put(store, name, change.wanted[name])
        _close(store, record)
    except OSError:
        # If this fails too, the pending record stays and the next command finishes the change instead.
        with contextlib.suppress(OSError):
            _roll_back(store, {name: before[name] for name in reversed(names)})
        raise
    change.record = record


def _observe(store: Store, *, required: bool) -> None:
    try:
        watch.observe(store, in_passing=True)
    except BadInput:
        # A note can be saved even while Hermes's own files are unreadable.
        if required:
            raise


def _roll_back(store: Store, before: dict[str, bytes | None]) -> None:
    for name, data in before.items():
        if content(store, name) != data:
            history.put(store, name, data)
    if HOST_FILES.keys() & before:
        watch.accept(store)
    _pending(store).unlink()


def _close(store: Store, record: Record) -> None:
    if any(file.name in HOST_FILES for file in record.files):
        watch.accept(store)
    if (short := steps.compact(record)) == record:
        _pending(store).replace(history.path_of(store, record.id))
    else:
        history.save(history.path_of(store, record.id), short)
        with contextlib.suppress(OSError):  # the change is complete, and the next one removes the file
            _pending(store).unlink()
    history.leave_hint(store, record)


def _pending(store: Store) -> Path:
    return history.folder(store) / PENDING
