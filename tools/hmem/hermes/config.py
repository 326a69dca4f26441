"""The parts of Hermes's config.yaml that bear on memory."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..base import yamlio
from ..base.decoding import MIB, decode, read_bytes, read_setting_file
from ..base.errors import BadInput
from ..base.files import write_atomic

DEFAULT_LIMITS = {"memory": 2200, "user": 1375}
_SWITCHES = {"memory": "memory.memory_enabled", "user": "memory.user_profile_enabled"}
PROVIDER = "hmem"
NO_PROVIDER = ("default", "builtin", "built-in", "none")
"""What newer releases take for an empty `memory.provider`."""
APPROVAL_ON = ("true", "yes", "on", "1", "approve", "enabled")


@dataclass(frozen=True)
class HostConfig:
    path: Path
    data: dict[str, Any]

    def get(self, key: str, default: Any = None) -> Any:
        """The value at a dotted key such as `memory.provider`."""
        value: Any = self.data
        for part in key.split("."):
            value = value.get(part) if isinstance(value, dict) else None
        return default if value is None else value

    def limit(self, target: str) -> int:
        key = f"memory.{target}_char_limit"
        value = self.get(key, DEFAULT_LIMITS[target])
        try:
            if (limit := int(value)) > 0:
                return limit
        except (TypeError, ValueError, OverflowError):
            pass
        raise BadInput(f"{self.path}: {key} must be a whole number above 0, not {value!r}.")

    def shows(self, target: str) -> bool:
        """Whether Hermes puts this memory file in the prompt."""
        return bool(self.get(_SWITCHES[target], True))

    @property
    def provider(self) -> str:
        name = str(self.get("memory.provider", "")).strip()
        return "" if name.lower() in NO_PROVIDER else name

    @property
    def plugin_enabled(self) -> bool:
        """Whether Hermes is told to load our hooks: the guard, /hmem and the terminal's scope."""
        enabled, disabled = (self.get(f"plugins.{key}") for key in ("enabled", "disabled"))
        return isinstance(enabled, list) and PROVIDER in enabled and PROVIDER not in (disabled or ())

    @property
    def write_approval(self) -> bool:
        """Whether Hermes holds each save for the user. It takes some words for true, and no number."""
        value = self.get("memory.write_approval")
        return value is True or (isinstance(value, str) and value.strip().lower() in APPROVAL_ON)

    @property
    def sandboxed(self) -> bool:
        """Whether the agent's file tool runs in a container or over SSH, away from this home."""
        return str(self.get("terminal.backend") or os.environ.get("TERMINAL_ENV") or "local") != "local"


def read_config(path: Path) -> HostConfig:
    return read_setting_file(path, _parsed)


def _parsed(path: Path) -> HostConfig:
    if not path.exists():
        return HostConfig(path, {})
    decoded = decode(read_bytes(path, MIB), str(path))
    if decoded.encoding != "utf-8":
        raise BadInput(f"{path} is saved as {decoded.encoding}, so Hermes ignores it. Save it as UTF-8.")
    return HostConfig(path, yamlio.load_mapping(decoded.text, str(path)))


def edit_config(path: Path, change: Callable[[dict[str, Any]], object]) -> bool:
    """Alter a YAML settings file in place, keeping comments and line ends. True if it changed."""
    decoded = decode(read_bytes(path, MIB) if path.exists() else b"", str(path))
    text = yamlio.edit(decoded.text, str(path), change)
    if yamlio.load_mapping(text, str(path)) == yamlio.load_mapping(decoded.text, str(path)):
        return False
    write_atomic(path, (text.replace("\n", "\r\n") if "\r\n" in decoded.raw else text).encode())
    return True
