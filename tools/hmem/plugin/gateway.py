"""The /hmem command and the agent's terminal, neither of which Hermes tells reliably who is calling.

The gateway handles each message in a task of its own and shows it to our dispatch hook first, so a context variable
carries the sender to whatever that task goes on to do. Newer releases name the sender themselves, and run the
terminal's own turns in the gateway too, without that hook.
"""

import asyncio
import os
import shlex
from collections.abc import Callable, Coroutine
from contextvars import ContextVar
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..base.errors import HmemError
from ..base.shell import shell_word
from ..conversation import health
from ..conversation.identity import AUDIENCE_VARIABLE, CRON, NOBODY, SPEAKER_VARIABLE, Caller, audience_of, viewer_of
from ..hermes import program
from ..hermes.home import Home, find_home
from ..store.scope import OWNER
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
        keys = ("user_id", "chat_id", "chat_type", "thread_id", "user_name")
        return Caller(str(platform), *(str(getattr(self.source, key, None) or "") for key in keys))

    def session(self) -> str:
        """That of the sender's next message. The gateway begins one if there is none."""
        if self.gateway is None:
            return running.terminal_session()
        return str(self.gateway.session_store.get_or_create_session(self.source).session_id)


class Door:
    def __init__(self) -> None:
        self._dispatch: ContextVar[Dispatch | None] = ContextVar("hmem_dispatch", default=None)
        self._has_dispatched = self._is_shell_shared = False

    @property
    def _in_gateway(self) -> bool:
        return self._has_dispatched or ("_HERMES_GATEWAY" in os.environ and "HERMES_INTERACTIVE" not in os.environ)

    def on_dispatch(self, event: Any = None, gateway: Any = None, **_: Any) -> None:
        """Runs before Hermes has authorised the sender, so it only takes note."""
        self._has_dispatched = True
        if getattr(getattr(gateway, "config", None), "multiplex_profiles", False) is True:
            self._is_shell_shared = True
        source = getattr(event, "source", None)
        self._dispatch.set(Dispatch(source, gateway) if source else None)

    def command(self, line: str, source: Any = None, platform: Any = None) -> str | Coroutine[Any, Any, str]:
        """Only newer releases pass `source` and `platform`."""
        dispatch = self._dispatch.get()
        if hasattr(source, "user_id"):
            dispatch = Dispatch(source, dispatch.gateway if dispatch else None)
        home, session = running.current_home(), running.terminal_session
        if dispatch and not dispatch.answered and (dispatch.caller.user or dispatch.caller.is_local):
            dispatch.answered = True
            home, session = running.home_for(dispatch.source, dispatch.gateway), dispatch.session
            caller = dispatch.caller
        elif not self._in_gateway:
            caller = running.caller()
        elif dispatch is None and (named := _undispatched(platform)):
            caller = named
        else:
            return UNKNOWN
        if line.lower().split()[:1] in (["off"], ["on"]):
            caller = replace(caller, session=session())
        request = (home, caller, line)
        try:
            asyncio.get_running_loop()
        except RuntimeError:
            return _answer(*request)
        if not self._in_gateway:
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
        used the terminal first. Any script may call `hmem`, so once the shell has served anyone but the owner of this
        process's home, every command says whose it is.
        """
        command = args.get("command")
        if tool_name != "terminal" or not isinstance(command, str):
            return next_call(args)
        home, caller, prefix = running.current_home(), self.caller(session_id), ""
        try:
            audience, is_sandboxed = audience_of(home, caller), home.config.sandboxed
        except (HmemError, OSError):
            # Hermes would run the command unchanged after an exception.
            audience, is_sandboxed = NOBODY, True
        if audience != OWNER or home.path != find_home().path:
            self._is_shell_shared = True
        if self._is_shell_shared or ("hmem" in command and (self._in_gateway or not caller.is_local)):
            prefix = f"export {AUDIENCE_VARIABLE}={shell_word(audience)}"
            prefix += f" {SPEAKER_VARIABLE}={shlex.quote(caller.speaker)}" if audience.startswith("chat:") else ""
            prefix += "; " if is_sandboxed else f" HERMES_HOME={shell_word(home.path)}; "
        if "hmem" in command and not is_sandboxed:
            first, *rest = program.own_command(home)
            own = shlex.join([Path(first).as_posix(), *rest])
            # The shell may still have the function that another profile's command defined.
            prefix += f'unset -f hmem 2>/dev/null; command -v hmem >/dev/null || hmem() {{ {own} "$@"; }}; '
        return next_call(args | {"command": prefix + command})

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
