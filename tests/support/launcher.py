"""Hermes as its own installer lays it out: a launcher, and a Python that has no packages until the launcher adds them.

The package of 0.22 lacks that launcher, so it is imitated in front of the real one's packages.
"""

import shlex
import sys
from dataclasses import dataclass

from support.hermes import NEWEST, Environment, hermes_environment, uv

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
class Launched(Environment):
    @property
    def python(self):
        return Environment(self.root / "bare").python


def launched_environment(folder):
    (packages,) = hermes_environment(NEWEST).root.glob("lib/python*/site-packages")
    start = f"import runpy, site; site.addsitedir({str(packages)!r}); "
    launched = Launched(folder)
    uv("venv", "--quiet", "--python", sys.executable, folder / "bare")
    launched.bin.mkdir()
    command = shlex.join([str(launched.python), "-I", "-c", f"START = {start!r}\n{LAUNCH}"])
    launched.program("hermes").write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    launched.program("hermes").chmod(0o755)
    return launched
