"""The user's own word that a value is a secret, or that it is none."""

from typing import NamedTuple

from ..base.errors import BadInput, Refused
from ..base.files import locked
from ..hermes import envfile
from . import projects, purge
from .change import changing
from .credentials import Credentials
from .folder import Store


class Declared(NamedTuple):
    changed: bool
    purged: purge.Purged


class Allowed(NamedTuple):
    allowed: int
    """How many values the text stood for."""
    change: str | None


def set_secret(store: Store, name: str, value: str, *, replace: bool = False) -> Declared:
    """Put the value in the env file, and its name wherever hmem has stored it."""
    old = envfile.read(store.home).get(name)
    if old and old != value and not replace:
        raise Refused(f"{name} already has another value. Choose another name, or add --replace.")
    envfile.store(store.home, {name: value}, overwrite=replace, declare=[name])
    if withdrawn := Credentials(store.home).declare(value):
        with changing(store, "allow", f"Took the value of {name} for a secret again") as change:
            change.wanted |= withdrawn
    return Declared(old != value, _purge_everywhere(store))


def allow(store: Store, text: str, *, is_value: bool = False) -> Allowed:
    if not (text := text.strip()):
        raise BadInput("Give the text that is no secret.")
    with changing(store, "allow", "Took a text for no secret") as change:
        for value in (values := {text} if is_value else change.credentials.meant_by(text)):
            change.wanted |= change.credentials.allow(value)
    return Allowed(len(values), change.record.id if change.record else None)


def _purge_everywhere(own: Store) -> purge.Purged:
    result = purge.Purged()
    for store in (own, *(projects.open_project(own, project.name) for project in projects.listed(own))):
        if store.state.is_dir():
            with locked(store.lock_path):
                # Otherwise the next command finishes that change, and then catches up.
                if not store.is_cut_short:
                    purge.purge(store, result, asked=True)
    return result
