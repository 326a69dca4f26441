"""/loop-stop as a quick command. It stops the loop without the model, which may be the very thing that is failing."""

import re
import shlex
import subprocess
import sys
from typing import Any

from ..hermes import program
from ..hermes.config import edit_config, read_config
from ..hermes.home import Home

NAME = "loop-stop"


def put(home: Home, *, wanted: bool) -> bool:
    """Add, renew or remove it; a command of the user's own stays. True if the config changed."""
    # The second half serves where the home is seen under another path.
    command = _joined([*program.own_command(home), "loop", "stop", "--home", str(home.path)]) + " || hmem loop stop"

    def change(config: dict[str, Any]) -> None:
        commands = config["quick_commands"] = config.get("quick_commands") or {}
        commands[NAME] = {"type": "exec", "command": command, "description": "Disarm the keep-alive loop"}
        if not wanted:
            del commands[NAME]
        if not commands:
            del config["quick_commands"]

    commands = read_config(home.config_path).get("quick_commands", {})
    is_free = isinstance(commands, dict) and commands.get(NAME) is None
    return bool(_ours(home) or (wanted and is_free)) and edit_config(home.config_path, change)


def is_stale(home: Home) -> bool:
    """A cloned profile inherits the command, which then stops the first profile's loop."""
    command = _ours(home)
    return bool(command) and f" {_joined(['--home', str(home.path)])} " not in f"{command} "


def _ours(home: Home) -> str:
    command = str(read_config(home.config_path).get(f"quick_commands.{NAME}.command", ""))
    return command if re.search(r" hmem(\.cli)? loop stop --home ", command) else ""


def _joined(words: list[str]) -> str:
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)
