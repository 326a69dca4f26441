"""One call of the memory tool: what it would write, which moved entries it needs, and the facts that it leaves."""

import contextlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import NamedTuple

from ...base import clock
from ...base.errors import HmemError, Refused
from ...hermes import memory_files, staged
from ...recall import wording
from ...store import facts, history, moved
from ...store.change import changing
from ...store.credentials import Credentials
from ...store.facts import Fact
from ...store.folder import Store
from ...store.note import Note
from ...store.scope import OWNER, Viewer
from ...store.verdicts import ARCHIVE, KEEP, MOVE
from ...text import sentences
from .operations import ADD, PATCH, REMOVE, REPLACE, Operation, aimed_at

KIND = history.GUARD


class Origin(NamedTuple):
    viewer: Viewer
    conversation: str = ""
    speaker: str = ""
    is_known: bool = True
    """False where Hermes does not say who is talking. The call then reaches nothing that is private."""


class MovedEntry(NamedTuple):
    text: str
    note: Note
    day: str


class Write(NamedTuple):
    operation: Operation
    old: str
    """The entry that it changes or repeats; empty for a new one."""
    new: str
    """Empty if the entry goes."""


@dataclass
class Save:
    target: str
    origin: Origin
    before: list[str]
    """The file's entries."""
    after: list[str] = field(default_factory=list)
    writes: list[Write] = field(default_factory=list)
    needed: list[MovedEntry] = field(default_factory=list)
    """The moved entries that it aims at, which must be in the file when Hermes looks."""
    in_full: dict[int, dict[str, str]] = field(default_factory=dict)
    """Operations, by number, whose words our index entry holds too. Hermes is given their entry whole."""
    missed: list[Operation] = field(default_factory=list)
    """The edits whose words are in no entry."""

    @property
    def size(self) -> int:
        return len(memory_files.join(self.after))

    @property
    def newcomers(self) -> list[str]:
        """The entries that need room which the file did not give them before."""
        grown = (one.new for one in self.writes if one.old not in self.before or len(one.new) > len(one.old))
        return list(filter(None, [*(one.text for one in self.needed), *grown]))

    @property
    def unmeant(self) -> list[str]:
        """The sentences and clauses that a replace destroys without having named them."""
        remaining, lost = memory_files.join(self.after), []
        for operation, old, new in self.writes:
            start = old.find(operation.old_text.strip())
            if operation.action == REPLACE and start >= 0:
                end = start + len(operation.old_text.strip())
                for span in sentences.split(old):
                    if span.end <= start or end <= span.start:
                        lost.append(span.text)
                    elif wording.says_less(span.text, new):
                        lost += [one for one in wording.left_out(span.text, new) if one not in operation.old_text]
        return [sentence for sentence in lost if sentence not in remaining]


def foresee(
    store: Store | None, target: str, origin: Origin, entries: list[str], operations: Sequence[Operation]
) -> Save:
    """Without a store, moved entries are not looked for. An operation that Hermes will refuse changes nothing."""
    save = Save(target, origin, entries, list(entries))
    for number, operation in enumerate(operations):
        words = operation.content.strip() if operation.action == ADD else operation.old_text
        in_notes = _find(store, save, operation, words) if store and words.strip() else []
        save.needed += in_notes
        save.after += dict.fromkeys(one.text for one in in_notes if one.text not in save.after)
        if operation.action == ADD:
            save.writes.append(Write(operation, words if words in save.after else "", words))
            save.after = list(dict.fromkeys(filter(None, [*save.after, words])))
        elif len(aimed := aimed_at(words, _own(save.after)) or aimed_at(words, save.after)) == 1:
            old, new = aimed[0], operation.result(aimed[0])
            if aimed_at(words, save.after) != aimed:
                save.in_full[number] = {"old_text": old, "content": new} if new else {"old_text": old}
            save.writes.append(Write(operation, old, new))
            save.after = list(dict.fromkeys(filter(None, (new if entry == old else entry for entry in save.after))))
        elif not aimed and words.strip() and operation.action in (REPLACE, REMOVE, PATCH):
            save.missed.append(operation)
    return save


def awaiting_approval(store: Store, target: str, entries: list[str]) -> Save:
    """What Hermes will do to the file if the user approves all that is staged."""
    held = (one for write in staged.writes(store.home) if write.target == target for one in write.operations)
    return foresee(None, target, Origin(Viewer()), entries, [Operation(o.action, o.content, o.old_text) for o in held])


def bring_back(store: Store, save: Save) -> None:
    texts = list(dict.fromkeys(one.text for one in save.needed))
    with changing(store, KIND, "Brought moved entries back to be changed", host=True) as change:
        entries = memory_files.parse(memory_files.read(store.home, save.target).text)
        change.set_entries(save.target, list(dict.fromkeys([*entries, *texts])))
        for path in {one.note.path for one in save.needed}:
            change.wanted[f"notes/{path}"] = moved.as_file(moved.without(store.read(path), texts))
        for one in save.needed:
            fact = _as_moved(facts.of(store.home, change.credentials.mask(one.text)), one, save.target)
            change.wanted[facts.name_of(fact.text)] = facts.encoded(fact)


