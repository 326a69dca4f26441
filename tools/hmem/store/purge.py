"""When a value becomes known as a secret, take it out of what was stored before: history, copies and file names.

Its variable's name stands in for it, so nothing is lost and every change can still be undone.
"""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from ..base import state
from ..base.decoding import Decoded, verbatim
from ..base.errors import HmemError
from ..base.files import locked, write_atomic
from ..base.names import free_name
from ..base.state import State
from ..secrets import finder
from ..secrets.finder import Secret
from ..secrets.known import Known
from . import database, facts, history, scan, steps, watch
from .card import stamp_of
from .credentials import Credentials, variable_in
from .folder import PassedOver, Store
from .history import Record
from .kinds import AUTOMATIC_COPIES, Kind
from .note import NOTE_LIMIT, Note, slug
from .rewrite import Rewrite
from .snapshot import Snapshot, Snapshots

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
        if (credentials := Credentials(store.home)).known_values:
            with locked(store.lock_path):
                _Purge(store, credentials, asked=False).run(Purged())
                write_atomic(marker, stamp.encode())


def on_request(store: Store, result: Purged) -> None:
    """For the user's own command: from the notes that hmem wrote too. Hold the store's lock."""
    _Purge(store, Credentials(store.home), asked=True).run(result)


class _Purge:
    def __init__(self, store: Store, credentials: Credentials, *, asked: bool) -> None:
        self.store, self.credentials, self.asked = store, credentials, asked
        self.snapshots, self.rewrite = Snapshots(credentials), Rewrite(store)
        self.renamed: dict[str, str] = {}
        self.values: set[str] = set()

    def run(self, result: Purged) -> None:
        untouched = [name for name, data in self._notes() if not self._clean_note(name, data)]
        for record in history.newest_first(self.store):
            for file in record.files:
                for side in filter(None, (file.before, file.after)):
                    self._rename(file.name, side.text)
            if (cleaned := self._cleaned(record)) != record:
                self.rewrite.records.append(cleaned)
        if self.renamed:
            # A name may also stand in a record that holds no value.
            renamed = ((self._with_new_names(self._cleaned(one)), one) for one in history.newest_first(self.store))
            self.rewrite.records = [new for new, old in renamed if new != old]
        result.notes += sum(data is not None for data in self.rewrite.files.values())
        result.changes += len(self.rewrite.records)
        prefix = f"{self.store.project}: " if self.store.project else ""
        result.still_in += [prefix + self._unnamed(name.removeprefix(steps.NOTES)) for name in untouched]
        self._clean_seen()
        self._clean_facts()
        self.credentials.save()
        if self.rewrite.files or self.rewrite.records:
            self.rewrite.commit()
        elif untouched and self.asked:
            database.discard(self.store)

    def _notes(self) -> Iterator[tuple[str, Decoded]]:
        """Those that hold a value."""
        for path, status in self.store.walk(PassedOver()):
            with contextlib.suppress(HmemError, OSError):
                file = self.store.folder / path
                data = verbatim(file.read_bytes() if status.st_size <= NOTE_LIMIT else b"")
                if self._found(data.raw):
                    self.rewrite.stamps[name := steps.NOTES + path] = stamp_of(status)
                    yield name, data

    def _clean_note(self, name: str, data: Decoded) -> bool:
        """False if the value stays in it."""
        ours = self._is_ours(name, data.text)
        text = self._named(data.raw) if ours else data.raw
        if self._rename(name, data.text):
            self.rewrite.files[name] = None
        if ours or name in self.renamed:
            self.rewrite.files[self.renamed.get(name, name)] = Decoded(text, data.encoding).data
        return ours

    def _written_by_us(self, name: str, text: str) -> Note | None:
        note = steps.as_note(name, text) if self.store.project is None else None
        return note if note and note.get("id") and note.source else None

    def _is_ours(self, name: str, text: str) -> bool:
        note = self._written_by_us(name, text)
        if not note or note.kind == Kind.BLOCK:
            return False
        return self.asked or note.kind in AUTOMATIC_COPIES

    def _rename(self, name: str, text: str) -> bool:
        """A name is made from a title, so only a note that holds the value can have it in its name."""
        if name not in self.renamed and self._found(text) and self._written_by_us(name, text):
            stem = self._unnamed(name).removesuffix(".md")
            if f"{stem}.md" != name:
                self.renamed[name] = free_name(stem, self._is_taken, ".md")
        return name in self.renamed

    def _is_taken(self, name: str) -> bool:
        return name in self.renamed.values() or self.store.exists(name.removeprefix(steps.NOTES))

    def _unnamed(self, path: str) -> str:
        for value in self.values:
            part = slug(value)
            cut = (f"{part[:size]}.md" for size in range(len(part), _SHORTEST_PART - 1, -1))
            path = path.replace(value, "secret")
            path = path.replace(part, "secret") if len(part) >= 6 else path
            path = next((path.removesuffix(end) + "secret.md" for end in cut if path.endswith(end)), path)
        return path

    def _found(self, text: str) -> list[Secret]:
        found = self.credentials.known_in(text)
        self.values.update(secret.value for secret in found)
        return found

    def _variable(self, secret: Secret) -> str:
        """The one that has the value, or a new one for a part of a value, such as the password in a URL."""
        has_it = self.credentials.variables.get(secret.subject) == secret.value
        return secret.subject if has_it else self.credentials.name(secret)

    def _named(self, text: str) -> str:
        named = finder.substitute(text, self._found(text), lambda one: variable_in(text, one, self._variable(one)))
        if named == text:
            return text
        return re.sub(r"(?m)^permalink: [^\r\n]+", lambda line: self._unnamed(f"{line[0]}.md")[:-3], named, count=1)

    def _cleaned(self, record: Record) -> Record:
        files = [
            replace(file, before=self._snapshot(file.name, file.before), after=self._snapshot(file.name, file.after))
            for file in record.files
        ]
        return replace(record, files=files, summary=finder.substitute(record.summary, self._found(record.summary)))

    def _snapshot(self, name: str, old: Snapshot | None) -> Snapshot | None:
        """It must go on matching its file: one that keeps the value is restored with it, and ours with the name."""
        if old is None or not (old.secrets or self._found(old.text)):
            return old
        if self._is_ours(name, old.text):
            named = Snapshot(self._named(verbatim(self.snapshots.restore(old), old.encoding).raw), old.encoding)
            # A value too short to be known was left in the file, and stays cut out here.
            return self.snapshots.without(named, self._short_values(old, named.text), self._variable)
        return self.snapshots.without(old, self._found(old.text), self._variable)

    def _short_values(self, old: Snapshot, text: str) -> list[Secret]:
        held = ((self.credentials.variables.get(secret["name"], ""), secret["name"]) for secret in old.secrets)
        return finder.everywhere(text, (), Known(held))

    def _with_new_names(self, record: Record) -> Record:
        summary = record.summary
        for old, new in self.renamed.items():
            summary = summary.replace(old.removeprefix(steps.NOTES), new.removeprefix(steps.NOTES))
        files = [replace(file, name=self.renamed.get(file.name, file.name)) for file in record.files]
        return replace(record, files=files, summary=summary)

    def _clean_facts(self) -> None:
        for file in facts.files(self.store.home) if self.store.project is None else ():
            old = verbatim(file.read_bytes()).raw
            if (new := facts.renamed(old, self._named)) != old:
                self.rewrite.files[facts.PREFIX + file.name] = new.encode()

    def _clean_seen(self) -> None:
        """The last look at Hermes's files, which the next one is compared with."""
        seen = watch.seen_texts(self.store)
        masked = {name: finder.substitute(text, self._found(text)) for name, text in seen.items()}
        if masked != seen:
            self.rewrite.files[f"state/{State.SEEN}"] = state.encoded(masked)
