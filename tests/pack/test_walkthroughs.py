"""Every command in the worked examples, twice, on a fresh home and on a nearly full one."""

import re
import shlex
import shutil

import pytest

from hmem.hermes import memory_files
from hmem.hermes.home import Home
from hmem.text import sentences
from support.homes import DATA, REPO, files_under
from support.pack import SKILLS

PROMPT = (REPO / "PROMPT.md").read_text("utf-8")
EXAMPLES = {
    f"{path.stem}-{number}": part
    for path in sorted(SKILLS.glob("*/references/example-*.md"))
    for number, part in enumerate(re.split(r"^## ", path.read_text("utf-8"), flags=re.MULTILINE))
    if "```console" in part
}
TYPED = "s3cr3t-typed-in"


@pytest.fixture(params=["fresh", "nearly-full"])
def entries(request, case, home):
    """Fills the home, and returns what it started with."""
    if request.param != "fresh":
        case(request.param)
    return [entry for file in memory_files.read_both(Home(home)).values() for entry in file.entries]


class Agent:
    """Runs a page's commands for a user who says yes to everything."""

    def __init__(self, hmem):
        self.hmem, self.values = hmem, {}

    def run(self, command):
        words = [self.values.get(word, word) for word in shlex.split(command)[1:]]
        result = self.hmem(*words, stdin=TYPED)
        assert result.code == 0, f"{command}\n{result.output}"
        if words[0] == "capture":
            self.values["ID"] = re.search(r"(\S+) is (?:pending|approved)", result.stdout)[1]
        return result.stdout


def state(home):
    kept = ("memories/", "hmem/", "plugins/", "skills/", "config.yaml", ".env")
    files = files_under(home)
    files.pop("hmem/history/purged", None)  # only marks that history has been searched for the env file's values
    return {name: data for name, data in files.items() if name.startswith(kept)}


def assert_index_only(home, entries):
    for target, file in memory_files.read_both(Home(home)).items():
        assert len(file.entries) == bool(entries)
        assert len(file.text) <= memory_files.INDEX_ENTRY_LIMITS[target]
    notes = b"".join(files_under(home / "hmem/notes").values()).decode()
    assert [span.text for entry in entries for span in sentences.split(entry) if span.text not in notes] == []


def test_the_prompt_fits_one_paste_and_has_six_steps():
    assert len(PROMPT) <= 4000
    assert re.findall(r"^(\d)\. ", PROMPT, re.MULTILINE) == list("123456")
    assert len(EXAMPLES) == 5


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
    if name.startswith("example-migration"):
        assert_index_only(home, entries)
    before, agent = state(home), Agent(hmem)
    for command, *_ in steps:
        agent.run(command)
    assert state(home) == before
