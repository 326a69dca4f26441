"""Memory as passages, each with a stable id, one role and at most one verdict."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

from ...hermes import memory_files, program
from ...secrets import finder
from ...store import facts, moved, verdicts, watch
from ...store.credentials import Credentials
from ...store.facts import Fact
from ...store.folder import Store
from ...store.scope import Viewer
from ...store.verdicts import KEEP, MOVE, Verdict
from ...text import routing
from ...text.evidence import gather
from ...text.passages import is_lesson
from . import index_entry, source
from .source import VARIABLE, Source
from .units import units

STAYING = ("environment", "preference", "rule", "pointer")
POINTER = re.compile(rf"[/\\]{moved.FOLDER}[/\\](?:memory|user)(?:-log)?\.md|\bmoved-(?:memory|user)\b")
ID_LENGTH = 4
GET_JUDGED = 'tell the agent "audit my memory", or run `hmem tidy --ask`'


@dataclass(frozen=True)
class Passage:
    id: str
    """The entry's id, and `.N` unless the passage is all of it."""
    file: str
    entry: int
    """Which entry of the file it is part of, from 1."""
    start: int
    text: str
    guess: str
    """The role that its wording suggests."""
    verdict: Verdict | None

    @property
    def entry_id(self) -> str:
        return self.id.partition(".")[0]

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def role(self) -> str:
        """The guess, unless a verdict says otherwise."""
        if self.verdict is None:
            return self.guess
        if self.verdict.action == KEEP:
            return self.guess if self.guess in STAYING else "rule"
        if self.verdict.action == MOVE:
            return "procedure" if self.guess == "procedure" else "fact"
        return "debris" if self.guess == "debris" else "log"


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
        return {(name, own[0].entry): own for name in self.sources for own in self.entries_of(name)}

    def entries_of(self, name: str) -> Iterator[list[Passage]]:
        """One file's, with the stored verdicts."""
        for number, (entry_id, fact) in enumerate(self.facts_of(name).items(), 1):
            yield list(self._cut(name, number, fact, entry_id))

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
    def blocked(self) -> dict[str, str] | None:
        """What Hermes's filter holds against each passage that it blocks. None without a Hermes."""
        texts = [passage.text for passage in self.passages]
        answers = program.blocked(self.store.home, texts)
        return None if answers is None else {text: why for text, why in zip(texts, answers, strict=True) if why}

    def is_sure_log(self, passage: Passage) -> bool:
        """Whether a draft may archive it: it both opens and reads as a report, and the rest needs none of it."""
        if passage.verdict or passage.guess != "log":
            return False
        own, evidence = self.entries[passage.file, passage.entry], gather(passage.text, self.entry_of(passage))
        headed = evidence.opens_with("status") or evidence.has("stamp", "dated")
        following = own[own.index(passage) + 1 :]
        alone = not following or is_lesson(following[0].text)
        return headed and evidence.has("done", "progress", "now") and alone and not self.doubts(passage.text)

    def as_json(self) -> list[dict[str, Any]]:
        return [self._listed(passage) for passage in self.passages]

    def _listed(self, passage: Passage) -> dict[str, Any]:
        place = {"id": passage.id, "file": passage.file, "entry": passage.entry, "text": self.shown(passage.text)}
        verdict = passage.verdict
        given: dict[str, Any] = (
            {"verdict": verdict.action} | ({"topic": verdict.topic} if verdict.topic else {}) if verdict else {}
        )
        return place | {"role": passage.role, "judged": verdict is not None} | given

    def _cut(self, name: str, number: int, fact: Fact, entry_id: str) -> Iterator[Passage]:
        entry = fact.text
        parts, points = units(entry), POINTER.search(entry) or index_entry.parse(entry)
        for at, unit in enumerate(parts, 1):
            guess = "pointer" if points else _of_the_user(unit.text, unit.role) if name == "USER.md" else unit.role
            own_id = f"{entry_id}.{at}" if len(parts) > 1 else entry_id
            yield Passage(own_id, name, number, unit.start, unit.text, guess, fact.verdict_on(unit.text))


@lru_cache(maxsize=1024)
def _of_the_user(text: str, role: str) -> str:
    if role != "fact":
        return role
    route = routing.route(text)
    return "fact" if route.kind == "reference" and route.confident else "preference"


def _ids(target: str, own: list[Fact]) -> list[str]:
    """As short as tells them apart. An old wording that is back beside its edit gives up the id that they share."""
    whole: list[str] = []
    for fact in own:
        choices = (target[0] + name for name in (fact.id, facts.new(fact.text).id, f"{fact.id}{len(whole)}"))
        whole.append(next(name for name in choices if name not in whole))
    uses = Counter(name[:length] for name in whole for length in (ID_LENGTH, 2 * ID_LENGTH))
    return [next((name[:n] for n in (ID_LENGTH, 2 * ID_LENGTH) if uses[name[:n]] == 1), name) for name in whole]
