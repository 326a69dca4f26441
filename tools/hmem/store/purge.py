"""When a value becomes known as a secret, take it out of what was stored before: history, copies and file names.

Its variable's name stands in for it, so nothing is lost and every change can still be undone.
"""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass, field

from ..base.decoding import verbatim
from ..base.errors import HmemError
from ..base.files import locked, write_atomic
from ..secrets import finder
from ..secrets.finder import Secret
from ..secrets.known import Known
from . import excerpts, history, scan
from .credentials import Credentials, variable_in
from .folder import Store
from .kinds import AUTOMATIC_COPIES, Kind
from .note import Note, slug
from .redact import Contents, Matcher, redact
from .snapshot import Snapshot, Snapshots
from .steps import NOTES, as_note

_SHORTEST_PART = 8
"""Of a value that a file's name has cut short."""


@dataclass
class Purged:
    notes: int = 0
    changes: int = 0
    still_in: list[str] = field(default_factory=list)
    """Notes that hold a value and are not ours to change: written by hand, approved, or in a project."""


def catch_up(store: Store) -> None:
    """Once after each change to the env file. Unasked, only the text of our own copies is changed."""
    marker = history.folder(store) / "purged"
    # The next command tries again.
    with contextlib.suppress(HmemError, OSError):
        stamp = scan.stamp_at(store.home.env_path)
        if not stamp or not marker.parent.is_dir() or (marker.exists() and marker.read_text("ascii") == stamp):
            return
        if Credentials(store.home).known_values and not store.is_cut_short:
            with locked(store.lock_path):
                purge(store, Purged(), asked=False)
                write_atomic(marker, stamp.encode())


def purge(store: Store, result: Purged, *, asked: bool) -> None:
    """If the user has `asked`, from the other notes that hmem wrote too. Hold the store's lock."""
    contents, matcher = Contents.read(store), _Values(store, asked=asked)
    redaction = redact(contents, matcher)
    rewrite, prefix = redaction.rewrite, f"{store.project}: " if store.project else ""
    result.notes += sum(name.startswith(NOTES) and data is not None for name, data in rewrite.files.items())
    result.changes += len(rewrite.records)
    for name, old in contents.files.items():
        new_name = redaction.renamed.get(name, name)
        if name.startswith(NOTES) and matcher.concerns(verbatim(rewrite.files.get(new_name) or old.data).raw):
            result.still_in.append(prefix + matcher.unnamed(new_name.removeprefix(NOTES)))
    matcher.credentials.save()
    rewrite.commit()


class _Values(Matcher):
    def __init__(self, store: Store, *, asked: bool) -> None:
        super().__init__()
        self.store, self.credentials, self.asked = store, Credentials(store.home), asked
        self.snapshots = Snapshots(self.credentials)

    def concerns(self, text: str) -> bool:
        return self.credentials.knows(text)

    def body(self, text: str, note: Note | None, place: str) -> str:
        if note is None:
            # Hermes's files are not ours to change. Our last look at them is, and the next is compared with it.
            return text if place else finder.substitute(text, self.credentials.known_in(text))
        return self.name(text, place) if self._is_ours(note) else text

    def header(self, note: Note, place: str) -> Note:
        if not (self._is_ours(note) and self.concerns(note.header)):
            return note
        return Note.parse(note.path, f"---\n{self.name(note.header, place)}---\n{note.body}", loosely=True)

    def path(self, note: Note, place: str) -> str:
        return self.unnamed(note.path) if self._is_written_by_us(note) else note.path

    def name(self, text: str, place: str) -> str:
        found = self.credentials.known_in(text)
        return finder.substitute(text, found, lambda secret: variable_in(text, secret, self._variable(secret)))

    def past(self, name: str, side: Snapshot, edit: Callable[[str], str]) -> Snapshot:
        """It must go on matching its file: one that keeps the value is restored with it, and ours with the name."""
        if name.startswith("state/") or not (side.secrets or self.concerns(side.text)):
            return side
        if not ((note := as_note(name, side.readable)) and self._is_ours(note)):
            side = excerpts.edited(side, edit)
            return self.snapshots.without(side, self.credentials.known_in(side.text), self._variable)
        named = Snapshot(edit(verbatim(self.snapshots.restore(side), side.encoding).raw), side.encoding)
        # A value too short to be known was left in the file, and stays cut out here.
        held = Known((self.credentials.variables.get(one["name"], ""), one["name"]) for one in side.secrets)
        return self.snapshots.without(named, finder.everywhere(named.text, (), held), self._variable)

    def unnamed(self, path: str) -> str:
        for value in self.credentials.known_values:
            part = slug(value)
            cut = (f"{part[:size]}.md" for size in range(len(part), _SHORTEST_PART - 1, -1))
            path = path.replace(value, "secret")
            path = path.replace(part, "secret") if len(part) >= 6 else path
            path = next((path.removesuffix(end) + "secret.md" for end in cut if path.endswith(end)), path)
        return path

    def _is_written_by_us(self, note: Note) -> bool:
        return self.store.project is None and bool(note.get("id") and note.source)

    def _is_ours(self, note: Note) -> bool:
        return (
            self._is_written_by_us(note) and note.kind != Kind.BLOCK and (self.asked or note.kind in AUTOMATIC_COPIES)
        )

    def _variable(self, secret: Secret) -> str:
        """The one that has the value, or a new one for a part of a value, such as the password in a URL."""
        has_it = self.credentials.variables.get(secret.subject) == secret.value
        return secret.subject if has_it else self.credentials.name(secret)
