"""hmem mcp."""

from importlib.util import find_spec
from pathlib import Path

import click

from ..base.errors import Refused
from .common import Call, standard


@click.command("mcp")
@click.option(
    "--workspace",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    default=".",
    help="The client's repository. Default: where the client starts this command.",
)
@standard
def serve(call: Call, workspace: Path) -> None:
    """Serve this memory to Claude Code, Codex and other MCP clients.

    The client starts it, and talks to it on standard input and output. It cannot approve or forget.

    \b
    Example:
      claude mcp add --scope user hmem -- hmem mcp
    """
    call.require_owner()
    if not find_spec("mcp"):
        raise Refused("This needs the package mcp. Install hmem with the extra of that name: `SOURCE[mcp]`.")
    from ..mcp.server import MemoryServer

    MemoryServer(call.store.home, workspace).run()
