"""What the recall benchmarks share: LoCoMo's conversations, and scratch stores."""

import json
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from hmem.host.home import find_home
from hmem.peers import importing
from hmem.recall import search
from hmem.recall.transcripts import Turn
from hmem.store.folder import Store
from hmem.store.scope import Viewer

KINDS = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop"}


class Question(NamedTuple):
    text: str
    evidence: frozenset[str]
    kind: str

    def recall(self, ids: Iterable[str]) -> float:
        return len(self.evidence.intersection(ids)) / len(self.evidence)


@dataclass
class Conversation:
    name: str
    turns: list[Turn]
    questions: list[Question]


def conversations(folder: Path) -> list[Conversation]:
    """From a folder with one JSON file for each conversation."""
    found = [_conversation(path) for path in sorted(folder.glob("*.json"))]
    if not found:
        raise SystemExit(f"{folder} holds no JSON file.")
    return found


def _conversation(path: Path) -> Conversation:
    data = json.loads(path.read_text("utf-8"))
    turns: list[Turn] = []
    number = 1
    while (session := f"session_{number}") in data:
        time = datetime.strptime(data[f"{session}_date_time"], "%I:%M %p on %d %B, %Y").isoformat()
        turns += [Turn(turn["dia_id"], session, time, turn["speaker"], turn["text"]) for turn in data[session]]
        number += 1
    ids = frozenset(turn.id for turn in turns)
    questions = []
    for item in data["qa"]:
        cited = re.findall(r"D:?(\d+):(\d+)", " ".join(item.get("evidence", [])))
        if (evidence := ids.intersection(f"D{int(a)}:{int(b)}" for a, b in cited)) and item["category"] in KINDS:
            questions.append(Question(item["question"], evidence, KINDS[item["category"]]))
    return Conversation(path.stem, turns, questions)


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
