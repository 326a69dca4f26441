"""The one way to take text out of the store: from the files and from every version in history, so that undo matches.

A `Matcher` says what goes: words (forget), a note (erase) or secret values (purge).
"""

import hashlib
import os
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import PurePosixPath

from ..base import state
from ..base.decoding import BOM, NOT_UTF8, Decoded, verbatim
from ..base.files import locked
from ..base.names import free_name
from ..base.state import State
from ..hermes import memory_files
from ..secrets import finder
from ..text import passages, sentences
from . import excerpts, facts, history, moved, phrases, verdicts, watch
from .card import stamp_of
from .change import recover
from .credentials import ALLOWED
from .folder import PassedOver, Store
from .history import HOST_FILES, Record, Touched
from .kinds import AUTOMATIC_COPIES, CONVERSATIONS, Kind
from .note import FRONTMATTER, NOTE_LIMIT, Note, slug, title_of
from .phrases import BLANK
from .rewriting import Rewrite
from .scope import Viewer
from .snapshot import Snapshot
from .steps import NOTES, as_note

_TITLE = re.compile(r"(?s)(?P<prefix>Retired: )?(?P<opening>.*?)(?: …)?(?P<digest> \([0-9a-f]{4}\))?")
_NAMED_BY_TEXT = (Kind.REMEMBERED, Kind.DROPPED, Kind.QUOTED)
_TOKEN = re.compile(r"[0-9a-z]{11,}")


@dataclass
class Matcher:
    """By itself it changes nothing but the `sessions`. A `place` is where a text stands; empty if nobody need know."""

    viewer: Viewer | None = None
    """Whose text it is after, in all their workspaces. None for everybody's."""
    sessions: set[str] = field(default_factory=set)
    """The conversations that go whole."""

    def reaches(self, note: Note | None) -> bool:
        """None stands for Hermes's files."""
        if not (viewer := self.viewer):
            return True
        # Whoever wrote to Hermes's files, they are the owner's, and so is what was dropped from them.
        if note is None or (viewer.is_owner and note.kind == Kind.DROPPED):
            return viewer.is_owner
        return viewer.may_change(note.scope) or note.scope.startswith(Viewer(viewer.audience, "").local_scope)

    def concerns(self, text: str) -> bool:
        """A quick test. It may be true in vain."""
        return False

    def body(self, text: str, note: Note | None, place: str) -> str:
        """For a note's body, a run of it, or with no note an entry of Hermes's files."""
        return text

    def header(self, note: Note, place: str) -> Note:
        return note

    def path(self, note: Note, place: str) -> str:
        return note.path

    def name(self, text: str, place: str) -> str:
        """For a topic, a cue, or the summary of a change."""
        return text

    def past(self, name: str, side: Snapshot, edit: Callable[[str], str]) -> Snapshot:
        return excerpts.edited(side, edit)

    def is_gone(self, name: str, text: str, place: str) -> bool:
        """Whether this file, or this version of it, goes whole."""
        note = as_note(name, text) if any(session in text[:2000] for session in self.sessions) else None
        return bool(note and note.kind in CONVERSATIONS and note.get("session") in self.sessions and self.reaches(note))


@dataclass
class Contents:
    """Every text of a store, read once."""

    store: Store
    files: dict[str, Decoded]
    stamps: dict[str, str]
    records: list[Record]

    @classmethod
    def read(cls, store: Store) -> "Contents":
        found = [(NOTES + path, status) for path, status in store.walk(PassedOver()) if status.st_size <= NOTE_LIMIT]
        hosts = ((name, history.file_of(store, name)) for name in HOST_FILES if store.project is None)
        contents = cls(store, {}, {}, list(history.newest_first(store)))
        for name, status in [*((name, file.stat()) for name, file in hosts if file.exists()), *sorted(found)]:
            file = store.home.path / name if name in HOST_FILES else store.folder / name.removeprefix(NOTES)
            if os.access(file, os.R_OK) and not NOT_UTF8.search(name):
                data = verbatim(file.read_bytes())
                # A note in an unknown encoding cannot say whose it is.
                if name in HOST_FILES or not NOT_UTF8.search(data.raw):
                    contents.files[name], contents.stamps[name] = data, stamp_of(status)
        return contents


@dataclass
class Redaction:
    rewrite: Rewrite
    renamed: dict[str, str]
    """Old name to new, of the notes that have a file."""

    @property
    def removed(self) -> list[str]:
        gone = (name for name, data in self.rewrite.files.items() if data is None)
        return [name for name in gone if name.startswith(NOTES) and name not in self.renamed]


def redact(contents: Contents, matcher: Matcher) -> Redaction:
    """Writes nothing. To commit it, hold the store's lock from before the reading."""
    return _Redactor(contents, matcher).run()


