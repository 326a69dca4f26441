"""What a reviewer sees of a candidate: its source, its diff, and what is already stored that looks like it."""

import difflib
import re
import unicodedata
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..base.errors import BadInput
from ..hermes import memory_files, staged
from ..store import catalog
from ..store.credentials import Credentials
from ..store.folder import Store
from ..store.kinds import REVIEWED_TIERS
from ..store.note import Note
from ..store.scope import Viewer
from ..text import hints
from ..text.vocabulary import keywords
from . import arrivals, tiers

NEAREST = 12
"""How many stored texts, by words in common, are compared closely with one candidate."""
_UNSEEN_KINDS = ("Cf", "Cs", "Co", "Cn", "Zl", "Zp")
_UNSEEN = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]"
)
"""Letters and marks that are drawn as nothing."""


class Line(NamedTuple):
    role: str
    """`heading`, `facts`, `warning`, `text`, or in a diff `added`, `removed` or `place`."""
    text: str


def lines(item: dict[str, Any], number: int = 1, total: int = 1) -> list[Line]:
    """A queue's item as the terminal and the chat both show it."""
    return [Line(role, visible(text)) for role, text in _lines(item, f"  ({number} of {total})" if total > 1 else "")]


def _lines(item: dict[str, Any], position: str) -> Iterator[tuple[str, str]]:
    what = " ".join(filter(None, (item["action"], tiers.NAMES.get(item["tier"]), item["label"])))
    source = " ".join(item["source"].split())
    yield "heading", f"{item['id']}  {what}{position}"
    if "decide_with" in item:
        yield "facts", f"  staged by {source}; decide it in Hermes with {item['decide_with']}"
    else:
        size = f"{item['chars']:,} of {item['limit']:,} characters"
        yield "facts", f"  from {source}; scope {item['scope']}; {size}; digest {item['digest']}"
        if item["explicit"]:
            yield "warning", "  An instruction for every prompt."
        if item["edited"]:
            yield "warning", "  It, or what it replaces, has changed since it was captured."
    if visible(item["text"]) != item["text"]:
        yield "warning", "  It holds characters that do not show. They are written here as codes after a backslash."
    roles = {"+": "added", "-": "removed", "@": "place"} if item["diff"] else {}
    yield from ((roles.get(text[:1], "text"), f"  {text}") for text in (item["diff"] or item["text"]).split("\n"))
    yield from (("warning", f"  {like['kind']} in {like['id']}: {like['text']}") for like in item["similar"])


def visible(text: str) -> str:
    """A reviewer must see every character that the model will. Control characters are left to the door that prints."""

    def is_unseen(char: str) -> bool:
        return unicodedata.category(char) in _UNSEEN_KINDS or bool(_UNSEEN.match(char))

    return "".join(ascii(char)[1:-1] if is_unseen(char) else char for char in text)


def describe(store: Store, viewer: Viewer, waiting: list[tuple[Note, Note | None, str]]) -> list[dict[str, Any]]:
    """`waiting` holds each candidate, what it displaces and its digest."""
    mask = Credentials(store.home).mask
    stored = [(name, text, keywords(text)) for name, text in _stored(store, viewer)] if waiting else []
    items = []
    for note, old, digest in waiting:
        others = [item for item in stored if item[0] not in (note.id, old and old.id)]
        items.append(
            {
                "id": note.id,
                "status": note.status,
                "action": "remove" if note.get("removes") else "replace" if old else "add",
                "tier": note.tier,
                "label": note.get("label") or (old.get("label") if old else None) or None,
                "scope": note.scope,
                "explicit": note.get("priority") == "explicit",
                "source": mask(note.get("source", "written by hand")),
                "created": note.get("created"),
                "text": mask(note.text),
                "chars": len(note.text),
                "limit": tiers.limit_of(note),
                "replaces": old.id if old else None,
                "diff": _diff(*map(mask, _compared(note, old))),
                "similar": [like | {"text": mask(like["text"])} for like in _look_alikes(note.text, others)],
                "edited": digest != note.get("digest"),
                "digest": digest,
            }
        )
    return items


def staged_writes(store: Store, viewer: Viewer) -> list[dict[str, Any]]:
    """Hermes's own queue in the same form. It is decided there, with the commands in `decide_with`."""
    mask = Credentials(store.home).mask
    items = []
    for write in staged.writes(store.home) if viewer.is_owner and not store.project else ():
        entries = memory_files.read(store.home, write.target).entries
        # Hermes replaces or removes the whole entry that holds `old_text`.
        old = [next((e for e in entries if op.old_text in e), op.old_text) for op in write.operations if op.old_text]
        text = mask("\n".join(operation.content for operation in write.operations if operation.content))
        others = [(name, other, keywords(other)) for name, other in _stored(store, viewer) if other not in old]
        items.append(
            {
                "id": write.id,
                "status": "staged",
                "action": " and ".join(dict.fromkeys(op.action for op in write.operations)) or "unreadable",
                "tier": "index",
                "label": memory_files.FILE_NAMES[write.target],
                "source": f"Hermes {write.origin}".strip(),
                "text": text,
                "diff": _diff(mask("\n".join(old)), text) if old else "",
                "similar": [like | {"text": mask(like["text"])} for like in _look_alikes(text, others)],
                "decide_with": f"/memory approve {write.id} or /memory reject {write.id}",
            }
        )
    return items


def _compared(note: Note, old: Note | None) -> tuple[str, str]:
    """What a sync brought is shown whole, since its frontmatter is somebody else's too."""
    if arrival := arrivals.of(note):
        return arrivals.shown(note, arrival, old)
    return (old.text, note.text) if old else ("", "")


def _stored(store: Store, viewer: Viewer) -> list[tuple[str, str]]:
    texts = [(note.id, note.text) for note in catalog.notes(store, viewer, REVIEWED_TIERS) if note.status != "rejected"]
    try:
        files = memory_files.read_both(store.home).values()
    except BadInput:
        return texts  # the audit reports that; a review can go on without them
    return texts + [(file.path.name, entry) for file in files for entry in file.entries]


def _look_alikes(text: str, stored: list[tuple[str, str, set[str]]]) -> list[dict[str, str]]:
    own = keywords(text)
    near = sorted((item for item in stored if own & item[2]), key=lambda item: -len(own & item[2]))[:NEAREST]
    found = [
        {"id": near[pair.second.text_number - 1][0], "kind": pair.kind, "text": pair.second.span.text}
        for pair in hints.alike([text, *(item[1] for item in near)])
        if pair.first.text_number == 0
    ]
    paired = {like["id"] for like in found}
    # Nearly the same words deserve a look even where no passage repeats or contradicts another.
    return found + [
        {"id": name, "kind": "similar", "text": other}
        for name, other, words in near
        if name not in paired and len(own & words) >= 0.6 * len(own | words)
    ]


def _diff(before: str, after: str) -> str:
    old, new = (text.removesuffix("\n").split("\n") if text else [] for text in (before, after))
    changes = list(difflib.unified_diff(old, new, lineterm="", n=2))
    return "\n".join(changes[2:])
