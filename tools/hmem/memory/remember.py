"""Keeping one fact: at once as an unreviewed note, or as a standing instruction that waits for approval."""

from ..base.errors import BadInput, Refused
from ..notes import review
from ..notes.operations import Notebook, StoredNote
from ..store import workspaces
from ..store.credentials import WAY_OUT
from . import corrections, remembered
from .judgement import Judgement, judgement


def keep(
    notebook: Notebook,
    text: str,
    *,
    explicit: bool = False,
    workspace: bool | None = None,
    source: str,
    replaces: str | None = None,
    topic: str = "",
    cues: str | list[str] = "",
    until: str = "",
) -> StoredNote:
    """Unless `workspace` says otherwise, a fact stays in this workspace and an instruction holds everywhere."""
    store, viewer, text = notebook.store, notebook.viewer, text.replace("\r\n", "\n").strip()
    if not text:
        raise BadInput("There is no text to remember.")
    said = judgement({"topic": topic, "cues": cues, "until": until})
    if said.faults:
        raise BadInput(" ".join(said.faults).replace(" was left out: it", ""))
    old = corrections.find(notebook, replaces, text) if replaces else None
    if explicit and ((old and old.note.status != "approved") or said.until):
        raise Refused("An instruction has no last day, and cannot replace a fact. Remember it as a fact instead.")
    if old:
        return corrections.correct(notebook, old, text, said, source, widen=workspace is False)
    if not explicit:
        return _keep_fact(notebook, text, said, source, notebook.scope_for(workspace))
    if store.project:
        raise Refused("Only the main project reaches the prompt. Leave the project out, or remember it as a fact.")
    note = review.capture(store, viewer, text, source=source, scope=notebook.scope_for(bool(workspace)), explicit=True)
    workspaces.record(store.home, viewer)
    return {"id": note.id, "path": note.path, "tier": note.tier, "status": note.status, "scope": note.scope}


def _keep_fact(notebook: Notebook, text: str, said: Judgement, source: str, scope: str) -> StoredNote:
    """Remembering it again only adds what is newly said of it."""
    with notebook.changing("write") as change:
        if change.credentials.sure("\n".join([said.topic, *said.cues])):
            raise Refused(f"The topic or a cue holds a secret value. {WAY_OUT}")
        twin = remembered.twin(notebook, text, scope)
        note = remembered.placed(change, notebook, text, said, source, scope, twin)
        change.summary = f"Wrote {note.title}"
        if twin is None or (twin.path, twin.meta) != (note.path, note.meta):
            if twin:
                change.remove(twin.path)
            change.write(note)
    workspaces.record(notebook.store.home, notebook.viewer)
    return notebook.changed(note, change)
