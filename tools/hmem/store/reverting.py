"""Taking back one step of a change, wherever its note has gone since."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property

from ..base.decoding import verbatim
from ..base.errors import Refused
from . import catalog, excerpts, steps
from .card import Card
from .change import Change, content
from .history import Record
from .kinds import REVIEWED_TIERS
from .note import Note, new_id
from .snapshot import Snapshots
from .steps import NOTES, Step, Version

PINNED = {"id", "title", "permalink"}
"""What a move writes into a note that took them from its path."""


class Blocked(Refused):
    """The step cannot be taken back. The message says why."""


@dataclass
class Reverting:
    change: Change
    later: list[Record]
    snapshots: Snapshots
    warnings: list[str] = field(default_factory=list)

    def revert(self, step: Step) -> None:
        """Puts the result in `change.wanted`, or raises Blocked."""
        before, after = step.before, step.after
        if after and (name := self._follow(after)):
            if before:
                self._take_back(step, before, after, name)
            elif self._is_unedited(after, name):
                self.change.wanted[name] = None
            else:
                raise Blocked(f"{name} has changed since")
        elif before and after and self._data(before, peek=True) == self._current(before.name):
            return
        elif before and after and (step.is_move or step.places is not None or before.id != after.id):
            raise Blocked(f"{after.name} has been {'replaced' if self._current(after.name) else 'removed'} since")
        elif before and after and self._current(before.name) is not None:
            raise Blocked(f"{after.name} has changed since")
        elif before:
            self._bring_back(before)
        elif after and self._current(after.name) is not None:
            raise Blocked(f"{after.name} has changed since")

    def loses_nothing(self, step: Step) -> bool:
        """Whether the rest of the change can be undone without this step, all that it held being still there."""
        if not step.before or not step.before.name.startswith(NOTES):
            return True
        if not (step.after and step.before.note and step.before.id == step.after.id) or step.is_move:
            return False
        now = self._note(name) if (name := self._follow(step.after)) else None
        return now is not None and all(line.strip() in now.body for line in step.before.note.body.split("\n"))

    @cached_property
    def _cards(self) -> list[Card]:
        return catalog.cards(self.change.store, None)

    @cached_property
    def _by_id(self) -> dict[tuple[str, str], list[str]]:
        names: dict[tuple[str, str], list[str]] = {}
        for card in self._cards:
            if not card.is_conflict_copy:
                names.setdefault((card.scope, card.id), []).append(NOTES + card.path)
        return names

    def _current(self, name: str) -> bytes | None:
        return content(self.change.store, name)

    def _note(self, name: str) -> Note | None:
        return None if (data := self._current(name)) is None else steps.as_note(name, verbatim(data).text)

    def _data(self, version: Version, *, peek: bool = False) -> bytes:
        """A `peek` puts no value back, so the snapshots must not hear of it."""
        return (Snapshots(self.change.credentials) if peek else self.snapshots).restore(version.snapshot)

    def _follow(self, version: Version) -> str | None:
        """Where that file is now."""
        if self._current(version.name) is not None:
            here = self._note(version.name)
            if not (version.note and here) or here.id == version.id:
                return version.name
        found = self._by_id.get((version.note.scope, version.note.id), []) if version.note else []
        return found[0] if len(found) == 1 else None

    def _is_unedited(self, version: Version, name: str) -> bool:
        if version.note and version.note.get(steps.DIGEST) == hashlib.sha256(self._current(name) or b"").hexdigest():
            return True
        if (data := self._data(version, peek=True)) == self._current(name):
            return True
        then, now = steps.as_note(version.name, verbatim(data).text), self._note(name)
        if not (then and now and name != version.name):
            return False
        return now.body == then.body and {key: now.meta[key] for key in now.meta.keys() - PINNED} == {
            key: then.meta[key] for key in then.meta.keys() - PINNED
        }

    def _take_back(self, step: Step, before: Version, after: Version, name: str) -> None:
        if step.places is None and self._current(name) == self._data(before, peek=True) and name == before.name:
            return
        if step.is_move and name != after.name:
            raise Blocked(f"{after.name} has moved on to {name} since")
        if step.is_move and self._current(before.name) is not None:
            raise Blocked(f"{before.name} has been taken by another note since")
        exact = step.places is None and self._current(name) == self._data(after, peek=True)
        if (data := self._data(before) if exact else self._merged(step, before, after, name)) is None:
            raise Blocked(f"{name} has changed since")
        if step.is_move:
            self.change.wanted[name] = None
        self.change.wanted[before.name if step.is_move else name] = data

    def _merged(self, step: Step, before: Version, after: Version, name: str) -> bytes | None:
        """The note as it is now, less this step. None if what the step changed has changed again."""
        texts = [verbatim(self._data(version, peek=True)).text for version in (before, after)]
        heads = texts if step.places is None else map(excerpts.head, texts)
        old, new = (steps.as_note(name, text) for text in heads)
        if not (old and new and (now := self._note(name))):
            return None
        if step.places is not None:
            body = excerpts.reverted(now.body, texts[0], texts[1], step.places)
        else:
            body = now.body if old.body == new.body else old.body if now.body == new.body else None
        keys = {key for key in old.meta.keys() | new.meta.keys() if old.meta.get(key) != new.meta.get(key)}
        if body is None or any(now.meta.get(key) != new.meta.get(key) for key in keys - {"modified"}):
            return None
        if now.header != new.header and (keys := keys - {"modified"}):
            now = now.with_meta(**{key: old.meta.get(key) for key in keys})
        self._data(before)
        header = old.header if now.header == new.header else now.header
        return Note(now.path, header, body, {}).render().encode("utf-8", "replace")

    def _bring_back(self, version: Version) -> None:
        name, note, current = version.name, version.note, self._current(version.name)
        if current == self._data(version, peek=True):
            return
        if excerpts.GAP in version.snapshot.text or (current is not None and not name.startswith(NOTES)):
            raise Blocked(f"{name} has changed since")
        data = self._data(version)
        whole, now = steps.as_note(name, verbatim(data).text), self._note(name)
        if whole and now and (whole.tier, whole.id) == (now.tier, now.id) and whole.tier == "transcript":
            # The conversation went on after its transcript was deleted.
            self.change.wanted[name] = whole.with_body(whole.body + now.body).render().encode("utf-8", "replace")
            return
        if current is not None:
            name = NOTES + self.change.free_name(name.removeprefix(NOTES))
            self.warnings.append(f"{version.name} has been taken since, so the note is back as {name}.")
        if note and whole and (rival := self._rival(note)):
            if note.tier in REVIEWED_TIERS:
                raise Blocked(f"{rival} has taken the place of {version.name} since")
            data = whole.with_meta(id=new_id()).render().encode("utf-8", "replace")
            self.warnings.append(f"{rival} has taken its id since, so {name} has a new one.")
        self.change.wanted[name] = data

    def _rival(self, note: Note) -> str | None:
        """A note to which a later change gave this one's id or label."""

        def clashes(scope: str, name: str, status: str, label: str) -> bool:
            same_label = status == note.status == "approved" and label == note.get("label") != ""
            return name == note.id or (scope == note.scope and same_label)

        live = (card for card in self._cards if clashes(card.scope, card.id, card.status, card.label))
        rivals = {card.id: NOTES + card.path for card in live if NOTES + card.path not in self.change.wanted}
        written = (step.after.id for record in self.later for step in steps.of(record) if step.after)
        return next((rivals[name] for name in written if name in rivals), None) if rivals else None
