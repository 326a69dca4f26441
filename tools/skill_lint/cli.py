"""The `skill-lint` command."""

import atexit
import gc
import io
import os
import sys
from contextvars import copy_context
from pathlib import Path
from typing import Any

import click

from .api import prepare
from .baseline import new_findings, write_baseline
from .config import ConfigError, rule_names
from .findings import AGENTS
from .report import FORMATS, as_diff, rule_reference
from .run import Checker
from .schema import FRONTMATTER
from .search import Search
from .source import DRAFTS


class Unusable(click.ClickException):
    exit_code = 2


def _names(_context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> list[str]:
    names = [name for value in values for name in value.replace(",", " ").split()]
    if option.name != "target" and (unknown := [name for name in names if name not in rule_names()]):
        raise click.BadParameter(f"there is no rule {unknown[0]!r}; skill-lint --rules lists them")
    return names


@click.command(epilog="Example: skill-lint skills/ --strict --format github")
@click.argument("paths", nargs=-1, type=click.Path(exists=True))
@click.option("--format", "style", type=click.Choice(list(FORMATS)), default="text", help="How to print findings.")
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option("--fix", is_flag=True, help="Repair what is mechanical, then report what is left.")
@click.option("--diff", is_flag=True, help="Show what --fix would change, and change nothing.")
@click.option("--notes", is_flag=True, help="Print notes too, not only their number.")
@click.option("--target", multiple=True, callback=_names, metavar="AGENTS", help=f"Only these: {', '.join(AGENTS)}.")
@click.option("--select", multiple=True, callback=_names, metavar="RULES", help="Run only these rules or families.")
@click.option("--ignore", multiple=True, callback=_names, metavar="RULES", help="Skip these rules or families.")
@click.option("--profile", type=click.Choice(list(FRONTMATTER)), help="spec: the Agent Skills specification alone.")
@click.option("--scan/--no-scan", default=None, help="Require or skip Hermes's scanner (default: ask it if present).")
@click.option("--baseline", type=click.Path(exists=True, dir_okay=False), help="Report only what this file lacks.")
@click.option("--write-baseline", type=click.Path(dir_okay=False), help="Accept today's findings into this file.")
@click.option("--config", "file", type=click.Path(exists=True, dir_okay=False), help="Use this settings file.")
@click.option("--rules", is_flag=True, help="Print the rule reference and exit.")
@click.version_option(package_name="hermes-memory-pack")
def main(paths: tuple[str, ...], style: str, file: str | None, **options: Any) -> None:
    """Check that Agent Skills will install, open and run. PATHS are skills, folders or files (default: this folder).

    Exits 1 on errors, and 2 on wrong usage or settings.
    """
    atexit.register(gc.freeze)  # spares the collection at exit, a tenth of the time for one skill
    gc.set_threshold(20_000)  # the run is short, and parsing makes many objects that stay
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    if options["rules"]:
        return click.echo(rule_reference())
    here = str(Path.cwd()).rstrip(os.sep) + os.sep
    try:
        given = {name: options[name] for name in ("profile", "select", "ignore", "target", "scan")}
        search = prepare(paths, file, **given)
        if options.get("diff"):
            click.echo(changes := copy_context().run(_preview, search, here), nl=False)
            sys.exit(int(bool(changes)))
        findings = (checker := Checker(search.config, options["fix"])).everything(search)
        if options["write_baseline"]:
            write_baseline(Path(options["write_baseline"]), findings)
        if baseline := options["write_baseline"] or options["baseline"]:
            findings = new_findings(Path(baseline), findings)
    except (ConfigError, OSError) as error:
        raise Unusable(str(error)) from error
    read = style in ("text", "github")  # by a person: data formats always hold the notes, and nothing but data
    if read and checker.unscanned:
        click.echo(f"Hermes's security scanner was not asked, and can still block an install: {checker.unscanned}.")
    notes = {"notes": bool(options.get("notes") or options["select"])} if read else {}
    click.echo(FORMATS[style]([f._replace(path=_shown(f.path, here)) for f in findings], len(search.skills), **notes))
    failing = ("error", "warning") if options["strict"] else ("error",)
    sys.exit(int(any(finding.severity in failing for finding in findings)))


def _shown(path: str, here: str) -> str:
    return "." if path + os.sep == here else path.removeprefix(here).replace(os.sep, "/")


def _preview(search: Search, here: str) -> bytes:
    DRAFTS.set(drafts := dict[str, tuple[str, bytes]]())
    Checker(search.config, fix=True).everything(search)
    changes = ((old, new, Path(old).read_bytes(), data) for old, (new, data) in sorted(drafts.items()))
    return b"".join(as_diff(_shown(old, here), _shown(new, here), *contents) for old, new, *contents in changes)
