"""The provider inside the real Hermes, in an environment that holds nothing else."""

import json
import shutil

import pytest

from support.hermes import Hermes, run
from support.homes import REPO, holders, write_entries
from support.model import call

pytestmark = pytest.mark.host
FACT = "The launch codename for Larkspur is Periwinkle."
QUESTION = "What is the launch codename for Larkspur?"
GATEWAY = """
import asyncio, json, sys
from gateway.config import GatewayConfig, Platform
from gateway.platforms.base import MessageEvent
from gateway.run import GatewayRunner
from gateway.session import SessionSource
from hermes_cli.plugins import discover_plugins, get_plugin_command_handler

async def main():
    discover_plugins()
    runner = GatewayRunner(GatewayConfig(multiplex_profiles=True))
    replies = [get_plugin_command_handler("hmem")("status")]
    for who, text in json.loads(sys.argv[1]):
        event = MessageEvent(text=text, source=SessionSource(platform=Platform.TELEGRAM, **who))
        replies.append(await asyncio.create_task(runner._handle_message(event)))
    return replies

result = asyncio.run(main())
"""


def test_every_tool_runs_and_a_fact_reaches_the_next_conversation(hermes, hmem, home, repository):
    assert hmem("install", "--provider").code == 0
    write_entries(home, "Printer is in room 12. Its toner is the XR-40.")
    here, elsewhere = repository("here"), repository("elsewhere")
    calls = [
        call("hmem_write", title="Cache", content="- [decision] Keys expire hourly\n- part_of [[Platform]]"),
        call("hmem_write", title="Platform", content="Runs on two machines."),
        call("hmem_edit", name="Cache", operation="append", content="- [risk] Cold starts"),
        call("hmem_move", name="Cache", destination="design"),
        call("hmem_read", name="memory://cache"),
        call("hmem_context", name="Platform"),
        call("hmem_search", query="keys expire"),
        call("hmem_delete", name="Platform"),
        call("hmem_recent"),
        call("hmem_projects"),
        call("hmem_remember", text="Answer in British English.", kind="explicit"),
        call("memory", action="replace", target="memory", old_text="room 12", content="Printer is in room 14."),
    ]
    message = f"{FACT} The NAS password is Heron-2208-vq"
    requests = hermes.chat(message, [*calls, "I used Heron-2208-vq as told."], cwd=here)
    results = requests[-1].results
    assert [text for text in results if "error" in json.JSONDecoder().raw_decode(text)[0]] == []
    assert ("Cold starts" in results[4], "design/cache.md" in results[5], "hourly" in results[6]) == (True,) * 3
    assert len({request.system for request in requests}) == 1
    assert holders(home / "hmem" / "notes" / "mirror", "XR-40")
    assert holders(home / "hmem" / "notes", "summary_of")
    assert not holders(home / "hmem", "Heron-2208-vq")

    hmem("approve", json.loads(results[10])["id"], "--yes")
    (request,) = hermes.chat(QUESTION, ["Done."], cwd=here)
    assert FACT in request.user
    assert "Answer in British English." in request.system
    (request,) = hermes.chat(QUESTION, ["Done."], cwd=elsewhere)
    assert "Periwinkle" not in json.dumps(request.body)
    assert hmem("status", "--json").json["provider"]["faults"] == []


def test_hermes_installs_the_plugin_and_its_command_line_runs_every_verb(hermes, home, tmp_path):
    shutil.copytree(REPO / "tools" / "hmem", tmp_path / "tools" / "hmem", ignore=shutil.ignore_patterns("__pycache__"))
    git = ("git", "-C", tmp_path, "-c", "user.name=Test", "-c", "user.email=test@example.invalid")
    for arguments in (("init", "-q"), ("add", "."), ("commit", "-qm", "Plugin")):
        run(*git, *arguments, check=True)
    hermes.run("plugins", "install", f"{tmp_path.as_uri()}#tools/hmem", "--enable", check=True)
    hermes.run("memory", "setup", "hmem", check=True)
    assert "available ✓" in hermes.run("memory", "status").stdout
    answers = hermes.evaluate(
        """
        import importlib.util
        from hermes_cli.plugins import get_plugin_command_handler
        assert importlib.util.find_spec("hmem") is None
        command = get_plugin_command_handler("hmem")
        lines = ["", "remember Tulips go in [[Beds]] in October.", "search tulips", "recent", "projects"]
        result = {line.split(" ")[0]: command(line) for line in lines}
        path = result["remember"].removeprefix("Kept in ")[:-1]
        result |= {verb: command(f"{verb} {path}") for verb in ("read", "context")}
        result["reject"] = command("reject " + command("remember --explicit Be loud.").split()[-1])
        command("remember --explicit Be brief.")
        result["review"] = command("review")
        result["approve"] = command(result["review"].rpartition("/hmem ")[2])
        result["status"] = command("status")
        """
    )
    expected = {
        "": "/hmem search WORDS",
        "search": "in October",
        "recent": "memories/tulips",
        "projects": "main",
        "read": "in October",
        "context": "links_to: Beds",
        "reject": "Rejected",
        "review": "Be brief.",
        "approve": "Approved",
        "status": "system 1",
    }
    assert {verb: answers[verb] for verb, text in expected.items() if text not in answers[verb]} == {}


