"""The verbs that find and read notes."""

from ...conversation import overview
from ...notes.graph import NoteBrief
from ...recall.search import everywhere, search
from .call import LONGEST_ANSWER, SlashCall, fitted


def search_notes(request: SlashCall) -> str:
    store, words = request.notebook.store, request.needs("some words to search for")
    hits = search(store, everywhere(store, request.notebook.viewer, named_in=words), words, 5)
    found = (f"{hit.path} ({hit.date}, {hit.status})\n{hit.text}" for hit in hits)
    return "\n\n".join(found) or "Nothing found."


def read(request: SlashCall) -> str:
    note = request.notebook.read(request.needs("a note's title, label or path"), limit=LONGEST_ANSWER)
    more = f"\n\nThe first {LONGEST_ANSWER:,} of {note['chars']:,} characters; `hmem read` prints all."
    return f"{note['title']} ({note['ended'] or note['status']})\n\n{note['text']}{more if note['next_offset'] else ''}"


def context(request: SlashCall) -> str:
    graph = request.notebook.context(request.needs("a note's title, label or path"))
    relations = [f"{note['relation']}, {note['direction']}: {_titled(note)}" for note in graph["related"]]
    relations += [f"{link['relation']}: {link['target']} (no such note)" for link in graph["unresolved"]]
    return fitted([*map(_titled, graph["notes"]), *(relations or ["No relations."])], graph["omitted"])


def recent_notes(request: SlashCall) -> str:
    recent = overview.recent(request.notebook, request.words or "7d")
    facts = [f"{item.date or 'undated'}  {item.text} ({item.path})" for item in recent.facts.items]
    changed = [f"{card.title} ({card.path})" for card in recent.other_changes]
    return fitted(facts + changed, recent.facts.total - len(facts)) or f"Nothing since {recent.since[:10]}."


def projects(request: SlashCall) -> str:
    return "\n".join(project["name"] for project in request.notebook.projects())


def _titled(note: NoteBrief) -> str:
    return f"{note['title']} ({note['path']})"
