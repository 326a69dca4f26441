"""One session's transcript: what is in it, what the model still has before it, and what is yet to be written."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from ..base import clock
from ..base.files import write_atomic
from ..recall import transcripts
from ..recall.traits import moment
from ..recall.transcripts import Turn
from ..store import erased
from ..store.folder import Store
from ..store.note import Note, new_id
from .messages import Said
from .secrets_seen import SecretsSeen

COMPRESSION = "compression"
"""The speaker of an empty turn that marks where Hermes dropped the earlier ones from the model's context."""


class Transcript:
    def __init__(
        self, store: Store, scope: str, session: str, secrets_seen: SecretsSeen, began: datetime | None = None
    ) -> None:
        self.store, self.scope, self.session = store, scope, session
        self._secrets_seen = secrets_seen
        self._secrets_masked = self._secrets_prepared = 0
        self._masked: dict[Turn, str] | None = None
        self._dropped: set[str] = set()
        self._depths: dict[str, int] = {}
        self.turns = [turn for note in self._notes() for turn in transcripts.turns_of(note)]
        self._written = len(self.turns)
        times = [(began or clock.now()).timestamp(), *(moment(turn.time) for turn in self.turns[:1])]
        self._began = datetime.fromtimestamp(min(times), UTC)
        self._early: set[Said] = set()

    def path(self, part: int = 1) -> str:
        return transcripts.part_path(self.scope, self.store.settings.capture_folder, self.session, part)

    @property
    def exists(self) -> bool:
        return self.store.exists(self.path())

    @property
    def in_context(self) -> set[str]:
        """The ids of the turns since the last compression."""
        return {turn.id for turn in itertools.takewhile(lambda turn: turn.speaker != COMPRESSION, self.turns[::-1])}

    def erased(self) -> erased.Erased:
        """What the user has erased since the conversation began. The model's context still holds it."""
        return erased.of(self.store, self.scope, self.session)

    def add(self, exchange: Sequence[Said], depth: int = 0) -> None:
        """`depth` counts the user's messages in the model's context, this one included."""
        for said in exchange:
            if said in self._early:
                self._early.remove(said)
            else:
                self.turns.append(turn := self._turn(said))
                if said.speaker == "user":
                    self._depths[turn.id] = depth

    def add_before_compression(self, context: Sequence[Said]) -> None:
        """Add what no finished turn has covered: an interrupted turn, the one under way, remarks between tools."""
        missing = self.missing(context)
        self._early, self._depths = set(missing[-2:]), {}
        self.turns += map(self._turn, [*missing, Said(COMPRESSION, "")])

    def missing(self, context: Sequence[Said]) -> list[Said]:
        known = {(turn.speaker, turn.text) for turn in self.turns}
        unknown = (said for said in dict.fromkeys(context) if said not in known)
        return [said for said in unknown if (said.speaker, self._secrets_seen.mask(said.text)) not in known]

    def take_back(self, gone: Sequence[str], standing: Sequence[str]) -> None:
        """Drop the exchanges that the `gone` messages opened. The same words may open others that still stand."""
        own = [turn for turn in self.turns if turn.speaker == "user"]
        texts = self._secrets_seen.mask_all(turn.text for turn in own)
        surplus = (Counter(texts) - Counter(self._secrets_seen.mask_all(standing))) & Counter(
            self._secrets_seen.mask_all(gone)
        )
        for turn, text in zip(own[::-1], texts[::-1], strict=True):
            if surplus[text]:
                surplus[text] -= 1
                self._drop(turn.id)

    def cut_back(self, depth: int) -> None:
        """Drop the exchanges that came after the user's first `depth` messages in the model's context."""
        for name in [name for name, at in self._depths.items() if at > depth]:
            self._drop(name)

    def prepare(self) -> None:
        """Mask what `write` will need, so that the store's lock is not held for it."""
        turns = self.turns[self._written :]
        if (count := len(self._secrets_seen)) != self._secrets_masked:
            # A value may be pasted first and called a password only later.
            turns = [*(turn for note in self._notes() for turn in transcripts.turns_of(note)), *turns]
        texts = self._secrets_seen.mask_all(turn.text for turn in turns)
        self._masked, self._secrets_prepared = dict(zip(turns, texts, strict=True)), count

    def write(self) -> None:
        """Hold the store's lock. What fails to be written is tried again by the next call."""
        if self._masked is None:
            self.prepare()
        masked, self._masked = self._masked or {}, None
        if self._dropped or self._secrets_prepared != self._secrets_masked:
            self._rewrite(masked)
            self._secrets_masked, self._dropped = self._secrets_prepared, set()
        if waiting := self.turns[self._written :]:
            blank = self.erased().blank
            clean = [replace(turn, text=blank(masked[turn])) for turn in waiting]
            transcripts.append_masked(self.store, self.scope, self.store.settings.capture_folder, clean)
            self._written += len(waiting)

    def _rewrite(self, masked: dict[Turn, str]) -> None:
        for note in self._notes():
            turns = transcripts.turns_of(note)
            kept = [replace(t, text=masked.get(t, t.text)) for t in turns if t.id not in self._dropped]
            if kept != turns:
                clean = note.with_body(transcripts.render(kept))
                write_atomic(self.store.locate(note.path), clean.render().encode("utf-8", "replace"))
                self.store.touched(note.path)

    def _drop(self, name: str) -> None:
        """A message of the user's, and the replies to it."""
        self._depths.pop(name, None)
        if (start := next((at for at, turn in enumerate(self.turns) if turn.id == name), None)) is None:
            return
        end = start + 1
        while end < len(self.turns) and self.turns[end].speaker == "assistant":
            end += 1
        self._dropped.update(turn.id for turn in self.turns[start:end])
        self._written -= max(0, min(end, self._written) - start)
        del self.turns[start:end]

    def _turn(self, said: Said) -> Turn:
        return Turn(new_id(), self.session, clock.stamp(), *said)

    def _notes(self) -> Iterator[Note]:
        return map(self.store.read, itertools.takewhile(self.store.exists, map(self.path, itertools.count(1))))
