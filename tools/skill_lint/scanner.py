"""Ask the security scanner of the installed Hermes, which usually lives in another environment than ours."""

import json
import os
import re
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import Any

from .subjects import Skill

# Hermes scans its download, not the repository.
_PROBE = """
import json, os, shutil, sys, tempfile, pathlib, hermes_cli
from tools.skills_guard import scan_skill, should_allow_install
root, named, every = json.load(sys.stdin)
with tempfile.TemporaryDirectory() as download:
    for name in named if hermes_cli.__version__ == "0.19.0" else every:
        os.makedirs(pathlib.Path(download, name).parent, exist_ok=True)
        shutil.copyfile(pathlib.Path(root, name), pathlib.Path(download, name))
    result = scan_skill(pathlib.Path(download), "community")
hits = [[f.file, f.line, f.pattern_id, f.severity, f.description] for f in result.findings]
print(json.dumps([hermes_cli.__version__, [] if should_allow_install(result)[0] else hits]))
"""
_PROGRAM = re.compile(r"""(?:#! *|exec'* +)(?:"([^"\n]+)"|'([^'\n]+)'|(/\S+))""")


def blocking(skill: Skill) -> tuple[str, list[tuple[str, int, str, str, str]]]:
    """Hermes's version, and the file, line, pattern, severity and text of each reason to refuse a community skill."""
    every = [name for name in skill.files if "/." not in "/" + name]
    version, hits = _ask(_command(), json.dumps([skill.root, sorted(skill.named & skill.files.keys()), every]))
    return version, [hit for hit in hits if hit[3] in ("high", "critical")] or hits


@cache
def _command() -> list[str]:
    """Follow the `hermes` command through its shell wrappers to its Python. Without the command, try our own."""
    program = Path(shutil.which("hermes") or sys.executable)
    seen = set()
    while program != Path(sys.executable) and not program.name.startswith("python"):
        seen.add(program := program.resolve())
        head = program.read_bytes()[:8192].decode(errors="replace")
        if "--print-runtime-command" in head:  # after 0.19.0 the Python is bare, and this says how to prepare it
            *python, start = _ask([str(program), "--print-runtime-command"])
            return [*python, start.partition("runpy.run_module")[0] + f"exec({_PROBE!r})"]
        named = [Path(os.path.expandvars("".join(found))) for found in _PROGRAM.findall(head)]
        near = filter(Path.is_file, (*named, program.with_name("python"), program.with_name("python.exe")))
        fresh = (path for path in near if path.name.startswith(("python", "hermes")) and path.resolve() not in seen)
        program = next(fresh, Path(sys.executable))
    return [str(program), "-P", "-c", _PROBE]


def _ask(command: list[str], question: str = "") -> Any:
    done = subprocess.run(command, input=question, capture_output=True, text=True, errors="replace")
    try:
        return json.loads(done.stdout.splitlines()[-1])
    except (IndexError, ValueError) as error:
        cause = done.stderr.strip().rpartition("\n")[2]
        raise OSError(f"--scan needs hermes-agent, with `hermes` on PATH ({command[0]}: {cause})") from error
