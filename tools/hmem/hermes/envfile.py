"""$HERMES_HOME/.env: the one place where secret values live."""

import io
import re
from collections.abc import Callable, Collection, Iterator
from functools import lru_cache
from pathlib import Path
from urllib.parse import unquote

from ..base.decoding import MIB, read_setting_file, read_text
from ..base.errors import BadInput, Refused
from ..base.files import locked, sweep, write_atomic
from ..secrets import values
from ..secrets.values import Shape
from .home import Home

NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
GENERATED = re.compile(r"HMEM_[A-Z0-9_]+_VALUE")
PASSWORD_NAME = re.compile(r"PASS|PWD|PSK")
SECRET_NAME = re.compile(r"(?:^|_)(?:KEY|TOKEN|SECRET|PASSWORD|PASSWD|PASS|PWD|PAT)$")
SHORTEST_KNOWN = 6
"""A shorter value, such as a PIN, would match ordinary numbers wherever it was looked for."""
PLAIN_WORDS = re.compile(r"[a-z]{1,12}(?:[-_][a-z]{1,12})?|[A-Z][a-z]{1,11}")
DECLARED = "# hmem secret: "
"""Before the name of a variable that someone has called a secret, whose value is secret whatever it looks like."""
_CREDENTIAL_NAME = re.compile(
    r"PASSW(?:OR)?D|PASSPHRASE|PASSCODE|SECRET|CREDENTIAL|MNEMONIC|(?:KEY|TOKEN|PASS|PWD)(?![A-Z])"
    r"|(?<![A-Z])(?:PAT|PSK|PW|PIN|TOK)(?![A-Z])"
)
_PUBLIC_NAME = re.compile(
    r"PUBLIC|PUBLISHABLE|(?:^|_)(?:S?ID|UUID|USER|USERNAME|NAME|HOST|HOSTNAME|SERVER|URL|URI|ENDPOINT|DOMAIN|ADDRESS"
    r"|EMAIL|CHANNEL|CHAT|ROOM|MODEL|IMAGE|VERSION|REGION|BUCKET|PROJECT|PATH|FILE|DIR|SSID|FINGERPRINT|SHA|COMMIT|DB"
    r"|DATABASE|ORG|ACCOUNT|PORT|TTL|TIMEOUT|LIMIT|LENGTH|SECONDS|TYPE|MODE|CMD|COMMAND|VOICE|REPO|BRANCH)S?(?:_\d+)?$"
)


def read_source(home: Home) -> str:
    return read_setting_file(home.env_path, _source)


def _source(path: Path) -> str:
    return read_text(path, MIB) if path.exists() else ""


def read(home: Home) -> dict[str, str]:
    """The variables, as Hermes's loader gives them."""
    return _values(read_source(home))


def declared(home: Home) -> set[str]:
    return set(re.findall(rf"(?m)^{DECLARED}(\w+)", read_source(home)))


def secret_values(variables: dict[str, str], declared: Collection[str] = ()) -> dict[str, str]:
    """The values worth looking for in text, each with its name."""
    return {
        secret: name
        for name, value in variables.items()
        for secret in ((value,) if name in declared else _secrets_in(name, value))
        if is_telltale(secret)
    }


def is_telltale(value: str) -> bool:
    """Whether a secret value gives something away even where nothing calls it a secret."""
    return len(value) >= SHORTEST_KNOWN and not values.STOCK.fullmatch(value)


@lru_cache(maxsize=4096)
def _secrets_in(name: str, value: str) -> tuple[str, ...]:
    """The value, if its name or its shape says that it is secret; else any part that is, as in a URL."""
    if GENERATED.fullmatch(name):
        return () if values.is_plain(value) else (value,)
    name = name.upper()
    if not is_telltale(value) or (values.is_placeholder(value) and not values.is_typical(value)):
        return ()
    if "://" not in value and not _PUBLIC_NAME.search(name) and _is_credential(name, value):
        return (value,)
    from ..secrets import finder  # scheduled jobs read the env file, and start sooner without the finder

    parts = [secret.value for secret in finder.find(value) if secret.sure]
    if _PUBLIC_NAME.search(name) and value.isalnum():
        return ()  # random, but an id
    return (*parts, *(unquote(part) for part in parts if "%" in part))


def _is_credential(name: str, value: str) -> bool:
    if not _CREDENTIAL_NAME.search(name):
        unbroken = len(value) >= 10 and value.isalnum() and values.shape(value) >= Shape.MIXED
        return unbroken or values.shape(value) == Shape.RANDOM or values.is_typical(value)
    if value.startswith(("/", "~")):
        return values.is_random(value) and "." not in value
    # Only a password can be a plain word: OLLAMA_API_KEY=ollama merely fills a field that must not be empty.
    if PLAIN_WORDS.fullmatch(value):
        return bool(PASSWORD_NAME.search(name)) and value.upper() not in name.split("_")
    return True


def store(home: Home, variables: dict[str, str], *, overwrite: bool = False, declare: Collection[str] = ()) -> None:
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
        marks = [f"{DECLARED}{name}\n" for name in declare if f"{DECLARED}{name}\n" not in result]
        result = _ended(result) + "".join(marks) if marks else result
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
        source = read_text(home.env_path, MIB) if home.env_path.exists() else ""
        if (result := change(source)) != source:
            write_atomic(home.env_path, result.encode(), mode=0o600)


def _ended(source: str) -> str:
    return source + "\n" if source and not source.endswith("\n") else source


def _values(source: str) -> dict[str, str]:
    if "${" not in source:
        return dict(_pairs(source)) if source else {}
    from dotenv.main import resolve_variables

    return {name: value or "" for name, value in resolve_variables(_pairs(source), override=True).items()}


@lru_cache(maxsize=8)
def _pairs(source: str) -> list[tuple[str, str]]:
    from dotenv.parser import parse_stream

    return [(line.key, line.value or "") for line in parse_stream(io.StringIO(source)) if line.key]


def _without(source: str, names: set[str]) -> str:
    from dotenv.parser import parse_stream

    return "".join(line.original.string for line in parse_stream(io.StringIO(source)) if line.key not in names)


def is_portable(value: str) -> bool:
    """Whether Hermes's simpler readers, behind /reload and a gateway's profiles, get the value as its start-up does."""
    return any(_unescaped(value))


def _unescaped(value: str) -> Iterator[str]:
    """The spellings that need no escape. The simpler readers take one line, and only strip a pair of quotes."""
    if value.splitlines() == [value] and not re.search(r"\$\{.*\}", value):
        if not re.search(r"'|\\\\|\\$", value):
            yield f"'{value}'"
        if not re.search(r'["\\]', value):
            yield f'"{value}"'
        if not re.search(r"^[\s'\"#]|\s#|\s$", value):
            yield value


def _quote(value: str) -> str:
    if "\0" in value:
        raise Refused("An environment variable cannot hold a NUL character.")
    if spelling := next(_unescaped(value), None):
        return spelling
    # The loader expands ${X} even in single quotes; an unnamed variable's default gets a literal $ past it.
    text = value.replace("${", "${:-$}{").replace("\\", "\\\\")
    if value.endswith("\\"):
        text += "${:-}"  # or the loader takes the closing quote as escaped
    if "\n" in text or "\r" in text:
        return '"' + text.replace('"', '\\"').replace("\n", "\\n").replace("\r", "\\r") + '"'
    return "'" + text.replace("'", "\\'") + "'"
