"""Applying one rule to the files and to every version of them in history, so that undo still matches."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath

from ..base import clock, state
from ..base.decoding import BOM, Decoded, verbatim
from ..base.names import free_name
from ..base.state import State
from ..hermes import memory_files
from . import catalog, excerpts, facts, history, moved, phrases, steps
from .history import HOST_FILES, Record, Touched
from .kinds import AUTOMATIC_COPIES, Kind
from .note import Note
from .phrases import BLANK
from .rewrite import Rewrite
from .snapshot import Snapshot
from .steps import NOTES
from .stored_text import SEEN, StoredText, place_of

NAMELESS = "erased"
"""Takes the place of words in a name, where brackets would not do."""
_TITLE_ENDING = re.compile(r"(?: …)?(?: \([0-9a-f]{4}\))?$")


class Scrubber(ABC):
    def __init__(self, stored: StoredText) -> None:
        self.stored = stored
        self.rewrite = Rewrite(stored.store, stored.viewer.audience, stamps=stored.stamps)
        self.renamed: dict[str, str] = {}
        """Old path to new."""
        self._titles: set[str] = set()
        """Those that were made from an opening that is now blank."""
        self._spent: set[str] = set()
        """The files of the facts whose wording is gone."""
        self._taken = {card.path.casefold() for card in stored.cards}
        self._taken |= {file.name.removeprefix(NOTES).casefold() for one in stored.records for file in one.files}

    @abstractmethod
    def concerns(self, text: str) -> bool:
        """A quick test. It may be true in vain."""

    @abstractmethod
    def body(self, text: str, note: Note | None, place: str) -> str:
        """For a note's body, a run of it, or with no note an entry of Hermes's files."""

    def header(self, note: Note, place: str) -> Note:
        return note

    def name(self, text: str) -> str:
        return text

    def topic(self, name: str, place: str) -> str:
        return name

    def is_gone(self, record: Record, file: Touched, side: Snapshot) -> bool:
        """Whether this version leaves history whole."""
        return False

    def scrub(self, removed: frozenset[str] = frozenset()) -> None:
        """Fills `rewrite`. The files named in `removed` go whole."""
        self._scrub_files(removed)
        if (seen := {n: self._text(n, text, SEEN) for n, text in self.stored.seen.items()}) != self.stored.seen:
            self.rewrite.files[SEEN] = state.encoded(seen)
        blanked = [self._without_text(record) for record in self.stored.records]
        self._scrub_facts()
        losing = {record.id for record, (_, names) in zip(self.stored.records, blanked, strict=True) if names}
        for old, (record, names) in zip(self.stored.records, blanked, strict=True):
            if (record := self._without_names(record, names, losing)) != old:
                self.rewrite.records.append(record)

    def commit(self, kind: str, summary: str, by: str, marks: bytes) -> None:
        store, files = self.stored.store, self.rewrite.files
        record = Record(history.next_id(store), clock.stamp(), kind, summary, [], by, self.stored.viewer.audience)
        self.rewrite.files = {f"state/{State.ERASED}": marks} | files
        self.rewrite.records.append(record)
        self.stored.sweep()
        self.rewrite.commit()
        catalog.start_afresh(store, [card for card in self.stored.cards if NOTES + card.path not in files])

    def _scrub_files(self, removed: frozenset[str]) -> None:
        for file in self.stored.files:
            if file.name in removed:
                self.rewrite.files[file.name] = None
            elif self.stored.reaches(file.card):
                raw = self._text(file.name, file.decoded.raw, file.name)
                name = self._new_name(file.name)
                if raw == file.decoded.raw and name == file.name:
                    continue
                self.rewrite.files[file.name] = None
                if not self._is_spent(file.name, file.decoded.raw, raw):
                    self.rewrite.files[name] = Decoded(raw, file.decoded.encoding).data

    def _text(self, name: str, raw: str, place: str) -> str:
        if name.startswith("state/"):
            is_fact = name.startswith(facts.PREFIX) and self.stored.reaches(None)
            return facts.renamed(raw, partial(self.topic, place=place)) if is_fact else raw
        path = name.removeprefix(NOTES)
        if not (path in self.renamed or self.concerns(f"{path}\n\n{raw}")):
            return raw
        edit = partial(self._entries, place=place) if name in HOST_FILES else partial(self._note, name, place=place)
        return _keeping_form(raw, edit)

    def _scrub_facts(self) -> None:
        store = self.stored.store
        for file in facts.files(store.home) if store.project is None else ():
            name, old = facts.PREFIX + file.name, verbatim(file.read_bytes()).raw
            if name in self._spent:
                self.rewrite.files[name] = None
            elif (new := self._text(name, old, name.removeprefix("state/"))) != old:
                self.rewrite.files[name] = new.encode()

    def _entries(self, text: str, place: str) -> str:
        if not self.stored.reaches(None):
            return text
        pairs = [(entry, self.body(entry, None, place)) for entry in text.split(memory_files.SEPARATOR)]
        self._spent.update(facts.name_of(old.strip()) for old, new in pairs if new != old)
        return memory_files.join(new for old, new in pairs if new == old or not phrases.is_blank(new))

    def _note(self, name: str, text: str, place: str) -> str:
        head, *runs = text.split(excerpts.GAP)
        if not ((old := steps.as_note(name, head)) and self.stored.reaches(old)):
            return text
        runs = [self.body(run, old, place) for run in runs]
        note = replace(old, body=self.body(old.body, old, place))
        if old.path.startswith(f"{moved.FOLDER}/"):
            self._spent.update(facts.name_of(item.text) for item in moved.items(old.body) if item.text not in note.body)
        if _opens_with(old.body, title := old.get("title")) and not _opens_with(note.body, title):
            self._titles.add(title)
        if title in self._titles:
            self._rename(old, f"{PurePosixPath(old.path).parent}/{NAMELESS}.md".removeprefix("./"))
            made = {"title": NAMELESS, "aliases": None} if title in old.aliases else {"title": NAMELESS}
            label = PurePosixPath(self.renamed.get(old.path, NAMELESS)).stem
            note = note.with_meta(**made | ({"label": label} if old.get("label") == title else {}))
        note = self.header(note, place)
        self._rename(old, old.path)
        if old.path in self.renamed and old.get("permalink"):
            note = note.with_meta(permalink=self.renamed[old.path].removesuffix(".md"))
        return excerpts.GAP.join([head if note == old else note.render(), *runs])

    def _rename(self, note: Note, wanted: str) -> None:
        stem = "/".join(map(self.name, wanted[:-3].split("/")))
        # A conversation is found again by its file's name, which holds none of its text.
        is_fixed = note.kind == Kind.SUMMARY or (note.kind, note.source) == (Kind.TRANSCRIPT, "conversation")
        if note.path in self.renamed or stem == note.path[:-3] or is_fixed:
            return
        path = free_name(stem, lambda path: path.casefold() in self._taken, ".md")
        self._taken.add(path.casefold())
        self.renamed[note.path] = path

    def _new_name(self, name: str) -> str:
        return NOTES + new if name.startswith(NOTES) and (new := self.renamed.get(name[len(NOTES) :])) else name

    def _is_spent(self, name: str, before: str, after: str) -> bool:
        """Whether nothing of the note is left that anybody chose to write."""
        if before == after or BLANK not in after or excerpts.GAP in after:
            return False
        old, new = (steps.as_note(name, Decoded(text, "utf-8").text) for text in (before, after))
        if not (old and new and phrases.is_blank(new.body)):
            return False
        return old.kind in (*AUTOMATIC_COPIES, Kind.BLOCK, Kind.MOVED) or old.title in self._titles

    def _without_text(self, record: Record) -> tuple[Record, set[str]]:
        """Also returns the names of the notes that left it."""
        files: list[Touched] = []
        names: set[str] = set()
        for file in record.files:
            edit = partial(self._text, file.name, place=place_of(record))
            olds = [None if side is None or self.is_gone(record, file, side) else side for side in _sides(file)]
            news = [side and excerpts.edited(side, edit) for side in olds]
            pairs = ((old.text, new.text) for old, new in zip(olds, news, strict=True) if old and new)
            if all(self._is_spent(file.name, *pair) for pair in pairs):
                news = [None, None]
            for side, new in zip(_sides(file), news, strict=True):
                if side and not new and (note := steps.as_note(file.name, side.readable)):
                    names.update((note.path, note.title))
            files += [replace(file, before=news[0], after=news[1])] if any(news) else []
        return replace(record, files=files), names

    def _without_names(self, record: Record, names: set[str], losing: set[str]) -> Record:
        summary = record.summary
        files = [replace(file, name=self._new_name(file.name)) for file in record.files if file.name not in self._spent]
        if record.undoes in losing:
            summary = f"Undo {record.undoes}"
        elif names or record.audience == self.stored.viewer.audience:
            spelt = dict.fromkeys((name for name in (*names, *self._titles) if name in summary), BLANK)
            spelt |= {old: new for old, new in self.renamed.items() if old in summary and old not in spelt}
            for name in sorted(spelt, key=len, reverse=True):
                summary = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", spelt[name].replace("\\", ""), summary)
            summary = self.name(summary)
        return replace(record, summary=summary, files=files)


def _sides(file: Touched) -> tuple[Snapshot | None, Snapshot | None]:
    return file.before, file.after


def _opens_with(body: str, title: str) -> bool:
    """Whether the title was made from the text. It may end in the middle of a word."""
    opening = phrases.words(_TITLE_ENDING.sub("", title))
    return phrases.is_telling(opening) and "".join(phrases.words(body[:400])).startswith("".join(opening))


def _keeping_form(raw: str, edit: Callable[[str], str]) -> str:
    """The file keeps its byte order mark and its line ends."""
    text = raw.removeprefix(BOM).replace("\r\n", "\n")
    if (result := edit(text)) == text:
        return raw
    return (BOM if raw.startswith(BOM) else "") + (result.replace("\n", "\r\n") if "\r\n" in raw else result)
