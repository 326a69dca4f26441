"""Review first: text becomes a pending candidate, and only a decision makes it trusted.

A candidate is a note in `review/`. Approval moves it to its tier's folder, or over the note that it replaces.
"""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from typing import Any, TypedDict

from ..base import clock
from ..base.errors import BadInput, Refused
from ..hermes import staged
from ..store import catalog, workspaces
from ..store.card import DUPLICATE, Card
from ..store.change import Change, changing
from ..store.credentials import WAY_OUT
from ..store.folder import Store
from ..store.kinds import REVIEWED_TIERS, Kind
from ..store.note import Note, slug, title_of
from ..store.scope import Viewer
from . import arrivals, tiers

FOLDER = "review"
LABEL = re.compile(r"\w[\w.-]{0,62}")
APPLIED = "applied"
"""The status of an approved removal. It has no text, and must not count as an approved block."""


class Decision(TypedDict):
    id: str
    status: str
    tier: str
    label: str | None
    by: str
    at: str
    path: str
    changed: bool


class Refusal(TypedDict):
    id: str
    reason: str


class Decided(TypedDict):
    decisions: list[Decision]
    refused: list[Refusal]


def capture(
    store: Store,
    viewer: Viewer,
    text: str,
    *,
    tier: str | None = None,
    label: str | None = None,
    source: str,
    replaces: str | Note | None = None,
    scope: str | None = None,
    explicit: bool = False,
    limit: int | None = None,
    again: bool = False,
) -> Note:
    """The new pending candidate, or the note that already holds this text, whatever was decided about it.

    A label that an approved block has makes this its replacement. `again` reopens a rejected candidate.
    """
    text = _cleaned(text, label)
    with changing(store, "capture", by=source, audience=viewer.audience) as change:
        if change.credentials.sure("\n\n".join(filter(None, (text, label, source)))):
            raise Refused(f"The text holds a secret value, so nothing was stored. {WAY_OUT}")
        stored = catalog.notes(store, viewer, REVIEWED_TIERS)
        wanted = replaces.id if isinstance(replaces, Note) else replaces
        done = next((note for note in stored if wanted and note.get("replaces") == wanted and note.text == text), None)
        if done and done.status == "approved":
            return done
        old = _approved_note(store, viewer, replaces) if replaces else None
        scope = old.scope if old else scope or _usual_scope(stored, viewer, label)
        _require_right(viewer, scope)
        old = old or _labelled(stored, label, scope)
        tier = tier or (old.tier if old else "system" if explicit else None)
        twin = _twin([note for note in stored if note.scope == scope], text, tier, label, old)
        if twin and (twin.status == "approved" or (twin.status == "rejected" and not again)):
            return twin
        tier = tier or ("record" if len(text) <= tiers.LIMITS["record"] and not label else "reference")
        if limit and tier != "reference":
            raise BadInput("Only a reference block's limit can be raised. Add --tier reference.")
        label = label or (old.get("label") if old else None) or _fresh_label(stored, text, tier)
        meta = {
            "label": label,
            "replaces": old.id if old else None,
            "priority": "explicit" if explicit else (old.get("priority") or None) if old else None,
            "limit": limit or (tiers.limit_of(old) if old and old.get("limit") and tier == old.tier else None),
        }
        title = old.title if old and old.get("label") else label or title_of(text)
        note = Note.new("", title, text, source=source, tier=tier, scope=scope, status="pending", **meta)
        if twin:
            note = twin.with_meta(status="pending", rejected_by=None, rejected_at=None, replaces=meta["replaces"])
        _check_room(store, note, old)
        workspaces.record(store.home, viewer)
        return _file(change, note, old)


def propose_removal(store: Store, viewer: Viewer, note: Note) -> Note:
    with changing(store, "capture", by="delete", audience=viewer.audience) as change:
        old = _approved_note(store, viewer, note)
        _require_right(viewer, old.scope)
        waiting = (item for item in pending(store, viewer) if item.get("removes") == old.id)
        facts = {"tier": old.tier, "scope": old.scope, "status": "pending", "removes": old.id}
        return _file(change, next(waiting, None) or Note.new("", f"Remove {old.id}", "", source="delete", **facts), old)


