"""A home is backed up, exported, cloned or moved by the real Hermes, and arrives under another path."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from support.hermes import Hermes
from support.homes import files_under, read_entries, write_entries
from support.judging import id_of, tidy

STEPS = "To rotate logs, run logrotate on " + ", ".join(f"worker-{number}" for number in range(40)) + "."
PASSWORD = "Vole-Amber-5512"


@pytest.fixture
def lived_in(hmem, home):
    """A home after a tidy that moved a procedure to a note and a password to the env file."""
    write_entries(home, "Base fact.", STEPS, f"The NAS password is {PASSWORD}.")
    assert tidy("--apply", "--target", 1, move={"Logs": [id_of("logrotate")]}).code == 0
    assert hmem("remember", "Tulips go in during October.").code == hmem("install", "--provider").code == 0
    assert STEPS not in read_entries(home)


@pytest.fixture
def laptop(tmp_path, monkeypatch):
    """Switches to another user's folder, and returns the place for its Hermes home."""

    def arrive():
        user = tmp_path / "new user"
        user.mkdir()
        for name, value in {"HOME": user, "USERPROFILE": user, "HERMES_HOME": user / "agent"}.items():
            monkeypatch.setenv(name, str(value))
        monkeypatch.chdir(user)
        return user / "agent"

    return arrive


def complaints(hmem, *options):
    """What status says, having checked that audit gives the same commands."""
    status = hmem("status", "--json", *options).json
    problems = [*status["problems"], *(text for text in status["warnings"] if "Run `hmem" in text)]
    audit = hmem("audit", "--json", *options).stdout
    assert all(problem.split("`")[-2].removesuffix(" --apply") in audit for problem in problems if "`" in problem)
    return "\n".join(problems)


def assert_whole(hmem, home, *, cloned=False):
    assert complaints(hmem, "--home", home) == ""
    found = [bool(hmem("search", words, "--json", "--home", home).json["hits"]) for words in ("logrotate", "October")]
    assert found == [True, not cloned]
    assert str(home / "hmem" / "notes") in read_entries(home)[-1]
    assert PASSWORD in (home / ".env").read_text("utf-8")


@pytest.mark.host
def test_a_backup_is_restored_on_another_laptop(hermes, hmem, home, model, lived_in, laptop):
    old = home.parent
    hmem("projects", "add", "garden", "--path", old / "garden")
    hmem("write", "Beds", "--text", "Garlic is in bed four.", "--project", "garden")
    hmem("write", "Nightly", "--text", "The NAS is copied at two.", "--folder", "backups")
    assert hmem("loop", "install", "--vault", old / "vault").code == hmem("task", "new", "Backups").code == 0
    assert "skips folders named backups" in hmem("status").stdout
    hermes.run("backup", "-o", old / "all.zip", check=True)

    new = laptop()
    new.mkdir()
    Hermes(new, model).run("import", old / "all.zip", "--force", check=True)
    old = old.rename(old.with_name(f"{old.name}-disk"))
    said = complaints(hmem)
    assert all(words in said for words in ("garden", "task notes", "backups/nightly.md", "/loop-stop", "--from"))

    assert hmem("install", "--from", old / home.name).code == 0
    assert_whole(hmem, new)
    assert "bed four" in hmem("read", "Beds", "--project", "garden").stdout
    assert "copied at two" in hmem("read", "Nightly").stdout
    assert [task["title"] for task in hmem("task", "list", "--json").json["tasks"]] == ["Backups"]
    assert hmem("loop", "run", "smoke-test", "--json").json["output"] == ""
    (request,) = Hermes(new, model).chat("When do tulips go in?", ["Done."])
    assert "October" in request.user


@pytest.mark.host
def test_an_export_names_what_it_left_behind_and_one_command_fetches_it(hermes, hmem, home, model, lived_in, laptop):
    archive, before = home.parent / "default.tar.gz", files_under(home / "hmem" / "notes")
    hermes.run("profile", "export", "default", "-o", archive, check=True)
    root = laptop()
    root.mkdir()
    Hermes(root, model).run("profile", "import", archive, "--name", "mine", check=True)
    new, copy = root / "profiles" / "mine", home.rename(root.parent / "old home")
    assert "hmem install --from OLD_HOME" in complaints(hmem, "--home", new)
    assert hmem("install", "--from", copy, "--home", new).code == 0
    assert_whole(hmem, new)
    assert files_under(new / "hmem" / "notes") == before
    assert hmem("uninstall", "--json", "--home", new).json["provider"]["status"] == "removed"


@pytest.mark.host
def test_a_clone_gets_its_own_plugin_and_leaves_the_first_profile_alone(hermes, hmem, home, lived_in):
    assert hmem("loop", "install").code == 0
    hermes.run("profile", "create", "work", "--clone", "--no-alias", check=True)
    new, first = home / "profiles" / "work", files_under(home / "hmem")
    said = complaints(hmem, "--home", new)
    assert all(words in said for words in ("plugin is missing", "/loop-stop", "index entry"))
    assert hmem("install", "--from", home, "--home", new).code == 0
    assert_whole(hmem, new, cloned=True)
    assert "quick_commands" not in yaml.safe_load((new / "config.yaml").read_bytes())
    assert files_under(home / "hmem") == first


