"""Recall and query time on LoCoMo, beside mempalace: python -m bench.recall LOCOMO [--model M] [--mempalace PYTHON]."""

import argparse
import json
import os
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from hmem.recall import embedding, search
from hmem.store import database
from hmem.store.scope import Viewer

from .recall_data import KINDS, Conversation, Question, conversations, fill_with_turns, scratch_store

COLOURS = ("#8c8c8c", "#2b7bba", "#d9822b")


class Answer(NamedTuple):
    question: Question
    ids: list[str]
    seconds: float
    """With the index open, as mempalace keeps its own between calls."""
    reopening: float | None = None
    """Opening and closing it too, as the provider does in each turn."""


def ours(conversation: Conversation, model: str) -> list[Answer]:
    """Every query first looks for changed notes."""

    def timed(find: Callable[[str], list[search.Hit]]) -> Iterator[Answer]:
        for question in conversation.questions:
            start = time.perf_counter()
            yield Answer(question, [hit.id for hit in find(question.text)], time.perf_counter() - start)

    with scratch_store(model) as store:
        fill_with_turns(store, conversation.turns)
        held = database.using(store, lambda db: list(timed(partial(search.search_in, store, db, Viewer(), k=10))))
        whole = timed(partial(search.search, store, Viewer(), k=10))
        return [answer._replace(reopening=again.seconds) for answer, again in zip(held, whole, strict=True)]


def mempalace(conversation: Conversation, python: Path) -> tuple[str, list[Answer]]:
    turns, questions = conversation.turns, conversation.questions
    job = {"turns": [f"{turn.speaker}: {turn.text}" for turn in turns], "questions": [q.text for q in questions]}
    done = subprocess.run(
        [python, "-P", Path(__file__).with_name("recall_mempalace.py")],
        input=json.dumps(job).encode(),
        stdout=subprocess.PIPE,
        env=os.environ | {"ANONYMIZED_TELEMETRY": "False", "ORT_DISABLE_TELEMETRY": "1"},
        check=True,
    )
    reply = json.loads(done.stdout.splitlines()[-1])
    return f"mempalace {reply['version']}", [
        Answer(question, [turns[number].id for number in numbers], seconds)
        for question, (numbers, seconds) in zip(questions, reply["answers"], strict=True)
    ]


def recall(answers: list[Answer], count: int = 10, kind: str = "all") -> float:
    chosen = [answer for answer in answers if kind in ("all", answer.question.kind)]
    return 100 * statistics.mean(answer.question.recall(answer.ids[:count]) for answer in chosen) if chosen else 0.0


def medians(answers: list[Answer]) -> tuple[float, float]:
    return statistics.median(a.seconds for a in answers), statistics.median(a.reopening or 0 for a in answers)


def table(results: dict[str, list[Answer]]) -> str:
    columns = ["System", "At 5", "At 10", *KINDS.values(), "Query, ms", "With opening"]
    rows = [columns, ["---"] * len(columns)]
    for name, answers in results.items():
        shares = [recall(answers, 5), *(recall(answers, 10, kind) for kind in ("all", *KINDS.values()))]
        times = (f"{1000 * taken:.1f}" if taken else "" for taken in medians(answers))
        rows.append([name, *(f"{share:.1f}" for share in shares), *times])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def chart(results: dict[str, list[Answer]]) -> str:
    """Bars of recall at 10, a group for each kind of question."""
    shapes = ['<text x="16" y="26" font-weight="bold">LoCoMo: evidence turns among the first ten hits, %</text>']
    for place, (name, answers) in enumerate(results.items()):
        shapes.append(f'<rect x="{16 + 190 * place}" y="40" width="12" height="12" fill="{COLOURS[place]}"/>')
        shapes.append(f'<text x="{34 + 190 * place}" y="51">{name}</text>')
        for group, kind in enumerate(("all", *KINDS.values())):
            share, left = recall(answers, 10, kind), 24 + 124 * group + 34 * place
            top = 280 - 2 * share
            shapes.append(
                f'<rect x="{left}" y="{top:.0f}" width="30" height="{280 - round(top)}" fill="{COLOURS[place]}"/>'
            )
            shapes.append(f'<text x="{left + 15}" y="{top - 5:.0f}" text-anchor="middle">{share:.0f}</text>')
    for group, kind in enumerate(("all", *KINDS.values())):
        shapes.append(f'<text x="{73 + 124 * group}" y="300" text-anchor="middle">{kind}</text>')
    opening = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 640 316" font-family="sans-serif" font-size="13">'
    return "\n".join([opening, '<rect width="640" height="316" fill="#fff"/>', *shapes, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locomo", type=Path, help="a folder with one JSON file for each conversation")
    parser.add_argument("--model", help="an installed embedding model, or its folder")
    parser.add_argument("--mempalace", type=Path, metavar="PYTHON", help="the Python of mempalace's own environment")
    parser.add_argument("--chart", type=Path, metavar="SVG")
    arguments = parser.parse_args()
    results: dict[str, list[Answer]] = {}
    # The systems take turns, so that all meet the same load.
    for conversation in conversations(arguments.locomo):
        runs = [mempalace(conversation, arguments.mempalace)] if arguments.mempalace else []
        runs.append(("hmem", ours(conversation, embedding.OFF)))
        runs += [("hmem, semantic", ours(conversation, arguments.model))] if arguments.model else []
        for name, answers in runs:
            results.setdefault(name, []).extend(answers)
    print(table(results))
    if arguments.mempalace:
        (peer, theirs), *others = results.items()
        for name, answers in others:
            held, whole = (medians(theirs)[0] / taken for taken in medians(answers))
            print(f"{name}: 1/{held:.0f} of the time of {peer}, and 1/{whole:.0f} with opening")
    if arguments.chart:
        arguments.chart.write_text(chart(results), "utf-8")


if __name__ == "__main__":
    main()
