"""`hmem install` brings whatever a home has up to date, and `--guard` leaves the provider's slot alone."""

import json
import shutil

import pytest
import yaml

from hmem.base.pack import PACKAGE, version
from hmem.setup import plugin_copy
from support.homes import files_under

OTHER = "# Mine\nmemory:\n  provider: holographic\n"


@pytest.fixture
def earlier(hmem, tmp_path, monkeypatch):
    """Installs, with these options, a copy of the plugin that calls itself 0.9.0."""

    def install(*options):
        copy = shutil.copytree(PACKAGE, tmp_path / "hmem", ignore=shutil.ignore_patterns("__pycache__"))
        (copy / "plugin.yaml").write_text("name: hmem\nversion: 0.9.0\n")
        with monkeypatch.context() as then:
            then.setattr(plugin_copy, "PACKAGE", copy)
            assert hmem("install", *options).code == 0

    return install


@pytest.mark.parametrize("option", ["--provider", "--guard"])
def test_status_shows_an_older_plugin_and_install_updates_it(hmem, home, earlier, option):
    earlier(option)
    (home / "config.yaml").write_text(config := "plugins:\n  disabled: [hmem]\n")
    (warning,) = hmem("status", "--json").json["warnings"]
    assert warning == f"The plugin is version 0.9.0, and this command {version()}. Run `hmem install`."
    assert hmem("install", "--json").json["plugin"]["status"] == "updated"
    status = hmem("status", "--json").json
    assert (status["warnings"], len(set(status["versions"].values()))) == ([], 1)
    assert (home / "config.yaml").read_text() == config


def test_an_edited_plugin_is_kept_and_its_version_named(hmem, home, earlier):
    earlier("--provider")
    (home / "plugins" / "hmem" / "mine.txt").write_text("mine")
    assert ("0.9.0" in hmem("install").stdout, "move its folder away" in hmem("status").stdout) == (True, True)
    assert (home / "plugins" / "hmem" / "mine.txt").exists()


def test_install_adds_no_plugin_unasked(hmem, home):
    assert hmem("install", "--json").json["plugin"] is None
    assert not {"plugins", "config.yaml"} & {path.name for path in home.iterdir()}


def test_status_names_skills_of_another_version(hmem, home, tmp_path, monkeypatch):
    hmem("install")
    shutil.copytree(home / "skills", tmp_path / "skills")
    (tmp_path / "skills" / "task-memory" / "SKILL.md").write_text("A later version.")
    monkeypatch.setattr("hmem.base.pack.SKILLS", tmp_path / "skills")
    assert "another version: task-memory. Run `hmem install`." in hmem("status").stdout


@pytest.mark.parametrize("config", [OTHER, "model: x\n", "memory:\n  provider: builtin\n"])
@pytest.mark.parametrize("then", [[], ["--provider", "--replace"]])
def test_the_guard_stands_beside_any_provider_and_leaves_no_trace(hmem, home, config, then):
    (home / "config.yaml").write_text(config)
    assert hmem("status", "--json").json["guard"]["on"] is False
    assert hmem("install", "--guard", "--json").json["warnings"] == []
    before, limits = yaml.safe_load(config), {"memory_char_limit": 8000, "user_char_limit": 4000}
    ours = {"plugins": {"enabled": ["hmem"]}, "memory": before.get("memory", {}) | limits}
    assert yaml.safe_load((home / "config.yaml").read_text()) == before | ours
    assert hmem("install", *then).code == 0
    assert hmem("status", "--json").json["guard"]["on"] is True
    assert hmem("uninstall").code == 0
    assert ((home / "config.yaml").read_text(), files_under(home / "plugins")) == (config, {})


def test_asking_for_the_guard_switches_it_back_on(hmem, home):
    hmem("install", "--provider")
    (home / "hmem" / "config.yaml").write_text("guard: false\n")
    assert "Guard     off" in hmem("status").stdout
    hmem("install", "--guard")
    assert "Guard     on" in hmem("status").stdout


@pytest.mark.parametrize("name", ["builtin", "default", "None", "built-in"])
def test_hermes_own_memory_is_no_provider_to_replace(hmem, home, name):
    (home / "config.yaml").write_text(f"memory:\n  provider: {name}\n")
    assert hmem("install", "--provider", "--json").json["provider"]["replaced"] is None


@pytest.mark.host
def test_install_renews_the_loop_and_resumes_no_paused_job(hmem, home):
    assert hmem("loop", "install").code == 0
    assert hmem("install", "--json").json["loop"] == "current"
    file = home / "cron" / "jobs.json"
    data = json.loads(file.read_bytes())
    data["jobs"][0]["enabled"], data["jobs"][1]["prompt"] = False, "An earlier prompt."
    file.write_text(json.dumps(data))
    (home / "scripts" / "hmem-validator.py").write_text("print('an earlier script')")
    assert "The loop's scripts" in hmem("status").stdout
    assert hmem("install", "--json").json["loop"] == "updated"
    paused, replayer, *_ = json.loads(file.read_bytes())["jobs"]
    assert (paused["enabled"], "standing rules" in replayer["prompt"]) == (False, True)
    assert hmem("status", "--json").json["warnings"] == []
