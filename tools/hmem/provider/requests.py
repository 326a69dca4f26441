"""A request to the model, in whichever of the providers' forms Hermes has built it."""

import re
from typing import Any

Request = dict[str, Any]
_ADVICE = (
    (
        r"(?s)IF FULL:.*?(?=\n\n|\Z)",
        "IF FULL: a save is kept all the same. Never shorten or remove entries to make room.",
    ),
    (r" — so a single call can remove/replace stale entries[^.]*", ""),
    (r" or consolidating to make room", ""),
)


def system_text(request: Request) -> str:
    holder, key = _system(request)
    content = holder.get(key) or ""
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)


def extend_system(request: Request, text: str) -> None:
    """Inside the last part, so that the text falls under any mark for caching."""
    holder, key = _system(request)
    if isinstance(holder.get(key), list):
        holder, key = next(part for part in reversed(holder[key]) if "text" in part), "text"
    holder[key] = f"{holder[key]}\n\n{text}"


def drop_advice_to_shorten(request: Request) -> None:
    """Hermes describes its memory tool as it is without the guard."""
    for tool in request.get("tools") or ():
        if (described := tool.get("function", tool)).get("name") in ("memory", "mcp_memory", "mcp__memory"):
            batch = (described.get("parameters") or described.get("input_schema") or {}).get("properties", {})
            for holder in (described, batch.get("operations", {})):
                for pattern, wording in _ADVICE if "description" in holder else ():
                    holder["description"] = re.sub(pattern, wording, holder["description"])


def _system(request: Request) -> tuple[dict[str, Any], str]:
    first: dict[str, Any] = next(iter(request.get("messages") or ()), {})
    if first.get("role") in ("system", "developer"):
        return first, "content"
    return request, "instructions" if "instructions" in request else "system"