def hold(change: Change) -> None:
    """Turn a change of one plain note into a candidate, which carries it out when it is approved."""
    store, wanted = change.store, {name.removeprefix("notes/"): data for name, data in change.wanted.items()}
    written = [Note.parse(path, data.decode(), loosely=True) for path, data in wanted.items() if data]
    ended = next((note for note in written if note.kind == Kind.QUOTED), None)
    new = next((note for note in written if note is not ended), None)
    if not (path := new.path if new else next((path for path in wanted if not wanted[path]), "")):
        return
    old = store.read(path) if store.exists(path) else None
    if old and old.status == "pending":
        if new:
            raise Refused(f"{old.id} waits for approval as it stands. Delete it, and save the new text.")
        return
    change.wanted.clear()
    note = arrivals.proposal(path, new, old, ended, change.by)
    earlier = (card for card in catalog.cards(store, None) if (card.id, card.status) == (note.id, "pending"))
    change.proposal = next((store.read(card.path) for card in earlier), None) or _file(change, note, old)


def pending(store: Store, viewer: Viewer) -> list[Note]:
    """The candidates that this viewer may decide, oldest first."""
    notes = filter(_is_reviewed, catalog.notes(store, viewer, (*REVIEWED_TIERS, "note"), "pending"))
    return sorted((note for note in notes if viewer.may_change(note.scope)), key=lambda note: note.get("created"))


def queue(store: Store, viewer: Viewer, only: str | None = None) -> list[dict[str, Any]]:
    """Each candidate with its source, its diff and its look-alikes, fit to print. `only` picks one by id."""
    from .candidates import describe

    cards = catalog.cards(store, viewer)
    notes = pending(store, viewer) if only is None else _waiting(store, viewer, (c for c in cards if c.id == only))
    waiting = [(note, _target(store, cards, note)) for note in notes]
    return describe(store, viewer, [(note, old, digest(note, old)) for note, old in waiting])


def approve(store: Store, viewer: Viewer, id: str, *, by: str, shown: str | None = None) -> Decision:
    """Approves the candidate as it was captured or, given a queue item's `digest` as `shown`, as it was shown."""
    with changing(store, "approve", by=by, audience=viewer.audience) as change:
        note = candidate(store, viewer, id)
        if note.status == "rejected":
            raise Refused(f"{note.id} was rejected. To reopen it, capture its text with --again.")
        if note.status == "pending":
            old = _target(store, catalog.cards(store, viewer), note)
            if digest(note, old) != (shown or note.get("digest")):
                raise Refused(
                    f"{note.id}, or what it replaces, is not as it was {'shown' if shown else 'captured'}. "
                    "Read it in `hmem review`, and approve it there or with the --digest that it shows."
                )
            note = _promote(change, note, old, {"approved_by": by, "approved_at": clock.stamp(), "digest": None})
            change.summary = f"Approved {_described(note)}"
    arrivals.record(change, note)
    return _decision(change, note, "approved")


def reject(store: Store, viewer: Viewer, id: str, *, by: str) -> Decision:
    with changing(store, "reject", by=by, audience=viewer.audience) as change:
        note = candidate(store, viewer, id)
        if note.status == "pending":
            note = note.with_meta(status="rejected", rejected_by=by, rejected_at=clock.stamp())
            change.write(note)
            change.summary = f"Rejected {_described(note)}"
        elif note.status != "rejected":
            raise Refused(f"{note.id} is already approved. Use `hmem undo`, or propose `hmem delete {note.id}`.")
    return _decision(change, note, "rejected")


def from_source(store: Store, viewer: Viewer, source: str) -> list[str]:
    """The ids that wait from a source. `sync` stands for every `sync: PATH`."""
    waiting = pending(store, viewer)
    sources = {note.id: note.get("source", "written by hand").casefold() for note in waiting}
    wanted = source.strip().casefold()
    if ids := [name for name, given in sources.items() if wanted in (given, given.partition(":")[0])]:
        return ids
    known = ", ".join(dict.fromkeys(given.partition(":")[0] for given in sources.values()))
    raise Refused(f"Nothing waits from {source!r}." + (f" The sources are: {known}." if known else ""))


