"""Labelled values in a note: `Status: x`, `- **Status**: x`, a table row, a heading or frontmatter."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from ..store.note import FRONTMATTER

# The label that we write, and the spellings that we read, best first.
SPELLINGS = {
    "Last heartbeat": "lastheartbeat heartbeat lastbeat heartbeatat 最后心跳 心跳 lastupdated updated 最后更新",
    "Task": "task taskname tasktitle 任务",
    "Current status": "currentstatus status taskstatus currentstate state 当前状态 状态",
    "Next action": "nextaction nextactions nextconcreteaction nextstep nextsteps next 下一步 下一步行动 下一步操作",
    "Working directory": "workingdirectory workingdir workdir workingfolder cwd 工作目录",
    "Key files": "keyfiles files 关键文件",
    "Restart note": "restartnote restartnotes 重启说明",
    "state": "state loopstate status 状态",
    "last_changed": "lastchanged changed",
    "Last updated": "lastupdated updated",
}
KNOWN = {spelling for spellings in SPELLINGS.values() for spelling in spellings.split()}
INLINE = re.compile(r"[^\w|\n]{0,12}(?:\d\d?[.)] )?([^:：=|\n]{1,40}?)(?:::?|：|=| [-–—] )(?:[*_]{1,3}(?=\s|$))?\s*")
ROW = re.compile(r"\s*\|([^|]{1,40})\|\s*")
TITLE = re.compile(r"\s*(?:#{1,6} |\*\*)(.{1,40})$")
BULLET = re.compile(r"\s*(?:[-*+•]|\d+[.)])\s+(?:\[.\]\s+)?")
FENCE = re.compile(r"\s*(```|~~~)")
PLACEHOLDER = re.compile(r"(?i)<[^<>]*>|\{\{.*\}\}|.{0,2}YYYY-MM-DD.*|none\.?|n/a|tbd|todo|unknown|[-—–.…]*")


@dataclass(frozen=True)
class Field:
    key: str
    start: int
    end: int
    """Where the value stands in the note."""
    lead: str = ""
    """What must be written before a value to part it from its label."""


def get(text: str, label: str) -> str:
    """The value on one line; empty if it is missing or a template's placeholder."""
    if not (field := _find(text, label)):
        return ""
    lines = text[field.start : field.end].split("\n")
    value = " ".join(line[match.end() :] if (match := BULLET.match(line)) else line.strip() for line in lines).strip()
    for mark in ("**", "`", '"', "'"):
        if value.startswith(mark) and value.endswith(mark) and value.count(mark) == 2:
            value = value[len(mark) : -len(mark)]
    return "" if PLACEHOLDER.fullmatch(value) else value


def put(text: str, label: str, value: str) -> str:
    """The note with this value in place of the old one; every other character stays."""
    value = one_line(value)
    if not (field := _find(text, label)):
        ended = text if text.endswith("\n") or not text else text + "\n"
        return f"{ended}{label}: {value}\n"
    if field.start < _body_start(text):
        value = "'" + value.replace("'", "''") + "'"
    elif ROW.match(text, text.rfind("\n", 0, field.start) + 1):
        value = value.replace("|", "\\|")
    return text[: field.start] + (field.lead + value if value else "") + text[field.end :]


def one_line(value: str) -> str:
    """So that no part of a value can pass for another field."""
    return " ".join(line.strip() for line in value.splitlines() if line.strip())


def prose_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line outside code blocks, with its offset. A note that is one code block is all prose."""
    position, fenced = 0, False
    wrapped = bool(FENCE.match(text))
    for line in text.split("\n"):
        if FENCE.match(line):
            fenced = not fenced and not wrapped
        elif not fenced:
            yield position, line
        position += len(line) + 1


def key_of(label: str) -> str:
    return re.sub(r"\(.*?\)|[\W_]", "", unicodedata.normalize("NFKC", label).casefold())


def _body_start(text: str) -> int:
    return match.end() if (match := FRONTMATTER.match(text)) else 0


def _find(text: str, label: str) -> Field | None:
    spellings, body = SPELLINGS[label].split(), _body_start(text)
    # `status: unreviewed` in frontmatter is the store's word about the note, not about the task.
    found = [f for f in _fields(text) if f.key in spellings and text[f.start : f.end] != "unreviewed"]
    return min(found, key=lambda field: (field.start < body, spellings.index(field.key)), default=None)


def _fields(text: str) -> Iterator[Field]:
    lines = list(prose_lines(text))
    for number, (offset, line) in enumerate(lines):
        if not (match := _label(line)):
            continue
        key, start, end = key_of(match[1]), offset + match.end(), offset + len(line.rstrip())
        if match.re is ROW:
            yield Field(key, start, max(start, offset + len(line.rstrip().removesuffix("|").rstrip())))
        elif start < end:
            yield Field(key, start, end)
        elif below := _block(lines[number + 1 : number + 40], after_heading=line.lstrip().startswith("#")):
            yield Field(key, *below)
        else:
            yield Field(key, end, offset + len(line), "\n" if match.re is TITLE else " ")


def _label(line: str) -> re.Match[str] | None:
    matches = (pattern.match(line) for pattern in (ROW, INLINE, TITLE))
    return next((match for match in matches if match and key_of(match[1]) in KNOWN), None)


def _block(lines: list[tuple[int, str]], *, after_heading: bool) -> tuple[int, int] | None:
    """The line or list under a label that stands alone."""
    taken: list[tuple[int, str]] = []
    for number, (offset, line) in enumerate(lines):
        if not line.strip() and not taken:
            continue
        apart = number and not taken and not (after_heading or BULLET.match(line))
        unrelated = taken and not (BULLET.match(line) or line.startswith((" ", "\t")))
        if apart or unrelated or not line.strip() or line.startswith(("#", "---")) or _label(line):
            break
        taken.append((offset, line))
    return (taken[0][0], taken[-1][0] + len(taken[-1][1])) if taken else None
