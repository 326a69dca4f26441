"""Fetch from an old home what an export, a clone or a backup left behind. Nothing here is overwritten."""

import contextlib
import filecmp
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ..base.decoding import read_text, verbatim
from ..base.errors import BadInput, HmemError
from ..base.files import TEMPORARY, locked, write_atomic
from ..base.state import State
from ..hermes import envfile
from ..hermes.home import Home
from ..store import erased, facts, migrations
from ..store.folder import FORMAT, Store, format_of
from ..store.note import Note
from ..store.scope import SHARED
from ..store.snapshot import KEY_COMMENT

OF_ONE_HOME = (
    "*.lock", "*.fault", f"*{TEMPORARY}", "index.db*",
    State.FAULTS, State.LAST_START, State.LOOP, State.SESSIONS_READ, State.SESSIONS_SEEN,
)  # fmt: skip
MERGED = (State.ERASED,)


@dataclass
class Brought:
    files: int = 0
    variables: list[str] = field(default_factory=list)
    left: list[str] = field(default_factory=list)
    """What stays as it is here, although the old home has it otherwise."""
    erased: int = 0
    """Files that did not come, since they hold text that was erased here."""
    from_profile: bool = False
    """Another profile of this Hermes gives only the notes that were moved out of the memory files."""


def bring(store: Store, old_home: Path) -> Brought:
    old = Store.open(Home(old_home.parent if old_home.name == "hmem" else old_home))
    if not old.state.is_dir():
        raise BadInput(f"{old_home} has no folder named hmem. Give the old Hermes home, or a copy of it.")
    store.create()
    if old.state.samefile(store.state):
        raise BadInput(f"{old_home} is this very home. Give the old one.")
    brought = Brought(from_profile=old.home.root.samefile(store.home.root))
    with locked(store.lock_path):
        brought.variables = _bring_variables(old.home, store.home)
        # What was erased only here must not come back from there.
        theirs = [(one.anywhere, one.sentences) for one in erased.read(old.home)]
        own = [one for one in erased.read(store.home) if (one.anywhere, one.sentences) not in theirs]
        gone = erased.Erased(store.home, (marks for marks in own if not marks.session))
        erased.bring(old.home, store.home)
        for source, target in _shared_notes(old, store) if brought.from_profile else _all(old, store, brought):
            if target.exists() and not filecmp.cmp(source, target, shallow=False):
                if _is_another_note(source, target):
                    target = target.with_stem(f"{target.stem}-old-home")
                elif target.suffix in (".md", ".yaml"):
                    brought.left.append(str(target))
            if target.exists():
                continue
            if any(gone.found(verbatim(data := source.read_bytes()).text.replace("\\n", "\n"))):
                brought.erased += 1
            else:
                write_atomic(target, data)
                brought.files += 1
        if format_of(old.home) < FORMAT:
            migrations.migrate(store, format_of(old.home))
    return brought


def _shared_notes(old: Store, new: Store) -> Iterator[tuple[Path, Path]]:
    for path, _ in old.walk():
        with contextlib.suppress(BadInput):
            if old.read(path).scope == SHARED:
                yield old.locate(path), new.locate(path)
    # A clone has the same entries, and the limits that we set for them.
    known = [*facts.files(old.home), old.state / State.LIMITS]
    yield from ((file, new.state / file.relative_to(old.state)) for file in known if file.exists())


def _all(old: Store, new: Store, brought: Brought) -> Iterator[tuple[Path, Path]]:
    for folder, folders, files in os.walk(old.state):
        place = Path(folder).relative_to(old.state)
        is_history = place == Path("history") or (len(place.parts) == 3 and place.match("projects/*/history"))
        # Changes are numbered, so two histories cannot be merged.
        if is_history and (own := sorted((new.state / place).glob("[0-9]*.json"))):
            if not (Path(folder, own[0].name).exists() and filecmp.cmp(own[0], Path(folder, own[0].name), False)):
                brought.left.append(str(new.state / place))
            folders.clear()
            continue
        for file in sorted(Path(folder, name) for name in files):
            if (
                file.is_file()
                and not file.is_symlink()
                and not any(file.match(str(pattern)) for pattern in (*OF_ONE_HOME, *MERGED))
            ):
                yield file, new.state / place / file.name


def _is_another_note(source: Path, target: Path) -> bool:
    """Two notes that share a name, such as those of a tidy here and one there, and not two versions of one."""
    if source.suffix != ".md":
        return False
    try:
        return len({Note.parse(file.name, read_text(file)).id for file in (source, target)}) > 1
    except HmemError:
        return True


def _bring_variables(old: Home, new: Home) -> list[str]:
    """Only the secrets that hmem moved out of memory. Any other variable might switch on a part of Hermes."""
    here = envfile.read(new)
    ours = {name: value for name, value in envfile.read(old).items() if envfile.GENERATED.fullmatch(name)}
    if missing := {name: value for name, value in ours.items() if value and not here.get(name)}:
        envfile.store(new, missing)
        envfile.comment(new, KEY_COMMENT, envfile.comment(old, KEY_COMMENT))  # Undo checks the values with it.
    return sorted(missing)