def decide(store: Store, viewer: Viewer, shown: Mapping[str, str | None], *, approving: bool, by: str) -> Decided:
    """`shown` holds each id, with its digest if the reviewer has seen one. One refusal among several stops no other."""
    done = Decided(decisions=[], refused=[])
    for name, digest in shown.items():
        try:
            if approving:
                done["decisions"].append(approve(store, viewer, name, by=by, shown=digest))
            else:
                done["decisions"].append(reject(store, viewer, name, by=by))
        except Refused as error:
            if len(shown) == 1:
                raise
            done["refused"].append({"id": name, "reason": str(error)})
    return done


def revise(store: Store, viewer: Viewer, id: str, text: str, *, by: str) -> Note:
    """Give a candidate the reviewer's own wording. It still waits for approval."""
    with changing(store, "edit", by=by, audience=viewer.audience) as change:
        note = candidate(store, viewer, id)
        if note.status != "pending" or note.get("removes"):
            raise Refused(f"{note.id} has no text that waits for approval.")
        note, old = note.with_body(_cleaned(text, None)), _target(store, catalog.cards(store, viewer), note)
        _check_room(store, note, old)
        note = note.with_meta(digest=digest(note, old))
        change.write(note)
        change.summary = f"Reworded {_described(note)}"
    return note


def candidate(store: Store, viewer: Viewer, name: str) -> Note:
    """By id, or by the label of the one candidate that waits under it."""
    if viewer.is_owner and any(write.id == name for write in staged.writes(store.home)):
        raise Refused(f"Hermes staged {name}. Decide it there, with /memory approve {name} or /memory reject {name}.")
    labelled = (card for card in catalog.cards(store, viewer) if card.label.casefold() == name.casefold() != "")
    waiting = _waiting(store, viewer, labelled)
    if len(waiting) > 1:
        raise Refused(f"{name!r} could be {' or '.join(note.id for note in waiting)}. Give the id.")
    note = waiting[0] if waiting else catalog.find(store, viewer, name)
    if note.status == DUPLICATE:
        raise Refused(f"{note.path} is only a copy of another candidate or block. Delete it.")
    if not _is_reviewed(note):
        raise Refused(f"{note.path} is not up for review. `hmem capture` proposes text for approval.")
    _require_right(viewer, note.scope)
    return note


def _waiting(store: Store, viewer: Viewer, cards: Iterable[Card]) -> list[Note]:
    return [store.read(card.path) for card in cards if card.status == "pending" and viewer.may_change(card.scope)]


def _target(store: Store, visible: list[Card], note: Note) -> Note | None:
    """The approved note that this candidate would replace or remove, as things stand now."""
    if arrival := arrivals.of(note):
        return arrivals.target(store, arrival)
    cards = [card for card in visible if card.status == "approved" and card.scope == note.scope]
    named, label = note.get("removes") or note.get("replaces"), note.get("label").casefold()
    found = [card for card in cards if card.id == named] or [card for card in cards if label and card.label == label]
    return store.read(found[0].path) if found else None


def digest(note: Note, old: Note | None) -> str:
    """Covers all that a reviewer decides on: the text, where it goes, and what it displaces."""
    keys = ("label", "priority", "limit", "removes")
    facts = [note.text, note.tier, note.scope, *map(note.get, keys), old and [old.id, old.text]]
    facts += arrivals.of(note) or ()
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:12]


def _cleaned(text: str, label: str | None) -> str:
    text = text.replace("\r\n", "\n").replace("\r", "\n").removeprefix("\ufeff").strip()
    if not text:
        raise BadInput("There is no text to capture.")
    if re.search("[\0\ud800-\udfff]", text):
        raise BadInput("The text holds a NUL or bytes that are not UTF-8. Save it in a file and capture that.")
    if label is not None and not (LABEL.fullmatch(label) and label == label.casefold()):
        raise BadInput("A label is up to 63 lower-case letters, digits, dots, hyphens and underscores.")
    return text


def _is_reviewed(note: Note) -> bool:
    """A plain note is reviewed too when it comes from a project's remote, or from an agent that needs approval."""
    return note.tier in REVIEWED_TIERS or arrivals.of(note) is not None


def _require_right(viewer: Viewer, scope: str) -> None:
    if not viewer.may_change(scope):
        raise Refused(f"Notes of the scope {scope!r} cannot be changed from this conversation.")


