"""The verbs that keep or correct a fact, tidy, undo and report."""

import re
from collections import Counter
from dataclasses import replace

from ...base.errors import BadInput, Refused
from ...conversation import health, recalled
from ...memory import remember, similar
from ...notes import review, tiers
from ...store import catalog, undo
from ...tasks import listing
from ...tasks.task import COMPLETE
from ...tasks.vault import Vault
from .call import SlashCall, command_for, fitted

_OWN_OPTION = re.compile(r"(?<=\s)(?:--|—)(?:explicit|global)$")


def keep_fact(request: SlashCall) -> str:
    explicit, workspace = "explicit" in request.flags, False if "global" in request.flags else None
    text = request.needs("the text to remember")
    if late := _OWN_OPTION.search(text):
        raise BadInput(f"Nothing was kept. Put {late[0]} before the text.")
    note = remember.keep(request.notebook, text, explicit=explicit, workspace=workspace, source="user")
    if note["status"] == "pending":
        return f"It waits for approval: {command_for(request, 'approve')} {note['id']}"
    if note["status"] == "rejected":
        return f"You rejected this before ({note['id']})."
    lines = [f"Kept in {note['path']}."]
    if alike := similar.look_alikes(request.notebook, text):
        lines += (f"Also stored, as {like.id}: {like.text}" for like in alike)
        lines.append(f"If one is now wrong: {command_for(request, 'correct')} ID NEW WORDING")
    return fitted(lines)


def correct(request: SlashCall) -> str:
    name, text = [*request.words.split(None, 1), "", ""][:2]
    if not text:
        raise BadInput("Give the fact's id and then its whole new wording. /hmem show SUBJECT lists the ids.")
    note = remember.keep(request.notebook, text, replaces=name, source="user")
    if note["status"] == "pending":
        return f"It waits for approval: {command_for(request, 'approve')} {note['id']}"
    return f"Corrected. It said: {note.get('retired')}\nTo take it back: {command_for(request, 'undo')}"


def why(request: SlashCall) -> str:
    notebook = replace(request.notebook, viewer=request.reviewer)
    return fitted(list(recalled.lines(recalled.latest(notebook))))


def list_tasks(request: SlashCall) -> str:
    vault = Vault.open(request.notebook.store, request.notebook.viewer)
    rows = listing.describe(vault, [task for task in vault.tasks() if task.status != COMPLETE])
    return fitted([*map(listing.lines, rows), *vault.problems]) or "No task is open."


def tidy_memory(request: SlashCall) -> str:
    from ...memory.tidy import report, run

    store, viewer = request.notebook.store, request.notebook.viewer
    if not viewer.is_owner or store.project:
        raise Refused("Only the owner of this Hermes profile can tidy its memory, which is in no project.")
    if request.words:
        raise BadInput("/hmem tidy takes only --apply. `hmem tidy` in a terminal has the other options.")
    tidy = (run.apply if "apply" in request.flags else run.preview)(store, viewer=viewer)
    if tidy.change:
        ending = f"Applied; Hermes sees it from the next session. To take it back: /hmem undo {tidy.change}"
    else:
        ending = "Nothing has changed. To approve: /hmem tidy --apply" if tidy.steps else "Nothing to tidy."
    return f"{fitted(report.lines(tidy)).strip()}\n\n{ending}"


def undo_change(request: SlashCall) -> str:
    done = undo.undo(request.notebook.store, request.words or None, viewer=request.notebook.viewer)
    redo = [f"To redo it: {command_for(request, 'undo')} {done.record.id}"] if done.record else []
    undone = f"Undid change {done.change.id} ({done.change.kind}): {done.change.summary}"
    return fitted([undone, *done.warnings, *redo])


def status(request: SlashCall) -> str:
    store, viewer = request.notebook.store, request.notebook.viewer
    counts = Counter(card.tier for card in catalog.cards(store, viewer) if card.status in ("approved", "unreviewed"))
    used = len(tiers.render_system(tiers.approved(store, viewer, "system")))
    faults = health.last_faults(store.home) if viewer.is_owner else []
    lines = [
        f"Scope: {viewer.local_scope}",
        f"Stored: {', '.join(f'{tier} {count}' for tier, count in sorted(counts.items())) or 'nothing yet'}",
        f"System blocks: {used:,} of {tiers.SYSTEM_BUDGET:,} characters",
        f"Waiting for approval: {len(review.pending(store, request.reviewer))}",
    ]
    return "\n".join([*lines, *(f"{fault['time']}, {fault['step']}: {fault['message']}" for fault in faults)])
