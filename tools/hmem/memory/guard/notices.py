"""What the user is told about room."""

from collections.abc import Collection, Iterable, Mapping

from ...hermes.memory_files import FILE_NAMES
from ...store import limits
from ...store.note import title_of
from ..tidy.run import Tidy
from .room import Room, topic_of
from .withheld import Withheld

MOST_NAMED = 12


def of_limits(raised: Mapping[str, int]) -> str:
    named = " and ".join(f"{FILE_NAMES[target]} to {limit:,}" for target, limit in raised.items())
    return (
        f"Raised the limit of {named} characters. Only what is saved is sent: when full, that is "
        f"{limits.cost(sum(raised.values()))} in each request. A limit that you set yourself is never changed."
    )


def of_room(room: Room, newcomers: Collection[str] = ()) -> list[str]:
    """A log that was archived as it was saved has never been in the prompt, and is not named."""
    name, lines = FILE_NAMES[room.target], []
    undo = f"`hmem undo {room.change}` takes it back."
    if room.moved:
        topics = ", ".join(dict.fromkeys(map(topic_of, room.moved)))
        lines.append(f"Memory: moved {_named(fact.text for fact in room.moved)} to notes ({topics}). {undo}")
    lines += of_archived([fact.text for fact in room.archived if fact.text not in newcomers], room.change)
    if room.waiting:
        lines.append(
            f"Memory: {name} is full of entries to keep, so {_named(room.waiting)} must wait in a note. It is "
            f"recalled when its subject comes up. To make room, run `{limits.command(room.target, room.limit)}` or "
            'say "audit my memory".'
        )
    if room.returned:
        lines.append(f"Memory: there is room for {_named(room.returned)} again.")
    if room.grown_from and room.grown_from <= limits.START[room.target]:
        lines.append(
            f"Memory: {name} was nearly full of entries to keep, so its limit is now {room.limit:,} characters. It "
            f"grows as needed, to {limits.CEILING:,} for both files ({limits.cost(limits.CEILING)} in each request). "
            'To merge entries that overlap, say "audit my memory".'
        )
    return lines


def of_archived(entries: list[str], change: str | None) -> list[str]:
    return [f"Memory: archived {_named(entries)}. `hmem undo {change}` takes it back."] if entries else []


def of_tidy(tidy: Tidy, change: str) -> list[str]:
    """For what the model's verdicts took out at once."""
    left = [tidy.shown(step.text) for step in tidy.plan.steps if step.action != "keep"]
    done = [f"took {_named(left)} out of the prompt"] if left else []
    if any(outcome.source.variables for outcome in tidy.outcomes):
        done.append("moved a secret to the env file")
    return [f"Memory: {' and '.join(done)}. `hmem undo {change}` takes it back."] if done else []


def _named(entries: Iterable[str]) -> str:
    titles = [f'"{title_of(entry)}"' for entry in entries]
    rest = len(titles) - MOST_NAMED
    return ", ".join(titles[:MOST_NAMED]) + (f" and {rest} more" if rest > 0 else "")


def of_contested(held: Withheld) -> str:
    return (
        f"The agent says that the value after {held.after!r} is no secret. If you agree, type "
        f"/hmem secret allow {held.name} and have it saved again."
    )
