"""All that the plugin imports from Hermes. What a release may lack has a fallback.

Later releases differ as follows, each with what hmem does:

- No PyYAML: Uses ruamel.yaml, which every release ships
- Python 3.14: Supports it
- The terminal's turns run in the gateway, as user `uid:N`: Takes this machine's account, on a local platform, for the
  owner
- Cron jobs get memory and the provider: Gives a job its maker's notes. A wake of the loop then sees memory twice
- The launcher's Python has no packages: Asks `hermes --print-runtime-command` how to start one
- Hermes manages its own packages: `--semantic` lays its own in a folder apart, on every release
- `memory.provider` may be `builtin`, `default` or `none`: Reads these as no provider

Mismatches that stay, and why:

- The plugin reads the env file, which Hermes's plugin catalogue bars: It must know the values to keep them out of
  notes
- A few private names are used: the cron scanner, delivery targets, 0.13.0's filter, a running agent's memory store, its
  turn's messages and the terminal's session: They have no public counterpart. Without one, only that step is skipped
- dateutil and markdown-it are not Hermes's direct dependencies: croniter and rich, which are, need them
"""

import inspect
import os
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from agent.memory_provider import MemoryProvider as MemoryProvider

from ..conversation.identity import Caller
from ..hermes.config import PROVIDER
from ..hermes.home import Home, find_home

SESSION_VARIABLES = [
    *(f"HERMES_SESSION_{name}" for name in ("PLATFORM", "USER_ID", "USER_NAME", "CHAT_ID", "THREAD_ID", "KEY", "ID")),
    "HERMES_CRON_SESSION",
    "HERMES_INTERACTIVE",
]


@dataclass(frozen=True)
class RunningAgent:
    files: Any
    """Hermes's own store of the two files. None if this agent runs without memory."""
    providers: Any = None

    @property
    def has_memory(self) -> bool:
        return self.files is not None

    def set_limit(self, target: str, limit: int) -> None:
        setattr(self.files, f"{target}_char_limit", limit)


def running_agent() -> RunningAgent | None:
    """The agent on whose behalf this hook runs."""
    for names in _callers():
        for name in ("agent", "self"):
            held = getattr(names.get(name), "__dict__", {})
            if "_memory_store" in held:
                return RunningAgent(held["_memory_store"], held.get("_memory_manager"))
    return None


def after_interruption(interrupted: bool = False, **_: Any) -> None:
    """Hermes tells no provider of a turn that was cut short, and after /stop it never uses that agent again."""
    agent = running_agent() if interrupted else None
    if agent and agent.providers and (provider := agent.providers.get_provider(PROVIDER)):
        provider.on_interruption()


def turn_under_way() -> list[Any]:
    """The list to which Hermes adds this turn's messages. It ends with the user's."""
    lists = (names.get("messages") for names in _callers() if "original_user_message" in names)
    return next((messages for messages in lists if isinstance(messages, list)), [])


def parts_without_recall(messages: list[Any]) -> list[Any]:
    """Those of a message with a picture, if this release gives such a message nothing from a provider."""
    content = messages[-1].get("content") if messages and messages[-1].get("role") == "user" else None
    gives_recall = hasattr(sys.modules.get("agent.turn_context"), "compose_multimodal_context_part")
    return content if isinstance(content, list) and not gives_recall else []


def add_recalled(parts: list[Any], recalled: str) -> None:
    """As one more part of the message, which is what newer releases do."""
    from agent.memory_manager import build_memory_context_block

    if recalled:
        parts.append({"type": "text", "text": build_memory_context_block(recalled)})


def terminal_session() -> str:
    """The conversation in which a command was typed, outside a gateway. The variable may be another window's."""
    for names in _callers():
        if hasattr(names.get("self"), "process_command"):
            return str(names["self"].session_id)
        if isinstance(window := names.get("session"), dict) and window.get("session_key"):
            return str(getattr(window.get("agent"), "session_id", "") or window["session_key"])
    return session_variables().get("HERMES_SESSION_ID", "")


def _callers() -> Iterator[Mapping[str, Any]]:
    """Their variables, innermost first, for what Hermes passes to no hook."""
    frame = inspect.currentframe()
    while frame:
        yield frame.f_locals
        frame = frame.f_back


def is_memory_wanted() -> bool:
    """Not under `--ignore-rules`, which leaves Hermes's own files out of the prompt."""
    agent = running_agent()
    return agent.has_memory if agent else os.environ.get("HERMES_IGNORE_RULES") != "1"


def is_isolated() -> bool:
    """Whether plugins run in a process of their own, from which none can carry out a tool's call."""
    return bool(os.environ.get("HERMES_PLUGIN_HOST_PROCESS"))


def current_home() -> Home:
    """One gateway can serve several profiles, so this is asked each time."""
    try:
        from hermes_constants import get_hermes_home
    except ImportError:
        return find_home()
    return Home(Path(get_hermes_home()), "Hermes")


def home_for(source: Any, gateway: Any) -> Home:
    """The profile that a message is for; the gateway switches to it only after slash commands have run."""
    several = gateway is None or getattr(getattr(gateway, "config", None), "multiplex_profiles", False) is True
    if several and (name := getattr(source, "profile", None)):
        from hermes_cli.profiles import get_profile_dir, profile_exists

        if profile_exists(name):
            return Home(Path(get_profile_dir(name)), "Hermes")
    return current_home()


def working_folder() -> Path | None:
    try:
        try:
            from agent.runtime_cwd import resolve_agent_cwd
        except ImportError:
            return Path(os.environ.get("TERMINAL_CWD") or Path.cwd())
        return Path(resolve_agent_cwd())
    except FileNotFoundError:
        return None


def session_variables() -> Mapping[str, str]:
    try:
        from gateway.session_context import get_session_env
    except ImportError:
        return os.environ
    return {name: get_session_env(name) for name in SESSION_VARIABLES}


def caller(session_id: str = "") -> Caller:
    """Whom the running turn is for. Pass the id that a hook was given: the variable may be another turn's."""
    return Caller.from_session({**session_variables(), **({"HERMES_SESSION_ID": session_id} if session_id else {})})


def is_review() -> bool:
    """Whether this is the background review, which has its parent's session id."""
    try:
        from tools.skill_provenance import get_current_write_origin
    except ImportError:
        return False
    return bool(get_current_write_origin() == "background_review")


def typed_text(message: str) -> str:
    """What the user typed, without the skill that Hermes wrapped around it."""
    try:
        from agent.skill_commands import extract_user_instruction_from_skill_message
    except ImportError:
        return message
    return extract_user_instruction_from_skill_message(message) or ""
