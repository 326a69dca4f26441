"""What the provider does when the agent has written to one of Hermes's two files."""

from dataclasses import dataclass

from ..host import memory_files
from ..store import watch
from ..store.copies import CURRENT, DROPPED, FOLDER, Copies
from ..store.credentials import Credentials
from ..store.folder import Store
from ..store.scope import Viewer
from .overheard import Overheard, is_distinctive

__all__ = ["CURRENT", "DROPPED", "FOLDER", "Write", "is_copy", "record"]


@dataclass(frozen=True)
class Write:
    target: str
    content: str
    old_text: str
    """All that Hermes tells us of the entry it replaced or removed; `gone` has the whole of it."""
    gone: list[str]
    after: list[str]


def is_copy(source: str) -> bool:
    """Such a note is for search only: its text is either in the prompt already, or no longer held to be true."""
    return any(source == form.format(name) for form in (CURRENT, DROPPED) for name in memory_files.FILE_NAMES.values())


def record(store: Store, viewer: Viewer, overheard: Overheard, write: Write) -> None:
    """Hold the store's lock."""
    _name_bare_secrets(store, overheard, memory_files.join([*write.gone, *write.after]))
    copies, added = Copies(store, write.target), overheard.mask(write.content.strip())
    copies.follow(overheard.mask_all(write.gone), [added], [*overheard.mask_all(write.after), added], viewer)
    copies.write()
    watch.observe(store, viewer=viewer)


def _name_bare_secrets(store: Store, overheard: Overheard, text: str) -> None:
    """Saved to memory without its label, a value would pass into history unseen. In the env file it is known."""
    credentials = Credentials(store.home)
    caught = {secret.value for secret in credentials.find(text)}
    for secret in overheard.within(text):
        if secret.value not in caught and is_distinctive(secret):
            credentials.name(secret)
    credentials.save()
