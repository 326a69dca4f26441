"""Taking a change back without disturbing what has been written since."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass

from ..base import clock
from ..base.errors import BadInput, Refused
from ..hermes import memory_files
from . import facts, history, moved, purge, steps, watch
from .change import Change, changing, content, entries_of
from .folder import Store
from .history import AGENT, GUARD, HOST_FILES, OBSERVED, Record, Touched
from .reverting import Blocked, Reverting
from .scope import OWNER, Viewer
from .snapshot import Snapshots

TASK = "task"


@dataclass(frozen=True)
class Undone:
    change: Record
    record: Record | None
    """The undo's own record; undoing that redoes the change."""
    warnings: list[str]


def changes(store: Store, viewer: Viewer) -> Iterator[tuple[Record, bool]]:
    """Those that the viewer may see, newest first, each with whether it has been undone."""
    # History can be read even where the store cannot be written.
    with contextlib.suppress(OSError, BadInput):
        purge.catch_up(store)
        watch.catch_up(store, shown=True)
    seen = ((steps.seen_by(record, viewer), undone) for record, undone in history.standing(store))
    return ((record, undone) for record, undone in seen if record)


def undo(
    store: Store, change_id: str | None = None, audience: str = OWNER, *, viewer: Viewer | None = None, by: str = ""
) -> Undone:
    """With a `viewer`, only a change of its audience and its workspace. `by` says whether the agent is asking."""
    if not history.folder(store).is_dir():
        raise Refused("There is nothing to undo: hmem has recorded no change here.")
    audience = viewer.audience if viewer else audience
    with changing(store, "undo", audience=audience, host=store.project is None) as change:
        purge.catch_up(store)
        watch.catch_up(store, shown=False)
        record, later = _choose(store, change_id, audience, viewer, by)
        change.summary, change.undoes = f"Undo {record.id}: {record.summary}", record.id
        snapshots = Snapshots(change.credentials)
        warnings = _revert(change, record, later, snapshots) + _secret_warnings(snapshots) + _size_warnings(change)
        if record.kind != OBSERVED:
            _keep_what_returns(change)
        if all(content(store, name) == data for name, data in change.wanted.items()):
            _mark_undone(change, record)
    return Undone((viewer and steps.seen_by(record, viewer)) or record, change.record, warnings)


def _choose(
    store: Store, change_id: str | None, audience: str, viewer: Viewer | None, by: str
) -> tuple[Record, list[Record]]:
    """The change, and those after it. With no id, the caller's own latest."""
    wanted = history.get(store, change_id, audience) if change_id else None
    if wanted and viewer and not steps.seen_by(wanted, viewer):
        raise Refused(f"Change {wanted.id} belongs to another workspace. Undo it from inside that repository.")
    later: list[Record] = []
    others: list[Record] = []
    went_on = False
    for record, undone in history.standing(store):
        if wanted and record.id == wanted.id:
            if undone:
                raise Refused(f"Change {record.id} has already been undone.")
            return record, later
        # Once a task has gone on, what went before is bookkeeping too.
        bookkeeping = record.kind == TASK and (went_on or not _is_progress(record))
        went_on = went_on or bookkeeping
        eligible = not (wanted or undone or bookkeeping) and record.audience == audience and _undone_by_default(record)
        if eligible and (not viewer or steps.seen_by(record, viewer)):
            if record.kind != GUARD and (record.by != AGENT or by == AGENT):
                return record, later
            others.append(record)
        later.append(record)
    if others and others[0].kind in (GUARD, OBSERVED):
        # Undoing a move or a removal only brings text back, so no save is lost by it.
        return others[0], later[: later.index(others[0])]
    if others:
        raise Refused(f"You have no change to undo. The agent's latest is {others[0].id}: `hmem undo {others[0].id}`.")
    raise Refused("There is nothing to undo. `hmem history` lists the changes.")


def _is_progress(record: Record) -> bool:
    """Whether a task was started or finished, or a step of it ticked off."""
    ticked = any(file.before and file.name.casefold().endswith("/checklist.md") for file in record.files)
    return ticked or record.milestone


def _undone_by_default(record: Record) -> bool:
    if record.kind == OBSERVED:
        # One that we noticed only in passing is not what the user last did, and one that only added lost nothing.
        return not record.in_passing and any(file.entries()[0] for file in record.files)
    return bool(record.files) and record.undoes is None


