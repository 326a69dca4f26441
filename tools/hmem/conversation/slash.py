"""What each verb of /hmem does, and its answer in plain text. A person types these; the model cannot."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..base.errors import BadInput
from ..notebook.operations import Notebook
from ..store import catalog, review, tiers
from ..store.scope import Viewer
from . import health
from .identity import Caller, across_workspaces
from .remember import remember

LONGEST_ANSWER = 3500
"""A chat message holds about 4,000 characters."""
USAGE = """\
/hmem search WORDS
/hmem read NAME
/hmem context NAME
/hmem recent [7d]
/hmem remember [--explicit] [--global] TEXT
/hmem review
/hmem approve ID [DIGEST]
/hmem reject ID
/hmem projects
/hmem status
Put --project NAME after the verb to use another project."""
_OPTION = re.compile(r"(?:--|—)(?:(explicit|global)|project[ =](\S+))(?:\s+|$)")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


@dataclass(frozen=True)
class Request:
    notebook: Notebook
    caller: Caller
    words: str
    flags: frozenset[str]

    @property
    def reviewer(self) -> Viewer:
        return across_workspaces(self.notebook.store, self.notebook.viewer)

    def needs(self, what: str) -> str:
        if not self.words:
            raise BadInput(f"Give {what}. /hmem alone lists the verbs.")
        return self.words


def answer(notebook: Notebook, caller: Caller, line: str) -> str:
    verb, words = [*line.split(None, 1), "", ""][:2]
    if verb.lower() not in VERBS:
        return USAGE
    flags = set()
    while option := _OPTION.match(words):
        flags.add(option[1])
        notebook, words = notebook.at(option[2]) if option[2] else notebook, words[option.end() :]
    return _CONTROL.sub("\ufffd", VERBS[verb.lower()](Request(notebook, caller, words.strip(), frozenset(flags))))


def _search(request: Request) -> str:
    hits = request.notebook.search(request.needs("some words to search for"), 5)["hits"]
    found = (f"{hit['path']} ({hit['date']}, {hit['status']})\n{hit['text']}" for hit in hits)
    return "\n\n".join(found) or "Nothing found."


def _read(request: Request) -> str:
    note = request.notebook.read(request.needs("a note's title, label or path"), limit=LONGEST_ANSWER)
    more = f"\n\nThe first {LONGEST_ANSWER:,} of {note['chars']:,} characters; `hmem read` prints all."
    return f"{note['title']} ({note['status']})\n\n{note['text']}{more if note['next_offset'] else ''}"


def _context(request: Request) -> str:
    graph = request.notebook.context(request.needs("a note's title, label or path"))
    relations = [f"{note['relation']}, {note['direction']}: {_titled(note)}" for note in graph["related"]]
    relations += [f"{link['relation']}: {link['target']} (no such note)" for link in graph["unresolved"]]
    return _lines([*map(_titled, graph["notes"]), *(relations or ["No relations."])], graph["omitted"])


def _recent(request: Request) -> str:
    recent = request.notebook.recent(request.words or "7d")
    return _lines(list(map(_titled, recent["notes"])), recent["omitted"]) or f"Nothing since {recent['since'][:10]}."


def _remember(request: Request) -> str:
    explicit, workspace = "explicit" in request.flags, False if "global" in request.flags else None
    text = request.needs("the text to remember")
    note = remember(request.notebook, text, explicit=explicit, workspace=workspace, source="user")
    if note["status"] == "pending":
        return f"It waits for approval: {_approval(request)} {note['id']}"
    return f"You rejected this before ({note['id']})." if note["status"] == "rejected" else f"Kept in {note['path']}."


def _review(request: Request) -> str:
    cards = []
    for item in review.queue(request.notebook.store, request.reviewer):
        heading = f"{item['id']}: {item['action']} {tiers.NAMES[item['tier']]}, {item['scope']}, from {item['source']}"
        alike = [f"{like['kind']}: {like['text']}" for like in item["similar"]]
        command = f"{_approval(request)} {item['id']} {item['digest']}"
        cards.append("\n".join([heading, item["diff"] or item["text"], *alike, command]) + "\n")
    return _lines(cards, 0).strip() or "Nothing waits for approval."


def _approval(request: Request) -> str:
    project = request.notebook.store.project
    return f"/hmem approve --project {project}" if project else "/hmem approve"


def _approve(request: Request) -> str:
    name, *digest = request.needs("the id that /hmem review shows").split()
    shown = digest[0] if digest else None
    done = review.approve(request.notebook.store, request.reviewer, name, by=request.caller.name, shown=shown)
    return f"Approved {done['id']}. New conversations have it."


def _reject(request: Request) -> str:
    name = request.needs("the id that /hmem review shows")
    return f"Rejected {review.reject(request.notebook.store, request.reviewer, name, by=request.caller.name)['id']}."


def _projects(request: Request) -> str:
    return "\n".join(project["name"] for project in request.notebook.projects()["projects"])


def _status(request: Request) -> str:
    store, viewer = request.notebook.store, request.notebook.viewer
    counts = Counter(card.tier for card in catalog.cards(store, viewer) if card.status in ("approved", "unreviewed"))
    used = len(tiers.render_system(tiers.approved(store, viewer, "system")))
    faults = health.last_faults(store) if viewer.is_owner else []
    lines = [
        f"Scope: {viewer.local_scope}",
        f"Stored: {', '.join(f'{tier} {count}' for tier, count in sorted(counts.items())) or 'nothing yet'}",
        f"System blocks: {used:,} of {tiers.SYSTEM_BUDGET:,} characters",
        f"Waiting for approval: {len(review.pending(store, request.reviewer))}",
    ]
    return "\n".join([*lines, *(f"{fault['time']}, {fault['step']}: {fault['message']}" for fault in faults)])


def _titled(note: dict[str, Any]) -> str:
    return f"{note['title']} ({note['path']})"


def _lines(lines: list[str], omitted: int) -> str:
    """As many whole lines as a message holds, and always the first."""
    count = len(lines)
    while count > 1 and sum(map(len, lines[:count])) + count > LONGEST_ANSWER:
        count -= 1
    omitted += len(lines) - count
    return "\n".join(lines[:count]) + (f"\n… and {omitted} more." if omitted else "")


VERBS: dict[str, Callable[[Request], str]] = {
    "search": _search,
    "read": _read,
    "context": _context,
    "recent": _recent,
    "remember": _remember,
    "review": _review,
    "approve": _approve,
    "reject": _reject,
    "projects": _projects,
    "status": _status,
}
