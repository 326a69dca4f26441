"""The guard as one conversation meets it: what the model is told of each save, and what the user is to hear."""

import contextlib
import json
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any

from ..base.errors import HmemError, Refused, explain
from ..base.files import locked
from ..host import memory_files
from ..host.home import Home
from ..host.memory_files import FILE_NAMES
from ..reading.judging import Given
from ..store import overflow, verdicts, watch
from ..store.change import changing, recover
from ..store.credentials import Credentials
from ..store.folder import Store
from ..store.scope import Viewer
from ..text.secrets import Secret
from . import operations, room
from .operations import Operation
from .saving import Save

TOOL = "hmem_judge"
PATIENCE = 2.0
"""Seconds to wait for the store's lock around a save that Hermes can make without us."""
LISTED_CHARACTERS = 4000
ASK = (
    f"Never shorten or remove entries to make room. Call {TOOL} once, with a verdict on each id in `unjudged`: "
    "keep for rules, preferences and facts needed in most conversations; move, by topic, for details to look up; "
    "archive for logs."
)
MAKE_ROOM = 'To make room, say "audit my memory".'
FULL = "Memory: {} is full, so new entries go to its overflow, which is in the prompt too. " + MAKE_ROOM
PAST_BUDGET = "Memory: the overflow has outgrown the prompt. Older entries are now recalled when relevant. " + MAKE_ROOM
AMBIGUOUS = "Several entries matched old_text, in the file and in its overflow, so nothing has changed. Be more exact."
Reply = dict[str, Any]


