"""What each of the agent's tools does. `schemas` has checked the arguments first."""

import contextlib
from collections.abc import Callable
from functools import partial
from typing import Any

from ..base.errors import Refused
from ..base.files import locked
from ..conversation import overview
from ..conversation.session import Conversation
from ..memory import remember
from ..notes.operations import Notebook
from ..recall import search
from ..store.credentials import WAY_OUT

CORRECT = (
    "If one of the similar facts is now wrong, call hmem_remember again with the same text and its id as replaces. "
    "One with no id is in Hermes's memory: correct it with the memory tool."
)
READ_LIMIT = 12_000
PATIENCE = 10.0
WRITING = ("write", "edit", "move", "delete", "remember")
WORKSPACE = {"workspace": True, "global": False}


def run(conversation: Conversation, tool: str, given: dict[str, Any]) -> dict[str, Any]:
    notebook = Notebook(conversation.store, conversation.viewer).at(given.pop("project", None))
    if "scope" in given:
        given["workspace"] = WORKSPACE[given.pop("scope")]
    actions: dict[str, Callable[..., dict[str, Any]]] = {
        "read": lambda **rest: notebook.read(limit=READ_LIMIT, **rest),
        "write": lambda **rest: notebook.write(source="agent", **rest),
        "search": partial(_search, notebook),
        "recent": lambda **rest: overview.recent(notebook, **rest),
        "remember": lambda text, kind="implicit", **rest: remember.keep(
            notebook, text, explicit=kind == "explicit", source="agent", **rest
        ),
    }
    with contextlib.ExitStack() as stack:
        if tool in WRITING:
            _check_writing(conversation, tool, given)
            notebook.store.create()
            stack.enter_context(locked(notebook.store.lock_path, PATIENCE))
        result = (actions.get(tool) or getattr(notebook, tool))(**given)
    if tool == "remember" and (similar := remember.look_alikes(notebook, given["text"], result["id"])):
        result |= {"similar": [one._asdict() for one in similar], "next": CORRECT}
    if result.get("status") == "pending":
        result["next"] = "Not in effect yet. Tell the user that it waits for their approval in /hmem review."
    return result


def _search(notebook: Notebook, query: str, k: int = 10, *, everywhere: bool = False) -> dict[str, Any]:
    store, viewer = notebook.store, notebook.viewer
    result = Notebook(store, search.everywhere(store, viewer) if everywhere else viewer).search(query, k)
    if not (result["hits"] or everywhere) and (others := search.elsewhere(store, viewer, query)):
        result |= {"elsewhere": others, "next": "Other workspaces have hits. If the user wants them, set everywhere."}
    return result


def _check_writing(conversation: Conversation, tool: str, given: dict[str, Any]) -> None:
    if tool == "remember" and not conversation.learns:
        raise Refused("Nothing is remembered from a scheduled job or a subagent.")
    # A note is named, and text in it found, without either being stored.
    stored = [value for key, value in given.items() if key not in ("name", "find", "replaces")]
    text = "\n".join(str(part) for value in stored for part in (value if isinstance(value, list) else [value]))
    conversation.catch_up()
    conversation.secrets_seen.hear(text)
    if conversation.secrets_seen.within(text):
        raise Refused(f"The text holds a secret value, so nothing was stored. {WAY_OUT}")
