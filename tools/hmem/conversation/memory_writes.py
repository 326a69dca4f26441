"""What the provider does when the agent has written to one of Hermes's two files."""

from ..hermes import memory_files
from ..store import watch
from ..store.credentials import Credentials
from ..store.folder import Store
from ..store.scope import Viewer
from .secrets_seen import SecretsSeen, is_distinctive


def record(store: Store, viewer: Viewer, secrets_seen: SecretsSeen, target: str) -> None:
    """Hold the store's lock."""
    text = memory_files.join([watch.last_seen(store)[target], memory_files.read(store.home, target).text])
    secrets_seen.hear(text)
    _name_bare_secrets(store, secrets_seen, text)
    watch.observe(store, viewer=viewer)


def _name_bare_secrets(store: Store, secrets_seen: SecretsSeen, text: str) -> None:
    """Saved to memory without its label, a value would pass into history unseen. In the env file it is known."""
    credentials = Credentials(store.home)
    caught = {secret.value for secret in credentials.find(text)}
    for secret in secrets_seen.within(text):
        if secret.value not in caught and is_distinctive(secret):
            credentials.name(secret)
    credentials.save()
