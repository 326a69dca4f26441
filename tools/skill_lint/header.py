"""Frontmatter YAML: loaded within bounds, with the position of each key and the repeats that PyYAML hides."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml
from frontmatter.default_handlers import SafeLoader, YAMLHandler

from .source import MAX_BYTES

MAX_DEPTH = 32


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


class _Loader(SafeLoader):  # type: ignore[misc]
    def construct_document(self, node: yaml.Node) -> Header:
        entries = tuple(_entries(node, (), set()))  # first: construction folds merge keys into the nodes
        return Header(super().construct_document(node), entries)


# YAML 1.2, which the skills CLI reads, takes 1e3, 089 and 0o7 for numbers; PyYAML alone would call them text.
_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?$"), "-+.0123456789"
)
_Loader.add_implicit_resolver("tag:yaml.org,2002:int", re.compile(r"0o[0-7]+$"), "0")


def load_header(text: str) -> Header:
    try:
        if fault := _out_of_bounds(text):
            return Header(fault=fault)
        header: Header = YAMLHandler().load(text, Loader=_Loader) or Header({})
    except yaml.MarkedYAMLError as error:
        # An unclosed quote or bracket is noticed at the very end; its start is the useful place.
        at_end = error.problem_mark is None or error.problem_mark.line >= text.count("\n")
        mark = (at_end and error.context_mark) or error.problem_mark
        return Header(fault=Fault("syntax", str(error.problem), *((mark.line, mark.column) if mark else ())))
    except (yaml.YAMLError, ValueError, LookupError, AttributeError) as error:  # PyYAML lets these out for bad scalars
        return Header(fault=Fault("syntax", str(error).partition("\n")[0]))
    return header


def _entries(node: yaml.Node, path: tuple[str, ...], seen: set[int]) -> Iterator[Entry]:
    if id(node) in seen:
        return
    seen.add(id(node))
    if isinstance(node, yaml.SequenceNode):
        for index, item in enumerate(node.value):
            if not isinstance(item, yaml.ScalarNode):
                yield from _entries(item, (*path, str(index)), seen)
    elif isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            if isinstance(key, yaml.ScalarNode):
                yield Entry((*path, key.value), key, value)
                if not isinstance(value, yaml.ScalarNode):
                    yield from _entries(value, (*path, key.value), seen)


class _Extent:
    """How large and how deep a YAML value is once its aliases are expanded."""

    def __init__(self, anchor: str | None = None, size: int = 1, depth: int = 0) -> None:
        self.anchor, self.size, self.depth = anchor, size, depth


def _out_of_bounds(text: str) -> Fault | None:
    """Measure the event stream, which neither recurses nor expands, before anything is built from it."""
    if "&" not in text and sum(map(text.count, "[{-:?")) <= MAX_DEPTH // 2:
        return None
    stack = [_Extent()]
    anchors: dict[str | None, _Extent] = {}
    for event in yaml.parse(text, Loader=SafeLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            stack.append(_Extent(event.anchor))
            anchors[event.anchor] = _Extent(size=MAX_BYTES + 1)  # an alias of an open collection never ends
            value = _Extent(size=0)
        elif isinstance(event, yaml.CollectionEndEvent):
            value = stack.pop()
            value.depth += 1
            anchors[value.anchor] = value
        elif isinstance(event, yaml.ScalarEvent):
            value = anchors[event.anchor] = _Extent(size=len(event.value) or 1)
        elif isinstance(event, yaml.AliasEvent):
            value = anchors.get(event.anchor, _Extent())
        else:
            continue
        parent = stack[-1]
        parent.size += value.size
        parent.depth = max(parent.depth, value.depth)
        depth, line = len(stack) - 1 + value.depth, event.start_mark.line if event.start_mark else 0
        if depth > MAX_DEPTH:
            return Fault("bounds", f"is nested more than {MAX_DEPTH} deep", line, 0, depth, MAX_DEPTH)
        if parent.size > MAX_BYTES:
            return Fault("bounds", "expands through aliases to more than 1 MiB", line, 0, parent.size, MAX_BYTES)
    return None
