"""The clauses that mention a text, what stands around them, and the erasing of those that were chosen."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import pairwise
from typing import TypeVar

from ..base.errors import BadInput
from ..recall.terms import ROOT
from ..store import phrases
from ..store.history import HOST_FILES
from ..store.kinds import CONVERSATIONS, Kind
from ..store.note import Note
from ..store.phrases import READINGS, TURN_HEADING, Phrases, Place, Words
from ..store.redact import Matcher
from ..store.scope import Viewer
from ..store.steps import NOTES
from ..text import clauses
from ..text.vocabulary import detect
from .remaining import OUR_KEYS, is_bookkeeping

KINDS = ("memory", "note", "transcript", "summary", "file name", "history")
LONGEST = 2000
MOST_APART = 4
"""So many words of a text are also looked for on their own."""
NAMELESS = "erased"
"""Takes the place of words in a name, where brackets would not do."""
_NAME_KEYS = ("id", "title", "label", "permalink", "speaker", "topic")
_PARAGRAPH = re.compile(r"(\n\n+|\n(?=[-*+] |## ))")
_STOP = re.compile(r"[.!?;]\s|[。！？；]")


class What(StrEnum):
    """In the order of a listing. The first three are suggested."""

    MENTION = "mention"
    NAMES = "names"
    RULE = "rule"
    NEAR = "near"
    AROUND = "around"
    TURNS = "turns"
    CONVERSATION = "conversation"


BESIDE = (What.RULE, What.AROUND, What.TURNS)
Part = TypeVar("Part")


@dataclass(frozen=True)
class Mention:
    kind: str
    """One of KINDS."""
    place: str
    text: str
    remains: str = ""
    """The entry, paragraph or turn without it."""


@dataclass
class Finding:
    """One wording wherever it stands, or what stands around it."""

    what: What
    beside: Words = ()
    """The wording of the mention that it belongs to."""
    mentions: dict[Mention, None] = field(default_factory=dict)
    wordings: set[Words] = field(default_factory=set)
    turns: set[str] = field(default_factory=set)
    sessions: set[str] = field(default_factory=set)
    has_all_words: bool = False
    """Only for what is near."""


class Query:
    def __init__(self, text: str) -> None:
        if not phrases.words(text):
            raise BadInput("Give the words to forget, such as a name.")
        if len(text) > LONGEST:
            raise BadInput(f"The text is {len(text):,} characters; the limit is {LONGEST:,}. A few words will find it.")
        self.text, self.readings = text, _readings(text)
        self._whole = _by_root(self.readings)
        self._longest = _by_root(_readings(max(text.split(), key=lambda word: sum(map(len, phrases.words(word))))))
        small = {"", *(word for language in detect(text).values() for word in language.stop_words)}
        self.words = [word for word in text.split() if "".join(phrases.WORD.findall(word)).lower() not in small]
        self._apart = [_by_root(_readings(word)) for word in self.words] if 1 < len(self.words) <= MOST_APART else []

    def places(self, text: str) -> list[Place]:
        """Where its words stand together, as a search would find them."""
        if not self._longest.may_be_in(text):
            return []
        stops = len(_STOP.findall(self.text))
        return sorted({at for at, _ in self._whole.found(text) if len(_STOP.findall(text, *at)) <= stops})

    def sure_places(self, text: str) -> list[Place]:
        """Where they are forms of the very same words."""
        found = ((at, text[slice(*at)]) for at in self.places(text))
        return [at for at, words in found if _readings(words) & self.readings and not self._is_other_name(words)]

    def places_apart(self, text: str) -> list[list[Place]]:
        return [[at for at, _ in word.found(text)] for word in self._apart]

    def near_places(self, text: str) -> list[Place]:
        return self.places(text) or [at for places in self.places_apart(text) for at in places]

    def _is_other_name(self, found: str) -> bool:
        """A stemmer takes Anne for Ann, and billing for Bill."""
        for asked, word in zip(phrases.WORD.findall(self.text), phrases.WORD.findall(found), strict=False):
            one, other = phrases.plain(asked), phrases.plain(word)
            is_name = asked.istitle() or (word.istitle() and one.rstrip("e") == other.rstrip("e"))
            is_form = one != other and phrases.term(one) == phrases.term(other) and other.isascii()
            if is_name and is_form and "s" not in (one[-1], other[-1]):
                return True
        return False


class Mentions(Matcher):
    """With nothing `chosen`, it erases each mention and lists its `findings`. Otherwise it erases only those."""

    def __init__(self, viewer: Viewer, query: Query, chosen: list[Finding] | None, *, everywhere: bool) -> None:
        super().__init__(viewer)
        self.query, self.is_listing, self._scopes = query, chosen is None, None if everywhere else viewer.scopes
        self.findings: dict[tuple[What, object], Finding] = {}
        self._chosen = chosen or []
        self.sessions = self._of({What.CONVERSATION}, lambda one: one.sessions)
        self._around = self._of({What.TURNS}, lambda one: one.sessions)
        self._turns = self._of({What.TURNS}, lambda one: one.turns)
        self._names = self._of({What.NAMES}, lambda one: one.wordings)
        self._wordings = self._of({What.MENTION, What.NEAR}, lambda one: one.wordings)

    def _of(self, kinds: set[What], part: Callable[[Finding], set[Part]]) -> set[Part]:
        return {item for one in self._chosen if one.what in kinds for item in part(one)}

    def reaches(self, note: Note | None) -> bool:
        return super().reaches(note) and (note is None or self._scopes is None or note.scope in self._scopes)

    def concerns(self, text: str) -> bool:
        is_around = any(session in text[:2000] for session in self._around)
        return is_around or bool(self.query.near_places(text))

    def body(self, text: str, note: Note | None, place: str) -> str:
        """An entry is one unit. A note's are its paragraphs, its items or its turns."""
        parts = _PARAGRAPH.split(text) if note else [text]
        units = parts[::2]
        for at, unit in enumerate(units):
            gone = self._list(units, at, note, place) if self.is_listing else self._taken(unit, note)
            parts[2 * at] = TURN_HEADING.sub(lambda line: self._speaker(line, place), phrases.blanked(unit, gone))
        return "".join(parts)

    def header(self, note: Note, place: str) -> Note:
        """A name loses the words, a list the item, and any other value the clause."""
        changes: dict[str, object] = {}
        for key, value in note.meta.items():
            if is_bookkeeping(key, value):
                continue
            if key not in OUR_KEYS and self.name(key, place) != key:
                changes[key] = None
            elif (kept := self._value(value, note, place, is_name=key in _NAME_KEYS)) != value:
                changes[key] = kept or None
        note = note.with_meta(**changes) if changes else note
        header = re.sub(r"(?<!\S)#.*", lambda comment: self.name(comment[0], place), note.header)
        return note if header == note.header else Note.parse(note.path, f"---\n{header}---\n{note.body}", loosely=True)

    def path(self, note: Note, place: str) -> str:
        return "/".join(self.name(part, place) for part in note.path[:-3].split("/")) + ".md"

    def name(self, text: str, place: str) -> str:
        if not (found := self.query.sure_places(text)):
            return text
        kept = phrases.blanked(text, found, NAMELESS)
        if self.is_listing:
            kind = "history" if place.startswith("history/") else "file name"
            self._finding(What.NAMES, None, Mention(kind, place, text, kept), [phrases.words(text)])
        return kept if self.is_listing or phrases.words(text) in self._names else text

    def _speaker(self, heading: re.Match[str], place: str) -> str:
        name, role = heading[1].removesuffix(" (user)"), heading[1].endswith(" (user)")
        is_role = not role and name in ("user", "assistant", "compression", "photo", "subagent")
        return heading[0] if is_role else heading[0].replace(name, self.name(name, place), 1)

    def _value(self, value: object, note: Note, place: str, *, is_name: bool) -> object:
        if isinstance(value, dict):
            return {key: self._value(inner, note, place, is_name=True) for key, inner in value.items()}
        if isinstance(value, list):
            return [item for item in value if self._value(item, note, place, is_name=True) == item]
        return self.name(str(value), place) if is_name else self.body(str(value), note, place)

    def _taken(self, unit: str, note: Note | None) -> list[Place]:
        if unit.strip().partition("\n")[0] in self._turns:
            return phrases.clauses_of(unit)
        groups = phrases.clauses_around(unit, self.query.sure_places(unit) or self.query.near_places(unit))
        here = {_wording(unit, group) for group in groups}
        session = note.get("session") if note and note.kind == Kind.SUMMARY else ""
        beside = [one for one in self._chosen if one.what in BESIDE and (one.beside in here or session in one.sessions)]
        if beside:
            groups += [[at] for at in phrases.clauses_of(unit) if not any(at in group for group in groups)]
        wanted = self._wordings.union(*(one.wordings for one in beside))
        return [at for group in groups if _wording(unit, group) in wanted for at in group]

    def _list(self, units: list[str], at: int, note: Note | None, place: str) -> list[Place]:
        unit, kind = units[at], _kind(note, place)
        groups = phrases.clauses_around(unit, self.query.sure_places(unit))
        gone = sorted({clause for group in groups for clause in group})

        def add(what: What, key: object, group: list[Place], wordings: Iterable[Words] = ()) -> Finding:
            mention = Mention(kind, place, _shown(unit, group), _shown_without(unit, [*gone, *group]))
            return self._finding(what, key, mention, wordings or [_wording(unit, [clause]) for clause in group])

        for group in phrases.clauses_around(unit, () if groups else self.query.near_places(unit)):
            found = add(What.NEAR, wording := _wording(unit, group), group, [wording])
            found.has_all_words |= bool(self.query.places(unit)) or all(self.query.places_apart(unit))
        for group in groups:
            add(What.MENTION, wording := _wording(unit, group), group, [wording])
            if kind == "transcript" and note:
                self._offer_turns(units[max(0, at - 1) : at + 2], wording, note, place)
            elif kind in ("memory", "note") and (rest := [one for one in phrases.clauses_of(unit) if one not in gone]):
                if rule := _rule_of(unit, rest, group):
                    add(What.RULE, wording, rule)
                if rule != rest:
                    add(What.AROUND, wording, rest).wordings.add(wording)
        return gone

    def _offer_turns(self, turns: list[str], wording: Words, note: Note, place: str) -> None:
        session = note.get("session")
        for turn in turns:
            if said := phrases.clauses_of(turn):
                own = (wording, *(_wording(turn, [clause]) for clause in said))
                found = self._finding(What.TURNS, wording, Mention("transcript", place, _shown(turn, said)), own)
                found.turns.update(heading[0] for heading in TURN_HEADING.finditer(turn))
                found.sessions.update(filter(None, [session]))
        if session:
            found = self._finding(What.CONVERSATION, session, Mention("transcript", place, note.title), [])
            found.beside, found.sessions = found.beside or wording, {session}

    def _finding(self, what: What, key: object, mention: Mention, wordings: Iterable[Words]) -> Finding:
        beside = key if what in BESIDE and isinstance(key, tuple) else ()
        found = self.findings.setdefault((what, key), Finding(what, beside))
        found.mentions[mention] = None
        found.wordings.update(wordings)
        return found


