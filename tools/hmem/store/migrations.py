"""Bringing a store of an earlier format up to this one, so that no other code knows an old form.

Each step can be run again after a crash. The format's number is written with the last of its files.
"""

import contextlib
import json
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from ..base import clock, state, yamlio
from ..base.decoding import MIB, read_text, verbatim
from ..base.errors import BadInput
from ..base.files import locked, write_atomic
from ..base.state import State
from ..hermes import memory_files
from ..hermes.config import PROVIDER
from ..hermes.memory_files import FILE_NAMES, MOVED_NOTES, SEPARATOR
from ..secrets.finder import MASK
from ..text import sentences
from . import dropped, facts, history, limits, moved, verdicts, watch
from .change import content, entries_of, recover
from .credentials import Credentials
from .folder import FORMAT, Store, format_of
from .history import HOST_FILES, Record, Touched
from .kinds import dropped_from
from .note import FRONTMATTER
from .rewriting import Rewrite
from .snapshot import Snapshot
from .verdicts import CONFLICT, FALSE_ALARM, KEEP, Verdict, key

_OVERFLOW = re.compile(r"notes/overflow/(memory|user)-(\d{6,})-[0-9a-f]{4}\.md")
_MIRRORS = {f"mirror of {name}": target for target, name in FILE_NAMES.items()}
_OVERFLOW_BUDGET = 2500
_SECRET = re.compile(rf"{re.escape(MASK)}|\$\{{?HMEM_\w+\}}?")
_FIRST_SEEN = "state/history/first-seen.txt"


class _Overflowed(NamedTuple):
    number: int
    target: str
    name: str
    text: str


def catch_up(store: Store) -> list[str]:
    """A conversation that an old plugin had open goes on writing format 1 until it ends, and leaves that file."""
    version = format_of(store.home)
    if version == FORMAT and history.file_of(store, _FIRST_SEEN).exists():
        version = 1
    return migrate(store, version) if version < FORMAT else []


def migrate(store: Store, since: int) -> list[str]:
    """From that format on. Returns what the user should know of it."""
    told: list[str] = []
    with locked(store.lock_path):
        recover(store)
        for number, step in enumerate(STEPS[since - 1 :], since + 1):
            with memory_files.lock_both(store.home):
                rewrite = Rewrite(store)
                told += step(store, rewrite)
                rewrite.files["state/FORMAT"] = f"{number}\n".encode()
                rewrite.commit()
    return told


def _to_facts(store: Store, rewrite: Rewrite) -> list[str]:
    """Format 1 kept verdicts and days by sentence, a mirror of each entry, and what did not fit in an overflow."""
    credentials, overflow = Credentials(store.home), sorted(_overflow(store))
    judged = _verdicts_by_sentence(store)
    told = _return_overflow(store, credentials, overflow, judged) if overflow else []
    if seen := watch.seen_texts(store):
        rewrite.files[f"state/{State.SEEN}"] = state.encoded(_seen_with(store, credentials, seen, overflow))
    days = _days_by_sentence(store)
    for target in FILE_NAMES:
        entries = [one.text for one in overflow if one.target == target]
        entries += entries_of(content(store, f"memories/{FILE_NAMES[target]}"))
        for entry in map(credentials.mask, entries):
            fact = facts.of(store.home, entry)
            if not (fact.action or fact.used):
                day = max(days.get(name, clock.today()) for name in _day_keys(entry))
                fact = replace(fact, first_day=min(day, fact.first_day or day), target=target)
                rewrite.files[facts.name_of(entry)] = facts.encoded(fact.judged(_verdicts_on(entry, judged)))
    for path in verdicts.files(store):
        rewrite.files[f"state/{verdicts.FOLDER}/{path.name}"] = _marks_only(path.read_text("utf-8", "replace")).encode()
    rewrite.files |= dict.fromkeys(one.name for one in overflow)
    if history.file_of(store, _FIRST_SEEN).exists():
        rewrite.files[_FIRST_SEEN] = None
    rewrite.files |= _without_mirrors(store, credentials)
    records = (
        (record, _without_overflow(_unmirrored(_with_milestone(record)))) for record in history.newest_first(store)
    )
    rewrite.records = [new for old, new in records if new != old]
    return told


