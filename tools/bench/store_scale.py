"""How the store's costs grow with ten times the notes, and ten times the changes: python -m bench.store_scale.

The notes are generated, in 50 folders. All are CPU times, but for the first turn, which is the time waited.
"""

import argparse
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from hmem.conversation.identity import Caller
from hmem.conversation.session import Conversation
from hmem.forgetting import erase
from hmem.hermes.home import Home
from hmem.notes.operations import Notebook
from hmem.recall import embedding, search
from hmem.store import database, history
from hmem.store.folder import Store
from hmem.store.scope import Viewer

SIZES = (1_000, 10_000)
TURNS, RUNS = 30, 3
SYLLABLES = [consonant + vowel for consonant in "bdklmnprstvz" for vowel in "aeiou"]
WORDS = [first + second + third for first in SYLLABLES for second in SYLLABLES[::5] for third in SYLLABLES[::7]]
WEIGHTS = [1 / (rank + 20) for rank in range(len(WORDS))]
"""As in prose, a few words are everywhere and most are rare."""


def sentences(chance: random.Random, count: int) -> str:
    words = chance.choices(WORDS, WEIGHTS, k=12 * count)
    return " ".join(" ".join(words[at : at + 12]).capitalize() + "." for at in range(0, len(words), 12))


def milliseconds(work: Callable[[], object], clock: Callable[[], float] = time.process_time) -> float:
    start = clock()
    work()
    return 1000 * (clock() - start)


def command(home: Home, name: str) -> float:
    def run() -> None:
        words = [sys.executable, "-m", "hmem.cli", name, "--json", "--home", str(home.path)]
        if (done := subprocess.run(words, capture_output=True, check=False)).returncode > 1 or not done.stdout:
            raise RuntimeError(done.stderr.decode())

    run()
    return statistics.median(milliseconds(run, lambda: sum(os.times()[2:4])) for _ in range(RUNS))


def vault(home: Home, size: int) -> dict[str, float]:
    chance, store = random.Random(1), Store.open(home)
    for number in range(size):
        (file := store.folder / f"Area {number % 50}" / f"Note {number}.md").parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"---\ntags: [work]\n---\n# Note {number}\n\n{sentences(chance, 8)}\n", "utf-8")
    search.prepare(store)
    figures = {f"`hmem {name}`, ms": command(home, name) for name in ("status", "audit")}
    talks = [Conversation(home, Caller(), None, f"s{number}") for number in range(TURNS)]
    figures["System prompt, ms"] = statistics.median(milliseconds(talk.system_block) for talk in talks)
    turns = []
    for question in (sentences(chance, 1) for _ in range(TURNS)):
        turns.append(milliseconds(partial(talks[0].recall, question)))
        talks[0].end_turn(question, "Noted.")
    figures["A turn's prefetch, ms"] = statistics.median(turns)
    database.discard(store)
    cold = Conversation(home, Caller(), None, "cold")
    first = milliseconds(lambda: (cold.system_block(), cold.recall(sentences(chance, 1))), time.perf_counter)
    return figures | {"First turn on a cold index, ms waited": first}


def changes(home: Home, size: int) -> dict[str, float]:
    chance, notebook = random.Random(1), Notebook(store := Store.open(home), Viewer())
    for title in ("Journal", "Remark"):
        notebook.write(title, sentences(chance, 1))
    for _ in range(size * 3 // 100):
        notebook.edit("Journal", "append", sentences(chance, 4))
    kept = sum(file.stat().st_size for file in history.folder(store).iterdir()) / 1000
    return {
        "History after 30 or 300 appends to one note, kB": kept,
        "Erase after those, ms": milliseconds(lambda: erase.erase(store, Viewer(), "Remark", by="benchmark")),
    }


def measure(size: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        os.environ.update(HOME=scratch, HERMES_HOME=scratch, HMEM_SEMANTIC_MODEL=embedding.OFF)
        homes = [Home(Path(scratch, name)) for name in ("changes", "vault")]
        for home in homes:
            (home.path / "memories").mkdir(parents=True)
        # The vault last, as its index goes on catching up in a thread.
        grown = changes(homes[0], size)
        return vault(homes[1], size) | grown


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as processes:
        small, large = processes.map(measure, SIZES)
    print(f"| | {SIZES[0]:,} notes | {SIZES[1]:,} | Growth |\n|---|---|---|---|")
    for name, value in small.items():
        print(f"| {name} | {value:,.1f} | {large[name]:,.1f} | {large[name] / value:.1f}× |")


if __name__ == "__main__":
    main()
