"""Writes that happen whole or not at all, and locks that Hermes honours too."""

import contextlib
import glob
import os
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from .errors import BadInput, Refused
from .owner import adopt

TEMPORARY = ".hmem-tmp"
LOCK_PATIENCE = 60.0
_held = threading.local()


def expand_user(path: str | Path) -> Path:
    try:
        return Path(path).expanduser()
    except RuntimeError:
        raise BadInput(f"{path} starts with ~, but no such home folder was found. Write the whole path.") from None


def make_folder(folder: Path, mode: int = 0o777) -> None:
    """The folder and those above it, each with its parent's owner."""
    if not folder.is_dir():
        if folder.parent != folder:
            make_folder(folder.parent)
        folder.mkdir(mode, exist_ok=True)
        adopt(folder)


def write_atomic(path: Path, data: bytes, mode: int | None = None) -> None:
    """Replace the file, or what its symlink points to. It keeps its mode and owner; a new one is private."""
    target = Path(os.path.realpath(path))
    make_folder(target.parent)
    if mode is None:
        mode = target.stat().st_mode & 0o777 if target.exists() else 0o600
    temporary = target.with_name(f".{target.name[:40]}.{os.urandom(4).hex()}{TEMPORARY}")
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        temporary.chmod(mode)
        adopt(temporary, replacing=target)
        _replace(temporary, target)
    except BaseException as error:
        with contextlib.suppress(OSError):
            temporary.unlink()
        if isinstance(error, OSError):
            error.filename = str(path)
        raise


def _replace(temporary: Path, target: Path) -> None:
    # Windows refuses while any reader, a virus scanner included, has the target open.
    for _ in range(20 if sys.platform == "win32" else 0):
        with contextlib.suppress(PermissionError):
            temporary.replace(target)
            return
        time.sleep(0.05)
    temporary.replace(target)


def sweep(path: Path) -> None:
    """Remove what a killed writer of this file left behind. Hold the file's lock."""
    target = Path(os.path.realpath(path))
    for leftover in target.parent.glob(f".{glob.escape(target.name[:40])}.*{TEMPORARY}"):
        leftover.unlink(missing_ok=True)


@contextlib.contextmanager
def locked(path: Path, patience: float = LOCK_PATIENCE) -> Iterator[None]:
    """Hold `path`, a lock file that stays in place. A thread may take a lock that it already holds."""
    held: set[Path] = _held.__dict__.setdefault("paths", set())
    if path in held:
        yield
        return
    make_folder(path.parent)
    with path.open("a+b") as file:
        adopt(path)
        deadline = time.monotonic() + patience
        while not _set_lock(file, take=True):
            if time.monotonic() > deadline:
                raise Refused(f"Another process has held {path} for over {patience:g} seconds. Try again later.")
            time.sleep(0.003)
        held.add(path)
        try:
            yield
        finally:
            held.discard(path)
            _set_lock(file, take=False)


def _set_lock(file: IO[bytes], *, take: bool) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            file.seek(0)
            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK if take else msvcrt.LK_UNLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB if take else fcntl.LOCK_UN)
    except (BlockingIOError, PermissionError):
        return False
    return True
