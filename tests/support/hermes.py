"""The real Hermes, in an environment of its own, as users have it: `hmem` cannot be imported there."""

import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

import certifi
import pytest
import yaml
from filelock import FileLock
from uv import find_uv_bin

from support.homes import QUIET, REPO, Run
from support.model import NAME

HERMES_VERSION = os.environ.get("TEST_HERMES_VERSION", "0.19.0")
NEWEST = "0.22"
every_release = pytest.mark.parametrize("hermes_release", [HERMES_VERSION, NEWEST])
"""Runs a test once on each release: the `hermes` fixture, and whatever is built on it, is that release."""
newest_release = pytest.mark.parametrize("hermes_release", [NEWEST])
CACHE = REPO / ".cache"
SCRIPTS = "Scripts" if os.name == "nt" else "bin"
# Taken before any test swaps HOME, so that installers keep the developer's index and certificate settings.
INSTALLER_ENV = {"UV_CACHE_DIR": str(CACHE / "uv"), **os.environ, **QUIET}
_REAL_HOME = Path.home()
# Hermes would pick up the developer's own accounts from these.
_NOT_PASSED_ON = ("_KEY", "_TOKEN", "_SECRET", "_PASSWORD", "_BASE_URL", "_PROXY", "PYTHONPATH", "VIRTUAL_ENV")


