"""The verbs that list, approve and reject candidates."""

import re

from ...base.errors import BadInput
from ...notes import candidates, review
from .call import LONGEST_ANSWER, SlashCall, command_for, fitted

_DIGEST = re.compile(r"[0-9a-f]{12}")


def waiting(request: SlashCall) -> str:
    items = review.queue(request.notebook.store, request.reviewer)
    if request.words and not (request.words.isdecimal() and len(request.words) < 10):
        raise BadInput("Give the number to start at, such as /hmem review 4.")
    first = min(max(int(request.words or 1), 1), len(items))
    shown: list[str] = []
    ids: list[str] = []
    for number, item in list(enumerate(items, 1))[first - 1 :]:
        card = "\n".join(line.text for line in candidates.lines(item, number, len(items)))
        if shown and len(" ".join([*shown, *ids, card])) > LONGEST_ANSWER:
            shown.append(f"The next ones: {command_for(request, 'review')} {number}")
            break
        shown.append(card)
        ids.append(f"{item['id']} {item['digest']}")
    approval = f"To approve {'these' if len(ids) > 1 else 'it'}: {command_for(request, 'approve')} {' '.join(ids)}"
    return "\n\n".join([*shown, approval]) if items else "Nothing waits for approval."


def decide(request: SlashCall, *, approve: bool) -> str:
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
    return fitted(lines)
