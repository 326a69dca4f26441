"""The guard as one conversation meets it: what happens around each save, and what the model and the user are told."""

import contextlib
import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from ...base.errors import Refused
from ...base.files import locked
from ...hermes import memory_files
from ...hermes.home import Home
from ...hermes.memory_files import FILE_NAMES
from ...notes.operations import Notebook
from ...recall import index
from ...secrets import values
from ...secrets.finder import Secret
from ...secrets.known import Known
from ...store import dropped, erased, limits, lookout, opening, watch
from ...store.change import changing
from ...store.credentials import Credentials
from ...store.folder import Store
from ...store.scope import OWNER, Viewer
from ...store.verdicts import ARCHIVE
from .. import similar
from ..reading.judging import Verdicts
from ..reading.memory import Reading
from ..tidy import run as tidy
from . import in_notes, notices, operations, reminding, room, save, screen, withheld
from .room import Need, Room
from .save import KIND, Origin, Save

TOOL = "hmem_judge"
PATIENCE = 2.0
"""Seconds to wait for the store's lock around a save that Hermes can make without us."""
LISTED_CHARACTERS = 4000
MOST_COMPARED = 8
"""Of a batch's entries, so many are compared with what is stored."""
LONGEST_LOAN = 20_000
"""By how many characters a save may pass the limit until the guard has made room after it."""
NEVER_SHORTEN = "Never shorten or remove entries to make room."
Reply = dict[str, Any]


@dataclass(frozen=True)
class Prepared:
    """A save that may now go to Hermes."""

    save: Save
    store: Store | None
    """None if it cannot be used."""
    limit: int
    """The one that Hermes should hold this call to."""
    answer: Reply | None = None
    """Set if the call was about a note, and the guard has carried it out. Hermes is not called then."""

    @property
    def fits(self) -> bool:
        return self.save.size <= max(self.limit, len(memory_files.join(self.save.before)))

    @property
    def why_not(self) -> str:
        """What the model is told of a save that cannot be made to fit."""
        name = FILE_NAMES[self.save.target]
        if self.store is None:
            return f"{name} is full, and hmem cannot make room; `hmem status` names the cause. {NEVER_SHORTEN}"
        way = limits.command(self.save.target, self.limit)
        return f"{name} has no room for this. {NEVER_SHORTEN} Offer the memory-audit skill, or the command `{way}`."


