"""/loop-start and /loop-stop, as quick commands in Hermes's config."""

import re
import shlex
import subprocess
import sys
from typing import Any

from ..hermes import program
from ..hermes.config import edit_config, read_config
from ..hermes.home import Home

START, STOP = "loop-start", "loop-stop"
_THROUGH_THE_SKILL = {"type": "alias", "target": "/task-memory Arm the keep-alive loop."}


def put(home: Home, *, wanted: bool) -> bool:
    """Add, renew or remove them; a command of the user's own stays. True if the config changed."""
    # Stopping needs no model, which may be the very thing that is failing.
    # The second half serves where the home is seen under another path.
    stop = _joined([*program.own_command(home), "loop", "stop", "--home", str(home.path)]) + " || hmem loop stop"
    ours = {
        START: _THROUGH_THE_SKILL,
        STOP: {"type": "exec", "command": stop, "description": "Disarm the keep-alive loop"},
    }
    present = read_config(home.config_path).get("quick_commands", {})
    if not isinstance(present, dict):
        return False
    is_ours = {START: present.get(START) == _THROUGH_THE_SKILL, STOP: bool(_our_stop(home))}
    names = [name for name in ours if is_ours[name] or (wanted and present.get(name) is None)]

    def change(config: dict[str, Any]) -> None:
        commands = config["quick_commands"] = config.get("quick_commands") or {}
        for name in names:
            if wanted:
                commands[name] = ours[name]
            else:
                del commands[name]
        if not commands:
            del config["quick_commands"]

    return bool(names) and edit_config(home.config_path, change)


def is_stale(home: Home) -> bool:
    """A cloned profile inherits the command, which then stops the first profile's loop."""
    command = _our_stop(home)
    return bool(command) and f" {_joined(['--home', str(home.path)])} " not in f"{command} "


def _our_stop(home: Home) -> str:
    command = str(read_config(home.config_path).get(f"quick_commands.{STOP}.command", ""))
    return command if re.search(r" hmem(\.cli)? loop stop --home ", command) else ""


def _joined(words: list[str]) -> str:
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)
