"""The `memory` tool as the model sees it under the guard, in whichever form Hermes has built the request."""

import re
from collections.abc import Callable, Collection, Iterator
from typing import Any

Request = dict[str, Any]
NAMES = ("memory", "mcp_memory", "mcp__memory")
DESCRIPTION = """\
Save what will still matter in a later conversation. Any lasting preference, correction, personal detail or fact about \
the user's work or setup is worth saving, however small, unasked and also when you review a conversation. There is \
always room: never shorten or remove an entry to make some.

Give each fact an entry of its own, in a sentence that stands alone. When a fact changes, edit its entry; that also \
works on one that is in a note. Put several changes in `operations`.

With every add, give verdict, topic and cues.
- verdict: keep for a rule, a preference or who the user is, needed in most conversations. move for a detail needed \
now and then: it leaves the prompt when room is short, and comes back when its subject does. archive for a log of \
work done.
- topic: the person, project or subject, in a word or two. Reuse earlier topics.
- cues: 3 to 8 words that a later message would hold when this fact matters, beyond the entry's own words, in the \
languages that the user writes. For a nut allergy: dinner, recipe, snack, restaurant.
- until: only if it stops being true, its last day as YYYY-MM-DD. Work out "next week" yourself.

Never save a secret value. A procedure belongs in a skill."""
_ADDED = {
    "verdict": {"type": "string", "enum": ["keep", "move", "archive"]},
    "topic": {"type": "string"},
    "cues": {"type": "array", "items": {"type": "string"}},
    "until": {"type": "string"},
}
_REWORDED = {
    "operations": "Several changes, made all together or not at all.",
    "target": "user: who the user is and how they want things done. memory: all else.",
}


def tool_names(request: Request) -> list[str]:
    return [str(tool.get("name")) for tool in _tools(request)]


def with_guarded_tool(request: Request) -> Request:
    """A copy, since the tools in a request are the very objects that Hermes keeps."""

    request = request | {key: _copied(request[key]) for key in ("tools", "toolConfig") if key in request}
    for tool in _tools(request):
        if tool.get("name") in NAMES:
            tool["description"] = DESCRIPTION
            schema = tool.get("parameters") or tool.get("input_schema") or tool["inputSchema"]["json"]
            _extend(schema["properties"])
    return request


def without_entries(request: Request, entries: Collection[str]) -> Request:
    """Hermes builds the prompt before any hook runs, so it may hold an entry whose last day has just passed."""
    if not entries:
        return request
    pattern = re.compile(rf"(?<=[═§]\n)(?:{'|'.join(map(re.escape, entries))})(?:\n§\n|(?=\n\n|\n?\Z))")

    def cleared(value: Any) -> Any:
        return _copied(value, lambda text: pattern.sub("", text))

    changed: Request = {key: cleared(request[key]) for key in ("system", "instructions") if key in request}
    if (messages := request.get("messages")) and messages[0].get("role") in ("system", "developer"):
        changed["messages"] = [cleared(messages[0]), *messages[1:]]
    return request | changed


def _copied(value: Any, reword: Callable[[str], str] | None = None) -> Any:
    if isinstance(value, dict):
        return {key: _copied(inner, reword) for key, inner in value.items()}
    if isinstance(value, list):
        return [_copied(inner, reword) for inner in value]
    return reword(value) if reword and isinstance(value, str) else value


def _extend(properties: dict[str, Any]) -> None:
    properties.update(_ADDED)
    for name in _REWORDED.keys() & properties.keys():
        properties[name]["description"] = _REWORDED[name]
    if "operations" in properties:
        operation = properties["operations"]["items"]["properties"]
        for field in operation.values():
            field.pop("description", None)  # The same fields are described above.
        operation.update(_ADDED)


def _tools(request: Request) -> Iterator[dict[str, Any]]:
    """The part of each that holds its name: OpenAI's chat form nests it, and so does Bedrock's."""
    for tool in request.get("tools") or (request.get("toolConfig") or {}).get("tools") or ():
        yield tool.get("function") or tool.get("toolSpec") or tool
