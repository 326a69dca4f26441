"""Noticing what Hermes, or an editor, did to the two memory files since we last looked."""

import contextlib
import json
from dataclasses import replace
from pathlib import Path

from ..base import clock
from ..base.errors import BadInput
from ..base.files import locked, write_atomic
from ..hermes import memory_files
from ..hermes.config import PROVIDER
from . import copies, facts, history, reset
from .copies import Copies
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
                _copy(store, record, viewer or Viewer())
            history.save(history.path_of(store, record.id), replace(record, in_passing=in_passing))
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
        _copy(store, record, Viewer())
        _save_seen(store, _seen(store) | dict.fromkeys(deleted, ""))
        pending.replace(history.path_of(store, record.id))
        return record


def is_up_to_date(store: Store) -> bool:
    return _seen(store) == _current(store)


def last_seen(store: Store) -> dict[str, str]:
    """The text of each file, by target."""
    seen = _seen(store)
    return {target: seen.get(name, "") for name, target in HOST_FILES.items()}


def _deleted(store: Store) -> list[str]:
    missing = [name for name in HOST_FILES if not history.file_of(store, name).exists()]
    return [name for name in missing if _seen(store).get(name)]


def unrecorded(store: Store, current: dict[str, str] | None = None) -> Record | None:
    """What `observe` would record now. Writes nothing."""
    if not (seen := _seen(store)):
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
        current, seen = _current(store), _seen(store)
        for name, target in HOST_FILES.items() if (store.folder / copies.FOLDER).is_dir() else ():
            # An undo may have brought back what was withdrawn.
            back = Copies(store, target)
            back.add(set(memory_files.parse(current[name])) - set(memory_files.parse(seen.get(name, ""))), None)
            back.write()
        _save_seen(store, current)


def _copy(store: Store, record: Record, viewer: Viewer) -> None:
    """Keep what was dropped, and what was added, where a search finds it."""
    mask = Credentials(store.home).mask_all
    for file in (file for file in record.files if file.name in HOST_FILES):
        kept, (dropped, added) = Copies(store, HOST_FILES[file.name]), map(mask, file.entries())
        kept.follow(dropped, added, added, viewer)
        kept.write()


def _current(store: Store) -> dict[str, str]:
    texts = {name: memory_files.read(store.home, target).text for name, target in HOST_FILES.items()}
    credentials = Credentials(store.home)
    credentials.learn(texts.values())
    return {name: credentials.mask(text) for name, text in texts.items()}


def _seen_path(store: Store) -> Path:
    return history.folder(store) / "seen.json"


def _seen(store: Store) -> dict[str, str]:
    try:
        seen = json.loads(_seen_path(store).read_bytes())
        return {name: str(seen[name]) for name in HOST_FILES}
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return {}


def _save_seen(store: Store, current: dict[str, str]) -> None:
    if current != (seen := _seen(store)):
        for name, target in HOST_FILES.items():
            earlier, entries = memory_files.parse(seen.get(name, "")), memory_files.parse(current[name])
            unknown = [entry for entry in entries if entry not in earlier and not facts.stored(store.home, entry)]
            dropped = [entry for entry in earlier if entry not in entries]
            for fact in facts.traced(store.home, unknown, dropped).values():
                facts.save(store.home, replace(fact, target=target))
        write_atomic(_seen_path(store), json.dumps(current, ensure_ascii=False, indent=1).encode())
