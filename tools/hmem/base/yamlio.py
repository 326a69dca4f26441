"""YAML that is safe to read, and edits that keep a person's comments."""

import io
import re
from collections.abc import Callable
from typing import Any

import yaml

from .decoding import MIB
from .errors import BadInput

MAX_DEPTH = 32
INDENTED_LIST = re.compile(r"^( *)[^\s#-].*:\s*\n\1 +- ", re.MULTILINE)
STRAYS = {"\t": "it is indented with a tab; use spaces", "`": "remove the Markdown code fence"}
_TYPED = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_STRINGS = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def load_mapping(text: str, where: str, *, strings: bool = False, limit: int = MIB) -> dict[str, Any]:
    """With `strings`, every scalar stays text: a title of `No` or `2024` is not a boolean or a number."""
    try:
        _check_bounds(text, where, limit)
        data = yaml.load(text, _STRINGS if strings else _TYPED)
    except (yaml.YAMLError, ValueError) as error:
        # The library's own message quotes the line, which may hold a secret.
        mark = getattr(error, "problem_mark", None)
        line = f" on line {mark.line + 1}" if mark else ""
        problem = getattr(error, "problem", None) or getattr(error, "reason", None) or "a value cannot be read"
        if mark and (start := "".join(text.split("\n")[mark.line : mark.line + 1]).lstrip(" ")[:1]) in STRAYS:
            problem = STRAYS[start]
        raise BadInput(f"{where} is not valid YAML{line}: {problem}.") from None
    if not isinstance(data or {}, dict):
        raise BadInput(f"{where} must hold `key: value` lines.")
    return data or {}


def _check_bounds(text: str, where: str, limit: int) -> None:
    """Measure depth and expanded size on the event stream, before anything is built."""
    size = 0
    open_nodes: list[tuple[str | None, int]] = []
    anchors: dict[str | None, int] = {}
    for event in yaml.parse(text, _STRINGS):
        if isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append((event.anchor, size))
            anchors.pop(event.anchor, None)
            size += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = open_nodes.pop()
            anchors[anchor] = size - start
        elif isinstance(event, yaml.ScalarEvent):
            anchors[event.anchor] = len(event.value) + 1
            size += len(event.value) + 1
        elif isinstance(event, yaml.AliasEvent):
            endless = any(anchor == event.anchor for anchor, _ in open_nodes)
            size += limit if endless else anchors.get(event.anchor, 0)
        if len(open_nodes) > MAX_DEPTH:
            raise BadInput(f"{where} nests YAML over the limit of {MAX_DEPTH} levels.")
        if size > limit:
            raise BadInput(f"{where} expands through YAML aliases past the limit of {limit // MIB} MiB.")


class _Dumper(yaml.SafeDumper):
    """Also quotes what only YAML 1.2 takes for a number, or `edit` would turn the hash 123e456 into `.inf`."""


_Dumper.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"[-+]?(?:0o[0-7_]+|[\d_.]+(?:[eE][-+]?\d+)?)$"), list("-+.0123456789")
)


def dump(data: dict[str, Any]) -> str:
    return yaml.dump(data, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=2**30)


def edit(text: str, where: str, change: Callable[[dict[str, Any]], object]) -> str:
    """The text after `change` has altered its mapping in place; comments, order and quoting survive."""
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    if not load_mapping(text, where, strings=True, limit=10 * MIB):
        fresh: dict[str, Any] = {}
        change(fresh)
        comments = "".join(line + "\n" for line in text.splitlines() if line.lstrip().startswith("#"))
        return comments + (dump(fresh) if fresh else "")
    editor = YAML()
    editor.preserve_quotes = True
    editor.width = 2**30
    if INDENTED_LIST.search(text):
        editor.indent(mapping=2, sequence=4, offset=2)
    try:
        data = editor.load(text)
    except (YAMLError, ValueError) as error:
        cause = "a key appears twice" if "Duplicate" in type(error).__name__ else "a value cannot be read"
        raise BadInput(f"{where} cannot be edited safely: {cause}. Correct it by hand first.") from None
    change(data)
    output = io.StringIO()
    editor.dump(data, output)
    return output.getvalue()
