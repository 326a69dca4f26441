"""What every command shares: --home, --json, the store, and errors without a traceback."""

import functools
import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import click

from ..base import owner
from ..base.decoding import NOT_UTF8, decode, read_text
from ..base.errors import BadInput, HmemError, Refused, explain
from ..base.shell import has_terminal, printable
from ..hermes.home import Home, find_home
from ..hermes.memory_files import Usage, percent
from ..store import scan_budget
from ..store.folder import Store
from ..store.projects import open_project
from ..store.scope import Viewer


@dataclass
class Call:
    """One run of one command."""

    given_home: str | None
    as_json: bool

    @cached_property
    def home(self) -> Home:
        home = find_home(self.given_home)
        if not self.as_json:
            how = "" if self.given_home else f" ({home.source})"
            click.secho(f"Hermes home: {home.path}{how}", err=True, dim=True)
        click.get_current_context().with_resource(owner.kept(home.path))
        return home

    @cached_property
    def store(self) -> Store:
        from ..store import opening

        store, told = opening.ready(self.home)
        self.warn(*told)
        return store

    @cached_property
    def viewer(self) -> Viewer:
        from ..conversation.identity import terminal_viewer

        return terminal_viewer(self.home)

    @property
    def by(self) -> str:
        """Whether the agent runs the command, in the words of history."""
        from ..conversation.identity import is_agent_terminal
        from ..store.history import AGENT

        return AGENT if is_agent_terminal() else ""

    def project(self, name: str | None) -> Store:
        return open_project(self.store, name, self.viewer)

    def start_reviewing(self, project: str | None) -> None:
        """Turn to the project's queue. A person reviews what every workspace has proposed, wherever they stand."""
        from ..conversation.identity import across_workspaces, is_agent_terminal

        if has_terminal() and not is_agent_terminal():
            self.viewer = across_workspaces(self.store, self.viewer)
        self.store = self.project(project)

    def refuse_erased(self, *texts: str) -> None:
        """The user may store again what they had erased, but the agent's terminal only once they have told it anew."""
        from ..store import erased

        if self.by:
            erased.of(self.store, self.viewer.audience, os.environ.get("HERMES_SESSION_ID", "")).refuse(*texts)

    def require_owner(self) -> None:
        if not self.viewer.is_owner:
            raise Refused("Only the owner of this Hermes profile can do that.")

    def show(self, data: Mapping[str, object], text: str | Callable[[], object]) -> None:
        """Print `data` for --json; otherwise `text`, or whatever that function prints."""
        if self.as_json:
            used = {"home": str(self.home.path)} if "home" in vars(self) else {}
            plain = json.loads(json.dumps({**used, **data}, default=_plain))
            click.echo(json.dumps(_masked(plain), ensure_ascii=False))
        elif isinstance(text, str):
            say(text)
        else:
            text()

    def warn(self, *messages: str) -> None:
        for message in messages:
            say(message, err=True, fg="yellow")


def _plain(value: Any) -> object:
    """A path or a dataclass, as JSON can hold it."""
    return str(value) if isinstance(value, Path) else asdict(value)


def say(text: str = "", **style: Any) -> None:
    """Print stored text without its secrets, and without letting its control characters drive the terminal."""
    click.secho(printable(_masked(text)), **style)


def _masked(shown: Any) -> Any:
    """All that a command prints passes through here, so no command has to remember to mask."""
    from ..store.credentials import shown_in

    call = _running()
    return shown_in(call.home if call and "home" in vars(call) else None, shown)


def _running() -> Call | None:
    context = click.get_current_context(silent=True)
    return context.meta.get(__name__) if context else None


def fill_bar(name: str, usage: Usage) -> None:
    filled = min(20, round(20 * usage["chars"] / usage["limit"]))
    bar = click.style("█" * filled, fg=usage["level"]) + "░" * (20 - filled)
    click.echo(f"{name:<10}{bar} {percent(usage):>4}  {usage['chars']:,} of {usage['limit']:,} characters")


def progress(label: str, items: Iterable[Any]) -> Iterator[Any]:
    """The items, with a bar on a terminal unless there are only a few."""
    few = isinstance(items, list) and len(items) < 10
    with click.progressbar(items, label=label, file=sys.stderr, hidden=few or not sys.stderr.isatty()) as bar:
        yield from bar


def text_options(function: Callable[..., None]) -> Callable[..., None]:
    """--text and --file; pass both to `given_text`."""
    file_help = "Read the text from a file, or from standard input with -."
    function = click.option("--file", type=click.Path(allow_dash=True, path_type=Path), help=file_help)(function)
    return click.option("--text", help="The text itself.")(function)


def given_text(text: str | None, file: Path | None) -> str:
    if (file is None) == (text is None):
        raise BadInput("Give the text with either --text or --file.")
    if file:
        text = decode(sys.stdin.buffer.read(), "Standard input").text if str(file) == "-" else read_text(file)
    if call := _running():
        call.refuse_erased(text or "")
    return text or ""


home_option = click.option("--home", metavar="DIR", help="The Hermes home to use.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
project_option = click.option("--project", help="A project's name or id; by default the agent's own store.")


def standard(function: Callable[..., int | None]) -> Callable[..., None]:
    """Put this under `@click.command`. The function gets a `Call` first, and may return an exit code."""

    @home_option
    @json_option
    @functools.wraps(function)
    def run(home: str | None, as_json: bool, **arguments: Any) -> None:
        context = click.get_current_context()
        outer = context.find_root().obj or {}
        call = Call(home or outer.get("home"), as_json or outer.get("as_json", False))
        context.meta[__name__] = call
        try:
            _check_text(arguments)
            with scan_budget.keeping(scan_budget.of_a_command()):
                code = function(call, **arguments)
        except HmemError as error:
            code = _fail(call, str(error), error.exit_code)
        except BrokenPipeError:
            raise
        except OSError as error:
            code = _fail(call, explain(error), 2)
        context.exit(code or 0)

    return run


def _check_text(arguments: Mapping[str, Any]) -> None:
    for name, given in arguments.items():
        texts = given if isinstance(given, tuple) else [given]
        if any(isinstance(text, str) and NOT_UTF8.search(text) for text in texts):
            raise BadInput(f"The {name} argument holds bytes that are not UTF-8. Set the terminal to UTF-8.")


def _fail(call: Call, message: str, code: int) -> int:
    say(f"hmem: {message}", err=True)
    if call.as_json:
        call.show({"error": printable(message)}, "")
    return code
