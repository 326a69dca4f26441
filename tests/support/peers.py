"""Other memory tools, each run for real in an environment of its own."""

import json
import os
import shutil
import sys

import pytest
from uv import find_uv_bin

from support.hermes import INSTALLER_ENV, Environment, built_once, run, uv
from support.homes import QUIET, REPO
from support.model import ScriptedModel


def newer_python():
    """Python 3.12 or 3.13: this one, one that uv can find, or one of pyenv's."""
    if sys.version_info >= (3, 12):
        return sys.executable
    searches = [[find_uv_bin(), "python", "find", "--no-project", "--no-python-downloads", ">=3.12,<3.14"]]
    if pyenv := shutil.which("pyenv"):
        searches += [[pyenv, "whence", "--path", f"python3.{minor}"] for minor in (12, 13)]
    for search in searches:
        if (found := run(*search, env=INSTALLER_ENV)).code == 0 and found.stdout.strip():
            return found.stdout.splitlines()[0]
    return pytest.skip("Basic Memory needs Python 3.12 or later, and none was found")


def basic_memory_environment(requirement="basic-memory==0.24.1"):
    python = newer_python()

    def build(folder):
        uv("venv", "--quiet", "--python", python, folder)
        uv("pip", "install", "--quiet", "--python", Environment(folder).python, requirement)

    return Environment(built_once("basic-memory", (requirement, python, str(REPO)), build))


def run_tool(environment, source, user, *arguments, **variables):
    """Run a script with `user` as its HOME and no way out but loopback. Returns what it leaves in result.json."""
    with ScriptedModel() as refusing:
        proxies = dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"), refusing.origin) | {"NO_PROXY": "127.0.0.1"}
        system = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT", "TEMP") if name in os.environ}
        own = {"HOME": str(user), "USERPROFILE": str(user), "PYTHONUTF8": "1"}
        run(
            environment.python,
            "-c",
            source,
            *arguments,
            env=system | QUIET | proxies | own | variables,
            cwd=user,
            check=True,
        )
    return json.loads((user / "result.json").read_text("utf-8"))
