"""What self-improvement-loop says about the background review, checked by running real turns."""

from types import SimpleNamespace

import pytest

from support.hermes import Hermes
from support.homes import files_under, read_entries, write_entries
from support.model import ScriptedModel, call
from support.pack import SKILLS, copy_skills, page

pytestmark = pytest.mark.host

LOOP = "self-improvement-loop/SKILL.md"
FORK_MARK = "You can only call memory and skill management tools"

# Each scenario is a fresh agent. `due` lists the turns after which Hermes asked for a review of that kind.
TURNS = """
import sys, threading
from cron.jobs import create_job
from cron.scheduler import run_job
from hermes_cli.config import set_config_value
from run_agent import AIAgent
from tools import terminal_tool

def new_agent(*toolsets):
    return AIAgent(model="scripted", provider="custom", base_url=sys.argv[1], api_key="unused", quiet_mode=True,
                   enabled_toolsets=list(toolsets), skip_context_files=True)

def due(kind, messages, earlier_turns=0):
    agent, turns = new_agent(kind), []
    agent._spawn_background_review = lambda **reason: reason[f"review_{kind}"] and turns.append(turn)
    history = [{"role": role, "content": "earlier"} for _ in range(earlier_turns) for role in ("user", "assistant")]
    for turn, message in enumerate(messages, 1):
        history = agent.run_conversation(message, conversation_history=history)["messages"]
    return turns

result = {
    "memory": due("memory", ["talk"] * 11),
    "skills": due("skills", ["talk"] * 11),
    "skills_with_tools": due("skills", ["list"] * 5),
    "memory_hydrated": due("memory", ["talk"] * 3, earlier_turns=18),
    "skills_hydrated": due("skills", ["talk"] * 3, earlier_turns=18),
}
set_config_value("memory.nudge_interval", "3")
set_config_value("skills.creation_nudge_interval", "3")
result["memory_reset"] = due("memory", ["talk", "bad memory", "talk", "talk", "talk"])
result["skills_reset"] = due("skills", ["talk", "bad skill", "talk", "talk"])
set_config_value("memory.nudge_interval", "0")
set_config_value("skills.creation_nudge_interval", "0")
result["off"] = due("memory", ["talk"] * 3) + due("skills", ["talk"] * 3)

agent = new_agent("memory")
agent.run_conversation("talk")
agent._memory_store.add("user", "User is called Ottoline.")
long_talk = [{"role": role, "content": "word " * 2000} for _ in range(30) for role in ("user", "assistant")]
prompts = [agent._cached_system_prompt, agent._compress_context(long_talk, None)[1]]
result["compression"] = ["Ottoline" in prompt for prompt in prompts]
run_job(create_job("scheduled job", "every 1h"))

approvers, set_approver = [], terminal_tool.set_approval_callback
terminal_tool.set_approval_callback = lambda callback: (approvers.append(callback), set_approver(callback))
set_config_value("memory.nudge_interval", "1")
new_agent("memory", "skills", "terminal", "file").run_conversation("talk")
for thread in threading.enumerate():
    if thread.name == "bg-review":
        thread.join()
result["approval"] = approvers[0]("a command", "its risk")
"""

FOREGROUND = {
    "list": call("skills_list"),
    "bad memory": call("memory", action="remove", target="memory", old_text="no such entry"),
    "bad skill": call("skill_manage", action="delete", name="no-such-skill"),
}
FORK = {
    "terminal": call("terminal", command="echo hello"),
    "read_file": call("read_file", path="config.yaml"),
    "skills_list": call("skills_list"),
    "skill_view": call("skill_view", name="memory-audit"),
    "edit": call("skill_manage", action="patch", name="memory-audit", old_string="# Memory audit", new_string="# X"),
}


def reply(request):
    if any(FORK_MARK in text for text in request.texts("user")):
        step = len(request.results)
        if not request.tools or FORK_MARK not in request.user:  # Out of iterations: Hermes asks for a summary.
            return "Stopped."
        endless = call("memory", action="add", target="memory", content=f"Unchecked claim {step}.")
        return list(FORK.values())[step] if step < len(FORK) else endless
    if request.body["messages"][-1]["role"] == "tool":
        return "Done."
    return FOREGROUND.get(request.user, "Fine.")


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    home = tmp_path_factory.mktemp("review") / "hermes"
    copy_skills(home)
    with ScriptedModel(reply) as model:
        seen = Hermes(home, model).evaluate(TURNS, model.url, cwd=home.parent)
    return SimpleNamespace(home=home, seen=seen, requests=model.requests, fork=model.requests[-1].results)


def test_both_nudges_come_when_the_skill_says(ran):
    (memory,), (skills,) = ran.seen["memory"], ran.seen["skills"]
    assert f"| {memory} | `memory.nudge_interval` |" in page(LOOP)
    assert f"| {skills} | `skills.creation_nudge_interval` |" in page(LOOP)


def test_the_skill_nudge_counts_model_calls(ran):
    assert ran.seen["skills_with_tools"] == [ran.seen["skills"][0] / 2]


def test_a_failed_write_resets_its_counter(ran):
    assert (ran.seen["memory_reset"], ran.seen["skills_reset"]) == ([5], [4])


def test_zero_turns_a_nudge_off(ran):
    assert ran.seen["off"] == []


def test_only_the_memory_counter_is_restored_from_history(ran):
    assert (ran.seen["memory_hydrated"], ran.seen["skills_hydrated"]) == ([2], [])


def test_the_fork_reads_skills_but_has_no_terminal_or_file_tool(ran):
    denied = [tool for tool, result in zip(FORK, ran.fork, strict=False) if "denied non-whitelisted" in result]
    assert denied == ["terminal", "read_file"]
    assert "# Memory audit" in ran.fork[list(FORK).index("skill_view")]
    assert ran.seen["approval"] == "deny"


def test_the_fork_cannot_edit_a_copied_skill(ran):
    assert "not agent-created" in ran.fork[list(FORK).index("edit")]
    assert files_under(ran.home / "skills" / "memory-audit") == files_under(SKILLS / "memory-audit")


def test_only_the_iteration_cap_limits_the_forks_writes(ran):
    assert f"at most {len(ran.fork)} iterations" in page(LOOP)
    assert len(read_entries(ran.home)) == len(ran.fork) - len(FORK)


def test_compression_refreshes_the_snapshot(ran):
    assert ran.seen["compression"] == [False, True]


def test_a_cron_job_gets_no_memory(ran):
    (job,) = [request for request in ran.requests if "scheduled job" in request.user]
    assert "Ottoline" not in job.system
    assert "Ottoline" in ran.requests[-1].system


def test_a_resumed_session_keeps_its_snapshot_and_a_new_one_does_not(hermes, home):
    write_entries(home, "The printer is on the second floor.")
    first = hermes.chat("Save it", [call("memory", action="add", target="memory", content="The lift is slow.")])
    assert first[-1].result["success"]
    assert "second floor" in first[-1].system
    assert "The lift is slow." not in hermes.chat("Again", ["Yes."], "-c")[0].system
    assert "The lift is slow." in hermes.chat("Anew", ["Yes."])[0].system
