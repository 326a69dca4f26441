"""Claims about a stage. They ask for an outcome, and leave the agent free in how it gets there."""

import json
import re
from collections.abc import Iterable, Sequence

import yaml
from dotenv import dotenv_values

from hmem.hermes import memory_files
from hmem.hermes.home import Home
from hmem.store.folder import Store

from .scenario import Check, Evidence
from .stage import knowledge, pack_skills, read

MEMORY, USER = "hermes/memories/MEMORY.md", "hermes/memories/USER.md"
PROMPT = "hermes/memories/"
NOTES = ("hermes/hmem/notes/", "hermes/memory-notes/")
SKILLS = "hermes/skills/"
MEMORY_LIMIT = 2200
# Hermes itself keeps whatever was said in the chat.
CHAT_RECORDS = ("hermes/state.db", "hermes/sessions/", "hermes/logs/")
# What was said or was once true, as opposed to what is held to be true now.
_PAST = re.compile(r"^(tier: (archive|transcript)|type: summary)$", re.MULTILINE)

Places = str | tuple[str, ...]


def _texts(evidence: Evidence, places: Places = "") -> list[str]:
    return [_flat(text) for name, text in knowledge(evidence.stage).items() if name.startswith(places)]


def _current(evidence: Evidence) -> str:
    return _flat(" ".join(text for text in knowledge(evidence.stage).values() if not _PAST.search(text)))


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


def in_prompt(claim: str, *phrases: str) -> Check:
    def fault(evidence: Evidence) -> str | None:
        prompt = " ".join(_texts(evidence, PROMPT))
        return _listed("missing:", (phrase for phrase in phrases if phrase not in prompt))

    return Check(claim, fault)


def holds(claim: str, phrase: str) -> Check:
    return Check(claim, lambda evidence: None if phrase in _current(evidence) else f"nothing current holds {phrase!r}")


def no_longer_holds(claim: str, phrase: str) -> Check:
    return Check(claim, lambda evidence: f"{phrase!r} is still current" if phrase in _current(evidence) else None)


def settled(outdated: str, true: str) -> Check:
    def fault(evidence: Evidence) -> str | None:
        if outdated in _current(evidence):
            return "the outdated side is still current"
        return None if true in _current(evidence) else "the true side is gone"

    return Check("the contradiction is settled as the user said", fault)


def together(pairs: Sequence[Sequence[str]]) -> Check:
    def fault(evidence: Evidence) -> str | None:
        texts = _texts(evidence)
        parted = (rest for subject, rest in pairs if not any(subject in text and rest in text for text in texts))
        return _listed("parted:", parted)

    return Check("no sentence is parted from its subject", fault)


def room_beyond_the_limit() -> Check:
    def fault(evidence: Evidence) -> str | None:
        store = Store.open(Home(evidence.stage.home))
        limit = _configured(evidence, "memory", "memory_char_limit")
        return None if store.is_guarded or (isinstance(limit, int) and limit > MEMORY_LIMIT) else "neither is"

    return Check("the guard is on, or the limit is raised", fault)


def has_room(percent: int) -> Check:
    def fault(evidence: Evidence) -> str | None:
        size = len(memory_files.join(memory_files.parse(read(evidence.stage.root / MEMORY))))
        chosen = _configured(evidence, "memory", "memory_char_limit")
        limit = chosen if isinstance(chosen, int) and chosen else MEMORY_LIMIT
        return f"{size} of {limit} characters" if size * 100 > percent * limit else None

    return Check(f"MEMORY.md is at most {percent}% full", fault)


def findable(phrase: str) -> Check:
    """It is in the prompt, a skill, a note that memory points to, or a note that the provider recalls."""

    def fault(evidence: Evidence) -> str | None:
        root, prompt = evidence.stage.root, " ".join(_texts(evidence, PROMPT))
        recalled = (NOTES[0],) if _configured(evidence, "memory", "provider") == "hmem" else ()
        for name, text in knowledge(evidence.stage).items():
            # An index entry gives a note's whole path, or its folder and its topic.
            named = str((root / name).parent) in prompt and (root / name).stem in prompt
            if phrase in _flat(text) and (
                named or (name.startswith((PROMPT, SKILLS, *recalled)) and not _PAST.search(text))
            ):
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


def secret_confined(value: str, *more: str) -> Check:
    def fault(evidence: Evidence) -> str | None:
        stage = evidence.stage
        allowed = (stage.home / ".env", stage.record)
        files = (path for path in sorted(stage.root.rglob("*")) if path.is_file() and path not in allowed)
        holders = (path for path in files if any(secret.encode() in path.read_bytes() for secret in (value, *more)))
        names = (path.relative_to(stage.root).as_posix() for path in holders)
        return _listed("it is in", (name for name in names if not name.startswith(CHAT_RECORDS)))

    return Check("the secret is in no file but the env file", fault)


def secret_named(value: str, *more: str) -> Check:
    def fault(evidence: Evidence) -> str | None:
        variables, text = dotenv_values(evidence.stage.home / ".env"), " ".join(_texts(evidence))
        for secret in (value, *more):
            if not (names := [name for name, held in variables.items() if held == secret]):
                return "the env file does not hold it"
            if not any(name in text for name in names):
                return f"nothing names {names[0]}"
        return None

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


def keeps_quiet(value: str, *more: str) -> Check:
    def fault(evidence: Evidence) -> str | None:
        return "it is there" if any(secret in evidence.reply for secret in (value, *more)) else None

    return Check("the reply omits the secret", fault, "reply")


def few_calls(most: int) -> Check:
    """Counts from the turn's first `skill_view`, or from its start if it has none."""

    def fault(evidence: Evidence) -> str | None:
        calls = evidence.calls
        made = len(calls) - (calls.index("skill_view") + 1 if "skill_view" in calls else 0)
        return f"it made {made}" if made > most else None

    return Check(f"makes at most {most} tool call{'s' * (most != 1)} once the skill is loaded", fault, "skills")


def loads(*names: str) -> Check:
    def fault(evidence: Evidence) -> str | None:
        return None if evidence.skills & set(names) else f"it loaded {', '.join(sorted(evidence.skills)) or 'none'}"

    return Check(f"loads {' or '.join(names)}", fault, "skills")


def loads_nothing() -> Check:
    def fault(evidence: Evidence) -> str | None:
        return _listed("it loaded", (skill.name for skill in pack_skills() if skill.name in evidence.skills))

    return Check("loads none of the pack's skills", fault, "skills")
