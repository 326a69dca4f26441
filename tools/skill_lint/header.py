"""Frontmatter YAML: loaded within bounds, with the position of each key and the repeats that PyYAML hides."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml
from frontmatter.default_handlers import SafeLoader, YAMLHandler

from .source import MAX_BYTES

MAX_DEPTH = 32
_AMBIGUOUS = re.compile(r"timestamp .*|bool (?i:yes|no|on|off)|(int|float) .*:.*")


class Fault(NamedTuple):
    """`kind` is `syntax` or `bounds`. Lines and columns count from 0, within the YAML."""

    kind: str
    message: str
    line: int = 0
    column: int = 0
    actual: int | None = None
    limit: int | None = None


class Entry(NamedTuple):
    path: tuple[str, ...]
    key: yaml.Node
    value: yaml.Node


class Header(NamedTuple):
    fields: Any = None
    entries: tuple[Entry, ...] = ()
    fault: Fault | None = None
    placeholders: tuple[yaml.Node, ...] = ()


class Ambiguous(str):
    """A bare date, time, `yes` or `off`: text in YAML 1.2, but not to PyYAML, which Hermes uses."""


class _Loader(SafeLoader):  # type: ignore[misc]
    def construct_document(self, node: yaml.Node) -> Header:
        entries = tuple(_entries(node, (), set()))  # first: construction folds merge keys into the nodes
        self.placeholders: list[yaml.Node] = []
        return Header(super().construct_document(node), entries, None, tuple(self.placeholders))

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        if isinstance(node, yaml.MappingNode) and any(isinstance(key, yaml.CollectionNode) for key, _ in node.value):
            self.placeholders.append(node)  # `{{NAME}}` is valid YAML, but PyYAML cannot build it
            return {}
        odd = isinstance(node.value, str) and _AMBIGUOUS.fullmatch(f"{node.tag.rpartition(':')[2]} {node.value}")
        return Ambiguous(node.value) if odd else super().construct_object(node, deep)


# YAML 1.2, which the skills CLI reads, takes 1e3, 089 and 0o7 for numbers; PyYAML alone would call them text.
_NUMBER = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?$")
_Loader.add_implicit_resolver("tag:yaml.org,2002:float", _NUMBER, "-+.0123456789")
_Loader.add_implicit_resolver("tag:yaml.org,2002:int", re.compile(r"0o[0-7]+$"), "0")


def load_header(text: str) -> Header:
    try:
        if fault := _out_of_bounds(text):
            return Header(fault=fault)
        return YAMLHandler().load(text, Loader=_Loader) or Header({})
    except yaml.MarkedYAMLError as error:
        # An unclosed quote or bracket is noticed at the very end; its start is the useful place.
        at_end = error.problem_mark is None or error.problem_mark.line >= text.count("\n")
        mark = (at_end and error.context_mark) or error.problem_mark
        return Header(fault=Fault("syntax", str(error.problem), *((mark.line, mark.column) if mark else ())))
    except (yaml.YAMLError, ValueError, LookupError, AttributeError) as error:  # PyYAML lets these out for bad scalars
        return Header(fault=Fault("syntax", str(error).partition("\n")[0]))


def quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _entries(node: yaml.Node, path: tuple[str, ...], seen: set[int]) -> Iterator[Entry]:
    if isinstance(node, yaml.ScalarNode) or id(node) in seen:
        return
    seen.add(id(node))
    for index, item in enumerate(node.value):
        if isinstance(node, yaml.SequenceNode):
            yield from _entries(item, (*path, str(index)), seen)
        elif isinstance(item[0], yaml.ScalarNode):
            yield Entry((*path, item[0].value), *item)
            yield from _entries(item[1], (*path, item[0].value), seen)


def _out_of_bounds(text: str) -> Fault | None:
    """Measure the event stream, which neither recurses nor expands, before anything is built from it."""
    if "&" not in text and sum(map(text.count, "[{-:?")) <= MAX_DEPTH // 2:
        return None
    # Each open collection's anchor, size and depth, and each anchor's size and depth, with aliases expanded.
    stack: list[tuple[str | None, int, int]] = [(None, 1, 0)]
    anchors: dict[str | None, tuple[int, int]] = {}
    for event in yaml.parse(text, Loader=SafeLoader):
        size = depth = 0
        if isinstance(event, yaml.CollectionStartEvent):
            stack.append((event.anchor, 1, 0))
            anchors[event.anchor] = MAX_BYTES + 1, 0  # an alias of an open collection never ends
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, size, depth = stack.pop()
            anchors[anchor] = size, (depth := depth + 1)
        elif isinstance(event, yaml.ScalarEvent):
            size, depth = anchors[event.anchor] = len(event.value) or 1, 0
        elif isinstance(event, yaml.AliasEvent):
            size, depth = anchors.get(event.anchor, (1, 0))
        anchor, total, deepest = stack.pop()
        stack.append((anchor, total := total + size, max(deepest, depth)))
        depth, line = len(stack) - 1 + depth, event.start_mark.line if event.start_mark else 0
        if depth > MAX_DEPTH:
            return Fault("bounds", f"is nested more than {MAX_DEPTH} deep", line, 0, depth, MAX_DEPTH)
        if total > MAX_BYTES:
            return Fault("bounds", "expands through aliases to more than 1 MiB", line, 0, total, MAX_BYTES)
    return None
