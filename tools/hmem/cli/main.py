"""The `hmem` command. A subcommand's module is imported only when it is run."""

import importlib
import io
import sys

import click

# Command name: module in this folder, and the function there.
COMMANDS = {
    "audit": "audit:audit",
    "tidy": "tidy:tidy",
    "undo": "history:undo",
    "history": "history:history",
    "demo": "demo:demo",
    "status": "status:status",
    "route": "route:route",
    "capture": "review:capture",
    "review": "review:review",
    "approve": "review:approve",
    "reject": "review:reject",
    "template": "template:template",
    "secret": "secret:secret",
    "erase": "erase:erase",
    "read": "notes:read",
    "write": "notes:write",
    "edit": "notes:edit",
    "context": "notes:context",
    "move": "notes:move",
    "delete": "notes:delete",
    "recent": "notes:recent",
    "search": "search:search",
    "remember": "remember:remember",
    "import": "importing:import_",
    "projects": "projects:projects",
    "sync": "sync:sync",
    "task": "task:task",
    "loop": "loop:loop",
    "install": "install:install",
    "uninstall": "install:uninstall",
}


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, name = COMMANDS[cmd_name].split(":")
        command: click.Command = getattr(importlib.import_module(f".{module}", __package__), name)
        return command


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.option("--home", metavar="DIR", help="The Hermes home to use.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.version_option(package_name="hermes-memory-pack", prog_name="hmem")
@click.pass_context
def main(context: click.Context, home: str | None, as_json: bool) -> None:
    """Keep Hermes Agent's memory roomy, whole and free of secrets.

    \b
    Example:
      hmem audit
      hmem tidy --apply
    """
    context.obj = {"home": home, "as_json": as_json}
    for stream in (sys.stdout, sys.stderr):
        # Windows gives a pipe its legacy code page, which cannot hold most memories.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