def conversations(store: Store, sessions: Collection[str]) -> None:
    """Take these out whole, whoever's they are, and leave no record of it."""
    with locked(store.lock_path):
        recover(store)
        redact(Contents.read(store), Matcher(sessions=set(sessions))).rewrite.commit()


class _Redactor:
    """The first pass changes texts. The second changes whatever was made from them: names, ids and hashes."""

    def __init__(self, contents: Contents, matcher: Matcher) -> None:
        self.contents, self.matcher, self.store = contents, matcher, contents.store
        self._renamed: dict[str, str] = {}
        self._titles: dict[tuple[str, str], str] = {}
        """By a note's id and its old title."""
        self._rewordings: dict[str, str] = {}
        self._tokens: dict[str, str] = {}
        """Ids, and the starts of hashes, that were made from text which has changed."""
        self._lost_words: dict[str, set[str]] = {}
        """By a fact's file."""
        self._spent: set[str] = set()
        """The files of the facts of which nothing is left."""
        self._taken = {name.casefold() for name in contents.files}
        self._taken |= {file.name.casefold() for record in contents.records for file in record.files}

    def run(self) -> Redaction:
        store, files = self.store, self.contents.files
        texts = {name: self._file(name, data) for name, data in files.items()}
        seen = watch.seen_texts(store) if store.project is None else {}
        now_seen = {name: self._edited(name, text, "") for name, text in seen.items()}
        past = [self._without_text(record) for record in self.contents.records]
        standing = {entry for name, text in texts.items() if text for entry in _entries_in(name, text)}
        for entry, rest in self._rewordings.items():
            if entry != rest and entry not in standing:
                self._reworded(entry, rest)
        own = {name: verbatim(history.file_of(store, name).read_bytes()) for name in self._state_files()}
        rewrite = Rewrite(store, stamps=self.contents.stamps)
        for name, old in (files | own).items():
            text, new_name = texts.get(name, old.raw), self._new_name(name)
            text = text and self._respelt(name, text, name.removeprefix("state/"))
            if (text, new_name) != (old.raw, name):
                rewrite.files.setdefault(name, None)
                if text is not None and new_name and (new_name == name or new_name not in own):
                    rewrite.files[new_name] = Decoded(text, old.encoding).data
                    self._hashed(old.raw, text)
        if now_seen != seen:
            rewrite.files[f"state/{State.SEEN}"] = state.encoded(now_seen)
        losing = {record.id for record, names in past if names}
        records = (self._without_names(record, names, losing) for record, names in past)
        rewrite.records = [new for new, old in zip(records, self.contents.records, strict=True) if new != old]
        return Redaction(rewrite, {old: new for old, new in self._renamed.items() if rewrite.files.get(new)})

    def _state_files(self) -> Iterator[str]:
        for folder in (facts.FOLDER, verdicts.FOLDER, ALLOWED) if self.matcher.reaches(None) else ():
            yield from (f"state/{folder}/{file.name}" for file in sorted((self.store.state / folder).glob("[!.]*")))

    def _file(self, name: str, data: Decoded) -> str | None:
        """None if it goes whole."""
        if self.matcher.is_gone(name, data.text, name):
            self._hashed(data.raw, BLANK)
            self._rewordings |= {entry: self.matcher.body(entry, None, "") for entry in _entries_in(name, data.raw)}
            return None
        text = self._edited(name, data.raw, name)
        return None if self._is_spent(name, data.raw, text) else text

    def _edited(self, name: str, raw: str, place: str) -> str:
        if name.startswith("state/") or not self.matcher.concerns(f"{name}\n\n{raw}"):
            return raw
        edit = partial(self._entries, place=place) if name in HOST_FILES else partial(self._note, name, place=place)
        if (edited := _keeping_form(raw, edit)) != raw:
            self._hashed(raw, edited)  # History knows an imported note by the hash of its file.
        return edited

    def _entries(self, text: str, place: str) -> str:
        if not self.matcher.reaches(None):
            return text
        pairs = [(entry, self.matcher.body(entry, None, place)) for entry in text.split(memory_files.SEPARATOR)]
        self._rewordings |= {old.strip(): new.strip() for old, new in pairs if new != old}
        return memory_files.join(new for old, new in pairs if new == old or not phrases.is_blank(new))

    def _note(self, name: str, text: str, place: str) -> str:
        head, *runs = text.split(excerpts.GAP)
        if not ((old := as_note(name, head)) and self.matcher.reaches(old)):
            return text
        body, *new_runs = (self.matcher.body(part, old, place) for part in (old.body, *runs))
        note = replace(old, body=body)
        if (body, new_runs) != (old.body, runs):
            if old.path.startswith(f"{moved.FOLDER}/"):
                items = (item.text for part in (old.body, *runs) for item in moved.items(part))
                self._rewordings |= {item: self.matcher.body(item, old, "") for item in items}
            elif old.kind not in (Kind.TRANSCRIPT, Kind.DOCUMENT):
                self._rewordings[old.text] = note.text
            note = self._retitled(old, note)
        if self._may_rename(old) and (old.id, old.title) not in self._titles:
            self._rename(old, self.matcher.path(old, place))
        note = self.matcher.header(self._named(note), place)
        return excerpts.GAP.join([head if note == old else note.render(), *new_runs])

    def _retitled(self, old: Note, new: Note) -> Note:
        """Notes what the second pass must change, if the title or the id was made from the old text."""
        if imported := re.fullmatch(r"(?:[a-z]+-)?([a-z]*)([0-9a-f]{12})", old.get("id")):
            self._tokens.setdefault(imported[1] + imported[2], imported[1] + os.urandom(6).hex())
        made = _TITLE.fullmatch(old.get("title"))
        assert made  # every part of it is optional
        is_lost = _opens_with(old.body, made["opening"]) and not _opens_with(new.body, made["opening"])
        has_digest = old.kind in _NAMED_BY_TEXT or old.get("label").endswith(verdicts.key(old.text)[:6])
        if old.text and (is_lost or has_digest):
            # In history, a private character stands for each secret.
            text = re.sub("[\U00100000-\U0010ffff]", "", new.text)
            digest = f" ({verdicts.key(text)[:4]})" if made["digest"] else ""
            title = self._titles.setdefault((old.id, old.title), f"{made['prefix'] or ''}{title_of(text)}{digest}")
            self._rename(old, str(PurePosixPath(old.path).with_stem(slug(title))))
        lost = set(phrases.words(old.body)) - set(phrases.words(new.body)) if old.listed("cues") else set()
        cues = [cue for cue in old.listed("cues") if lost.isdisjoint(phrases.words(cue))]
        return new if cues == old.listed("cues") else new.with_meta(cues=cues or None)

    def _may_rename(self, note: Note) -> bool:
        # A conversation is found again by its file's name, which holds none of its text.
        is_fixed = note.kind == Kind.SUMMARY or (note.kind, note.source) == (Kind.TRANSCRIPT, "conversation")
        return not is_fixed and NOTES + note.path not in self._renamed

    def _rename(self, note: Note, path: str) -> None:
        if path != note.path and self._may_rename(note):
            name = free_name(NOTES + path[:-3], lambda name: name.casefold() in self._taken, ".md")
            self._taken.add(name.casefold())
            self._renamed[NOTES + note.path] = name

    def _reworded(self, old: str, new: str) -> None:
        """A hash of the old wording, or of a piece of it, would confirm a guess at it."""
        pieces = (span.text for span in (*sentences.split(old), *passages.cut(old)))
        for piece in (*pieces, *(secret.value for secret in finder.find(old))):
            if piece not in new:
                self._hashed(piece, BLANK)
        self._hashed(old, new)
        self._hashed(facts.hashed_form(old), facts.hashed_form(new))
        self._tokens[facts.new(old).id] = facts.new(new).id
        self._lost_words[facts.name_of(old)] = set(phrases.words(old)) - set(phrases.words(new))
        if phrases.is_blank(new):
            self._spent.add(facts.name_of(old))

    def _hashed(self, old: str, new: str) -> None:
        before, after = (hashlib.sha256(text.encode("utf-8", "replace")).hexdigest() for text in (old, new))
        self._tokens |= {before[:length]: after[:length] for length in (12, 16, 24, 64)}

    def _retokened(self, text: str) -> str:
        return _TOKEN.sub(lambda token: self._tokens.get(token[0], token[0]), text) if self._tokens else text

    def _new_name(self, name: str) -> str:
        """Empty for a file that goes."""
        if name.startswith(NOTES):
            return self._renamed.get(name, name)
        is_spent = name in self._spent or (name.startswith(f"state/{ALLOWED}/") and self._retokened(name) != name)
        return "" if is_spent else self._retokened(name) if name.startswith(facts.PREFIX) else name

    def _respelt(self, name: str, raw: str, place: str) -> str:
        if name.startswith(facts.PREFIX) and self.matcher.reaches(None):
            lost = self._lost_words.get(name, set())
            raw = facts.renamed(raw, partial(self.matcher.name, place=place), lambda cue: lost & {*phrases.words(cue)})
        if name.startswith("state/"):
            return self._retokened(raw)
        if name in HOST_FILES or not (self._tokens or self._renamed or self._titles):
            return raw
        return _keeping_form(raw, partial(self._with_new_header, name))

    def _with_new_header(self, name: str, text: str) -> str:
        head = match[0] if (match := FRONTMATTER.match(text)) else ""
        is_named = name in self._renamed or any(note_id in head for note_id, _ in self._titles)
        note = as_note(name, head) if is_named else None
        named = self._named(note).render() if note and self._named(note) != note else head
        return self._retokened(named) + text[len(head) :]

    def _named(self, note: Note) -> Note:
        """With the title and the path that it is to have."""
        path = self._renamed.get(NOTES + note.path, note.path).removeprefix(NOTES)[:-3]
        wanted = {"permalink": path} if NOTES + note.path in self._renamed else {}
        if title := self._titles.get((note.id, note.title)):
            wanted |= {"title": title, "aliases": ""} if note.title in note.aliases else {"title": title}
            wanted |= {"label": PurePosixPath(path).name} if _is_label_made(note) else {}
        changes = {key: value or None for key, value in wanted.items() if note.meta.get(key, value) != value}
        return note.with_meta(**changes) if changes else note

    def _is_spent(self, name: str, before: str, after: str) -> bool:
        """Whether nothing of the note is left that anybody chose to write."""
        if before == after or BLANK not in after or excerpts.GAP in after:
            return False
        old, new = (as_note(name, Decoded(text, "utf-8").text) for text in (before, after))
        if not (old and new and phrases.is_blank(new.body) and old.body != new.body):
            return False
        return old.kind in (*AUTOMATIC_COPIES, Kind.BLOCK, Kind.MOVED) or (old.id, old.title) in self._titles

    def _without_text(self, record: Record) -> tuple[Record, set[str]]:
        """Also returns the names of the notes that left it."""
        files: list[Touched] = []
        names: set[str] = set()
        place = history.place_of(record.id)
        for file in record.files:
            sides, edit = (file.before, file.after), partial(self._edited, file.name, place=place)
            olds = [
                None if side is None or self.matcher.is_gone(file.name, side.text, place) else side for side in sides
            ]
            news = [side and self.matcher.past(file.name, side, edit) for side in olds]
            pairs = ((old.text, new.text) for old, new in zip(olds, news, strict=True) if old and new)
            if all(self._is_spent(file.name, *pair) for pair in pairs):
                news = [None, None]
            for side, new in zip(sides, news, strict=True):
                if side and not new and (note := as_note(file.name, side.readable)):
                    names.update((note.path, note.title))
            files += [replace(file, before=news[0], after=news[1])] if any(news) else []
        return replace(record, files=files), names

    def _without_names(self, record: Record, names: set[str], losing: set[str]) -> Record:
        files, summary, viewer = [], record.summary, self.matcher.viewer
        for file in record.files:
            edit = partial(self._respelt, file.name, place=history.place_of(record.id))
            before, after = (side and excerpts.edited(side, edit) for side in (file.before, file.after))
            if name := self._new_name(file.name):
                files.append(replace(file, name=name, before=before, after=after))
        if record.undoes in losing:
            summary = f"Undo {record.undoes}"
        elif names or not viewer or record.audience == viewer.audience:
            spelt = {old.removeprefix(NOTES): new.removeprefix(NOTES) for old, new in self._renamed.items()}
            spelt |= {old: new for (_, old), new in self._titles.items()} | dict.fromkeys(names, BLANK)
            for old in sorted(filter(summary.__contains__, spelt), key=len, reverse=True):
                summary = re.sub(rf"(?<!\w){re.escape(old)}(?!\w)", spelt[old].replace("\\", ""), summary)
            summary = self._retokened(self.matcher.name(summary, history.place_of(record.id)))
        return replace(record, summary=summary, files=files)