def _readings(text: str) -> set[Words]:
    return {phrases.words(text, reading) for reading in READINGS}


def _by_root(readings: set[Words]) -> Phrases:
    def key(words: Words) -> str:
        return " ".join(word[:ROOT] if word.isalpha() else word for word in words)

    return Phrases((phrases.sign(words, key) for words in readings if words), key)


def _rule_of(unit: str, rest: list[Place], group: list[Place]) -> list[Place]:
    """If the group is a condition: the clause before it, with its other conditions, or else the one after it."""
    before = [clause for clause in rest if clause < group[0]]
    rules = [at for at, clause in enumerate(before) if not clauses.is_condition(unit[slice(*clause)], "")]
    rule = before[rules[-1] :] if rules else before or rest[:1]
    return rule if clauses.is_condition(_shown(unit, group), _shown(unit, rule)) else []


def _wording(text: str, group: list[Place]) -> Words:
    return phrases.words(text[group[0][0] : group[-1][1]])


def _shown(text: str, group: list[Place]) -> str:
    pieces = [text[start:end] for start, end in group]
    gaps = (text[before[1] : after[0]] for before, after in pairwise(group))
    joined = (" … " if phrases.words(gap) else " " if "\n" in gap else gap for gap in gaps)
    return "".join(gap + piece for gap, piece in zip(["", *joined], pieces, strict=True))


def _shown_without(unit: str, gone: list[Place]) -> str:
    return re.sub(r"(?m)^> ?", "", TURN_HEADING.sub("", phrases.blanked(unit, gone))).strip()


def _kind(note: Note | None, place: str) -> str:
    if place in HOST_FILES:
        return "memory"
    if not (note and place.startswith(NOTES)):
        return "history"
    return str(note.kind) if note.kind in CONVERSATIONS else "note"