class Guard:
    """No method raises for a fault of the store: a save that Hermes would accept always goes through."""

    def __init__(
        self,
        home: Home,
        secrets_seen: screen.Finder,
        guarded: Callable[[Home, str], AbstractContextManager[None]],
    ) -> None:
        self._path, self._secrets_seen, self._guarded = home.path, secrets_seen, guarded
        self._refused: dict[str, Secret] = {}
        """By value. Each is known for the rest of the conversation, however it is worded next."""
        self.notices: list[str] = []
        """Lines that the user has yet to be shown."""
        self.is_tool_hidden = False
        """Whether Hermes offers our tool only through `tool_call`."""
        self.passed: list[str] = []
        """The entries whose last day was over as a turn of this conversation began."""
        self._similar_shown = 0
        self._asked: set[str] = set()

    def before(self, arguments: Mapping[str, Any], origin: Origin, *, can_lend: bool) -> Prepared | None:
        """Screen the call, bring back what it aims at, and make room. Raises Refused with what to tell the model.

        With `can_lend`, Hermes can be given a higher limit for this one call. None leaves the call to Hermes alone.
        """
        home, target, calls = self._home(), arguments.get("target") or "memory", operations.parse(arguments)
        if not isinstance(target, str) or target not in FILE_NAMES:
            return None
        store, foreseen, refusal = None, None, ""
        with self._guarded(home, "preparing a save"):
            store = self._looked_at(home) if home.config.shows(target) else None
        with self._guarded(home, "reading a save"):
            entries = memory_files.read(home, target).entries
            foreseen = save.foresee(None, target, origin, entries, calls)
            try:
                foreseen = save.foresee(store, target, origin, entries, calls)
            except Refused as error:
                refusal = str(error)
        with self._guarded(home, "looking for secrets in a save"):
            credentials = Credentials(home)
            if found := screen.first_secret(partial(self._secrets_in, credentials), calls, foreseen):
                refusal = f"Nothing was saved: the text {'holds' if found[1].sure else 'may hold'} a secret value. "
                refusal += self.withhold(origin.viewer, *found)
        with self._guarded(home, "looking for erased text in a save"):
            try:
                texts = [text for one in calls for text in (one.content, one.judgement.topic, *one.judgement.cues)]
                held = memory_files.join(write.old for write in foreseen.writes) if foreseen else ""
                # Hermes's files are the owner's, whoever writes to them.
                for audience in {OWNER, origin.viewer.audience}:
                    erased.of(Store.open(home), audience, origin.conversation).refuse(*texts, held=held)
            except Refused as error:
                refusal = str(error)
        if refusal:
            raise Refused(refusal)
        if foreseen is None:
            return None
        if store and foreseen.missed and origin.is_known and (answer := self._edit_in_notes(store, foreseen)):
            return Prepared(foreseen, None, home.config.limit(target), answer)
        if store:
            with self._guarded(home, "making room"), locked(store.lock_path, PATIENCE):
                return self._with_room(store, foreseen, can_lend=can_lend and not home.config.write_approval)
        return Prepared(foreseen, None, home.config.limit(target))

    def after(self, prepared: Prepared, *, fresh: bool = False) -> Reply:
        """Record what Hermes did, and restore the headroom. Returns what to add to the reply of a save that worked.

        A `fresh` model has seen none of our earlier replies.
        """
        done, store = prepared.save, prepared.store
        warnings = [fault for write in done.writes for fault in write.operation.judgement.faults]
        reply: Reply = {}
        if store:
            with self._guarded(store.home, "recording a save"), locked(store.lock_path, PATIENCE):
                save.record(store, done)
                watch.observe(store, viewer=done.origin.viewer)
                made = self._make_room(store, done.target, Need(saving=True, newcomers=done.newcomers))
                warnings += _whereabouts(made, done) + _unmeant(store, done)
                reply["usage"] = _usage(store, done.target)
                reply |= self._asking(store, done.origin.viewer, _crowded(store, [done.target]), fresh=fresh)
                viewer, mask = done.origin.viewer, Credentials(store.home).mask
                # The archive is the owner's, and a guest may still look up what they put there.
                for fact in () if viewer.is_owner else made.archived:
                    if fact.text in done.newcomers:
                        dropped.keep_for(store, done.target, mask(fact.text), viewer)
            with self._guarded(store.home, "looking for similar facts"), lookout.turn(store, index.refresh):
                # A turn that saves hundreds of like facts must not fill the model's context with these lists.
                if fresh or self._similar_shown < LISTED_CHARACTERS:
                    alike = _similar(store, done)
                    self._similar_shown += 0 if fresh else len(json.dumps(alike, ensure_ascii=False))
                    reply |= alike
        return reply | ({"warning": " ".join(dict.fromkeys(warnings))} if warnings else {})

    def judge(self, arguments: Mapping[str, Any], viewer: Viewer) -> Reply:
        store = self._looked_at(self._home())
        given = Verdicts.of({name: _unpacked(value) for name, value in arguments.items()})
        if given.merge:
            raise Refused("A merge needs the user's yes. Load the memory-audit skill, which asks them.")
        # The answer may come without the conversation's id.
        held = {one.id: one for one in reversed(withheld.listed(store.home))}
        if given.secret or not held.keys() >= set(given.no_secret):
            raise Refused("`no_secret` takes only the id that a refused save gave. For the rest, run `hmem tidy`.")
        if contested := [held[name] for name in given.no_secret if held[name].secret.sure]:
            asking = " ".join(map(notices.of_contested, contested))
            self.notices.append(asking)
            return {"success": True, "message": f"The user decides. Tell them why it is no secret, and this: {asking}"}
        with changing(store, KIND, "Marked as no secret") as change:
            for name in given.no_secret:
                change.wanted |= change.credentials.allow(held[name].secret.value)
                withheld.release(store.home, held[name].name)
        every = list(FILE_NAMES)
        if given == Verdicts(no_secret=given.no_secret):
            if given.no_secret:
                return {"success": True, "message": "Save it again."}
            return {"success": True, "message": "No verdict was given."} | self._asking(
                store, viewer, every, fresh=True
            )
        if store.home.config.write_approval:
            raise Refused("The user approves each change to memory. Load the memory-audit skill, which asks them.")
        told = len(self.notices)
        try:
            self._take_verdicts(store, replace(given, no_secret=()), viewer)
        except Refused as error:
            # This model may have no shell in which to list the ids again.
            return {"success": False, "error": str(error)} | self._asking(store, viewer, every, fresh=True)
        message = " ".join(self.notices[told:]) or "The verdicts are stored."
        reply = {"success": True, "message": message, "usage": {target: _usage(store, target) for target in every}}
        return reply | self._asking(store, viewer, _crowded(store, every), fresh=False)

    def withhold(self, viewer: Viewer, text: str, secret: Secret) -> str:
        """For a value that has been refused. Returns what the model can do about it."""
        home = self._home()
        if values.recurs(secret.value) and (secret.sure or not values.is_plain(secret.value)):
            self._refused[secret.value] = secret
        held = withheld.hold(home, viewer.audience, text, secret)
        return screen.way_out(Credentials(home), held, self._calling({"no_secret": [held.id]}))

    def secrets_in(self, text: str) -> list[Secret]:
        """All that the home or this conversation knows of, and what the text itself shows."""
        return self._secrets_in(Credentials(self._home()), text)

    def begin_turn(self, message: str) -> None:
        """Follow whatever an editor, an approval, a new limit or the calendar has changed since the last one."""
        home, self._similar_shown = self._home(), 0
        with self._guarded(home, "watching Hermes's memory files"):
            store = self._looked_at(home)
            with locked(store.lock_path, PATIENCE):
                reminding.note_use(store, message)
                for target in filter(home.config.shows, FILE_NAMES):
                    archived = self._make_room(store, target, Need()).archived
                    self.passed += [fact.text for fact in archived if fact.has_passed]
                self.notices += notices.of_archived(*in_notes.archive_passed(store))

    def _edit_in_notes(self, store: Store, coming: Save) -> Reply | None:
        with self._guarded(store.home, "editing a note"), locked(store.lock_path, PATIENCE):
            try:
                done = in_notes.edit(store, coming)
            except Refused as error:
                return {"success": False, "error": str(error)}
            if done and done.get("proposed"):
                return {"success": True, "staged": True, "message": "It waits for the user's approval in /hmem review."}
            if done:
                return {"success": True, "message": f"Changed in the note {done['path']}.", "retired": done["retired"]}
        return None

    def _home(self) -> Home:
        """Read afresh, since its settings may change while the gateway runs."""
        return Home(self._path, "Hermes")

    def _looked_at(self, home: Home) -> Store:
        store = Store.open(home)
        store.create()
        with locked(store.lock_path, PATIENCE):
            self.notices += opening.ready(home)[1]
            if not limits.is_started(home) and (raised := limits.start(home)):
                self.notices.append(f"Memory: {notices.of_limits(raised)}")
            watch.observe(store, in_passing=True)
        return store

    def _secrets_in(self, credentials: Credentials, text: str) -> list[Secret]:
        places = Known((value, "") for value in self._refused).places(text)
        again = (replace(self._refused[value], start=at, end=at + len(value)) for at, value in places)
        return credentials.find(text, [*again, *self._secrets_seen(text)])

    def _with_room(self, store: Store, coming: Save, *, can_lend: bool) -> Prepared:
        if coming.needed:
            save.bring_back(store, coming)
        file = memory_files.read(store.home, coming.target)
        limit, size = file.limit, coming.size
        is_log = all(write.operation.judgement.verdict == ARCHIVE for write in coming.writes)
        if size > limit and not (can_lend and is_log):
            incoming = size - len(memory_files.join(file.entries))
            need = Need(saving=True, incoming=incoming, pinned=[write.old for write in coming.writes])
            limit = self._make_room(store, coming.target, need).limit
            now = memory_files.read(store.home, coming.target).entries
            coming = replace(coming, after=memory_files.merge(file.entries, coming.after, now))
        return Prepared(coming, store, limit + LONGEST_LOAN if can_lend else limit)

    def _make_room(self, store: Store, target: str, need: Need) -> Room:
        made = room.make(store, target, need)
        self.notices += notices.of_room(made, need.newcomers)
        return made

    def _take_verdicts(self, store: Store, given: Verdicts, viewer: Viewer) -> None:
        with locked(store.lock_path):
            with changing(store, KIND, host=True) as change:
                reading = Reading(store, change.credentials, viewer)
                planned = tidy.prepare(reading, 100, None, False, given)
                _check_judge(planned, reading, viewer)
                tidy.write(change, planned)
            if change.record:
                self.notices += notices.of_tidy(planned, change.record.id)
            for target in FILE_NAMES:
                self._make_room(store, target, Need(saving=True))

    def _asking(self, store: Store, viewer: Viewer, targets: list[str], *, fresh: bool) -> Reply:
        """An entry is listed once in a conversation, so that a model that never judges is not buried in lists."""
        if store.home.config.write_approval or not targets:
            return {}
        reading = Reading(store, Credentials(store.home))
        every, listed, size = dict(_unjudged(reading, viewer, targets)), [], 0
        for name, text in every.items():
            if (fresh or name not in self._asked) and size < LISTED_CHARACTERS:
                listed.append({"id": name, "text": reading.shown(text)})
                size += len(text)
        if not listed:
            return {}
        if not fresh:
            self._asked.update(one["id"] for one in listed)
        form = {"keep": ["ID"], "move": {"TOPIC": ["ID"]}, "archive": ["ID"]}
        ask = (
            f"Room is getting short. {NEVER_SHORTEN} Instead {self._calling(form)}, giving each id in `unjudged` one "
            "verdict: keep for rules, preferences and facts needed in most conversations; move for details to look up; "
            "archive for logs."
        )
        if len(every) > len(listed):
            ask += f" {len(every) - len(listed)} more lack one; the same call with no arguments lists them."
        return {"next": ask, "unjudged": listed}

    def _calling(self, arguments: Mapping[str, object]) -> str:
        if self.is_tool_hidden:
            return f"call tool_call with {json.dumps({'calls': [{'name': TOOL, 'arguments': arguments}]})}"
        return f"call {TOOL} with {json.dumps(arguments)}"


