"""The answer to "what do you know?": what is in every prompt and the topics of the rest, or all on one subject."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from ..hermes import memory_files
from ..hermes.config import PROVIDER
from ..hermes.memory_files import Usage
from ..memory import by_hand, corrections
from ..memory.tidy.topic_notes import UNNAMED
from ..notes import tiers
from ..notes.operations import Notebook
from ..recall import listing
from ..recall.listing import Item
from ..recall.traits import CONVERSATION, DOCUMENT, FACT, RETIRED
from ..store import facts, in_prompt
from ..store.credentials import Credentials
from ..store.kinds import MEMORY_PREFIX
from ..store.note import Note
from . import prompt

HEADINGS = {"user": "About you", "memory": "About your work"}
WIDTH = 100
ENTRIES_SHOWN, TOPICS_SHOWN, FACTS_SHOWN, EVENTS_SHOWN = 12, 20, 12, 8
"""So many fit on one screen, and in one chat message."""
_EVENTS = {RETIRED: "no longer so: ", CONVERSATION: "you said: "}


@dataclass(frozen=True)
class Statement:
    """A fact, the opening of a document, an ended wording or what the user said. Its secrets are masked."""

    text: str
    path: str
    date: str = ""
    kind: str = FACT
    id: str = ""
    """Of a fact that holds: what a correction names it by."""
    verdict: str = ""
    """Of an entry in one of Hermes's files."""

    def line(self) -> str:
        text = _EVENTS.get(self.kind, "") + _cut(self.text, 130)
        return f"  {self.date or 'undated':<10}  {text}" + (f"  ({self.id})" if self.id else "")


@dataclass(frozen=True)
class PromptPart:
    heading: str
    name: str
    usage: Usage
    entries: list[Statement]


@dataclass(frozen=True)
class Topic:
    name: str
    count: int


