"""The package as users get it: built, then installed away from the checkout and from Hermes."""

import sys
import zipfile

import pytest

from support.hermes import Environment, run, uv
from support.pack import differing

pytestmark = pytest.mark.host


def from_wheel(clone, folder):
    uv("build", "--quiet", "--python", sys.executable, "--out-dir", folder / "dist", clone)
    environment = Environment(folder / "venv")
    uv("venv", "--quiet", "--python", sys.executable, environment.root)
    uv("pip", "install", "--quiet", "--python", environment.python, *(folder / "dist").glob("*.whl"))
    with zipfile.ZipFile(*(folder / "dist").glob("*.whl")) as wheel:
        assert {"hmem/py.typed", "skill_lint/py.typed"} <= set(wheel.namelist())
    return environment


def from_git_url(clone, folder):
    environment = Environment(folder)
    places = {"UV_TOOL_DIR": str(folder / "tools"), "UV_TOOL_BIN_DIR": str(environment.bin)}
    uv("tool", "install", "--quiet", "--python", sys.executable, f"git+{clone.as_uri()}", **places)
    return environment


@pytest.mark.parametrize("install", [from_wheel, from_git_url])
def test_the_installed_commands_work(install, clone, home, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    environment = install(clone, tmp_path)
    hmem = environment.program("hmem")

    demo = run(hmem, "demo", "--json", check=True).json
    assert demo["after"]["memory"]["chars"] < demo["before"]["memory"]["chars"]
    assert [path.name for path in home.rglob("*")] == ["memories"]

    run(hmem, "install", check=True)
    assert differing(home / "skills") == []
    run(environment.program("skill-lint"), "--strict", home / "skills", check=True)
    run(hmem, "uninstall", check=True)
    assert list((home / "skills").iterdir()) == []
