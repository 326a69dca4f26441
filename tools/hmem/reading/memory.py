"""Memory as passages, each with a stable id, one role and at most one verdict."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

from ..host import program
from ..store import verdicts
from ..store.credentials import Credentials
from ..store.folder import Store
from ..store.scope import Viewer
from ..store.verdicts import KEEP, MOVE, Verdict
from ..text import routing, secrets
from ..text.evidence import gather
from ..text.passages import is_lesson
from . import index, source
from .source import VARIABLE, Source
from .units import units

STAYING = ("environment", "preference", "rule", "pointer")
POINTER = re.compile(rf"[/\\]{index.FOLDER}[/\\](?:memory|user)(?:-log)?\.md|\bmoved-(?:memory|user)\b")
ID_SIGNS = "23456789abcdefghjkmnpqrstuvwxyz"  # none that is easily taken for another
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
    keys: tuple[str, ...]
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
        self.verdicts = verdicts.load(store)
        """The stored ones, by key."""

    @cached_property
    def entries(self) -> dict[tuple[str, int], list[Passage]]:
        """The passages of each entry, by the file's name and the entry's number."""
        return {(name, own[0].entry): own for name in self.sources for own in self.entries_of(name)}

    def entries_of(self, name: str) -> Iterator[list[Passage]]:
        """One file's, with the stored verdicts."""
        found = self.sources[name]
        for number, (entry, entry_id) in enumerate(zip(found.entries, _ids(found), strict=True), 1):
            yield list(self._cut(name, number, entry, entry_id))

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
        return VARIABLE.sub(lambda match: secrets.MASK if (match[1] or match[2]) in written else match[0], masked)

    def doubts(self, text: str) -> list[secrets.Secret]:
        """The doubtful values in a part of memory, as the finder sees them in the whole file."""
        places = {}
        for whole, secret in self._doubtful:
            # A repair or a cut may have put other words around it.
            start = secret.start - at if (at := whole.find(text)) >= 0 else text.find(secret.value)
            if start >= 0 and text.startswith(secret.value, start):
                places[start] = replace(secret, start=start, end=start + len(secret.value))
        return [places[start] for start in sorted(places)]

    @cached_property
    def _doubtful(self) -> list[tuple[str, secrets.Secret]]:
        texts = (found.text for found in self.sources.values())
        return [(text, secret) for text in texts for secret in self.credentials.find(text)]

    def undoubted(self, text: str) -> str:
        """The text with names for sure values and masks for doubtful ones."""
        return secrets.substitute(text, self.doubts(text))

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
        facts = {"id": passage.id, "file": passage.file, "entry": passage.entry, "text": self.shown(passage.text)}
        verdict = passage.verdict
        given: dict[str, Any] = (
            {"verdict": verdict.action} | ({"topic": verdict.topic} if verdict.topic else {}) if verdict else {}
        )
        given |= {"overflow": True} if self.sources[passage.file].is_overflow(passage.entry) else {}
        return facts | {"role": passage.role, "judged": verdict is not None} | given

    def _cut(self, name: str, number: int, entry: str, entry_id: str) -> Iterator[Passage]:
        parts, points = units(entry), POINTER.search(entry) or index.parse(entry)
        for at, unit in enumerate(parts, 1):
            guess = "pointer" if points else _of_the_user(unit.text, unit.role) if name == "USER.md" else unit.role
            keys = verdicts.keys(entry, unit.text)
            own_id = f"{entry_id}.{at}" if len(parts) > 1 else entry_id
            yield Passage(own_id, name, number, unit.start, unit.text, guess, keys, _agreed(keys, self.verdicts))


def _agreed(keys: tuple[str, ...], stored: Mapping[str, Verdict]) -> Verdict | None:
    """Sentences that were judged apart may since have been tied together. Then `keep` wins."""
    if not all(key in stored for key in keys):
        return None
    return min((stored[key] for key in keys), key=lambda verdict: verdict.action != KEEP)


@lru_cache(maxsize=1024)
def _of_the_user(text: str, role: str) -> str:
    if role != "fact":
        return role
    route = routing.route(text)
    return "fact" if route.kind == "reference" and route.confident else "preference"


def _ids(found: Source) -> list[str]:
    """From the entry's own text, so that an id outlasts changes to other entries and never comes to name one."""
    whole = [found.file.target[0] + _signs(entry) for entry in found.entries]
    uses = Counter(name[:length] for name in whole for length in (ID_LENGTH, 2 * ID_LENGTH))
    return [next((name[:n] for n in (ID_LENGTH, 2 * ID_LENGTH) if uses[name[:n]] == 1), name) for name in whole]


@lru_cache(maxsize=4096)
def _signs(entry: str) -> str:
    return "".join(ID_SIGNS[byte % len(ID_SIGNS)] for byte in hashlib.sha256(entry.encode()).digest())
