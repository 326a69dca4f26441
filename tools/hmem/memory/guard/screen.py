"""Keeping secret values out of a save."""

from collections.abc import Callable, Sequence

from ...hermes import memory_files
from ...secrets.finder import Secret
from ...store import verdicts
from ...store.credentials import Credentials
from .operations import Operation
from .save import Save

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


def id_of(secret: Secret) -> str:
    """What the model names to say that a doubtful value is no secret."""
    return "s" + verdicts.key(secret.value)[:3]


def refusal(credentials: Credentials, text: str, secret: Secret, how_to_allow: str) -> str:
    name = credentials.name(secret)
    if secret.sure:
        step = "" if name in credentials.variables else f", and ask the user to run `hmem secret set {name}`"
        return (
            f"Nothing was saved: the text holds a secret value. Save it again with ${name} in the value's "
            f"place{step}. If it is no secret, the user can say so with `hmem secret allow TEXT`."
        )
    return (
        f"Nothing was saved: what follows {text[: secret.start][-40:].strip()!r} may be a secret value. If it is, save "
        f"the rest with ${name} in its place, and ask the user to store it with `hmem secret set`. If not, "
        f"{how_to_allow} and save again."
    )
