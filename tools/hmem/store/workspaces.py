"""Which workspace a folder belongs to.

A workspace's id comes from the path of its repository. workspaces.json adds what tells the repository at another path:
its first commit and its origin. So a moved repository keeps its id, and clones of one origin read each other's notes.
"""

import contextlib
import hashlib
import os
import re
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from ..base import state
from ..base.errors import HmemError
from ..base.files import locked
from ..base.names import free_name
from ..base.state import State
from ..hermes.home import Home
from .note import slug
from .scope import Viewer

GIT_SECONDS = 2.0
LOCK_SECONDS = 0.5
_ADDRESS = re.compile(r"(?:(?!file:)\w[\w+]+://(?:[^/]*@)?([^/:]+)(?::\d+)?/|(?:[^/@]+@)?([^/:\\]{2,}):(?!//))(.+)")


class Checkout(NamedTuple):
    path: str
    """Of the repository's own folder, `.git`."""
    ids: list[str]
    """New notes take the first. The others are those of the paths that it has had since."""
    root: str = ""
    """Its first commit."""
    origin: str = ""
    """A digest of the address, which may hold a token; for a clone of a folder, that folder's id."""

    def is_clone_of(self, other: "Checkout") -> bool:
        return bool(self.origin) and self.origin in (other.origin, *other.ids)


@dataclass(frozen=True)
class _Repository:
    common: Path

    def root(self) -> str:
        return self._git("rev-list", "--first-parent", "--max-parents=0", "HEAD")

    def origin(self) -> str:
        if not (address := self._git("config", "--local", "--get", "remote.origin.url")):
            return ""
        if remote := _ADDRESS.fullmatch(address):
            name = f"{remote[1] or remote[2]}/{remote[3].strip('/').removesuffix('.git')}"
            return hashlib.sha256(os.fsencode(name.lower())).hexdigest()[:16]
        source = self.common.parent / address.removeprefix("file://")
        return _id_of(_common_directory(source / ".git" if os.path.exists(source / ".git") else source))  # noqa: PTH110

    def _git(self, *arguments: str) -> str:
        """Nothing if git is missing or cannot tell: the path alone then names the workspace."""
        command = ["git", f"--git-dir={self.common}", *arguments]
        try:
            done = subprocess.run(
                command, stdin=subprocess.DEVNULL, capture_output=True, timeout=GIT_SECONDS, check=True
            )
        except (OSError, subprocess.SubprocessError):
            return ""
        return os.fsdecode(done.stdout).strip()


def viewer(home: Home, audience: str, folder: Path | None) -> Viewer:
    """The audience, standing in this folder. Nothing is written."""
    if not (common := folder and _repository_around(folder)):
        return Viewer(audience)
    own, others = _place(_read(home), common)
    clones = [other for other in others if own.is_clone_of(other) or other.is_clone_of(own)]
    also = (*own.ids[1:], *(name for clone in clones for name in clone.ids))
    return Viewer(audience, own.ids[0], also=also, repository=common)


def former(home: Home, audience: str, root: Path) -> Viewer:
    """The audience in a repository that stood at `root` and is no longer there."""
    name = _id_of(root / ".git")
    return Viewer(audience, next((one.ids[0] for one in _read(home) if name in one.ids), name))


def record(home: Home, viewer: Viewer) -> None:
    """Note what tells the viewer's repository, if there is a store. What cannot be noted now will be next time."""
    if viewer.repository is None or not _file(home).parent.is_dir():
        return
    repository = _Repository(viewer.repository)
    own, _ = _place(known := _read(home), repository.common)
    own = own._replace(root=own.root or repository.root(), origin=repository.origin() or own.origin)
    if own not in known:
        with contextlib.suppress(HmemError, OSError), locked(_file(home).with_name("store.lock"), LOCK_SECONDS):
            checkouts = [*(other for other in _read(home) if other.ids[0] != own.ids[0]), own]
            state.write(_file(home), [one._asdict() for one in checkouts])


def everywhere(viewer: Viewer, scopes: list[str]) -> Viewer:
    """The same audience in all those of the scopes that are its own workspaces."""
    prefix = Viewer(viewer.audience, "").local_scope
    found = sorted({scope.removeprefix(prefix) for scope in scopes if scope.startswith(prefix)})
    return replace(viewer, also=(*viewer.also, *found))


def _place(known: list[Checkout], common: Path) -> tuple[Checkout, list[Checkout]]:
    """This repository, and the others."""
    if not (own := next((one for one in known if one.path == str(common)), None)):
        taken = {name for one in known for name in one.ids}
        # A new repository may stand where one that has moved away once stood.
        name = free_name(_id_of(common), taken.__contains__)
        repository = _Repository(common)
        own = Checkout(str(common), [name], origin=repository.origin() if known else "")
        if gone := [one for one in known if not os.path.exists(one.path)]:  # noqa: PTH110
            own = own._replace(root=repository.root())
            if before := next((one for one in reversed(gone) if _is_same(own, one)), None):
                own = own._replace(ids=before.ids if _id_of(common) in taken else [*before.ids, name])
    return own, [one for one in known if one.ids[0] != own.ids[0]]


def _is_same(new: Checkout, old: Checkout) -> bool:
    """Forks, and projects begun from one template, have the same first commit but origins of their own."""
    return new.is_clone_of(old) or (bool(new.root) and new.root == old.root and not (new.origin and old.origin))


def _read(home: Home) -> list[Checkout]:
    """Without the file, every repository is still known by its path."""

    def parse(rows: Any) -> list[Checkout]:
        return [Checkout(str(r["path"]), [*map(str, r["ids"])], r["root"], r["origin"]) for r in rows if r["ids"]]

    return state.read(_file(home), parse) or []


def _file(home: Home) -> Path:
    return home.ours / State.WORKSPACES


def _id_of(common: Path) -> str:
    name = common.parent.name if common.name == ".git" else common.stem
    return f"{slug(name)[:30]}-{hashlib.sha256(os.fsencode(os.path.normcase(common))).hexdigest()[:8]}"


def _repository_around(folder: Path) -> Path | None:
    folder = folder.resolve()
    # A repository of dotfiles in the home folder is not a project.
    home = Path(os.path.realpath(os.path.expanduser("~")))  # noqa: PTH111 (Path.home raises where there is none)
    for root in (folder, *folder.parents):
        if root != home and os.path.exists(root / ".git"):  # noqa: PTH110 (Path.exists raises on a private folder)
            return _common_directory(root / ".git")
    return None


def _common_directory(git: Path) -> Path:
    if git.is_file():
        git = git.parent / os.fsdecode(git.read_bytes()).removeprefix("gitdir:").strip()
    if (git / "commondir").is_file():
        git /= os.fsdecode((git / "commondir").read_bytes()).strip()
    return git.resolve()
