"""Keeping one fact: at once as an unreviewed note, or as a standing instruction that waits for approval."""

import hashlib
from typing import Any

from ..base.errors import BadInput, Refused
from ..notebook.operations import Notebook
from ..store import review


def remember(
    notebook: Notebook, text: str, *, explicit: bool = False, workspace: bool | None = None, source: str
) -> dict[str, Any]:
    """Unless `workspace` says otherwise, a fact stays in this workspace and an instruction holds everywhere."""
    store, viewer, text = notebook.store, notebook.viewer, text.strip()
    if not text:
        raise BadInput("There is no text to remember.")
    if not explicit:
        # Two facts may open with the same words.
        mark = hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()[:4]
        title, folder = f"{review.title_of(text)} ({mark})", store.settings.remember_folder
        return notebook.write(title, text, folder, workspace=workspace, type="memory", source=source)
    if store.project:
        raise Refused("Only the main project reaches the prompt. Leave the project out, or remember it as a fact.")
    if workspace and viewer.workspace is None:
        raise Refused("The working directory is in no repository, so there is no workspace to keep this to.")
    scope = viewer.local_scope if workspace else viewer.audience
    note = review.capture(store, viewer, text, source=source, scope=scope, explicit=True)
    return {"id": note.id, "path": note.path, "tier": note.tier, "status": note.status, "scope": note.scope}
