"""Named stores beside the agent's own, listed under `projects` in hmem/config.yaml."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from ..base.errors import BadInput, Refused
from .folder import Store
from .scope import Viewer

OWN = "main"
"""The name of the agent's own store."""
NAME = re.compile(r"[^\W_][\w-]{0,62}")


@dataclass(frozen=True)
class Project:
    name: str
    id: str
    path: Path
    remote: str | None = None


def listed(store: Store) -> list[Project]:
    """Every project but the agent's own."""
    projects = []
    for key, entry in store.settings.projects.items():
        name, given = str(key), {"path": entry} if isinstance(entry, str) else entry or {}
        if not isinstance(given, dict) or not all(NAME.fullmatch(str(word)) for word in (name, given.get("id", name))):
            raise BadInput(f"{store.settings_path}: the project {name!r} needs a plain name and id, and a `path`.")
        identity = str(given.get("id", name))
        path = store.settings_path.parent / Path(str(given.get("path") or f"projects/{identity}/notes")).expanduser()
        projects.append(Project(name, identity, path, str(given["remote"]) if given.get("remote") else None))
    return projects


def open_project(store: Store, name_or_id: str | None, viewer: Viewer | None = None) -> Store:
    """Each project has a history and an index of its own, kept out of its folder."""
    if not name_or_id or name_or_id == OWN:
        return Store.open(store.home) if store.project else store
    if viewer and not viewer.is_owner:
        raise Refused("Only the owner of this Hermes profile can use other projects.")
    projects = listed(store)
    for project in projects:
        if name_or_id.casefold() in (project.name.casefold(), project.id.casefold()):
            state = store.settings_path.parent / "projects" / project.id
            return replace(store, folder=project.path, state=state, project=project.name)
    names = ", ".join([OWN, *(project.name for project in projects)])
    raise Refused(f"There is no project {name_or_id!r}. The projects are: {names}.")
