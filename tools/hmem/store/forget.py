"""Forgetting a text: each passage that mentions it is erased wherever it stands, and nothing else."""

import re
import unicodedata
from dataclasses import asdict, dataclass, field
from typing import Any

from ..base.errors import BadInput
from . import erased, phrases
from .change import changing
from .credentials import Credentials
from .folder import Store
from .history import HOST_FILES
from .kinds import CONVERSATIONS
from .note import Note
from .phrases import BLANK, LETTER, UNSPACED
from .scope import Viewer
from .scrubbing import NAMELESS, Scrubber
from .steps import NOTES
from .stored_text import OUR_KEYS, SEEN, StoredText, is_bookkeeping, place_of

BEYOND_REACH = (
    "Out of reach: Hermes's own database of sessions (state.db) and its logs, what an open conversation has in its "
    "context, skills, the env file, other users' notes, backups, and the source of an import. Other wordings of the "
    "same thing need a forget of their own."
)
KINDS = ("memory", "note", "transcript", "summary", "file name", "history")
LONGEST = 2000
_NAME_KEYS = ("id", "title", "label", "permalink")
_COMMENT = re.compile(r"(?<!\S)#.*")
_AROUND = " \t\n\"'“”‘’«»「」.,;:!?。！？"


@dataclass(frozen=True)
class Mention:
    kind: str
    """One of KINDS."""
    place: str
    text: str
    """The passage that goes, with secrets masked."""


@dataclass
class Forgetting:
    mentions: list[Mention] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    """Notes of which nothing is left."""
    renamed: dict[str, str] = field(default_factory=dict)
    still_in: list[str] = field(default_factory=list)
    """Places that mention it and cannot be changed from here, or could not be looked into."""

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | {"warnings": [BEYOND_REACH]}

    def lines(self) -> list[str]:
        """For a person. A passage that history holds many times is shown once, and only if no file has it."""
        present = [mention for mention in self.mentions if mention.kind != "history"]
        past = [mention for mention in self.mentions if mention.kind == "history"]
        shown = {mention.text for mention in present}
        lines = [f"{mention.place} ({mention.kind}): {mention.text}" for mention in present]
        lines += [f"history: {text}" for text in dict.fromkeys(one.text for one in past) if text not in shown]
        if changes := len({mention.place for mention in past}):
            lines.append(f"history: {changes:,} recorded change(s) in all")
        lines += [f"{name} has nothing else in it, and goes whole" for name in self.removed]
        return lines + [f"{place} cannot be changed from here, and may keep it" for place in self.still_in]


def plan(store: Store, viewer: Viewer, text: str, *, everywhere: bool = True) -> Forgetting:
    """What `forget` would do. Writes nothing. Without `everywhere`, only in the viewer's own workspace."""
    return _Forgetter(StoredText(store, viewer, everywhere=everywhere), text).plan()


def forget(store: Store, viewer: Viewer, text: str, *, by: str) -> Forgetting:
    """Only on a person's word: no tool of the agent's may call it."""
    with changing(store, "forget", audience=viewer.audience, host=viewer.is_owner):
        forgetter = _Forgetter(StoredText(store, viewer), text)
        done = forgetter.plan()
        # Even with no mention stored, an open conversation may be about to write one.
        marks = erased.with_marks(store, viewer.audience, [phrases.words(text)])
        forgetter.commit("forget", f"Forgot {len(done.mentions):,} mention(s) for good", by, marks)
    return done


