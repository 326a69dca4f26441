"""Making room in one of Hermes's files, from verdicts alone. Nothing is lost, and it can be undone."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from ...hermes import memory_files, program
from ...hermes.memory_files import SEPARATOR, YELLOW
from ...store import facts, limits, moved
from ...store.change import Change, changing
from ...store.credentials import Credentials
from ...store.facts import Fact
from ...store.folder import Store
from ...store.verdicts import ARCHIVE, MOVE
from ..reading import index_entry
from ..tidy import topic_notes
from ..tidy.topic_notes import MovedNotes
from .save import KIND, awaiting_approval

FULLEST = 90
"""In per cent. What is above it is headroom, for saves that do not come through the guard."""


@dataclass
class Room:
    """What was done to one file."""

    target: str
    limit: int
    grown_from: int | None = None
    moved: list[Fact] = field(default_factory=list)
    archived: list[Fact] = field(default_factory=list)
    waiting: list[str] = field(default_factory=list)
    """New entries for which there was no room."""
    returned: list[str] = field(default_factory=list)
    """Those that had been waiting."""
    change: str | None = None

    @property
    def leaving(self) -> set[str]:
        return {*(fact.text for fact in (*self.moved, *self.archived)), *self.waiting}


@dataclass(frozen=True)
class Need:
    """Why room is wanted. With nothing given, entries only leave a file that is over its limit."""

    saving: bool = False
    """Whether to keep headroom."""
    incoming: int = 0
    """The characters that a save is about to add."""
    pinned: Collection[str] = ()
    """The entries that it is about to change."""
    newcomers: Sequence[str] = ()
    """The entries that a save has just written. They are the last to move, and the only ones that may have to wait."""


def make(store: Store, target: str, need: Need) -> Room:
    """Hold the store's lock."""
    plan = _Plan(store, target, need)
    if not (plan.room.leaving or plan.room.returned):
        return plan.room
    grown_from = plan.room.grown_from
    with changing(store, KIND, host=True) as change:
        # Hermes may have written since, and now it cannot.
        plan = _Plan(store, target, need)
        plan.write(change)
    return replace(plan.room, grown_from=grown_from, change=change.record.id if change.record else None)


def topic_of(fact: Fact) -> str:
    verdict = fact.verdict_on(fact.text)
    return (verdict and verdict.topic) or fact.topic or topic_notes.UNNAMED


