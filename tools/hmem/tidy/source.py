"""The memory files as a tidy starts from them: repaired, with names in place of secrets."""

import hashlib
from dataclasses import dataclass

from ..base.decoding import MIB, Decoded, read_bytes, verbatim
from ..host import layout, memory_files
from ..host.memory_files import MemoryFile
from ..store.credentials import Credentials
from ..store.folder import Store
from . import shelf


@dataclass(frozen=True)
class Source:
    file: MemoryFile
    entries: list[str]
    """Without our own index entry, which is written afresh."""
    index: str | None
    faults: list[layout.Fault]
    variables: list[str]
    text: str
    """The whole file, unrepaired but without secrets."""

    @property
    def name(self) -> str:
        return self.file.path.name

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()[:16]


def load(store: Store, credentials: Credentials) -> dict[str, Source]:
    """Both files, by name."""
    files = memory_files.read_both(store.home).values()
    credentials.learn(file.text for file in files)
    return {file.path.name: _source(store, file, credentials) for file in files}


def cleaned_backups(store: Store, credentials: Credentials) -> dict[str, bytes]:
    """Hermes's own backup copies that hold a secret, with the name in its place."""
    cleaned = {}
    for path in memory_files.backups(store.home):
        decoded = verbatim(read_bytes(path, MIB))
        if (text := credentials.replace(decoded.raw)) != decoded.raw:
            cleaned[path.name] = Decoded(text, decoded.encoding).data
    return cleaned


def _source(store: Store, file: MemoryFile, credentials: Credentials) -> Source:
    variables = list(dict.fromkeys(credentials.name(secret) for secret in credentials.find(file.text)))
    text = credentials.replace(file.text)
    entries = [entry.text for entry in layout.intended_entries(text)]
    shelves = shelf.Shelves.open(store, file.target)
    index = next((entry for entry in entries if shelves.is_index(entry)), None)
    return Source(file, [entry for entry in entries if entry != index], index, layout.faults(file), variables, text)
