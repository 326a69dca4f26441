"""A whole tidy and its undo, on an invented home in a temporary folder."""

import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..audit import report
from ..host import memory_files
from ..host.home import Home
from ..store.folder import Store
from ..store.undo import undo
from ..tidy import run

USER = ["Looks after the catalogue of a small public library.", "Prefers the command first and the reasons after it."]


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
        findings = report.run(store).as_json()["findings"]
        tidy = run.apply(store)
        undo(store)
        return Demo(findings, tidy, memory.read_bytes() == sample)
