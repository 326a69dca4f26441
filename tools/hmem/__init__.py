"""Memory upkeep for Hermes Agent. This folder is also the Hermes plugin that registers our MemoryProvider."""

import sys
from types import ModuleType
from typing import Any


def register(context: Any) -> None:
    """Hermes calls this on separate copies of the package: for the provider, and for `/hmem` and the guard."""
    # Older releases load us inside a package that they never create, which breaks relative imports.
    outermost = __name__.partition(".")[0]
    if outermost not in sys.modules:
        sys.modules[outermost] = ModuleType(outermost)
        sys.modules[outermost].__path__ = []
    if hasattr(context, "register_memory_provider"):
        from .plugin.provider import HmemProvider

        context.register_memory_provider(HmemProvider())
    if hasattr(context, "register_cli_command"):
        from .plugin import command

        context.register_cli_command("hmem", command.SUMMARY, command.take_every_word, command.run)
    if hasattr(context, "register_command"):
        from .plugin import registration

        registration.register(context)
