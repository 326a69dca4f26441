"""A call of Hermes's memory tool, and what it would make of a file and its overflow taken together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..base.errors import Refused
from ..host import memory_files
from ..text import sentences

ADD, REPLACE, REMOVE, PATCH = "add", "replace", "remove", "patch"


@dataclass(frozen=True)
class Operation:
    action: str
    content: str
    old_text: str


@dataclass
class Result:
    file: list[str]
    overflow: list[str]
    written: list[str] = field(default_factory=list)
    """The entries that the call adds or rewrites."""
    dropped: list[str] = field(default_factory=list)
    """The sentences that a replace destroys without having named them."""


def parse(arguments: Mapping[str, Any]) -> list[Operation]:
    """Whatever is malformed comes through as empty, and is Hermes's to refuse."""

    def text(given: Mapping[str, Any], *keys: str) -> str:
        value = next((given[key] for key in keys if given.get(key)), "")
        return value.replace("\r\n", "\n").replace("\r", "\n").strip() if isinstance(value, str) else ""

    batch = arguments.get("operations")
    listed = (
        one if isinstance(one, dict) else {} for one in (batch if batch and isinstance(batch, list) else [arguments])
    )
    return [Operation(text(one, "action"), text(one, "content", "new_text"), text(one, "old_text")) for one in listed]


def carry_out(operations: Sequence[Operation], file: Sequence[str], overflow: Sequence[str]) -> Result:
    """With no regard to the limit. Raises Refused where Hermes would."""
    result = Result(list(file), [entry for entry in overflow if entry not in file])
    for one in operations:
        needed = {ADD: (one.content,), REMOVE: (one.old_text,)}.get(one.action, (one.content, one.old_text))
        if one.action not in (ADD, REPLACE, REMOVE, PATCH) or not all(needed):
            raise Refused(
                "Each operation is add with content, replace with old_text and content, or remove with old_text."
            )
        new = memory_files.parse(one.content)
        if one.action == ADD:
            result.file += [entry for entry in new if entry not in result.file and entry not in result.overflow]
        else:
            old = aimed_at(one, [*result.file, *result.overflow])
            new = {REMOVE: [], PATCH: memory_files.parse(old.replace(one.old_text, one.content, 1))}.get(
                one.action, new
            )
            holder = result.file if old in result.file else result.overflow
            holder[holder.index(old) : holder.index(old) + 1] = new
            result.dropped += _unaimed(one, old) if one.action == REPLACE else []
        result.written += new
    result.file = list(dict.fromkeys(result.file))
    result.overflow = [entry for entry in dict.fromkeys(result.overflow) if entry not in result.file]
    remaining = memory_files.join([*result.file, *result.overflow])
    result.dropped = [sentence for sentence in result.dropped if sentence not in remaining]
    return result


def aimed_at(operation: Operation, entries: Sequence[str]) -> str:
    matches = [entry for entry in entries if entry == operation.old_text]
    matches = matches or list(dict.fromkeys(entry for entry in entries if operation.old_text in entry))
    if not matches:
        raise Refused(f"No entry matched {operation.old_text!r}, so nothing has changed. Give an entry's exact words.")
    if len(matches) > 1:
        shown = "; ".join(repr(entry[:80]) for entry in matches[:5])
        raise Refused(f"Several entries matched {operation.old_text!r}, so nothing has changed. Be more exact: {shown}")
    return matches[0]


def _unaimed(operation: Operation, old: str) -> list[str]:
    start = old.index(operation.old_text)
    end = start + len(operation.old_text)
    return [span.text for span in sentences.split(old) if span.end <= start or end <= span.start]
