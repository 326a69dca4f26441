"""The guard's hooks around Hermes's real memory tool, in this process."""

import json
import tempfile

import pytest
import yaml
from tools.memory_tool import load_on_disk_store, memory_tool

from hmem.conversation.identity import Caller
from hmem.hermes import program
from hmem.plugin.guard import Hooks


class Agent:
    def __init__(self, session, caller):
        self.hooks, self.session = Hooks(lambda _: caller), session
        self._memory_store = load_on_disk_store()

    def memory(self, **arguments):
        def hermes(given):
            return memory_tool(store=self._memory_store, **given)

        return json.loads(self.hooks.run_tool("memory", arguments, hermes, self.session))

    def add(self, content, target="memory", **fields):
        return self.memory(action="add", target=target, content=content, **fields)

    def judge(self, **verdicts):
        return json.loads(self.hooks.judge(verdicts, self.session))

    def hears(self, message):
        return (self.hooks.before_turn(self.session, message, "cli") or {}).get("context", "")

    @property
    def told(self):
        return (self.hooks.after_turn("", self.session, "telegram") or "").strip().splitlines()


@pytest.fixture
def choose(home):
    """`choose(write_approval=True)` is the user changing a setting of Hermes's memory."""

    def edit(**settings):
        config = yaml.safe_load((home / "config.yaml").read_bytes())
        (home / "config.yaml").write_text(yaml.safe_dump(config | {"memory": config.get("memory", {}) | settings}))

    return edit


@pytest.fixture
def agent(home, monkeypatch, tmp_path, choose):
    """`agent()` starts a conversation in a home that has the plugin enabled. A `limit` is one that the user chose."""
    (home / "config.yaml").write_text("plugins: {enabled: [hmem]}\n")
    monkeypatch.setattr(program, "_IS_PLUGIN", True)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))

    def start(session="one", *, limit=None, guest=None):
        if limit:
            choose(memory_char_limit=limit, user_char_limit=limit)
        return Agent(session, Caller("telegram", guest, guest, "dm") if guest else Caller("cli"))

    return start
