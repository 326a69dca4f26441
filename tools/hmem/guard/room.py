"""Making room from verdicts alone, with nobody to ask: no guess is acted on, nothing is lost, and it can be undone."""

from dataclasses import replace

from ..host import memory_files
from ..host.memory_files import FILE_NAMES
from ..reading.judging import Given
from ..reading.memory import Reading
from ..store import overflow, verdicts
from ..store.change import changing
from ..store.credentials import Credentials
from ..store.folder import Store
from ..store.verdicts import MOVE
from ..tidy import run

KIND = "guard"


def is_crowded(store: Store, target: str) -> bool:
    return memory_files.read(store.home, target).usage["level"] != "green" or bool(overflow.read(store, target))


def has_movable(store: Store, target: str) -> bool:
    """Far quicker than a plan."""
    movable = {key for key, verdict in verdicts.load(store).items() if verdict.action == MOVE}
    entries = [*memory_files.read(store.home, target).entries, *overflow.entries(store, target)] if movable else []
    return any(not movable.isdisjoint(verdicts.keys(entry, entry)) for entry in entries)


def make(store: Store, given: Given) -> run.Tidy:
    with changing(store, KIND, host=True) as change:
        tidy = run.prepare(Reading(store, change.credentials), run.DEFAULT_TARGET, None, False, given)
        run.write(change, tidy)
    return replace(tidy, change=change.record.id if change.record else None)


def unjudged(store: Store, target: str | None = None) -> dict[str, str]:
    """The masked text of each entry that lacks a verdict, by its id. Those in the file come first."""
    reading = Reading(store, Credentials(store.home))
    return {
        own[0].entry_id: reading.shown(reading.entry_of(own[0]))
        for name in ([FILE_NAMES[target]] if target else FILE_NAMES.values())
        for own in reading.entries_of(name)
        if not all(passage.verdict for passage in own)
    }


def told(tidy: run.Tidy) -> str:
    """One line for the user; empty if nothing left the prompt."""
    left = [step for step in tidy.plan.steps if step.action != "keep"]
    entries = len({(step.file, step.entry) for step in left})
    places = dict.fromkeys(step.topic if step.action == MOVE else "the archive" for step in left)
    done = [f"moved text from {entries} {'entries' if entries > 1 else 'entry'} to {', '.join(map(str, places))}"]
    done = done * bool(left) + ["moved a secret to the env file"] * any(one.source.variables for one in tidy.outcomes)
    return f"Memory: {' and '.join(done)}. `hmem undo {tidy.change}` takes it back." if done and tidy.change else ""
