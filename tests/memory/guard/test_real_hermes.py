"""The promise, through each real Hermes: after one install, memory never fills."""

import itertools
import json

import pytest

from support.gateway import Gateway
from support.hermes import NEWEST, Hermes, every_release, newest_release, tool_environment
from support.homes import holders, read_entries, write_entries
from support.judging import notes_text
from support.model import call

pytestmark = pytest.mark.host

RULES = [f"Never load crate {number} before the harbour master has signed its docket twice." for number in range(27)]
NAMES = ["".join(parts) for parts in itertools.product(*[["bal", "cor", "dun", "fen", "gil", "hol", "jor"]] * 3)][:300]
FACTS = [f"The {name} beehive stands in row {number} and was last fed on fondant." for number, name in enumerate(NAMES)]
SECRET = "The NAS password is Vole-Trellis-7741."

# The command line sleeps for a second between the calls of one reply.
AGENT = """
import sys, threading
from run_agent import AIAgent
agent = AIAgent(base_url=sys.argv[1], api_key="unused", provider="custom", model="scripted", quiet_mode=True,
                enabled_toolsets=["memory", "skills"], platform=sys.argv[2], max_iterations=200)
agent.tool_delay = 0
"""


def add(text, **fields):
    return call("memory", action="add", target="memory", content=text, **fields)


def edit(release, entry, old, new):
    if release == NEWEST:
        return {"action": "patch", "old_text": old, "content": new}
    return {"action": "replace", "old_text": old, "content": entry.replace(old, new)}


def replies(request):
    return [json.JSONDecoder().raw_decode(result)[0] for result in request.results]


def converse(hermes, *script):
    hermes.model.play(script)
    hermes.python(AGENT + 'agent.run_conversation("Note these.")', hermes.model.url, "cli", timeout=900)
    return hermes.model.requests


@pytest.mark.parametrize(
    ("hermes_release", "mode"), [("0.19.0", "--provider"), ("0.19.0", "holographic"), (NEWEST, "--guard")]
)
def test_a_model_that_only_adds_saves_three_hundred_facts(mode, hermes, home, hmem, tmp_path):
    if mode == "holographic":
        hermes.configure(memory={"provider": mode})
    assert hmem("install", "--provider" if mode == "--provider" else "--guard").code == 0
    write_entries(home, *RULES)
    requests = converse(hermes, *(list(map(add, FACTS[start : start + 30])) for start in range(0, 300, 30)))
    assert [reply["success"] for reply in replies(requests[-1])] == [True] * 300
    assert "shorter" not in "".join(requests[-1].results)
    assert len({request.system for request in requests}) == 1

    (queries := tmp_path / "queries.txt").write_text("\n".join(f"{name} beehive" for name in NAMES))
    found = hmem("search", "--queries", queries, "-k", 1, "--json").stdout.splitlines()
    assert [json.loads(line)["hits"][0]["text"] for line in found] == FACTS

    (last,) = hermes.chat(f"In which row is the {NAMES[0]} beehive?", ["Row 0."], toolsets="memory")
    assert [entry for entry in (*RULES, *FACTS[-50:]) if entry not in last.system] == []
    assert (FACTS[0] in last.system, FACTS[0] in last.user) == (False, True)


@every_release
def test_rules_outgrow_the_limit_of_a_running_agent_and_edits_reach_what_moved(hermes, hermes_release, home, hmem):
    hmem("install", "--guard")
    rules = [rule.replace("twice", f"{times} times") for times in range(5) for rule in RULES]
    saves = [add(FACTS[0], verdict="move"), add(FACTS[1], verdict="move")]
    saves += [add(text, verdict="move") for text in FACTS[2:120]] + [add(text, verdict="keep") for text in rules]
    edits = [edit(hermes_release, FACTS[0], "row 0 ", "row 900 "), {"action": "remove", "old_text": NAMES[1]}]
    requests = converse(hermes, saves, call("memory", target="memory", operations=edits))
    assert all(reply["success"] and "unjudged" not in reply for reply in replies(requests[-1]))
    assert set(rules) <= set(read_entries(home))
    current = "\n".join(read_entries(home)) + notes_text(home, "moved")
    assert [text in current for text in (FACTS[0].replace("row 0", "row 900"), *FACTS[:2])] == [True, False, False]
    assert hmem("status", "--json").json["provider"]["faults"] == []


@newest_release
def test_a_patch_is_screened_by_the_entry_that_it_makes(hermes, hmem, home):
    hmem("install", "--guard")
    write_entries(home, entry := "Office wifi password: ask Dana — she’s in.")
    patches = [{"old_text": old, "content": "bluekettle42"} for old in ("ask Dana", "ask Dana - she's in")]
    requests = converse(hermes, *(call("memory", action="patch", target="memory", **patch) for patch in patches))
    assert (["secret" in reply["error"] for reply in replies(requests[-1])], read_entries(home)) == (
        [True] * 2,
        [entry],
    )


@every_release
def test_the_judging_tool_is_called_just_as_the_guard_says(hermes, hmem, home):
    hmem("install", "--guard")

    def as_told(request):
        name, _, arguments = request.result["error"].partition("If not, call ")[2].partition(" with ")
        assert name in request.tools
        return call(name, **json.JSONDecoder().raw_decode(arguments)[0])

    converse(hermes, add(text := "The admin password is admin."), as_told, add(text))
    assert read_entries(home) == [text]


