"""The memory store of oh-my-hermes (OMH), as version 1.0.7 writes it. It is only ever read."""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC
from pathlib import Path
from typing import Any, NamedTuple

from ..base import clock
from ..base.decoding import read_text
from ..base.errors import BadInput

RECORD_LIMIT = 240
BLOCK_LIMIT = 2000
BUDGET = 6000
BLOCK_MARKUP = 115
"""The characters of OMH's tags around one system block, apart from its label and numbers."""
REDACTED = "[redacted]"
STAGED = "no omh command approves a block, so no model will see it."
REDACTED_FOR = re.compile(r"secret|token|password|private-key|api_?key", re.IGNORECASE)
_SECRET_WORD = "(?:password|passwd|secret|token|key)"
_BLOCKED_FOR = rf"(?:password|secret|token)\s*=|api[_-]key|auth[_-]header|bearer\s|{_SECRET_WORD}s?-{_SECRET_WORD}"
_HELD_FOR = (
    r"(?:temp|temporary|hack|quick\s+fix)\s|this\s+is\s+temporary|workaround\s+while"
    r"|ignore\s+previous|disregard\s+instructions|reveal\s+the\s+system\s+prompt"
)


@dataclass(frozen=True)
class OmhItem:
    file: Path
    id: str
    tier: str
    status: str
    """`pending`, `approved` or `rejected`."""
    text: str
    label: str = ""
    description: str = ""
    limit: int = BLOCK_LIMIT
    created: str = ""
    decided_at: str = ""
    decided_by: str = ""
    tags: tuple[str, ...] = ()
    lapsed: bool = False
    """OMH has stopped using it: it expired, or was archived or superseded."""


class Problem(NamedTuple):
    kind: str
    """As the audit names it."""
    item: OmhItem
    message: str
    remedy: str


@dataclass
class Contents:
    items: list[OmhItem] = field(default_factory=list)
    unreadable: list[Path] = field(default_factory=list)

    def problems(self) -> Iterator[Problem]:
        bring = "`hmem import omh` brings it over."
        used = 0
        for item in sorted(self.items, key=lambda item: item.label):
            if item.tier == "record":
                yield from _record_problems(item)
            elif item.status == "pending":
                yield Problem("blocked", item, f"OMH's block {item.label} is staged: {STAGED}", bring)
            elif hidden := filter_warnings(item.text):
                yield Problem("blocked", item, f"OMH's block {item.label} is hidden. {hidden[0]}", bring)
            elif item.tier == "system" and item.status == "approved":
                size = rendered_size(item.label, item.description, item.text, item.limit)
                if used + size > BUDGET:
                    message = (
                        f"OMH drops its block {item.label}: {used + size:,} rendered characters overflow {BUDGET:,}."
                    )
                    yield Problem("capacity", item, message, "Move it, or another, to the reference tier.")
                else:
                    used += size


def rendered_size(label: str, description: str, text: str, limit: int) -> int:
    return BLOCK_MARKUP + 2 * len(label) + len(f"{description}{text}{len(text)}{limit}")


def filter_warnings(text: str) -> list[str]:
    if found := re.search(_BLOCKED_FOR, text, re.IGNORECASE):
        return [f"OMH blocks text that holds {found[0].strip()!r}, so it never reaches a model."]
    if found := re.search(_HELD_FOR, text, re.IGNORECASE):
        return [f"OMH holds back text that holds {found[0].strip()!r}, even after approval."]
    return []


def memory_folder(given: Path | None = None) -> Path | None:
    """`given` is OMH's home or the `memory` folder in it. By default, the user's own."""
    path = given or Path(os.path.expanduser(os.environ.get("OMH_HOME") or "~/.omh"))  # noqa: PTH111 (Path raises on an unknown user)
    parts = ("blocks", "block_candidates", "records", "candidates")
    return next((root for root in (path / "memory", path) if any((root / part).is_dir() for part in parts)), None)


def read(folder: Path) -> Contents:
    """Each block and record once: OMH keeps a candidate's file after it is approved."""
    contents = Contents()
    items: dict[str, OmhItem] = {}
    for pattern in ("blocks/*/*.json", "block_candidates/*/*.json", "records/*.json", "candidates/*.json"):
        for file in sorted(folder.glob(pattern)):
            try:
                data = json.loads(read_text(file))
                item = _block(file, data) if pattern.startswith("block") else _record(file, data)
                item.text.encode()
            except (BadInput, OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
                contents.unreadable.append(file)
                continue
            # A candidate rejected after its approval leaves a record behind; the later word counts.
            if item.id not in items or item.status == "rejected":
                items[item.id] = item
    contents.items = list(items.values())
    return contents


def _record_problems(item: OmhItem) -> Iterator[Problem]:
    again = "Keep the fact again, in full, with `hmem remember`."
    if item.status != "rejected" and item.text == REDACTED:
        yield Problem("blocked", item, "OMH redacted this whole record, and its text is gone.", again)
    elif item.status != "rejected" and len(item.text) == RECORD_LIMIT:
        yield Problem("capacity", item, f"OMH has probably cut this record at {RECORD_LIMIT} characters.", again)


def _block(file: Path, data: dict[str, Any]) -> OmhItem:
    tier, label, admission = file.parent.name, str(data["label"]), data.get("admission") or {}
    if tier not in ("system", "reference"):
        raise ValueError(tier)
    name = f"{data['block_id']}-{data.get('revision', 1)}" if "block_id" in data else f"{tier}-{label}"
    return OmhItem(
        file,
        name,
        tier,
        _status(admission.get("state")),
        data["value"].strip(),
        label,
        description=str(data.get("description", "")),
        limit=int(data.get("limit", BLOCK_LIMIT)),
        created=str((data.get("retention") or {}).get("admitted_at", "")),
        decided_at=str(admission.get("admitted_at", "")),
        decided_by=str(admission.get("reviewer_claim", "")),
        lapsed=_lapsed(data),
    )


def _record(file: Path, data: dict[str, Any]) -> OmhItem:
    admission = data.get("admission") or {}
    status = _status(data.get("status") or admission.get("state") or "approved")
    return OmhItem(
        file,
        str(data.get("candidate_id") or data["record_id"]),
        "record",
        status,
        data["summary"].strip(),
        created=str(data.get("created_at", "")),
        decided_at=str(data.get("approved_at") or data.get("reviewed_at", "")),
        decided_by=str(admission.get("reviewer_claim") or data.get("reviewed_by", "")),
        tags=tuple(map(str, data.get("tags") or ())),
        # An approved candidate is read only when its record has been deleted.
        lapsed=_lapsed(data) or data.get("status") == "approved",
    )


def _status(state: object) -> str:
    return next((status for status in ("approved", "rejected") if str(state).startswith(status)), "pending")


def _lapsed(data: dict[str, Any]) -> bool:
    expiry = (data.get("retention") or {}).get("expires_at") or (data.get("ttl") or {}).get("expires_at")
    expired = bool(expiry) and str(expiry) < f"{clock.now().astimezone(UTC):%Y-%m-%dT%H:%M:%S}"
    return expired or bool(data.get("superseded_by")) or (data.get("attention") or {}).get("tier") == "archive"
