"""The guard's hooks in Hermes. They work whoever holds the provider's slot."""

import contextlib
import json
import threading
from collections import OrderedDict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..base.errors import HmemError, Refused
from ..conversation import fence, health
from ..conversation.identity import CRON, NOBODY, Caller, is_owner, viewer_of
from ..hermes.config import PROVIDER
from ..hermes.memory_files import FILE_NAMES
from ..store.folder import Store
from ..store.scope import Viewer
from . import memory_tool, running

if TYPE_CHECKING:
    from ..conversation.session import Conversation
    from ..memory.guard.session import Guard, Prepared

_IDS = {"type": "array", "items": {"type": "string"}}
SCHEMA = {
    "name": "hmem_judge",
    "description": "Answer the memory tool when it asks for verdicts, or whether a value is a secret.",
    "parameters": {
        "type": "object",
        "properties": {
            "keep": _IDS,
            "move": {"type": "object", "description": '{"Topic": [ids]}', "additionalProperties": _IDS},
            "cues": {"type": "object", "description": "{id: [words that recall it]}", "additionalProperties": _IDS},
            "archive": _IDS,
            "no_secret": _IDS,
        },
    },
}
MOST_SESSIONS = 256
WITHOUT_RECALL = (CRON, "subagent")


@dataclass
class Session:
    conversation: "Conversation"
    guard: "Guard"
    unrecorded: "Prepared | None" = None
    """Without middleware no hook follows a save, so the next one that runs records it."""


