"""Searchable copies of what the agent writes to Hermes's two files, and of what it overwrites there."""

from dataclasses import dataclass

from ..host import memory_files
from ..store import catalog, watch
from ..store.change import changing
from ..store.credentials import Credentials
from ..store.folder import Store
from ..store.note import Note
from ..store.review import title_of
from ..store.scope import Viewer
from .overheard import Overheard, is_distinctive
from .summary import UNATTENDED

FOLDER = "mirror"
CURRENT, DROPPED = "mirror of {}", "dropped from {}"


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
    name = memory_files.FILE_NAMES[write.target]
    _name_bare_secrets(store, overheard, memory_files.join([*write.gone, *write.after]))
    watch.observe(store)
    added = overheard.mask(write.content.strip())
    remaining = {*overheard.mask_all(write.after), added}
    gone = [text for text in overheard.mask_all(write.gone) if text not in remaining]
    with changing(store, "mirror", f"Mirrored a write to {name}", audience=UNATTENDED) as change:
        cards = (card for card in catalog.cards(store, None) if card.path.startswith(f"{FOLDER}/"))
        copies = [note for card in cards if (note := store.read(card.path)).get("source") == CURRENT.format(name)]
        for note in copies:
            selected = write.old_text and write.old_text in note.text and note.scope in viewer.scopes
            if note.text in gone or (selected and note.text not in remaining):
                change.write(note.with_meta(tier="archive", source=DROPPED.format(name)))

        def keep(text: str, **meta: str) -> None:
            if text and all(note.text != text for note in copies):
                path = change.free_path(FOLDER, title_of(text))
                change.write(Note.new(path, title_of(text), text, source=meta.pop("source").format(name), **meta))

        for text in gone:
            keep(text, source=DROPPED, tier="archive", scope=viewer.audience)
        keep(added, source=CURRENT, scope=viewer.audience if write.target == "user" else viewer.local_scope)


def _name_bare_secrets(store: Store, overheard: Overheard, text: str) -> None:
    """Saved to memory without its label, a value would pass into history unseen. In the env file it is known."""
    credentials = Credentials(store.home)
    caught = {secret.value for secret in credentials.find(text)}
    for secret in overheard.within(text):
        if secret.value not in caught and is_distinctive(secret):
            credentials.name(secret)
    credentials.save()
