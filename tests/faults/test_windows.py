"""Windows's branches, run anywhere against stand-ins for its platform name and its system calls."""

import ctypes
import json
import os
import subprocess
import sys
import types

import click
import pytest

from hmem.base import files, shell
from hmem.base.errors import Refused
from hmem.cli.main import main
from hmem.hermes import home as homes
from hmem.hermes import program
from hmem.store import folder
from hmem.store.note import slug


def test_the_default_home_is_under_local_app_data(monkeypatch, tmp_path):
    monkeypatch.setattr(homes, "sys", types.SimpleNamespace(platform="win32"))
    monkeypatch.delenv("HERMES_HOME")
    monkeypatch.setenv("LOCALAPPDATA", str(tmp_path))
    assert homes.find_home().path == tmp_path / "hermes"


@pytest.fixture
def lock_calls(monkeypatch):
    """Records each call; an exception put in `.failures` is raised by the next one."""
    fake = types.SimpleNamespace(LK_NBLCK="take", LK_UNLCK="free", calls=[], failures=[])

    def locking(descriptor, mode, count):
        if fake.failures:
            raise fake.failures.pop()
        fake.calls.append((mode, files.os.lseek(descriptor, 0, files.os.SEEK_CUR), count))

    fake.locking = locking
    monkeypatch.setitem(sys.modules, "msvcrt", fake)
    monkeypatch.setattr(files, "sys", types.SimpleNamespace(platform="win32"))
    return fake


def test_the_lock_is_on_byte_zero_like_hermes_own(lock_calls, tmp_path):
    (tmp_path / "MEMORY.md.lock").write_text("not empty")
    lock_calls.failures.append(PermissionError())
    with files.locked(tmp_path / "MEMORY.md.lock"):
        assert lock_calls.calls == [("take", 0, 1)]
    assert lock_calls.calls[1:] == [("free", 0, 1)]


def test_a_lock_that_stays_held_is_named(lock_calls, tmp_path):
    lock_calls.failures.append(PermissionError())
    with pytest.raises(Refused, match="Another process"), files.locked(tmp_path / "a.lock", patience=-1):
        pass


def test_a_write_waits_for_a_reader_to_let_go(lock_calls, monkeypatch, tmp_path):
    refusals, real = [PermissionError()], files.os.replace

    def replace(*paths):
        if refusals:
            raise refusals.pop()
        real(*paths)

    monkeypatch.setattr(files.os, "replace", replace)
    files.write_atomic(tmp_path / "MEMORY.md", b"new")
    assert ((tmp_path / "MEMORY.md").read_bytes(), refusals) == (b"new", [])


@pytest.mark.parametrize(("title", "name"), [("CON", "con-note"), ('a<b>:"c"|d?*', "a-b-c-d"), ("end. ", "end")])
def test_file_names_are_valid_there(title, name):
    assert slug(title) == name


@pytest.mark.parametrize("destination", ["plan:draft.md", "NUL.md", "aux/plan.md", "why?", "etc./plan.md"])
def test_a_note_is_not_moved_to_a_name_that_would_swallow_it(destination, hmem, monkeypatch):
    monkeypatch.setattr(folder, "sys", types.SimpleNamespace(platform="win32"))
    hmem("write", "Plan", "--text", "Dig first.")
    refused = hmem("move", "Plan", destination)
    assert (refused.code, "Windows does not allow" in refused.stderr) == (1, True)
    assert hmem("move", "Plan", "console/auxiliary.md").code == 0


def test_arguments_are_not_expanded(monkeypatch, capsys):
    text = "~ and $HERMES_HOME stay as typed"
    monkeypatch.setattr(click.core, "os", types.SimpleNamespace(**vars(os) | {"name": "nt"}))
    for arguments in (["write", "Plan", "--text", text], ["read", "Plan", "--json"]):
        monkeypatch.setattr(sys, "argv", ["hmem", *arguments])
        main(standalone_mode=False)
    assert json.loads(capsys.readouterr().out.splitlines()[-1])["text"] == text


def test_a_pipe_in_a_legacy_code_page_gets_utf_8(hmem):
    hmem("write", "Plan", "--text", "先挖地基 → café")
    command = [sys.executable, "-m", "hmem.cli", "read", "Plan"]
    done = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True, check=True)
    assert "先挖地基 → café".encode() in done.stdout


@pytest.mark.parametrize("is_console", [True, False])
def test_only_a_console_is_asked_questions(is_console, monkeypatch):
    stdin = types.SimpleNamespace(isatty=lambda: True, fileno=lambda: 0)
    kernel = types.SimpleNamespace(GetConsoleMode=lambda handle, mode: is_console)
    monkeypatch.setattr(shell, "sys", types.SimpleNamespace(platform="win32", stdin=stdin))
    monkeypatch.setitem(sys.modules, "msvcrt", types.SimpleNamespace(get_osfhandle=int))
    monkeypatch.setattr(ctypes, "windll", types.SimpleNamespace(kernel32=kernel), raising=False)
    assert shell.has_terminal() is is_console


@pytest.mark.parametrize("around", [b'MZ\0\0#!"%s"\r\nPK', b"MZ\0PK\5\6\0\0%s\x30\0\0\0UVSC"], ids=["pip", "uv"])
def test_hermes_is_found_behind_a_launcher_that_was_copied_elsewhere(around, tmp_path, monkeypatch):
    python = r"C:\Users\Zoë M\tools\hermes-agent\Scripts\python.exe"
    launcher = tmp_path / "hermes.exe"
    launcher.write_bytes(around % python.encode())
    monkeypatch.setattr(program.shutil, "which", lambda name: str(launcher))
    monkeypatch.setattr(program.Path, "is_file", lambda path: str(path) == python)
    assert str(program.interpreter(homes.find_home())) == python
