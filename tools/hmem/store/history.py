"""The record of changes: one JSON file each, holding every touched file, or an excerpt of it, before and after."""

import contextlib
import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ..base.errors import BadInput, Refused
from ..base.files import write_atomic
from ..hermes import memory_files
from .folder import Store
from .scope import OWNER
from .snapshot import Snapshot

OBSERVED = "hermes"
"""The kind of a change that we only saw: Hermes, or an editor, made it."""
AGENT = "agent"
"""Who made a change, if the agent saved it."""
GUARD = "guard"
"""The kind of a change that the guard made on its own."""
HINT_EVERY = 25
HOST_FILES = {f"memories/{name}": target for target, name in memory_files.FILE_NAMES.items()}


@dataclass(frozen=True)
class Touched:
    name: str
    """`memories/NAME`, `notes/PATH` or `state/PATH`, so that a home can be moved."""
    before: Snapshot | None
    after: Snapshot | None
    places: list[int] | None = None
    """Set if the snapshots are excerpts: where in the note's body each changed run begins."""
    stamp: str | None = None
    """Set, in place of `before`, while a file is rewritten outside history: the file's stamp as it was read."""

    def entries(self) -> tuple[list[str], list[str]]:
        """For one of Hermes's files: the entries dropped, and those added."""
        before, after = (memory_files.parse(side.readable) if side else [] for side in (self.before, self.after))
        kept = set(before) & set(after)
        return [entry for entry in before if entry not in kept], [entry for entry in after if entry not in kept]

    def as_json(self) -> dict[str, Any]:
        action = "created" if self.before is None else "removed" if self.after is None else "changed"
        entries = dict(zip(("dropped", "added"), self.entries(), strict=True)) if self.name in HOST_FILES else {}
        return {"file": self.name, "action": action, **entries}


@dataclass(frozen=True)
class Record:
    id: str
    time: str
    kind: str
    summary: str
    files: list[Touched]
    by: str = ""
    audience: str = OWNER
    """Whose change it is; nobody else sees or undoes it."""
    undoes: str | None = None
    in_passing: bool = False
    """Observed on the way to a change of our own, not by a scheduled check."""
    milestone: bool = False
    """Whether it started or finished a task."""

    def as_json(self) -> dict[str, Any]:
        facts = {key: getattr(self, key) for key in ("id", "time", "kind", "summary", "by", "undoes")}
        return facts | {"files": [file.as_json() for file in self.files]}


def folder(store: Store) -> Path:
    return store.state / "history"


def path_of(store: Store, change_id: str) -> Path:
    return store.state / place_of(change_id)


def place_of(change_id: str) -> str:
    return f"history/{int(change_id):06}.json"


def file_of(store: Store, name: str) -> Path:
    if name.startswith("memories/"):
        return store.home.path / "memories" / Path(name).name
    if name.startswith(("state/", "own/")) and ".." not in name:
        # What holds for the whole home lies in the agent's own store, whichever project is being changed.
        return (store.home.ours if name.startswith("own/") else store.state).joinpath(*name.split("/")[1:])
    return store.locate(name.removeprefix("notes/"))


def put(store: Store, name: str, data: bytes | None) -> None:
    """None removes the file."""
    file = file_of(store, name)
    if data is None:
        file.unlink(missing_ok=True)
    else:
        write_atomic(file, data)
    if name.startswith("notes/"):
        store.touched(name.removeprefix("notes/"))


def next_id(store: Store) -> str:
    """Counted on from a recent number, so that a long history costs no listing."""
    number = _hint(folder(store))
    if not (number and path_of(store, str(number)).exists()):
        number = max(_numbers(store), default=0)
    while path_of(store, str(number := number + 1)).exists():
        continue
    return str(number)


def leave_hint(store: Store, record: Record) -> None:
    """For `next_id`. Losing it costs one listing."""
    if abs(int(record.id) - _hint(folder(store))) >= HINT_EVERY:
        with contextlib.suppress(OSError):
            write_atomic(folder(store) / "recent", record.id.encode())


def _hint(records: Path) -> int:
    with contextlib.suppress(OSError, ValueError):
        return int((records / "recent").read_bytes())
    return 0


def newest_first(store: Store) -> Iterator[Record]:
    """A damaged record is passed over here, and named when asked for by id."""
    for number in sorted(_numbers(store), reverse=True):
        try:
            yield load(path_of(store, str(number)))
        except BadInput:
            continue


def standing(store: Store) -> Iterator[tuple[Record, bool]]:
    """Each change, newest first, with whether it has been undone."""
    undone: set[str | None] = set()
    for record in newest_first(store):
        yield record, record.id in undone
        if record.id not in undone:
            undone.add(record.undoes)


def get(store: Store, change_id: str, audience: str) -> Record:
    if change_id.isdecimal() and len(change_id) < 12 and path_of(store, change_id).exists():
        record = load(path_of(store, change_id))
        if record.audience == audience:
            return record
    raise Refused(f"There is no change {change_id!r}. `hmem history` lists them.")


def save(path: Path, record: Record) -> None:
    write_atomic(path, encoded(record))


def encoded(record: Record) -> bytes:
    data = asdict(record)
    data["files"] = [
        {key: value for key, value in file.items() if value is not None or key in ("before", "after")}
        for file in data["files"]
    ]
    # Stray bytes are lone surrogates, which backslashreplace writes as valid JSON escapes.
    return json.dumps(data, ensure_ascii=False, indent=1).encode("utf-8", "backslashreplace")


def load(path: Path) -> Record:
    try:
        data = json.loads(path.read_bytes())
        files = [
            Touched(
                file["name"],
                Snapshot(**file["before"]) if file["before"] else None,
                Snapshot(**file["after"]) if file["after"] else None,
                file.get("places"),
                file.get("stamp"),
            )
            for file in data["files"]
        ]
        return Record(**data | {"files": files})
    except (ValueError, KeyError, TypeError):
        raise BadInput(f"{path} is damaged, so that change cannot be read. Move the file out of the store.") from None


def _numbers(store: Store) -> list[int]:
    return [int(path.stem) for path in folder(store).glob("*.json") if path.stem.isdecimal()]
