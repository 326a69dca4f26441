"""The path under which Hermes sees a home. From outside its container, that is another than ours."""

import contextlib
import os
from pathlib import Path

from ..base import state
from ..base.state import State
from .home import Home

ASKING = "HMEM_ASKING"
"""Set where we start Hermes ourselves, and so under our own path."""
MIDDLEWARE, HOOKS_ONLY, ISOLATED = "middleware", "hooks only", "isolated"
"""How a Hermes lets the guard stand before a tool."""


def record(home: Home, hooks: str) -> None:
    """Call this inside Hermes. It creates no store."""
    with contextlib.suppress(OSError):
        is_known = (_named(_file(home)), last_hooks(home)) == (str(home.path), hooks)
        if not (is_known or os.getenv(ASKING)) and _file(home).parent.is_dir():
            state.write(_file(home), {"hermes_home": str(home.path), "hooks": hooks})


def last_hooks(home: Home) -> str | None:
    return _named(_file(home), "hooks")


def elsewhere(home: Home) -> str | None:
    """The path under which Hermes last started on this home, if that is none of the home's paths from here."""
    # Newer gateways note it themselves.
    files = [file for file in (_file(home), home.path / "gateway_state.json") if _named(file)]
    seen = _named(max(files, key=os.path.getmtime)) if files else None
    return seen if seen and os.path.realpath(seen) != os.path.realpath(home.path) else None


def warning(home: Home) -> str | None:
    """For a command that writes a path for Hermes to follow."""
    seen = elsewhere(home)
    return seen and (
        f"Hermes last started on this home as {seen}. If it still sees it there, as in Docker, it cannot follow a "
        "path written from here: run `hmem tidy` and `hmem install` where Hermes runs."
    )


def _file(home: Home) -> Path:
    return home.ours / State.LAST_START


def _named(file: Path, key: str = "hermes_home") -> str | None:
    with contextlib.suppress(OSError):
        return state.read(file, lambda held: str(held[key]))
    return None
