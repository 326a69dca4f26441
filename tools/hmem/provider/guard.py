"""The guard's hooks in Hermes. They work whoever holds the provider's slot."""

import contextlib
import json
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ..base.errors import HmemError
from ..conversation import health
from ..conversation.identity import CRON, Caller
from ..host.config import PROVIDER
from ..host.home import Home
from ..store.folder import Store
from . import hermes, requests

if TYPE_CHECKING:
    from ..conversation.session import Conversation
    from ..guard.session import Guard

_IDS = {"type": "array", "items": {"type": "string"}}
SCHEMA = {
    "name": "hmem_judge",
    "description": "Make room in memory with verdicts on its entries. Nothing is lost. No arguments: list the ids.",
    "parameters": {
        "type": "object",
        "properties": {
            "keep": _IDS,
            "move": {"type": "object", "description": '{"Topic": [ids]}', "additionalProperties": _IDS},
            "archive": _IDS,
            "no_secret": _IDS,
        },
    },
}
MOST_SESSIONS = 256
WITHOUT_MEMORY = (CRON, "subagent")
"""Unless Hermes's own files are in their prompt, as in newer releases."""
MEMORY_HEADINGS = ("MEMORY (your personal notes)", "USER PROFILE (")


@dataclass
class Session:
    conversation: "Conversation"
    guard: "Guard"
    platform: str = ""
    blocks: dict[int, str] = field(default_factory=dict)
    """The overflow under each system prompt. Like Hermes's files it stays the same, so that the prompt cache holds."""


class Hooks:
    def __init__(self, caller: Callable[[str], Caller], *, middleware: bool) -> None:
        self._caller, self._middleware = caller, middleware
        self._sessions: OrderedDict[tuple[str, str], Session] = OrderedDict()

    def run_tool(
        self, tool_name: str, args: dict[str, Any], next_call: Callable[[Any], Any], session_id: str = "", **_: Any
    ) -> Any:
        if tool_name != "memory" or not is_on():
            return next_call(args)
        return self._save(args, lambda: next_call(args), session_id)

    def before_tool(
        self, tool_name: str, args: dict[str, Any], session_id: str = "", task_id: str = "", **_: Any
    ) -> Any:
        """With no middleware, a save that we made ourselves can only be reported by blocking Hermes's."""
        if tool_name != "memory" or not is_on() or self._session(session_id).platform in WITHOUT_MEMORY:
            return None
        reply = self._save(args, None, session_id)
        return reply and {"action": "block", "message": reply}

    def judge(self, args: dict[str, Any], session_id: str = "", **_: Any) -> str:
        home = hermes.current_home()
        try:
            reply = self._session(session_id).guard.judge(args)
        except HmemError as error:
            reply = {"success": False, "error": health.describe(home, error)}
        except Exception as error:
            reply = {"success": False, "error": health.record(home, "taking verdicts", error)}
        return json.dumps(reply, ensure_ascii=False)

    def on_request(self, request: requests.Request, session_id: str = "", platform: str = "", **_: Any) -> Any:
        with health.guarded(hermes.current_home(), "adding the overflow to the prompt"):
            system = requests.system_text(request)
            if is_on():
                requests.drop_advice_to_shorten(request)
            has_memory = platform not in WITHOUT_MEMORY or any(heading in system for heading in MEMORY_HEADINGS)
            if system and has_memory and (block := self._block(session_id, system)):
                requests.extend_system(request, block)
        return {"request": request}

    def before_turn(self, session_id: str = "", user_message: Any = "", platform: str = "", **_: Any) -> Any:
        """Returns what joins the user's message: what is recalled from the overflow, unless our provider does that."""
        if hermes.is_review():
            return None
        session, home, parts = self._session(session_id), hermes.current_home(), []
        session.platform = platform
        if platform in WITHOUT_MEMORY:
            return None
        if is_on():
            session.guard.notice_changes()
        with health.guarded(home, "recalling from the overflow"):
            if isinstance(user_message, str):
                session.conversation.overheard.hear(user_message)
                parts += [] if home.config.provider == PROVIDER else _recalled(home, session, user_message)
            parts += [] if self._middleware else [self._block(session_id, "")]
        return {"context": "\n\n".join(filter(None, parts))} if any(parts) else None

    def after_turn(self, response_text: str = "", session_id: str = "", platform: str = "", **_: Any) -> str | None:
        """What the background review did is told with the next reply, since nobody sees the review's own."""
        notices = self._session(session_id).guard.notices
        if not notices or hermes.is_review():
            return None
        lines, notices[:] = "\n".join(dict.fromkeys(notices)), []
        if platform != "cli":
            return f"{response_text}\n\n{lines}"
        print(lines)  # the terminal has shown the reply as it streamed, and would not show a changed one
        return None

    def _save(self, args: dict[str, Any], call: Callable[[], Any] | None, session_id: str) -> Any:
        from ..conversation.identity import NOBODY, viewer_of
        from ..store.scope import Viewer

        home, viewer = hermes.current_home(), Viewer(NOBODY)
        with contextlib.suppress(HmemError, OSError):
            viewer = viewer_of(home, self._caller(session_id), hermes.working_folder())
        return self._session(session_id).guard.save(args, call, viewer, fresh=hermes.is_review())

    def _block(self, session_id: str, system: str) -> str:
        from ..store import overflow

        blocks = self._session(session_id).blocks
        if hash(system) not in blocks:
            blocks[hash(system)] = overflow.in_prompt(Store.open(hermes.current_home()))
        return blocks[hash(system)]

    def _session(self, session_id: str) -> Session:
        # Imported late, so that a `hermes` command that holds no conversation starts no slower.
        from ..conversation.session import Conversation
        from ..guard.session import Guard

        home = hermes.current_home()
        if (key := (str(home.path), session_id)) not in self._sessions:
            conversation = Conversation(home, self._caller(session_id), None, session_id, learns=False)

            def overheard(text: str) -> Any:
                conversation.catch_up()
                return conversation.overheard.within(text)

            self._sessions[key] = Session(conversation, Guard(home, overheard, health.guarded))
            if len(self._sessions) > MOST_SESSIONS:
                self._sessions.popitem(last=False)
        self._sessions.move_to_end(key)
        return self._sessions[key]