STEPS: list[Callable[[Store, Rewrite], list[str]]] = [_to_facts]
"""The first leads from format 1 to 2."""


def _overflow(store: Store) -> Iterator[_Overflowed]:
    for path, _ in store.walk(under="overflow"):
        named = _OVERFLOW.fullmatch(f"notes/{path}")
        if named and (text := _body(read_text(store.locate(path), MIB))):
            yield _Overflowed(int(named[2]), named[1], named[0], text)


def _return_overflow(
    store: Store, credentials: Credentials, overflow: list[_Overflowed], judged: Mapping[str, Verdict | None]
) -> list[str]:
    """What was in the prompt goes to its file, whatever the limit. The rest goes there if it fits, and else waits."""
    home, told, shown = store.home, [], _in_prompt(store, overflow, judged)
    for target, file in memory_files.read_both(home).items():
        entries = memory_files.parse(file.text)
        own = {credentials.replace(one.text): one in shown for one in overflow if one.target == target}
        own = {text: was_shown for text, was_shown in own.items() if text not in entries}
        if not own:
            continue
        credentials.save()
        limit, back = file.limit, [text for text, was_shown in own.items() if was_shown]
        if shown and limits.is_ours(home, target):
            limit = limits.grow(home, target, len(memory_files.join([*entries, *own])))
        if back and len(memory_files.join([*entries, *back])) > limit:
            limit = max(limit, len(memory_files.join(entries))) + sum(len(SEPARATOR + text) for text in back)
            limits.hold(home, target, limit)
        for text in own:
            if text not in back and shown and len(memory_files.join([*entries, *back, text])) <= limit:
                back.append(text)
        _let_wait(store, target, [text for text in own if text not in back])
        write_atomic(file.path, memory_files.join([*entries, *(text for text in own if text in back)]).encode())
        told.append(f"The overflow of {file.path.name} is gone: {len(back):,} of its {len(own):,} entries returned.")
        if limit != file.limit:
            told.append(f"The limit of {file.path.name} is now {limit:,} characters.")
    return told


def _seen_with(
    store: Store, credentials: Credentials, seen: Mapping[str, str], overflow: list[_Overflowed]
) -> dict[str, str]:
    """The entries that returned count as seen, or the next look would take them for a save by Hermes."""
    texts = {}
    for name, target in HOST_FILES.items():
        now = entries_of(content(store, name))
        own = (credentials.replace(one.text) for one in overflow if one.target == target)
        earlier = memory_files.parse(seen[name])
        texts[name] = memory_files.join(dict.fromkeys([*earlier, *(text for text in own if text in now)]))
    return texts


def _in_prompt(store: Store, overflow: list[_Overflowed], judged: Mapping[str, Verdict | None]) -> set[_Overflowed]:
    """Within its budget, the plugin showed the entries judged `keep`, and then the newest."""
    config, path = store.home.config, store.settings_path
    settings = yamlio.load_mapping(read_text(path, MIB), str(path)) if path.exists() else {}
    budget = str(settings.get("overflow_chars", ""))
    room, shown = int(budget) if budget.isdecimal() else _OVERFLOW_BUDGET, set()

    def is_rule(text: str) -> bool:
        return text.startswith(MOVED_NOTES) or Verdict(KEEP) in _verdicts_on(text, judged).values()

    for one in sorted(overflow, key=lambda one: (not is_rule(one.text), -one.number)):
        size = len(SEPARATOR + one.text)
        if size <= room and config.shows(one.target) and (config.plugin_enabled or config.provider == PROVIDER):
            room -= size
            shown.add(one)
    return shown


def _let_wait(store: Store, target: str, entries: list[str]) -> None:
    name = moved.waiting_name(target)
    path = moved.path_of(name)
    note = store.read(path) if store.exists(path) else moved.new_note(name)
    for entry in entries:
        note = moved.with_entry(note, entry, clock.today())
    if entries:
        write_atomic(store.locate(path), note.render().encode("utf-8", "replace"))


