"""What each of the agent's tools does. `tool_schemas` has checked the arguments first."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from ..base.errors import BadInput, Refused
from ..base.files import locked
from ..memory import remember, similar
from ..notes.operations import Notebook, StoredNote
from ..recall import dates, search
from ..recall.hits import Hit
from ..store import erased
from ..store.credentials import WAY_OUT, shown_in
from ..store.history import AGENT
from ..store.kinds import Kind
from . import overview, showing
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
CROSSED = "To read a hit from another workspace, set everywhere."
MOST_PHRASINGS = 8
READ_LIMIT = 12_000
PATIENCE = 10.0
WRITING = ("write", "edit", "move", "delete", "remember")


def run(conversation: Conversation, tool: str, given: dict[str, Any]) -> Mapping[str, object]:
    """Every result is masked here, on its way to a model."""
    return shown_in(conversation.home, dict(_result(conversation, tool, given)))


def _result(conversation: Conversation, tool: str, given: dict[str, Any]) -> Mapping[str, object]:
    notebook = Notebook(conversation.store, conversation.viewer, AGENT, conversation.session)
    notebook = notebook.at(given.pop("project", None))
    if given.pop("everywhere", False):
        notebook = replace(notebook, viewer=search.everywhere(notebook.store, notebook.viewer))
    if tool in WRITING:
        return _write(conversation, notebook, tool, given)
    if tool == "search":
        return _search(notebook, **given)
    if tool == "recent":
        return overview.recent(notebook, **given).as_json()
    if tool == "show":
        return {"text": "\n".join(showing.show(notebook, **given).lines())}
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


def _search(
    notebook: Notebook,
    query: str,
    also: str | Sequence[str] = (),
    since: str = "",
    until: str = "",
    order: str = "best",
    k: int = 10,
) -> dict[str, object]:
    phrasings = [query, *([also] if isinstance(also, str) else also)]
    if len(phrasings) > MOST_PHRASINGS:
        raise BadInput(f"One search takes at most {MOST_PHRASINGS} phrasings.")
    store, own = notebook.store, notebook.viewer
    viewer = search.everywhere(store, own, named_in=" ".join(phrasings))
    hits = search.search(store, viewer, phrasings, k, days=dates.between(since, until), by_time=order == "time")
    if not hits and (others := search.elsewhere(store, viewer, phrasings)):
        return {"hits": [], "elsewhere": others, "next": ELSEWHERE}
    crossed = {"next": CROSSED} if any(hit.scope not in own.scopes for hit in hits) else {}
    return {"hits": [_brief(notebook, hit) for hit in hits], **crossed}


def _brief(notebook: Notebook, hit: Hit) -> dict[str, object]:
    """Only what the model can use: what is usual goes without saying."""
    is_titled = hit.kind in (Kind.DOCUMENT, Kind.BLOCK)
    unusual = {
        "title": hit.title if is_titled else "",
        "status": hit.status if hit.status != "unreviewed" else "",
        "replaced_by": hit.replaced_by,
        "workspace": search.workspace_of(hit.scope) if hit.scope != notebook.viewer.local_scope else "",
        "offset": notebook.offset_of(hit, READ_LIMIT) if is_titled or hit.kind == Kind.MOVED else 0,
    }
    always = {"id": hit.id, "date": hit.date, "tier": hit.tier, "path": hit.path, "text": hit.text}
    return always | {key: value for key, value in unusual.items() if value}


def _check_writing(conversation: Conversation, tool: str, given: dict[str, Any]) -> None:
    if tool == "remember" and not conversation.learns:
        raise Refused("Nothing is remembered from a scheduled job or a subagent.")
    if conversation.is_off:
        raise Refused("The user has said /hmem off, so nothing of this conversation is stored. /hmem on ends that.")
    # A note is named, and text in it found, without either being stored.
    stored = [value for key, value in given.items() if key not in ("name", "find", "replaces")]
    text = "\n".join(str(part) for value in stored for part in (value if isinstance(value, list) else [value]))
    if masked := MASKED.search(text):
        raise Refused(
            f"Nothing was stored: Hermes masked a value ({masked[0]}…) before this tool saw it. Save a phone number or "
            "a setting with the memory tool, which keeps it whole, and only the name of a secret."
        )
    erased.of(conversation.store, conversation.viewer.local_scope, conversation.session).refuse(text)
    conversation.catch_up()
    conversation.secrets_seen.hear(text)
    if conversation.secrets_seen.within(text):
        raise Refused(f"The text holds a secret value, so nothing was stored. {WAY_OUT}")
