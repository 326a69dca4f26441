"""`hermes plugins install` and one more command give the whole product, with no `hmem` of its own anywhere."""

import json
import re
import urllib.request
from datetime import UTC, datetime, timedelta

import pytest
import yaml

from hmem.base import pack
from support.dashboard import TOKEN, dashboard
from support.hermes import HERMES_VERSION, NEWEST, every_release
from support.homes import REPO, files_under, read_entries
from support.model import call
from support.pack import differing


@pytest.mark.parametrize("name", ["skills", "templates"])
def test_the_plugin_carries_an_exact_copy(name):
    assert files_under(pack.PACKAGE / "pack" / name) == files_under(REPO / name), "Run `python tools/bundle.py`."


# The package manager of Hermes 0.22 fetches a Python of its own from GitHub before it publishes any plugin. Ours
# declares no dependency, so this launcher leaves out that manager's build and runs the rest, scanner included.
WITHOUT_DOWNLOADS = """
import importlib.util, sys
if importlib.util.find_spec("pm"):
    import pm.client, pm.install
    def publish(extras=None, *, plugins=None, **_):
        pm.install._publish_inactive(pm.install._publication(plugins))
    pm.client.sync_venv = publish
from hermes_cli.main import main
sys.exit(main())
"""


@pytest.fixture
def installer(hermes, tmp_path):
    """Runs `hermes`, and is the `hermes` that the agent finds."""
    launcher = tmp_path / "bin" / "hermes"
    launcher.parent.mkdir()
    launcher.write_text(f"#!{hermes.environment.python}{WITHOUT_DOWNLOADS}")
    launcher.chmod(0o755)
    hermes.path.insert(0, str(launcher.parent))
    return lambda *words: hermes.python(launcher, *words).output


@pytest.fixture
def installed(hermes, installer, clone):
    assert "hermes memory setup hmem" in installer("plugins", "install", f"{clone.as_uri()}#tools/hmem", "--enable")
    hermes.run("memory", "setup", "hmem", check=True)
    return hermes


@pytest.mark.host
@every_release
def test_the_guard_recall_skills_and_tab_work_and_the_agent_finds_the_command(installed, home, hermes_release):
    config = yaml.safe_load((home / "config.yaml").read_bytes())
    assert (config["memory"]["provider"], config["plugins"]["enabled"]) == ("hmem", ["hmem"])
    assert differing(home / "skills") == []
    status = installed.run("hmem", "status", "--json", check=True).json
    assert (status["guard"]["on"], status["problems"], status["warnings"]) == (True, [], [])

    script = [
        call("memory", action="add", target="memory", content="The NAS password is Tr0ub4dor&3x"),
        call("memory", action="add", target="memory", content="The shed is painted green."),
        call("terminal", command="hmem remember 'The kiln is fired to cone 6 on Fridays.' && hmem task new Glaze"),
        "Done.",
    ]
    assert "memory-audit" in installed.chat("Keep these.", script)[0].system
    assert read_entries(home) == ["The shed is painted green."]
    (request,) = installed.chat("To which cone is the kiln fired?", ["Six."])
    assert ("cone 6" in request.user, '"Glaze"' in request.system) == (True, True)

    with dashboard(installed, with_pages=hermes_release != NEWEST) as address:
        asked = urllib.request.Request(f"{address}/api/plugins/hmem/prompt", headers={"X-Hermes-Session-Token": TOKEN})
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(asked) as answer:
            assert b"The shed is painted green." in answer.read()


@pytest.mark.host
@every_release
def test_hermes_hmem_is_the_same_command_and_runs_the_loop(installed, home):
    assert installed.run("hmem", "--version").stdout.split() == ["hmem,", "version", pack.version()]
    assert "Usage: hermes hmem" in installed.run("hmem", "--help").stdout
    assert [installed.run("hmem", *words).code for words in (["undo"], ["search"])] == [1, 2]

    installed.run("hmem", "task", "new", "Paint the fence", "--step", "Sand", check=True)
    installed.run("hmem", "loop", "install", check=True)
    installed.run("hmem", "loop", "start", check=True)
    installed.variables["HMEM_NOW"] = (datetime.now(UTC) + timedelta(hours=1)).isoformat()
    installed.python(home / "scripts" / "hmem-watchdog.py")
    assert len(list(home.rglob("paint-the-fence/WATCHDOG.md"))) == 1
    assert not list(home.glob("hmem/*.fault"))

    stop = yaml.safe_load((home / "config.yaml").read_bytes())["quick_commands"]["loop-stop"]["command"]
    installed.python("import subprocess, sys; subprocess.run(sys.argv[1], shell=True, check=True)", stop)
    assert json.loads(installed.run("hmem", "loop", "status", "--json").stdout)["armed"] is False

    installed.run("hmem", "uninstall", check=True)
    assert not (home / "plugins" / "hmem").exists()


@pytest.mark.host
@every_release
def test_the_readmes_upgrade_replaces_a_plugin_that_the_command_installed(hermes, installer, clone, home, hmem):
    hmem("install", "--provider")
    hmem("remember", "The kiln is fired to cone 6.")
    (left_over := home / "plugins/hmem/overflow.py").touch()
    flags = re.search(r'hermes plugins install "\S+" (--force.*)', (REPO / "README.md").read_text("utf-8"))[1]
    installer("plugins", "install", f"{clone.as_uri()}#tools/hmem", *flags.split())
    hermes.run("hmem", "install", check=True)
    (request,) = hermes.chat("To which cone is the kiln fired?", ["Six."])
    assert ("cone 6" in request.user, left_over.exists()) == (True, False)


@pytest.mark.host
def test_a_new_home_is_not_told_that_notes_stayed_behind(hermes, clone):
    hermes.run("plugins", "install", f"{clone.as_uri()}#tools/hmem", "--enable", check=True)
    assert hermes.run("hmem", "audit", "--json", check=True).json["findings"] == []
    assert "stayed behind" not in hermes.run("hmem", "install", "--guard", check=True).output


@pytest.mark.host
@pytest.mark.parametrize(
    ("hermes_release", "route", "provider"),
    [(HERMES_VERSION, "Without it:", "hmem"), (NEWEST, "Without it, for the guard", "honcho")],
)
def test_the_prompt_takes_an_agent_from_nothing_to_the_product(hermes, installer, clone, home, route, provider):
    prompt = (REPO / "PROMPT.md").read_text("utf-8")
    (line,) = (line for line in prompt.splitlines() if line.startswith(f"- {route}"))
    hermes.configure(memory={"provider": "honcho"})
    commands = [command.replace("URL", clone.as_uri()) for command in re.findall(r"`(.+?)`", line)]
    script = [call("terminal", command=command) for command in [*commands, "hermes hmem show"]]

    results = [request.result for request in hermes.chat("Set up my memory.", [*script, "Done."])[1:]]

    assert [result["exit_code"] for result in results] == [0] * len(script), results
    assert "0 of 8,000 characters" in results[-1]["output"]
    assert yaml.safe_load((home / "config.yaml").read_bytes())["memory"]["provider"] == provider
    assert all((home / path).is_file() for path in re.findall(r"skills/[\w-]+/SKILL.md", prompt))