class _Forgetter(Scrubber):
    def __init__(self, stored: StoredText, text: str) -> None:
        self.pattern = _pattern(text)
        super().__init__(stored)
        self.rewrite.prune = True
        self._found: dict[Mention, None] = {}

    def plan(self) -> Forgetting:
        self.scrub()
        files, mask = self.rewrite.files, Credentials(self.stored.store.home).mask
        renamed = {NOTES + old: NOTES + new for old, new in self.renamed.items() if NOTES + old in files}
        removed = [name for name, data in files.items() if data is None and renamed.get(name) not in files]
        renamed = {old: new for old, new in renamed.items() if new in files}
        self._found |= {Mention("file name", old, f"becomes {new}"): None for old, new in renamed.items()}
        listed = {mention.place for mention in self._found}
        records = map(place_of, self.rewrite.records)
        self._found |= {Mention("history", place, "a note's name"): None for place in records if place not in listed}
        mentions = [Mention(one.kind, mask(one.place), mask(one.text)) for one in self._found]
        still_in = [*self.stored.remaining(self.rewrite, self.concerns), *self.stored.unread()]
        return Forgetting(
            sorted(mentions, key=lambda mention: KINDS.index(mention.kind)),
            list(map(mask, removed)),
            {mask(old): new for old, new in renamed.items()},
            list(map(mask, still_in)),
        )

    def concerns(self, text: str) -> bool:
        return bool(self.pattern.search(text.replace(BLANK, "")))

    def body(self, text: str, note: Note | None, place: str) -> str:
        searched = text.replace(BLANK, " " * len(BLANK))
        if is_transcript := note is not None and note.tier == "transcript":
            searched = phrases.TURN_HEADING.sub(lambda heading: " " * len(heading[0]), searched)
        gone = phrases.passages_around(text, (match.span() for match in self.pattern.finditer(searched)))
        for start, end in gone:
            self._note_down(note, place, text[start:end])
        text = phrases.blanked(text, gone)

        def without_speaker(heading: re.Match[str]) -> str:
            if heading[1] in ("user", "assistant", "compression") or (name := self.name(heading[1])) == heading[1]:
                return heading[0]
            self._note_down(note, place, f"the speaker's name, {heading[1]}")
            return heading[0].replace(heading[1], name, 1)

        return phrases.TURN_HEADING.sub(without_speaker, text) if is_transcript else text

    def header(self, note: Note, place: str) -> Note:
        """A name loses the words, a list the item, and any other value the passage."""
        changes: dict[str, object] = {}
        for key, value in note.meta.items():
            if is_bookkeeping(key, value):
                continue
            if key not in OUR_KEYS and self.concerns(key):
                changes[key] = None
            elif (kept := self._value(value, note, is_name=key in _NAME_KEYS)) != value:
                changes[key] = kept or None
            if key in changes:
                self._note_down(note, place, f"{key}: {value}")
        note = note.with_meta(**changes) if changes else note
        if (header := _COMMENT.sub(lambda comment: self.name(comment[0]), note.header)) == note.header:
            return note
        self._note_down(note, place, "a comment in its frontmatter")
        return Note.parse(note.path, f"---\n{header}---\n{note.body}", loosely=True)

    def _value(self, value: object, note: Note, *, is_name: bool) -> object:
        if isinstance(value, dict):
            return {key: self._value(inner, note, is_name=True) for key, inner in value.items()}
        if isinstance(value, list):
            return [item for item in value if self._value(item, note, is_name=True) == item]
        return self.name(str(value)) if is_name else self.body(str(value), note, SEEN)

    def name(self, text: str) -> str:
        return BLANK.join(self.pattern.sub(NAMELESS, part) for part in text.split(BLANK))

    def topic(self, name: str, place: str) -> str:
        if (kept := self.name(name)) != name:
            kind = "history" if place.startswith("history/") else "memory"
            self._found[Mention(kind, place, f"the topic {name}")] = None
        return kept

    def _note_down(self, note: Note | None, place: str, text: str) -> None:
        if place != SEEN:
            # In history, a private character stands for each secret.
            shown = re.sub("[\U00100000-\U0010ffff]", "[secret]", " ".join(text.split()))
            self._found[Mention(_kind(note, place), place, shown)] = None


def _kind(note: Note | None, place: str) -> str:
    if place in HOST_FILES:
        return "memory"
    if not (note and place.startswith(NOTES)):
        return "history"
    return str(note.kind) if note.kind in CONVERSATIONS else "note"


def _pattern(text: str) -> re.Pattern[str]:
    """The text as whole words in any case, however it is wrapped, or joined up in a file's name."""
    text = unicodedata.normalize("NFC", text).strip(_AROUND)
    if not (found := list(phrases.WORD.finditer(text))):
        raise BadInput("Give the words to forget, such as a name.")
    if len(text) > LONGEST:
        raise BadInput(f"The text is {len(text):,} characters; the limit is {LONGEST:,}. A few words find its passage.")
    parts = [re.escape(text[: found[0].start()])]
    for word, following in zip(found, [*found[1:], None], strict=True):
        forms = dict.fromkeys(unicodedata.normalize(form, word[0]) for form in ("NFC", "NFD"))
        parts.append(f"(?:{'|'.join(map(re.escape, forms))})")
        between = text[word.end() : following.start() if following else None]
        if not following:
            parts.append(re.escape(between))
        elif between:
            parts.append(rf"(?:{re.escape(between)}|[\s>*_'’-]{{1,12}})")
    opening = "" if re.match(f"[{UNSPACED}]", text) else f"(?<!{LETTER})"
    closing = "" if re.search(f"[{UNSPACED}]$", text) else f"(?!{LETTER}|[\u0300-\u036f])"
    return re.compile(opening + "".join(parts) + closing, re.IGNORECASE)
