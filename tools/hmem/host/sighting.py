"""The path under which Hermes sees a home. From outside its container, that is another than ours."""

import contextlib
import json
import os
from pathlib import Path

from ..base.files import write_atomic
from .home import Home

ASKING = "HMEM_ASKING"
"""Set where we start Hermes ourselves, and so under our own path."""


def record(home: Home) -> None:
    """Call this inside Hermes. It creates no store."""
    with contextlib.suppress(OSError):
        if not os.getenv(ASKING) and _file(home).parent.is_dir() and _named(_file(home)) != str(home.path):
            write_atomic(_file(home), json.dumps({"hermes_home": str(home.path)}).encode())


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
    return home.path / "hmem" / "last-start.json"


def _named(file: Path) -> str | None:
    try:
        return str(json.loads(file.read_bytes())["hermes_home"])
    except (OSError, ValueError, KeyError, TypeError):
        return None
