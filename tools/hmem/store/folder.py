"""A store's folders, and the reading of notes from them."""

import contextlib
import os
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath

from ..base import owner
from ..base.decoding import MIB, NOT_UTF8, read_setting_file, read_text
from ..base.errors import BadInput, Refused
from ..base.files import expand_user, make_folder, write_atomic
from ..hermes import sighting
from ..hermes.config import PROVIDER
from ..hermes.home import Home
from ..hermes.memory_files import Usage
from .note import NOTE_LIMIT, WINDOWS_DEVICES, Note
from .settings import Settings, read_settings

FORMAT = 2
PENDING = "pending.json"
NOT_ON_WINDOWS = re.compile(rf'[<>:"|?*]|[ .]$|^(?:{WINDOWS_DEVICES.pattern}) *(?:\.|$)', re.IGNORECASE)
"""Text written to `a:b.md` or `nul.md` there is accepted, and is in no file that can be found again."""


@dataclass
class PassedOver:
    """What a listing met that is no note."""

    unreadable: list[str] = field(default_factory=list)
    others: int = 0
    """Attachments and symlinks."""
    examples: list[str] = field(default_factory=list)

    def add_other(self, path: str) -> None:
        self.others += 1
        if len(self.examples) < 3:
            self.examples.append(path)


@dataclass(frozen=True)
class Store:
    home: Home
    settings: Settings
    folder: Path
    """The notes."""
    state: Path
    """The history and the search index."""
    project: str | None = None
    """None for the agent's own store."""

    @classmethod
    def open(cls, home: Home) -> "Store":
        """The agent's own store. Opening it writes nothing."""
        state = home.ours
        if (version := format_of(home)) > FORMAT:
            raise BadInput(f"{state} has format {version}; this hmem reads up to {FORMAT}. Upgrade hmem.")
        settings = read_settings(state / "config.yaml")
        return cls(home, settings, state / expand_user(settings.store_folder), state)

    @property
    def settings_path(self) -> Path:
        return self.home.ours / "config.yaml"

    @property
    def lock_path(self) -> Path:
        return self.state / "store.lock"

    @property
    def is_guarded(self) -> bool:
        """Newer releases give the provider's plugin its hooks too, and the plugin notes that when it starts."""
        config = self.home.config
        is_loaded = config.plugin_enabled or (config.provider == PROVIDER and bool(sighting.last_hooks(self.home)))
        return is_loaded and self.settings.guard

    def is_short_of_room(self, usage: Usage) -> bool:
        """Whether the user should hear of it. The guard lets a file fill further, and then makes room itself."""
        return usage["level"] == "red" if self.is_guarded else usage["level"] != "green"

    @property
    def is_cut_short(self) -> bool:
        """Whether a change or an erasure waits for `change.recover`."""
        return (self.state / "history" / PENDING).exists()

    @property
    def touched_path(self) -> Path:
        return self.state / "index.db-touched"

    def touched(self, *paths: str) -> None:
        """Say that these notes were just written or removed, so that nobody has to list the vault to see it."""
        with (
            contextlib.suppress(OSError),
            open(self.touched_path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as file,
        ):
            file.write("".join(f"{path}\n" for path in paths).encode("utf-8", "replace"))
            owner.adopt(self.touched_path)

    def create(self) -> None:
        """Call before any write: it makes the folder private and records the format."""
        root = self.home.ours
        make_folder(root, 0o700)
        if (mode := root.stat().st_mode) & 0o077 and sys.platform != "win32":
            with contextlib.suppress(OSError):  # not ours to change, or a file system without modes
                root.chmod(mode & 0o700)
        if not (root / "FORMAT").exists():
            write_atomic(root / "FORMAT", f"{FORMAT}\n".encode())

    def locate(self, path: str) -> Path:
        """A note's file. No path and no symlink leads outside the store or into a hidden folder."""
        parts = path.split("/")
        odd = PureWindowsPath(path).drive or re.search(r"[\\\x00-\x1f]", path) or NOT_UTF8.search(path)
        if odd or any(not part or part.startswith(".") for part in parts):
            raise Refused(f"{path!r} is not a path inside the store. Give one such as `ideas/plan.md`.")
        if sys.platform == "win32" and (name := next(filter(NOT_ON_WINDOWS.search, parts), None)):
            raise Refused(f"Windows does not allow {name!r} as the name of a file or folder. Choose another.")
        file = self.folder.joinpath(*parts)
        if not Path(os.path.realpath(file)).is_relative_to(os.path.realpath(self.folder)):
            raise Refused(f"{path} leads outside the store through a symlink.")
        return file

    def read(self, path: str) -> Note:
        return Note.parse(path, read_text(self.locate(path), NOTE_LIMIT), loosely=True)

    def exists(self, path: str) -> bool:
        return self.locate(path).exists()

    def walk(self, passed: PassedOver | None = None, under: str = "") -> Iterator[tuple[str, os.stat_result]]:
        """Every note's path and status. Symlinks and hidden files (.git, .obsidian) are passed over.

        A folder that cannot be read is noted in `passed`. Without that it raises, lest its notes look deleted.
        """
        top = self.folder / under
        folders = [(under and f"{under}/", str(top))] if top.is_dir() and not (under and top.is_symlink()) else []
        while folders:
            prefix, folder = folders.pop()
            try:
                yield from _notes_in(prefix, folder, folders, passed or PassedOver())
            except OSError:
                if passed is None:
                    raise
                passed.unreadable.append(prefix or folder)


def _notes_in(
    prefix: str, folder: str, folders: list[tuple[str, str]], passed: PassedOver
) -> Iterator[tuple[str, os.stat_result]]:
    """Its subfolders are added to `folders`."""
    with os.scandir(folder) as items:
        for item in items:
            if item.name.startswith("."):
                continue
            if item.is_dir(follow_symlinks=False):
                folders.append((f"{prefix}{item.name}/", item.path))
            elif item.name.lower().endswith(".md") and item.is_file(follow_symlinks=False):
                try:
                    yield prefix + item.name, item.stat()
                except FileNotFoundError:
                    continue
            else:
                passed.add_other(prefix + item.name)


def format_of(home: Home) -> int:
    return read_setting_file(home.ours / "FORMAT", _version)


def _version(marker: Path) -> int:
    version = read_text(marker, MIB).strip() if marker.exists() else str(FORMAT)
    if not version.isdecimal() or int(version) < 1:
        raise BadInput(f"{marker} must hold the store's format version, such as {FORMAT}.")
    return int(version)
