"""What `hermes backup` would leave out."""

import os
from dataclasses import dataclass
from pathlib import Path

from ..base.files import expand_user
from ..hermes.home import BACKUP_SKIPS
from ..store import history, projects
from ..store.folder import Store


@dataclass(frozen=True)
class NamedFolder:
    """A folder that the settings name."""

    what: str
    path: Path
    setting: tuple[str, ...]
    """The keys that lead to it in hmem/config.yaml."""

    def is_missing(self, store: Store) -> bool:
        """The store's own folders are made when first needed, and no archive keeps an empty one."""
        is_unused = self.path == store.folder and not history.folder(store).exists()
        return not (self.path.exists() or self.path.is_relative_to(store.state) or is_unused)


def places(store: Store) -> list[NamedFolder]:
    found = [NamedFolder("the notes", store.folder, ("store_folder",))]
    found += [
        NamedFolder(f"the project {project.name}", project.path, ("projects", project.name, "path"))
        for project in projects.listed(store)
    ]
    if vault := store.settings.task_vault:
        found.append(NamedFolder("the task notes", expand_user(vault), ("task_vault",)))
    return found


def extra_paths(store: Store) -> list[Path]:
    """Named to Hermes, these are saved too, if they are under the user's home folder."""
    outside = [folder for folder in _note_folders(store) if not folder.is_relative_to(store.home.path)]
    return outside + skipped_folders(store)


def skipped_folders(store: Store) -> list[Path]:
    found = []
    for top in dict.fromkeys([store.home.ours / "projects", *_note_folders(store)]):
        for folder, names, _ in os.walk(top):
            found += [Path(folder, name) for name in names if name in BACKUP_SKIPS]
            names[:] = [name for name in names if not name.startswith(".") and name != "node_modules"]
    return sorted(folder for folder in set(found) if not (folder / "pyvenv.cfg").exists())


def _note_folders(store: Store) -> list[Path]:
    """Of a vault, only the part that we write."""
    return [place.path / "Tasks" if place.setting == ("task_vault",) else place.path for place in places(store)]
