"""One session's transcript: what is in it, what the model still has before it, and what is yet to be written."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..base import clock
from ..base.files import write_atomic
from ..recall import transcripts
from ..recall.transcripts import Turn
from ..store.folder import Store
from ..store.note import Note, new_id
from .messages import Said
from .overheard import Overheard

COMPRESSION = "compression"
"""The speaker of an empty turn that marks where Hermes dropped the earlier ones from the model's context."""


class Transcript:
    def __init__(self, store: Store, scope: str, session: str, overheard: Overheard) -> None:
        self.store, self.scope, self.session = store, scope, session
        self._overheard = overheard
        self._secrets_masked = 0
        self.turns = [turn for note in self._notes() for turn in transcripts.turns_of(note)]
        self._written = len(self.turns)
        self._early: set[Said] = set()

    def path(self, part: int = 1) -> str:
        return transcripts.part_path(self.scope, self.store.settings.capture_folder, self.session, part)

    @property
    def in_context(self) -> set[str]:
        """The ids of the turns since the last compression."""
        return {turn.id for turn in itertools.takewhile(lambda turn: turn.speaker != COMPRESSION, self.turns[::-1])}

    def add(self, exchange: Sequence[Said]) -> None:
        for said in exchange:
            if said in self._early:
                self._early.remove(said)
            else:
                self.turns.append(self._turn(said))

    def add_before_compression(self, context: Sequence[Said]) -> None:
        """Add what no finished turn has covered: an interrupted turn, the one under way, remarks between tools."""
        missing = self.missing(context)
        self._early = set(missing[-2:])
        self.turns += map(self._turn, [*missing, Said(COMPRESSION, "")])

    def missing(self, context: Sequence[Said]) -> list[Said]:
        known = {(turn.speaker, turn.text) for turn in self.turns}
        unknown = (said for said in dict.fromkeys(context) if said not in known)
        return [said for said in unknown if (said.speaker, self._overheard.mask(said.text)) not in known]

    def write(self) -> None:
        """Hold the store's lock. What fails to be written is tried again by the next call."""
        if (count := len(self._overheard)) != self._secrets_masked:
            self._mask_earlier_turns()
            self._secrets_masked = count
        if waiting := self.turns[self._written :]:
            masked = [replace(turn, text=self._overheard.mask(turn.text)) for turn in waiting]
            transcripts.append(self.store, self.scope, self.store.settings.capture_folder, masked)
            self._written += len(waiting)

    def _mask_earlier_turns(self) -> None:
        """A value may be pasted first and called a password only later."""
        if any(self._overheard.within(turn.text) for turn in self.turns[: self._written]):
            for note in self._notes():
                turns = transcripts.turns_of(note)
                if (masked := [replace(turn, text=self._overheard.mask(turn.text)) for turn in turns]) != turns:
                    clean = note.with_body(transcripts.render(masked))
                    write_atomic(self.store.locate(note.path), clean.render().encode("utf-8", "replace"))

    def _turn(self, said: Said) -> Turn:
        return Turn(new_id(), self.session, clock.stamp(), *said)

    def _notes(self) -> Iterator[Note]:
        return map(self.store.read, itertools.takewhile(self.store.exists, map(self.path, itertools.count(1))))