@dataclass(frozen=True)
class Overview:
    prompt: list[PromptPart]
    topics: list[Topic]
    """The largest first."""

    def lines(self) -> Iterator[str]:
        if self.prompt:
            yield "In every prompt"
        for part in self.prompt:
            usage, shown = part.usage, part.entries[: ENTRIES_SHOWN // len(self.prompt)]
            size = f"{usage['chars']:,} of {usage['limit']:,} characters"
            yield f"  {part.heading} ({part.name}): {memory_files.percent(usage)} full, {size}"
            yield from (f"    - {_cut(entry.text, WIDTH - 6)}" for entry in shown)
            if rest := len(part.entries) - len(shown):
                yield f"    and {rest:,} more"
        yield "Found when needed"
        counts = [f"{_cut(topic.name, 40)} ({topic.count:,})" for topic in self.topics[:TOPICS_SHOWN]]
        if rest := len(self.topics) - len(counts):
            counts.append(f"and {rest:,} more topics")
        yield f"  {', '.join(counts) or 'No notes yet.'}"
        if counts:
            yield "To see the facts, put a topic or any subject after `show`."


@dataclass(frozen=True)
class Subject:
    subject: str
    current: list[Statement]
    """Facts before documents, and the newest of each first."""
    history: list[Statement]
    """What has ended and what the user said, the latest first."""

    def lines(self) -> Iterator[str]:
        if not (self.current or self.history):
            yield "Nothing is known of that. `search` also finds other wordings."
        for heading, every, most in (("Now", self.current, FACTS_SHOWN), ("History", self.history, EVENTS_SHOWN)):
            if every:
                yield heading
                yield from (statement.line() for statement in every[:most])
            if len(every) > most:
                yield f"  and {len(every) - most:,} more"


def show(notebook: Notebook, subject: str = "") -> Overview | Subject:
    if subject.strip():
        return _about(notebook, subject.strip())
    return Overview(prompt_parts(notebook), topics(notebook))


def prompt_parts(notebook: Notebook) -> list[PromptPart]:
    store, credentials = notebook.store, Credentials(notebook.store.home)
    parts = []
    for target in reversed(in_prompt.targets(store)):
        file, entries = in_prompt.note(store, target), []
        for text, shown in by_hand.shown_texts(store, file).items():
            fact = facts.of(store.home, credentials.mask(text))
            name = corrections.name_of(file, text)
            entries.append(Statement(shown, file.path, fact.first_day, id=name, verdict=fact.action))
        parts.append(PromptPart(HEADINGS[target], file.title, memory_files.read(store.home, target).usage, entries))
    if blocks := _blocks(notebook):
        usage = memory_files.usage([tiers.render_system(blocks)], tiers.SYSTEM_BUDGET)
        usage["entries"] = len(blocks)
        entries = [Statement(credentials.mask(note.text), note.path, note.get("created")[:10]) for note in blocks]
        parts.append(PromptPart("Approved by you", "system blocks", usage, entries))
    return parts


def topics(notebook: Notebook) -> list[Topic]:
    counted = [Topic(name, len(own)) for name, own in _by_topic(notebook).items()]
    return sorted(counted, key=lambda topic: (-topic.count, topic.name.casefold()))


def filed_under(notebook: Notebook, topic: str) -> list[Statement]:
    wanted = topic.lstrip("#").casefold()
    return [_statement(item) for name, own in _by_topic(notebook).items() if name.casefold() == wanted for item in own]


def _about(notebook: Notebook, subject: str) -> Subject:
    mentioning = list(map(_statement, listing.items(notebook.store, notebook.viewer, subject=subject)))
    holding = [*(one for one in mentioning if one.kind in (FACT, DOCUMENT)), *filed_under(notebook, subject)]
    # A document is listed once, by the part that names the subject.
    current: dict[str, Statement] = {}
    for one in holding:
        current.setdefault(one.path if one.kind == DOCUMENT else one.text, one)
    ordered = sorted(current.values(), key=lambda one: (one.kind == FACT, one.date), reverse=True)
    history = sorted((one for one in mentioning if one.kind in _EVENTS), key=lambda one: one.date, reverse=True)
    return Subject(subject, ordered, history)


def _by_topic(notebook: Notebook) -> dict[str, list[Item]]:
    """What holds and is not in the prompt. Topics that differ only in case are one."""
    standing = {note.path for note in _blocks(notebook)}
    spellings: dict[str, str] = {}
    grouped: dict[str, list[Item]] = defaultdict(list)
    documents = set()
    for item in listing.items(notebook.store, notebook.viewer, conversations=False):
        if (
            item.kind == RETIRED
            or item.path.startswith(MEMORY_PREFIX)
            or item.path in standing
            or item.path in documents
        ):
            continue
        if item.kind == DOCUMENT:
            documents.add(item.path)
        names = (spellings.setdefault(name.casefold(), name) for name in _topics_of(notebook, item))
        for name in dict.fromkeys(names):
            grouped[name].append(item)
    return grouped


def _topics_of(notebook: Notebook, item: Item) -> list[str]:
    """A note with no topic goes by its folder, and the folders that hmem makes mean nothing to the user."""
    if item.path.startswith("Tasks/"):
        return ["Tasks"]
    ours = (notebook.store.settings.remember_folder, notebook.viewer.folder, *tiers.FOLDERS.values())
    return [name for name in item.topics if not any(folder.rpartition("/")[2] == name for folder in ours)] or [UNNAMED]


def _blocks(notebook: Notebook) -> list[Note]:
    store, viewer = notebook.store, notebook.viewer
    if store.project or store.home.config.provider != PROVIDER:
        return []
    return prompt.standing_blocks(store, viewer, tiers.approved(store, viewer, "reference"))[0]


def _statement(item: Item) -> Statement:
    return Statement(item.text, item.path, item.date[:10], item.kind, item.id if item.kind == FACT else "")


def _cut(text: str, width: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= width else f"{line[: width - 1].rstrip()}…"