def _entries_in(name: str, raw: str) -> list[str]:
    if name in HOST_FILES:
        return memory_files.parse(Decoded(raw, "utf-8").text)
    note = as_note(name, Decoded(raw, "utf-8").text) if name.startswith(f"{NOTES}{moved.FOLDER}/") else None
    return [item.text for item in moved.items(note.body)] if note else []


def _is_label_made(note: Note) -> bool:
    """Whether it came from the opening of the text, as the title did."""
    return f"{slug(note.title)}-".startswith(re.sub(r"-[0-9a-f]{6}$", "", slug(note.get("label"))))


def _opens_with(body: str, title: str) -> bool:
    """Whether the title was made from the text. It may end in the middle of a word."""
    opening = "".join(phrases.WORD.findall(title)).lower()
    is_telling = phrases.is_telling(phrases.words(title))
    return is_telling and "".join(phrases.WORD.findall(body[:400])).lower().startswith(opening)


def _keeping_form(raw: str, edit: Callable[[str], str]) -> str:
    """The file keeps its byte order mark and its line ends."""
    text = raw.removeprefix(BOM).replace("\r\n", "\n")
    if (result := edit(text)) == text:
        return raw
    return (BOM if raw.startswith(BOM) else "") + (result.replace("\n", "\r\n") if "\r\n" in raw else result)