def _revert(change: Change, record: Record, later: list[Record], snapshots: Snapshots) -> list[str]:
    """Returns the warnings. A file that has changed since may stay only if no text is lost by it."""
    for file in record.files:
        if file.name in HOST_FILES:
            _revert_entries(change, record, file, snapshots)
    reverting = Reverting(change, later, snapshots)
    blocked = []
    # What comes back goes last, when it is known which notes make way.
    for step in sorted(steps.of(record), key=lambda step: step.after is None):
        name = step.versions[0].name
        try:
            if name.startswith(facts.PREFIX):
                before, after = (snapshots.restore(one.snapshot) if one else None for one in (step.before, step.after))
                change.wanted[name] = facts.reverted(before, after, content(change.store, name))
            elif name not in HOST_FILES:
                reverting.revert(step)
        except Blocked as reason:
            if not (reverting.loses_nothing(step) and _take_out_returned(change, name)):
                blocked.append((reverting.loses_nothing(step), str(reason)))
    if blocked and not (change.wanted and min(blocked)[0]):
        raise Refused(f"Change {record.id} was not undone, as {min(blocked)[1]}. Undo later changes first.")
    return [f"{reason} and was left as it is." for _, reason in blocked] + reverting.warnings


def _revert_entries(change: Change, record: Record, file: Touched, snapshots: Snapshots) -> None:
    current = entries_of(content(change.store, file.name))
    before = snapshots.restore(file.before) if file.before else None
    earlier = entries_of(before, file.before.encoding if file.before else None)
    base = entries_of(Snapshots(change.credentials).restore(file.after) if file.after else None)
    if record.kind == OBSERVED:
        # What Hermes dropped comes back; what it added stays.
        base = [entry for entry in base if entry in earlier]
    if current == base:
        change.wanted[file.name] = before
    else:
        change.set_entries(HOST_FILES[file.name], memory_files.merge(base, earlier, current))


def _returning(change: Change) -> list[str]:
    """The entries that the undo puts back into Hermes's files."""
    return [
        entry
        for name in HOST_FILES.keys() & change.wanted
        for entry in entries_of(change.wanted[name])
        if entry not in entries_of(content(change.store, name))
    ]


def _take_out_returned(change: Change, name: str) -> bool:
    """A note of moved entries that has gained others since gives up only those that return. False if it has none."""
    path = name.removeprefix(steps.NOTES)
    if not (path.startswith(f"{moved.FOLDER}/") and change.store.exists(path)):
        return False
    note = change.store.read(path)
    rest = moved.without(note, _returning(change))
    if rest != note:
        change.wanted[name] = moved.as_file(rest)
    return rest != note


def _keep_what_returns(change: Change) -> None:
    """Or the guard would move it out again at the next save."""
    for entry in map(change.credentials.mask, _returning(change)):
        name = facts.name_of(entry)
        fact = facts.decoded(entry, change.wanted[name] if name in change.wanted else content(change.store, name))
        if fact and facts.restored(fact, change.audience) != fact:
            change.wanted[name] = facts.encoded(facts.restored(fact, change.audience))


def _mark_undone(change: Change, record: Record) -> None:
    """The files already are as they were; without a record, the next undo would choose this change again."""
    store, summary = change.store, f"Undo {record.id}"
    marker = Record(history.next_id(store), clock.stamp(), "undo", summary, [], "", change.audience, record.id)
    history.save(history.path_of(store, marker.id), marker)


def _secret_warnings(snapshots: Snapshots) -> list[str]:
    back = [
        f"The value of {name} is in plain text again; `hmem tidy` moves it out." for name in sorted(snapshots.restored)
    ]
    return back + [f"{name} has changed since, so its name stands for the value." for name in sorted(snapshots.changed)]


def _size_warnings(change: Change) -> list[str]:
    warnings = []
    for name in sorted(HOST_FILES.keys() & change.wanted):
        size = len(memory_files.join(entries_of(change.wanted[name])))
        if size > (limit := change.store.home.config.limit(HOST_FILES[name])):
            warnings.append(f"{name} holds {size:,} characters, over its {limit:,}; Hermes can add nothing to it.")
    return warnings
