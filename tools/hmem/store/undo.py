"""Taking a change back without disturbing what has been written since."""

from dataclasses import dataclass

from ..base import clock
from ..base.errors import Refused
from ..host import memory_files
from . import history, watch
from .change import Change, changing, content, entries_of
from .folder import Store
from .history import HOST_FILES, OBSERVED, Record, Touched
from .scope import OWNER
from .snapshot import Keeper


@dataclass(frozen=True)
class Undone:
    change: Record
    record: Record | None
    """The undo's own record; undoing that redoes the change."""
    warnings: list[str]


def undo(store: Store, change_id: str | None = None, audience: str = OWNER) -> Undone:
    if not history.folder(store).is_dir():
        raise Refused("There is nothing to undo: hmem has recorded no change here.")
    with changing(store, "undo", audience=audience, host=store.project is None) as change:
        watch.catch_up(store, shown=False)
        record = _choose(store, change_id, audience)
        change.summary, change.undoes = f"Undo {record.id}: {record.summary}", record.id
        keeper = Keeper(change.credentials)
        edited = [file.name for file in record.files if not _revert(change, record, file, keeper)]
        if edited and not change.wanted:
            raise Refused(f"{edited[0]} has changed since, and undoing would overwrite it. Undo later changes first.")
        warnings = [f"{name} has changed since and was left as it is." for name in edited]
        warnings += _secret_warnings(keeper) + _size_warnings(change)
        if all(content(store, name) == data for name, data in change.wanted.items()):
            _mark_undone(change, record)
    return Undone(record, change.record, warnings)


def _choose(store: Store, change_id: str | None, audience: str) -> Record:
    wanted = history.get(store, change_id, audience) if change_id else None
    for record, undone in history.standing(store):
        if wanted and record.id == wanted.id:
            if undone:
                raise Refused(f"Change {record.id} has already been undone.")
            return record
        if not wanted and not undone and record.audience == audience and _undone_by_default(record):
            return record
    raise Refused("There is nothing to undo. `hmem history` lists the changes.")


def _undone_by_default(record: Record) -> bool:
    if record.kind == OBSERVED:
        # One that we noticed only in passing is not what the user last did, and one that only added lost nothing.
        return not record.in_passing and any(file.entries()[0] for file in record.files)
    return bool(record.files) and record.undoes is None


def _revert(change: Change, record: Record, file: Touched, keeper: Keeper) -> bool:
    """False if the file was edited since and must stay."""
    current = content(change.store, file.name)
    after = Keeper(change.credentials).restore(file.after) if file.after else None
    if current != after and file.name not in HOST_FILES and current is not None:
        return current == (Keeper(change.credentials).restore(file.before) if file.before else None)
    before = keeper.restore(file.before) if file.before else None
    base, earlier = entries_of(after), entries_of(before, file.before and file.before.encoding)
    if record.kind == OBSERVED:
        # What Hermes dropped comes back; what it added stays.
        base = [entry for entry in base if entry in earlier]
    if file.name not in HOST_FILES or entries_of(current) == base:
        change.wanted[file.name] = before
    else:
        change.set_entries(HOST_FILES[file.name], memory_files.merge(base, earlier, entries_of(current)))
    return True


def _mark_undone(change: Change, record: Record) -> None:
    """The files already are as they were; without a record, the next undo would choose this change again."""
    store = change.store
    marker = Record(history.next_id(store), clock.stamp(), "undo", change.summary, [], "", change.audience, record.id)
    history.save(history.path_of(store, marker.id), marker)


def _secret_warnings(keeper: Keeper) -> list[str]:
    back = [
        f"The value of {name} is in plain text again; `hmem tidy` moves it out." for name in sorted(keeper.restored)
    ]
    return back + [f"{name} has changed since, so its name stands for the value." for name in sorted(keeper.changed)]


def _size_warnings(change: Change) -> list[str]:
    warnings = []
    for name in sorted(HOST_FILES.keys() & change.wanted):
        size = len(memory_files.join(entries_of(change.wanted[name])))
        if size > (limit := change.store.home.config.limit(HOST_FILES[name])):
            warnings.append(f"{name} holds {size:,} characters, over its {limit:,}; Hermes can add nothing to it.")
    return warnings
