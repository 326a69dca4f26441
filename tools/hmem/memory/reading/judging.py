"""What a judge says of the passages, by their ids: parsed, checked and laid over the reading."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from ...base.errors import BadInput, Refused
from ...hermes import program
from ...secrets.finder import MASK
from ...store import verdicts
from ...store.verdicts import ARCHIVE, CONFLICT, FALSE_ALARM, KEEP, MERGE, MOVE, Verdict
from ...text import sentences
from ..judgement import cues_in
from . import index_entry, pairs, source
from .memory import Passage, Reading
from .source import VARIABLE

FORMS = {
    "keep": '["ID"]',
    "move": '{"TOPIC": ["ID"]}',
    "cues": '{"ID": ["WORD"]}',
    "archive": '["ID"]',
    "same": '[["ID that stays", "ID that repeats it"]]',
    "merge": '[{"ids": ["ID", "ID"], "text": "one wording for them"}]',
    "conflict": '[["ID", "ID"]]',
    "false_alarm": '["ID"]',
    "other_file": '["ID"]',
    "secret": '{"ID": "the words just before the value"}',
    "no_secret": '["ID"]',
}
OTHER_FILE = {"MEMORY.md": "USER.md", "USER.md": "MEMORY.md"}
_VALUE = r"""[\s:=：→]*(?:`([^`\n]+)`|"([^"\n]+)"|'([^'\n]+)'|([!-~]*[^\s.,;)\x80-\U0010ffff]))"""

Ids = Sequence[str]


class Merge(NamedTuple):
    ids: Ids
    text: str


class Rewording(NamedTuple):
    """A merge, with the passages that its ids name."""

    passages: list[Passage]
    text: str


@dataclass(frozen=True)
class Verdicts:
    """Verdicts as a judge gives them. An id names a passage or a whole entry."""

    keep: Ids = ()
    move: Mapping[str, Ids] = field(default_factory=dict)
    cues: Mapping[str, Sequence[str]] = field(default_factory=dict)
    archive: Ids = ()
    same: Sequence[Ids] = ()
    merge: Sequence[Merge] = ()
    conflict: Sequence[Ids] = ()
    false_alarm: Ids = ()
    other_file: Ids = ()
    secret: Mapping[str, Ids] = field(default_factory=dict)
    no_secret: Ids = ()

    @classmethod
    def parse(cls, text: str) -> "Verdicts":
        try:
            return cls.of(json.loads(text, object_pairs_hook=_without_repeats))
        except json.JSONDecodeError as error:
            raise BadInput(f"The verdicts are not valid JSON on line {error.lineno}: {error.msg}.") from None
        except (RecursionError, ValueError):
            raise BadInput("The verdicts are nested too deeply, or hold too long a number.") from None

    @classmethod
    def of(cls, data: object) -> "Verdicts":
        """One id may stand for a list of one, and one pair for a list of pairs."""
        if not isinstance(data, dict):
            raise BadInput('Give the verdicts as one object, such as {"keep": ["ID"], "move": {"TOPIC": ["ID"]}}.')
        if unknown := data.keys() - FORMS.keys():
            raise BadInput(f"There is no verdict `{min(unknown)}`. The verdicts are {', '.join(FORMS)}.")
        return cls(**{name: _shaped(name, value) for name, value in data.items() if value})


@dataclass
class Judged:
    """A reading that has taken in new verdicts."""

    reading: Reading
    merges: dict[str, Passage] = field(default_factory=dict)
    """For the id of a passage that repeats another, that other."""
    rewordings: list[Rewording] = field(default_factory=list)
    transfers: dict[str, str] = field(default_factory=dict)
    """For the id of a passage that belongs in the other file, that file's name."""
    cues: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """For the id of an entry, its cues in place of those that it had."""
    marks: dict[str, Verdict] = field(default_factory=dict)
    """Conflicts and false alarms, to be stored."""
    wanted: dict[str, bytes | None] = field(default_factory=dict)
    """The files that say what is, or is not, a secret."""


def take(reading: Reading, given: Verdicts) -> Judged:
    """Refuses an unknown id or a clash by name. Writes nothing."""
    named = _names(reading)
    _check_known(named, given)
    judged = Judged(reading)
    if given.secret or given.no_secret:
        named = _reread(judged, named, given)
        _check_known(named, replace(given, secret={}, no_secret=()))
    _mark_pairs(judged, named, given)
    for name, words in given.cues.items():
        if judged.reading.credentials.sure("\n".join(words)):
            raise Refused(f"A cue for {name} holds a secret value. Leave it out.")
        entry = named[name][0].entry_id
        judged.cues[entry] = cues_in(", ".join([*judged.cues.get(entry, ()), *words]))
    rulings = _rulings(judged, named, given)
    for name in given.false_alarm:
        for passage in named[name]:
            if passage.hint:
                rulings.setdefault(passage.id, Verdict(KEEP))
    reading = judged.reading
    reading.marks |= judged.marks
    for own in reading.entries.values():
        own[:] = [replace(passage, verdict=rulings.get(passage.id, passage.verdict)) for passage in own]
    return judged


def _shaped(name: str, value: Any) -> Any:
    def words(part: Any) -> list[str]:
        listed = part if isinstance(part, list) else [part]
        if not all(isinstance(word, str) for word in listed):
            raise BadInput(f"Write `{name}` as {FORMS[name]}.")
        return [word.strip() for word in listed]

    if name == "merge":
        merges = value if isinstance(value, list) else [value]
        if not all(isinstance(one, dict) and one.keys() == {"ids", "text"} for one in merges):
            raise BadInput(f"Write `{name}` as {FORMS[name]}.")
        if not all(len(set(words(one["ids"]))) > 1 and isinstance(one["text"], str) for one in merges):
            raise BadInput(f"`{name}` needs two different ids and a text: {FORMS[name]}.")
        return [Merge(words(one["ids"]), one["text"].replace("\r\n", "\n").strip()) for one in merges]
    if FORMS[name].startswith("{"):
        if not isinstance(value, dict):
            raise BadInput(f"Write `{name}` as {FORMS[name]}.")
        return {key.strip(): words(part) for key, part in value.items()}
    nested = isinstance(value, list) and any(isinstance(part, list) for part in value)
    groups = [words(part) for part in value] if nested else [words(value)]
    if not FORMS[name].startswith("[["):
        return [word for group in groups for word in group]
    if short := next((group for group in groups if len(set(group)) < 2), None):
        raise BadInput(f"`{name}` needs two different ids, and {short[0]} stands alone: {FORMS[name]}.")
    return [group for group in groups if group]


def _without_repeats(items: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(data := dict(items)) < len(items):
        names = [name for name, _ in items]
        raise BadInput(
            f"`{next(name for name in data if names.count(name) > 1)}` stands twice. Put its ids in one list."
        )
    return data


def _names(reading: Reading) -> dict[str, list[Passage]]:
    named = {own[0].entry_id: own for own in reading.entries.values()}
    return named | {passage.id: [passage] for passage in reading.passages}


def _check_known(named: Mapping[str, object], given: Verdicts) -> None:
    lists = (given.keep, given.archive, given.false_alarm, given.other_file, given.no_secret, given.secret, given.cues)
    used = [name for names in (*lists, *given.move.values(), *given.same, *given.conflict) for name in names]
    used += [name for merge in given.merge for name in merge.ids]
    if unknown := list(dict.fromkeys(name for name in used if name not in named)):
        raise Refused(
            f"No passage has the id {', '.join(map(repr, unknown[:10]))}, so no verdict was taken. "
            "`hmem audit --json` lists the ids of what is in memory now."
        )


def _rulings(judged: Judged, named: dict[str, list[Passage]], given: Verdicts) -> dict[str, Verdict]:
    """A verdict on a passage outranks one on its entry."""
    said = [(name, Verdict(KEEP)) for name in given.keep]
    said += [(name, Verdict(ARCHIVE)) for name in given.archive]
    said += [(name, Verdict(MOVE, _topic(judged.reading, topic))) for topic, ids in given.move.items() for name in ids]
    said += [(name, Verdict(KEEP)) for name in given.other_file]
    merged = [name for merge in given.merge for name in dict.fromkeys(merge.ids)]
    # The merged wording is kept, so `keep` on one of its parts is no clash.
    said = [(name, verdict) for name, verdict in said if name not in merged or verdict.action != KEEP]
    said += [(name, Verdict(MERGE)) for name in merged]
    judged.rewordings = [_rewording(judged.reading, named, merge) for merge in given.merge]
    taken = [passage.id for one in judged.rewordings for passage in one.passages]
    if len(set(taken)) < len(taken):
        raise Refused(f"{max(taken, key=taken.count)} is in two merges. Put it in one.")
    firsts = {name: first for first, *others in given.same for name in others}
    # That a repeat shares the verdict of what it repeats is no clash.
    said = [(name, verdict) for name, verdict in said if (firsts.get(name), verdict) not in said]
    said += [(name, Verdict(MERGE)) for name in firsts if name not in given.archive]
    repeats = {name: named[first][0] for name, first in firsts.items()}
    by_name: dict[str, Verdict] = {}
    for name, verdict in said:
        if (earlier := by_name.setdefault(name, verdict)) != verdict:
            raise Refused(f"{name} has two verdicts, {_worded(earlier)} and {_worded(verdict)}. Give it one.")
    rulings: dict[str, Verdict] = {}
    for name in sorted(by_name, key=lambda name: "." in name):
        rulings |= dict.fromkeys((passage.id for passage in named[name]), by_name[name])
    judged.merges = {passage.id: first for name, first in repeats.items() for passage in named[name]}
    judged.transfers = {one.id: OTHER_FILE[one.file] for name in given.other_file for one in named[name]}
    for first in repeats.values():
        if rulings.get(first.id, Verdict(KEEP)).action not in (KEEP, MOVE):
            raise Refused(f"{first.id} comes first in `same`, so it stays, but another verdict archives it.")
    return rulings


def _rewording(reading: Reading, named: dict[str, list[Passage]], merge: Merge) -> Rewording:
    if not merge.text or "\n§\n" in f"\n{merge.text}\n":
        raise BadInput("The text of a merge must be one entry.")
    if reading.credentials.find(merge.text) or MASK in merge.text:
        raise Refused("The text of a merge may hold a secret value. Put its variable's name there.")
    if why := (program.blocked(reading.store.home, [merge.text]) or [None])[0]:
        raise Refused(f"Hermes would block the merged wording ({why}). Reword it.")
    passages = [passage for name in dict.fromkeys(merge.ids) for passage in named[name]]
    if any(merge.text == reading.entry_of(passage) for passage in passages):
        raise Refused("The merged wording is that of one of its entries. Give the verdict `same` instead.")
    return Rewording(passages, merge.text)


def _topic(reading: Reading, topic: str) -> str:
    if reading.credentials.sure(topic):
        raise Refused("A topic holds a secret value. Name its subject instead.")
    return index_entry.topic_name(topic)


def _worded(verdict: Verdict) -> str:
    if verdict.topic:
        return f"move to {verdict.topic!r}"
    return "same" if verdict.action == MERGE else verdict.action


def _mark_pairs(judged: Judged, named: dict[str, list[Passage]], given: Verdicts) -> None:
    reported = pairs.find(judged.reading) if given.false_alarm else []
    waved = {passage.id: passage for name in given.false_alarm for passage in named[name]}
    for name, passage in waved.items():
        own = [pair for pair in reported if any(side.id == name for side in pair.passages)]
        meant = [pair for pair in own if all(side.id in waved for side in pair.passages)] or own
        judged.marks |= dict.fromkeys((pair.key for pair in meant), Verdict(FALSE_ALARM))
        judged.marks |= {verdicts.key(span.text): Verdict(FALSE_ALARM) for span in sentences.split(passage.text)}
    for first, *others in given.conflict:
        for texts in ({named[first][0].text, named[other][0].text} for other in others):
            if len(texts) == 2:
                judged.marks[verdicts.pair_key(texts)] = Verdict(CONFLICT)


def _reread(judged: Judged, named: dict[str, list[Passage]], given: Verdicts) -> dict[str, list[Passage]]:
    """Read again with what is now known of secrets. That changes some ids, and the judge's still hold."""
    old, credentials = judged.reading, judged.reading.credentials
    if both := given.secret.keys() & set(given.no_secret):
        raise Refused(f"{min(both)} has two verdicts, secret and no_secret. Give it one.")
    declared = [
        (_value_after(name, " ".join(passage.text for passage in named[name]), words), words)
        for name, leads in given.secret.items()
        for words in leads
    ]
    allowed = [value for name in given.no_secret for value in _suspected(old, name, named[name])]
    restored = {name: text for name, text in credentials.false_alarms().items() if text in allowed}
    for value in allowed:
        judged.wanted |= credentials.allow(value)
    for value, words in declared:
        judged.wanted |= credentials.declare(value, words)
    credentials.unsaved.clear()
    encoding = next(filter(None, (found.file.encoding for found in old.sources.values())), None)
    new = judged.reading = Reading(
        old.store, credentials, old.viewer, source.load(old.store, credentials, encoding, restored)
    )
    if len(new.entries) != len(old.entries):
        return _names(new)
    carried = {own[0].entry_id: new.entries[place] for place, own in old.entries.items()}
    for place, own in old.entries.items():
        if len(own) == len(new.entries[place]):
            carried |= {before.id: [after] for before, after in zip(own, new.entries[place], strict=True)}
    return carried


def _value_after(name: str, text: str, words: str) -> str:
    if text.count(words) != 1 or not (match := re.search(re.escape(words) + _VALUE, text)):
        raise Refused(f"For the secret in {name}, give the words just before its value, so that they occur only once.")
    if VARIABLE.match(value := next(filter(None, match.groups()))):
        raise Refused(f"That value in {name} has been found already. Leave it out of `secret`.")
    return value


def _suspected(reading: Reading, name: str, passages: list[Passage]) -> Iterator[str]:
    """What we take, or once took, for a secret there. A doubtful value is meant before a sure one."""
    text, credentials = " ".join(passage.text for passage in passages), reading.credentials
    variables = [match[1] or match[2] for match in VARIABLE.finditer(text)]
    mistaken = credentials.false_alarms()
    values = [*(secret.value for secret in reading.doubts(text)), *(mistaken[v] for v in variables if v in mistaken)]
    values = values or [(credentials.variables | credentials.unsaved)[v] for v in variables if v in reading.written_out]
    if not values:
        raise Refused(f"Nothing in {name} is taken for a secret. Leave it out of `no_secret`.")
    if len(set(values)) > 1 and not reading.doubts(text) and not mistaken.keys() & variables:
        raise Refused(f"{name} holds several secrets. Name the text that is none: `hmem secret allow TEXT`.")
    yield from values
