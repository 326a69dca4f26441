"""How costs grow from 10,000 turns to 100,000: python -m bench.recall_scale LOCOMO. Times are CPU times.

The turns are LoCoMo's, repeated under new ids, and they all go into one conversation.
"""

import argparse
import itertools
import statistics
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from hmem.recall import embedding, search, transcripts
from hmem.store.scope import OWNER, Viewer

from .recall_data import conversations, scratch_store

SIZES = (10_000, 100_000)
QUERIES = 100
APPENDS = 400
"""Enough to fill a note and begin the next."""


def milliseconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return 1000 * (time.process_time() - start)


def measure(folder: Path, size: int) -> dict[str, float]:
    every = conversations(folder)
    pool = itertools.cycle(turn for conversation in every for turn in conversation.turns)
    turns = (replace(turn, id=f"t{number}", session="long") for number, turn in enumerate(pool))
    questions = [question.text for conversation in every for question in conversation.questions]
    with scratch_store(embedding.OFF) as store:

        def append(count: int = 1) -> None:
            transcripts.append(store, OWNER, "conversations", list(itertools.islice(turns, count)))

        for _ in range(size // 1000):
            append(1000)
        figures = {"Indexing, ms": milliseconds(partial(search.prepare, store))}
        asked = questions[:: max(1, len(questions) // QUERIES)]
        figures["Median query, ms"] = statistics.median(
            milliseconds(partial(search.search, store, Viewer(), question)) for question in asked
        )
        steps = [(milliseconds(append), milliseconds(partial(search.prepare, store))) for _ in range(APPENDS)]
        figures["Appending a turn, ms"], figures["Indexing that turn, ms"] = map(
            statistics.median, zip(*steps, strict=True)
        )
        figures["index.db, MB"] = (store.state / "index.db").stat().st_size / 1e6
    if sys.platform != "win32":
        import resource

        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        figures["Peak memory, MB"] = peak / (1e6 if sys.platform == "darwin" else 1e3)
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locomo", type=Path)
    folder = parser.parse_args().locomo
    # A process for each size, so that each has its own peak.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as processes:
        small, large = processes.map(partial(measure, folder), SIZES)
    print(f"| | {SIZES[0]:,} turns | {SIZES[1]:,} | Growth |\n|---|---|---|---|")
    for name, value in small.items():
        print(f"| {name} | {value:,.1f} | {large[name]:,.1f} | {large[name] / value:.1f}× |")


if __name__ == "__main__":
    main()