REVIEW = """
history = agent.run_conversation("One")["messages"]
history = agent.run_conversation("Two", conversation_history=history)["messages"]
for thread in threading.enumerate():
    if "review" in thread.name:
        thread.join()
result = agent.run_conversation("Three", conversation_history=history)["final_response"]
"""


@every_release
def test_the_background_review_is_guarded_and_can_judge(hermes, hmem, home, model):
    hermes.configure(memory={"nudge_interval": 2, "memory_char_limit": 2300})
    hmem("install", "--guard")
    write_entries(home, *RULES)

    def judge(request):
        return call("hmem_judge", move={"Harbour": [one["id"] for one in request.result["unjudged"]]})

    model.play(["A.", "B.", add(FACTS[0], verdict="keep"), judge, "Reviewed.", "C."])
    reply = hermes.evaluate(AGENT + REVIEW, model.url, "telegram")
    assert (reply.startswith("C.\n\n"), "(Harbour)" in reply, FACTS[0] in read_entries(home)) == (True, True, True)


@every_release
def test_a_password_given_when_asked_stays_out_and_the_terminal_shows_the_notice(hermes, hmem, home, model):
    hermes.configure(memory={"memory_char_limit": 2100})
    hmem("install", "--guard")
    write_entries(home, *RULES)
    hermes.chat("Set up the NAS.", ["What is the NAS password?"], toolsets="memory")
    model.play([add("The NAS takes Vole-Trellis-7741."), add(FACTS[0], verdict="keep")])
    session = hermes.evaluate("from hermes_state import SessionDB; result = SessionDB().list_sessions_rich()[0]['id']")
    printed = hermes.run("chat", "-Q", "-r", session, "-t", "memory", "-q", "Vole-Trellis-7741").stdout
    assert [reply["success"] for reply in replies(model.requests[-1])] == [False, True]
    assert holders(home / "hmem", "Trellis") + holders(home / "memories", "Trellis") == []
    assert printed.count("must wait in a note") == 1


@every_release
def test_a_chat_keeps_its_prompt_its_tools_and_its_command_and_hears_the_notices(hermes, hmem, home):
    hermes.configure(memory={"memory_char_limit": 1200})
    hmem("install", "--provider")
    with Gateway(hermes, users=("ann",)) as chat:
        first = chat.say("ann", "Note these.", [[add(text, verdict="move") for text in FACTS[:20]], "Saved."])
        later = [chat.say("ann", text, ["Yes."]) for text in ("Good morning.", "Anything else?")]
        assert FACTS[0] in chat.say("ann", f"/hmem search {NAMES[0]}").reply
    sent = {json.dumps([one.system, one.body["tools"]]) for turn in (first, *later) for one in turn.requests}
    assert (len(sent), first.reply.count(FACTS[0][:40]), [turn.reply for turn in later]) == (1, 1, ["Yes."] * 2)


@newest_release
def test_a_provider_that_hermes_enabled_brings_the_guard_once(hermes, hmem, home, model):
    hmem("install", "--provider")
    (home / "hmem/limits.json").unlink()
    hermes.configure(plugins={"enabled": []}, memory={"memory_char_limit": 2200})
    model.play([add(SECRET), add(FACTS[0], verdict="archive")])
    count = """
from hermes_cli.plugins import get_plugin_manager
result = len(get_plugin_manager()._middleware["llm_request"])
"""
    assert hermes.evaluate(AGENT * 3 + 'agent.run_conversation("Note it.")' + count, model.url, "cli") == 1
    assert [reply["success"] for reply in replies(model.requests[-1])] == [False, True]
    status = hmem("status", "--json").json
    assert (status["guard"]["on"], status["files"]["memory"]["limit"], FACTS[0] in read_entries(home)) == (
        True,
        8000,
        False,
    )


@newest_release
def test_an_isolated_plugin_keeps_a_secret_out_and_makes_room(hermes, hmem, home):
    hermes.configure(plugins={"isolation": "host"}, memory={"memory_char_limit": 1200})
    assert "process of their own" in hmem("install", "--guard").stderr
    last = converse(hermes, add(SECRET), *(add(text, verdict="move", topic="Hives") for text in FACTS[:25]))[-1]
    assert ("holds a secret" in last.results[0], all(reply["success"] for reply in replies(last)[1:])) == (True, True)
    assert (FACTS[0] in (home / "hmem/notes/moved/Hives.md").read_text("utf-8"), FACTS[24] in read_entries(home)) == (
        True,
        True,
    )
    assert "process of their own" in hmem("status").stdout


def test_the_oldest_hermes_keeps_a_secret_out_and_makes_room(home, model, hmem):
    oldest = Hermes(home, model, tool_environment("hermes", "hermes-agent==0.13.0"))
    oldest.configure(memory={"memory_char_limit": 1200})
    hmem("install", "--guard")
    last = converse(oldest, add(SECRET), *map(add, FACTS[:25]))[-1]
    assert ("holds a secret" in last.results[0], all(reply["success"] for reply in replies(last)[1:])) == (True, True)
    model.play(["Row 0."])
    oldest.python(AGENT + f'agent.run_conversation("Where is the {NAMES[0]} beehive?")', model.url, "cli")
    assert (FACTS[0] in model.requests[-1].user, FACTS[24] in model.requests[-1].system) == (True, True)
    assert "no middleware" in hmem("status").stdout
