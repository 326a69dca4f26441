"""The verbs that take a conversation off the record, and put it back."""

from ...base.errors import Refused
from ...conversation import off_the_record
from .call import SlashCall

HERMES_KEEPS = (
    "Hermes still has its own record of it, and its memory tool still saves. "
    "`hermes sessions delete` removes that record."
)


def turn_off(request: SlashCall) -> str:
    off_the_record.turn(request.notebook.store, _session(request), off=True)
    return f"hmem keeps nothing more of this conversation, until /hmem on or a new conversation. {HERMES_KEEPS}"


def turn_on(request: SlashCall) -> str:
    if off_the_record.turn(request.notebook.store, _session(request), off=False):
        return "hmem keeps this conversation again from here. What was said meanwhile stays out."
    return "This conversation was not off the record."


def _session(request: SlashCall) -> str:
    if not request.caller.session:
        raise Refused("Hermes did not say which conversation this is, so nothing has changed.")
    return request.caller.session
