"""Root works on a home that another user owns, as `docker exec` does."""

import os
import shlex

import pytest

from hmem.base.files import write_atomic
from hmem.conversation import health
from hmem.hermes.home import Home
from support.homes import write_entries

pytestmark = pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid() != 0, reason="needs root")
USER = (10000, 10001)


def give_away(folder):
    for path in (folder, *folder.rglob("*")):
        os.chown(path, *USER)


def not_the_users(folder):
    return [path for path in folder.rglob("*") if (path.lstat().st_uid, path.lstat().st_gid) != USER]


def test_all_that_a_command_writes_is_the_owners(hmem, home):
    write_entries(home, "The NAS password is Vole-Amber-5512.")
    vault = home.parent / "vaults"
    vault.mkdir()
    give_away(home)
    give_away(vault)
    for command in (
        ["tidy", "--apply"],
        ["install", "--provider"],
        ["remember", "Tulips go in during October."],
        ["search", "tulips"],
        ["projects", "add", "garden"],
        ["loop", "install", "--vault", vault / "new"],
        ["task", "new", "Paint the fence"],
        ["uninstall"],
    ):
        assert (command, hmem(*command).code, not_the_users(home), not_the_users(vault)) == (command, 0, [], [])
    assert {".env", "index.db", "jobs.json"} <= {path.name for path in home.rglob("*")}


def test_what_root_owned_on_purpose_or_elsewhere_stays_roots(hmem, home, tmp_path):
    write_atomic(tmp_path / "outside.md", b"Base fact.")
    give_away(home)
    (home / "memories" / "MEMORY.md").symlink_to(tmp_path / "outside.md")
    (tmp_path / "linked").touch()
    os.link(tmp_path / "linked", home / "memories" / "second-name")
    (home / "skills").symlink_to(tmp_path)
    assert hmem("install", "--task-reminder").code == 0
    assert {path.lstat().st_uid for path in (home / "memories" / "second-name", *tmp_path.rglob("*"))} == {0}


def test_status_gives_the_command_for_files_that_root_has_already_taken(hmem, home):
    give_away(home)
    (home / ".env").touch(0o600)
    (problem,) = hmem("status", "--json").json["problems"]
    assert f"chown -R 10000:10001 {shlex.quote(str(home / '.env'))}" in problem


def test_root_sees_the_faults_that_the_owners_gateway_recorded(hmem, home):
    health.record(Home(home), "recall", ValueError("no luck"))
    give_away(home)
    assert "no luck" in hmem("status").stdout
