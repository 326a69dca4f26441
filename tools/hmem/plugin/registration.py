"""Our hooks, middleware, tool and command, given to Hermes once for each process and home.

Hermes loads the plugin as two copies of the package, and newer releases call `register` again for every agent. They
drop hooks that are repeated, and expect to be given them anew; everything else would pile up.
"""

import sys
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from ..hermes import sighting
from . import guard, running
from .gateway import Door
from .guard import Hooks

_SHARED = "_hmem_registered"
"""A module that both copies find, with what has been registered for each home."""


@dataclass
class Registered:
    door: Door
    hooks: Hooks
    handle: Any = None
    """What Hermes returned for the command. Newer releases say by it whether they have unloaded us since."""


def register(context: Any) -> None:
    home, is_isolated = running.current_home(), running.is_isolated()
    surrounds = hasattr(context, "register_middleware") and not is_isolated
    by_home = vars(sys.modules.setdefault(_SHARED, ModuleType(_SHARED))).setdefault("by_home", {})
    ours = by_home.get(str(home.path))
    if not (ours and getattr(ours.handle, "active", is_isolated)):
        door = Door()
        ours = by_home[str(home.path)] = Registered(door, Hooks(door.caller))
        ours.handle = context.register_command(
            "hmem", door.command, "Search, keep and approve memories", "<verb> [text]"
        )
        context.register_tool(guard.SCHEMA["name"], "memory", guard.SCHEMA, ours.hooks.judge, check_fn=guard.is_on)
        if hasattr(context, "register_middleware"):
            context.register_middleware("llm_request", ours.hooks.on_request)
        if surrounds:
            context.register_middleware("tool_execution", door.run_tool)
            context.register_middleware("tool_execution", ours.hooks.run_tool)
        sighting.record(
            home, sighting.ISOLATED if is_isolated else sighting.MIDDLEWARE if surrounds else sighting.HOOKS_ONLY
        )
    context.register_hook("pre_gateway_dispatch", ours.door.on_dispatch)
    context.register_hook("pre_llm_call", ours.hooks.before_turn)
    context.register_hook("transform_llm_output", ours.hooks.after_turn)
    context.register_hook("on_session_end", running.after_interruption)
    if not surrounds:
        context.register_hook("pre_tool_call", ours.door.before_tool)
        context.register_hook("pre_tool_call", ours.hooks.before_tool)
