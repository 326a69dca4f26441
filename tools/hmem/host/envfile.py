"""$HERMES_HOME/.env: the one place where secret values live."""

import io
import re
from collections.abc import Callable

from ..base.decoding import MIB, read_text
from ..base.errors import BadInput, Refused
from ..base.files import locked, sweep, write_atomic
from .home import Home

NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
GENERATED = re.compile(r"HMEM_[A-Z0-9_]+_VALUE")
PASSWORD_NAME = re.compile(r"PASS|PWD")
SECRET_NAME = re.compile(r"(?:^|_)(?:KEY|TOKEN|SECRET|PASSWORD|PASSWD|PASS|PWD|PAT)$")
SHORTEST_KNOWN = 6
"""A shorter value, such as a PIN, would match ordinary numbers wherever it was looked for."""
DEFAULTS = re.compile(
    r"(?i)change(?:me|it)|default|example|grafana|mariadb|minioadmin|mongodb|password|postgres(?:ql)?|rabbitmq"
    r"|raspberry|secret|testing|ubuntu|vagrant"
)
"""Passwords that software ships with. They hide nothing, and are everyday words in memory."""
PLAIN_WORDS = re.compile(r"[a-z]{1,12}(?:[-_][a-z]{1,12})?|[A-Z][a-z]{1,11}")


def read_source(home: Home) -> str:
    return read_text(home.env_path, MIB) if home.env_path.exists() else ""


def read(home: Home) -> dict[str, str]:
    """The variables, as Hermes's loader gives them."""
    return _values(read_source(home))


def secret_values(variables: dict[str, str]) -> dict[str, str]:
    """The values worth looking for in text, each with its name."""
    return {
        value: name
        for name, value in variables.items()
        if is_telltale(value) and (GENERATED.fullmatch(name) or _is_credential(name, value))
    }


def is_telltale(value: str) -> bool:
    """Whether a secret value gives something away even where nothing calls it a secret."""
    return len(value) >= SHORTEST_KNOWN and not DEFAULTS.fullmatch(value)


def _is_credential(name: str, value: str) -> bool:
    """Only a password can be a plain word: OLLAMA_API_KEY=ollama merely fills a field that must not be empty."""
    if not SECRET_NAME.search(name) or value.startswith(("/", "~")):
        return False
    if PLAIN_WORDS.fullmatch(value):
        return bool(PASSWORD_NAME.search(name)) and value.upper() not in name.split("_")
    return True


def store(home: Home, variables: dict[str, str], *, overwrite: bool = False) -> None:
    """Set the variables, having proved that each comes back unchanged and that no other is disturbed."""
    for name, value in variables.items():
        if not NAME.fullmatch(name):
            raise BadInput("A variable's name is letters, digits and underscores, and starts with no digit.")
        if name.endswith(("_KEY", "_TOKEN", "_SECRET")) and not value.isascii():
            raise Refused(f"Hermes strips non-ASCII characters from {name}. Use a name that ends in _VALUE.")

    def change(source: str) -> str:
        known = _values(source)
        fresh = {name: value for name, value in variables.items() if known.get(name) != value}
        if not overwrite and (taken := [name for name in fresh if known.get(name)]):
            raise Refused(f"{taken[0]} already has another value in {home.env_path}; it was not overwritten.")
        lines = "".join(f"{name}={_quote(value)}\n" for name, value in fresh.items())
        result = _ended(_without(source, set(fresh))) + lines if fresh else source
        loaded = _values(result)
        if wrong := [name for name in variables if loaded.get(name) != variables[name]]:
            raise Refused(f"{wrong[0]} would not load unchanged from {home.env_path}. Look for an unclosed quote.")
        return result

    _rewrite(home, change)


def comment(home: Home, label: str, default: str | None = None) -> str | None:
    """The word in the file's `# label: word` comment; `default` is written there if it has none."""

    def find(source: str) -> str | None:
        match = re.search(rf"^# {re.escape(label)}: (\S+)", source, re.MULTILINE)
        return match[1] if match else None

    if default and not find(read_source(home)):
        _rewrite(home, lambda source: source if find(source) else f"{_ended(source)}# {label}: {default}\n")
    return find(read_source(home))


def _rewrite(home: Home, change: Callable[[str], str]) -> None:
    with locked(home.path / ".env.lock"):
        sweep(home.env_path)
        source = read_source(home)
        if (result := change(source)) != source:
            write_atomic(home.env_path, result.encode(), mode=0o600)


def _ended(source: str) -> str:
    return source + "\n" if source and not source.endswith("\n") else source


def _values(source: str) -> dict[str, str]:
    if not source:
        return {}
    from dotenv.main import resolve_variables
    from dotenv.parser import parse_stream

    pairs = ((line.key, line.value) for line in parse_stream(io.StringIO(source)) if line.key)
    return {name: value or "" for name, value in resolve_variables(pairs, override=True).items()}


def _without(source: str, names: set[str]) -> str:
    from dotenv.parser import parse_stream

    return "".join(line.original.string for line in parse_stream(io.StringIO(source)) if line.key not in names)


def _quote(value: str) -> str:
    if "\0" in value:
        raise Refused("An environment variable cannot hold a NUL character.")
    # The loader expands ${X} even in single quotes; an unnamed variable's default gets a literal $ past it.
    text = value.replace("${", "${:-$}{").replace("\\", "\\\\")
    if value.endswith("\\"):
        text += "${:-}"  # or the loader takes the closing quote as escaped
    if "\n" in text or "\r" in text:
        return '"' + text.replace('"', '\\"').replace("\n", "\\n").replace("\r", "\\r") + '"'
    return "'" + text.replace("'", "\\'") + "'"
