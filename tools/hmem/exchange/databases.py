"""Other tools' SQLite and JSON files, only ever read."""

import contextlib
import json
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..base.errors import BadInput
from ..base.sqlite import read_only


def opened(file: Path) -> contextlib.closing[sqlite3.Connection]:
    """Without leaving a file beside it."""
    logged = any(Path(f"{file}{suffix}").exists() for suffix in ("-wal", "-journal"))
    return read_only(file, immutable=not logged)


def rows(file: Path, query: str, tool: str) -> Iterator[Any]:
    """Nothing if there is no such file."""
    if not file.is_file():
        return
    try:
        with opened(file.resolve()) as database:
            database.text_factory = lambda data: data.decode("utf-8", "replace")
            yield from database.execute(query)
    except sqlite3.Error as error:
        raise BadInput(f"{file} cannot be read as {tool}'s database: {error}.") from None


def mapping(text: str) -> dict[str, Any]:
    """Empty unless the text is a JSON object."""
    with contextlib.suppress(ValueError, TypeError, RecursionError):
        data = json.loads(text)
        if isinstance(data, dict):
            return data
    return {}
