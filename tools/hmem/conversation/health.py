"""Faults that were kept from breaking a turn, for `hmem status` to report."""

import contextlib
import hashlib
import logging
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypedDict

from ..base import clock, state
from ..base.errors import HmemError, explain
from ..base.files import make_folder
from ..base.state import State
from ..hermes.home import Home
from ..secrets import finder
from ..store.credentials import Credentials

logger = logging.getLogger("hmem")


class StepFault(TypedDict):
    time: str
    step: str
    message: str


def last_faults(home: Home) -> list[StepFault]:
    """Each step whose latest try failed, newest first."""
    faults = [fault for path in _places(home) for fault in _read(path)]
    return sorted(faults, key=lambda fault: fault["time"], reverse=True)


@contextlib.contextmanager
def guarded(home: Home, step: str) -> Iterator[None]:
    """Record a failure of the block instead of raising it. A success clears the step's last fault."""
    try:
        home.set_clock()
        yield
    except Exception as error:
        record(home, step, error)
    else:
        clear(home, step)


def record(home: Home, step: str, error: Exception) -> str:
    """Returns the message, fit to show."""
    message = describe(home, error)
    logger.warning("hmem: %s failed: %s", step, message)
    clear(home, step)
    for path in _places(home):
        with contextlib.suppress(OSError, HmemError):
            faults = [*_read(path), {"time": clock.stamp(), "step": step, "message": message}]
            if home.path in path.parents:
                make_folder(path.parent, 0o700)
            elif path.is_symlink():
                break
            state.write(path, faults)
            break
    return message


def describe(home: Home, error: Exception) -> str:
    message = explain(error) if isinstance(error, OSError | HmemError) else f"{type(error).__name__}: {error}"
    try:
        return Credentials(home).mask(message)
    except (OSError, HmemError):
        return finder.mask(message)


def _places(home: Home) -> list[Path]:
    """In the store; or, since a full disk is one of the faults, among the temporary files."""
    places = [home.ours / State.FAULTS]
    with contextlib.suppress(OSError):
        name = hashlib.sha256(os.fsencode(home.path)).hexdigest()[:16]
        places.append(Path(tempfile.gettempdir(), f"hmem-faults-{name}.json"))
    return places


def _read(path: Path) -> list[StepFault]:
    def parse(held: Any) -> list[StepFault]:
        return [StepFault(time=str(one["time"]), step=str(one["step"]), message=str(one["message"])) for one in held]

    with contextlib.suppress(OSError):
        # Anyone may put a file among the temporary ones. In the store, root reads the owner's.
        if not hasattr(os, "getuid") or path.stat().st_uid in (os.getuid(), path.parent.stat().st_uid):
            return state.read(path, parse) or []
    return []


def clear(home: Home, step: str) -> None:
    for path in _places(home):
        faults = _read(path)
        others = [fault for fault in faults if fault["step"] != step]
        if others == faults or path.is_symlink():
            continue
        with contextlib.suppress(OSError):
            if others:
                state.write(path, others)
            else:
                path.unlink()
