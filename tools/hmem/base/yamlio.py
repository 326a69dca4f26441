"""YAML that is safe to read, and edits that keep a person's comments. Newer Hermes ships no PyYAML."""

import io
import re
from collections.abc import Callable, Iterable
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.constructor import DuplicateKeyError, SafeConstructor
from ruamel.yaml.error import YAMLError
from ruamel.yaml.main import CParser  # type: ignore[attr-defined]
from ruamel.yaml.nodes import ScalarNode
from ruamel.yaml.resolver import VersionedResolver
from ruamel.yaml.scanner import Scanner

from .decoding import MIB
from .errors import BadInput, OverLimit

MAX_DEPTH = 32
INDENTED_LIST = re.compile(r"^( *)[^\s#-].*:\s*\n\1 +- ", re.MULTILINE)
STRAYS = {"\t": "it is indented with a tab; use spaces", "`": "remove the Markdown code fence"}
_NAME = re.compile(r"[yYnN]|[-+]?_.*|[-+]?\d[\d_]*[eE][-+]?\d+|[-+]?[\d_.]+[eE]\d+")
"""A boolean or a number to the letter of YAML 1.1, but to people a name or a hash."""
_NEWER_NUMBER = re.compile(r"[-+]?(?:0o[0-7_]+|[\d_.]+(?:[eE][-+]?\d+)?)")


class _Resolver(VersionedResolver):
    """YAML 1.1, as Hermes reads it: `off` and `no` are booleans."""

    processing_version = (1, 1)

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        is_name = kind is ScalarNode and _NAME.fullmatch(value)
        return self.DEFAULT_SCALAR_TAG if is_name else super().resolve(kind, value, implicit)


class _Quoting(_Resolver):
    """Also quotes what only YAML 1.2 takes for a number, or `edit` would turn the hash 123e456 into `.inf`."""

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        found = super().resolve(kind, value, implicit)
        unsafe = kind is ScalarNode and implicit[0] and _NEWER_NUMBER.fullmatch(value)
        return super().resolve(kind, "0.0", implicit) if unsafe and found == self.DEFAULT_SCALAR_TAG else found


class _Scanner(Scanner):
    scanner_processing_version = (1, 2)  # or [why?] would be refused


class _Constructor(SafeConstructor):
    def check_mapping_key(self, *_: Any, **__: Any) -> bool:
        """Of a key that stands twice, the last counts."""
        return True


def load_mapping(text: str, where: str, *, strings: bool = False, limit: int = MIB) -> dict[str, Any]:
    """With `strings`, every scalar stays text: a title of `No` or `2024` is not a boolean or a number."""
    try:
        try:
            data = _load(text, where, strings, limit, pure=CParser is None)
        except YAMLError:  # The parser in C is many times faster, but refuses some valid YAML, such as [http://x].
            data = _load(text, where, strings, limit, pure=True)
    except (YAMLError, ValueError, TypeError, LookupError, AssertionError) as error:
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


def _load(text: str, where: str, strings: bool, limit: int, *, pure: bool) -> Any:
    parsed = YAML(typ="safe", pure=True).parse(text) if pure else iter(CParser(text).get_event, None)
    stream = _bounded(parsed, where, limit)
    if strings:
        return _as_text(stream)
    reader = YAML(typ="safe", pure=pure)
    reader.Resolver, reader.Constructor, reader.Scanner = _Resolver, _Constructor, _Scanner if pure else None
    return reader.load(text)


def _as_text(stream: list[Any]) -> Any:
    """Built from the events at hand: indexing a store is mostly reading frontmatter, and a second parse triples it."""
    open_nodes: list[tuple[Any, list[Any]]] = [(None, [])]
    anchors: dict[str | None, Any] = {}
    for event in stream:
        value: Any
        if isinstance(event, events.ScalarEvent):
            value = anchors[event.anchor] = event.value
        elif isinstance(event, events.CollectionStartEvent):
            open_nodes.append((event.anchor, []))
            continue
        elif isinstance(event, events.CollectionEndEvent):
            anchor, items = open_nodes.pop()
            is_mapping = isinstance(event, events.MappingEndEvent)
            value = anchors[anchor] = dict(zip(items[::2], items[1::2], strict=True)) if is_mapping else items
        elif isinstance(event, events.AliasEvent):
            value = anchors[event.anchor]
        else:
            continue
        open_nodes[-1][1].append(value)
    (document,) = open_nodes[0][1] or [None]
    return document


def _bounded(stream: Iterable[Any], where: str, limit: int) -> list[Any]:
    """The parser's events, with depth and expanded size measured before anything is built."""
    size, seen = 0, []
    open_nodes: list[tuple[str | None, int]] = []
    anchors: dict[str | None, int] = {}
    for event in stream:
        seen.append(event)
        if isinstance(event, events.CollectionStartEvent):
            open_nodes.append((event.anchor, size))
            anchors.pop(event.anchor, None)
            size += 1
        elif isinstance(event, events.CollectionEndEvent):
            anchor, start = open_nodes.pop()
            anchors[anchor] = size - start
        elif isinstance(event, events.ScalarEvent):
            anchors[event.anchor] = len(event.value) + 1
            size += len(event.value) + 1
        elif isinstance(event, events.AliasEvent):
            endless = any(anchor == event.anchor for anchor, _ in open_nodes)
            size += limit if endless else anchors.get(event.anchor, 0)
        if len(open_nodes) > MAX_DEPTH:
            raise OverLimit(f"{where} nests YAML over the limit of {MAX_DEPTH} levels.")
        if size > limit:
            raise OverLimit(f"{where} expands through YAML aliases past the limit of {limit // MIB} MiB.")
    return seen


def dump(data: dict[str, Any]) -> str:
    writer, output = YAML(typ="safe", pure=True), io.StringIO()
    writer.Resolver, writer.width, writer.default_flow_style = _Quoting, 2**30, False
    writer.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    writer.dump(data, output)
    return output.getvalue()


def edit(text: str, where: str, change: Callable[[dict[str, Any]], object]) -> str:
    """The text after `change` has altered its mapping in place; comments, order and quoting survive."""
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
        cause = "a key appears twice" if isinstance(error, DuplicateKeyError) else "a value cannot be read"
        raise BadInput(f"{where} cannot be edited safely: {cause}. Correct it by hand first.") from None
    change(data)
    output = io.StringIO()
    editor.dump(data, output)
    return output.getvalue()
