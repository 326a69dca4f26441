"""A palace as notes: one for each drawer or mined file, and one for each subject of the knowledge graph.

Drawers and diary entries become notes in `mempalace/WING/ROOM/`, with the chunks of each text or mined file joined
again. The knowledge graph becomes a note for each subject, with dated relations, and `identity.txt` a note. Closets
are skipped; vectors, tunnels and logs are not read.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection
from itertools import pairwise
from pathlib import Path, PureWindowsPath

from ..base.decoding import read_text
from ..store.note import Note, slug, title_of
from . import palace
from .importing import Import
from .palace import Drawer, Triple

DERIVED = ("mempalace_closets", "mempalace_compressed")
# MemPalace's defaults for cutting a file up.
CHUNK, OVERLAP = 800, 100


def bring(job: Import, path: Path) -> None:
    folder = palace.locate(path)
    wholes: dict[tuple[str, ...], list[Drawer]] = defaultdict(list)
    for drawer in palace.drawers(folder):
        if reason := _why_left_out(drawer):
            job.skip(drawer.id, reason)
        else:
            wholes[_whole(drawer)].append(drawer)
    for pieces in job.progress(list(wholes.values())):
        _add_drawers(job, sorted(pieces, key=lambda piece: int(piece.meta.get("chunk_index") or 0)))
    subjects: dict[str, list[Triple]] = defaultdict(list)
    for fact in palace.facts(folder):
        subjects[fact.subject].append(fact)
    for subject, facts in subjects.items():
        _add(job, f"facts about {subject}", subject, "\n".join(_relation(fact, subjects) for fact in facts), ["graph"])
    for file in palace.beside(folder, "identity.txt")[:1]:
        _add(job, file.name, "Identity", read_text(file), [])


def _why_left_out(drawer: Drawer) -> str | None:
    if drawer.collection in DERIVED:
        return "MemPalace derives it from the drawers"
    if drawer.get("is_sentinel") or drawer.get("room") == "_registry":
        return "it only marks a file as mined"
    return None if drawer.text else "it holds no text"


def _parent(drawer: Drawer) -> str:
    return drawer.get("parent_drawer_id") or drawer.get("parent_entry_id")


def _is_mined(drawer: Drawer) -> bool:
    return not _parent(drawer) and any(key in drawer.meta for key in ("source_mtime", "chunk_total", "line_start"))


def _whole(drawer: Drawer) -> tuple[str, ...]:
    """What the pieces of one text have in common."""
    if _is_mined(drawer):
        return (drawer.collection, *map(drawer.get, ("wing", "source_file", "extract_mode")))
    return (drawer.collection, _parent(drawer) or drawer.id)


def _joined(pieces: list[Drawer]) -> str:
    """Masking needs the whole text: a cut may fall inside a secret, or between it and its label."""
    texts = [pieces[0].text]
    for previous, piece in pairwise(pieces):
        last, text = previous.text, piece.text
        if _parent(piece):
            texts.append(text)
        elif piece.get("ingest_mode") == "convos":
            cut = len(last) >= CHUNK or last[-1].isspace() or text[0].isspace()
            texts.append(text if cut and not text.startswith("> ") else f"\n\n{text}")
        else:
            repeated = next((size for size in range(OVERLAP, OVERLAP // 2, -1) if last.endswith(text[:size])), 0)
            texts.append(text[repeated:] if repeated else f"\n\n{text}")
    return "".join(texts)


def _add_drawers(job: Import, pieces: list[Drawer]) -> None:
    first = pieces[0]
    file = first.get("source_file")
    keys = {key: first.get(key) for key in ("wing", "room", "topic", "source_file")}
    keys["created"] = first.get("authored_at") or first.get("filed_at")
    item, title = (file, PureWindowsPath(file).name) if _is_mined(first) else (_parent(first) or first.id, "")
    _add(job, item, title, _joined(pieces), [keys["wing"], keys["room"]], **keys)


def _relation(fact: Triple, subjects: Collection[str]) -> str:
    kind = "_".join(fact.predicate.split())
    target = " ".join(re.sub(r"[\[\]]", " ", fact.object).split())
    if fact.object in subjects and slug(target) != target.lower():
        target = f"{slug(target)}|{target}"  # Obsidian finds a note by its file's name alone
    period = ", ".join(f"{word} {day}" for word, day in (("since", fact.since), ("until", fact.until)) if day)
    return f"- {kind} [[{target}]]" + (f" ({period})" if period else "")


def _add(job: Import, item: str, title: str, text: str, folders: list[str], **keys: str) -> None:
    if not text.strip():
        job.skip(item, "it holds no text")
        return
    mask = job.mask
    clean = mask(text)
    # The id covers the text, so what was revised in the palace comes in again instead of being passed over.
    mark = hashlib.sha256(f"{mask(item)}\n{clean}".encode("utf-8", "replace")).hexdigest()[:12]
    meta = {key: mask(value) for key, value in keys.items() if value}
    name = mask(title) or title_of(clean[:200])
    note = Note.new("", name, text, source="mempalace", id=f"mempalace-{mark}", scope=job.viewer.audience, **meta)
    job.add(item, note, "/".join(["mempalace", *(slug(mask(folder)) for folder in folders if folder)]))
