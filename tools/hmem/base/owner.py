"""Root, as in `docker exec`, works on a home that another user owns. What it writes there must stay that user's."""

import contextlib
import os
import stat
import sys
import time
from collections.abc import Iterator
from pathlib import Path

WRITTEN_IN = ("cron", "hmem", "logs", "memories", "plugins", "scripts", "skills")
"""The folders of a home in which we write, or Hermes does when we call it."""

if sys.platform == "win32":

    def adopt(path: Path, replacing: Path | None = None) -> None:
        """A new file inherits its folder's permissions there."""

    def _hand_back(home: Path, since: float) -> None:
        """Likewise."""

else:

    def adopt(path: Path, replacing: Path | None = None) -> None:
        """Give what root has just made to the owner of the file that it replaces, or else of its folder."""
        if os.geteuid() != 0:
            return
        owners = [model.stat() for model in (replacing, path.parent) if model and model.exists()]
        owner = next((found for found in owners if found.st_uid != 0), owners[0])
        with contextlib.suppress(OSError):  # Some mounts have one owner for all files.
            _give(path, owner)

    def _hand_back(home: Path, since: float) -> None:
        if os.geteuid() != 0 or not home.is_dir() or (owner := home.stat()).st_uid == 0:
            return
        # By descriptor, so that no link put in the way can lead root elsewhere.
        for folder, folders, files, descriptor in os.fwalk(home.resolve()):
            made = []
            for name in (*folders, *files):
                with contextlib.suppress(OSError):
                    if os.stat(name, dir_fd=descriptor, follow_symlinks=False).st_ctime >= since:
                        was_roots = _give(name, owner, descriptor)
                        if was_roots:
                            made.append(name)
            if Path(folder) == home.resolve():
                folders[:] = [name for name in folders if name in (*WRITTEN_IN, *made)]

    def _give(name: Path | str, owner: os.stat_result, folder: int | None = None) -> bool:
        found = os.stat(name, dir_fd=folder, follow_symlinks=False)
        # A file with a second name may be anybody's.
        ours = found.st_uid == 0 and (found.st_nlink == 1 or stat.S_ISDIR(found.st_mode))
        if ours:
            os.chown(name, owner.st_uid, owner.st_gid, dir_fd=folder, follow_symlinks=False)
        return ours


def hand_back(home: Path, since: float) -> None:
    """Give the home's owner whatever SQLite, git, an installer or Hermes has made there for root since then."""
    with contextlib.suppress(OSError):
        _hand_back(home, since - 1)  # File times are coarse.


@contextlib.contextmanager
def kept(home: Path) -> Iterator[None]:
    since = time.time()
    try:
        yield
    finally:
        hand_back(home, since)
