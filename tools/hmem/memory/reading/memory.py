"""Memory as passages, each with a stable id, one role and at most one verdict."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NotRequired, TypedDict

from ...hermes import memory_files, program
from ...secrets import finder
from ...store import facts, moved, verdicts, watch
from ...store.credentials import Credentials
from ...store.facts import Fact
from ...store.folder import Store
from ...store.scope import Viewer
from ...store.verdicts import KEEP, MOVE, Verdict
from ...text import hints, passages
from . import index_entry, source
from .source import VARIABLE, Source

POINTER = re.compile(rf"[/\\]{moved.FOLDER}[/\\](?:memory|user)(?:-log)?\.md|\bmoved-(?:memory|user)\b")
ID_LENGTH = 4
GET_JUDGED = 'tell the agent "audit my memory", or run `hmem tidy --ask`'


class ListedPassage(TypedDict):
    """A passage as `hmem audit --json` lists it, with secrets masked."""

    id: str
    file: str
    entry: int
    text: str
    role: str
    judged: bool
    verdict: NotRequired[str]
    topic: NotRequired[str]


@dataclass(frozen=True)
class Passage:
    id: str
    """The entry's id, and `.N` unless the passage is all of it."""
    file: str
    entry: int
    """Which entry of the file it is part of, from 1."""
    start: int
    text: str
    is_pointer: bool
    """Whether its entry leads to moved notes."""
    verdict: Verdict | None

    @property
    def entry_id(self) -> str:
        return self.id.partition(".")[0]

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def hint(self) -> str | None:
        """`log` or `debris`, if its wording says so and no verdict has settled it."""
        if self.verdict:
            return None
        if hints.is_leftover(self.text):
            return "debris"
        return "log" if hints.is_progress(self.text) else None

    @property
    def role(self) -> str:
        """What its verdict makes it. Without one, its hint or else what its file is for."""
        if self.verdict is None:
            return self.hint or self._role_in_prompt("fact")
        if self.verdict.action == KEEP:
            return self._role_in_prompt("rule")
        if self.verdict.action == MOVE:
            return "fact"
        return "debris" if hints.is_leftover(self.text) else "log"

    def _role_in_prompt(self, in_memory_file: str) -> str:
        if self.is_pointer:
            return "pointer"
        return "preference" if self.file == "USER.md" else in_memory_file


class Reading:
    """What takes time, such as asking Hermes's filter, is worked out when it is first needed."""

    def __init__(
        self,
        store: Store,
        credentials: Credentials,
        viewer: Viewer | None = None,
        sources: dict[str, Source] | None = None,
        encoding: str | None = None,
    ) -> None:
        self.store, self.credentials, self.viewer = store, credentials, viewer or Viewer()
        self.sources = sources or source.load(store, credentials, encoding)
        self._facts: dict[str, dict[str, Fact]] = {}

    @property
    def files(self) -> dict[str, memory_files.MemoryFile]:
        """By target."""
        return {found.file.target: found.file for found in self.sources.values()}

    @cached_property
    def marks(self) -> dict[str, Verdict]:
        """What judges have said of findings, by key."""
        return verdicts.load(self.store)

    def facts_of(self, name: str) -> dict[str, Fact]:
        """One file's, in order, by the ids that a judge is given."""
        if name not in self._facts:
            found = self.sources[name]
            earlier = memory_files.parse(watch.last_seen(self.store)[found.file.target])
            traced = facts.traced(self.store.home, found.entries, earlier)
            own = [traced[entry] for entry in found.entries]
            self._facts[name] = dict(zip(_ids(found.file.target, own), own, strict=True))
        return self._facts[name]

    def fact_of(self, passage: Passage) -> Fact:
        return self.facts_of(passage.file)[passage.entry_id]

    @cached_property
    def entries(self) -> dict[tuple[str, int], list[Passage]]:
        """The passages of each entry, by the file's name and the entry's number."""
        return {
            (name, number): list(_cut(name, number, fact, entry_id))
            for name in self.sources
            for number, (entry_id, fact) in enumerate(self.facts_of(name).items(), 1)
        }

    @property
    def passages(self) -> list[Passage]:
        return [passage for own in self.entries.values() for passage in own]

    def entry_of(self, passage: Passage) -> str:
        return self.sources[passage.file].entries[passage.entry - 1]

    @property
    def written_out(self) -> set[str]:
        """The variables whose values still stand in memory."""
        return {name for found in self.sources.values() for name in found.variables}

    def shown(self, text: str) -> str:
        """The text with a mask for each value that is still written out in memory, or may be a secret."""
        written, masked = self.written_out, self.undoubted(text)
        return VARIABLE.sub(lambda match: finder.MASK if (match[1] or match[2]) in written else match[0], masked)

    def doubts(self, text: str) -> list[finder.Secret]:
        """The doubtful values in a part of memory, as the finder sees them in the whole file."""
        places = {}
        for whole, secret in self._doubtful:
            # A repair or a cut may have put other words around it.
            start = secret.start - at if (at := whole.find(text)) >= 0 else text.find(secret.value)
            if start >= 0 and text.startswith(secret.value, start):
                places[start] = replace(secret, start=start, end=start + len(secret.value))
        return [places[start] for start in sorted(places)]

    @cached_property
    def _doubtful(self) -> list[tuple[str, finder.Secret]]:
        texts = (found.text for found in self.sources.values())
        return [(text, secret) for text in texts for secret in self.credentials.find(text)]

    def undoubted(self, text: str) -> str:
        """The text with names for sure values and masks for doubtful ones."""
        return finder.substitute(text, self.doubts(text))

    @cached_property
    def blocked(self) -> set[str]:
        """The text of each passage that Hermes's filter blocks. Empty if there is no Hermes to ask."""
        texts = [passage.text for passage in self.passages]
        answers = program.blocked(self.store.home, texts) or ()
        return {text for text, why in zip(texts, answers, strict=False) if why}

    def listed(self, passage: Passage) -> ListedPassage:
        listed = ListedPassage(
            id=passage.id,
            file=passage.file,
            entry=passage.entry,
            text=self.shown(passage.text),
            role=passage.role,
            judged=passage.verdict is not None,
        )
        if passage.verdict:
            listed["verdict"] = passage.verdict.action
            if passage.verdict.topic:
                listed["topic"] = passage.verdict.topic
        return listed


def _cut(file: str, number: int, fact: Fact, entry_id: str) -> Iterator[Passage]:
    parts = passages.cut(fact.text)
    is_pointer = bool(POINTER.search(fact.text) or index_entry.parse(fact.text))
    for at, part in enumerate(parts, 1):
        own_id = f"{entry_id}.{at}" if len(parts) > 1 else entry_id
        yield Passage(own_id, file, number, part.start, part.text, is_pointer, fact.verdict_on(part.text))


def _ids(target: str, own: list[Fact]) -> list[str]:
    """As short as tells them apart. An old wording that is back beside its edit gives up the id that they share."""
    whole: list[str] = []
    for fact in own:
        choices = (target[0] + name for name in (fact.id, facts.new(fact.text).id, f"{fact.id}{len(whole)}"))
        whole.append(next(name for name in choices if name not in whole))
    uses = Counter(name[:length] for name in whole for length in (ID_LENGTH, 2 * ID_LENGTH))
    return [next((name[:n] for n in (ID_LENGTH, 2 * ID_LENGTH) if uses[name[:n]] == 1), name) for name in whole]
