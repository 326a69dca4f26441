"""The time, in Hermes's time zone. HMEM_NOW replaces it, so that a day of jobs can be rehearsed in seconds."""

import os
from contextvars import ContextVar
from datetime import datetime, timezone, tzinfo
from zoneinfo import ZoneInfo

from .errors import BadInput

_zone: ContextVar[tzinfo | None] = ContextVar("hmem_zone", default=None)
"""One gateway can serve profiles in different zones."""


def use_zone(name: str) -> None:
    """Like Hermes, it takes the machine's zone for a name that is empty or unknown."""
    try:
        _zone.set(ZoneInfo(name) if name else None)
    except (KeyError, ValueError, OSError):
        _zone.set(None)


def local(moment: datetime | float) -> datetime:
    """With the zone's offset at that moment. A time that names no zone is in this one."""
    zone = _zone.get()
    if not isinstance(moment, datetime):
        moment = datetime.fromtimestamp(moment, zone)
    moment = (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(zone)
    offset = moment.utcoffset()
    return moment.astimezone(timezone(offset)) if zone and offset is not None else moment


def is_rehearsal() -> bool:
    return bool(os.environ.get("HMEM_NOW"))


def now() -> datetime:
    fixed = os.environ.get("HMEM_NOW")
    try:
        return local(datetime.fromisoformat(fixed) if fixed else datetime.now(_zone.get()))
    except ValueError:
        raise BadInput(f"HMEM_NOW must be an ISO 8601 time, not {fixed!r}.") from None


def stamp() -> str:
    return now().isoformat(timespec="seconds")


def today() -> str:
    return now().date().isoformat()
