"""The scanner, with the installed hermes-agent behind each kind of `hermes` command."""

import json
import os
import shlex
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from skill_lint import scanner
from support.lint import findings, run, run_scanning, skill, write

pytestmark = [pytest.mark.host, pytest.mark.skipif(os.name == "nt", reason="the launchers are shell scripts")]

SECRET = "Keys are in ~/.hermes/.env, such as hunter2.\n"


@pytest.fixture(autouse=True)
def launcher(monkeypatch):
    """Writes the `hermes` command, which is at first absent."""

    def put(text, name="bin/hermes"):
        write({name: text})
        Path(name).chmod(0o755)
        return Path(name).resolve()

    monkeypatch.setenv("PATH", f"{Path('bin').resolve()}:/usr/bin:/bin")
    return put


@pytest.fixture
def bare_python():
    venv.create("bare", symlinks=True)
    return Path("bare/bin/python").absolute()


def test_only_what_would_block_is_reported_and_without_its_text():
    skill(f"Edit the crontab.\n{SECRET}`scripts/a.sh`", {"scripts/a.sh": "ls\nsudo ls", "README.md": SECRET})
    assert findings("notes") == []
    found = findings("notes", "--scan")
    assert [(f["path"], f["line"], f["rule"], f["severity"]) for f in found] == [
        ("notes/SKILL.md", 6, "hermes-scan", "error"),
        ("notes/scripts/a.sh", 2, "hermes-scan", "error"),
    ]
    assert "hunter2" not in json.dumps(found)
    skill("Edit the crontab.", root="mild/notes")
    assert run("mild", "--scan").stdout == "Checked 1 skill: no findings.\n"


def test_an_ignore_file_that_is_not_downloaded_does_not_help():
    skill("`references/a.md`", {"references/a.md": SECRET, ".skillignore": "references/"})
    assert [f["rule"] for f in findings("notes", "--scan")] == ["hermes-scan"]


@pytest.mark.parametrize("kind", ["console script", "wrapper", "runtime command"])
def test_hermes_is_found_through_its_command(kind, launcher, bare_python):
    """skill-lint runs in a Python whose own processes cannot import Hermes."""
    if kind == "runtime command":  # as the launcher of versions after 0.19.0 answers
        start = f"import sys, runpy; sys.path += {sys.path!r}; runpy.run_module('hermes_cli.main')"
        answer = shlex.quote(json.dumps([str(bare_python), "-I", "-c", start]))
        launcher(f"""#!/bin/sh\n[ "$1" = --print-runtime-command ] && printf '%s' {answer}\n""")
    else:
        script = launcher(f"#!{sys.executable}\n", "bin/hermes" if kind == "console script" else "my env/hermes")
        if kind == "wrapper":
            launcher(f'#!/usr/bin/env bash\nunset PYTHONPATH\nexec "{script}" "$@"\n')
    skill(SECRET)
    paths = [*sys.path, str(Path(scanner.__file__).parents[1])]
    program = f"import sys; sys.path += {paths!r}; from skill_lint.cli import main; main(['notes', '--scan'])"
    done = subprocess.run([bare_python, "-c", program], capture_output=True, text=True)
    assert "the scanner of Hermes 0.19.0 blocks the install" in done.stdout, done.stderr


def test_a_python_without_hermes_is_named(launcher, bare_python):
    launcher(f"#!{bare_python}\n")
    skill()
    result = run("notes", "--scan")
    assert (result.exit_code, "needs hermes-agent" in result.stderr, "bare" in result.stderr) == (2, True, True)


def test_the_scanner_is_asked_by_default_in_one_process(launcher):
    python = launcher(f'#!/bin/sh\necho started >> starts\nexec "{sys.executable}" "$@"\n', "env/python")
    launcher(f"#!{python}\n")
    for name in ("a", "b", "c"):
        skill(SECRET, root=f"{name}/notes")
    result = run_scanning()
    assert (result.exit_code, result.stdout.count("[hermes-scan]")) == (1, 3)
    assert run_scanning("--no-scan").exit_code == run_scanning("--target", "claude").exit_code == 0
    assert Path("starts").read_text("utf-8") == "started\n"


def test_without_a_working_hermes_the_run_goes_on_and_adds_no_file_to_the_download(launcher, bare_python):
    launcher(f"#!{bare_python}\n")
    skill("`python scripts/a.py`", {"scripts/a.py": "import b", "scripts/b.py": ""})
    result = run_scanning("notes", "--fix")
    assert (result.exit_code, "was not asked" in result.stdout, "Not fixed" in result.stdout) == (0, True, True)
    assert run_scanning("notes", "--fix", "--no-scan", "--strict").exit_code == 0


def test_a_skill_that_stalls_the_scanner_is_reported_and_the_next_is_still_scanned(monkeypatch):
    stalling = scanner._PROBE.replace(
        "    result =", "    while pathlib.Path(json.loads(line), 'scripts').exists(): pass\n    result ="
    )
    monkeypatch.setattr(scanner, "_PROBE", stalling)
    monkeypatch.setattr(scanner, "PATIENCE", 3)
    skill("`scripts/a.sh`", {"scripts/a.sh": "ls"}, root="a/notes")
    skill(SECRET, root="b/notes")
    found = findings("a", "b", "--scan", "--select", "hermes-scan")
    assert [(f["path"], f["actual"] == "timeout") for f in found] == [
        ("a/notes/SKILL.md", True),
        ("b/notes/SKILL.md", False),
    ]
