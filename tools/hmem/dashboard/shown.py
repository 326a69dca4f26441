"""Changes, candidates and what a forget would erase, as the page shows them.

History and Hermes's files keep a doubtful value as it stood. It may be a secret, so it is masked here.
"""

from dataclasses import dataclass
from typing import Any

from ..forgetting.forget import Choice, Forgetting
from ..memory import corrections
from ..notes import candidates
from ..notes.candidates import Line
from ..store import phrases, steps
from ..store.credentials import Credentials
from ..store.history import HOST_FILES, Record
from ..store.kinds import Kind
from ..store.scope import Viewer
from ..store.snapshot import Snapshot

MOST_LISTED, PLACES_SHOWN = 50, 4


@dataclass(frozen=True)
class ChangeRow:
    id: str
    time: str
    summary: str
    by: str
    dropped: list[str]
    added: list[str]
    files: list[str]
    is_undone: bool
    can_undo: bool


@dataclass(frozen=True)
class CandidateRow:
    id: str
    digest: str | None
    """A write that Hermes has staged has none, and is decided there."""
    lines: list[Line]


@dataclass(frozen=True)
class ChoiceRow:
    number: int
    label: str
    text: str
    places: list[str]
    remains: str
    is_suggested: bool


def change(record: Record, viewer: Viewer, credentials: Credentials, *, is_undone: bool) -> ChangeRow:
    """With the facts that it took away and those that it brought. One that only moved is in neither list."""
    before: list[str] = []
    after: list[str] = []
    files = [file for file in record.files if not file.name.startswith("state/")][:MOST_LISTED]
    for file in files:
        if file.name in HOST_FILES:
            dropped, added = file.entries()
        else:
            dropped, added = (_facts_in(file.name, side, viewer) for side in (file.before, file.after))
        before += dropped
        after += added
    return ChangeRow(
        id=record.id,
        time=record.time,
        summary=record.summary,
        by=record.by,
        dropped=[credentials.mask(text, unattended=True) for text in before if text not in after],
        added=[credentials.mask(text, unattended=True) for text in after if text not in before],
        files=[file.name for file in files],
        is_undone=is_undone,
        can_undo=bool(record.files) and not is_undone,
    )


def candidate(item: dict[str, Any], credentials: Credentials) -> CandidateRow:
    """What is to be approved here is shown as it is. The lines that quote Hermes's files are not."""
    digest = item.get("digest")
    lines = [
        line if digest and line.role != "warning" else line._replace(text=credentials.mask(line.text, unattended=True))
        for line in candidates.lines(item)
    ]
    return CandidateRow(item["id"], digest, lines)


def choice(one: Choice, credentials: Credentials) -> ChoiceRow:
    places = dict.fromkeys("history" if mention.kind == "history" else mention.place for mention in one.mentions)
    more = [f"{len(places) - PLACES_SHOWN:,} more"] if len(places) > PLACES_SHOWN else []
    remains = next((mention.remains for mention in one.mentions if mention.kind != "history"), "")
    remains = remains if phrases.words(remains.replace(phrases.BLANK, "")) else ""
    text, remains = (credentials.mask(words, unattended=True) for words in (one.text, remains))
    return ChoiceRow(one.number, one.label, text, [*list(places)[:PLACES_SHOWN], *more], remains, one.taken)


def out_of_reach(forgetting: Forgetting) -> list[str]:
    return [*(f"{place} may still hold it." for place in forgetting.still_in), *forgetting.warnings()]


def _facts_in(name: str, side: Snapshot | None, viewer: Viewer) -> list[str]:
    note = steps.as_note(name, side.readable) if side else None
    if note is None or note.scope not in viewer.scopes or note.tier == "archive":
        return []
    if note.kind == Kind.MOVED:
        return corrections.statements(note)
    return [note.text] if note.kind == Kind.REMEMBERED or note.status == "approved" else []
