"""Changing notes and history together, outside history: all of it or none.

It uses the journal of every change, `pending.json`, but puts there only what the files are to hold.
"""

import contextlib
import errno
import os
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..base import clock
from ..base.decoding import Decoded, verbatim
from ..base.errors import Refused
from ..base.files import sweep
from . import catalog, erased, history, scan
from .credentials import Credentials
from .folder import PENDING, Store
from .history import HOST_FILES, Record, Touched
from .scope import OWNER
from .snapshot import Snapshot, Snapshots
from .steps import NOTES


@dataclass
class Rewrite:
    store: Store
    files: dict[str, bytes | None] = field(default_factory=dict)
    """By their names in history. None removes the file."""
    records: list[Record] = field(default_factory=list)
    stamps: dict[str, str] = field(default_factory=dict)
    """Of files as they were read. If an editor has saved one since, nothing is changed."""

    def commit(self, kind: str = "", summary: str = "", by: str = "", audience: str = OWNER) -> None:
        """Hold the store's lock. With a `kind`, history says that it happened."""
        store, snapshots, files = self.store, Snapshots(Credentials(self.store.home)), []
        own = Record(history.next_id(store), clock.stamp(), kind, summary, [], by, audience)
        records = [*self.records, own] if kind else self.records
        wanted = self.files | {f"state/{history.place_of(one.id)}": history.encoded(one) for one in records}
        # Text reaches its new name before it leaves the old.
        for name, data in sorted(wanted.items(), key=lambda item: item[1] is None):
            file = history.file_of(store, name)
            if (stamp := scan.stamp_at(file)) != self.stamps.get(name, stamp):
                raise Refused(f"{name} was saved just now by another program. Nothing has changed; try again.")
            if stamp and not os.access(file.parent, os.W_OK):
                raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(file.parent))
            after = None if data is None else snapshots.take(data) if _is_text(name) else Snapshot(verbatim(data).raw)
            files.append(Touched(name, None, after, stamp=stamp))
        if files:
            snapshots.credentials.save()
            history.save(history.folder(store) / PENDING, pending := replace(own, files=files))
            finish(store, pending)


def finish(store: Store, pending: Record) -> None:
    """Carry out the journal. Hold the store's lock and Hermes's."""
    snapshots = Snapshots(Credentials(store.home))
    for one in pending.files:
        sweep(file := history.file_of(store, one.name))
        data = snapshots.restore(one.after) if one.after else None
        if _is_text(one.name) and scan.stamp_at(file) != one.stamp:
            if not file.exists() or (now := verbatim(file.read_bytes())).data == data:
                continue
            # Someone wrote to the file between a crash and now, and what they wrote must stay.
            data = Decoded(erased.of(store, pending.audience).blank(now.raw), now.encoding).data
        history.put(store, one.name, data)
    paths = [one.name.removeprefix(NOTES) for one in pending.files if one.name.startswith(NOTES)]
    for path in paths:
        with contextlib.suppress(OSError):  # a folder that is left empty goes too
            for folder in Path(path).parents[:-1]:
                (store.folder / folder).rmdir()
    catalog.drop_stale(store, paths)
    (history.folder(store) / PENDING).unlink()


def _is_text(name: str) -> bool:
    return name in HOST_FILES or name.startswith(NOTES)
