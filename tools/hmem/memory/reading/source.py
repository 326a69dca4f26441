"""The memory files as they are read: repaired, with names in place of secrets."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from ...base.decoding import MIB, Decoded, read_bytes, verbatim
from ...hermes import layout, memory_files
from ...hermes.memory_files import MemoryFile
from ...store.credentials import Credentials
from ...store.folder import Store
from . import index_entry as index

VARIABLE = re.compile(r"(?a)\$\{(HMEM_\w+)\}|\$(HMEM_\w+)")


@dataclass(frozen=True)
class Source:
    file: MemoryFile
    entries: list[str]
    """Without our own index entry, which is written afresh."""
    index: str | None
    faults: list[layout.Fault]
    variables: list[str]
    text: str
    """The whole file, unrepaired but without sure secrets."""
    lines: list[int] = field(default_factory=list)
    """Where each entry starts."""
    restored: list[str] = field(default_factory=list)
    """The variables that were no secret, and give way to their text."""

    @property
    def name(self) -> str:
        return self.file.path.name

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()[:16]


def load(
    store: Store, credentials: Credentials, encoding: str | None = None, restored: Mapping[str, str] | None = None
) -> dict[str, Source]:
    """Both files, by name. Each variable in `restored` gives way to its text, which was no secret."""
    files = memory_files.read_both(store.home, encoding).values()
    credentials.learn(file.text for file in files)
    return {file.path.name: _source(store, file, credentials, restored or {}) for file in files}


def cleaned_backups(store: Store, credentials: Credentials) -> dict[str, bytes]:
    """Hermes's own backup copies that hold a secret, with the name in its place."""
    cleaned = {}
    for path in memory_files.backups(store.home):
        decoded = verbatim(read_bytes(path, MIB))
        if (text := credentials.replace(decoded.raw)) != decoded.raw:
            cleaned[path.name] = Decoded(text, decoded.encoding).data
    return cleaned


def _source(store: Store, file: MemoryFile, credentials: Credentials, restored: Mapping[str, str]) -> Source:
    variables = list(dict.fromkeys(credentials.name(secret) for secret in credentials.sure(file.text)))
    text = VARIABLE.sub(lambda match: restored.get(match[1] or match[2], match[0]), credentials.replace(file.text))
    entries = layout.intended_entries(text)
    ours = next((entry for entry in entries if (found := index.parse(entry.text)) and found.is_found_in(store)), None)
    rest = [entry for entry in entries if entry is not ours]
    return Source(
        file,
        [entry.text for entry in rest],
        ours.text if ours else None,
        layout.faults(file),
        variables,
        text,
        lines=[entry.line for entry in rest],
        restored=[name for name in restored if name in file.text],
    )
