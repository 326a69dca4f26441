"""Other agents' memory folders, for `import notes`: which files are memory, and their titles and dates.

Claude Code names a memory in its header or in the MEMORY.md beside it. OpenClaw names a file after its day.
"""

import contextlib
import re
from functools import lru_cache
from pathlib import Path

from ..base.decoding import MIB, read_text
from ..base.errors import HmemError
from ..recall.traits import moment
from ..store.note import Note

INDEX = "MEMORY.md"
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_HEADING = re.compile(r"# +(.+)")
_LINK = re.compile(r"\[([^\]\n]+)\]\((?:\./)?([^)\n]+)\)")
_DREAM = re.compile(
    r"(?:^## [^\n]*\n+)?<!-- openclaw:dreaming:(\w+):start -->.*?<!-- openclaw:dreaming:\1:end -->\n*", re.S | re.M
)
_OPENCLAW_MEMORY = ("memory.md", "user.md", "memory", "bank")


def is_openclaw(folder: Path) -> bool:
    """Whether it is an OpenClaw workspace, which holds the agent's prompts, skills and work beside its memory."""
    memory = [name for name in (INDEX, "memory") if (folder / name).exists()]
    signs = ["SOUL.md", "IDENTITY.md", "HEARTBEAT.md", "DREAMS.md", ".openclaw"]
    signs += ["AGENTS.md", "skills"] if len(memory) == 2 else []
    return bool(memory) and (folder.resolve().parent.name == ".openclaw" or any((folder / n).exists() for n in signs))


def why_no_memory(entry: Path, root: Path, *, is_openclaw: bool) -> str:
    """Empty for a file or folder that may be."""
    if entry.name == "node_modules":
        return "installed packages"
    if entry.name.lower() in ("dreaming", "dreams", "dreams.md") and entry.parent.resolve().name == "memory":
        return "OpenClaw's dream diary"
    if is_openclaw and entry.parent == root and entry.name.lower() not in _OPENCLAW_MEMORY:
        return "not OpenClaw's memory; import it by its own path if you want it"
    return ""


def without_dreams(text: str) -> str:
    """OpenClaw also writes them into the day's note."""
    return _DREAM.sub("", text)


def own_keys(note: Note, file: Path) -> dict[str, str]:
    """`title` and `created`, where the folder gives them."""
    day = found[0] if (found := _DAY.match(file.name)) else ""
    index = file.with_name(INDEX)
    title = ""
    if note.get("name") and note.get("description"):
        title = note.get("name")
    elif day or file.name == INDEX or index.is_file():
        listed = _titles(index, index.stat().st_mtime_ns) if index.is_file() else {}
        title = listed.get(file.name) or (heading[1] if (heading := _HEADING.match(note.text)) else "")
    metadata = note.meta.get("metadata")
    nested = metadata if isinstance(metadata, dict) else {}
    given = (note.get("date"), day, nested.get("created"), nested.get("modified"), note.get("modified"))
    created = next((time for time in given if isinstance(time, str) and moment(time)), "")
    return {key: value for key, value in (("title", " ".join(title.split())), ("created", created)) if value}


@lru_cache(maxsize=8)
def _titles(index: Path, _changed: int) -> dict[str, str]:
    with contextlib.suppress(HmemError, OSError):
        return {name: title for title, name in _LINK.findall(read_text(index, MIB)) if title != name}
    return {}
