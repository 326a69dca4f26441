"""Bringing OMH's blocks and records over, each with the decision that was made about it.

What becomes of an item:

- Redacted, empty or unreadable: Skipped, with the reason
- Holds a secret value: Imported with the value masked
- Approved, but expired, archived or superseded: Pending
- Approved, but your own block has its label, or it overflows the budget: Pending
- A system block over 5,800 characters: A pending reference block
- A reference block over 5,000 characters: Imported with its limit raised
- Rejected after it was approved: Rejected

An approval is taken from the item's own file; OMH's digests are not checked.
"""

import re
from pathlib import Path

from ..base.errors import BadInput, Refused
from ..notes import review, tiers
from ..store import catalog, history
from ..store.kinds import REVIEWED_TIERS
from ..store.note import Note, title_of
from . import omh
from .importing import ALREADY, Import


def bring(job: Import, path: Path) -> None:
    if (folder := omh.memory_folder(path)) is None:
        raise BadInput(f"{path} is not an OMH store. Give OMH's home, usually ~/.omh.")
    contents = omh.read(folder)
    for file in contents.unreadable:
        job.skip(file.relative_to(folder).as_posix(), "not a block or record that can be read")
    store = job.change.store
    own = [note for note in catalog.notes(store, job.viewer, REVIEWED_TIERS) if note.scope == job.viewer.audience]
    blocks, met = tiers.system_blocks(store), job.known.keys() | _imported_before(job)
    for item in job.progress(contents.items):
        name, note = item.file.relative_to(folder).as_posix(), _note(job, item)
        if reason := ALREADY if note.id in met else _reason_to_skip(item, note, own):
            job.skip(name, reason)
            continue
        namesakes = (other for other in own if other.status == "approved" and other.get("label") == item.label != "")
        old = next(namesakes, None)
        if note.status == "approved" and (doubt := _doubt(item, note, old, blocks)):
            note = note.with_meta(status="pending", approved_by=None, approved_at=None)
            job.warnings.append(f"{name} waits in `hmem review`: {doubt}")
        if note.status == "pending":
            note = note.with_meta(digest=review.digest(note, old))
        if job.add(name, note, tiers.FOLDERS[note.tier] if note.status == "approved" else review.FOLDER):
            own.append(note)
            blocks += [note] if (note.tier, note.status) == ("system", "approved") else []
            if note.text != item.text:
                job.warn_masked(name)
            if item.tier == "record" and len(item.text) == omh.RECORD_LIMIT:
                job.warnings.append(f"OMH has probably cut {name} at {omh.RECORD_LIMIT} characters.")


def _imported_before(job: Import) -> set[str]:
    """What has since been replaced or removed must not come back. An undone import may."""
    records = (
        record for record, undone in history.standing(job.change.store) if record.kind == "import" and not undone
    )
    texts = (file.after.text for record in records for file in record.files if file.after)
    return {found[1] for text in texts if (found := re.search(r"^id: (omh-\S+)$", text, re.MULTILINE))}


def _note(job: Import, item: omh.OmhItem) -> Note:
    mask = job.mask
    text = mask(item.text)
    tier = item.tier if len(text) <= tiers.LIMITS[item.tier] else "reference"
    decided = {f"{item.status}_by": f"{mask(item.decided_by)} in OMH".strip(), f"{item.status}_at": item.decided_at}
    meta = {
        "id": f"omh-{item.id}",
        "label": item.label,
        "description": mask(item.description),
        "tags": [mask(tag) for tag in item.tags],
        "limit": len(text) if len(text) > tiers.LIMITS[tier] else None,
        "created": item.created,
    } | (decided if item.status != "pending" else {})
    facts = {key: value for key, value in meta.items() if value}
    title = item.label or title_of(text)
    return Note.new("", title, text, source="omh", tier=tier, scope=job.viewer.audience, status=item.status, **facts)


def _reason_to_skip(item: omh.OmhItem, note: Note, own: list[Note]) -> str | None:
    if item.text == omh.REDACTED:
        return "OMH redacted its text; keep the fact again with `hmem remember`"
    if not item.text:
        return "it is empty"
    same = (other for other in own if (other.text, other.get("label")) == (note.text, item.label))
    return next((f"{other.id} has the same text" for other in same if other.status in ("approved", note.status)), None)


def _doubt(item: omh.OmhItem, note: Note, old: Note | None, blocks: list[Note]) -> str | None:
    """Why an approval given in OMH cannot simply carry over."""
    if item.lapsed:
        return "OMH had stopped using it."
    if old:
        return f"it would replace your block {item.label}."
    if note.tier != item.tier:
        return f"it is too long for a {tiers.NAMES[item.tier]}, and is now a reference block."
    try:
        if note.tier == "system":
            tiers.check_budget(blocks, note)
    except Refused:
        return f"it does not fit in the {tiers.SYSTEM_BUDGET:,} characters of system blocks."
    return None
