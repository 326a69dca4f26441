"""A folder of Markdown notes, such as an Obsidian vault."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

from ..base import clock
from ..base.decoding import read_text
from ..base.errors import BadInput, HmemError, OverLimit, explain
from ..store.note import NOTE_LIMIT, Note
from . import agents
from .importing import ALREADY, Import

SUFFIXES = (".md", ".markdown")
OURS = ("id", "tier", "scope", "status", "source", "priority", "label", "replaces", "removes", "approved_by")
"""Keys that mean something to the store. A note's own values for them are kept under `original_KEY`."""


def bring(job: Import, path: Path) -> None:
    root = path if path.is_dir() else path.parent
    if path.resolve().is_relative_to(job.change.store.folder.resolve()):
        raise BadInput(f"{path} is inside the store, so its notes are searched already.")
    for file in job.progress(list(_files(job, path)) if path.is_dir() else [path]):
        name = file.relative_to(root).as_posix()
        try:
            _bring_one(job, file, name)
        except HmemError as error:
            job.skip(name, str(error))


def _files(job: Import, root: Path) -> Iterator[Path]:
    """Hidden files and folders (.git, .obsidian) are passed over in silence."""
    store = job.change.store
    ours = {store.folder.resolve(), store.state.resolve()}
    is_openclaw = agents.is_openclaw(root)
    for folder, folders, names in os.walk(root, onerror=lambda error: job.skip(error.filename, explain(error))):
        for listed in (folders, names):
            for entry in [Path(folder, name) for name in sorted(listed) if name[0] != "."]:
                if reason := agents.why_no_memory(entry, root, is_openclaw=is_openclaw):
                    job.skip(entry.relative_to(root).as_posix(), reason)
                    listed.remove(entry.name)
        links = [name for name in folders if Path(folder, name).is_symlink()]
        folders[:] = sorted(name for name in folders if name[0] != "." and Path(folder, name).resolve() not in ours)
        for file in (Path(folder, name) for name in sorted([*names, *links]) if name[0] != "."):
            if file.is_symlink() or file.suffix.lower() not in SUFFIXES:
                job.skip(file.relative_to(root).as_posix(), "a symlink" if file.is_symlink() else "not Markdown")
            else:
                yield file


def _bring_one(job: Import, file: Path, name: str) -> None:
    if not name.isprintable():
        raise BadInput("its name has a character that cannot be printed")
    try:
        text = agents.without_dreams(read_text(file, NOTE_LIMIT))
    except OSError as error:  # Only a failure to read is a reason to skip. One to write stops the import.
        raise BadInput(explain(error)) from None
    if "\0" in text:
        raise BadInput("not text")
    if not text.strip():
        raise BadInput("empty")
    given = _parsed(job, name, text)
    note = job.masked(given)
    # The id follows the text, so a note that has changed at its source arrives beside its earlier version.
    identity = "n" + hashlib.sha256(f"{job.viewer.audience}\n{name}\n{note.render()}".encode()).hexdigest()[:12]
    if identity in job.known:
        job.skip(name, ALREADY)
        return
    theirs = {f"original_{key}": note.meta[key] for key in OURS if key in note.meta}
    ours = {"id": identity, "tier": "note", "scope": job.viewer.audience, "status": "unreviewed", "source": "import"}
    written = clock.local(file.stat().st_mtime).isoformat(timespec="seconds")
    implied = {"title": note.title, "created": written} | agents.own_keys(note, file)
    missing = {key: job.mask(value) for key, value in implied.items() if not note.get(key)}
    keys = dict.fromkeys(OURS) | missing | theirs | ours
    # It keeps its own path, which links rely on, unless that is taken.
    path = f"{note.path.rpartition('.')[0] or note.path}.md"
    placed = job.place(name, note.with_meta(**keys), lambda _: job.change.free_name(path))
    if placed and (note.header, note.text) != (given.header, given.text):
        job.warn_masked(name)


def _parsed(job: Import, name: str, text: str) -> Note:
    """Frontmatter that is not YAML is kept as text; one that breaks a stated limit is refused."""
    try:
        return Note.parse(name, text)
    except OverLimit:
        raise
    except BadInput as error:
        job.warnings.append(job.mask(f"{error} It was kept as part of the text."))
        return Note(name, "", text, {})