def _check_judge(planned: tidy.Tidy, reading: Reading, viewer: Viewer) -> None:
    for step, passage in zip(planned.plan.steps, reading.passages, strict=True):
        fact = reading.fact_of(passage)
        is_overruled = passage.verdict != fact.verdict_on(passage.text) or not step.stays
        if is_overruled and not save.may_judge(viewer, fact):
            raise Refused(f"The owner has judged {passage.entry_id} `keep`, so no verdict was taken. Leave it out.")


def _unjudged(reading: Reading, viewer: Viewer, targets: list[str]) -> Iterator[tuple[str, str]]:
    """The id and the text of each entry that lacks a verdict."""
    for target in targets:
        for entry_id, fact in reading.facts_of(FILE_NAMES[target]).items():
            if fact.verdict_on(fact.text) is None and save.may_judge(viewer, fact):
                yield entry_id, fact.text


def _whereabouts(made: Room, done: Save) -> list[str]:
    """For the model, if what it saved is not in the file."""
    places = (
        ([fact.text for fact in made.archived], "It is in the archive, where a search finds it."),
        ([fact.text for fact in made.moved], "It is in a note, and is recalled when its subject comes up."),
        (made.waiting, f"The file is full of entries to keep, so it waits in a note. {NEVER_SHORTEN}"),
    )
    return [place for texts, place in places if any(write.new in texts for write in done.writes)]


