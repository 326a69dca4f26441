"""What the provider does when the agent has written to one of Hermes's two files."""

from ..host import memory_files
from ..store import watch
from ..store.copies import CURRENT, DROPPED
from ..store.credentials import Credentials
from ..store.folder import Store
from ..store.scope import Viewer
from .overheard import Overheard, is_distinctive


def is_copy(source: str) -> bool:
    """Such a note is for search only: its text is either in the prompt already, or no longer held to be true."""
    return any(source == form.format(name) for form in (CURRENT, DROPPED) for name in memory_files.FILE_NAMES.values())


def record(store: Store, viewer: Viewer, overheard: Overheard, target: str) -> None:
    """Hold the store's lock."""
    text = memory_files.join([watch.last_seen(store)[target], memory_files.read(store.home, target).text])
    overheard.hear(text)
    _name_bare_secrets(store, overheard, text)
    watch.observe(store, viewer=viewer)


def _name_bare_secrets(store: Store, overheard: Overheard, text: str) -> None:
    """Saved to memory without its label, a value would pass into history unseen. In the env file it is known."""
    credentials = Credentials(store.home)
    caught = {secret.value for secret in credentials.find(text)}
    for secret in overheard.within(text):
        if secret.value not in caught and is_distinctive(secret):
            credentials.name(secret)
    credentials.save()
