"""Hermes's memory provider interface. Hermes makes one instance for each agent, so none holds shared state."""

import json
import time
from pathlib import Path
from typing import Any

from ..base import owner
from ..base.errors import HmemError
from ..conversation import health, settings, tool_schemas, tools
from ..conversation.identity import CRON, Caller
from ..conversation.messages import Messages
from ..conversation.session import Conversation
from ..hermes.config import PROVIDER
from ..hermes.home import Home
from ..recall import typed
from ..setup import backup
from ..store.folder import Store
from . import command, running


class HmemProvider(running.MemoryProvider):  # type: ignore[misc]
    _conversation: Conversation
    _resumed = _has_recalled = False

    @property
    def name(self) -> str:
        return PROVIDER

    def is_available(self) -> bool:
        """Even with a broken store: Hermes would drop us without a word, and we can say what is wrong."""
        return True

    def initialize(self, session_id: str, **given: Any) -> None:
        def fact(key: str) -> str:
            return str(given.get(key) or "")

        self._started = time.time()
        home = Home(Path(fact("hermes_home")), "Hermes") if fact("hermes_home") else running.current_home()
        chat = fact("chat_id") or fact("gateway_session_key") or session_id
        caller = Caller(
            fact("platform") or "cli", fact("user_id"), chat, fact("chat_type"), fact("thread_id"), fact("user_name")
        )
        if caller.platform == CRON:
            caller = Caller(CRON, chat=session_id)
        learns = fact("agent_context") in ("", "primary") and caller.platform != CRON
        folder = Path(fact("cwd")) if fact("cwd") else running.working_folder()
        self._conversation = Conversation(home, caller, folder, session_id, learns=learns)
        self._conversation.look_at_memory_files()

    def system_prompt_block(self) -> str:
        self._follow_resume()
        return self._conversation.system_block()

    def on_turn_start(self, turn_number: int, message: str, **_: Any) -> None:
        self._follow_resume()
        request = running.turn_under_way()
        parts = running.parts_without_recall(request)
        message, self._has_recalled = message or typed.text_of(parts), bool(parts)
        self._conversation.begin_turn(message, request)
        if parts:
            running.add_recalled(parts, self._conversation.recall(message))

    def prefetch(self, query: str, *, session_id: str = "") -> str:
        return "" if self._has_recalled else self._conversation.recall(query)

    def sync_turn(
        self, user_content: str, assistant_content: str, *, session_id: str = "", messages: Messages | None = None
    ) -> None:
        """Hermes calls this on a worker thread of its own, after the reply."""
        self._conversation.end_turn(user_content, assistant_content, session_id, messages or ())

    def on_interruption(self) -> None:
        self._conversation.keep_up()

    def on_pre_compress(self, messages: Messages) -> str:
        return self._conversation.before_compression(messages or ())

    def on_session_end(self, messages: Messages) -> None:
        self._conversation.end(messages or ())

    def on_session_switch(self, new_session_id: str, *, reason: str = "", rewound: bool = False, **_: Any) -> None:
        if rewound:
            self._conversation.keep_up()
            return
        self._conversation.switch(new_session_id, compressed=reason == "compression")
        self._resumed = reason == "resume"

    def on_memory_write(self, action: str, target: str, content: str, metadata: dict[str, Any] | None = None) -> None:
        self._conversation.memory_written(target)

    def shutdown(self) -> None:
        if hasattr(self, "_conversation"):
            self._conversation.close()
            owner.hand_back(self._conversation.home.path, self._started)

    def get_tool_schemas(self) -> list[dict[str, Any]]:
        return tool_schemas.offered(running.current_home())

    def handle_tool_call(self, tool_name: str, args: dict[str, Any], **_: Any) -> str:
        conversation, step = self._conversation, f"running {tool_name}"
        try:
            conversation.home.set_clock()
            given = tool_schemas.checked(tool_name, args)
            result = tools.run(conversation, tool_name.removeprefix(tool_schemas.PREFIX), given)
            health.clear(conversation.home, step)
        except HmemError as error:
            result = {"error": health.describe(conversation.home, error)}
        except Exception as error:
            result = {"error": health.record(conversation.home, step, error)}
        return json.dumps(result, ensure_ascii=False)

    def get_config_schema(self) -> list[dict[str, Any]]:
        return settings.questions(running.current_home())

    def save_config(self, values: dict[str, Any], hermes_home: str) -> None:
        settings.save(Home(Path(hermes_home)), values)

    def post_setup(self, hermes_home: str, config: dict[str, Any]) -> None:
        command.set_up(Home(Path(hermes_home)))

    def backup_paths(self) -> list[str]:
        return [str(path) for path in backup.extra_paths(Store.open(running.current_home()))]

    def _follow_resume(self) -> None:
        if self._resumed:
            self._resumed = False
            self._conversation.move_to(running.working_folder())