def _similar(store: Store, done: Save) -> Reply:
    notebook, own = Notebook(store, done.origin.viewer), {text for one in done.writes for text in (one.old, one.new)}
    found = [
        alike._asdict()
        for write in [write for write in done.writes if write.new][:MOST_COMPARED]
        for alike in similar.look_alikes(notebook, write.new, write.operation.judgement.topic)
        if alike.text not in own
    ]
    advice = "If one of the similar facts is now wrong, edit or remove it with this tool, wherever it stands."
    return {"similar": list({one["id"]: one for one in found}.values()), "check": advice} if found else {}


def _unmeant(store: Store, done: Save) -> list[str]:
    held = memory_files.read(store.home, done.target).text
    lost = " ".join(sentence for sentence in done.unmeant if sentence not in held)
    advice = (
        "replace overwrites a whole entry, so these sentences are no longer in memory. If they still hold, add them"
    )
    return [f"{advice} again: {Credentials(store.home).mask(lost)}"] if lost else []


def _crowded(store: Store, targets: list[str]) -> list[str]:
    return [target for target in targets if memory_files.read(store.home, target).usage["level"] != "green"]


def _usage(store: Store, target: str) -> str:
    usage = memory_files.read(store.home, target).usage
    return f"{memory_files.percent(usage)} — {usage['chars']:,}/{usage['limit']:,} chars"


def _unpacked(value: Any) -> Any:
    """Some models send a list or an object as JSON inside a string."""
    if isinstance(value, str) and value.startswith(("[", "{")):
        with contextlib.suppress(ValueError):
            return json.loads(value)
    return value
