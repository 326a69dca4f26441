"""Changing notes and history together, outside history: all of it or none.

Each new content is first written beside its file. Only then is the list of them saved, and whoever finds that list
after a crash finishes the work. Neither holds any of the text that goes.
"""

import contextlib
import errno
import json
import os
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from ..base import clock
from ..base.decoding import Decoded, verbatim
from ..base.errors import BadInput, Refused
from ..base.files import TEMPORARY, write_atomic
from ..base.state import State
from . import database, erased, history, scan
from .folder import JOURNAL, Store
from .history import Record


@dataclass
class Rewrite:
    store: Store
    audience: str = ""
    files: dict[str, bytes | None] = field(default_factory=dict)
    """By their names in history. None removes the file."""
    records: list[Record] = field(default_factory=list)
    stamps: dict[str, str] = field(default_factory=dict)
    """Of files as they were read. If an editor has saved one since, nothing is changed."""
    prune: bool = False
    """Whether a folder that is left empty goes too."""

    def commit(self) -> None:
        """Hold the store's lock. The index is discarded, as it holds the old text."""
        store, token, began = self.store, os.urandom(4).hex(), clock.now().replace(second=0, microsecond=0)
        wanted = self.files | {name_of(record): history.encoded(record) for record in self.records}
        entries, staged = [], []
        try:
            # Text reaches its new name before it leaves the old.
            for number, name in enumerate(sorted(wanted, key=lambda name: wanted[name] is None)):
                file = _file(store, name)
                if (stamp := scan.stamp_at(file)) != self.stamps.get(name, stamp):
                    raise Refused(f"{name} was saved just now by another program. Nothing has changed; try again.")
                if (data := wanted[name]) is not None:
                    staged.append(_beside(file, token, number))
                    write_atomic(staged[-1], data, file.stat().st_mode & 0o777 if stamp else None)
                elif not os.access(file.parent, os.W_OK):
                    raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(file.parent))
                entries.append((name, data is not None, stamp))
            database.discard(store)
            facts = {"token": token, "audience": self.audience, "since": began.isoformat(), "prune": self.prune}
            write_atomic(journal(store), json.dumps(facts | {"files": entries}).encode())
        except BaseException:
            for file in staged:
                with contextlib.suppress(OSError):
                    file.unlink()
            raise
        finish(store)


def name_of(record: Record) -> str:
    return f"state/history/{int(record.id):06}.json"


def journal(store: Store) -> Path:
    return history.folder(store) / JOURNAL


def finish(store: Store) -> None:
    """Carry out the saved list. Hold the store's lock and Hermes's."""
    try:
        plan = json.loads(journal(store).read_bytes())
    except ValueError:
        raise BadInput(f"{journal(store)} is damaged. Delete it, then erase again.") from None
    for number, (name, stays, stamp) in enumerate(plan["files"]):
        file = _file(store, name)
        staged = _beside(file, plan["token"], number)
        if not (staged if stays else file).exists():
            continue
        if scan.stamp_at(file) != stamp and not name.startswith("state/"):
            _blank_afresh(file, erased.Erased(store, plan["audience"], datetime.fromisoformat(plan["since"])))
            staged.unlink(missing_ok=True)
        elif stays:
            staged.replace(file)
        else:
            file.unlink()
    for name, stays, _ in plan["files"] if plan["prune"] else ():
        if not stays and name.startswith("notes/"):
            _prune(store, name.removeprefix("notes/"))
    database.discard(store)
    journal(store).unlink()


def _blank_afresh(file: Path, marks: erased.Erased) -> None:
    """Someone wrote to the file between the crash and now, and what they wrote must stay."""
    if file.exists():
        now = verbatim(file.read_bytes())
        write_atomic(file, Decoded(marks.blank(now.raw), now.encoding).data)


def _prune(store: Store, path: str) -> None:
    with contextlib.suppress(OSError):
        for folder in Path(path).parents[:-1]:
            (store.folder / folder).rmdir()


def _file(store: Store, name: str) -> Path:
    # The marks serve conversations, whichever project was erased from.
    file = store.home.ours / State.ERASED if name == f"state/{State.ERASED}" else history.file_of(store, name)
    return Path(os.path.realpath(file))


def _beside(file: Path, token: str, number: int) -> Path:
    return file.with_name(f".{token}-{number}{TEMPORARY}")
