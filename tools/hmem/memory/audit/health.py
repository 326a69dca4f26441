"""The state of Hermes's two files: capacity, encoding, separators, blocked entries and sudden shrinking."""

import re
import unicodedata
from collections.abc import Iterator
from datetime import datetime, timedelta

from ...base import clock
from ...base.decoding import BOM, MIB, read_text
from ...base.errors import HmemError
from ...hermes import layout, program
from ...hermes.home import Home
from ...hermes.memory_files import MemoryFile, percent
from ...store.watch import is_sudden
from ..reading.memory import GET_JUDGED
from .finding import ERROR, NOTE, TIDY, WARNING, Action, Finding, Place
from .survey import LONGEST_QUOTE, Survey

SHRINK_REMEMBERED = timedelta(days=7)

SOUL = ""
"""The key of the answer on SOUL.md. No entry is empty."""
FilterAnswers = dict[str, str | None]


def capacity(survey: Survey) -> Iterator[Finding]:
    for file in survey.files.values():
        usage = file.usage
        if survey.store.is_short_of_room(usage):
            room = file.limit - int(usage["chars"])
            state = f"{room:,} characters are left" if room >= 0 else "Hermes refuses every add"
            yield Finding(
                "capacity",
                ERROR if usage["level"] == "red" else WARNING,
                f"{file.path.name} is {percent(usage)} full: {state}.",
                f"To make room, {GET_JUDGED}. Text moves into notes word for word.",
                [Place(survey.name(file.path))],
                actions=TIDY,
            )


def damage(survey: Survey) -> Iterator[Finding]:
    for file in survey.files.values():
        for fault in layout.faults(file):
            place = Place(survey.name(file.path), fault.line)
            yield Finding(fault.kind, fault.severity, fault.message, "`hmem tidy` repairs it.", [place], actions=TIDY)
    yield from survey.unreadable


def ask_filter(home: Home, files: dict[str, MemoryFile]) -> FilterAnswers | None:
    """What the installed Hermes holds against each entry, and against SOUL.md; None if there is no Hermes to ask."""
    entries, soul = [entry for file in files.values() for entry in _unmarked(file)], _soul(home)
    verdicts = program.blocked(home, entries, soul)
    return None if verdicts is None else dict(zip([*entries, *[SOUL] * len(soul)], verdicts, strict=True))


def _soul(home: Home) -> list[str]:
    try:
        return [read_text(home.path / "SOUL.md", MIB)]
    except (HmemError, OSError):
        return []  # the survey reports it


def _unmarked(file: MemoryFile) -> list[str]:
    # A byte order mark is reported once, as a fault of the encoding.
    return [entry.replace(BOM, "") for entry in file.entries]


def blocked(survey: Survey, verdicts: FilterAnswers | None) -> Iterator[Finding]:
    if verdicts is None:
        message = "No installed Hermes was found, so entries were not checked against its filter."
        yield Finding("blocked", NOTE, message, "Put the `hermes` command on PATH and audit again.", [])
        return
    for file in survey.files.values():
        for entry in filter(verdicts.get, _unmarked(file)):
            line = file.text.count("\n", 0, max(0, file.text.find(entry))) + 1
            place = Place(survey.name(file.path), line, survey.credentials.mask(entry, unattended=True))
            yield _blocked("this entry", str(verdicts[entry]), place)
    if why := verdicts.get(SOUL):
        lines = survey.credentials.mask(_soul(survey.home)[0], unattended=True).split("\n")
        signs = _invisible(why)
        at = next((number for number, line in enumerate(lines) if any(sign in line for sign in signs)), None)
        yield _blocked("all of SOUL.md", why, Place("SOUL.md") if at is None else Place("SOUL.md", at + 1, lines[at]))


def _blocked(what: str, why: str, place: Place) -> Finding:
    message, remedy = (
        f"Hermes keeps {what} out of the prompt",
        "Reword it if you wrote it, and remove it if you did not.",
    )
    where = [place._replace(text=place.text[:LONGEST_QUOTE])]
    if not (signs := _invisible(why)):
        return Finding("blocked", ERROR, f"{message}; its filter reports {why}.", remedy, where)
    named = " and ".join(f"U+{ord(sign):04X} ({unicodedata.name(sign, 'no name').lower()})" for sign in signs)
    plain = "".join(char for char in where[0].text if char not in signs)
    cause = f"it holds the invisible {named}, as joined emoji and some scripts' spelling do"
    return Finding(
        "blocked", ERROR, f"{message}: {cause}.", f"Take every one out. Without it, this reads: {plain}", where
    )


def _invisible(why: str) -> list[str]:
    return [chr(int(code, 16)) for code in re.findall(r"U\+([0-9A-F]{4,5})", why)]


def shrinking(survey: Survey) -> Iterator[Finding]:
    """A recent change, not ours, that took much of a file away and has not been put right."""
    for change in survey.observed:
        if clock.now() - datetime.fromisoformat(change.time) > SHRINK_REMEMBERED:
            break
        for touched in change.files:
            present = {entry.text for entry in survey.paragraphs if survey.name(entry.path) == touched.name}
            lost = [entry for entry in touched.entries()[0] if entry not in present]
            before, after = (len(side.readable) if side else 0 for side in (touched.before, touched.after))
            if is_sudden(touched, lost):
                yield Finding(
                    "capacity",
                    WARNING,
                    f"{touched.name} shrank from {before:,} to {after:,} characters, dropping these entries.",
                    f"Unless that was meant, `hmem undo {change.id}` brings them back.",
                    [Place(touched.name, 1, quote[:LONGEST_QUOTE]) for quote in survey.credentials.mask_all(lost)],
                    actions=[Action("Bring them back", undo=change.id)],
                )
