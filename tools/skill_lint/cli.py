"""The `skill-lint` command."""

import atexit
import gc
import io
import os
import sys
from importlib import import_module
from pathlib import Path

import click

from .config import Config, ConfigError, find_config, read_config, rule_names
from .report import FORMATS, rule_reference
from .run import Checker
from .schema import FRONTMATTER
from .search import Search


class Unusable(click.ClickException):
    exit_code = 2


def _names(_context: click.Context, _option: click.Parameter, values: tuple[str, ...]) -> list[str]:
    names = [name for value in values for name in value.replace(",", " ").split()]
    if unknown := [name for name in names if name not in rule_names()]:
        raise click.BadParameter(f"there is no rule {unknown[0]!r}; skill-lint --rules lists them")
    return names


@click.command(epilog="Example: skill-lint skills/ --strict --format github")
@click.argument("paths", nargs=-1, type=click.Path(exists=True))
@click.option("--format", "style", type=click.Choice(list(FORMATS)), default="text", help="How to print findings.")
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option("--fix", is_flag=True, help="Repair what is mechanical, then report what is left.")
@click.option("--select", multiple=True, callback=_names, metavar="RULES", help="Run only these rules or families.")
@click.option("--ignore", multiple=True, callback=_names, metavar="RULES", help="Skip these rules or families.")
@click.option("--profile", type=click.Choice(list(FRONTMATTER)), help="spec: the Agent Skills specification alone.")
@click.option("--scan", is_flag=True, help="Also run Hermes's security scanner (needs hermes-agent).")
@click.option("--config", "file", type=click.Path(exists=True, dir_okay=False), help="Use this settings file.")
@click.option("--rules", is_flag=True, help="Print the rule reference and exit.")
@click.version_option(package_name="hermes-memory-pack")
def main(
    paths: tuple[str, ...],
    style: str,
    strict: bool,
    fix: bool,
    select: list[str],
    ignore: list[str],
    profile: str | None,
    scan: bool,
    file: str | None,
    rules: bool,
) -> None:
    """Check that Agent Skills will install and load. PATHS are skills, folders or files (default: this folder).

    Exits 1 on errors, and 2 on wrong usage or settings.
    """
    atexit.register(gc.freeze)  # spares the collection at exit, a tenth of the time for one skill
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    if rules:
        click.echo(rule_reference())
        return
    if scan:
        _require_scanner()
    # Not resolved: a linked skill goes by the name of its link.
    targets = [os.path.abspath(path) for path in paths or ["."]]
    try:
        config = _settings(targets, file)
        config = config._replace(
            profile=profile or config.profile,
            select=select or config.select,
            ignore=[*(() if select else config.ignore), *ignore],
            scan=scan,
        )
        search = Search(targets, config)
        findings = Checker(config, fix).everything(search)
    except (ConfigError, OSError) as error:
        raise Unusable(str(error)) from error
    here = str(Path.cwd()).rstrip(os.sep) + os.sep
    shown = [f._replace(path=_shown(f.path, here)) for f in findings]
    click.echo(FORMATS[style](shown, len(search.skills)))
    failing = ("error", "warning") if strict else ("error",)
    sys.exit(int(any(finding.severity in failing for finding in findings)))


def _shown(path: str, here: str) -> str:
    return "." if path + os.sep == here else path.removeprefix(here).replace(os.sep, "/")


def _settings(targets: list[str], file: str | None) -> Config:
    if file:
        if config := read_config(Path(os.path.abspath(file))):
            return config
        raise ConfigError(f"{file} has no [tool.skill-lint] table")
    try:
        start = Path(os.path.commonpath(targets))
    except ValueError:  # several drives
        start = Path.cwd()
    return find_config(start) or Config(Path.cwd())


def _require_scanner() -> None:
    try:
        import_module("tools.skills_guard")
    except ImportError as error:
        raise Unusable(f"--scan needs hermes-agent in the same environment as skill-lint ({error})") from error