def _approved_note(store: Store, viewer: Viewer, given: str | Note) -> Note:
    note = catalog.find(store, viewer, given.path if isinstance(given, Note) else given)
    if note.tier not in REVIEWED_TIERS or note.status != "approved":
        raise Refused(f"{note.path} is not an approved block or record, so there is nothing to review a change to.")
    return note


def _labelled(stored: list[Note], label: str | None, scope: str) -> Note | None:
    blocks = (note for note in stored if note.status == "approved" and note.scope == scope)
    return next((note for note in blocks if note.get("label") == label), None)


def _usual_scope(stored: list[Note], viewer: Viewer, label: str | None) -> str:
    """That of the nearest block with this label, or else the viewer's audience."""
    owned = (scope for scope in reversed(viewer.scopes) if viewer.may_change(scope))
    return next((scope for scope in owned if _labelled(stored, label, scope)), viewer.audience)


def _twin(stored: list[Note], text: str, tier: str | None, label: str | None, old: Note | None) -> Note | None:
    same = [
        note
        for note in stored
        if note.text == text
        and tier in (None, note.tier)
        and label in (None, note.get("label"))
        and (not old or old.id in (note.id, note.get("replaces")) or note.get("label") == old.get("label") != "")
    ]
    return min(same, key=lambda note: note.status, default=None)


def _fresh_label(stored: list[Note], text: str, tier: str) -> str | None:
    if tier == "record":
        return None
    label = "-".join(slug(text[:200]).casefold().split("-")[:4])[:40]
    taken = any(note.get("label") == label for note in stored)
    return f"{label}-{hashlib.sha256(text.encode()).hexdigest()[:6]}" if taken else label


def _check_room(store: Store, note: Note, old: Note | None) -> None:
    tiers.check_size(note)
    if note.tier == "system":
        tiers.check_budget(tiers.system_blocks(store, without=old), note)


def _file(change: Change, note: Note, old: Note | None) -> Note:
    if (bound := digest(note, old)) != note.get("digest") or note != change.store.read(note.path):
        note = note.with_meta(digest=bound).at(note.path or _free_path(change, FOLDER, note))
        change.write(note)
        change.summary = f"Proposed {_described(note)}"
    return note


def _free_path(change: Change, folder: str, note: Note) -> str:
    return change.free_path(f"{folder}/{Viewer(change.audience).folder}", note.title)


def _promote(change: Change, note: Note, old: Note | None, decision: dict[str, str | None]) -> Note:
    if arrival := arrivals.of(note):
        if not note.get("removes"):
            _check_room(change.store, note, old)
        return arrivals.accept(change, note, arrival, decision)
    if note.get("removes"):
        if old:
            change.remove(old.path)
        note = note.with_meta(status=APPLIED, **decision)
        change.write(note)
        return note
    _check_room(change.store, note, old)
    if change.credentials.sure(note.text):
        raise Refused(f"{note.path} holds a secret value. {WAY_OUT}")
    change.remove(note.path)
    placed = note if note.get("id") else note.with_meta(id=note.id)
    if old:
        change.remove(old.path)
        # The old header stays, with whatever a person added to it.
        cleared = dict.fromkeys(("priority", "limit", "label"))
        kept = {"created": old.get("created") or None, "modified": clock.stamp(), "replaces": old.id}
        placed = old.with_meta(**cleared | placed.meta | kept).with_body(note.body)
    if old and (old.tier, old.title) == (note.tier, note.title):
        path = old.path
    elif old or note.path.startswith(f"{FOLDER}/"):
        path = _free_path(change, tiers.FOLDERS[note.tier], note)
    else:
        path = note.path
    placed = placed.with_meta(status="approved", **decision).at(path)
    change.write(placed)
    return placed


def _described(note: Note) -> str:
    """Without its text, so that a change's summary never needs erasing."""
    if note.get("removes"):
        return f"the removal of {tiers.NAMES[note.tier]} {note.get('removes')}"
    old = note.get("replaces")
    return f"{tiers.NAMES[note.tier]} {note.id}" + (f", replacing {old}" if old else "")


def _decision(change: Change, note: Note, status: str) -> Decision:
    return Decision(
        id=note.id,
        status=status,
        tier=note.tier,
        label=note.get("label") or None,
        by=note.get(f"{status}_by"),
        at=note.get(f"{status}_at"),
        path=note.path,
        changed=change.record is not None,
    )
