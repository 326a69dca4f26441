"""Every command in PROMPT.md and the worked examples, twice, on a fresh home and on a nearly full one."""

import json
import re
import shlex
import shutil

import pytest

from hmem.hermes import memory_files
from hmem.hermes.home import Home
from hmem.text import sentences
from support.homes import DATA, REPO, files_under
from support.judging import from_labels, lost, passages
from support.pack import SKILLS

PROMPT = (REPO / "PROMPT.md").read_text("utf-8")
EXAMPLES = {
    f"{path.stem}-{number}": part
    for path in sorted(SKILLS.glob("memory-architect/references/example-*.md"))
    for number, part in enumerate(re.split(r"^## ", path.read_text("utf-8"), flags=re.MULTILINE))
    if "```console" in part
}
LABELS = json.loads((DATA / "homes/nearly-full/expected.json").read_text("utf-8"))
VALUES = {"FACT": "The office printer is on the second floor.", "NAME": "HMEM_NAS_VALUE", "OMH_FOLDER": "~/.omh"}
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
        self.hmem, self.values = hmem, dict(VALUES)

    def run(self, command):
        words = [self.values.get(word, word) for word in shlex.split(command)[1:]]
        result = self.hmem(*words, stdin=TYPED)
        if words == ["audit", "--json"]:
            assert result.code == any(found["severity"] != "note" for found in result.json["findings"]), result.output
            self.values["VERDICTS"] = json.dumps(from_labels(result.json["passages"], LABELS))
        else:
            assert result.code == 0, f"{command}\n{result.output}"
        if words[0] == "capture":
            self.values["ID"] = re.search(r"(\S+) is (?:pending|approved)", result.stdout)[1]
        return result.stdout


def state(home):
    kept = ("memories/", "hmem/", "plugins/", "skills/", "config.yaml", ".env")
    files = files_under(home)
    files.pop("hmem/history/purged", None)  # only marks that history has been searched for the env file's values
    return {name: data for name, data in files.items() if name.startswith(kept)}


def assert_room_made(home, entries):
    files = memory_files.read_both(Home(home))
    assert len(files["memory"].text) <= 0.6 * files["memory"].limit
    assert all(rule in files["memory"].text for rule in LABELS["must_stay"] if entries)
    assert lost("\n".join(entries), home) == []


def assert_index_only(home, entries):
    for target, file in memory_files.read_both(Home(home)).items():
        assert len(file.entries) == bool(entries)
        assert len(file.text) <= memory_files.INDEX_ENTRY_LIMITS[target]
    notes = b"".join(files_under(home / "hmem/notes").values()).decode()
    assert [span.text for entry in entries for span in sentences.split(entry) if span.text not in notes] == []


def test_the_prompt_fits_one_paste_and_has_six_steps():
    assert len(PROMPT) <= 4000
    assert re.findall(r"^(\d)\. ", PROMPT, re.MULTILINE) == list("123456")
    assert len(EXAMPLES) == 6


@pytest.mark.host
def test_the_prompt_sets_memory_up_once(hmem, home, entries, hermes, omh_store):
    def follow():
        agent = Agent(hmem)
        for command in re.findall(r"`((?:hmem|hermes) [^`]+)`", PROMPT):
            if command.startswith("hermes"):
                assert str(home) in hermes.run(*command.split()[1:], check=True).stdout
            else:
                agent.run(command)

    hermes.configure()
    follow()
    assert_room_made(home, entries)
    assert all(passage["judged"] for passage in passages())
    assert f"HMEM_NAS_VALUE={TYPED}" in re.sub("['\"]", "", (home / ".env").read_text("utf-8"))
    before = state(home)
    follow()
    assert state(home) == before
    (request,) = hermes.chat("Which floor is the office printer on?", ["The second."])
    assert VALUES["FACT"] in request.user
    assert {"hmem_judge", "hmem_remember"} <= set(request.tools)
    assert all(text in request.system for text in (*LABELS["must_stay"], *entries[-4:]) if entries)
    assert "[BLOCKED" not in request.system
    assert TYPED not in request.system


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
    if EXAMPLES[name].startswith("Make room"):
        assert_room_made(home, entries)
    if EXAMPLES[name].startswith("Empty the files"):
        assert_index_only(home, entries)
    before, agent = state(home), Agent(hmem)
    for command, *_ in steps:
        agent.run(command)
    assert state(home) == before
