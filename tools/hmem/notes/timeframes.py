"""How far back "recent" goes."""

import re
from datetime import datetime, timedelta

from ..base import clock
from ..base.errors import BadInput

SPAN = re.compile(r"(?:last |past )?(\d{1,4})? ?(?:(h)(?:ours?)?|(d)(?:ays?)?|(w)(?:eeks?)?|(m)o(?:nths?)?)?(?: ago)?")
HOURS = {"h": 1, "d": 24, "w": 7 * 24, "m": 30 * 24}


def since(timeframe: str) -> datetime:
    words, now = timeframe.strip().lower(), clock.now()
    if words in ("today", "yesterday"):
        midnight = now.replace(hour=0, minute=0, second=0, microsecond=0)
        return midnight if words == "today" else midnight - timedelta(days=1)
    if (span := SPAN.fullmatch(words)) and any(span.groups()):
        unit = next(filter(None, span.groups()[1:]), "d")
        return now - timedelta(hours=int(span[1] or 1) * HOURS[unit])
    try:
        return clock.local(datetime.fromisoformat(timeframe.strip()))
    except (ValueError, OverflowError, OSError):
        raise BadInput(f"{timeframe!r} is not a timeframe. Try 12h, 7d, 2w, yesterday or 2026-03-01.") from None
