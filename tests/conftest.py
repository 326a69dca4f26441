"""Every test runs in a scratch HOME and HERMES_HOME, with update checks and telemetry off."""

import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import pytest
from hypothesis import settings

from support.hermes import HERMES_VERSION, Hermes, hermes_environment
from support.homes import DATA, QUIET, copy_case, run_hmem
from support.model import ScriptedModel

INHERITED = ("HERMES_", "_HERMES_", "HMEM_", "OMH_", "OBSIDIAN_", "XDG_", "TERMINAL_CWD")

# The tests start hundreds of interpreters, and each would compile its imports again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# A busy machine must fail no test, and only FAULT_SCALE asks for a fresh seed.
settings.register_profile("steady", deadline=None, derandomize="FAULT_SCALE" not in os.environ)
settings.load_profile("steady")

if sys.version_info >= (3, 14):
    from tools import daemon_pool

    # The Hermes that PyPI serves predates 3.14, and its pool uses internals that are gone there.
    daemon_pool.DaemonThreadPoolExecutor = ThreadPoolExecutor


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the tests marked host or slow")


def pytest_configure(config):
    if not (config.option.slow or config.option.markexpr):
        config.option.markexpr = "not host and not slow"


@pytest.fixture(autouse=True)
def shortcuts(request, monkeypatch):
    """Outside `host` tests, Hermes's real filter runs in this process, and no write waits for the disk."""
    if not request.node.get_closest_marker("host"):
        monkeypatch.setattr("hmem.hermes.program._IS_PLUGIN", True)
        monkeypatch.setattr(os, "fsync", lambda descriptor: None)


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """An empty Hermes home. The working directory is the scratch HOME, outside any repository."""
    user = tmp_path_factory.mktemp("user")
    hermes = user / "hermes"
    (hermes / "memories").mkdir(parents=True)
    for name in [name for name in os.environ if name.startswith(INHERITED)]:
        monkeypatch.delenv(name)
    for name, value in {"HOME": user, "USERPROFILE": user, "HERMES_HOME": hermes, **QUIET}.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.chdir(user)
    # Hermes sets variables when it is imported, such as the one that marks a gateway.
    with mock.patch.dict(os.environ):
        yield hermes


@pytest.fixture
def case(home):
    """`case("nearly-full")` fills the home from tests/data/homes and returns its expected.json."""
    return lambda name: copy_case(name, home)


@pytest.fixture
def hmem():
    """`hmem("audit", "--json")` runs the command in this process; the result has `.json`."""
    return run_hmem


@pytest.fixture
def model():
    """A scripted model on loopback; `model.play(script)` sets its replies and `model.requests` records."""
    with ScriptedModel() as scripted:
        yield scripted


@pytest.fixture
def hermes_release():
    """Which Hermes runs. `@every_release` and `@newest_release`, from support.hermes, override it."""
    return HERMES_VERSION


@pytest.fixture
def hermes(home, model, hermes_release, monkeypatch):
    """The real Hermes on this home and model: `.chat(message, script)`, `.run(...)`, `.evaluate(snippet)`."""
    hermes = Hermes(home, model, hermes_environment(hermes_release))
    if hermes_release != HERMES_VERSION:
        # Otherwise `hmem` would ask the release that is installed beside the tests.
        hermes.show_to_hmem(monkeypatch)
    return hermes


@pytest.fixture
def keep(hmem):
    """Capture and approve; returns the id."""

    def run(text, *options):
        captured = hmem("capture", "--text", text, *options, "--json")
        assert captured.code == 0, captured.output
        approved = hmem("approve", captured.json["id"], "--yes")
        assert approved.code == 0, approved.output
        return captured.json["id"]

    return run


@pytest.fixture
def omh_store(home):
    """A store that OMH 1.0.7 wrote, at its usual place."""
    return shutil.copytree(DATA / "omh-store", home.parent / ".omh")
