"""How long the Memory tab's routes take with ten times the notes: python -m bench.dashboard_speed.

The routes are loaded as Hermes loads them, and called in this process. The notes are generated, in 50 folders, and
MEMORY.md has 20 entries. Each figure is the median CPU time of five calls, but for the first.
"""

import os
import random
import runpy
import statistics
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from fastapi import FastAPI
from fastapi.testclient import TestClient

from hmem.base.pack import PACKAGE
from hmem.hermes.memory_files import join

from .store_scale import SIZES, milliseconds, sentences

RUNS = 5


def measure(home: Path, size: int) -> dict[str, float]:
    chance = random.Random(1)
    for number in range(size):
        (file := home / "hmem" / "notes" / f"Area {number % 50}" / f"Note {number}.md").parent.mkdir(
            parents=True, exist_ok=True
        )
        file.write_text(sentences(chance, 8), "utf-8")
    entries = [sentences(chance, 1) for _ in range(20)]
    (home / "memories").mkdir()
    (home / "memories" / "MEMORY.md").write_text(join(entries), "utf-8")
    os.environ["HERMES_HOME"] = str(home)
    app = FastAPI()
    app.include_router(runpy.run_path(str(PACKAGE / "dashboard" / "api.py"))["router"])
    client = TestClient(app)

    def ask(route: str, **body: object) -> None:
        (client.post(route, json=body) if body else client.get(route)).raise_for_status()

    def edit() -> None:
        ask("/edit", path="hermes:MEMORY.md", text=entries.pop(), wording=sentences(chance, 1))

    opening = ("/prompt", "/topics", "/waiting", "/findings")
    figures = {f"{route}, the first time": milliseconds(partial(ask, route)) for route in opening}
    calls: dict[str, Callable[[], None]] = {route: partial(ask, route) for route in opening}
    calls |= {
        "/topic": partial(ask, "/topic", name="Area 7", count=40),
        "/search": partial(ask, "/search", query=sentences(chance, 1)),
        "/sheet": partial(ask, "/sheet", path="hermes:MEMORY.md", text=entries[0]),
        "/edit": edit,
        "/changes": partial(ask, "/changes?count=20"),
        "/tasks": partial(ask, "/tasks"),
        "/mentions": partial(ask, "/mentions", text=entries[0]),
    }
    return figures | {name: statistics.median(milliseconds(call) for _ in range(RUNS)) for name, call in calls.items()}


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        small, large = (measure(Path(scratch, str(size)), size) for size in SIZES)
    print(f"| Route, ms | {SIZES[0]:,} notes | {SIZES[1]:,} notes | Ratio |\n|---|--:|--:|--:|")
    for name in small:
        print(f"| {name} | {small[name]:,.0f} | {large[name]:,.0f} | {large[name] / small[name]:.1f} |")


if __name__ == "__main__":
    main()