def test_a_moved_home_is_mended_by_the_command_that_status_gives(hmem, home, lived_in, laptop):
    new = home.rename(laptop())
    assert hmem(*complaints(hmem).split("`")[-2].split()[1:]).code == 0
    assert_whole(hmem, new)


@pytest.mark.parametrize("copied", [["config.yaml"], ["config.yaml", "plugins"]], ids=["clone", "export"])
def test_a_store_that_stayed_behind_is_named_although_no_entry_leads_to_it(hmem, home, copied):
    hmem("install", "--guard")
    write_entries(home, "Ask before anything is deployed.")
    tidy("--apply", keep=[id_of("deployed")])
    (new := home / "profiles" / "work").mkdir(parents=True)
    for name in copied:
        (shutil.copytree if (home / name).is_dir() else shutil.copy)(home / name, new / name)
    assert "its notes stayed behind" in complaints(hmem, "--home", new)
    assert "its notes stayed behind" in hmem("install", "--home", new).stderr
    assert hmem("install", "--from", home, "--home", new, "--json").json["warnings"] == []
    shutil.copytree(home / "memories", new / "memories", dirs_exist_ok=True)
    assert [one["verdict"] for one in hmem("audit", "--json", "--home", new).json["passages"]] == ["keep"]


def test_fetching_overwrites_nothing_and_can_be_repeated(hmem, home, lived_in, laptop):
    hmem("write", "Plan", "--text", "The old plan.")
    (home / ".env").write_text((home / ".env").read_text() + "DISCORD_BOT_TOKEN=switches-discord-on\n")
    (new := laptop()).mkdir()
    hmem("write", "Plan", "--text", "The new plan.")
    own = files_under(new / "hmem" / "history")
    brought = hmem("install", "--from", home / "hmem", "--json").json["brought"]
    assert (brought["left"], len(brought["variables"])) == ([str(new / "hmem" / "history")], 1)
    assert {hit["text"] for hit in hmem("search", "plan", "--json").json["hits"]} == {"The old plan.", "The new plan."}
    assert own.items() <= files_under(new / "hmem" / "history").items()
    assert "DISCORD" not in (new / ".env").read_text()
    assert hmem("install", "--from", home, "--json").json["brought"]["files"] == 0


def test_a_fetched_history_undoes_the_old_homes_tidy(hmem, home, lived_in, laptop):
    shutil.copytree(home / "memories", (new := laptop()) / "memories")
    hmem("install", "--from", home)
    changes = [change for change in hmem("history", "--json").json["changes"] if change["kind"] != "hermes"]
    assert {hmem("undo", change["id"]).code for change in changes} == {0}
    assert read_entries(new) == ["Base fact.", STEPS, f"The NAS password is {PASSWORD}."]


@pytest.mark.parametrize(("given", "cause"), [("nowhere", "no folder named hmem"), ("hermes", "this very home")])
def test_fetching_from_the_wrong_folder_says_so(hmem, lived_in, given, cause):
    done = hmem("install", "--from", given)
    assert (done.code, cause in done.stderr) == (2, True)


@pytest.mark.parametrize(("project", "folder"), [("backups", "nas"), ("ops", "venv")])
def test_a_projects_notes_that_a_backup_skipped_are_named_and_fetched(hmem, home, laptop, project, folder):
    hmem("projects", "add", project)
    hmem("write", "Nightly", "--text", "Copied at two.", "--project", project, "--folder", folder)
    shutil.copytree(home, laptop(), ignore=shutil.ignore_patterns("backups", "venv"))
    assert "--from OLD_HOME" in hmem("status").stdout
    hmem("install", "--from", home)
    assert (hmem("status").code, hmem("read", "Nightly", "--project", project).code) == (0, 0)


def test_a_missing_folder_is_never_swapped_for_a_namesake(hmem, home, tmp_path):
    hmem("projects", "add", "garden", "--path", tmp_path / "garden")
    hmem("install")
    (tmp_path / "garden").rename(home.parent / "garden")
    assert hmem("install", "--json").json["folders"] == {}
    assert "Copy or mount it there" in hmem("status").stdout


@pytest.mark.host
def test_a_home_under_two_paths_runs_its_loop_from_both_and_says_what_will_not(hermes, hmem, home, laptop, monkeypatch):
    assert hmem("loop", "install").code == hmem("install", "--guard").code == 0
    hermes.python("from hermes_cli.plugins import discover_plugins; discover_plugins()")
    assert "last started" not in hmem("status").stdout
    # From the other side, neither the home's path nor hmem's Python is there.
    new = home.rename(laptop())
    script = new / "scripts" / "hmem-validator.py"
    script.write_text(script.read_text().replace(sys.executable, "/gone/python"))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    assert subprocess.run([sys.executable, script], capture_output=True, check=True).stdout == b""
    assert (new / "hmem" / "history" / "seen.json").exists()
    stop = yaml.safe_load((new / "config.yaml").read_bytes())["quick_commands"]["loop-stop"]["command"]
    assert b"is disarmed" in subprocess.run(stop, shell=True, capture_output=True, check=True).stdout
    for command in (["status"], ["loop", "install"], ["install"]):
        assert f"last started on this home as {home}" in json.dumps(hmem(*command, "--json").json["warnings"])
