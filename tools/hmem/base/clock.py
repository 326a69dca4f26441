"""The time. HMEM_NOW replaces it, so that a day of scheduled jobs can be rehearsed in seconds."""

import os
from datetime import datetime

from .errors import BadInput


def now() -> datetime:
    """Local time with its offset."""
    fixed = os.environ.get("HMEM_NOW")
    try:
        return (datetime.fromisoformat(fixed) if fixed else datetime.now()).astimezone()
    except ValueError:
        raise BadInput(f"HMEM_NOW must be an ISO 8601 time, not {fixed!r}.") from None


def stamp() -> str:
    return now().isoformat(timespec="seconds")


def today() -> str:
    return now().date().isoformat()