def require_git():
    if not shutil.which("git"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("git is not installed")


def run(*command, env=None, cwd=None, stdin="", timeout=300, check=False):
    words = [str(word) for word in command]
    if words[0] == "git":
        require_git()
    done = subprocess.run(
        words, env=env, cwd=cwd, input=stdin, capture_output=True, encoding="utf-8", errors="replace", timeout=timeout
    )
    result = Run(done.returncode, done.stdout, done.stderr)
    assert not (check and result.code), f"{words[:2]} exited with {result.code}:\n{result.output}"
    return result


def uv(*arguments, **variables):
    return run(find_uv_bin(), *arguments, env=INSTALLER_ENV | variables, timeout=900, check=True)


def built_once(name, key, build):
    """A folder under .cache that `build(folder)` fills once for this key, however many workers ask."""
    folder = CACHE / "tools" / f"{name}-{hashlib.sha256(repr(key).encode()).hexdigest()[:10]}"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not (folder / ".complete").exists():
            shutil.rmtree(folder, ignore_errors=True)
            build(folder)
            (folder / ".complete").touch()
    return folder


@dataclass(frozen=True)
class Environment:
    root: Path

    @property
    def bin(self):
        return self.root / SCRIPTS

    @property
    def python(self):
        return self.program("python")

    def program(self, name):
        return self.bin / (f"{name}.exe" if os.name == "nt" else name)


def tool_environment(name, *requirements):
    """A virtual environment that holds only these requirements. It is shared: never install into it."""

    def build(folder):
        uv("venv", "--quiet", "--python", sys.executable, folder)
        uv("pip", "install", "--quiet", "--python", Environment(folder).python, *requirements)

    # An environment holds absolute paths, so a moved checkout needs a new one.
    return Environment(built_once(name, (requirements, sys.version, sys.base_prefix, str(REPO)), build))


def hermes_environment(release=HERMES_VERSION):
    return _newest_environment() if release == NEWEST else tool_environment("hermes", f"hermes-agent=={release}")


def _newest_environment():
    """It comes from a third party, so its file is checked against a hash and no package may run a build."""
    pins = Path(__file__).with_name(f"hermes-{NEWEST}")
    package, dependencies = pins / "package.txt", pins / "dependencies.txt"

    def build(folder):
        uv("venv", "--quiet", "--python", sys.executable, folder)
        install = ("pip", "install", "--quiet", "--python", Environment(folder).python, "--only-binary", ":all:")
        uv(*install, "--no-deps", "--require-hashes", "-r", package)
        uv(*install, "-r", dependencies)

    key = (package.read_bytes(), dependencies.read_bytes(), sys.version, sys.base_prefix, str(REPO))
    return Environment(built_once(pins.name, key, build))


def _shell_init():
    """The agent's terminal is a login shell, which resets PATH; this file gives it back."""

    def build(folder):
        folder.mkdir()
        (folder / "init.sh").write_text('export PATH="$TEST_AGENT_PATH"\n')

    return built_once("shell", (), build) / "init.sh"


def one_certificate():
    """Hermes loads the trusted certificates some twenty times a conversation, and none is used here."""

    def build(folder):
        folder.mkdir()
        first = Path(certifi.where()).read_bytes().partition(b"-----END CERTIFICATE-----")[:2]
        (folder / "one.pem").write_bytes(b"".join(first))

    return str(built_once("certificate", (), build) / "one.pem")


def _merged(base, changes):
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    return base | {key: _merged(base.get(key), value) for key, value in changes.items()}


class Hermes:
    """Hermes on one home, talking to one scripted model, which as its proxy also refuses all outside traffic.

    `variables` is added to the environment of each run. `hmem` is not on the agent's PATH until `expose_hmem()`.
    """

    def __init__(self, home, model, environment=None):
        self.home = home
        self.model = model
        self.environment = environment or hermes_environment()
        self.variables = {}
        others = [folder for folder in os.get_exec_path() if not shutil.which("hmem", path=folder)]
        self.path = [str(self.environment.bin), *others]
        self.configure()

    def configure(self, **sections):
        """Merge sections into config.yaml, as in `configure(memory={"nudge_interval": 2})`."""
        file = self.home / "config.yaml"
        model = {"provider": "custom", "default": NAME, "api_key": "unused", "context_length": 128000}
        offline = {
            "model": model,
            "model_catalog": {"enabled": False},
            "updates": {"check": False},
            "security": {"tirith_enabled": False, "allow_lazy_installs": False},
            "curator": {"enabled": False},
            "auxiliary": {"title_generation": {"enabled": False}},
            "terminal": {"shell_init_files": [str(_shell_init())]},
            # Nobody is there to answer, and the default wait is a minute.
            "approvals": {"timeout": 1},
        }
        current = (yaml.safe_load(file.read_bytes()) if file.exists() else None) or {}
        current = _merged(_merged(offline, current), {"model": {"base_url": self.model.url}})
        wanted = _merged(current, sections)
        if not file.exists() or wanted != yaml.safe_load(file.read_bytes()):
            file.write_text(yaml.safe_dump(wanted), "utf-8")

    def expose_hmem(self):
        """Put this checkout's commands on the agent's PATH, behind Hermes's own."""
        self.path.insert(1, str(Path(sys.executable).parent))

    def show_to_hmem(self, monkeypatch):
        """Make this the Hermes that the `hmem` fixture finds and asks."""
        for name, value in self.env.items():
            monkeypatch.setenv(name, value)

    @property
    def env(self):
        inherited = {name: value for name, value in os.environ.items() if not name.upper().endswith(_NOT_PASSED_ON)}
        proxies = dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"), self.model.origin)
        proxies["NO_PROXY"] = "127.0.0.1,localhost"
        proxies |= {name.lower(): value for name, value in proxies.items()}
        own = {"HERMES_HOME": str(self.home), "AWS_EC2_METADATA_DISABLED": "true", "SSL_CERT_FILE": one_certificate()}
        own |= dict.fromkeys(("PATH", "TEST_AGENT_PATH"), os.pathsep.join(self.path))
        if Path.home() == _REAL_HOME:  # A fixture wider than one test runs before HOME is swapped.
            own |= dict.fromkeys(("HOME", "USERPROFILE"), str(self.home.parent))
        return inherited | QUIET | proxies | own | {"PYTHONUTF8": "1", "COLUMNS": "200"} | self.variables

    def run(self, *arguments, **options):
        """`hermes ARGUMENTS`. Many of its failures exit 0, so assert on files."""
        return self._start(self.environment.program("hermes"), *arguments, **options)

    def chat(self, message, script, *flags, toolsets="memory,skills,terminal,file", **options):
        """One turn in a new process (pass "-c" to resume). Returns the requests that the model received."""
        self.model.play(script)
        result = self.run("chat", "-Q", "-t", toolsets, *flags, "-q", message, **options)
        # Now and then Hermes 0.22 crashes as Python shuts down, even with no plugin. By then it has printed the id.
        has_finished = result.code == -signal.SIGSEGV and "session_id:" in result.output
        assert result.code == 0 or has_finished, f"Hermes exited with {result.code}:\n{result.output}"
        assert self.model.requests, f"Hermes never called the model:\n{result.output}"
        return self.model.requests

    def python(self, source, *arguments, **options):
        """Run a snippet, or the script at a `Path`, in Hermes's interpreter; it must succeed."""
        # With -P, the script's neighbours cannot shadow Hermes's modules.
        code = ("-P", source) if isinstance(source, Path) else ("-c", textwrap.dedent(source))
        return self._start(self.environment.python, *code, *arguments, check=True, **options)

    def evaluate(self, source, *arguments, **options):
        """Run a snippet that sets `result`, and return that value by way of JSON."""
        marker = "\nresult as JSON: "
        report = f"\nimport json, sys\nsys.__stdout__.write({marker!r} + json.dumps(result, default=str))"
        printed = self.python(textwrap.dedent(source) + report, *arguments, **options).stdout
        return json.JSONDecoder().raw_decode(printed.rpartition(marker)[2])[0]

    def _start(self, *command, **options):
        # A test may have replaced config.yaml since, as `case` does.
        self.configure()
        result = run(*command, env=self.env, **options)
        self.model.raise_script_error()
        return result
