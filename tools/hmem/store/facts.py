"""What is known of a fact besides its words.

Hermes's files and the notes say where a fact stands and how it reads. The rest is in one small file for each wording,
named after its hash, so that a move changes nothing here and no file holds a fact's text.
"""

import contextlib
import hashlib
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from ..base import clock, state
from ..base.files import write_atomic
from ..hermes.home import Home
from ..secrets.finder import MASK
from ..text import sentences
from .verdicts import ARCHIVE, KEEP, MOVE, Verdict, key

FOLDER = "facts"
PREFIX = f"state/{FOLDER}/"
"""How history names these files."""
ID_SIGNS = "23456789abcdefghjkmnpqrstuvwxyz"
"""None of them is easily taken for another."""
# A wording is the same whether its secret has been masked or named.
_SECRET = re.compile(rf"{re.escape(MASK)}|\$\{{?HMEM_\w+\}}?")


@dataclass(frozen=True)
class Fact:
    text: str
    id: str
    """Made from its first wording, and kept through edits."""
    verdict: str = ""
    """`keep`, `move` or `archive`; empty until it is judged."""
    topic: str = ""
    parts: Mapping[str, Verdict] = field(default_factory=dict)
    """Verdicts on single sentences, by their hashes. They outrank the one on the whole."""
    judge: str = ""
    """The audience that gave the verdict."""
    cues: Sequence[str] = ()
    first_day: str = ""
    until: str = ""
    """The last day on which it holds."""
    conversation: str = ""
    speaker: str = ""
    audience: str = ""
    target: str = ""
    """Which of Hermes's files it belongs to."""
    guarded: bool = False
    """Whether it was saved through the guard, and so since the install."""
    used: str = ""
    """When it was last written or called for."""

    def verdict_on(self, passage: str) -> Verdict | None:
        """Sentences that were judged apart may be asked about together. Then `keep` wins."""
        whole = Verdict(self.verdict, self.topic if self.verdict == MOVE else None) if self.verdict else None
        if not self.parts:
            return whole
        given = [self.parts.get(key(sentence.text), whole) for sentence in sentences.split(passage)]
        if not all(given):
            return None
        return min(filter(None, given), key=lambda verdict: verdict.action != KEEP)

    @property
    def action(self) -> str:
        """The verdict on all of it. An entry that is judged only in part counts as `keep`."""
        if not self.parts:
            return self.verdict
        verdict = self.verdict_on(self.text)
        return verdict.action if verdict else KEEP

    @property
    def has_passed(self) -> bool:
        return bool(self.until) and self.until < clock.today()

    def judged(self, by_sentence: Mapping[str, Verdict | None]) -> "Fact":
        """With these verdicts in place of all that it had. A sentence that is not named has none."""
        given = {sentence.text: by_sentence.get(sentence.text) for sentence in sentences.split(self.text)}
        distinct = set(given.values())
        if len(distinct) > 1:
            return replace(self, verdict="", parts={key(text): one for text, one in given.items() if one})
        action, topic = next(iter(distinct), None) or Verdict("")
        return replace(self, verdict=action, topic=topic or self.topic, parts={})

    def reworded(self, text: str) -> "Fact":
        """After an edit that nobody judged: only the sentences that are still there keep their verdict."""
        old = {sentence.text: self.verdict_on(sentence.text) for sentence in sentences.split(self.text)}
        return replace(self, text=text).judged(old)


def new(text: str) -> Fact:
    digest = hashlib.sha256(text.encode("utf-8", "replace")).digest()
    return Fact(text, "".join(ID_SIGNS[byte % len(ID_SIGNS)] for byte in digest[:11]))


def name_of(text: str) -> str:
    """The file's name in history. Give the text without its secret values."""
    return f"{PREFIX}{key(hashed_form(text))}.json"


def hashed_form(text: str) -> str:
    return _SECRET.sub("", text)


# The guard reads the same files at every save.
@lru_cache(maxsize=2048)
def decoded(text: str, data: bytes | None) -> Fact | None:
    def parse(held: Any) -> Fact | None:
        parts = {name: Verdict(*verdict) for name, verdict in held.pop("parts", {}).items()}
        fact = replace(new(text), **held, parts=parts)
        words = (fact.id, fact.verdict, fact.topic, fact.first_day, fact.until, fact.used, *fact.cues)
        return fact if all(isinstance(word, str) for word in words) else None

    return state.decoded(data or b"", parse)


def stored(home: Home, text: str) -> Fact | None:
    try:
        return decoded(text, _path(home, text).read_bytes())
    except OSError:
        return None


def of(home: Home, text: str) -> Fact:
    return stored(home, text) or new(text)


def traced(home: Home, entries: Sequence[str], earlier: Iterable[str]) -> dict[str, Fact]:
    """Each entry's fact. One that has no file yet is an edit of the earlier entry that opened alike, or is new."""
    replaced = {_opening(entry): entry for entry in earlier if entry not in entries}

    def trace(entry: str) -> Fact:
        if replaced and _opening(entry) in replaced:
            return of(home, replaced.pop(_opening(entry))).reworded(entry)
        return replace(new(entry), first_day=clock.today())

    return {entry: stored(home, entry) or trace(entry) for entry in entries}


def encoded(fact: Fact) -> bytes:
    values = {item.name: getattr(fact, item.name) for item in fields(Fact) if item.name != "text"}
    return state.encoded({name: value for name, value in values.items() if value})


def save(home: Home, fact: Fact) -> None:
    """Outside history. Hold the store's lock."""
    write_atomic(_path(home, fact.text), encoded(fact))


def restored(fact: Fact, judge: str) -> Fact:
    """As it is once the user has brought it back with an undo: nothing takes it out of the prompt again."""
    if fact.action in (MOVE, ARCHIVE):
        fact = replace(fact, verdict=KEEP, parts={}, judge=judge)
    return replace(fact, guarded=False, until="" if fact.has_passed else fact.until)


def reverted(before: bytes | None, after: bytes | None, now: bytes | None) -> bytes | None:
    """A file as it is now, less what one change did to it. The guard writes to it outside history too."""
    if now == after:
        return before
    old, changed, current = (_loaded(data) for data in (before, after, now))
    untouched = (name for name in old.keys() | changed.keys() if current.get(name) == changed.get(name))
    merged = current | {name: old.get(name) for name in untouched}
    return state.encoded({name: value for name, value in merged.items() if value})


def renamed(text: str, rename: Callable[[str], str], is_lost: Callable[[str], object]) -> str:
    """A file's text with a rule applied to the only words that it holds. A cue that the rule changes goes."""
    held = _loaded(text.encode("utf-8", "replace"))
    kept = dict(held)
    with contextlib.suppress(*state.DAMAGE):
        kept |= {name: rename(held[name]) for name in ("topic", "speaker") if name in held}
        if "cues" in held:
            kept["cues"] = [cue for cue in held["cues"] if not is_lost(cue) and rename(cue) == cue]
        if "parts" in held:
            kept["parts"] = {name: [action, topic and rename(topic)] for name, (action, topic) in held["parts"].items()}
    return text if kept == held else state.encoded(kept).decode()


def files(home: Home) -> list[Path]:
    return sorted((home.ours / FOLDER).glob("*.json"))


def _loaded(data: bytes | None) -> dict[str, Any]:
    return state.decoded(data or b"", dict) or {}


@lru_cache(maxsize=2048)
def _path(home: Home, text: str) -> Path:
    return home.ours / name_of(text).removeprefix("state/")


def _opening(entry: str) -> str:
    return next((sentence.text for sentence in sentences.split(entry)), "")
