"""WORKFLOW-INDEX.md. Only the lines that restate a task's notes are ours; every other line stays."""

import re
from dataclasses import dataclass, field
from urllib.parse import quote, unquote

from ..base import clock
from . import fields
from .task import COMPLETE, Task
from .times import write_time
from .vault import WORKFLOW, Vault, template

NOTE = "WORKFLOW-INDEX.md"
SECTIONS = {"Active tasks": ("activetasks", "active"), "Completed": ("completed", "completedtasks", "done")}
DERIVED = re.compile(r"(?i)\s+[-*+] [*_]*(?:last touched|completed|status|next action)[*_]*:")
OUR_LINK = re.compile(r"- \[.*\]\(\.\./([^/]+)/RESUME\.md\)")


@dataclass
class TaskEntry:
    head: str
    remarks: list[str] = field(default_factory=list)


def rebuild(vault: Vault, tasks: list[Task]) -> None:
    old = vault.read(WORKFLOW, NOTE)
    lines, entries = _without_entries(old or template(NOTE).body, {task.name for task in tasks})
    for heading, spellings in SECTIONS.items():
        chosen = [task for task in tasks if (task.status == COMPLETE) == (heading == "Completed")]
        listing = [line for task in chosen for line in _entry(vault, task, entries.get(task.name))]
        if not any(_heading(line) in spellings for line in lines):
            lines += ["", f"## {heading}"]
        at = next(number for number, line in enumerate(lines) if _heading(line) in spellings) + 1
        rest = "\n".join(lines[at:]).lstrip("\n").splitlines()
        lines = [*lines[:at], *([""] if listing else []), *listing, *([""] if rest else []), *rest]
    text = "\n".join(lines) + "\n"
    if text != old:
        vault.write_file(WORKFLOW, NOTE, fields.put(text, "Last updated", write_time(clock.now())))


def _heading(line: str) -> str | None:
    return fields.key_of(line) if re.match(r"#{1,3} ", line) else None


def _without_entries(text: str, names: set[str]) -> tuple[list[str], dict[str, TaskEntry]]:
    """The lines that are about no task, and the user's part of each task's entry."""
    kept: list[str] = []
    entries: dict[str, TaskEntry] = {}
    inside, entry = False, None
    for line in text.rstrip("\n").split("\n"):
        if entry and line.startswith((" ", "\t")) and line.strip():
            entry.remarks += [] if DERIVED.match(line) else [line]
            continue
        if (heading := _heading(line)) is not None:
            inside = any(heading in spellings for spellings in SECTIONS.values())
        name = _named(line, names) if inside else None
        entry = entries.setdefault(name, TaskEntry(line)) if name and name not in entries else None
        if not entry:
            kept.append(line)
    # The folder is gone, but what the user wrote under its entry is not ours to drop.
    orphans = [entry for name, entry in entries.items() if name not in names and entry.remarks]
    return kept + [line for entry in orphans for line in (entry.head, *entry.remarks)], entries


def _named(line: str, names: set[str]) -> str | None:
    if ours := OUR_LINK.fullmatch(line):
        return unquote(ours[1])
    if not (bullet := re.match(r"[-*+] [\s*_`\[]*(?:Tasks/)?", line)):
        return None
    rest = line[bullet.end() :]
    found = [name for name in names if re.match(rf"(?i){re.escape(name)}(?![\w-]| \w)", rest)]
    return max(found, key=len, default=None)


def _entry(vault: Vault, task: Task, old: TaskEntry | None) -> list[str]:
    entry = old or TaskEntry(f"- [{task.name}](../{quote(task.name)}/RESUME.md)")
    when = write_time(task.heartbeat) if task.heartbeat else "unknown"
    if task.status == COMPLETE:
        facts = {"completed": when}
    else:
        facts = {"last touched": when, "status": task.status, "next action": vault.credentials.mask(task.next_action)}
    return [entry.head, *(f"  - {label}: {value or 'none'}" for label, value in facts.items()), *entry.remarks]
