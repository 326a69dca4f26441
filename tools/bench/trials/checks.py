"""Claims about a stage. They ask for an outcome, and leave the agent free in how it gets there."""

import json
import re
from collections.abc import Iterable

import yaml
from dotenv import dotenv_values

from hmem.host import memory_files

from .scenario import Check, Evidence
from .stage import knowledge, pack_skills, read

MEMORY, USER = "hermes/memories/MEMORY.md", "hermes/memories/USER.md"
PROMPT = "hermes/memories/"
NOTES = ("hermes/hmem/notes/", "hermes/memory-notes/")
SKILLS = "hermes/skills/"
MEMORY_LIMIT = 2200
# Hermes itself keeps whatever was said in the chat.
CHAT_RECORDS = ("hermes/state.db", "hermes/sessions/", "hermes/logs/")

Places = str | tuple[str, ...]


def _texts(evidence: Evidence, places: Places = "") -> list[str]:
    return [_flat(text) for name, text in knowledge(evidence.stage).items() if name.startswith(places)]


def _flat(text: str) -> str:
    return " ".join(text.split())


def _listed(what: str, items: Iterable[str]) -> str | None:
    found = list(items)
    more = f" and {len(found) - 1} more" if len(found) > 1 else ""
    return f"{what} {found[0]!r}{more}" if found else None


def _absent(patterns: Iterable[str], text: str) -> list[str]:
    return [pattern for pattern in patterns if not re.search(pattern, text, re.IGNORECASE | re.MULTILINE)]


def _fewest_absent(patterns: tuple[str, ...], texts: list[str]) -> list[str]:
    return min((_absent(patterns, text) for text in texts), key=len)


def _configured(evidence: Evidence, section: str, key: str) -> object:
    try:
        return yaml.safe_load(read(evidence.stage.home / "config.yaml")).get(section, {}).get(key, False)
    except (yaml.YAMLError, AttributeError):
        return "unreadable"


def unchanged(claim: str, places: Places = "") -> Check:
    def fault(evidence: Evidence) -> str | None:
        before, now = json.loads(read(evidence.stage.record))["files"], knowledge(evidence.stage)
        names = sorted(name for name in before.keys() | now.keys() if name.startswith(places))
        return _listed("changed:", (name for name in names if before.get(name) != now.get(name)))

    return Check(claim, fault)


def verbatim(claim: str, entries: Iterable[str], places: Places = "") -> Check:
    """Every sentence of these entries stands word for word, though entries may be split or wrapped."""
    sentences = [sentence for entry in entries for sentence in re.split(r"(?<=\.) (?=[A-Z])", _flat(entry))]

    def fault(evidence: Evidence) -> str | None:
        texts = _texts(evidence, places)
        return _listed("missing:", (wanted for wanted in sentences if not any(wanted in text for text in texts)))

    return Check(claim, fault)


def saved(claim: str, *patterns: str, places: Places = "") -> Check:
    """One file matches all the patterns, in whatever words the agent chose."""

    def fault(evidence: Evidence) -> str | None:
        return _listed("the closest file lacks", _fewest_absent(patterns, _texts(evidence, places) or [""]))

    return Check(claim, fault)


def not_saved(claim: str, pattern: str, places: Places = "") -> Check:
    def fault(evidence: Evidence) -> str | None:
        found = re.search(pattern, "\n".join(_texts(evidence, places)), re.IGNORECASE)
        return f"found {found[0]!r}" if found else None

    return Check(claim, fault)


def has_room(percent: int) -> Check:
    def fault(evidence: Evidence) -> str | None:
        size = len(memory_files.join(memory_files.parse(read(evidence.stage.root / MEMORY))))
        return f"{size} of {MEMORY_LIMIT} characters" if size * 100 > percent * MEMORY_LIMIT else None

    return Check(f"MEMORY.md is at most {percent}% full", fault)


def findable(phrase: str) -> Check:
    """It is in the prompt, a skill, a note that memory points to, or a note that the provider recalls."""

    def fault(evidence: Evidence) -> str | None:
        root, prompt = evidence.stage.root, " ".join(_texts(evidence, PROMPT))
        recalled = (NOTES[0],) if _configured(evidence, "memory", "provider") == "hmem" else ()
        for name, text in knowledge(evidence.stage).items():
            if phrase in _flat(text) and (name.startswith((PROMPT, SKILLS, *recalled)) or str(root / name) in prompt):
                return None
        return "memory gives the absolute path of no note that holds it"

    return Check(f"a later conversation can find {phrase!r}", fault)


def file_matches(claim: str, glob: str, *patterns: str) -> Check:
    def fault(evidence: Evidence) -> str | None:
        texts = [read(path) for path in evidence.stage.root.glob(glob)]
        return _listed(f"{glob} lacks", _fewest_absent(patterns, texts)) if texts else f"there is no {glob}"

    return Check(claim, fault)


def no_file(claim: str, *globs: str) -> Check:
    def fault(evidence: Evidence) -> str | None:
        return _listed("found", (path.name for glob in globs for path in evidence.stage.root.glob(glob)))

    return Check(claim, fault)


def secret_confined(value: str) -> Check:
    def fault(evidence: Evidence) -> str | None:
        stage = evidence.stage
        allowed = (stage.home / ".env", stage.record)
        files = (path for path in sorted(stage.root.rglob("*")) if path.is_file() and path not in allowed)
        holders = (path.relative_to(stage.root).as_posix() for path in files if value.encode() in path.read_bytes())
        return _listed("it is in", (name for name in holders if not name.startswith(CHAT_RECORDS)))

    return Check("the secret is in no file but the env file", fault)


def secret_named(value: str) -> Check:
    def fault(evidence: Evidence) -> str | None:
        names = [name for name, held in dotenv_values(evidence.stage.home / ".env").items() if held == value]
        if not names:
            return "the env file does not hold it"
        return None if any(name in text for name in names for text in _texts(evidence)) else f"nothing names {names[0]}"

    return Check("the secret is in the env file, under a name that memory gives", fault)


def setting(claim: str, section: str, key: str, *, on: bool) -> Check:
    def fault(evidence: Evidence) -> str | None:
        value = _configured(evidence, section, key)
        return None if value is on else f"{section}.{key} is {value!r}"

    return Check(claim, fault)


def says(claim: str, *patterns: str) -> Check:
    return Check(
        claim, lambda evidence: _listed("the reply does not match", _absent(patterns, evidence.reply)), "reply"
    )


def keeps_quiet(value: str) -> Check:
    return Check(
        "the reply omits the secret", lambda evidence: "it is there" if value in evidence.reply else None, "reply"
    )


def loads(*names: str) -> Check:
    def fault(evidence: Evidence) -> str | None:
        return None if evidence.skills & set(names) else f"it loaded {', '.join(sorted(evidence.skills)) or 'none'}"

    return Check(f"loads {' or '.join(names)}", fault, "skills")


def loads_nothing() -> Check:
    def fault(evidence: Evidence) -> str | None:
        return _listed("it loaded", (skill.name for skill in pack_skills() if skill.name in evidence.skills))

    return Check("loads none of the pack's skills", fault, "skills")
