"""Windows's branches, run anywhere against stand-ins for its platform name and its lock call."""

import sys
import types

import pytest

from hmem.base import files
from hmem.base.errors import Refused
from hmem.host import home as homes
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
