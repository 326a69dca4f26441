"""The state of Hermes's two files: capacity, encoding, separators, blocked entries and sudden shrinking."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from ..base import clock
from ..base.decoding import BOM
from ..host import layout, program
from ..host.home import Home
from ..host.memory_files import MemoryFile
from ..reading.memory import GET_JUDGED
from .finding import ERROR, NOTE, WARNING, Finding, Place
from .survey import LONGEST_QUOTE, Survey

SHRINK_REMEMBERED = timedelta(days=7)

Verdicts = dict[str, str | None]


def capacity(survey: Survey) -> Iterator[Finding]:
    for file in survey.files.values():
        usage = file.usage
        if usage["level"] != "green":
            room = file.limit - int(usage["chars"])
            state = f"{room:,} characters are left" if room >= 0 else "Hermes refuses every add"
            yield Finding(
                "capacity",
                ERROR if usage["level"] == "red" else WARNING,
                f"{file.path.name} is {usage['percent']}% full: {state}.",
                f"To make room, {GET_JUDGED}. Text moves into notes word for word.",
                [Place(survey.name(file.path))],
            )


def damage(survey: Survey) -> Iterator[Finding]:
    for file in survey.files.values():
        for fault in layout.faults(file):
            place = Place(survey.name(file.path), fault.line)
            yield Finding(fault.kind, fault.severity, fault.message, "`hmem tidy` repairs it.", [place])
    yield from survey.unreadable


def ask_filter(home: Home, files: dict[str, MemoryFile]) -> Verdicts | None:
    """What the installed Hermes holds against each entry; None if there is no Hermes to ask."""
    entries = [entry for file in files.values() for entry in _unmarked(file)]
    verdicts = program.blocked(home, entries)
    return None if verdicts is None else dict(zip(entries, verdicts, strict=True))


def _unmarked(file: MemoryFile) -> list[str]:
    # A byte order mark is reported once, as a fault of the encoding.
    return [entry.replace(BOM, "") for entry in file.entries]


def blocked(survey: Survey, verdicts: Verdicts | None) -> Iterator[Finding]:
    if verdicts is None:
        message = "No installed Hermes was found, so entries were not checked against its filter."
        yield Finding("blocked", NOTE, message, "Put the `hermes` command on PATH and audit again.", [])
        return
    for file in survey.files.values():
        for entry in filter(verdicts.get, _unmarked(file)):
            line = file.text.count("\n", 0, max(0, file.text.find(entry))) + 1
            yield Finding(
                "blocked",
                ERROR,
                f"Hermes keeps this entry out of the prompt; its filter reports {verdicts[entry]}.",
                "Reword the entry if you wrote it, and remove it if you did not.",
                [Place(survey.name(file.path), line, survey.credentials.mask(entry)[:LONGEST_QUOTE])],
            )


def shrinking(survey: Survey) -> Iterator[Finding]:
    """A recent change, not ours, that took much of a file away and has not been put right."""
    for change in survey.observed:
        from ..store.watch import is_sudden

        if clock.now() - datetime.fromisoformat(change.time) > SHRINK_REMEMBERED:
            break
        for touched in change.files:
            present = {entry.text for entry in survey.entries if entry.file == touched.name}
            lost = [entry for entry in touched.entries()[0] if entry not in present]
            before, after = (len(side.readable) if side else 0 for side in (touched.before, touched.after))
            if is_sudden(touched, lost):
                yield Finding(
                    "capacity",
                    WARNING,
                    f"{touched.name} shrank from {before:,} to {after:,} characters, dropping these entries.",
                    f"Unless that was meant, `hmem undo {change.id}` brings them back.",
                    [Place(touched.name, 1, survey.credentials.mask(entry)[:LONGEST_QUOTE]) for entry in lost],
                )
