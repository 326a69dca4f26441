"""Where task notes are: the owner's Obsidian vault, or a folder of the store."""

import hashlib
import os
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ..base import pack
from ..base.decoding import BOM, Decoded, decode, read_bytes, read_text
from ..base.errors import BadInput, HmemError, Refused, explain
from ..base.files import expand_user, make_folder, write_atomic
from ..hermes import envfile
from ..store.folder import Store
from ..store.note import NOTE_LIMIT, Note, slug
from ..store.scope import Viewer
from .task import CHECKLIST, COMPLETE, DOCS, RESUME, WATCHDOG, Task

if TYPE_CHECKING:
    from ..store.credentials import Credentials

WORKFLOW = "Session-Resume-Workflow"
VARIABLE = "OBSIDIAN_VAULT_PATH"


def template(name: str) -> Note:
    return Note.parse(name, read_text(pack.TEMPLATES / name))


@dataclass
class Vault:
    store: Store
    viewer: Viewer
    root: Path
    problems: list[str] = field(default_factory=list)
    """Why the last listing passed over a task."""

    @classmethod
    def open(cls, store: Store, viewer: Viewer, given: str | None = None, *, create: bool = False) -> "Vault":
        """With `create`, a vault that is named for the first time is made if its parent folder exists."""
        if not viewer.is_owner:
            if given:
                raise Refused("Only the owner of this Hermes profile can choose a vault.")
            digest = hashlib.sha256(viewer.audience.encode()).hexdigest()[:12]
            return cls(store, viewer, store.folder / "guest-tasks" / digest)
        root = _root(store, given)
        if create and root != store.folder and (given or not store.settings.task_vault) and root.parent.is_dir():
            make_folder(root)
        if root != store.folder and not root.is_dir():
            raise BadInput(f"The vault {root} is not a folder. Mount it, or run `hmem loop install --vault DIR`.")
        return cls(store, viewer, root)

    @cached_property
    def credentials(self) -> "Credentials":
        # Most scheduled runs have no text to mask, and the patterns are slow to load.
        from ..store.credentials import Credentials

        return Credentials(self.store.home)

    @property
    def is_watched(self) -> bool:
        """The loop acts as the owner and reports to the owner, so it watches one vault and no guest's tasks."""
        return self.viewer.is_owner and self.root == _root(self.store, None)

    @property
    def in_store(self) -> bool:
        return self.root.is_relative_to(self.store.folder)

    @cached_property
    def folder(self) -> Path:
        return _entry(self.root, "Tasks")

    def path(self, folder: str, note: str) -> Path:
        """The note's file, in whatever case it was saved. No symlink leads out of the vault."""
        file = _entry(_entry(self.folder, folder), note)
        if not Path(os.path.realpath(file)).is_relative_to(os.path.realpath(self.root)):
            raise Refused(f"{file} leads outside the vault through a symlink.")
        return file

    def read(self, folder: str, note: str) -> str | None:
        file = self.path(folder, note)
        return read_text(file, NOTE_LIMIT) if file.exists() else None

    def tasks(self) -> list[Task]:
        """A folder with none of the notes is the user's own. One that cannot be read holds up no other."""
        found, self.problems = [], []
        for folder in sorted(self.folder.iterdir()) if self.folder.is_dir() else ():
            if not folder.is_dir() or folder.name.startswith(".") or folder.name.casefold() == WORKFLOW.casefold():
                continue
            try:
                if (task := self.task(folder.name)).notes and self._may_see(task):
                    found.append(task)
            except (HmemError, OSError) as error:
                self.problems.append(explain(error))
        return found

    def task(self, name: str) -> Task:
        files = {note: file for note in (RESUME, CHECKLIST, DOCS, WATCHDOG) if (file := self.path(name, note)).exists()}
        saved = max((files[note].stat().st_mtime for note in (RESUME, CHECKLIST) if note in files), default=86400)
        notes = {note: read_text(file, NOTE_LIMIT) for note, file in files.items()}
        return Task(name, self.folder / name, notes, datetime.fromtimestamp(saved).astimezone())

    def find(self, wanted: str) -> Task:
        """By folder or title. An open task comes before a finished one of the same title."""
        tasks, key = self.tasks(), wanted.strip().casefold()
        exact = [task for task in tasks if key in (task.name.casefold(), task.title.casefold())]
        loose = [task for task in tasks if slug(key) != slug("") and slug(key) in (slug(task.name), slug(task.title))]
        matches = [task for task in exact or loose if task.status != COMPLETE] or exact or loose
        matches = [task for task in matches if task.name == wanted] or matches
        if len(matches) > 1:
            raise Refused(f"{wanted!r} could be {' or '.join(task.name for task in matches[:5])}. Give the folder.")
        if not matches:
            raise Refused(" ".join([f"There is no task {wanted!r}. `hmem task list` shows them.", *self.problems]))
        return matches[0]

    def write(self, name: str, notes: dict[str, str], summary: str, *, milestone: bool = False) -> None:
        """Save a task's notes. In the store this is one change in history."""
        if not self.in_store:
            for note, text in notes.items():
                self.write_file(name, note, text)
            return
        from ..store.change import changing

        with changing(self.store, "task", f"{name}: {summary}", audience=self.viewer.audience) as change:
            change.milestone = milestone
            for note, text in notes.items():
                file = self.path(name, note)
                path = file.relative_to(self.store.folder).as_posix()
                if file.exists():
                    change.write(Note.parse(path, text))
                else:
                    title = f"{name} {file.stem.capitalize()}"
                    change.write(Note.new(path, title, text, source="task", scope=self.viewer.audience))

    def write_file(self, folder: str, note: str, text: str) -> None:
        """Outside history, and in the encoding and line ends that the file had."""
        file = self.path(folder, note)
        old = decode(read_bytes(file, NOTE_LIMIT) if file.exists() else b"", str(file))
        raw = text.replace("\n", "\r\n") if "\r\n" in old.raw else text
        try:
            data = Decoded(BOM + raw if old.raw.startswith(BOM) else raw, old.encoding).data
        except UnicodeError:
            data = raw.encode("utf-8", "replace")
        write_atomic(file, data)

    def _may_see(self, task: Task) -> bool:
        if not self.in_store:
            return True
        scopes = (Note.parse(f"{task.name}/{note}", text).get("scope") for note, text in task.notes.items())
        return all(scope in ("", *self.viewer.scopes) for scope in scopes)


def _root(store: Store, given: str | None) -> Path:
    named = given or store.settings.task_vault or os.environ.get(VARIABLE) or envfile.read(store.home).get(VARIABLE)
    return expand_user(named).absolute() if named else store.folder


def _entry(folder: Path, name: str) -> Path:
    if (folder / name).exists() or not folder.is_dir():
        return folder / name
    return next((path for path in folder.iterdir() if path.name.casefold() == name.casefold()), folder / name)
