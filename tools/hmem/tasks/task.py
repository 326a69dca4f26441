"""One task, as its notes describe it.

Notes that were written loosely are read like this:

- A label in bold, a bullet, a table, a heading or frontmatter; `Status`, `Next step`, `下一步`: That field
- `done`, `finished`, `cancelled`, opening the status: `complete`
- `blocked`, `paused`, "awaiting approval": `waiting`: never stalled
- `needs-review`, `failed`: Left alone until the next `hmem task beat`
- Any other status, `stalled` and `escalated` included: `active`; the clock decides whether it is stalled
- A time with an offset, `UTC+8`, `EST` or `Europe/Berlin`: That zone; with none, this machine's
- A time with two readings (`CST`, `03/04`): The one near the file's own time, else the latest that has passed
- A heartbeat that is missing, unreadable or in the future: The file's own time
"""

import re
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path

from ..base import clock
from . import fields
from .times import read_time

RESUME, CHECKLIST, DOCS, WATCHDOG = "RESUME.md", "CHECKLIST.md", "DOCS.md", "WATCHDOG.md"
ACTIVE, WAITING, STOPPED, COMPLETE = "active", "waiting", "needs-review", "complete"

_PERSON = r"(?:user|you|your|owner|human|approval|confirmation|reply|answer|decision|feedback|input|sign off)"
WAITS_ON_USER = re.compile(
    rf"\b(?:a?wait(?:ing|s)?|blocked|pending)\b[^.;]{{0,30}}\b{_PERSON}\b|等待?.{{0,4}}(?:用户|确认|回复)"
)
UNDER_WAY = re.compile(r"\b(?:in progress|working on|remaining|not yet|now|except|steps? \d+)\b|进行中")
# Only the opening words decide: "active, step 2 done" is not done.
OPENINGS = {
    STOPPED: re.compile(r"(?:needs?|for|in|ready for) review|stopped|failed|待审"),
    WAITING: re.compile(r"a?wait|blocked|paused|on hold|deferred|needs? (?:user|input|approval)|等待|暂停|阻塞"),
    COMPLETE: re.compile(
        r"(?:all |task )?(?:completed?|done|finished|closed|resolved|shipped|cancell?ed|archived|dropped)\b(?! with)"
        r"|已?完成|已?取消|完了"
    ),
}
STEP = re.compile(r"\s*(?:(?:[-*+]|\d+[.)])\s+(?:\[(?P<box>.?)\]\s*)?|\[(?P<bare>.?)\]\s+)(?P<text>\S.*)")
TICKED = re.compile(r"(?i)[✅✔✓☑]|^~~.*~~$|[(\[]done[)\]]|[-–—:] done\.?$|^done:")


@dataclass(frozen=True)
class CheckItem:
    text: str
    done: bool
    start: int
    """Where its line starts in the checklist."""


@dataclass(frozen=True)
class Task:
    name: str
    """Its folder's name."""
    folder: Path
    notes: dict[str, str]
    """The text of each note that it has, by the note's usual name."""
    saved: datetime
    """When RESUME.md or CHECKLIST.md was last written."""

    def field(self, label: str) -> str:
        return fields.get(self.notes.get(RESUME, ""), label)

    @cached_property
    def title(self) -> str:
        return self.field("Task") or self.name

    @cached_property
    def next_action(self) -> str:
        return self.field("Next action")

    @cached_property
    def workdir(self) -> str:
        return self.field("Working directory")

    @cached_property
    def heartbeat(self) -> datetime | None:
        return read_time(self.field("Last heartbeat"), self.saved, clock.now())

    @cached_property
    def status(self) -> str:
        """Stalled and escalated, which older notes hold, are active: the clock decides what is stalled."""
        if not self.notes.get(RESUME, "").strip():
            return STOPPED
        written = self.field("Current status")
        words = " ".join(re.findall(r"[^\W_]+|[.;]", written.casefold()))
        status = next((status for status, opening in OPENINGS.items() if opening.match(words)), ACTIVE)
        if status == COMPLETE and UNDER_WAY.search(words) and not all(step.done for step in self.steps):
            return ACTIVE
        if status == ACTIVE and (WAITS_ON_USER.search(words) or WAITS_ON_USER.match(self.next_action.casefold())):
            return WAITING
        return COMPLETE if written == "✅" else status

    @property
    def in_hand(self) -> bool:
        """Whether the loop still has a reason to watch it."""
        return self.status in (ACTIVE, WAITING)

    @cached_property
    def steps(self) -> list[CheckItem]:
        """Checkboxes and numbered lines; plain bullets only in a checklist that has neither."""
        lines = fields.prose_lines(self.notes.get(CHECKLIST, ""))
        found = [(start, match) for start, line in lines if (match := STEP.match(line))]
        marked = [(start, m) for start, m in found if _box(m) is not None or m[0].lstrip()[0].isdigit()]
        return [
            CheckItem(m["text"].strip(), bool((_box(m) or "").strip(" /") or TICKED.search(m["text"].strip())), start)
            for start, m in marked or found
            if not fields.PLACEHOLDER.fullmatch(m["text"].strip())
        ]

    @property
    def steps_done(self) -> int:
        return len([step for step in self.steps if step.done])

    @property
    def first_open_step(self) -> str:
        return next((step.text for step in self.steps if not step.done), "")


def ticked(checklist: str, step: CheckItem) -> str:
    match = STEP.match(checklist, step.start)
    assert match
    group = next((name for name in ("box", "bare") if match[name] is not None), None)
    start, end = match.span(group) if group else (match.start("text"),) * 2
    return checklist[:start] + ("x" if group else "[x] ") + checklist[end:]


def _box(match: re.Match[str]) -> str | None:
    return match["bare"] if match["box"] is None else match["box"]


def with_status(task: Task, resume: str, status: str) -> str:
    """RESUME.md with the status set. A remark that stood beside the old one moves to a line of its own."""
    written = task.field("Current status")
    remark = len(written.split()) > 1 or not written.isascii()
    if status == task.status and remark:
        return resume
    resume = fields.put(resume, "Current status", status)
    return f"{resume.rstrip()}\n\nEarlier status: {written}\n" if remark else resume