class _Plan:
    def __init__(self, store: Store, target: str, need: Need) -> None:
        self.store, self.need, self.credentials = store, need, Credentials(store.home)
        self.file = memory_files.read(store.home, target)
        self.room = Room(target, self.file.limit)
        entries = memory_files.parse(self.file.text)
        self.index = next(
            (found for found in map(index_entry.parse, entries) if found and found.is_found_in(store)), None
        )
        self.entries = [entry for entry in entries if not (self.index and entry == self.index.text)]
        staged = awaiting_approval(store, target, entries)
        self.reserved = need.incoming + max(0, staged.size - len(memory_files.join(entries)))
        pinned = {*need.pinned, *(write.old for write in staged.writes)}
        free = [facts.of(store.home, entry) for entry in self.entries if entry not in pinned]
        self.room.archived = [
            fact for fact in free if (fact.action == ARCHIVE or fact.has_passed) and self._may_leave(fact)
        ]
        self.movable = [fact for fact in _in_order(free, target) if fact not in self.room.archived]
        self._indexes: dict[tuple[str, ...], str | None] = {}
        # Moving an entry back into a file is a write that Hermes's approval would not see.
        self.waiting = [] if store.home.config.write_approval else moved.waiting(store, target)
        self._grow()
        self._admit()
        self._move()

    def write(self, change: Change) -> None:
        room, moved_notes = self.room, MovedNotes(self.store, self.room.target)
        for fact in room.archived:
            moved_notes = moved_notes.add(fact.text, archive=True, day=fact.first_day)
        for fact in room.moved:
            name = topic_notes.note_name(self.store, topic_of(fact), moved_notes.topics)
            moved_notes = moved_notes.add(fact.text, archive=False, name=name, day=fact.first_day)
        name = moved.waiting_name(room.target)
        for text in room.waiting:
            moved_notes = moved_notes.add(text, archive=False, name=name, day=facts.of(self.store.home, text).first_day)
        staying = self._staying()
        pointer = self._index_entry(moved_notes.topics)
        if pointer and len(memory_files.join([*staying, pointer])) > room.limit:
            pointer = self.index.text if self.index else None
        change.set_entries(room.target, [*staying, *filter(None, [pointer])])
        moved_notes.write(change)
        if room.returned:
            note = moved_notes.written.get(path := moved.path_of(name)) or self.store.read(path)
            change.wanted[f"notes/{path}"] = moved.as_file(moved.without(note, room.returned))
        change.summary = f"{self.file.path.name}: {len(room.leaving)} moved out, {len(room.returned)} returned"

    def _grow(self) -> None:
        needed = self._lasting_size() + sum(len(SEPARATOR + text) for text in self.waiting)
        if needed * 100 > YELLOW * self.room.limit:
            limit = limits.grow(self.store.home, self.room.target, needed)
            if limit != self.room.limit:
                self.room.grown_from, self.room.limit = self.room.limit, limit

    def _admit(self) -> None:
        """An entry that is to be kept gets any room that the movable ones can give up."""
        room, may_go = self.room, {fact.text for fact in (*self.movable, *self.room.archived)}
        if not self.store.home.config.write_approval:
            for text in reversed([one for one in self.entries if one in self.need.newcomers and one not in may_go]):
                if min(self._size(), self._lasting_size()) > room.limit:
                    room.waiting.insert(0, text)
        for text in self.waiting:
            fits = text in self.entries or self._lasting_size() + len(SEPARATOR + text) <= room.limit
            if fits and text not in room.waiting and self._may_return(text):
                room.returned.append(text)

    def _move(self) -> None:
        limit, unmoved = self.room.limit, self._size()
        if unmoved * 100 <= (FULLEST if self.need.saving else 100) * limit:
            return
        # Several go at once, so that the user is not told of a move after every save.
        goal, newcomers = limit * YELLOW // 100, self.need.newcomers
        for fact in sorted(self.movable, key=lambda fact: fact.text in newcomers):
            if self._size() <= (limit if fact.text in newcomers else goal):
                break
            if self._may_leave(fact):
                self.room.moved.append(fact)
        if unmoved <= limit and self._size() >= unmoved:
            self.room.moved = []  # The index entry would cost more than the moves free.

    def _staying(self) -> list[str]:
        leaving = self.room.leaving
        return list(dict.fromkeys([*(entry for entry in self.entries if entry not in leaving), *self.room.returned]))

    def _size(self) -> int:
        """Of the file as planned so far."""
        topics = tuple(dict.fromkeys(map(topic_of, self.room.moved)))
        return len(memory_files.join(filter(None, [*self._staying(), self._index_entry(topics)]))) + self.reserved

    def _lasting_size(self) -> int:
        """Of the file if every movable entry left it."""
        movable = {fact.text for fact in self.movable}
        lasting = [entry for entry in self._staying() if entry not in movable]
        return len(memory_files.join([*lasting, *([self.index.text] if self.index else [])])) + self.reserved

    def _index_entry(self, topics: tuple[str, ...]) -> str | None:
        if not topics:
            return self.index.text if self.index else None
        if topics not in self._indexes:
            logs = self.store.exists(moved.path_of(f"{self.room.target}-log"))
            self._indexes[topics] = index_entry.worded(
                self.store, self.room.target, topics[::-1], self.index, logs=logs
            )
        return self._indexes[topics]

    def _may_leave(self, fact: Fact) -> bool:
        """What may hold a secret is not copied into a note."""
        return not self.credentials.find(fact.text)

    def _may_return(self, text: str) -> bool:
        """Its note may have been edited by hand."""
        return not (self.credentials.sure(text) or any(program.blocked(self.store.home, [text]) or ()))


def _in_order(entries: list[Fact], target: str) -> list[Fact]:
    """Those that may leave, the first to go first. All else counts as `keep`."""
    judged = sorted((fact for fact in entries if fact.action == MOVE), key=lambda fact: fact.used)
    return judged + [fact for fact in entries if not fact.action and fact.guarded and target == "memory"]
