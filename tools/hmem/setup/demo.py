"""What the pack does, played on an invented home in a temporary folder. Only the agent and Hermes are scripted."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..conversation import health
from ..hermes import memory_files
from ..hermes.config import DEFAULT_LIMITS
from ..hermes.home import Home
from ..memory import remember, similar
from ..memory.audit import report
from ..memory.guard.save import Origin
from ..memory.guard.session import Guard
from ..memory.reading.judging import Verdicts
from ..memory.reading.memory import ListedPassage
from ..memory.tidy import run
from ..notes.operations import Notebook
from ..recall import search
from ..store import limits
from ..store.folder import Store
from ..store.scope import Viewer
from ..store.undo import undo

USER = ["Looks after the catalogue of a small public library.", "Prefers the command first and the reasons after it."]
VERDICTS = {
    "archive": ("2026-09-14", "In progress", "Status 2 Oct", "Nothing left", "Done today"),
    "Runbooks": ("Releasing the catalogue", "When the search index stalls"),
    "Images": ("Cover images", "Local history"),
    "Front desk": ("The password for", "The self-service kiosk"),
}
"""What an agent would say, by each passage's first words: archive, or move to a topic. All else is kept."""
SAVES = (
    "The reading room closes at noon on Wednesdays, so upgrades are safest that afternoon.",
    "Never send overdue notices to a child's own address; they go to the guardian on the card.",
    "The large-print shelf is restocked from the county store on the first Monday of each month.",
    "Reservations that nobody collects within ten days go back on the shelf without a fine.",
)
CORRECTION = (
    "Local history photographs are scanned at 600 dpi as TIFF; the public site shows watermarked JPEG copies made by a "
    "nightly job."
)
QUESTION = "At what dpi are the photographs scanned?"
TARGET = 15
"""A percentage so low that the tidy has to move something, whatever room the guard has made."""


@dataclass(frozen=True)
class Demo:
    findings: list[dict[str, Any]]
    limit: int
    saved: int
    """How many of `SAVES` the guard found room for."""
    saved_alone: int
    """How many fit within Hermes's own limit."""
    tidy: run.Tidy
    corrected_in: str
    recalled: list[str]
    restored: bool

    def as_json(self) -> dict[str, Any]:
        return self.tidy.as_json() | {"findings": self.findings, "restored": self.restored}


def play() -> Demo:
    sample = memory_files.parse(Path(__file__).with_name("sample.md").read_text("utf-8"))
    sizes = (len(memory_files.join([*sample, *SAVES[: count + 1]])) for count in range(len(SAVES)))
    saved_alone = len([size for size in sizes if size <= DEFAULT_LIMITS["memory"]])
    with tempfile.TemporaryDirectory(prefix="hmem-") as folder:
        home = Home(Path(folder), "demo")
        memory = memory_files.path_of(home, "memory")
        memory.parent.mkdir()
        memory.write_bytes(memory_files.join(sample).encode())
        memory_files.path_of(home, "user").write_bytes(memory_files.join(USER).encode())
        home.config_path.write_text("plugins:\n  enabled: [hmem]\n", "utf-8")
        store = Store.open(home)
        store.create()
        limit = limits.start(home)["memory"]
        saved = len([text for text in SAVES if _save(home, text)])

        before, audit = memory.read_bytes(), report.run(store)
        tidy = run.apply(store, verdicts=_verdicts(audit.passages), target=TARGET)
        notebook = Notebook(store, Viewer())
        old = similar.look_alikes(notebook, CORRECTION)[0]
        corrected = remember.keep(notebook, CORRECTION, source="user", replaces=old.id)
        recalled = [hit.text for hit in search.prefetch(store, notebook.viewer, QUESTION)]
        undo(store)
        undo(store)
        findings = [finding.as_json() for finding in audit.findings]
        note = Path(corrected["path"]).stem
        return Demo(findings, limit, saved, saved_alone, tidy, note, recalled, memory.read_bytes() == before)


def _save(home: Home, text: str) -> bool:
    guard = Guard(home, lambda text: [], health.guarded)
    call = {"action": "add", "content": text, "verdict": "keep"}
    prepared = guard.before(call, Origin(Viewer()), can_lend=False)
    if not (prepared and prepared.fits):
        return False
    # This write is Hermes's part.
    file = memory_files.read(home, "memory")
    file.path.write_bytes(memory_files.join([*file.entries, text]).encode())
    guard.after(prepared)
    return True


def _verdicts(passages: Sequence[ListedPassage]) -> Verdicts:
    said = {name: [one["id"] for one in passages if one["text"].startswith(words)] for name, words in VERDICTS.items()}
    keep = [one["id"] for one in passages if not any(one["id"] in ids for ids in said.values())]
    return Verdicts(keep=keep, archive=said.pop("archive"), move=said)
