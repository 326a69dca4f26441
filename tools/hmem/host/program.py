"""The installed Hermes, which usually lives in another environment than ours."""

import importlib.util
import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .home import Home

LAUNCHED = re.compile(r"""(?:^#!\s*|exec'*\s+)(?:"([^"\n]+)"|'([^'\n]+)'|(/\S+))""", re.MULTILINE)
EMBEDDED = re.compile(rb'(?:[A-Za-z]:|\\\\)[^\0\r\n"<>|:*?]{0,260}\\python\.exe')
"""The interpreter's path inside a Windows launcher, which pipx and uv copy away from its environment."""
FILTER = """
try:
    from tools.threat_patterns import scan_for_threats
    answer = [", ".join(scan_for_threats(entry, scope="strict")) or None for entry in question]
except ImportError:
    from tools.memory_tool import _scan_memory_content
    answer = [_scan_memory_content(entry) for entry in question]
"""


def interpreter(home: Home) -> Path | None:
    """The Python that runs the `hermes` command."""
    if (command := shutil.which("hermes")) and (found := _behind(Path(command))):
        return found
    for python in ("bin/python", "Scripts/python.exe"):
        if (installed := home.root / "hermes-agent" / "venv" / python).is_file():
            return installed
    return Path(sys.executable) if importlib.util.find_spec("hermes_constants") else None


def _behind(launcher: Path, hops: int = 3) -> Path | None:
    """Follow a console script, or the shell wrapper that Hermes's installer puts in front of one."""
    launcher = launcher.resolve()
    try:
        with launcher.open("rb") as file:
            head = file.read(4096).decode("utf-8", "replace")
    except OSError:
        return None
    for match in LAUNCHED.finditer(head):
        named = Path(os.path.expandvars(match[1] or match[2] or match[3]))
        if named.name.startswith("python") and named.is_file():
            return named
        if named.stem == "hermes" and hops and (found := _behind(named, hops - 1)):
            return found
    embedded = EMBEDDED.findall(launcher.read_bytes()) if launcher.suffix.lower() == ".exe" else []
    candidates = [Path(path.decode("utf-8", "replace")) for path in embedded]
    candidates += [launcher.with_name(name) for name in ("python", "python.exe")]
    return next((python for python in candidates if python.is_file()), None)


def ask(home: Home, code: str, question: object = None, timeout: float = 60) -> Any:
    """Run `code` in Hermes's Python, where it turns `question` into `answer`. None if Hermes cannot say."""
    if (python := interpreter(home)) is None:
        return None
    script = f"import json, sys\nquestion = json.load(sys.stdin)\n{code}\nprint()\nprint(json.dumps(answer))"
    try:
        done = subprocess.run(
            [python, "-P", "-c", script],
            input=json.dumps(question).encode(),
            env=os.environ | {"HERMES_HOME": str(home.path)},
            capture_output=True,
            timeout=timeout,
            check=True,
        )
        return json.loads(done.stdout.splitlines()[-1])
    except (OSError, subprocess.SubprocessError, ValueError, IndexError):
        return None


def blocked(home: Home, entries: Sequence[str]) -> list[str | None] | None:
    """For each entry, why Hermes's own filter keeps it from the prompt, or None. None if there is no Hermes."""
    verdicts: list[str | None] | None = ask(home, FILTER, list(entries)) if entries else []
    return verdicts
