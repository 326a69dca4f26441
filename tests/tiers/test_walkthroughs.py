"""Every command in PROMPT.md and the worked examples, twice, on a fresh home and on a nearly full one."""

import re
import shlex
import shutil

import pytest

from hmem.host import memory_files
from hmem.host.home import Home
from hmem.text import sentences
from support.homes import DATA, REPO, files_under
from support.pack import SKILLS

PROMPT = (REPO / "PROMPT.md").read_text("utf-8")
EXAMPLES = {
    f"{path.stem}-{number}": part
    for path in sorted(SKILLS.glob("memory-architect/references/example-*.md"))
    for number, part in enumerate(re.split(r"^## ", path.read_text("utf-8"), flags=re.MULTILINE))
    if "```console" in part
}
PROCEDURE = (DATA / "homes/nearly-full/memories/MEMORY.md").read_text("utf-8").split("\n§\n")[2]
VALUES = {
    "MACHINE": "a ThinkPad",
    "SHELL": "zsh",
    "PROJECTS": "~/work",
    "TOOLS": "podman",
    "REPLIES": "in British spelling",
    "HABITS": "one commit for each change",
    "RISKS": "force-pushing",
    "LABEL": "releasing",
    "PROCEDURE": PROCEDURE,
    "FACT": "The office printer is on the second floor.",
    "NAME": "HMEM_NAS_VALUE",
    "OMH_FOLDER": "~/.omh",
}
TYPED = "s3cr3t-typed-in"
REMOVE = """
    import sys
    from tools.memory_tool import MemoryStore, memory_tool
    store = MemoryStore()
    store.load_from_disk()
    memory_tool(action="remove", target="memory", old_text=sys.argv[1], store=store)
"""


@pytest.fixture(params=["fresh", "nearly-full"])
def entries(request, case, home):
    """Fills the home, and returns what it started with."""
    if request.param != "fresh":
        case(request.param)
    return [entry for file in memory_files.read_both(Home(home)).values() for entry in file.entries]


class Agent:
    """Runs a page's commands for a user who says yes to everything."""

    def __init__(self, hmem):
        self.hmem, self.captured = hmem, []

    def run(self, command, values=None):
        words = [(values or {}).get(word, word) for word in shlex.split(command)[1:]]
        words = [re.sub(r"(?<==)[A-Z]+$", lambda match: values[match[0]], word) for word in words]
        if "ID" in words:
            return "".join(self.run(command.replace("ID", name)) for name in self.captured)
        result = self.hmem(*words, stdin=TYPED)
        assert result.code == 0, f"{command}\n{result.output}"
        if words[0] in ("capture", "template"):
            self.captured.append(re.search(r"(\S+) is (?:pending|approved)", result.stdout)[1])
        return result.stdout


def state(home):
    kept = ("memories/", "hmem/", "plugins/", "skills/", "config.yaml", ".env")
    return {name: data for name, data in files_under(home).items() if name.startswith(kept)}


def assert_index_only(home, entries):
    for target, file in memory_files.read_both(Home(home)).items():
        assert len(file.entries) == bool(entries)
        assert len(file.text) <= memory_files.INDEX_ENTRY_LIMITS[target]
    notes = b"".join(files_under(home / "hmem/notes").values()).decode()
    assert [span.text for entry in entries for span in sentences.split(entry) if span.text not in notes] == []


def test_the_prompt_fits_one_paste_and_has_eight_phases():
    assert len(PROMPT) <= 4000
    assert re.findall(r"^(\d)\. ", PROMPT, re.MULTILINE) == list("12345678")
    assert len(EXAMPLES) == 5


@pytest.mark.host
def test_the_prompt_sets_up_every_tier_once(hmem, home, entries, hermes, omh_store):
    def follow():
        agent = Agent(hmem)
        for command in re.findall(r"`((?:hmem|hermes) [^`]+)`", PROMPT):
            if command.startswith("hermes"):
                assert str(home) in hermes.run(*command.split()[1:], check=True).stdout
            elif agent.run(command, VALUES) and command == "hmem read LABEL":
                hermes.python(REMOVE, PROCEDURE)

    hermes.configure()
    follow()
    assert_index_only(home, entries)
    status = hmem("status", "--json").json
    blocks = {block["label"] for block in status["tiers"]["system"]["blocks"]}
    assert blocks == {"environment", "user-workflow", *(["moved-memory", "moved-user"] if entries else [])}
    assert hmem("read", "releasing", "--json").json["text"] == PROCEDURE
    assert hmem("search", "office printer floor", "--prefetch", "--json").json["hits"][0]["text"] == VALUES["FACT"]
    before = state(home)
    follow()
    assert state(home) == before
    system = hermes.chat("Hello", ["Hi."])[0].system
    assert all(text in system for text in ("Machine: a ThinkPad", "force-pushing", "releasing", *entries[-4:]))
    assert "[BLOCKED" not in system
    assert TYPED not in system


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_gives_its_stated_results_once(hmem, home, entries, name):
    if EXAMPLES[name].startswith("With OMH"):
        shutil.copytree(DATA / "omh-store", home.parent / ".omh")
    script = "".join(re.findall(r"```console\n(.*?)```", EXAMPLES[name], re.DOTALL))
    steps = [step.splitlines() for step in re.split(r"^\$ ", script, flags=re.MULTILINE)[1:]]
    agent = Agent(hmem)
    for command, *stated in steps:
        output = agent.run(command)
        assert stated
        for line in stated:
            assert re.search(".*".join(map(re.escape, line.split("…"))), output), f"{command}\n{output}"
    if "migration" in name:
        assert_index_only(home, entries)
    before, agent = state(home), Agent(hmem)
    for command, *_ in steps:
        agent.run(command)
    assert state(home) == before
