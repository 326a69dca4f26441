"""The commands that the manual and the skills show exist, and the manual's examples run."""

import dataclasses
import re
import shlex
import shutil

import pytest

from hmem.store.settings import Settings
from support.hermes import run
from support.homes import DATA, REPO
from support.pack import SKILLS, page

README = (REPO / "README.md").read_text("utf-8")
REFERENCES = sorted(REPO.glob("references/*.md"))
MANUAL = [REPO / "README.md", REPO / "INSTALL.md", *REFERENCES]
NAMED = sorted(
    {command for path in [*SKILLS.rglob("*.md"), *MANUAL] for command in re.findall(r"`hmem ([a-z][^`]*)`", page(path))}
)
EXAMPLE_REMOTE = "git@example.org:team/notes.git"
HOLOGRAPHIC = """
from plugins.memory.holographic import HolographicMemoryProvider
provider = HolographicMemoryProvider()
provider.initialize("session")
provider.on_memory_write("add", "memory", "The kiln is in the yard.")
provider.shutdown()
"""


def examples(path):
    blocks = re.findall(r"^```sh\n(.*?)^```", path.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    # Fetching a model has a test of its own.
    return [line for line in "".join(blocks).splitlines() if line.startswith("hmem ") and "--semantic" not in line]


@pytest.mark.parametrize("command", NAMED)
def test_a_named_command_and_its_options_exist(hmem, command):
    words = re.match(r"[a-z]+(?: [a-z]+(?= |$))*", command)[0].split()
    usage = hmem(*words, "--help")
    assert usage.code == 0, usage.output
    assert set(re.findall(r" (--[a-z-]+)", command)) <= set(re.findall(r"--[a-z-]+", usage.stdout))


@pytest.mark.host
@pytest.mark.parametrize("path", [path for path in MANUAL if examples(path)], ids=lambda path: path.name)
def test_a_pages_examples_run_in_order(path, hmem, home, case, hermes, monkeypatch):
    case("nearly-full")
    hermes.configure()
    for name, value in hermes.env.items():
        monkeypatch.setenv(name, value)
    user, script = home.parent, "\n".join(examples(path))
    shutil.copytree(DATA / "omh-store", user / ".omh")
    (user / "vault" / "research").mkdir(parents=True)
    (user / "release.md").write_text("Tag the commit, then push the tag.")
    run("git", "init", "--quiet", "--bare", user / "team.git", check=True)
    if "holographic" in script:
        hermes.python(HOLOGRAPHIC)

    for line in script.splitlines():
        words = shlex.split(line, comments=True)[1:]
        words = [w.replace("$HERMES_HOME", str(home)).replace(EXAMPLE_REMOTE, str(user / "team.git")) for w in words]
        result = hmem(*words)
        # This home has faults, which the two reports answer with 1.
        assert result.code in ((0, 1) if words[0] in ("audit", "status") else (0,)), f"{line}\n{result.output}"
        assert result.stdout, line


def test_the_readme_shows_the_demos_real_output(hmem):
    assert f"```text\n{hmem('demo').stdout}```" in README


def test_ci_runs_the_readmes_test_command():
    (command,) = (line for line in README.splitlines() if "pytest" in line)
    assert command in (REPO / ".ci" / "run").read_text("utf-8").splitlines()


def test_the_readme_lists_every_page_and_skill():
    paths = [path.relative_to(REPO).as_posix() for path in [*REFERENCES, *SKILLS.glob("*/SKILL.md")]]
    assert [path for path in paths if f"]({path})" not in README] == []


def test_every_setting_is_described():
    described = re.findall(r"^\| `(\w+)`", (REPO / "references" / "settings.md").read_text("utf-8"), re.MULTILINE)
    assert {field.name for field in dataclasses.fields(Settings)} <= set(described)
