"""The `hmem` command. A subcommand's module is imported only when it is run."""

import importlib
import io
import json
import re
import sys
from typing import Any

import click

from ..base import pack
from .common import home_option, json_option

# By heading in the help, each command's name: its module in this folder, and the function there.
GROUPS = {
    "Every day": {
        "show": "show:show",
        "search": "search:search_notes",
        "why": "why:why",
        "remember": "remember:remember",
        "forget": "forget:forget_text",
        "undo": "history:undo_change",
    },
    "Setup": {
        "demo": "demo:demo",
        "install": "install:install",
        "status": "status:status",
        "import": "importing:import_",
        "mcp": "mcp:serve",
        "uninstall": "install:uninstall",
    },
    "Memory (in every prompt)": {
        "audit": "audit:audit",
        "tidy": "tidy:tidy",
        "history": "history:list_changes",
        "route": "route:route",
        "capture": "review:capture",
        "template": "template:template",
        "review": "review:show_queue",
        "approve": "review:approve",
        "reject": "review:reject",
    },
    "Notes (found when needed)": {
        "read": "notes:read",
        "write": "notes:write",
        "edit": "notes:edit",
        "move": "notes:move",
        "delete": "notes:delete",
        "erase": "erase:erase_note",
        "recent": "search:recent",
        "context": "notes:context",
        "projects": "projects:commands",
        "sync": "sync:sync",
    },
    "Secrets (in the env file)": {"secret": "secret:secret"},
    "Tasks": {"task": "task:task", "loop": "loop:commands"},
}
COMMANDS = {name: place for group in GROUPS.values() for name, place in group.items()}
OPTION = re.compile(r"--?[A-Za-z][A-Za-z0-9-]*(?:=\S*)?")


class LazyGroup(click.Group):
    def main(self, *args: Any, **options: Any) -> Any:
        # On Windows click would expand *, ~ and $NAME in a user's text, putting a secret in place of its name.
        return super().main(*args, windows_expand_args=False, **options)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, name = COMMANDS[cmd_name].split(":")
        command: click.Command = getattr(importlib.import_module(f".{module}", __package__), name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for heading, names in GROUPS.items():
            commands = ((name, command) for name in names if (command := self.get_command(ctx, name)))
            with formatter.section(heading):
                # With no limit, a summary that is too long for the terminal wraps instead of ending in "...".
                formatter.write_dl([(name.ljust(width), one.get_short_help_str(sys.maxsize)) for name, one in commands])

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        ctx.meta["json"] = "--json" in args or ctx.params["as_json"]
        name, command, rest = super().resolve_command(ctx, args)
        return name, command, _text_last(ctx, command, rest) if command else rest

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.UsageError as error:
            from ..secrets.finder import mask

            message = mask(error.format_message())  # click repeats the words that it did not expect
            if ctx.meta.get("json"):
                click.echo(json.dumps({"error": message}))
            if message != error.format_message():
                raise click.UsageError(message, error.ctx) from None
            raise


def _text_last(ctx: click.Context, command: click.Command, args: list[str]) -> list[str]:
    """The arguments behind `--` if one, such as "- a bullet", starts with a dash but cannot be an option."""
    if isinstance(command, click.Group):
        inner = command.get_command(ctx, args[0]) if args else None
        return [args[0], *_text_last(ctx, inner, args[1:])] if inner else args
    valued = {name for one in command.params if isinstance(one, click.Option) and not one.is_flag for name in one.opts}
    options: list[str] = []
    texts: list[str] = []
    rest = iter(args)
    for word in rest:
        if word == "--":
            texts += rest
        elif word in valued:
            if (value := next(rest, None)) is None:
                return args
            options += [word, value]
        elif OPTION.fullmatch(word) or word.partition("=")[0] in valued:
            options.append(word)
        else:
            texts.append(word)
    return [*options, "--", *texts] if any(text.startswith("-") for text in texts) else args


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@home_option
@json_option
@click.version_option(pack.version(), prog_name="hmem")
@click.pass_context
def main(context: click.Context, home: str | None, as_json: bool) -> None:
    """See, correct and tidy what Hermes Agent remembers.

    \b
    Example:
      hmem show
      hmem remember "The van is serviced in March"
    """
    context.obj = {"home": home, "as_json": as_json}
    for stream in (sys.stdout, sys.stderr):
        # Windows gives a pipe its legacy code page, which cannot hold most memories.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
