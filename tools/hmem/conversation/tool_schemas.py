"""The agent's tools as the model sees them, and the check of its arguments against them."""

import copy
from collections.abc import Mapping
from typing import Any

from ..base.errors import BadInput, HmemError
from ..hermes.home import Home
from ..notes.edits import OPERATIONS
from ..store.folder import Store
from ..store.settings import as_kind

PREFIX = "hmem_"
TYPES = {"string": str, "integer": int, "array": list, "boolean": bool}


def _text(description: str = "", *choices: str) -> dict[str, Any]:
    described = {"description": description} if description else {}
    return {"type": "string", **described, **({"enum": list(choices)} if choices else {})}


def _number(lowest: int, highest: int) -> dict[str, Any]:
    return {"type": "integer", "minimum": lowest, "maximum": highest}


def _tool(verb: str, description: str, required: dict[str, Any], **optional: dict[str, Any]) -> dict[str, Any]:
    properties = {**required, **optional, "project": _text()}
    parameters = {"type": "object", "properties": properties, "required": list(required)}
    return {"name": PREFIX + verb, "description": description, "parameters": parameters}


# Every request carries these, so each word must earn its place. The skill memory-recall teaches the rest.
_NAME = {"name": _text()}
_FLAG = {"type": "boolean"}
_SCOPE = _text("", "workspace", "global")
TOOLS = [
    _tool(
        "search",
        "Search notes and past conversations.",
        {"query": _text()},
        also={"type": "array", "items": _text(), "description": "Other phrasings"},
        since=_text("YYYY-MM-DD"),
        until=_text(),
        order=_text("", "best", "time"),
        k=_number(1, 50),
        everywhere=_FLAG,
    ),
    _tool(
        "read", "Read a note or a hit by id, path, title or label.", _NAME, offset=_number(0, 10**8), everywhere=_FLAG
    ),
    _tool("show", "What you know: topics, or a subject's facts and history.", {}, subject=_text()),
    _tool(
        "write",
        "Keep a document as a new Markdown note; search first.",
        {"title": _text(), "content": _text()},
        folder=_text(),
        tags={"type": "array", "items": _text()},
        scope=_SCOPE,
    ),
    _tool(
        "edit",
        "Change a note.",
        {**_NAME, "operation": _text("", *OPERATIONS), "content": _text()},
        find=_text(),
        section=_text(),
    ),
    _tool("context", "Follow a note's links.", _NAME, depth=_number(1, 5)),
    _tool("move", "Move a note to a folder or .md path.", {**_NAME, "destination": _text()}),
    _tool("delete", "Delete a note; the user can undo it.", _NAME),
    _tool(
        "recent",
        "List and count what was learned.",
        {},
        timeframe=_text("24h, 2w, a date or all"),
        topic=_text(),
        kind=_text(),
    ),
    _tool("projects", "List the names for `project`.", {}),
    _tool(
        "remember",
        "Keep or correct one fact, in a sentence that stands alone.",
        {"text": _text()},
        replaces=_text("The old fact's id; text is its whole new wording"),
        topic=_text(),
        cues={"type": "array", "items": _text()},
        until=_text('Last day, YYYY-MM-DD; work out "next week"'),
        kind=_text("explicit: for every prompt, once approved", "implicit", "explicit"),
        scope=_text("global, unless true only of this repository", "workspace", "global"),
    ),
]
CORE = {
    "search": ("query", "also", "since", "until", "order", "everywhere"),
    "read": ("name", "offset", "everywhere"),
    "remember": ("text", "replaces", "topic", "cues", "until", "scope"),
}
"""The tools and arguments that `tools: core` offers."""
_UNSAID = ("minimum", "maximum")
"""Checked all the same, and named in the refusal."""


def offered(home: Home) -> list[dict[str, Any]]:
    """The schemas to send. A store that cannot be read gets them all, and each call then says what is wrong."""
    try:
        core = Store.open(home).settings.tools == "core"
    except (HmemError, OSError):
        core = False
    tools = [copy.deepcopy(tool) for tool in TOOLS if not core or tool["name"].removeprefix(PREFIX) in CORE]
    for tool in tools:
        declared = tool["parameters"]["properties"]
        tool["parameters"]["properties"] = {
            name: {key: value for key, value in declared[name].items() if key not in _UNSAID}
            for name in declared
            if not core or name in CORE[tool["name"].removeprefix(PREFIX)]
        }
    return tools


def checked(tool: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments in their declared types. Models often send null or "" for one that they mean to leave out."""
    schema = next((schema["parameters"] for schema in TOOLS if schema["name"] == tool), None)
    if schema is None:
        raise BadInput(f"There is no tool {tool}.")
    declared, required = schema["properties"], schema["required"]
    given = {key: value for key, value in arguments.items() if value is not None and (value != "" or key in required)}
    if unknown := given.keys() - declared.keys():
        raise BadInput(f"{tool} has no argument {min(unknown)}. It takes {', '.join(declared)}.")
    if missing := [key for key in required if key not in given]:
        raise BadInput(f"{tool} needs {' and '.join(missing)}.")
    return {key: _typed(key, value, declared[key]) for key, value in given.items()}


def _typed(key: str, value: Any, declared: dict[str, Any]) -> Any:
    kind = declared["type"]
    if key in ("cues", "also") and isinstance(value, str):
        return value  # Some models send them as one string.
    value = as_kind(value, TYPES[kind])
    if type(value) is not TYPES[kind]:
        raise BadInput(f"{key} must be of type {kind}.")
    if value not in declared.get("enum", [value]):
        raise BadInput(f"{key} must be one of {', '.join(declared['enum'])}.")
    if kind == "integer" and not declared["minimum"] <= value <= declared["maximum"]:
        raise BadInput(f"{key} must be from {declared['minimum']} to {declared['maximum']}.")
    return [_typed(f"Each of {key}", item, declared["items"]) for item in value] if isinstance(value, list) else value
