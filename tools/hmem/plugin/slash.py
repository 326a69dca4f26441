"""What each verb of /hmem does, and its answer in plain text. A person types these; the model cannot."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from ..base.errors import BadInput, Refused
from ..base.shell import printable
from ..conversation import health, overview
from ..conversation.identity import Caller, across_workspaces
from ..memory import remember, similar
from ..notes import candidates, review, tiers
from ..notes.graph import NoteBrief
from ..notes.operations import Notebook
from ..recall.search import search
from ..store import catalog, forget, scan_budget, undo
from ..store.scope import Viewer

LONGEST_ANSWER = 3500
"""A chat message holds about 4,000 characters."""
LONGEST_MENTION = 300
USAGE = """\
/hmem search WORDS
/hmem read NAME
/hmem context NAME
/hmem recent [7d]
/hmem remember [--explicit] [--global] TEXT
/hmem forget [--yes] TEXT
/hmem review [NUMBER TO START AT]
/hmem approve ID [DIGEST] ..., or --from SOURCE
/hmem reject ID ..., or --from SOURCE
/hmem tidy [--apply]
/hmem undo [ID]
/hmem projects
/hmem status
Put --project NAME after the verb to use another project."""
_OPTION = re.compile(r"(?:--|—)(?:(explicit|global|yes|from|apply)|project[ =](\S+))(?:\s+|$)")
_LAST_YES = re.compile(r"\s(?:--|—)yes$")
_DIGEST = re.compile(r"[0-9a-f]{12}")


@dataclass(frozen=True)
class SlashCall:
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
    with scan_budget.keeping(scan_budget.of_a_command()):
        reply = VERBS[verb.lower()](SlashCall(notebook, caller, words.strip(), frozenset(flags)))
    return printable(reply)


def _search(request: SlashCall) -> str:
    hits = search(request.notebook.store, request.notebook.viewer, request.needs("some words to search for"), 5)
    found = (f"{hit.path} ({hit.date}, {hit.status})\n{hit.text}" for hit in hits)
    return "\n\n".join(found) or "Nothing found."


def _read(request: SlashCall) -> str:
    note = request.notebook.read(request.needs("a note's title, label or path"), limit=LONGEST_ANSWER)
    more = f"\n\nThe first {LONGEST_ANSWER:,} of {note['chars']:,} characters; `hmem read` prints all."
    return f"{note['title']} ({note['ended'] or note['status']})\n\n{note['text']}{more if note['next_offset'] else ''}"


def _context(request: SlashCall) -> str:
    graph = request.notebook.context(request.needs("a note's title, label or path"))
    relations = [f"{note['relation']}, {note['direction']}: {_titled(note)}" for note in graph["related"]]
    relations += [f"{link['relation']}: {link['target']} (no such note)" for link in graph["unresolved"]]
    return _lines([*map(_titled, graph["notes"]), *(relations or ["No relations."])], graph["omitted"])


def _recent(request: SlashCall) -> str:
    recent = overview.recent(request.notebook, request.words or "7d")
    facts = [f"{item.date or 'undated'}  {item.text} ({item.path})" for item in recent.facts.items]
    changed = [f"{card.title} ({card.path})" for card in recent.other_changes]
    return _lines(facts + changed, recent.facts.total - len(facts)) or f"Nothing since {recent.since[:10]}."


def _remember(request: SlashCall) -> str:
    explicit, workspace = "explicit" in request.flags, False if "global" in request.flags else None
    text = request.needs("the text to remember")
    note = remember.keep(request.notebook, text, explicit=explicit, workspace=workspace, source="user")
    if note["status"] == "pending":
        return f"It waits for approval: {_command(request, 'approve')} {note['id']}"
    if note["status"] == "rejected":
        return f"You rejected this before ({note['id']})."
    lines = [f"Kept in {note['path']}."]
    lines += (f"Also stored, as {like.id}: {like.text}" for like in similar.look_alikes(request.notebook, text))
    return _lines(lines)


def _forget(request: SlashCall) -> str:
    store, viewer = request.notebook.store, request.notebook.viewer
    text, trailing = _LAST_YES.subn("", request.needs("the words to forget"))
    if trailing or "yes" in request.flags:
        done = forget.forget(store, viewer, text, by=request.caller.name)
        left = [f"{place} may still hold it." for place in done.still_in]
        return f"{_lines([f'Erased {len(done.mentions):,} mention(s) for good.', *left])}\n\n{forget.BEYOND_REACH}"
    planned = forget.plan(store, viewer, text)
    short = (line if len(line) <= LONGEST_MENTION else f"{line[:LONGEST_MENTION]} …" for line in planned.lines())
    listing = _lines(list(map(candidates.visible, short)))
    ending = "There is no mention to erase."
    if count := len(planned.mentions):
        ending = f"To erase all {count:,} for good, with no undo: {_command(request, 'forget')} --yes {text}"
    return "\n\n".join(filter(None, (listing, forget.BEYOND_REACH, ending)))


def _review(request: SlashCall) -> str:
    items = review.queue(request.notebook.store, request.reviewer)
    if request.words and not (request.words.isdecimal() and len(request.words) < 10):
        raise BadInput("Give the number to start at, such as /hmem review 4.")
    first = min(max(int(request.words or 1), 1), len(items))
    shown: list[str] = []
    ids: list[str] = []
    for number, item in list(enumerate(items, 1))[first - 1 :]:
        card = "\n".join(line.text for line in candidates.lines(item, number, len(items)))
        if shown and len(" ".join([*shown, *ids, card])) > LONGEST_ANSWER:
            shown.append(f"The next ones: {_command(request, 'review')} {number}")
            break
        shown.append(card)
        ids.append(f"{item['id']} {item['digest']}")
    approval = f"To approve {'these' if len(ids) > 1 else 'it'}: {_command(request, 'approve')} {' '.join(ids)}"
    return "\n\n".join([*shown, approval]) if items else "Nothing waits for approval."


def _command(request: SlashCall, verb: str) -> str:
    project = request.notebook.store.project
    return f"/hmem {verb} --project {project}" if project else f"/hmem {verb}"


def _decide(request: SlashCall, *, approve: bool) -> str:
    store, viewer = request.notebook.store, request.reviewer
    shown: dict[str, str | None] = {}
    if "from" in request.flags:
        shown = dict.fromkeys(review.from_source(store, viewer, request.needs("the source that /hmem review shows")))
    for word in () if shown else request.needs("the id that /hmem review shows").replace(",", " ").split():
        if shown and _DIGEST.fullmatch(word):
            shown[next(reversed(shown))] = word
        else:
            shown[review.candidate(store, viewer, word).id] = None
    done = review.decide(store, viewer, shown, approving=approve, by=request.caller.name)
    lines = [f"{one['id']} still waits: {one['reason']}" for one in done["refused"]]
    if ids := [decision["id"] for decision in done["decisions"]]:
        named = ", ".join(ids) if len(ids) <= 10 else f"{len(ids):,} candidates"
        reach = f" New conversations have {'it' if len(ids) == 1 else 'them'}."
        lines.insert(0, f"Approved {named}.{reach}" if approve else f"Rejected {named}.")
    return _lines(lines)


def _tidy(request: SlashCall) -> str:
    from ..memory.tidy import report, run

    store, viewer = request.notebook.store, request.notebook.viewer
    if not viewer.is_owner or store.project:
        raise Refused("Only the owner of this Hermes profile can tidy its memory, which is in no project.")
    if request.words:
        raise BadInput("/hmem tidy takes only --apply. `hmem tidy` in a terminal has the other options.")
    tidy = (run.apply if "apply" in request.flags else run.preview)(store, viewer=viewer)
    if tidy.change:
        ending = f"Applied; Hermes sees it from the next session. To take it back: /hmem undo {tidy.change}"
    else:
        ending = "Nothing has changed. To approve: /hmem tidy --apply" if tidy.steps else "Nothing to tidy."
    return f"{_lines(report.lines(tidy)).strip()}\n\n{ending}"


def _undo(request: SlashCall) -> str:
    done = undo.undo(request.notebook.store, request.words or None, viewer=request.notebook.viewer)
    redo = [f"To redo it: {_command(request, 'undo')} {done.record.id}"] if done.record else []
    undone = f"Undid change {done.change.id} ({done.change.kind}): {done.change.summary}"
    return _lines([undone, *done.warnings, *redo])


def _projects(request: SlashCall) -> str:
    return "\n".join(project["name"] for project in request.notebook.projects())


def _status(request: SlashCall) -> str:
    store, viewer = request.notebook.store, request.notebook.viewer
    counts = Counter(card.tier for card in catalog.cards(store, viewer) if card.status in ("approved", "unreviewed"))
    used = len(tiers.render_system(tiers.approved(store, viewer, "system")))
    faults = health.last_faults(store.home) if viewer.is_owner else []
    lines = [
        f"Scope: {viewer.local_scope}",
        f"Stored: {', '.join(f'{tier} {count}' for tier, count in sorted(counts.items())) or 'nothing yet'}",
        f"System blocks: {used:,} of {tiers.SYSTEM_BUDGET:,} characters",
        f"Waiting for approval: {len(review.pending(store, request.reviewer))}",
    ]
    return "\n".join([*lines, *(f"{fault['time']}, {fault['step']}: {fault['message']}" for fault in faults)])


def _titled(note: NoteBrief) -> str:
    return f"{note['title']} ({note['path']})"


def _lines(lines: list[str], omitted: int = 0) -> str:
    """As many whole lines as a message holds, and always the first."""
    count = len(lines)
    while count > 1 and sum(map(len, lines[:count])) + count > LONGEST_ANSWER:
        count -= 1
    omitted += len(lines) - count
    return "\n".join(lines[:count]) + (f"\n… and {omitted} more." if omitted else "")


VERBS: dict[str, Callable[[SlashCall], str]] = {
    "search": _search,
    "read": _read,
    "context": _context,
    "recent": _recent,
    "remember": _remember,
    "review": _review,
    "approve": partial(_decide, approve=True),
    "reject": partial(_decide, approve=False),
    "forget": _forget,
    "tidy": _tidy,
    "undo": _undo,
    "projects": _projects,
    "status": _status,
}
