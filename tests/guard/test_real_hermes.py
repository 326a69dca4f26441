"""The promise, through the real Hermes: after one install, memory never fills."""

import itertools
import json

import pytest

from support.hermes import Hermes, tool_environment
from support.homes import SEPARATOR, holders, read_entries, write_entries
from support.model import call

pytestmark = pytest.mark.host

BUDGET, NOTICE = 2500, 300
RULES = [f"Never load crate {number} before the harbour master has signed its docket twice." for number in range(27)]
FULL = [*RULES, "Tea is in the tin, on the second shelf, behind the sugar, where it is dry."]
NAMES = ["".join(parts) for parts in itertools.product(*[["bal", "cor", "dun", "fen", "gil", "hol", "jor"]] * 3)][:300]
FACTS = [f"The {name} beehive stands in row {number} and was last fed on fondant." for number, name in enumerate(NAMES)]

# The command line sleeps for a second between the calls of one reply.
AGENT = """
import sys, threading
from run_agent import AIAgent
agent = AIAgent(base_url=sys.argv[1], api_key="unused", provider="custom", model="scripted", quiet_mode=True,
                enabled_toolsets=["memory", "skills"], platform=sys.argv[2], tool_delay=0)
"""


@pytest.fixture(params=["provider", "holographic"])
def installed(request, hermes, hmem):
    if request.param == "holographic":
        hermes.configure(memory={"provider": "holographic"})
    assert hmem("install", "--provider" if request.param == "provider" else "--guard").code == 0
    return hermes


def add(text):
    return call("memory", action="add", target="memory", content=text)


def replies(request):
    return [json.JSONDecoder().raw_decode(result)[0] for result in request.results]


def test_a_model_that_only_adds_saves_three_hundred_facts(installed, home, hmem, tmp_path):
    write_entries(home, *FULL)
    (first,) = installed.chat("Hello", ["Hi."], toolsets="memory")
    script = [list(map(add, FACTS[start : start + 30])) for start in range(0, 300, 30)]
    installed.model.play(script)
    installed.python(AGENT + 'agent.run_conversation("Remember my hives.")', installed.model.url, "cli", timeout=900)
    requests = installed.model.requests
    assert [reply["success"] for reply in replies(requests[-1])] == [True] * 300
    assert "shorter" not in "".join(requests[-1].results)
    assert len({request.system for request in requests}) == 1

    (queries := tmp_path / "queries.txt").write_text("\n".join(f"{name} beehive" for name in NAMES))
    found = hmem("search", "--queries", queries, "-k", 1, "--json").stdout.splitlines()
    assert [json.loads(line)["hits"][0]["text"] for line in found] == FACTS

    (last,) = installed.chat(f"In which row is the {NAMES[0]} beehive?", ["Row 0."], toolsets="memory")
    assert [entry for entry in (*RULES, FACTS[-1]) if entry not in last.system] == []
    assert 0 < len(last.system) - len(first.system) <= BUDGET + NOTICE
    assert (FACTS[0] in last.system, FACTS[0] in last.user) == (False, True)


def test_a_model_that_gives_verdicts_keeps_its_rules_and_gets_room(installed, home):
    write_entries(home, *RULES[:8], *FACTS[:22])
    saves = iter([*FACTS[22:40], *RULES[8:12], *FACTS[40:60]])

    def model(request):
        if asked := request.results and request.result.get("unjudged"):
            rules = [one["id"] for one in asked if one["text"].startswith("Never")]
            return call(
                "hmem_judge", keep=rules, move={"Hives": [one["id"] for one in asked if one["id"] not in rules]}
            )
        return add(text) if (text := next(saves, None)) else "Done."

    assert all(reply["success"] for reply in replies(installed.chat("Note these.", model, toolsets="memory")[-1]))
    assert len(SEPARATOR.join(read_entries(home))) < 0.8 * 2200
    (last,) = installed.chat("Hello", ["Hi."], toolsets="memory")
    assert [entry for entry in (*RULES[:12], "for: Hives") if entry not in last.system] == []


REVIEW = """
history = agent.run_conversation("One")["messages"]
history = agent.run_conversation("Two", conversation_history=history)["messages"]
for thread in threading.enumerate():
    if thread.name == "bg-review":
        thread.join()
result = agent.run_conversation("Three", conversation_history=history)["final_response"]
"""


def test_the_background_review_is_guarded_and_can_judge(hermes, hmem, home, model):
    hermes.configure(memory={"nudge_interval": 2})
    hmem("install", "--guard")
    write_entries(home, *FULL)

    def judge(request):
        return call("hmem_judge", move={"Harbour": [one["id"] for one in request.result["unjudged"][:-1]]})

    drop = call("memory", action="remove", target="memory", old_text="crate 26 ")
    model.play(["A.", "B.", add(FACTS[0]), judge, drop, "Reviewed.", "C."])
    reply = hermes.evaluate(AGENT + REVIEW, model.url, "telegram")
    assert (reply.startswith("C.\n\n"), "to Harbour" in reply, FACTS[0] in read_entries(home)) == (True, True, True)
    hits = hmem("search", "crate 26", "-k", 40, "--json").json["hits"]
    assert [hit["text"] for hit in hits if hit["status"] == "withdrawn"] == [RULES[26]]


def test_a_password_given_when_asked_stays_out_and_the_user_is_told_of_the_overflow(hermes, hmem, home, model):
    hmem("install", "--guard")
    write_entries(home, *FULL)
    hermes.chat("Set up the NAS.", ["What is the NAS password?"], toolsets="memory")
    model.play([add("The NAS takes Vole-Trellis-7741."), add(FACTS[0])])
    printed = hermes.run("chat", "-Q", "-c", "-t", "memory", "-q", "Vole-Trellis-7741").stdout
    assert [reply["success"] for reply in replies(model.requests[-1])] == [False, True]
    assert holders(home / "hmem", "Trellis") + holders(home / "memories", "Trellis") == []
    assert printed.count("MEMORY.md is full") == 1


def test_the_oldest_hermes_keeps_a_secret_out_and_overflows_by_blocking(home, model, hmem):
    oldest = Hermes(home, model, tool_environment("hermes", "hermes-agent==0.13.0"))
    hmem("install", "--guard")
    write_entries(home, *FULL)
    model.play([add("The NAS password is Vole-Trellis-7741."), add(FACTS[0]), "Saved.", "Hi."])
    oldest.python(AGENT + 'agent.run_conversation("Note it.")', model.url, "cli")
    secret, saved = model.requests[-1].results
    assert ("holds a secret" in secret, "added to the overflow" in saved, read_entries(home)) == (True, True, FULL)
    oldest.python(AGENT + 'agent.run_conversation("Hello")', model.url, "cli")
    assert FACTS[0] in model.requests[-1].user
