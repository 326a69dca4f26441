"""Times as a model writes them."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

# Hours from UTC. Where an abbreviation has several meanings, all are tried.
ZONES: dict[str, tuple[float, ...]] = {
    **dict.fromkeys(("UTC", "GMT", "WET", "Z"), (0,)),
    **dict.fromkeys(("CET", "MEZ", "WEST", "WAT"), (1,)),
    **dict.fromkeys(("CEST", "MESZ", "EET", "SAST"), (2,)),
    **dict.fromkeys(("EEST", "MSK", "EAT", "IDT", "TRT"), (3,)),
    **dict.fromkeys(("HKT", "SGT", "AWST", "PHT", "MYT", "北京时间"), (8,)),
    "JST": (9,),
    "KST": (9,),
    "ICT": (7,),
    "WIB": (7,),
    "PKT": (5,),
    "GST": (4,),
    "BRT": (-3,),
    "ART": (-3,),
    "EST": (-5,),
    "EDT": (-4,),
    "CDT": (-5,),
    "MST": (-7,),
    "MDT": (-6,),
    "PST": (-8,),
    "PDT": (-7,),
    "ET": (-5, -4),
    "CT": (-6, -5),
    "MT": (-7, -6),
    "PT": (-8, -7),
    "HST": (-10,),
    "AKST": (-9,),
    "AKDT": (-8,),
    "ACST": (9.5,),
    "ACDT": (10.5,),
    "AEST": (10,),
    "AEDT": (11,),
    "NZST": (12,),
    "NZDT": (13,),
    "ADT": (-3,),
    "CST": (-6, 8),
    "IST": (5.5, 1, 2),
    "BST": (1,),
    "AST": (-4, 3),
}
ABBREVIATION = re.compile(rf"(?<![a-z])(?:{'|'.join(ZONES)})(?![a-z])", re.IGNORECASE)
OFFSET = re.compile(r"(?i)(?:(?:UTC|GMT) ?|(?<=:\d\d) ?|(?<=:\d\d )\()([+-])(\d\d?)(?::?(\d\d))?(?![\d/.-])")
REGION = re.compile(r"[A-Z][a-z]+(?:/[A-Z][A-Za-z_-]+)+")
CLOCK = re.compile(r"\d:\d\d")
SKEW = timedelta(minutes=5)


def write_time(moment: datetime) -> str:
    """To the second and with the offset, since an abbreviation can mean several zones."""
    return moment.isoformat(sep=" ", timespec="seconds")


def read_time(text: str, saved: datetime, now: datetime) -> datetime | None:
    """None if the text names no time, or one that has not come yet.

    Of several readings (CST, 03/04), the one near the time that the file was `saved` wins. Failing that the latest
    does, because to think a working agent stalled is the worse mistake.
    """
    readings = [moment for moment in _readings(text[:200]) if moment <= now + SKEW]
    if not CLOCK.search(text) and any(moment.date() == saved.date() for moment in readings):
        return min(saved, now)
    near = [moment for moment in readings if abs(moment - saved) < timedelta(hours=1)]
    return max(near or readings, default=None)


def _readings(text: str) -> list[datetime]:
    text = " ".join(text.split()).strip("`*_ ").replace("：", ":").replace("−", "-")
    try:
        if re.fullmatch(r"\d{10}(\.\d+)?|\d{13}", text):
            return [datetime.fromtimestamp(int(text[:10]), UTC)]
        return [datetime.fromisoformat(text).astimezone()]
    except (ValueError, OverflowError, OSError):
        pass
    from dateutil import parser

    text, zones = _take_zone(re.sub(r"(?<=:\d\d)[.,]\d+", "", text))
    text = re.sub(r"(\d{4}) ?年 ?(\d\d?) ?月 ?(\d\d?) ?日", r"\1-\2-\3 ", text)
    text = re.sub(r"(?:下午|晚上|午後) ?([\d:]+)", r"\1 PM", text)
    text = re.sub(r"(?<=\d)h(?=\d\d)|(?<=[ T]\d\d)\.(?=\d\d(?![\d.]))", ":", text)
    # What follows the time is a remark, and its numbers would be taken for parts of the date.
    text = re.split(r"[(（;]| [—–] ", text)[0]
    if dated := re.match(r".*\d{4}.*?\d:\d\d(?::\d\d)?(?: ?[ap]\.?m\b)?", text, re.IGNORECASE):
        text = dated[0]
    found = []
    for dayfirst in (False,) if re.search(r"\d{4}[-/.]\d", text) else (False, True):
        try:
            # Two defaults give one answer only if the text holds a whole date.
            (moment,) = {
                parser.parse(text, default=datetime(year, month, month), fuzzy=True, ignoretz=True, dayfirst=dayfirst)
                for year, month in ((2000, 1), (2004, 3))
            }
            found += [moment.replace(tzinfo=zone).astimezone() for zone in zones]
        except (ValueError, OverflowError, OSError):
            continue
    return found


def _take_zone(text: str) -> tuple[str, list[tzinfo | None]]:
    """The text without its zone, and what that may mean. None is this machine's."""
    zones: list[tzinfo | None] = [None]
    if match := ABBREVIATION.search(text):
        zones = [timezone(timedelta(hours=hours)) for hours in ZONES[match[0].upper()]]
    if match := REGION.search(text):
        try:
            zones = [ZoneInfo(match[0])]
        except (KeyError, ValueError, OSError):
            zones = []
    # Not left to dateutil, which reads UTC+8 as eight hours behind.
    if (match := OFFSET.search(text)) and int(match[2]) <= 14:
        shift = timedelta(hours=int(match[2]), minutes=int(match[3] or 0))
        zones = [timezone(-shift if match[1] == "-" else shift)]
    for pattern in (OFFSET, REGION, ABBREVIATION):
        text = pattern.sub(" ", text)
    return text, zones
