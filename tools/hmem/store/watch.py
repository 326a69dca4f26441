"""Noticing what Hermes, or an editor, did to the two memory files since we last looked."""

import contextlib
from dataclasses import replace

from ..base import clock, state
from ..base.errors import BadInput
from ..base.files import locked
from ..base.state import State
from ..hermes import memory_files
from ..hermes.config import PROVIDER
from ..hermes.memory_files import is_index
from . import dropped, facts, history, reset
from .credentials import Credentials
from .folder import PENDING, Store
from .history import HOST_FILES, OBSERVED, Record, Touched
from .scope import Viewer
from .snapshot import Snapshot, Snapshots

SHRINK_PERCENT = 40
SHRINK_CHARACTERS = 150


def observe(store: Store, *, in_passing: bool = False, viewer: Viewer | None = None) -> Record | None:
    """Record the files if their entries differ from those last seen. The first look only sets the baseline.

    `viewer` is whose save made the difference.
    """
    store.create()
    with locked(store.lock_path):
        follow_reset(store)
        record = unrecorded(store, current := _current(store))
        if record:
            config = store.home.config
            if viewer or config.plugin_enabled or config.provider == PROVIDER:
                _keep_dropped(store, record, viewer or Viewer())
            saved = replace(record, in_passing=in_passing, by=history.AGENT if viewer else record.by)
            history.save(history.path_of(store, record.id), saved)
        _save_seen(store, current)
        return record


def follow_reset(store: Store) -> Record | None:
    """If a file has been deleted, end what had moved out of it. One change records both, so one undo reverts both."""
    if store.project is not None or store.is_cut_short or not _deleted(store):
        return None
    with locked(store.lock_path):
        deleted, seen = _deleted(store), last_seen(store)
        wanted = reset.ended(store, [HOST_FILES[name] for name in deleted], seen) if deleted else {}
        if not wanted:
            return None
        credentials = Credentials(store.home)
        snapshots = Snapshots(credentials)
        files = [Touched(name, Snapshot(credentials.mask(seen[HOST_FILES[name]])), None) for name in deleted]
        for name, data in wanted.items():
            path = history.file_of(store, name)
            before = snapshots.take(path.read_bytes()) if path.exists() else None
            files.append(Touched(name, before, None if data is None else snapshots.take(data)))
        credentials.save()
        summary = "Memory was reset, and its moved entries ended with it"
        record = Record(history.next_id(store), clock.stamp(), OBSERVED, summary, files, by="Hermes or an editor")
        # Whoever finds the pending record after a crash finishes the change.
        history.save(pending := history.folder(store) / PENDING, record)
        for name, data in wanted.items():
            history.put(store, name, data)
        _keep_dropped(store, record, Viewer())
        _save_seen(store, seen_texts(store) | dict.fromkeys(deleted, ""))
        pending.replace(history.path_of(store, record.id))
        return record


def is_up_to_date(store: Store) -> bool:
    return seen_texts(store) == _current(store)


def last_seen(store: Store) -> dict[str, str]:
    """The text of each file, by target."""
    seen = seen_texts(store)
    return {target: seen.get(name, "") for name, target in HOST_FILES.items()}


def _deleted(store: Store) -> list[str]:
    missing = [name for name in HOST_FILES if not history.file_of(store, name).exists()]
    return [name for name in missing if seen_texts(store).get(name)]


def unrecorded(store: Store, current: dict[str, str] | None = None) -> Record | None:
    """What `observe` would record now. Writes nothing."""
    if not (seen := seen_texts(store)):
        return None
    try:
        current = current or _current(store)
    except BadInput:
        return None  # history and undo must work while a file cannot be read
    # A value that has become known since must not show as part of a dropped entry.
    mask = Credentials(store.home).mask
    pairs = [(name, mask(seen[name]), text) for name, text in current.items() if seen[name] != text]
    files = [Touched(name, Snapshot(before), Snapshot(after)) for name, before, after in pairs]
    if not (files := [file for file in files if any(file.entries())]):
        return None
    counts = (f"{file.name}: {len(file.entries()[1])} added, {len(file.entries()[0])} dropped" for file in files)
    summary = "; ".join(counts).replace("memories/", "")
    return Record(history.next_id(store), clock.stamp(), OBSERVED, summary, files, by="Hermes or an editor")


def catch_up(store: Store, *, shown: bool) -> None:
    """Record what is unrecorded before history is used. A plain undo takes it back if it is `shown`, or a shrink."""
    if store.project is None and (record := unrecorded(store)):
        observe(store, in_passing=not (shown or any(is_sudden(file, file.entries()[0]) for file in record.files)))


def is_sudden(file: Touched, lost: list[str]) -> bool:
    """Whether losing these entries took much of the file away."""
    before, after = (len(side.readable) if side else 0 for side in (file.before, file.after))
    gone = min(before - after, len(memory_files.join(lost)))
    return bool(lost) and gone * 100 >= SHRINK_PERCENT * before and (gone >= SHRINK_CHARACTERS or not after)


def accept(store: Store) -> None:
    """Take the files as seen, after a change of our own. Hold the store's lock."""
    # Undoing a conversion puts back a file that cannot be read.
    with contextlib.suppress(BadInput):
        _save_seen(store, _current(store))


def _keep_dropped(store: Store, record: Record, viewer: Viewer) -> None:
    mask = Credentials(store.home).mask_all
    for file in (file for file in record.files if file.name in HOST_FILES):
        gone, added = map(mask, file.entries())
        # An entry that a new one holds whole was only added to.
        ended = [entry for entry in gone if not any(entry in other for other in added)]
        dropped.keep(store, HOST_FILES[file.name], [one for one in ended if not is_index(one)], viewer)


def _current(store: Store) -> dict[str, str]:
    texts = {name: memory_files.read(store.home, target).text for name, target in HOST_FILES.items()}
    credentials = Credentials(store.home)
    credentials.learn(texts.values())
    return {name: credentials.mask(text) for name, text in texts.items()}


def seen_texts(store: Store) -> dict[str, str]:
    """Hermes's files as last seen, masked, by their names in history. Empty before the first look."""
    return state.read(store.state / State.SEEN, lambda seen: {name: str(seen[name]) for name in HOST_FILES}) or {}


def _save_seen(store: Store, current: dict[str, str]) -> None:
    if current != (seen := seen_texts(store)):
        for name, target in HOST_FILES.items():
            earlier, entries = memory_files.parse(seen.get(name, "")), memory_files.parse(current[name])
            new = [entry for entry in entries if entry not in earlier]
            gone = [entry for entry in earlier if entry not in entries]
            unknown = [entry for entry in new if not facts.stored(store.home, entry)]
            for fact in facts.traced(store.home, unknown, gone).values():
                facts.save(store.home, replace(fact, target=target))
            dropped.revive(store, target, Credentials(store.home).mask_all(new))
        state.write(store.state / State.SEEN, current)
