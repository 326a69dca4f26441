"""The real `hermes gateway run`, offline, with people who chat through `file_platform`.

with Gateway(hermes, users=("ann", "bob")) as chat:
    turn = chat.say("ann", "Hello", ["Hi."])              # in her direct chat
    chat.say("bob", "/hmem status", group="team", thread="1")
"""

import json
import shutil
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import yaml

PLATFORM = "filechat"
PATIENCE = 240


@dataclass(frozen=True)
class Turn:
    reply: str
    """All that was sent to the chat."""
    requests: list
    """What the model received."""


class Gateway:
    """Install other plugins before entering. Whoever is not among `users` is a stranger."""

    def __init__(self, hermes, users, toolsets=("memory", "terminal", "cronjob")):
        self.hermes, self.users, self.toolsets, self.sent = hermes, users, toolsets, 0
        self.folder = hermes.home.parent / PLATFORM
        self.log = self.folder / "gateway.log"

    def __enter__(self):
        self._install()
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(
                [self.hermes.environment.program("hermes"), "gateway", "run"],
                env=self.hermes.env | {"FILECHAT_FOLDER": str(self.folder)},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        try:
            # Until it has started, the gateway puts messages aside.
            journal = self.hermes.home / "logs" / "gateway.log"
            self.wait_for(lambda: journal.exists() and b"Press Ctrl+C to stop" in journal.read_bytes())
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.process.terminate()
        try:
            self.process.wait(30)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()

    def say(self, user, text, script=(), **where):
        """One message, and the turn that it starts. A thread is one conversation for all who write in it."""
        self.hermes.model.play(script)
        before, name = len(self.events), self.post(user, text, **where)
        self.wait_for(lambda: {"done": name} in self.events)
        self.wait_until_idle()
        self.hermes.model.raise_script_error()
        chat = where.get("group") or f"dm-{user}"
        replies = [event["text"] for event in self.events[before:] if event.get("chat") == chat]
        return Turn("\n".join(replies), self.hermes.model.requests)

    def post(self, user, text, *, group=None, thread=None, **event):
        """Deliver a message without waiting for its turn. A script may call this, to write in the middle of one."""
        self.sent += 1
        source = {"user_id": user, "user_name": user, "chat_id": group or f"dm-{user}", "thread_id": thread}
        source["chat_type"] = "group" if group else "dm"
        draft = self.folder / f"{self.sent}.draft"
        draft.write_text(json.dumps({"text": text, "source": source, "event": event}))
        draft.rename(draft.with_suffix(".message"))
        self.wait_for(lambda: {"taken": draft.stem} in self.events)
        return draft.stem

    def wait_until_idle(self):
        (question := self.folder / "idle?").touch()
        self.wait_for(lambda: not question.exists())

    @property
    def events(self):
        file = self.folder / "events.jsonl"
        return [json.loads(line) for line in file.read_text("utf-8").split("\n")[:-1]] if file.exists() else []

    def wait_for(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            running = self.process.poll() is None and time.monotonic() < deadline
            assert running, f"The gateway did not answer:\n{self.log.read_text('utf-8', 'replace')}"
            time.sleep(0.05)

    def _install(self):
        home, plugin = self.hermes.home, self.hermes.home / "plugins" / PLATFORM
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir()
        (home / "logs" / "gateway.log").unlink(missing_ok=True)
        plugin.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(Path(__file__).with_name("file_platform.py"), plugin / "__init__.py")
        (plugin / "plugin.yaml").write_text(f"name: {PLATFORM}\nversion: 1.0.0\nkind: platform\n")
        enabled = (yaml.safe_load((home / "config.yaml").read_bytes()).get("plugins") or {}).get("enabled", [])
        self.hermes.configure(
            plugins={"enabled": sorted({*enabled, PLATFORM})},
            platforms={PLATFORM: {"enabled": True}},
            platform_toolsets={PLATFORM: list(self.toolsets)},
            display={"tool_progress": "off"},
        )
        with (home / ".env").open("a", encoding="utf-8") as file:
            file.write(f"\nFILECHAT_ALLOWED_USERS={','.join(self.users)}\nFILECHAT_HOME_CHANNEL=home\n")
