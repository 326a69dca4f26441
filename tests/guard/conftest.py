"""The guard's hooks around Hermes's real memory tool, in this process."""

import json
import tempfile

import pytest
from tools.memory_tool import MEMORY_SCHEMA, load_on_disk_store, memory_tool

from hmem.conversation.identity import Caller
from hmem.host import program
from hmem.provider.guard import Hooks


class Agent:
    def __init__(self, session="one"):
        self.hooks, self.session = Hooks(lambda _: Caller("cli"), middleware=True), session
        self.files = load_on_disk_store()

    def memory(self, **arguments):
        def hermes(given):
            return memory_tool(store=self.files, **given)

        return json.loads(self.hooks.run_tool("memory", arguments, hermes, self.session))

    def add(self, content, target="memory"):
        return self.memory(action="add", target=target, content=content)

    def judge(self, **verdicts):
        return json.loads(self.hooks.judge(verdicts, self.session))

    def hears(self, message):
        return (self.hooks.before_turn(self.session, message, "cli") or {}).get("context", "")

    def request(self, platform="cli"):
        tools = [{"type": "function", "function": json.loads(json.dumps(MEMORY_SCHEMA))}]
        request = {"messages": [{"role": "system", "content": "You are Hermes."}], "tools": tools}
        return self.hooks.on_request(request, self.session, platform)["request"]

    @property
    def system(self):
        return self.request()["messages"][0]["content"]

    @property
    def told(self):
        return (self.hooks.after_turn("", self.session, "telegram") or "").strip().splitlines()


@pytest.fixture
def agent(home, monkeypatch, tmp_path):
    """`agent()` starts a conversation in a home that has the plugin enabled."""
    (home / "config.yaml").write_text("plugins: {enabled: [hmem]}\n")
    monkeypatch.setattr(program, "_IS_PLUGIN", True)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return Agent
