"""The provider under Hermes's own MemoryManager, in this process."""

import json
import tempfile

import pytest
from agent.memory_manager import MemoryManager

from hmem.plugin.provider import HmemProvider
from support.hermes import run


class Agent:
    """Calls the hooks in the order that Hermes's agent does, with no model."""

    def __init__(self, home, session, log=None, **facts):
        """With `log`, Hermes's real database, it keeps its record there as Hermes does."""
        self.session, self.messages, self.log = session, [], log
        if log:
            known = {key: facts[key] for key in ("user_id", "chat_id", "chat_type", "thread_id") if key in facts}
            log.create_session(
                session, facts.get("platform", "cli"), session_key=facts.get("gateway_session_key"), **known
            )
        self.provider, self.manager = HmemProvider(), MemoryManager()
        self.manager.add_provider(self.provider)
        self.provider.initialize(session, **{"hermes_home": str(home), "platform": "cli", **facts})

    @property
    def system(self):
        return self.provider.system_prompt_block()

    def recall(self, message):
        self.provider.on_turn_start(1, message)
        return self.provider.prefetch(message)

    def say(self, message, reply="Noted."):
        recalled = self.recall(message)
        user = {"role": "user", "content": message, "api_content": f"{message}\n\n{recalled}"}
        self.messages += [user, {"role": "assistant", "content": reply}]
        if self.log:
            self.log.append_message(self.session, **user)
            self.log.append_message(self.session, "assistant", reply)
        self.manager.sync_all(message, reply, session_id=self.session, messages=self.messages)
        assert self.manager.flush_pending(60)
        return recalled

    def tool(self, verb, /, **arguments):
        return json.loads(self.manager.handle_tool_call(f"hmem_{verb}", arguments))

    def memory(self, **arguments):
        """Hermes's real memory tool, followed by its hook."""
        from tools.memory_tool import MemoryStore, memory_tool

        self.provider.on_turn_start(1, "")
        files = MemoryStore()
        files.load_from_disk()
        result = memory_tool(store=files, **arguments)
        assert json.loads(result)["success"], result
        self.manager.notify_memory_tool_write(result, arguments)

    def close(self):
        self.provider.on_session_end(self.messages)
        self.manager.shutdown_all()


@pytest.fixture
def agent(home, tmp_path, monkeypatch):
    """`agent(platform="telegram", user_id="7")` starts a conversation, in the current folder."""
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    started = []

    def start(session=None, home=home, **facts):
        started.append(Agent(home, session or f"session-{len(started)}", **facts))
        return started[-1]

    yield start
    for one in started:
        one.manager.shutdown_all()


@pytest.fixture
def log(home):
    from hermes_state import SessionDB

    database = SessionDB(home / "state.db")
    yield database
    database.close()


@pytest.fixture
def repository(tmp_path):
    def create(name):
        folder = tmp_path / name
        run("git", "init", "-q", folder, check=True)
        return folder

    return create


@pytest.fixture
def approved(hmem):
    def add(text, *options):
        item = hmem("capture", "--text", text, *options, "--json").json["id"]
        assert hmem("approve", item, "--yes").code == 0
        return item

    return add
