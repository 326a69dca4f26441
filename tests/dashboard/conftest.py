"""One real dashboard serves a module's tests. Each test's home is a profile of its own under it."""

import itertools
import os
import sys
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import pytest

from support.dashboard import dashboard
from support.hermes import HERMES_VERSION, NEWEST, Hermes, hermes_environment, run
from support.model import ScriptedModel

NUMBERS = itertools.count(1)


@dataclass
class Served:
    root: Path
    address: str


@pytest.fixture(scope="module")
def release():
    return HERMES_VERSION


@pytest.fixture(scope="module")
def served(tmp_path_factory, release):
    root = tmp_path_factory.mktemp("served") / "hermes"
    (root / "memories").mkdir(parents=True)
    own = {name: value for name, value in os.environ.items() if not name.startswith(("HERMES_", "HMEM_", "XDG_"))}
    with ScriptedModel() as model, mock.patch.dict(os.environ, own, clear=True):
        hermes = Hermes(root, model, hermes_environment(release))
        run(sys.executable, "-m", "hmem.cli", "install", "--provider", env=hermes.env, cwd=root.parent, check=True)
        with dashboard(hermes, with_pages=release != NEWEST) as address:
            yield Served(root, address)


@pytest.fixture(autouse=True)
def home(home, served, monkeypatch):
    profile = served.root / "profiles" / f"test{next(NUMBERS)}"
    (profile / "memories").mkdir(parents=True)
    (profile / "config.yaml").write_text("{}\n")
    monkeypatch.setenv("HERMES_HOME", str(profile))
    # The filter of the Hermes that is installed beside the tests answers sooner than a new process.
    monkeypatch.setattr("hmem.hermes.program._IS_PLUGIN", True)
    return profile
