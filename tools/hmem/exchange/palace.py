"""The files of a MemPalace store, read without its packages and without changing them."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ..base.decoding import MIB, read_text
from ..base.errors import BadInput
from ..base.files import expand_user
from .databases import mapping, rows

TOOL = "MemPalace"
CHROMA, EXACT, GRAPH = "chroma.sqlite3", "sqlite_exact.sqlite3", "knowledge_graph.sqlite3"
CHROMA_ROWS = """
    SELECT collections.name, embedding_id, key, coalesce(string_value, int_value, float_value, bool_value)
    FROM embeddings JOIN embedding_metadata USING (id)
    JOIN segments ON segments.id = segment_id JOIN collections ON collections.id = segments.collection
    ORDER BY embeddings.id
"""
EXACT_ROWS = """
    SELECT collections.name, documents.id, document, metadata_json
    FROM documents JOIN collections ON collections.id = collection_id ORDER BY documents.rowid
"""
FACTS = """
    SELECT coalesce(subjects.name, subject), predicate, coalesce(objects.name, object), valid_from, valid_to
    FROM triples LEFT JOIN entities subjects ON subjects.id = subject LEFT JOIN entities objects ON objects.id = object
    ORDER BY triples.rowid
"""


@dataclass
class Drawer:
    collection: str
    id: str
    text: str = ""
    meta: dict[str, Any] = field(default_factory=dict)

    def get(self, key: str) -> str:
        return str(self.meta.get(key) or "")


class Triple(NamedTuple):
    subject: str
    predicate: str
    object: str
    since: str | None
    until: str | None


def locate(path: Path) -> Path:
    """The palace's folder, given that, a database in it, or MemPalace's settings folder."""
    folder = path.parent if path.name in (CHROMA, EXACT, "config.json") else path
    for candidate in (folder, *_configured(folder / "config.json"), folder / "palace"):
        if (candidate / CHROMA).is_file() or (candidate / EXACT).is_file():
            return candidate.resolve()
    if path.name == "mempalace.db" or (path / "mempalace.db").exists():
        raise BadInput(
            f"{path} is a store of the hermes_memorypalace plugin, which is not supported. "
            "Save its memories as Markdown files and use `hmem import notes`."
        )
    raise BadInput(f"{path} holds no {CHROMA} or {EXACT}. Give the palace's folder, such as ~/.mempalace/palace.")


def beside(palace: Path, name: str) -> list[Path]:
    """MemPalace keeps some files in the palace, or in its settings folder just above."""
    return [file for folder in (palace, palace.parent) if (file := folder / name).is_file()]


def drawers(palace: Path) -> list[Drawer]:
    found: dict[tuple[str, str], Drawer] = {}
    for collection, name, key, value in rows(palace / CHROMA, CHROMA_ROWS, TOOL):
        drawer = found.setdefault((collection, name), Drawer(collection, name))
        if key == "chroma:document":
            drawer.text = str(value or "")
        else:
            drawer.meta[key] = value
    for collection, name, text, meta in rows(palace / EXACT, EXACT_ROWS, TOOL):
        found[collection, name] = Drawer(collection, name, str(text), mapping(meta))
    return list(found.values())


def facts(palace: Path) -> list[Triple]:
    return list(dict.fromkeys(Triple(*row) for file in beside(palace, GRAPH) for row in rows(file, FACTS, TOOL)))


def _configured(settings: Path) -> list[Path]:
    path = mapping(read_text(settings, MIB)).get("palace_path") if settings.is_file() else None
    # A copied settings folder still names the old place, so its own palace goes first.
    return [settings.parent / "palace", expand_user(path)] if isinstance(path, str) else []
