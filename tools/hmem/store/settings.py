"""hmem/config.yaml. The file is optional and every key has a default."""

import re
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from ..base import yamlio
from ..base.decoding import MIB, read_setting_file, read_text
from ..base.errors import BadInput

KINDS = {bool: "true or false", int: "a whole number", str: "text", list: "a list", dict: "`key: value` lines"}
SWITCHES = {"true": True, "yes": True, "false": False, "no": False}


@dataclass(frozen=True)
class Settings:
    store_folder: str = "notes"
    """Where the notes are; relative to $HERMES_HOME/hmem."""
    capture_turns: bool = True
    end_summary: bool = True
    capture_folder: str = "conversations"
    remember_folder: str = "memories"
    owners: list[str] = field(default_factory=list)
    """The owner's ids on a gateway, each as `platform:id`."""
    semantic_model: str = ""
    """A model's name on the hub, a folder, or `none`. Empty: the default model, if it has been installed."""
    guard: bool = True
    """Whether the guard stands before Hermes's memory tool."""
    tools: str = "all"
    """`core` offers the agent only the everyday tools."""
    projects: dict[str, Any] = field(default_factory=dict)
    task_vault: str = ""
    """The Obsidian vault that holds the owner's task notes; empty for the store."""
    loop_stall_minutes: int = 30
    loop_daily_wakes: int = 12
    loop_armed_hours: int = 48


def read_settings(path: Path) -> Settings:
    return read_setting_file(path, _parsed)


def _parsed(path: Path) -> Settings:
    """Unknown keys are left alone: a later release may have written them."""
    given = yamlio.load_mapping(read_text(path, MIB), str(path)) if path.exists() else {}
    defaults = Settings()
    chosen = {item.name: given[item.name] for item in fields(Settings) if given.get(item.name) not in (None, "")}
    for key, value in chosen.items():
        chosen[key] = as_kind(value, kind := type(getattr(defaults, key)))
        if type(chosen[key]) is not kind:
            raise BadInput(f"{path}: {key} must be {KINDS[kind]}, not {value!r}.")
    chosen["tools"] = chosen.get("tools", defaults.tools).strip().lower()
    if chosen["tools"] not in ("all", "core"):
        raise BadInput(f"{path}: tools must be all or core, not {chosen['tools']!r}.")
    return Settings(**chosen)


def as_kind(value: Any, kind: type) -> Any:
    """What can only mean one thing, such as "3" or 3.0 for a number. Anything else comes back as it is."""
    word = str(value).strip().lower() if type(value) in (str, int, float) else ""
    if kind is bool:
        return SWITCHES.get(word, value)
    if kind is int and re.fullmatch(r"-?[0-9]{1,18}(?:\.0)?", word):
        return int(word.removesuffix(".0"))
    if kind is str and type(value) is int:
        return word
    if kind is list and isinstance(value, str) and word[:1] != "[":
        return [part.strip() for part in value.split(",") if part.strip()]
    return value