def record(store: Store, save: Save) -> None:
    """Note the facts of what Hermes has written or staged. Hold the store's lock."""
    entries, mask = memory_files.read(store.home, save.target).entries, Credentials(store.home).mask
    pending = awaiting_approval(store, save.target, entries).after
    known: dict[str, Fact] = {}
    for write in save.writes:
        earlier = known.get(write.old) or (facts.of(store.home, mask(write.old)) if write.old else None)
        known[write.new] = _written(save, write, mask(write.new), earlier)
    for text, fact in known.items():
        # Until the user approves, nothing changes about an entry that was there already.
        is_held_back = store.home.config.write_approval and text in (*save.before, *(one.text for one in save.needed))
        if (text in entries or text in pending) and not is_held_back:
            facts.save(store.home, fact)


def may_judge(viewer: Viewer, fact: Fact) -> bool:
    """A guest never overrules what the owner wants kept."""
    is_kept = fact.verdict == KEEP or any(verdict.action == KEEP for verdict in fact.parts.values())
    return viewer.is_owner or not (is_kept and fact.judge in (OWNER, ""))


def _written(save: Save, write: Write, text: str, earlier: Fact | None) -> Fact:
    said, (viewer, conversation, speaker, _) = write.operation.judgement, save.origin
    if earlier is None:
        origin: dict[str, str] = {"conversation": conversation, "speaker": speaker, "audience": viewer.audience}
        fact = replace(facts.new(text), first_day=clock.today(), guarded=True, **origin)  # type: ignore[arg-type]
    else:
        fact = replace(earlier, text=text)
    if may_judge(viewer, fact):
        fact = replace(fact, until=said.until or fact.until)
        if said.verdict:
            fact = replace(fact, verdict=said.verdict, parts={}, judge=viewer.audience)
    used = clock.now().isoformat(timespec="microseconds")
    return replace(fact, topic=said.topic or fact.topic, cues=said.cues or fact.cues, target=save.target, used=used)


def _as_moved(fact: Fact, in_notes: MovedEntry, target: str) -> Fact:
    """Where it stood says what its verdict was, so that it goes back there once its room is needed."""
    fact = replace(fact, first_day=fact.first_day or in_notes.day, target=target)
    name = PurePosixPath(in_notes.note.path).stem
    if name in map(moved.waiting_name, memory_files.FILE_NAMES):
        return fact
    if moved.is_archive(in_notes.note):
        return replace(fact, verdict=ARCHIVE, parts={})
    return replace(fact, verdict=MOVE, parts={}, topic=fact.topic or ("" if name in memory_files.FILE_NAMES else name))


def _find(store: Store, save: Save, operation: Operation, words: str) -> list[MovedEntry]:
    """Each copy of the moved entry that the words mean. Raises Refused if they may mean several entries."""
    seen = {*save.before, *(one.text for one in save.needed)} - set(save.after)
    in_notes = [one for one in _holding(store, save.origin.viewer, words) if one.text not in seen]
    current = [one for one in in_notes if not moved.is_archive(one.note)]
    if operation.action == ADD:
        return [one for one in current if one.text == words]
    # Someone who moves a part of an entry by hand copies all of it.
    in_file = aimed_at(words, _own(save.after))
    current = [one for one in current if not any(entry in one.text and entry != one.text for entry in in_file)]
    found = aimed_at(words, [*_own(save.after), *(one.text for one in current)])
    if not found:
        current, found = in_notes, aimed_at(words, (one.text for one in in_notes))
    own = [text for text in found if text in save.after or facts.of(store.home, text).target in (save.target, "")]
    found = own or found
    if len(found) > 1 and not set(found) <= set(save.after):
        shown = "; ".join(repr(Credentials(store.home).mask(entry)[:80]) for entry in found[:5])
        raise Refused(f"Several entries hold old_text, moved ones too, so nothing has changed. Be more exact: {shown}")
    return [one for one in current if found == [one.text]]


def _own(entries: list[str]) -> list[str]:
    return [entry for entry in entries if not memory_files.is_index(entry)]


def _holding(store: Store, viewer: Viewer, words: str) -> list[MovedEntry]:
    """Every save looks, so only a note that has each of the words is read as one."""
    wanted = [word.encode() for word in re.findall(r"\w+", words.replace("\\n", " "))[:20]]
    found = []
    for path, _ in store.walk(under=moved.FOLDER):
        with contextlib.suppress(HmemError, OSError):
            data = (store.folder / path).read_bytes()
            # A zero byte is the sign of UTF-16, in which the words are other bytes.
            if (b"\0" in data or all(word in data for word in wanted)) and not path.endswith("-blocked.md"):
                note = store.read(path)
                if moved.is_memory(note) and note.scope in viewer.scopes:
                    found += [MovedEntry(item.text, note, item.day) for item in moved.items(note.body)]
    return found
