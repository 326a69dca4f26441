"""Keeping secret values out of a save."""

from collections.abc import Callable, Sequence

from ...hermes import memory_files
from ...secrets.finder import Secret
from ...store.credentials import Credentials
from .operations import Operation
from .save import Save
from .withheld import Withheld

Finder = Callable[[str], Sequence[Secret]]


def first_secret(find: Finder, operations: Sequence[Operation], save: Save | None) -> tuple[str, Secret] | None:
    """With the text that holds it. A patch is judged by the entry that it makes, since its label may be there."""
    held = memory_files.join([*save.before, *(one.text for one in save.needed)]) if save else ""
    said = [", ".join([one.judgement.topic, *one.judgement.cues]) for one in operations]
    given = [one.content for one in operations] + said
    texts = [*(write.new for write in save.writes), *given] if save else given
    found = [(text, secret) for text in dict.fromkeys(texts) if text.strip(", ") for secret in find(text)]
    for text, secret in sorted(found, key=lambda pair: not pair[1].sure):
        # An edit need not answer for a value that it leaves where it was.
        if secret.value not in held or (secret.sure and any(secret.value in one for one in given)):
            return text, secret
    return None


def how_to_keep(credentials: Credentials, held: Withheld) -> str:
    is_stored = held.name in credentials.variables
    step = "" if is_stored else f", and tell the user that typing `/hmem secret keep {held.name}` stores the value"
    return f"write ${held.name} in its place{step}"


def way_out(credentials: Credentials, held: Withheld, contesting: str) -> str:
    keeping = how_to_keep(credentials, held)
    if held.secret.sure:
        return f"To save the rest, {keeping}. If it is no secret, {contesting}, and the user will be asked."
    return f"What follows {held.after!r} may be one. If it is, {keeping}. If not, {contesting} and save again."