def is_on() -> bool:
    """Also when the setting cannot be read: keeping secrets out needs no store."""
    try:
        return Store.open(hermes.current_home()).settings.guard
    except (HmemError, OSError):
        return True


def register(context: Any, caller: Callable[[str], Caller]) -> None:
    hooks = Hooks(caller, middleware=hasattr(context, "register_middleware"))
    context.register_tool(SCHEMA["name"], "memory", SCHEMA, hooks.judge, check_fn=is_on)
    context.register_hook("pre_llm_call", hooks.before_turn)
    context.register_hook("transform_llm_output", hooks.after_turn)
    if hasattr(context, "register_middleware"):
        context.register_middleware("tool_execution", hooks.run_tool)
        context.register_middleware("llm_request", hooks.on_request)
    else:
        context.register_hook("pre_tool_call", hooks.before_tool)


def _recalled(home: Home, session: Session, message: str) -> list[str]:
    from ..recall import search
    from ..store import overflow
    from ..store.scope import Viewer

    store = Store.open(home)
    in_prompt = "".join(session.blocks.values())
    held = overflow.read(store) if in_prompt else overflow.shown(store).beyond
    if not (unseen := {one.path: one.text for one in held if one.text not in in_prompt}):
        return []
    hits = search.prefetch(store, Viewer(), hermes.typed_text(message), skip=lambda hit: hit.path not in unseen)
    texts = overflow.screened(store, list(dict.fromkeys(hit.text for hit in hits)))
    return ["[Recalled from memory's overflow, not typed by the user]\n" + "\n".join(texts)] if texts else []
