"""Ask the security scanner of the installed Hermes, which usually lives in another environment than ours."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from .source import DRAFTS

_PROBE = """
import json, pathlib, sys, hermes_cli
from tools.skills_guard import scan_skill, should_allow_install
print("answer:", json.dumps(hermes_cli.__version__), flush=True)
for line in sys.stdin:
    result = scan_skill(pathlib.Path(json.loads(line)), "community")
    hits = [[f.file, f.line, f.pattern_id, f.severity, f.description] for f in result.findings]
    print("answer:", json.dumps([] if should_allow_install(result)[0] else hits), flush=True)
"""
PATIENCE = 60
"""Seconds for one skill. Hermes's patterns can take far longer over one very long line."""
_PROGRAM = re.compile(r"""(?:#! *|exec'* +)(?:"([^"\n]+)"|'([^'\n]+)'|(/\S+))""")


class Hit(NamedTuple):
    file: str
    line: int
    pattern: str
    severity: str
    text: str


class Scanner:
    """One process of Hermes's Python, which answers for every skill. Raises OSError if there is none."""

    def __init__(self) -> None:
        self._command = _command()
        self._start()

    def _start(self) -> None:
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(self._command, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT)
        self.version: str = self._answer()

    def blocking(self, root: str, names: Iterable[str]) -> list[Hit]:
        """The reasons to refuse a community skill of these files. Hermes scans its download, not the repository."""
        drafts = DRAFTS.get() or {}
        with tempfile.TemporaryDirectory() as download:
            for name in names:
                source, copy = str(Path(root, name)), Path(download, name)
                copy.parent.mkdir(parents=True, exist_ok=True)
                if source in drafts:
                    copy.write_bytes(drafts[source][1])
                elif os.path.isfile(source) and os.access(source, os.R_OK):
                    shutil.copyfile(source, copy)
            assert self._process.stdin
            self._process.stdin.write(json.dumps(download).encode() + b"\n")
            self._process.stdin.flush()
            began, deadline = time.monotonic(), threading.Timer(PATIENCE, self._process.kill)
            deadline.start()
            try:
                hits = [Hit(*hit) for hit in self._answer()]
            except OSError:
                if time.monotonic() - began < PATIENCE:
                    raise
                self._start()
                hits = [Hit("SKILL.md", 1, "timeout", "high", f"it ran for {PATIENCE} seconds; split very long lines")]
            finally:
                deadline.cancel()
        return [hit for hit in hits if hit.severity in ("high", "critical")] or hits

    def close(self) -> None:
        if self._process.returncode is None:
            self._process.communicate()

    def _answer(self) -> Any:
        line = b""
        for line in self._process.stdout or ():
            if line.startswith(b"answer:"):
                return json.loads(line.removeprefix(b"answer:"))
        self.close()
        cause = line.decode(errors="replace").strip()
        raise OSError(f"the scanner needs hermes-agent, and failed in {self._command[0]}: {cause}")


def _command() -> list[str]:
    """Follow the `hermes` command through its shell wrappers to its Python. Without the command, try our own."""
    if not (shutil.which("hermes") or find_spec("hermes_cli")):
        raise OSError("there is no `hermes` on PATH")
    program = Path(shutil.which("hermes") or sys.executable)
    seen = set()
    while program != Path(sys.executable) and not program.name.startswith("python"):
        seen.add(program := program.resolve())
        head = program.read_bytes()[:8192].decode(errors="replace")
        if "--print-runtime-command" in head:  # after 0.19.0 the Python is bare, and this says how to prepare it
            with suppress(ValueError):
                said = subprocess.run([program, "--print-runtime-command"], input=b"", capture_output=True).stdout
                *python, start = json.loads(said.strip().rpartition(b"\n")[2])
                return [*python, start.partition("runpy.run_module")[0] + f"exec({_PROBE!r})"]
        named = [Path(os.path.expandvars("".join(found))) for found in _PROGRAM.findall(head)]
        near = filter(Path.is_file, (*named, program.with_name("python"), program.with_name("python.exe")))
        fresh = (path for path in near if path.name.startswith(("python", "hermes")) and path.resolve() not in seen)
        program = next(fresh, Path(sys.executable))
    return [str(program), "-P", "-c", _PROBE]
