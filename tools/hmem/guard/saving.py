"""One save. Hermes goes first, so that its approval gate and its filter decide; we take over where it has no room."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ..base.errors import Refused
from ..host import memory_files, program
from ..store import overflow, verdicts, watch
from ..store.change import changing
from ..store.copies import Copies
from ..store.folder import Store
from ..store.scope import SHARED, Viewer
from . import operations
from .operations import Operation, Result
from .room import KIND


@dataclass
class Save:
    store: Store
    viewer: Viewer
    target: str
    operations: Sequence[Operation]
    dropped: list[str] = field(default_factory=list)
    """The sentences that a replace destroys without having named them."""

    def foresee(self) -> bool:
        """Whether the file alone can take the call. Raises Refused if `old_text` fits no entry, or several."""
        file = memory_files.read(self.store.home, self.target)
        held = self._overflow_if_aimed()
        result = operations.carry_out(self.operations, file.entries, held)
        self.dropped = result.dropped
        return result.overflow == held and len(memory_files.join(result.file)) <= file.limit

    def is_ambiguous(self) -> bool:
        """Whether Hermes, which sees only the file, would take an entry there for one meant in the overflow."""
        held, file = self._overflow_if_aimed(), memory_files.read(self.store.home, self.target).entries
        aims = (one.old_text for one in self.operations if one.old_text and one.old_text not in file)
        return any(all(any(aim in entry for entry in entries) for entries in (held, file)) for aim in aims)

    def take_over(self) -> list[str]:
        """Carry the call out on the file and its overflow. Returns the entries that it wrote to the overflow."""
        texts = [one.content for one in self.operations if one.content]
        if why := next(filter(None, program.blocked(self.store.home, texts) or ()), None):
            raise Refused(f"Hermes's filter blocks this text ({why}), so nothing was saved.")
        return self._write(self.operations)

    def settle(self) -> None:
        """After Hermes's own write: keep what it destroyed, and let waiting entries into any room that it left."""
        watch.observe(self.store, viewer=self.viewer)
        if held := overflow.entries(self.store, self.target):
            file = memory_files.read(self.store.home, self.target)
            if overflow.returned(file.entries, held, file.limit, {}) or not set(held).isdisjoint(file.entries):
                self._write(())

    def _overflow_if_aimed(self) -> list[str]:
        return overflow.entries(self.store, self.target) if any(one.old_text for one in self.operations) else []

    def _write(self, calls: Sequence[Operation]) -> list[str]:
        store, target = self.store, self.target
        with changing(store, KIND, host=True) as change:
            file, held = memory_files.read(store.home, target), overflow.entries(store, target)
            before = memory_files.parse(file.text)
            result = _fitted(operations.carry_out(calls, before, held), before, file.limit)
            back = overflow.returned(result.file, result.overflow, file.limit, verdicts.load(store))
            now, waiting = [*result.file, *back], [entry for entry in result.overflow if entry not in back]
            if now != before:
                change.set_entries(target, now)
            overflow.rewrite(change, target, waiting)
            copies, mask = Copies(store, target), change.credentials.mask_all
            gone = [entry for entry in (*before, *held) if entry not in now and entry not in waiting]
            copies.withdraw(mask(gone), mask(result.written), self.viewer.audience)
            copies.add(mask([entry for entry in now if entry not in before]), SHARED)
            change.wanted |= copies.wanted
            change.summary = (
                f"{file.path.name}: {'saved past its limit' if calls else 'entries came back from the overflow'}"
            )
        return [entry for entry in result.written if entry in waiting]


def _fitted(result: Result, before: Sequence[str], limit: int) -> Result:
    """Only what the call wrote gives way, the last first. What was in the file stays there."""
    for entry in reversed([entry for entry in result.file if entry not in before]):
        if len(memory_files.join(result.file)) > limit:
            result.file.remove(entry)
            result.overflow.insert(len(result.overflow) - sum(one in result.written for one in result.overflow), entry)
    return result