def _without_mirrors(store: Store, credentials: Credentials) -> dict[str, bytes | None]:
    """A mirror goes if its text is in memory or in a note of moved entries. Any other counts as dropped."""
    files = (memory_files.path_of(store.home, target) for target in FILE_NAMES)
    texts = [verbatim(file.read_bytes()).text for file in files if file.exists()]
    held = "\n".join([*texts, *credentials.mask_all(texts), *(note.body for note in moved.notes(store))])
    wanted: dict[str, bytes | None] = {}
    for path, _ in store.walk(under=dropped.FOLDER):
        with contextlib.suppress(BadInput):
            note = store.read(path)
            if target := _MIRRORS.get(note.source):
                ended = note.with_meta(tier="archive", source=dropped_from(target)).render().encode("utf-8", "replace")
                wanted[f"notes/{path}"] = None if note.text in held else ended
    return wanted


def _with_milestone(record: Record) -> Record:
    return replace(record, milestone=record.kind == "task" and record.summary.endswith((": started", ": finished")))


def _unmirrored(record: Record) -> Record:
    """What follows Hermes's files is no longer part of the changes to them."""
    is_of_memory = record.kind in ("tidy", "guard", "put back") or any(file.name in HOST_FILES for file in record.files)
    folder = f"notes/{dropped.FOLDER}"
    kept = [file for file in record.files if not (is_of_memory and file.name.rpartition("/")[0] == folder)]
    return replace(record, files=kept)


def _without_overflow(record: Record) -> Record:
    """As if the overflow had been the end of its file all along, so that the change can still be undone."""
    files = {file.name: file for file in record.files if not _OVERFLOW.fullmatch(file.name)}
    for file in record.files:
        if named := _OVERFLOW.fullmatch(file.name):
            name = next(name for name, target in HOST_FILES.items() if target == named[1])
            host = files.get(name, Touched(name, Snapshot(""), Snapshot("")))
            files[name] = Touched(name, _with_entry(host.before, file.before), _with_entry(host.after, file.after))
        elif file.name.startswith(f"state/{verdicts.FOLDER}/"):
            before, after = (side and Snapshot(_marks_only(side.text)) for side in (file.before, file.after))
            files[file.name] = Touched(file.name, before, after)
    return replace(record, files=list(files.values()))


def _with_entry(file: Snapshot | None, note: Snapshot | None) -> Snapshot | None:
    if note is None:
        return file
    file = file or Snapshot("")
    return replace(file, text=memory_files.join(filter(None, (file.text, _body(note.readable)))))


def _body(text: str) -> str:
    header = FRONTMATTER.match(text)
    return text[header.end() if header else 0 :].strip()


def _rows(text: str) -> dict[str, Verdict | None]:
    with contextlib.suppress(ValueError, TypeError, AttributeError):
        return {name: Verdict(*held) if held else None for name, held in json.loads(text).items()}
    return {}


def _marks_only(text: str) -> str:
    return json.dumps({name: one for name, one in _rows(text).items() if one and one.action in (CONFLICT, FALSE_ALARM)})


def _verdicts_by_sentence(store: Store) -> dict[str, Verdict | None]:
    texts = (path.read_text("utf-8", "replace") for path in verdicts.files(store))
    return {name: verdict for text in texts for name, verdict in _rows(text).items()}


def _verdicts_on(entry: str, judged: Mapping[str, Verdict | None]) -> dict[str, Verdict | None]:
    own = [sentence.text for sentence in sentences.split(entry)]
    return {text: judged.get(key(own[0], text)) for text in own}


def _days_by_sentence(store: Store) -> dict[str, str]:
    """The earliest day counts. The first release kept none, and history tells instead."""
    path = history.file_of(store, _FIRST_SEEN)
    if path.exists():
        lines = (line.partition(" ") for line in reversed(path.read_text("ascii", "replace").splitlines()))
        return {name: day for name, _, day in lines if len(day) == len("YYYY-MM-DD")}
    return {
        name: record.time[:10]
        for record in history.newest_first(store)
        for file in record.files
        if file.name in HOST_FILES
        for side in filter(None, (file.after, file.before))
        for name in _day_keys(side.readable)
    }


def _day_keys(text: str) -> list[str]:
    return [key(_SECRET.sub("", sentence.text)) for sentence in sentences.split(text)]
