"""How `hmem import sessions` grows from 200 conversations to 2,000: python -m bench.recall_import. CPU times."""

import contextlib
import random
import sqlite3
import time
from pathlib import Path

from hmem.exchange import importing
from hmem.recall import embedding, search
from hmem.store.scope import Viewer

from .recall_data import scratch_store

SIZES = (200, 2000)
MESSAGES = 8
USERS = 5
SCHEMA = """CREATE TABLE sessions (id TEXT PRIMARY KEY, source, user_id, started_at);
    CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id TEXT, role, content, timestamp);
    CREATE INDEX of_session ON messages (session_id)"""


def fill(file: Path, size: int) -> None:
    """Short messages and long replies of invented words. One conversation in twenty holds a password."""
    chance = random.Random(1)
    words = ["".join(chance.choices("aeioubdklmnprst", k=6)) for _ in range(5000)]
    with contextlib.closing(sqlite3.connect(file)) as db, db:
        db.executescript(SCHEMA)
        for number in range(size):
            began = 1.7e9 + 3600 * number
            db.execute("INSERT INTO sessions VALUES (?, 'telegram', ?, ?)", (f"s{number}", number % USERS + 1, began))
            for at in range(MESSAGES):
                text = " ".join(f"{' '.join(chance.choices(words, k=10))}." for _ in range(8 if at % 2 else 2))
                text += f" My password is Zq{chance.getrandbits(48):x}." * (at == number % 20 == 0)
                row = (f"s{number}", "assistant" if at % 2 else "user", text, began + at)
                db.execute("INSERT INTO messages VALUES (NULL, ?, ?, ?, ?)", row)


def measure(size: int) -> dict[str, float]:
    seconds = {}
    with scratch_store(embedding.OFF) as store:
        fill(file := store.home.path / "state.db", size)
        for name, expected in (("Importing and indexing", size * MESSAGES), ("The same again", 0)):
            start = time.process_time()
            if importing.run(store, Viewer(), "sessions", file).imported != expected:
                raise SystemExit(f"{name}: not {expected} turns.")
            search.prepare(store)
            seconds[name] = time.process_time() - start
    return seconds


def main() -> None:
    small, large = map(measure, SIZES)
    print(f"| | {SIZES[0]:,} conversations | {SIZES[1]:,} | Growth |\n|---|---|---|---|")
    for name, value in small.items():
        print(f"| {name} | {value:.1f} s | {large[name]:.1f} s | {large[name] / value:.1f}× |")


if __name__ == "__main__":
    main()
