"""A whole tidy and its undo, on an invented home in a temporary folder."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..hermes import memory_files
from ..hermes.home import Home
from ..memory.audit import report
from ..memory.reading.judging import Verdicts
from ..memory.reading.memory import ListedPassage
from ..memory.tidy import run
from ..store.folder import Store
from ..store.undo import undo

USER = ["Looks after the catalogue of a small public library.", "Prefers the command first and the reasons after it."]
VERDICTS = {
    "archive": ("2026-09-14", "In progress", "Status 2 Oct", "Nothing left", "Done today"),
    "Runbooks": ("Releasing the catalogue", "When the search index stalls"),
    "Images": ("Cover images", "Local history"),
    "Front desk": ("The password for", "The self-service kiosk"),
}
"""What an agent would say, by each passage's first words: archive, or move to a topic. All else is kept."""


@dataclass(frozen=True)
class Demo:
    findings: list[dict[str, Any]]
    tidy: run.Tidy
    restored: bool

    def as_json(self) -> dict[str, Any]:
        return self.tidy.as_json() | {"findings": self.findings, "restored": self.restored}


def play() -> Demo:
    sample = Path(__file__).with_name("sample.md").read_text("utf-8").strip().encode()
    with tempfile.TemporaryDirectory(prefix="hmem-") as folder:
        home = Home(Path(folder), "demo")
        memory = memory_files.path_of(home, "memory")
        memory.parent.mkdir()
        memory.write_bytes(sample)
        memory_files.path_of(home, "user").write_bytes(memory_files.join(USER).encode())
        store = Store.open(home)
        audit = report.run(store)
        tidy = run.apply(store, verdicts=_verdicts(audit.passages))
        undo(store)
        return Demo([finding.as_json() for finding in audit.findings], tidy, memory.read_bytes() == sample)


def _verdicts(passages: Sequence[ListedPassage]) -> Verdicts:
    said = {name: [one["id"] for one in passages if one["text"].startswith(words)] for name, words in VERDICTS.items()}
    keep = [one["id"] for one in passages if not any(one["id"] in ids for ids in said.values())]
    return Verdicts(keep=keep, archive=said.pop("archive"), move=said)
