"""Scratch homes, and the command run in process."""

import contextlib
import json
import shutil
from dataclasses import dataclass
from pathlib import Path

from click.testing import CliRunner

from hmem.hermes.home import find_home
from hmem.store import workspaces
from hmem.store.scope import OWNER

REPO = Path(__file__).resolve().parents[2]
DATA = REPO / "tests" / "data"
CASES = sorted(path.name for path in (DATA / "homes").iterdir())
SEPARATOR = "\n§\n"
QUIET = {
    "DISABLE_TELEMETRY": "1",
    "DO_NOT_TRACK": "1",
    "ANONYMIZED_TELEMETRY": "False",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "ORT_DISABLE_TELEMETRY": "1",
    "HERMES_DISABLE_LAZY_INSTALLS": "1",
    "NO_UPDATE_NOTIFIER": "1",
    "PIP_DISABLE_PIP_VERSION_CHECK": "1",
}


@dataclass
class Run:
    code: int
    stdout: str
    stderr: str

    @property
    def json(self):
        return json.loads(self.stdout)

    @property
    def output(self):
        return self.stdout + self.stderr


def run_hmem(*arguments, stdin=None):
    from hmem.cli.main import main

    result = CliRunner().invoke(main, [str(argument) for argument in arguments], input=stdin, catch_exceptions=False)
    return Run(result.exit_code, result.stdout, result.stderr)


def copy_case(name, home):
    source = DATA / "homes" / name
    shutil.copytree(source, home, dirs_exist_ok=True, ignore=shutil.ignore_patterns("expected.json"))
    return json.loads((source / "expected.json").read_text("utf-8"))


def write_entries(home, *entries, file="MEMORY.md"):
    (home / "memories" / file).write_bytes(SEPARATOR.join(entries).encode())


def read_entries(home, file="MEMORY.md"):
    return (home / "memories" / file).read_text("utf-8").split(SEPARATOR)


def files_under(folder):
    """Every file's bytes, less what is disposable: locks and the index."""
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and path.suffix != ".lock" and not path.name.startswith("index.db")
    }


def holders(folder, value):
    """The names of all files that contain the value."""
    names = []
    for path in folder.rglob("*"):
        # SQLite removes its side files when the provider's own thread closes the search index.
        with contextlib.suppress(FileNotFoundError):
            if path.is_file() and value.encode() in path.read_bytes():
                names.append(path.name)
    return sorted(names)


def workspace_of(folder):
    return workspaces.viewer(find_home(), OWNER, folder).workspace
