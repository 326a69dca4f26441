"""hmem tidy --ask: a person gives the verdicts, with single keys."""

from collections import defaultdict
from typing import Any

import click

from ..base.errors import BadInput, Refused
from ..base.shell import has_terminal
from ..memory.reading import index_entry, pairs
from ..memory.reading.judging import Verdicts
from ..memory.reading.memory import Passage, Reading
from ..memory.tidy import topic_notes
from ..secrets.finder import MASK
from ..store.credentials import Credentials
from .common import Call, say

CHOICES = {"k": "keep", "m": "move to a note", "a": "archive", "o": "other file", "x": "holds a secret"}
LEGEND = (
    "Keep what the agent needs in every conversation. What you move goes to a note, once room is needed.\n"
    "Archive old logs: they stay searchable. The other file is USER.md for MEMORY.md, and the reverse."
)
LISTS = {"k": "keep", "a": "archive", "o": "other_file"}
SKIP_OR_QUIT = {"s": "skip", "q": "finish"}


class _FinishedError(Exception):
    pass


def verdicts(call: Call, encoding: str | None) -> Verdicts:
    if call.as_json or not has_terminal():
        raise Refused("--ask needs a terminal, and prints no JSON. Give the verdicts with --verdicts instead.")
    interview = _Interview(Reading(call.store, Credentials(call.home), call.viewer, encoding=encoding))
    say(LEGEND)
    try:
        interview.settle_pairs()
        interview.judge_entries()
    except _FinishedError:
        pass
    return Verdicts.of({**interview.lists, "move": interview.topics, "secret": interview.secrets})


class _Interview:
    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.lists: dict[str, list[Any]] = defaultdict(list)
        self.topics: dict[str, list[str]] = defaultdict(list)
        self.secrets: dict[str, list[str]] = defaultdict(list)

    def settle_pairs(self) -> None:
        for pair in pairs.find(self.reading):
            ids = [passage.id for passage in pair.passages]
            if len(set(ids)) < 2 or any(name in self.lists["archive"] for name in ids):
                continue
            say(f"\nThese may {'repeat' if pair.kind == 'duplicate' else 'contradict'} each other:", bold=True)
            for number, passage in enumerate(pair.passages, 1):
                say(f"{number}  {self.reading.shown(passage.text)}")
            key = _key({"1": "keep only 1", "2": "keep only 2", "b": "both hold"})
            if key in "12":
                self.lists["archive"].append(ids[1] if key == "1" else ids[0])
            elif key == "b":
                self.lists["false_alarm"] += ids

    def judge_entries(self) -> None:
        settled = set(self.lists["archive"])
        entries = [
            own for own in self.reading.entries.values() if any(not p.verdict and p.id not in settled for p in own)
        ]
        for number, own in enumerate(entries, 1):
            say(f"\n{own[0].file}, {number} of {len(entries)}", bold=True)
            rest = [passage for passage in own if passage.id not in settled]
            if not self._judge(rest, {"p": "part by part"} if len(rest) > 1 else {}):
                for passage in rest:
                    say()
                    self._judge([passage], {})

    def _judge(self, passages: list[Passage], more: dict[str, str]) -> bool:
        """False if the person would rather judge its parts."""
        text, ids = " ".join(passage.text for passage in passages), [passage.id for passage in passages]
        say(self.reading.shown(text))
        masked = [passage.id for passage in passages if MASK in self.reading.shown(passage.text) != passage.text]
        while (key := _key(CHOICES | ({"n": "the masked part is no secret"} if masked else {}) | more)) in "xn":
            if key == "n":
                self.lists["no_secret"] += masked
            else:
                words = click.prompt("The words just before the value")
                holder = next((passage.id for passage in passages if words in passage.text), None)
                if holder:
                    self.secrets[holder].append(words)
                else:
                    say("Those words are not in it.", fg="yellow")
        if key == "m":
            self.topics[self._topic(text)] += ids
        elif key in LISTS:
            self.lists[LISTS[key]] += ids
        return key != "p"

    def _topic(self, text: str) -> str:
        if self.topics:
            say(f"Topics so far: {'; '.join(self.topics)}", dim=True)
        while True:
            try:
                return index_entry.topic_name(
                    click.prompt("Topic", default=topic_notes.default_topic(self.reading.shown(text)))
                )
            except BadInput as error:
                say(str(error), fg="yellow")


def _key(choices: dict[str, str]) -> str:
    choices = choices | SKIP_OR_QUIT
    click.secho("  ".join(f"[{key}] {meaning}" for key, meaning in choices.items()) + " ", nl=False, dim=True)
    while (key := click.getchar().lower() or "q") not in choices:
        continue
    say(key)
    if key == "q":
        raise _FinishedError
    return key
