"""Another program's SQLite file, which we must never create or change."""

import contextlib
import sqlite3
from pathlib import Path


def read_only(path: Path, patience: float = 5, *, immutable: bool = False) -> contextlib.closing[sqlite3.Connection]:
    """`immutable` promises that nobody is writing; without it even a reader creates files beside the database."""
    address = f"{path.absolute().as_uri()}?mode=ro&immutable={int(immutable)}"
    return contextlib.closing(sqlite3.connect(address, uri=True, timeout=patience))
