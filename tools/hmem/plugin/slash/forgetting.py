"""The verb that erases."""

import re

from ...forgetting import forget, wording
from .call import LONGEST_ANSWER, SlashCall, command_for, fitted

_LAST_YES = re.compile(r"\s(?:--|—)yes$")


def forget_text(request: SlashCall) -> str:
    store, viewer = request.notebook.store, request.notebook.viewer
    text, trailing = _LAST_YES.subn("", request.needs("the words to forget"))
    listing, take = "", None
    if "take" in request.flags:
        answer, _, text = text.partition(" ")
        listing, take = wording.parsed(answer)
    if trailing or listing or "yes" in request.flags:
        done = forget.forget(store, viewer, text, by=request.caller.name, listing=listing, take=take)
        return "\n\n".join([fitted(wording.outcome(done)), *done.warnings()])
    planned = forget.plan(store, viewer, text)
    if not planned.choices:
        ending = f"To keep it from being saved or recalled: {command_for(request, 'forget')} --yes {text}"
        lines = ["There is no mention to erase.", *wording.consequences(planned)]
        return "\n\n".join([fitted(lines), *planned.warnings(), *([ending] if planned.sessions else [])])
    # Only what the message has room to show is offered. The rest is listed once these are gone.
    lines = [wording.listed(choice) for choice in planned.choices]
    room = LONGEST_ANSWER - len(forget.BEYOND_REACH) - 2 * len(text)
    shown = max(1, sum(len("\n".join(lines[: count + 1])) <= room for count in range(min(len(lines), 200))))
    more = [f"… and {len(lines) - shown:,} more. List it again afterwards."] if lines[shown:] else []
    command = f"{command_for(request, 'forget')} --yes --take {wording.answer_for(planned, planned.choices[:shown])}"
    ending = f"There is no undo. Change the numbers to take more or fewer, as in 1,3,5-7, and send: {command} {text}"
    return "\n\n".join([fitted([*lines[:shown], *more, *wording.consequences(planned)]), forget.BEYOND_REACH, ending])
