"""Named stores beside the agent's own, listed under `projects` in hmem/config.yaml."""

import contextlib
import hashlib
import os
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..base import yamlio
from ..base.decoding import MIB, read_text
from ..base.errors import BadInput, Refused
from ..base.files import expand_user, locked, make_folder, write_atomic
from .folder import Store
from .scope import Viewer

OWN = "main"
"""The name of the agent's own store."""
NAME = re.compile(r"[^\W_][\w-]{0,62}")
OVER_A_NETWORK = re.compile(r"[^/\\]{2,}:")
"""A URL, or ssh's `host:path`. One letter before the colon is a Windows drive."""
LOGIN_IN_URL = re.compile(r"\w+://[^/@]*:[^/]*@")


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
        path = store.settings_path.parent / expand_user(str(given.get("path") or f"projects/{identity}/notes"))
        projects.append(Project(name, identity, path, str(given["remote"]) if given.get("remote") else None))
    return projects


def find(store: Store, name_or_id: str) -> Project:
    wanted = name_or_id.casefold()
    if wanted == OWN:
        raise Refused(f"{OWN} is the agent's own store. It stays on this machine, and cannot be synced or removed.")
    projects = listed(store)
    for project in projects:
        if wanted in (project.name.casefold(), project.id.casefold()):
            return project
    names = ", ".join([OWN, *(project.name for project in projects)])
    raise Refused(f"There is no project {name_or_id!r}. The projects are: {names}.")


def open_project(store: Store, name_or_id: str | None, viewer: Viewer | None = None) -> Store:
    """Each project has a history and an index of its own, kept out of its folder."""
    if not name_or_id or name_or_id.casefold() == OWN:
        return Store.open(store.home) if store.project else store
    if viewer and not viewer.is_owner:
        raise Refused("Only the owner of this Hermes profile can use other projects.")
    project = find(store, name_or_id)
    state = store.settings_path.parent / "projects" / project.id
    opened = replace(store, folder=project.path, state=state, project=project.name)
    if opened.is_cut_short:
        from .change import recover

        # Finish a change that was cut short. If that fails, the notes can still be read.
        with contextlib.suppress(OSError):
            recover(opened)
    return opened


def add(own: Store, name: str, path: Path | None = None, remote: str | None = None) -> Project:
    """A new project, or a new remote for one that exists. No note is read or changed."""
    if not NAME.fullmatch(name):
        raise BadInput("A project's name is up to 63 letters, digits, hyphens and underscores.")
    if name.casefold() == OWN:
        raise Refused(f"{OWN} is the agent's own store, which stays on this machine. Choose another name.")
    entry = {} if remote is None else {"remote": address(own, remote, Path.cwd())}
    path = path and expand_user(path).resolve()
    own.create()
    with locked(own.lock_path):
        own = Store.open(own.home)
        others = listed(own)
        if same := next((one for one in others if name.casefold() in (one.name.casefold(), one.id.casefold())), None):
            if path and path != same.path.resolve():
                raise Refused(f"{same.name} is already a project, at {same.path}. Remove it, or choose another name.")
            name = same.name
        else:
            folder = path or own.settings_path.parent / "projects" / name / "notes"
            check_folder(own, folder)
            if clash := next((one for one in others if _overlap(folder, one.path)), None):
                raise Refused(f"{folder} overlaps the project {clash.name}, at {clash.path}. Choose another folder.")
            make_folder(folder)
            # The id names the project's history, which must not be replayed on another folder of that name.
            mark = hashlib.sha256(os.fsencode(folder)).hexdigest()[:6]
            entry = ({"id": f"{name[:56]}-{mark}", "path": str(path)} if path else {"id": name}) | entry

        def put(projects: dict[Any, Any]) -> None:
            key = _key(projects, name)
            if isinstance(old := projects.get(key), dict):
                old.update(entry)
            else:
                projects[key] = ({"path": old} if old else {}) | entry

        _edit(own, put)
    return find(Store.open(own.home), name)


def remove(own: Store, name_or_id: str) -> Project:
    """Takes it off the list. Its notes and history stay, and adding it again finds them."""
    project = find(own, name_or_id)
    with locked(own.lock_path):
        _edit(own, lambda projects: projects.pop(_key(projects, project.name), None))
    return project


def check_folder(own: Store, folder: Path) -> None:
    """A project can be synced, so it must hold nothing of the agent's own."""
    if folder.exists() and not folder.is_dir():
        raise BadInput(f"{folder} is not a folder.")
    for private in (own.folder, own.state / "history", own.home.path / "memories"):
        if _overlap(folder, private):
            raise Refused(f"{folder} overlaps the agent's own memory, at {private}. Choose another folder.")


def address(own: Store, remote: str, base: Path) -> str:
    """The remote as git is given it: never an option or a command. A relative path is taken from `base`."""
    from .credentials import Credentials

    if not remote.strip() or not remote.isprintable() or re.match(r"-|[\w+.-]+::|\w+://-", remote):
        raise BadInput("A remote is a URL, host:path or the path of a bare repository, and cannot begin with `-`.")
    if LOGIN_IN_URL.match(remote) or Credentials(own.home).sure(remote):
        raise Refused("The remote holds a password or token. Leave it out, and use ssh or git's credential helper.")
    return remote if OVER_A_NETWORK.match(remote) else str((base / expand_user(remote)).resolve())


def _overlap(one: Path, other: Path) -> bool:
    one, other = one.resolve(), other.resolve()
    return one.is_relative_to(other) or other.is_relative_to(one)


def _key(projects: dict[Any, Any], name: str) -> Any:
    """YAML reads a hand-written name such as 2024 as a number."""
    return next((key for key in projects if str(key) == name), name)


def _edit(own: Store, change: Callable[[dict[Any, Any]], object]) -> None:
    def apply(settings: dict[str, Any]) -> None:
        if not settings.get("projects"):
            settings["projects"] = {}
        change(settings["projects"])

    file = own.settings_path
    write_atomic(file, yamlio.edit(read_text(file, MIB) if file.exists() else "", str(file), apply).encode())