def test_compression_hands_the_essentials_to_the_summariser_and_recall_brings_the_fact_back(hermes, hmem, model):
    hmem("install", "--provider")
    model.play(lambda request: "Noted.")
    hermes.python(
        """
        import sys
        from run_agent import AIAgent
        agent = AIAgent(base_url=sys.argv[1], api_key="unused", model="scripted", provider="custom", quiet_mode=True)
        def filler(count, size):
            texts = (f"Step {number}. " + "la " * size for number in range(count))
            return [{"role": role, "content": text} for text in texts for role in ("user", "assistant")]
        history = agent.run_conversation(sys.argv[2], conversation_history=filler(3, 1))["messages"] + filler(16, 1500)
        history, _ = agent._compress_context(history, None, force=True)
        assert sys.argv[2] not in str(history)
        agent.run_conversation(sys.argv[3], conversation_history=history)
        agent.shutdown_memory_provider(history)
        """,
        *(model.url, FACT, QUESTION),
    )
    (summariser,) = (request for request in model.requests if not request.tools)
    assert FACT in summariser.user.partition("recalled-notes")[2]
    assert FACT in model.requests[-1].user.partition("<recalled-notes>")[2]


def test_one_gateway_keeps_users_groups_and_profiles_apart(hermes, hmem, home, model):
    work = home / "profiles" / "work"
    work.mkdir(parents=True)
    Hermes(work, model)
    for profile in (home, work):
        (profile / ".env").write_text("TELEGRAM_ALLOWED_USERS=1,2\n")
        assert hmem("install", "--provider", "--home", profile).code == 0
        (profile / "hmem" / "config.yaml").write_text("owners: ['telegram:1']\n")
    hermes.expose_hmem()
    item = hmem("remember", "--explicit", "Call the owner Captain.", "--json").json["id"]
    owner, guest = ({"user_id": user, "chat_id": user} for user in "12")
    others = {"guest": guest, "group": owner | {"chat_id": "-5", "chat_type": "group"}}
    # Given the same chat id, Hermes itself would resume the other profile's session.
    others["work"] = owner | {"profile": "work", "chat_id": "11"}

    def reply(request):
        if request.body["messages"][-1]["role"] == "tool":
            return request.result["output"]
        return call("terminal", command="hmem search 'Larkspur codename'") if QUESTION in request.user else "Noted."

    model.play(reply)
    steps = [(who, f"/hmem approve {item}") for who in (*others.values(), owner)]
    steps += [(owner, f"/hmem remember {FACT}"), (guest, "/hmem remember The Larkspur codename is Thistle.")]
    steps += [(who, "/hmem search Larkspur codename") for who in (owner, *others.values())]
    steps += [(who, f"[{name}] {QUESTION}") for name, who in {"owner": owner, **others}.items()]
    unknown, *replies = hermes.evaluate(GATEWAY, json.dumps(steps))

    assert "cannot tell who sent this" in unknown
    assert [text.startswith("Approved") for text in replies[:4]] == [False, False, False, True]
    for found in (replies[6:10], replies[10:]):
        seen = [("Periwinkle" in text, "Thistle" in text) for text in found]
        assert seen == [(True, False), (False, True), (False, False), (False, False)], found
    for name in ("owner", *others):
        sent = json.dumps([request.body for request in model.requests if f"[{name}]" in request.user])
        assert "Long-term memory (hmem)" in sent
        assert ("Periwinkle" in sent, "Captain" in sent) == (name == "owner",) * 2
