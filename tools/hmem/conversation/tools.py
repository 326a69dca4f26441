"""What each of the agent's tools does. `tool_schemas` has checked the arguments first."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from ..base.errors import Refused
from ..base.files import locked
from ..memory import remember, similar
from ..notes.operations import Notebook, StoredNote
from ..recall import search
from ..store.credentials import WAY_OUT
from ..store.history import AGENT
from . import overview
from .session import Conversation

CORRECT = (
    "If one of the similar facts is now wrong, call hmem_remember again with its new wording and its id as replaces."
)
MASKED = re.compile(
    r"\+\d{1,3}\*{4}\d|(?:[=:]|\bBearer)\s*[\"']?\*{3}(?![\w*])|«redacted|\[(?i:redacted)[ \]-]"
    r"|(?<![\w.-])(?=[\w.-]*[\d_])[\w-]{4,6}\.{3}[\w-]{4}(?![\w-])"
)
"""What newer Hermes puts in place of a phone number or a possible secret, before a provider's tool is called."""
PENDING = "Not in effect yet. Tell the user that it waits for their approval in /hmem review."
ELSEWHERE = "Other workspaces have hits. If the user wants them, set everywhere."
READ_LIMIT = 12_000
PATIENCE = 10.0
WRITING = ("write", "edit", "move", "delete", "remember")


def run(conversation: Conversation, tool: str, given: dict[str, Any]) -> Mapping[str, object]:
    notebook = Notebook(conversation.store, conversation.viewer, AGENT).at(given.pop("project", None))
    if tool in WRITING:
        return _write(conversation, notebook, tool, given)
    if tool == "search":
        return _search(notebook, **given)
    if tool == "recent":
        return overview.recent(notebook, **given).as_json()
    if tool == "context":
        return notebook.context(**given)
    if tool == "projects":
        return {"projects": notebook.projects()}
    note = notebook.read(limit=READ_LIMIT, **given)
    return {**note, "next": PENDING} if note["status"] == "pending" else note


def _write(conversation: Conversation, notebook: Notebook, tool: str, given: dict[str, Any]) -> dict[str, object]:
    if "scope" in given:
        given["workspace"] = given.pop("scope") == "workspace"
    _check_writing(conversation, tool, given)
    explicit = given.pop("kind", None) == "explicit"
    actions: dict[str, Callable[..., StoredNote]] = {
        "write": partial(notebook.write, source="agent"),
        "edit": notebook.edit,
        "move": notebook.move,
        "delete": notebook.delete,
        "remember": partial(remember.keep, notebook, explicit=explicit, source="agent"),
    }
    notebook.store.create()
    with locked(notebook.store.lock_path, PATIENCE):
        note = actions[tool](**given)
    result = dict(note)
    if tool == "remember" and (alike := similar.look_alikes(notebook, given["text"].strip(), given.get("topic", ""))):
        result |= {"similar": [one._asdict() for one in alike], "next": CORRECT}
    return result | {"next": PENDING} if note["status"] == "pending" else result


def _search(notebook: Notebook, query: str, k: int = 10, *, everywhere: bool = False) -> dict[str, object]:
    store, viewer = notebook.store, notebook.viewer
    hits = search.search(store, search.everywhere(store, viewer) if everywhere else viewer, query, k)
    if not (hits or everywhere) and (others := search.elsewhere(store, viewer, query)):
        return {"hits": [], "elsewhere": others, "next": ELSEWHERE}
    return {"hits": [hit.as_json() for hit in hits]}


def _check_writing(conversation: Conversation, tool: str, given: dict[str, Any]) -> None:
    if tool == "remember" and not conversation.learns:
        raise Refused("Nothing is remembered from a scheduled job or a subagent.")
    # A note is named, and text in it found, without either being stored.
    stored = [value for key, value in given.items() if key not in ("name", "find", "replaces")]
    text = "\n".join(str(part) for value in stored for part in (value if isinstance(value, list) else [value]))
    if masked := MASKED.search(text):
        raise Refused(
            f"Nothing was stored: Hermes masked a value ({masked[0]}…) before this tool saw it. Save a phone number or "
            "a setting with the memory tool, which keeps it whole, and only the name of a secret."
        )
    conversation.catch_up()
    conversation.secrets_seen.hear(text)
    if conversation.secrets_seen.within(text):
        raise Refused(f"The text holds a secret value, so nothing was stored. {WAY_OUT}")
