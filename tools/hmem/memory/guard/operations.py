"""A call of Hermes's memory tool: what it asks for, which entries it aims at, and what the model says of them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..judgement import FIELDS, Judgement, judgement

ADD, REPLACE, REMOVE, PATCH = "add", "replace", "remove", "patch"
# Newer releases match across these differences, since models retype an entry loosely.
_ALIKE = ("'\"`‘’‚‛“”„‟", "-‐‑‒–—―−")


@dataclass(frozen=True)
class Operation:
    action: str
    content: str
    old_text: str
    judgement: Judgement = field(default_factory=Judgement)

    def result(self, entry: str) -> str:
        """The entry as it would read afterwards; empty if it goes."""
        if self.action != PATCH:
            return "" if self.action == REMOVE else self.content.strip()
        if self.old_text in entry:
            return entry.replace(self.old_text, self.content, 1).strip()
        return loosely(self.old_text).sub(lambda _: self.content, entry, count=1).strip()


def parse(arguments: Mapping[str, Any]) -> list[Operation]:
    """Whatever is malformed comes through as empty, and is Hermes's to refuse. A batch's own fields are defaults."""
    shared = {name: arguments.get(name) for name in FIELDS}
    listed = [shared | {name: value for name, value in one.items() if value} for one in _listed(arguments)]
    return [
        Operation(
            _text(one, "action").strip(), _text(one, "content", "new_text"), _text(one, "old_text"), judgement(one)
        )
        for one in listed
    ]


def for_hermes(arguments: Mapping[str, Any], changes: Mapping[int, Mapping[str, str]]) -> dict[str, Any]:
    """The call without the fields that are ours, and with these changes to its operations."""

    def plain(given: Mapping[str, Any], number: int | None) -> dict[str, Any]:
        kept = {name: value for name, value in given.items() if name not in FIELDS}
        return kept if number is None else kept | dict(changes.get(number, {}))

    if not _is_batch(arguments):
        return plain(arguments, 0)
    batch = [plain(one, at) if isinstance(one, dict) else one for at, one in enumerate(arguments["operations"])]
    return plain(arguments, None) | {"operations": batch}


def aimed_at(old_text: str, entries: Iterable[str]) -> list[str]:
    """The entries that the words may mean: the whole entry, failing that a part of one, failing that a loose one."""
    wanted, candidates = old_text.strip(), list(dict.fromkeys(entries))
    if wanted in candidates:
        return [wanted]
    if not any(map(str.isalnum, wanted)):
        return [entry for entry in candidates if wanted and wanted in entry]
    return [entry for entry in candidates if wanted in entry] or list(filter(loosely(wanted).search, candidates))


def loosely(text: str) -> re.Pattern[str]:
    """The text with any kind of quotation mark, dash or space."""

    def sign(character: str) -> str:
        return next((f"[{re.escape(kind)}]" for kind in _ALIKE if character in kind), re.escape(character))

    return re.compile(r"\s+".join("".join(map(sign, word)) for word in text.replace("\\n", " ").split()))


def _is_batch(arguments: Mapping[str, Any]) -> bool:
    return isinstance(arguments.get("operations"), list) and bool(arguments["operations"])


def _listed(arguments: Mapping[str, Any]) -> Sequence[Mapping[str, Any]]:
    if not _is_batch(arguments):
        return [arguments]
    return [one if isinstance(one, dict) else {} for one in arguments["operations"]]


def _text(given: Mapping[str, Any], *keys: str) -> str:
    value = next((given[key] for key in keys if given.get(key)), "")
    return value.replace("\r\n", "\n").replace("\r", "\n") if isinstance(value, str) else ""
