"""Settings from `.skill-lint.toml` or `[tool.skill-lint]` in pyproject.toml."""

import json
import tomllib
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, NamedTuple

from .findings import AGENTS, GATES, RULES, SEVERITIES, Rule
from .scanner import Scanner
from .schema import FRONTMATTER, TEXT, Schema, violations

# SKILL.md: the specification's advice, and the most that Hermes's skill_manage accepts. 0 is no limit.
BUDGETS = {
    "skill": {"lines": 500, "chars": 100_000, "tokens": 5_000},
    "reference": {"lines": 0, "chars": 100_000, "tokens": 25_000},
    "prompt": {"lines": 500, "chars": 100_000, "tokens": 5_000},
}


class ConfigError(Exception):
    """The settings cannot be used; the message names the file and the cause."""


class Config(NamedTuple):
    root: Path
    profile: str = "hermes"
    select: Iterable[str] = ()
    ignore: Iterable[str] = ()
    exclude: Iterable[str] = ()
    docs: Iterable[str] = ()
    shared: Iterable[str] = ()
    severity: Mapping[str, str] = {}
    budgets: Mapping[str, Mapping[str, int]] = {}
    scan: bool | None = None  # None asks the scanner if Hermes is at hand
    scanner: Scanner | None = None
    target: Iterable[str] = ()
    git_ignored: frozenset[str] = frozenset()

    def budget(self, kind: str, unit: str) -> int:
        return self.budgets.get(kind, {}).get(unit, BUDGETS.get(kind, {}).get(unit, 0))

    @property
    def wants_spec(self) -> bool:
        return self.profile == "spec" or "spec" in self.target

    def enables(self, rule: Rule) -> bool:
        wanted = covers(self.select, rule.id) if self.select else rule.spec or self.profile != "spec"
        return wanted and not covers(self.ignore, rule.id)

    def weigh(self, severity: str, agents: list[str]) -> str | None:
        """What a fault for these agents means to this pack; None if nothing. It fails only where the pack is to go."""
        if self.target:
            refused = any(covers(self.target, a) or covers([a], t) for a in agents for t in self.target)
            if agents and not refused and "spec" not in agents:
                return None
        else:
            refused = self.profile == "spec" or not set(agents) <= set(GATES)
        return "warning" if severity == "error" and agents and not refused else severity

    def excludes(self, path: str) -> bool:
        """Whether git ignores the path, or it or a folder above it matches an `exclude` pattern."""
        if path in self.git_ignored or not self.exclude or not Path(path).is_relative_to(self.root):
            return path in self.git_ignored
        name = Path(path).relative_to(self.root).as_posix() + "/"
        return any(fnmatchcase(name, pattern.removeprefix("./").strip("/") + "/*") for pattern in self.exclude)


def covers(names: Iterable[str], rule_id: str) -> bool:
    """A name is a rule's id or its family: `link` covers `link-broken`."""
    return any(name in (rule_id, rule_id.partition("-")[0]) for name in names)


def rule_names() -> list[str]:
    return sorted({*RULES, *(name.partition("-")[0] for name in RULES)})


def find_config(start: Path) -> Config | None:
    """The nearest settings at or above `start`, within its repository. Settings that exclude it do not count."""
    for folder in (start, *start.parents):
        for file in (folder / ".skill-lint.toml", folder / "pyproject.toml"):
            if file.is_file() and (config := read_config(file)):
                return None if config.excludes(str(start)) else config
        if (folder / ".git").exists():
            break
    return None


def read_config(file: Path) -> Config | None:
    """None for a pyproject.toml without our table."""
    if (table := _read_table(file)) is None:
        return None
    for error in violations(table, _schema()):
        where = ".".join(map(str, error.absolute_path)) or "settings"
        known = f"; known keys: {', '.join(error.schema['properties'])}" if error.validator_value is False else ""  # type: ignore[index]
        cause = "must be a relative path inside the project" if error.validator == "pattern" else error.message
        raise ConfigError(f"{file}: {where}: {cause}{known}")
    return Config(file.parent, **table)


def _read_table(file: Path) -> Any:
    shared_file = file.name == "pyproject.toml"
    try:
        data = file.read_bytes()
        ours = not shared_file or b"skill-lint" in data.replace(b"\0", b"")
        table = tomllib.loads(data.decode(json.detect_encoding(data))) if ours else {}
    except (OSError, ValueError, RecursionError) as error:
        raise ConfigError(f"{file}: {error}") from error
    if isinstance(tools := table.get("tool"), dict) and "skill-lint" in tools:
        return tools["skill-lint"]
    return None if shared_file else table


def _schema() -> Schema:
    def closed(properties: Schema) -> Schema:
        return {"type": "object", "properties": properties, "additionalProperties": False}

    names: Schema = {"type": "array", "items": {"enum": rule_names()}}
    paths = {"type": "array", "items": TEXT | {"pattern": r"^(?![/\\]|\w:|\.\.|\./?$)."}}
    budget = closed({unit: {"type": "integer", "minimum": 0} for unit in BUDGETS["skill"]})
    levels = closed({name: {"enum": list(SEVERITIES)} for name in RULES})
    keys = {"profile": {"enum": list(FRONTMATTER)}, "select": names, "ignore": names, "severity": levels}
    keys |= {"target": {"type": "array", "items": {"enum": list(AGENTS)}}, "exclude": paths, "docs": paths}
    return closed(keys | {"shared": paths, "budgets": closed(dict.fromkeys(BUDGETS, budget))})