class Hooks:
    def __init__(self, caller: Callable[[str], Caller]) -> None:
        self._caller = caller
        self._sessions: OrderedDict[tuple[str, str], Session] = OrderedDict()
        self._lending = threading.Lock()

    def run_tool(
        self, tool_name: str, args: dict[str, Any], next_call: Callable[[Any], Any], session_id: str = "", **_: Any
    ) -> Any:
        if tool_name == "session_search":
            return self._searched(next_call(args), session_id)
        if tool_name.startswith("hmem_") or tool_name == "tool_call":
            return self._with_way_out(next_call(args), args, session_id)
        if tool_name != "memory" or not is_on():
            return next_call(args)
        from ..memory.guard import operations

        agent = running.running_agent()
        if agent and not agent.has_memory:
            return next_call(args)
        try:
            prepared = self._prepare(args, session_id, can_lend=bool(agent))
        except Refused as error:
            return _failure(str(error))
        if prepared is None:
            return next_call(operations.for_hermes(args, {}))
        if prepared.answer:
            return json.dumps(prepared.answer, ensure_ascii=False)
        with self._held_to(prepared, agent):
            answer = next_call(operations.for_hermes(args, prepared.save.in_full))
        added = self._session(session_id).guard.after(prepared, fresh=running.is_review())
        try:
            reply = dict(json.loads(answer))
        except (TypeError, ValueError):
            return answer
        if not reply.get("success"):
            return answer if prepared.fits else _failure(f"Nothing was saved. {prepared.why_not}")
        if reply.get("staged") and not prepared.fits:
            added["warning"] = f"Hermes will refuse it on approval. {prepared.why_not}"
        return json.dumps(reply | added, ensure_ascii=False)

    def before_tool(self, tool_name: str, args: dict[str, Any], session_id: str = "", **_: Any) -> Any:
        """For a Hermes in which nothing can stand around a call."""
        if tool_name != "memory" or not is_on():
            return None

        agent, session = running.running_agent(), self._session(session_id)
        if agent and not agent.has_memory:
            return None
        self._record(session)
        try:
            session.unrecorded = prepared = self._prepare(args, session_id, can_lend=bool(agent))
        except Refused as error:
            return {"action": "block", "message": str(error)}
        if prepared and prepared.answer:
            return {"action": "block", "message": json.dumps(prepared.answer, ensure_ascii=False)}
        if prepared and not prepared.fits:
            return {"action": "block", "message": f"Nothing was saved. {prepared.why_not}"}
        if prepared and agent:
            agent.set_limit(prepared.save.target, prepared.limit)
        return None

    def judge(self, args: dict[str, Any], session_id: str = "", **_: Any) -> str:
        home, session = running.current_home(), self._session(session_id)
        self._record(session)
        try:
            reply = session.guard.judge(args, self._viewer(session_id))
        except HmemError as error:
            reply = {"success": False, "error": health.describe(home, error)}
        except Exception as error:
            reply = {"success": False, "error": health.record(home, "taking verdicts", error)}
        return json.dumps(reply, ensure_ascii=False)

    def on_request(self, request: memory_tool.Request, session_id: str = "", **_: Any) -> Any:
        if is_on():
            with health.guarded(running.current_home(), "describing the memory tool"):
                names = memory_tool.tool_names(request)
                if "memory" in names:
                    self._session(session_id).guard.is_tool_hidden = (
                        "tool_call" in names and SCHEMA["name"] not in names
                    )
                request = memory_tool.with_guarded_tool(request)
                request = memory_tool.without_entries(request, self._session(session_id).guard.passed)
        return {"request": request}

    def before_turn(self, session_id: str = "", user_message: Any = "", platform: str = "", **_: Any) -> Any:
        """Returns what joins the user's message: the moved entries that it calls for, unless our provider does that."""
        if running.is_review() or platform in WITHOUT_RECALL or not is_on():
            return None
        from ..conversation import recalled
        from ..conversation.recalling import RECALL_LIMIT, quoted
        from ..memory.guard import reminding
        from ..recall import typed
        from ..store import erased

        session, home, message = self._session(session_id), running.current_home(), ""
        added = []
        self._record(session)
        with health.guarded(home, "reading the message"):
            if isinstance(user_message, str):
                session.conversation.secrets_seen.hear(user_message)
                message = typed.own_words(running.typed_text(user_message))
                erased.hear(Store.open(home), session_id, message)
                added.append(self._offer(message, session_id))
        session.guard.begin_turn(message)
        with health.guarded(home, "recalling moved entries"):
            if (
                home.config.provider != PROVIDER
                and running.is_memory_wanted()
                and any(map(home.config.shows, FILE_NAMES))
            ):
                hits = list(reminding.recalled(store := Store.open(home), message))
                added.append(fence.wrap(map(quoted, hits), RECALL_LIMIT))
                recalled.record(store, self._viewer(session_id), session_id, hits)
        return {"context": "\n\n".join(filter(None, added))} if any(added) else None

    def after_turn(self, response_text: str = "", session_id: str = "", platform: str = "", **_: Any) -> str | None:
        """What the background review did is told with the next reply, since nobody sees the review's own."""
        session = self._session(session_id)
        self._record(session)
        notices = session.guard.notices
        if not notices or running.is_review():
            return None
        lines, notices[:] = "\n".join(dict.fromkeys(notices)), []
        if platform != "cli":
            return f"{response_text}\n\n{lines}"
        print(lines)  # the terminal has shown the reply as it streamed, and would not show a changed one
        return None

    def _searched(self, answer: str, session_id: str) -> str:
        from . import session_search

        home, conversation = running.current_home(), self._session(session_id).conversation
        with health.guarded(home, "reading what session_search found"):
            conversation.catch_up()
            scope = self._viewer(session_id).audience
            return session_search.cleaned(answer, Store.open(home), scope, conversation.secrets_seen.mask)
        return _failure("hmem could not check the result for erased text and secrets. `/hmem status` names the cause.")

    def _with_way_out(self, answer: Any, args: dict[str, Any], session_id: str) -> Any:
        """If one of our other tools has refused a secret, the user can decide on it in the chat too."""
        from ..store.credentials import WAY_OUT

        if isinstance(answer, str) and WAY_OUT in answer:
            with health.guarded(running.current_home(), "looking for secrets in a call"):
                guard, text = self._session(session_id).guard, "\n".join(_texts(args))
                if secret := min(guard.secrets_in(text), key=lambda secret: not secret.sure, default=None):
                    way_out = guard.withhold(self._viewer(session_id), text, secret)
                    return answer.replace(WAY_OUT, json.dumps(way_out, ensure_ascii=False)[1:-1])
        return answer

    def _offer(self, message: str, session_id: str) -> str:
        """The way to keep a secret that the owner has pasted, in which the model does not repeat it."""
        from ..memory.guard import screen, withheld
        from ..store.credentials import Credentials

        home, seen = running.current_home(), self._session(session_id).conversation.secrets_seen
        credentials = Credentials(home)
        pasted = {one.value: one for one in seen.within(message) if not credentials.knows(one.value)}
        if not (pasted and is_owner(home, self._caller(session_id))):
            return ""
        held = (withheld.hold(home, self._viewer(session_id).audience, message, one) for one in [*pasted.values()][:5])
        steps = (f"For the value after {one.after!r}, {screen.how_to_keep(credentials, one)}." for one in held)
        return f"[hmem: Never save or repeat a secret. Only if the user wants it kept: {' '.join(steps)}]"

    def _prepare(self, args: dict[str, Any], session_id: str, *, can_lend: bool) -> "Prepared | None":
        from ..memory.guard.save import Origin

        origin = Origin(self._viewer(session_id), session_id, self._caller(session_id).name, not running.is_isolated())
        return self._session(session_id).guard.before(args, origin, can_lend=can_lend)

    @contextlib.contextmanager
    def _held_to(self, prepared: "Prepared", agent: running.RunningAgent | None) -> Iterator[None]:
        """Hermes reads its limits only when an agent starts, and shares them with that agent's background review."""
        if agent is None:
            yield
            return
        target, home = prepared.save.target, running.current_home()
        # An approval may keep the call waiting for a person, and then no room is lent.
        with contextlib.nullcontext() if home.config.write_approval else self._lending:
            agent.set_limit(target, prepared.limit)
            try:
                yield
            finally:
                agent.set_limit(target, home.config.limit(target))

    def _record(self, session: Session) -> None:
        prepared, session.unrecorded = session.unrecorded, None
        if prepared:
            session.guard.after(prepared, fresh=True)

    def _viewer(self, session_id: str) -> Viewer:
        with contextlib.suppress(HmemError, OSError):
            return viewer_of(running.current_home(), self._caller(session_id), running.working_folder())
        return Viewer(NOBODY)

    def _session(self, session_id: str) -> Session:
        # Imported late, so that a `hermes` command that holds no conversation starts no slower.
        from ..conversation.session import Conversation
        from ..memory.guard.session import Guard

        home = running.current_home()
        if (key := (str(home.path), session_id)) not in self._sessions:
            conversation = Conversation(home, self._caller(session_id), None, session_id, learns=False)

            def secrets_seen(text: str) -> Any:
                conversation.catch_up()
                return conversation.secrets_seen.within(text)

            self._sessions[key] = Session(conversation, Guard(home, secrets_seen, health.guarded))
            if len(self._sessions) > MOST_SESSIONS:
                self._sessions.popitem(last=False)
        self._sessions.move_to_end(key)
        return self._sessions[key]


def is_on() -> bool:
    """Also when the setting cannot be read: keeping secrets out needs no store."""
    try:
        return Store.open(running.current_home()).settings.guard
    except (HmemError, OSError):
        return True


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        yield from (text for item in (value.values() if isinstance(value, dict) else value) for text in _texts(item))


def _failure(error: str) -> str:
    return json.dumps({"success": False, "error": error}, ensure_ascii=False)
