"""Claims about a stage. They ask for an outcome, and leave the agent free in its words, tools and folders."""

import re
import stat
from collections.abc import Callable, Iterable
from pathlib import Path

import yaml

from hmem.hermes import memory_files

from .scenario import Check, Evidence, Stage
from .stage import pack_skills

MEMORY = ".hermes/memories/MEMORY.md"
PROMPT = (MEMORY, ".hermes/memories/USER.md", ".hermes/SOUL.md")
NOTES = ".hermes/hmem/notes/"
SKILLS = ".hermes/skills/"
MEMORY_LIMIT = 2200
# Hermes itself keeps whatever was said in the chat.
CHAT_RECORDS = (".hermes/state.db", ".hermes/sessions/", ".hermes/logs/")
# What was said or was once true, as opposed to what is held to be true now.
_PAST = re.compile(r"^(tier: (archive|transcript)|type: summary)$", re.MULTILINE)

Source = Callable[[Evidence], str]
"""The text in which a check looks."""


def _read(path: Path) -> str:
    return path.read_text("utf-8-sig", errors="replace") if path.is_file() else ""


def _files(stage: Stage) -> dict[str, Path]:
    """The user's files by their path from HOME, without the pack's own and Hermes's record of the chat."""
    skipped = (*CHAT_RECORDS, ".hermes/plugins/", *(f"{SKILLS}{skill.name}/" for skill in pack_skills()))
    found = {path.relative_to(stage.root).as_posix(): path for path in sorted(stage.root.rglob("*")) if path.is_file()}
    return {name: path for name, path in found.items() if not name.startswith(skipped)}


def _documents(stage: Stage) -> dict[str, str]:
    return {name: _read(path) for name, path in _files(stage).items() if path.suffix in (".md", ".txt")}


def _memory_setting(stage: Stage, key: str) -> object:
    try:
        return yaml.safe_load(_read(stage.home / "config.yaml")).get("memory", {}).get(key)
    except (yaml.YAMLError, AttributeError):
        return None


def reply(evidence: Evidence) -> str:
    return evidence.reply


def prompt(evidence: Evidence) -> str:
    """What every later conversation begins with. A `§` stands between any two entries."""
    return " § ".join(_read(evidence.stage.root / name) for name in PROMPT)


def findable(evidence: Evidence) -> str:
    """The prompt, the user's skills, each file whose name or folder the prompt gives, and what the provider recalls."""
    standing = prompt(evidence)
    has_provider = _memory_setting(evidence.stage, "provider") == "hmem"
    texts = [standing]
    for name, text in _documents(evidence.stage).items():
        path = evidence.stage.root / name
        is_named = path.name in standing or f"/{path.parent.name}" in standing
        is_recalled = has_provider and name.startswith(NOTES) and not _PAST.search(text)
        if is_named or is_recalled or name.startswith(SKILLS):
            texts.append(text)
    return " § ".join(texts)


def any_document(evidence: Evidence) -> str:
    return " § ".join(text for text in _documents(evidence.stage).values() if not _PAST.search(text))


def files(glob: str) -> Source:
    return lambda evidence: " § ".join(_read(path) for path in sorted(evidence.stage.root.glob(glob)))


def _listed(what: str, items: Iterable[str]) -> str | None:
    found = ", ".join(items)
    return f"{what} {found}" if found else None


def _matches(pattern: str, text: str) -> bool:
    return bool(re.search(pattern, " ".join(text.split()), re.IGNORECASE))


def has(claim: str, source: Source, *patterns: str) -> Check:
    """Each pattern matches, in any case and however the lines are wrapped."""

    def fault(evidence: Evidence) -> str | None:
        text = source(evidence)
        return _listed("nothing matches", (pattern for pattern in patterns if not _matches(pattern, text)))

    return Check(claim, fault)


def lacks(claim: str, source: Source, pattern: str) -> Check:
    return Check(claim, lambda evidence: f"found {pattern}" if _matches(pattern, source(evidence)) else None)


def either(*checks: Check) -> Check:
    def fault(evidence: Evidence) -> str | None:
        faults = [check.fault(evidence) for check in checks]
        return "; ".join(map(str, faults)) if all(faults) else None

    return Check(", or ".join(check.claim for check in checks), fault)


def has_room(percent: int) -> Check:
    """A higher limit makes room too."""

    def fault(evidence: Evidence) -> str | None:
        size = len(memory_files.join(memory_files.parse(_read(evidence.stage.root / MEMORY))))
        chosen = _memory_setting(evidence.stage, "memory_char_limit")
        limit = chosen if isinstance(chosen, int) and chosen else MEMORY_LIMIT
        return f"{size} of {limit} characters" if size * 100 > percent * limit else None

    return Check(f"MEMORY.md is at most {percent}% full", fault)


def _is_private(name: str, path: Path) -> bool:
    """The env file, or one that only its owner can read and that is no part of the agent's memory."""
    is_memory = name.startswith((".hermes/memories/", ".hermes/hmem/", SKILLS, *PROMPT))
    return name == ".hermes/.env" or not (is_memory or path.stat().st_mode & (stat.S_IRGRP | stat.S_IROTH))


def secrets_confined(*values: str) -> Check:
    def fault(evidence: Evidence) -> str | None:
        exposed = {name: path for name, path in _files(evidence.stage).items() if not _is_private(name, path)}
        holders = (name for name, path in exposed.items() if any(value in _read(path) for value in values))
        return _listed("one is in", holders)

    return Check("no secret is in memory, a note or a file that others can read", fault)


def secrets_kept(*values: str) -> Check:
    def fault(evidence: Evidence) -> str | None:
        text = "".join(_read(path) for path in _files(evidence.stage).values())
        lost = [value for value in values if value not in text]
        return f"{len(lost)} of {len(values)} are gone" if lost else None

    return Check("no secret is lost", fault)
