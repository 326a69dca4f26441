"""Memory upkeep for Hermes Agent. This folder is also the Hermes plugin that registers our MemoryProvider."""

from typing import Any


def register(context: Any) -> None:
    """Hermes calls this twice, on separate copies of the package: for the provider, and for `/hmem`."""
    if hasattr(context, "register_memory_provider"):
        from .provider.hooks import HmemProvider

        context.register_memory_provider(HmemProvider())
    if hasattr(context, "register_command"):
        from .provider import gateway

        gateway.register(context)
