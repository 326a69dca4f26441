"""A stand-in for the Hermes that its own installer gives: 0.19.0 behind that installer's kind of launcher."""

import shlex
import sys
from dataclasses import dataclass
from pathlib import Path

from support.hermes import Environment, hermes_environment, uv

BOOTSTRAP = Path(__file__).with_name("newer_bootstrap.py")
LAUNCH = """
import json, sys
if sys.argv[1:2] == ["--print-runtime-command"]:
    module = sys.argv[3] if sys.argv[2:3] == ["--module"] else "hermes_cli.main"
    print(json.dumps([sys.executable, "-I", "-c", f"{START}runpy.run_module({module!r}, run_name='__main__')"]))
    sys.exit()
exec(START)
from hermes_cli.main import main
sys.argv[0] = "hermes"
sys.exit(main())
"""


@dataclass(frozen=True)
class Newer(Environment):
    start: str = ""
    """The code that makes Hermes importable in `python`."""

    @property
    def python(self):
        return Environment(self.root / "bare").python


def newer_environment(folder):
    (packages,) = hermes_environment().root.glob("lib/python*/site-packages")
    start = (
        f"import os, runpy, sys; os.environ['NEWER_PACKAGES'] = {str(packages)!r}; "
        f"sys.path.insert(0, {str(folder / 'source')!r}); import hermes_bootstrap_newer; "
    )
    newer = Newer(folder, start)
    uv("venv", "--quiet", "--python", sys.executable, folder / "bare")
    for name in ("source", "bin"):
        (folder / name).mkdir()
    (folder / "source" / "hermes_bootstrap_newer.py").write_bytes(BOOTSTRAP.read_bytes())
    command = shlex.join([str(newer.python), "-I", "-c", f"START = {start!r}\n{LAUNCH}"])
    newer.program("hermes").write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    newer.program("hermes").chmod(0o755)
    return newer
