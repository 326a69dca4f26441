"""The verb that erases."""

import re

from ...notes import candidates
from ...store import forget
from .call import SlashCall, command_for, fitted

LONGEST_MENTION = 300
_LAST_YES = re.compile(r"\s(?:--|—)yes$")


def forget_text(request: SlashCall) -> str:
    store, viewer = request.notebook.store, request.notebook.viewer
    text, trailing = _LAST_YES.subn("", request.needs("the words to forget"))
    if trailing or "yes" in request.flags:
        done = forget.forget(store, viewer, text, by=request.caller.name)
        left = [f"{place} may still hold it." for place in done.still_in]
        return f"{fitted([f'Erased {len(done.mentions):,} mention(s) for good.', *left])}\n\n{forget.BEYOND_REACH}"
    planned = forget.plan(store, viewer, text)
    short = (line if len(line) <= LONGEST_MENTION else f"{line[:LONGEST_MENTION]} …" for line in planned.lines())
    listing = fitted(list(map(candidates.visible, short)))
    ending = "There is no mention to erase."
    if count := len(planned.mentions):
        ending = f"To erase all {count:,} for good, with no undo: {command_for(request, 'forget')} --yes {text}"
    return "\n\n".join(filter(None, (listing, forget.BEYOND_REACH, ending)))
