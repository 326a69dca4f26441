"""The installed Hermes, which usually lives in another environment than ours."""

import contextlib
import functools
import importlib.util
import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from . import inside, sighting
from .home import Home

LAUNCHED = re.compile(r"""(?:^#!\s*|exec'*\s+|^(?="))(?:"([^"\n]+)"|'([^'\n]+)'|(/\S+))""", re.MULTILINE)
EMBEDDED = re.compile(rb'(?:[A-Za-z]:|\\\\)[^\0\r\n"<>|:*?]{0,260}\\python\.exe')
"""The interpreter's path inside a Windows launcher, which pipx and uv copy away from its environment."""
BARE = 97
"""The exit code of a Python that does not find Hermes."""
_IS_PLUGIN = not __name__.startswith("hmem.")
_FAILURES = (OSError, subprocess.SubprocessError, ValueError, IndexError, TypeError)


def own_command(home: Home) -> list[str]:
    """The words that start this hmem from any shell. As a plugin it has no environment but Hermes's."""
    if __name__.startswith("hmem."):
        return [sys.executable, "-P", "-m", "hmem.cli"]
    beside = shutil.which("hermes", path=Path(sys.executable).parent)
    # Naming the profile keeps Hermes from turning to whichever one is active by then.
    return [str(beside or _launcher(home) or "hermes"), "--profile", home.profile, "hmem"]


def interpreter(home: Home) -> Path | None:
    """The Python that runs the `hermes` command."""
    if (launcher := _launcher(home)) and (found := _behind(launcher)):
        return found
    for python in ("bin/python", "Scripts/python.exe"):
        if (installed := home.root / "hermes-agent" / "venv" / python).is_file():
            return installed
    return Path(sys.executable) if importlib.util.find_spec("hermes_constants") else None


def _launcher(home: Home) -> Path | None:
    found = shutil.which("hermes") or shutil.which("hermes", path=home.root / "hermes-agent" / ".hermes" / "bin")
    return Path(found) if found else None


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


def ask(home: Home, function: Callable[[Any], object], question: object = None) -> Any:
    """Call a function of `inside` in Hermes's Python. None if Hermes cannot say."""
    code = f"import runpy\nanswer = runpy.run_path({inside.__file__!a})[{function.__name__!r}](question)"
    with contextlib.suppress(*_FAILURES):
        for command in _commands(home):
            if (done := _run(home, command, code, question)).returncode != BARE:
                return None if done.returncode else json.loads(done.stdout.splitlines()[-1])
    return None


def _commands(home: Home) -> Iterator[list[str]]:
    """The ways to start Hermes's Python. Each ends in code that runs before ours."""
    if python := interpreter(home):
        yield [str(python), "-P", "-c", ""]
    if (launcher := _launcher(home)) and (python or not _behind(launcher)):
        yield _runtime_command(launcher)


@functools.cache
def _runtime_command(launcher: Path) -> list[str]:
    """A newer launcher names a bare Python, and prints the code that finds Hermes's packages and runs a module."""
    asked = [str(launcher), "--print-runtime-command", "--module", "__future__"]
    done = subprocess.run(asked, stdin=subprocess.DEVNULL, capture_output=True, timeout=60, check=True)
    words: list[str] = json.loads(done.stdout.splitlines()[-1])
    code = words.index("-c") + 1
    return [*words[:code], words[code].partition("runpy.run_module(")[0]]


def _run(home: Home, command: list[str], code: str, question: object = None) -> subprocess.CompletedProcess[bytes]:
    script = (
        f"{command[-1]}\nimport importlib.util, json, sys\n"
        f"importlib.util.find_spec('hermes_constants') or sys.exit({BARE})\n"
        f"question = json.load(sys.stdin)\n{code}\nprint()\nprint(json.dumps(answer))"
    )
    return subprocess.run(
        [*command[:-1], script],
        input=json.dumps(question).encode(),
        env=os.environ | {"HERMES_HOME": str(home.path), sighting.ASKING: "1"},
        capture_output=True,
        timeout=60,
        check=False,
    )


def blocked(home: Home, entries: Sequence[str], context: Sequence[str] = ()) -> list[str | None] | None:
    """For each entry, then each context file's text, why Hermes's filter keeps it from the prompt, or None.

    None if there is no Hermes.
    """
    question = [list(entries), list(context)]
    if not any(question):
        return []
    if _IS_PLUGIN:
        return inside.filter_both(question)
    verdicts: list[str | None] | None = ask(home, inside.filter_both, question)
    return verdicts
