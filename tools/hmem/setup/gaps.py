"""What did not arrive with a home, and the command that mends it."""

import contextlib
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ..base.errors import HmemError
from ..base.shell import shell_word
from ..base.state import State
from ..hermes import memory_files
from ..hermes.config import PROVIDER
from ..hermes.home import BACKUP_SKIPS
from ..memory.reading import index_entry
from ..store import history, projects
from ..store.folder import Store
from ..tasks import quick_commands, schedule
from . import backup, plugin_copy, relocation

INSTALL = "Run `hmem install`."
BRING = "Run `hmem install --from OLD_HOME`, naming the old home or a copy of it."
NO_STORE = "This home has no record of its install. If it is an export or a clone, its notes stayed behind."
_SKIPPED = re.compile(rf"/(?:{'|'.join(BACKUP_SKIPS)})/")


@dataclass(frozen=True)
class Gap:
    message: str
    remedy: str
    is_loss: bool = True
    """False where only a path or a script is out of date."""


def find(store: Store) -> list[Gap]:
    """Writes nothing. A file that cannot be read is left to the check that is about it."""
    found: list[Gap] = []
    for check in (_plugin, _loop, _places, _skipped_notes, _taken_by_root):
        with contextlib.suppress(HmemError, OSError):
            found += check(store)
    return found


def astray(store: Store) -> list[index_entry.Index]:
    """The index entries that do not lead to notes of this home. The audit reports them in their place."""
    entries = (entry for file in memory_files.read_both(store.home).values() for entry in file.entries)
    return [
        one for one in map(index_entry.parse, entries) if one and not (one.leads_into(store) and one.is_found_in(store))
    ]


def of_index(store: Store) -> list[Gap]:
    return [
        Gap(f"The index entry leads to {one.folder}, outside this home.", "Run `hmem tidy --apply`.", False)
        if one.is_found_in(store)
        else Gap(f"The notes that the index entry names are not in {index_entry.folder(store)}.", BRING)
        for one in astray(store)
    ]


def came_without_store(store: Store) -> bool:
    """An export and a clone take Hermes's config along, but not the record of the install that wrote it."""
    config, plugin = store.home.config, store.home.plugin_path
    is_chosen = config.provider == PROVIDER or config.plugin_enabled
    is_from_hermes = plugin.is_dir() and not (plugin / plugin_copy.MARK).exists()
    return is_chosen and not is_from_hermes and not (store.state / State.INSTALLED_PLUGIN).exists()


def _plugin(store: Store) -> Iterator[Gap]:
    config, is_bare = store.home.config, came_without_store(store)
    part = "provider" if config.provider == PROVIDER else "guard" if config.plugin_enabled else ""
    remedy = f"{BRING} If there is none, run `hmem install`." if is_bare else INSTALL
    if part and not (store.home.plugin_path / "__init__.py").is_file():
        yield Gap(f"The {PROVIDER} {part} is chosen, but its plugin is missing.", remedy)
    if is_bare:
        yield Gap(NO_STORE, remedy, False)


def _loop(store: Store) -> Iterator[Gap]:
    installed = schedule.installed(store.home)
    if not all(schedule.script_is_intact(store, spec) for spec in schedule.SPECS if spec.name in installed):
        message = "The loop's scripts are missing, of another version, or name a Python that is not here."
        yield Gap(message, INSTALL, False)
    elif quick_commands.is_stale(store.home):
        yield Gap("/loop-stop names another home than this one.", INSTALL, False)


def _places(store: Store) -> Iterator[Gap]:
    synced = {project.path: project.name for project in projects.listed(store) if project.remote}
    for place in backup.places(store):
        message = f"The folder of {place.what}, {place.path}, is not here."
        if not place.is_missing(store):
            if not place.path.exists() and _SKIPPED.search(place.path.as_posix().removeprefix(store.state.as_posix())):
                yield Gap(f"{message} `hermes backup` skips a folder of that name.", BRING)
        elif now := relocation.found_again(store, place):
            yield Gap(f"{message} It has arrived as {now}.", INSTALL)
        elif place.path in synced:
            yield Gap(message, f"Run `hmem sync {synced[place.path]}`, or copy the folder there.")
        else:
            yield Gap(message, f"Copy or mount it there, or write its new path in {store.settings_path}.")


def _skipped_notes(store: Store) -> Iterator[Gap]:
    """History travels with a backup, and knows the notes that did not."""
    states = {project.path: store.state / "projects" / project.id for project in projects.listed(store)}
    stores = [store, *(replace(store, folder=folder, state=state) for folder, state in states.items())]
    lost = [name for one in stores if one.folder.exists() or one is store for name in _lost_from(one)]
    if lost:
        names = ", ".join(lost[:3]) + (f" and {len(lost) - 3:,} more" if len(lost) > 3 else "")
        message = f"Notes are missing from a folder whose name `hermes backup` skips: {names}."
        yield Gap(message, f"{BRING} If you removed the folder yourself, create it again, empty.")


def _lost_from(store: Store) -> list[str]:
    written: dict[str, bool] = {}
    for path in sorted(history.folder(store).glob("[0-9]*.json"), key=str):
        data = path.read_bytes()
        if any(f"/{name}/".encode() in data for name in BACKUP_SKIPS):
            files = history.load(path).files
            written |= {file.name: file.after is not None for file in files if _SKIPPED.search(file.name)}
    standing = (name for name, stands in written.items() if stands)
    return [name.removeprefix("notes/") for name in standing if not history.file_of(store, name).parent.exists()]


def _taken_by_root(store: Store) -> Iterator[Gap]:
    home = store.home
    if not (owner := home.path.stat()).st_uid:
        return
    files = [home.env_path, home.config_path, store.state, *home.path.glob("memories/*.md")]
    taken = [file for file in files if _is_roots_alone(file)]
    if taken:
        names = ", ".join(file.name for file in taken)
        command = f"chown -R {owner.st_uid}:{owner.st_gid} {' '.join(map(shell_word, taken))}"
        yield Gap(f"Only root can use {names}, although the home is another user's.", f"As root, run `{command}`.")


def _is_roots_alone(file: Path) -> bool:
    return os.path.exists(file) and file.stat().st_uid == 0 and not file.stat().st_mode & 0o044  # noqa: PTH110
