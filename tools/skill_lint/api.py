"""The linter for Python programs."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from .config import Config, ConfigError, find_config, read_config
from .findings import AGENTS, Finding
from .run import Checker
from .search import Search, git_ignored

__all__ = ["ConfigError", "Finding", "lint"]


def lint(
    paths: Iterable[str | Path] = (".",), *, fix: bool = False, scan: bool | None = None, target: Iterable[str] = ()
) -> list[Finding]:
    """Every finding, notes too, with absolute paths. Raises ConfigError for bad settings, OSError for a bad path."""
    agents = [target] if isinstance(target, str) else list(target)
    search = prepare([paths] if isinstance(paths, str | Path) else paths, scan=scan, target=agents)
    return Checker(search.config, fix).everything(search)


def prepare(paths: Iterable[str | Path], file: str | None = None, ignore: Iterable[str] = (), **given: Any) -> Search:
    """Find the settings and the skills. What is `given` replaces a setting, and `ignore` adds to its own."""
    # Not resolved: a linked skill goes by the name of its link.
    tops = [os.path.abspath(path) for path in paths if os.stat(path)] or [os.getcwd()]
    start = Path(os.path.commonpath(tops)) if len({Path(path).drive for path in tops}) == 1 else Path.cwd()
    if not (config := read_config(Path(os.path.abspath(file))) if file else find_config(start) or Config(Path.cwd())):
        raise ConfigError(f"{file} has no [tool.skill-lint] table")
    if unknown := sorted(set(given.get("target", ())) - set(AGENTS)):
        raise ConfigError(f"there is no agent {unknown[0]!r}; choose from {', '.join(AGENTS)}")
    config = config._replace(ignore=[*(() if given.get("select") else config.ignore), *ignore])
    chosen = {key: value for key, value in given.items() if value or key == "scan"}
    return Search(tops, config._replace(git_ignored=git_ignored(tops), **chosen))
