"""What the recall benchmarks share: the conversations of each data set, and scratch stores."""

import json
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from hmem.exchange import importing
from hmem.hermes.home import find_home
from hmem.recall import search
from hmem.recall.transcripts import Turn
from hmem.store.folder import Store
from hmem.store.scope import Viewer

KINDS = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop"}
ABOUT_RULES = ("instruction following", "preference following")
"""BEAM's kinds of question to which something that the user laid down applies."""


class Question(NamedTuple):
    text: str
    evidence: frozenset[str]
    kind: str
    old: frozenset[str] = frozenset()
    new: frozenset[str] = frozenset()
    """If a fact has changed, the turns that give its old value and those that give the new."""

    def recall(self, ids: Iterable[str]) -> float:
        return len(self.evidence.intersection(ids)) / len(self.evidence)


@dataclass
class Conversation:
    name: str
    turns: list[Turn]
    questions: list[Question]
    unrelated: list[str] = field(default_factory=list)
    """Messages that call for nothing in it, or if there are `own` turns, for none of those."""
    own: frozenset[str] = frozenset()
    cues: dict[str, list[str]] = field(default_factory=dict)
    """For the turns that could be saved as facts."""


def conversations(path: Path) -> list[Conversation]:
    """From a folder of LoCoMo's files, one with BEAM's N.chat.json and N.questions.json, or a file of `stores`."""
    if path.is_file():
        return _stores(json.loads(path.read_text("utf-8")))
    chats = [*map(_chat, sorted(path.glob("*.chat.json"), key=lambda path: (len(path.name), path.name)))]
    for number, chat in enumerate(chats):
        chat.unrelated = [question.text for question in chats[(number + len(chats) // 2) % len(chats)].questions]
    if not (found := chats or [*map(_conversation, sorted(path.glob("*.json")))]):
        raise SystemExit(f"{path} holds no JSON file.")
    return found


def is_held_out(number: int) -> bool:
    """Nothing is fitted to this conversation of a set."""
    return number % 3 == 2


def _stores(data: Any) -> list[Conversation]:
    """Things told in passing, each lot among the same `filler` chats."""
    found = []
    for number, store in enumerate(data["stores"]):
        said = sorted(data["filler"] + store["turns"], key=lambda turn: turn["time"])
        turns = [Turn(*(turn[key] for key in ("id", "session", "time", "speaker", "text"))) for turn in said]
        questions = [Question(item["text"], frozenset(item["evidence"]), "") for item in store["questions"]]
        own = frozenset(turn["id"] for turn in store["turns"])
        cues = {turn["id"]: turn["cues"] for turn in store["turns"] if "cues" in turn}
        found.append(Conversation(str(number), turns, questions, data["unrelated"], own, cues))
    return found


def _conversation(path: Path) -> Conversation:
    data = json.loads(path.read_text("utf-8"))
    turns: list[Turn] = []
    number = 1
    while (session := f"session_{number}") in data:
        time = datetime.strptime(data[f"{session}_date_time"], "%I:%M %p on %d %B, %Y").isoformat()
        turns += [Turn(turn["dia_id"], session, time, turn["speaker"], turn["text"]) for turn in data[session]]
        # A group chat in Hermes has the assistant in it.
        turns.append(Turn(f"{session}-reply", session, time, "assistant", "Noted."))
        number += 1
    ids = frozenset(turn.id for turn in turns)
    questions = []
    for item in data["qa"]:
        cited = re.findall(r"D:?(\d+):(\d+)", " ".join(item.get("evidence", [])))
        if (evidence := ids.intersection(f"D{int(a)}:{int(b)}" for a, b in cited)) and item["category"] in KINDS:
            questions.append(Question(item["question"], evidence, KINDS[item["category"]]))
    return Conversation(path.stem, turns, questions)


def _chat(path: Path) -> Conversation:
    turns: list[Turn] = []
    for number, sitting in enumerate(json.loads(path.read_text("utf-8"))):
        said = [message for exchange in sitting["turns"] for message in exchange]
        day = datetime.strptime(next(filter(None, (message.get("time_anchor") for message in said))), "%B-%d-%Y")
        for minute, message in enumerate(said):
            # What follows the arrows is the generator's own bookkeeping.
            time, text = (day + timedelta(minutes=minute)).isoformat(), message["content"].partition("->->")[0]
            turns.append(Turn(str(message["id"]), f"session_{number}", time, message["role"], text))
    ids = frozenset(turn.id for turn in turns)
    questions = []
    for kind, items in json.loads(path.with_name(path.name.replace("chat", "questions")).read_text("utf-8")).items():
        for item in items:
            if evidence := ids & _cited(sources := item.get("source_chat_ids")):
                sides = sources if kind == "knowledge_update" and isinstance(sources, dict) else {}
                values = (_cited(sides.get(side)) for side in ("original_info", "updated_info"))
                questions.append(Question(item["question"], evidence, kind.replace("_", " "), *values))
    return Conversation(path.name.partition(".")[0], turns, questions)


def _cited(sources: Any) -> frozenset[str]:
    if isinstance(sources, dict | list):
        return frozenset().union(*map(_cited, sources.values() if isinstance(sources, dict) else sources))
    return frozenset(() if sources is None else [str(sources)])


@contextmanager
def scratch_store(model: str) -> Iterator[Store]:
    with tempfile.TemporaryDirectory() as folder:
        store = Store.open(find_home(folder))
        yield replace(store, settings=replace(store.settings, semantic_model=model))


def write_lines(path: Path, turns: Sequence[Turn]) -> Path:
    path.write_text("".join(json.dumps(asdict(turn)) + "\n" for turn in turns), "utf-8")
    return path


def fill(store: Store, kind: str, source: Path) -> None:
    """Import as `hmem import` does, and index."""
    importing.run(store, Viewer(), kind, source)
    if problem := search.prepare(store):
        raise SystemExit(problem)


def fill_with_turns(store: Store, turns: Sequence[Turn]) -> None:
    fill(store, "transcript", write_lines(store.home.path / "turns.jsonl", turns))
