"""The /hmem command and the agent's terminal, neither of which Hermes tells reliably who is calling.

The gateway handles each message in a task of its own and shows it to our dispatch hook first, so a context variable
carries the sender to whatever that task goes on to do. Newer releases name the sender themselves, and run the
terminal's own turns in the gateway too, without that hook.
"""

import asyncio
import os
from collections.abc import Callable, Coroutine
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from ..base.errors import HmemError
from ..base.shell import shell_word
from ..conversation import health
from ..conversation.identity import AUDIENCE_VARIABLE, CRON, NOBODY, Caller, audience_of, viewer_of
from ..hermes.home import Home
from . import running

UNKNOWN = "hmem cannot tell who sent this, so it did nothing."
ANSWERING = "answering /hmem"


@dataclass
class Dispatch:
    source: Any
    gateway: Any
    answered: bool = False
    """A task inherits its parent's context, so a sender vouches for one command only."""

    @property
    def caller(self) -> Caller:
        platform = getattr(self.source.platform, "value", self.source.platform)
        keys = ("user_id", "chat_id", "chat_type", "thread_id")
        return Caller(str(platform), *(str(getattr(self.source, key, None) or "") for key in keys))


class Door:
    def __init__(self) -> None:
        self._dispatch: ContextVar[Dispatch | None] = ContextVar("hmem_dispatch", default=None)
        self._has_dispatched = self._has_exported = False

    @property
    def _in_gateway(self) -> bool:
        return self._has_dispatched or ("_HERMES_GATEWAY" in os.environ and "HERMES_INTERACTIVE" not in os.environ)

    def on_dispatch(self, event: Any = None, gateway: Any = None, **_: Any) -> None:
        """Runs before Hermes has authorised the sender, so it only takes note."""
        self._has_dispatched = True
        source = getattr(event, "source", None)
        self._dispatch.set(Dispatch(source, gateway) if source else None)

    def command(self, line: str, source: Any = None, platform: Any = None) -> str | Coroutine[Any, Any, str]:
        """Only newer releases pass `source` and `platform`."""
        dispatch = Dispatch(source, None) if hasattr(source, "user_id") else self._dispatch.get()
        if dispatch and not dispatch.answered and (dispatch.caller.user or dispatch.caller.is_local):
            dispatch.answered = True
            request = (running.home_for(dispatch.source, dispatch.gateway), dispatch.caller, line)
        elif not self._in_gateway:
            return _answer(running.current_home(), running.caller(), line)
        elif dispatch is None and (caller := _undispatched(platform)):
            request = (running.current_home(), caller, line)
        else:
            return UNKNOWN
        try:
            asyncio.get_running_loop()
        except RuntimeError:
            return _answer(*request)
        return asyncio.to_thread(_answer, *request)  # or every other chat would wait

    def caller(self, session_id: str = "") -> Caller:
        """Whom a tool call is for. In a gateway, a turn that names nobody is not taken for the owner's."""
        caller = running.caller(session_id)
        if caller.platform or not self._in_gateway:
            return caller
        return dispatch.caller if (dispatch := self._dispatch.get()) else Caller(CRON, chat=session_id)

    def run_tool(
        self, tool_name: str, args: dict[str, Any], next_call: Callable[[Any], Any], session_id: str = "", **_: Any
    ) -> Any:
        """Tell `hmem` in the terminal whom it serves.

        Hermes has one shell state for all chats, and it restores the HERMES_SESSION_* and HERMES_HOME of whoever
        used the terminal first.
        """
        command = args.get("command")
        if tool_name != "terminal" or not isinstance(command, str) or "hmem" not in command:
            return next_call(args)
        if (caller := self.caller(session_id)).is_local and not (self._in_gateway or self._has_exported):
            return next_call(args)
        home, self._has_exported = running.current_home(), True
        try:
            exports = f"export {AUDIENCE_VARIABLE}={shell_word(audience_of(home, caller))}"
            exports += "" if home.config.sandboxed else f" HERMES_HOME={shell_word(home.path)}"
        except (HmemError, OSError):
            # Hermes would run the command unchanged after an exception.
            exports = f"export {AUDIENCE_VARIABLE}={NOBODY}"
        return next_call(args | {"command": f"{exports}; {command}"})

    def before_tool(self, tool_name: str, args: dict[str, Any], session_id: str = "", **_: Any) -> Any:
        """The same without middleware. An older release goes on to use the very arguments that a hook is shown."""
        changed = self.run_tool(tool_name, args, dict, session_id)
        if changed == args:
            return None
        args.update(changed)
        return {"action": "modify", "args": changed}


def _undispatched(platform: object) -> Caller | None:
    """The session's variables count if the release sets them for a command; in an older one they may be stale."""
    caller = running.caller()
    if not caller.user and isinstance(platform, str):
        caller = Caller(platform)
    return caller if (caller.is_local and caller.platform) or (caller.user and platform) else None


def _answer(home: Home, caller: Caller, line: str) -> str:
    from ..notes.operations import Notebook
    from ..store import opening
    from . import slash

    try:
        viewer = viewer_of(home, caller, running.working_folder())
        answer = slash.answer(Notebook(opening.ready(home)[0], viewer), caller, line)
    except HmemError as error:
        return health.describe(home, error)
    except Exception as error:
        return health.record(home, ANSWERING, error)
    health.clear(home, ANSWERING)
    return answer
