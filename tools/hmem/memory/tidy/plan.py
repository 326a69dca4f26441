"""A plan: what becomes of every passage. It can be saved as JSON, edited and read back."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from ...base.decoding import read_text
from ...base.errors import BadInput
from ...base.files import write_atomic
from ...hermes.memory_files import FILE_NAMES
from ...store.settings import KINDS

FORMAT = 1
ACTIONS = {
    "keep": "stays in the prompt; add `to` (MEMORY.md or USER.md) to change its file",
    "move": "goes, word for word, to the note named in `topic`",
    "archive": "goes, word for word, to the log archive",
    "merge": "says the same as the step whose id is `into`; this wording is archived",
}


@dataclass
class PlanStep:
    id: int
    file: str
    entry: int
    """Which entry of the file the text is part of, from 1."""
    text: str
    action: str = "keep"
    role: str = ""
    reason: str = ""
    into: int | None = None
    to: str | None = None
    topic: str | None = None
    """The note that a move goes to."""
    passage: str | None = None
    """The id that the audit gives it."""
    guess: bool = False
    """Never true in a plan that hmem makes. Scripts and saved plans have the field."""

    @property
    def stays(self) -> bool:
        return self.action == "keep" and self.to in (None, self.file)

    def as_json(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if value is not None}


@dataclass
class Plan:
    made_from: dict[str, str]
    """Each file's fingerprint when the plan was made."""
    steps: list[PlanStep]
    notes: list[str] = field(default_factory=list)
    """What the planner has to say: a target missed, a check that could not be made."""


def save(plan: Plan, path: Path) -> None:
    data = {
        "format": FORMAT,
        "help": "Change a step's action, or split a step in two. Never change or delete its text.",
        "actions": ACTIONS,
        "made_from": plan.made_from,
        "steps": [step.as_json() for step in plan.steps],
    }
    write_atomic(path, (json.dumps(data, ensure_ascii=False, indent=2) + "\n").encode())


def load(path: Path) -> Plan:
    try:
        data = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise BadInput(f"{path} is not valid JSON on line {error.lineno}: {error.msg}.") from None
    except (RecursionError, ValueError):
        raise BadInput(f"{path} is nested too deeply, or holds too long a number, to be a plan.") from None
    shape = {"made_from": dict, "steps": list}
    if not isinstance(data, dict) or any(not isinstance(data.get(key), kind) for key, kind in shape.items()):
        raise BadInput(f"{path} is not a plan. Make one with `hmem tidy --save-plan FILE`.")
    if data.get("format") != FORMAT:
        raise BadInput(f"{path} has plan format {data.get('format')!r}; this hmem reads {FORMAT}.")
    return Plan(data["made_from"], [_step(item, f"{path}, step {at}") for at, item in enumerate(data["steps"], 1)])


def _step(item: Any, where: str) -> PlanStep:
    required = {"id": int, "file": str, "entry": int, "text": str, "action": str}
    optional = {"role": str, "reason": str, "into": int, "to": str, "topic": str, "passage": str, "guess": bool}
    if not isinstance(item, dict):
        raise BadInput(f"{where} must be an object.")
    given = {key: value for key, value in item.items() if value is not None}
    if unknown := given.keys() - required.keys() - optional.keys():
        raise BadInput(f"{where} has the unknown key `{min(unknown)}`.")
    for key, kind in (required | optional).items():
        if (key in required or key in given) and type(given.get(key)) is not kind:
            raise BadInput(f"{where} needs `{key}` as {KINDS[kind]}.")
    step = PlanStep(**given)
    if step.action not in ACTIONS:
        raise BadInput(f"{where}: the action must be one of {', '.join(ACTIONS)}, not {step.action!r}.")
    if not {step.file, step.to or step.file} <= set(FILE_NAMES.values()):
        raise BadInput(f"{where}: `file` and `to` must be MEMORY.md or USER.md.")
    return step