class Guard:
    """No method raises for a fault of the store: a save that Hermes would accept always goes through."""

    def __init__(
        self,
        home: Home,
        overheard: Callable[[str], Sequence[Secret]],
        guarded: Callable[[Home, str], AbstractContextManager[None]],
    ) -> None:
        self._path, self._overheard, self._guarded = home.path, overheard, guarded
        self.notices: list[str] = []
        """Lines that the user has yet to be shown."""
        self._asked: set[str] = set()
        self._doubted: dict[str, str] = {}

    def save(
        self, arguments: Mapping[str, Any], hermes: Callable[[], Any] | None, viewer: Viewer, *, fresh: bool = False
    ) -> Any:
        """The tool's result. Without `hermes` to call, None means that it should now make the save itself.

        A `fresh` model has seen none of our earlier replies.
        """
        home, target, calls = self._home(), arguments.get("target") or "memory", operations.parse(arguments)
        if not isinstance(target, str) or target not in FILE_NAMES:
            return hermes and hermes()
        refusal, save, fits = None, None, True
        with self._guarded(home, "looking for secrets in a save"):
            refusal = self._screen(home, target, calls)
        with self._guarded(home, "preparing a save"):
            save = Save(Store.open(home), viewer, target, calls)
            refusal = refusal or (AMBIGUOUS if save.is_ambiguous() else None)
            with contextlib.suppress(Refused):  # Hermes will say so itself
                fits = save.foresee()
            self._look(save.store)
        if refusal:
            return _text({"success": False, "error": refusal})
        if hermes is None:
            return None if fits or save is None else _text(self._past_the_limit(save, {}, fresh))
        answer = hermes()
        return self._after(save, answer, fits, fresh)

    def judge(self, arguments: Mapping[str, Any]) -> Reply:
        store = Store.open(self._home())
        given = Given.of({name: _unpacked(value) for name, value in arguments.items()})
        if given.secret or not self._doubted.keys() >= set(given.no_secret):
            raise Refused("`no_secret` takes only the id that a refused save gave. For the rest, run `hmem tidy`.")
        with changing(store, room.KIND, "Marked as no secret") as change:
            for name in given.no_secret:
                change.wanted |= change.credentials.allow(self._doubted[name])
        if given == Given(no_secret=given.no_secret):
            if given.no_secret:
                return {"success": True, "message": "Save it again."}
            return {"success": True, "message": "No verdict was given."} | self._asking(store, None, fresh=True)
        if store.home.config.write_approval:
            raise Refused("The user approves each change to memory. Load the memory-audit skill, which asks them.")
        try:
            line = self._tell(room.told(room.make(store, replace(given, no_secret=()))))
        except Refused as error:
            # This model may have no shell in which to list the ids again.
            return {"success": False, "error": str(error)} | self._asking(store, None, fresh=True)
        usage = {target: _usage(store, target) for target in FILE_NAMES}
        crowded = [target for target in FILE_NAMES if room.is_crowded(store, target)]
        asked = self._asking(store, crowded[0] if len(crowded) == 1 else None, fresh=False) if crowded else {}
        return {"success": True, "message": line or "The verdicts are stored.", "usage": usage} | asked

    def notice_changes(self) -> None:
        """Keep what an editor, the shell or an approval has taken out of the files since we last looked."""
        with self._guarded(self._home(), "watching Hermes's memory files"):
            self._look(Store.open(self._home()))

    def _home(self) -> Home:
        """Read afresh, since its settings may change while the gateway runs."""
        return Home(self._path, "Hermes")

    def _look(self, store: Store) -> None:
        store.create()
        with locked(store.lock_path, PATIENCE):
            recover(store)
            watch.observe(store, in_passing=True)

    def _screen(self, home: Home, target: str, calls: Sequence[Operation]) -> str | None:
        credentials = Credentials(home)
        for text in filter(None, (one.content for one in calls)):
            found = [*credentials.find(text), *self._overheard(text)]
            if sure := next((secret for secret in found if secret.sure), None):
                name = credentials.name(sure)
                step = "" if name in credentials.variables else f", and ask the user to run `hmem secret set {name}`"
                return (
                    f"Nothing was saved: the text holds a secret value. Save it again with ${name} in the value's "
                    f"place{step}. If it is no secret, the user can say so with `hmem secret allow TEXT`."
                )
            if new := [secret for secret in found if secret.value not in memory_files.read(home, target).text]:
                self._doubted[name := "s" + verdicts.key(new[0].value)[:3]] = new[0].value
                return (
                    f"Nothing was saved: what follows {text[: new[0].start][-40:].strip()!r} may be a secret value. "
                    f"If it is, save the rest with ${credentials.name(new[0])} in its place, and ask the user to store "
                    f'it with `hmem secret set`. If not, call {TOOL} with {{"no_secret": ["{name}"]}} and save again.'
                )
        return None

    def _after(self, save: Save | None, answer: Any, fits: bool, fresh: bool) -> Any:
        try:
            reply = dict(json.loads(answer))
        except (TypeError, ValueError):
            return answer
        if not reply.get("success"):
            ours = _lacks_room(reply) or (save and "current_entries" in reply)
            return _text(self._past_the_limit(save, reply, fresh)) if ours else answer
        if save is None:
            return answer
        if reply.get("staged"):
            with self._guarded(save.store.home, "making room"):
                fits = fits or (bool(self._move_judged(save)) and save.foresee())
            note = "It does not fit the file, so Hermes will refuse it on approval. Offer the memory-audit skill first."
            return answer if fits else _text(reply | {"warning": note})
        with self._guarded(save.store.home, "keeping what a save destroyed"), locked(save.store.lock_path, PATIENCE):
            save.settle()
            return _text(reply | self._aftercare(save, fresh))
        return answer

    def _past_the_limit(self, save: Save | None, refusal: Reply, fresh: bool) -> Reply:
        cause = "`hmem status` names the cause"
        if save:
            with self._guarded(save.store.home, "saving past the limit"):
                before = overflow.shown(save.store)
                try:
                    written = save.take_over()
                except (HmemError, OSError) as error:
                    if isinstance(error, Refused):
                        listed = {key: refusal[key] for key in refusal.keys() & {"current_entries"}}
                        return {"success": False, "error": str(error)} | listed
                    cause = explain(error) if isinstance(error, OSError) else str(error)
                    raise
                reply: Reply = {"success": True, "done": True, "target": save.target, "message": "Entry saved."}
                with self._guarded(save.store.home, "making room"):
                    reply |= self._aftercare(save, fresh)
                    reply |= self._whereabouts(save, written, before)
                return reply
        problem = f"Nothing was saved: the file cannot take it, and the overflow cannot be written ({cause})."
        return {"success": False, "error": f"{problem} Tell the user. Do not shorten or remove entries to make room."}

    def _aftercare(self, save: Save, fresh: bool) -> Reply:
        store, reply = save.store, {}
        if line := self._move_judged(save):
            reply["moved"] = line
        if save.dropped:
            reply["warning"] = (
                "replace overwrites a whole entry, so these sentences are no longer in memory. If they still hold, add "
                f"them again: {Credentials(store.home).mask(' '.join(save.dropped))}"
            )
        asked = self._asking(store, save.target, fresh) if room.is_crowded(store, save.target) else {}
        return reply | {"usage": _usage(store, save.target)} | asked

    def _move_judged(self, save: Save) -> str:
        movable = room.is_crowded(save.store, save.target) and room.has_movable(save.store, save.target)
        return self._tell(room.told(room.make(save.store, Given()))) if movable else ""

    def _whereabouts(self, save: Save, written: list[str], before: overflow.Shown) -> Reply:
        now, name = overflow.shown(save.store), FILE_NAMES[save.target]
        if (now.within or now.beyond) and not (before.within or before.beyond):
            self._tell(FULL.format(name))
        if now.beyond and not before.beyond:
            self._tell(PAST_BUDGET)
        waiting = [one for one in (*now.within, *now.beyond) if one.text in written]
        if not waiting:
            return {"message": f"Entry saved in {name}." if written else f"{name} and its overflow were updated."}
        hidden = any(one in now.beyond for one in waiting)
        shown = "is too full to show it; it is recalled when relevant" if hidden else "is in the prompt like the file"
        message = f"Entry added to the overflow of {name}, as the file is full. The overflow {shown}."
        if now.beyond and not hidden:
            message += f" {len(now.beyond)} of its entries are recalled only when relevant."
        return {"message": message}

    def _asking(self, store: Store, target: str | None, fresh: bool) -> Reply:
        """An entry is listed once in a conversation, so that a model that never judges is not buried in lists."""
        if store.home.config.write_approval:
            return {}
        listed, size, every = [], 0, room.unjudged(store, target)
        for name, text in every.items():
            if (fresh or name not in self._asked) and (size := size + len(text)) - len(text) < LISTED_CHARACTERS:
                listed.append({"id": name, "text": text})
        self._asked.update(() if fresh else (one["id"] for one in listed))
        unlisted = len(every) - len(listed)
        rest = f" {unlisted} more lack one; {TOOL} with no arguments lists them." if unlisted else ""
        return {"next": ASK + rest, "unjudged": listed} if listed else {}

    def _tell(self, line: str) -> str:
        self.notices += [line] if line else []
        return line


def _lacks_room(reply: Reply) -> bool:
    """Hermes says so, or lists its entries, only after its gate and its filter have let the call through."""
    return bool(reply.get("done") or re.search(r"\d/[\d,]+ chars", str(reply.get("error"))))


def _usage(store: Store, target: str) -> str:
    usage = memory_files.read(store.home, target).usage
    return f"{memory_files.percent(usage)} — {usage['chars']:,}/{usage['limit']:,} chars"


def _unpacked(value: Any) -> Any:
    """Some models send a list or an object as JSON inside a string."""
    try:
        return json.loads(value) if isinstance(value, str) and value[:1] in "[{" else value
    except ValueError:
        return value


def _text(reply: Reply) -> str:
    return json.dumps(reply, ensure_ascii=False)
