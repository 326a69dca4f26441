"""Keeping one fact: at once as an unreviewed note, or as a standing instruction that waits for approval."""

import contextlib
import hashlib
from typing import NamedTuple

from ..base.errors import BadInput, HmemError, Refused
from ..base.names import free_name
from ..hermes import memory_files
from ..notes import review
from ..notes.operations import Notebook, StoredNote
from ..recall import outdated, search
from ..store import catalog, workspaces
from ..store.credentials import Credentials
from ..store.kinds import Kind
from ..store.note import title_of
from . import corrections

MOST_ALIKE = 5
ALIKE = 0.5
"""The share of the shorter text's words, numbers aside, that the other must have."""


class LookAlike(NamedTuple):
    id: str
    """For `replaces`. An entry of Hermes's memory has none."""
    text: str
    date: str
    path: str


def keep(
    notebook: Notebook,
    text: str,
    *,
    explicit: bool = False,
    workspace: bool | None = None,
    source: str,
    replaces: str | None = None,
) -> StoredNote:
    """Unless `workspace` says otherwise, a fact stays in this workspace and an instruction holds everywhere."""
    store, viewer, text = notebook.store, notebook.viewer, text.strip()
    if not text:
        raise BadInput("There is no text to remember.")
    old = corrections.find(notebook, replaces, text) if replaces else None
    if old and old.note.status == "approved":
        amended = corrections.amended(old, text)
        note = review.capture(store, viewer, amended, source=source, replaces=old.note, explicit=explicit)
    elif old and explicit:
        raise Refused("An instruction cannot replace a fact before it is approved. Correct the fact first.")
    elif old:
        return corrections.correct(notebook, old, _title(notebook, text), text, source, widen=workspace is False)
    elif not explicit:
        folder = store.settings.remember_folder
        return notebook.write(_title(notebook, text), text, folder, workspace=workspace, type="memory", source=source)
    elif store.project:
        raise Refused("Only the main project reaches the prompt. Leave the project out, or remember it as a fact.")
    elif workspace and viewer.workspace is None:
        raise Refused("The working directory is in no repository, so there is no workspace to keep this to.")
    else:
        scope = viewer.local_scope if workspace else viewer.audience
        note = review.capture(store, viewer, text, source=source, scope=scope, explicit=True)
        workspaces.record(store.home, viewer)
    return {"id": note.id, "path": note.path, "tier": note.tier, "status": note.status, "scope": note.scope}


def look_alikes(notebook: Notebook, text: str, own_id: str = "") -> list[LookAlike]:
    """Facts that still stand and may be about the same thing. Whether they are is for the reader to judge."""
    store, words = notebook.store, _plain_words(text)
    found = [
        LookAlike(corrections.name_of(hit.id, hit.text, alone=alone), hit.text, hit.date, hit.path)
        for hit, alone in search.stated(store, notebook.viewer, text)
        if hit.id != own_id and hit.kind != Kind.MEMORY
    ]
    for target, name in memory_files.FILE_NAMES.items():
        with contextlib.suppress(HmemError, OSError):
            found += (LookAlike("", entry, "", name) for entry in memory_files.read(store.home, target).entries)

    def likeness(one: LookAlike) -> tuple[float, int]:
        theirs = _plain_words(one.text)
        shared = len(words & theirs)
        # One word in common says nothing about a long text.
        fewest = 2 if len(theirs) > 8 else 1
        return (shared / min(len(words), len(theirs)) if shared >= fewest else 0.0), shared - len(theirs)

    alike = sorted((one for one in found if likeness(one)[0] >= ALIKE), key=likeness, reverse=True)[:MOST_ALIKE]
    mask = Credentials(store.home).mask
    return [one._replace(text=mask(one.text)) for one in alike]


def _plain_words(text: str) -> set[str]:
    return {word for word in outdated.stems(text) if not any(map(str.isdigit, word))}


def _title(notebook: Notebook, text: str) -> str:
    """Two facts may open with the same words, and a fact that was retired may come true again."""
    mark = hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()[:4]
    retired = {card.title for card in catalog.cards(notebook.store, notebook.viewer) if card.tier == "archive"}
    return free_name(f"{title_of(text)} ({mark}", retired.__contains__, ")")
