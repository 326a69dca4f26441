"""Recall and query time on LoCoMo, beside mempalace: python -m bench.recall LOCOMO [--model M] [--mempalace PYTHON]."""

import argparse
import json
import os
import statistics
import subprocess
import time
from pathlib import Path
from typing import NamedTuple

from hmem.recall import embedding, search
from hmem.store.scope import Viewer

from .recall_data import KINDS, Conversation, Question, conversations, fill_with_turns, scratch_store

COLOURS = ("#8c8c8c", "#2b7bba", "#d9822b")


class Answer(NamedTuple):
    question: Question
    ids: list[str]
    wall: float
    cpu: float


def ours(conversation: Conversation, model: str) -> list[Answer]:
    """Each query is a whole call: it opens the index and looks for changed notes first."""
    answers = []
    with scratch_store(model) as store:
        fill_with_turns(store, conversation.turns)
        for question in conversation.questions:
            wall, cpu = time.perf_counter(), time.process_time()
            ids = [hit.id for hit in search.search(store, Viewer(), question.text, 10)]
            answers.append(Answer(question, ids, time.perf_counter() - wall, time.process_time() - cpu))
    return answers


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
        Answer(question, [turns[number].id for number in numbers], wall, cpu)
        for question, (numbers, wall, cpu) in zip(questions, reply["answers"], strict=True)
    ]


def recall(answers: list[Answer], count: int = 10, kind: str = "all") -> float:
    chosen = [answer for answer in answers if kind in ("all", answer.question.kind)]
    return 100 * statistics.mean(answer.question.recall(answer.ids[:count]) for answer in chosen) if chosen else 0.0


def table(results: dict[str, list[Answer]]) -> str:
    columns = ["System", "At 5", "At 10", *KINDS.values(), "Median ms", "CPU ms"]
    rows = [columns, ["---"] * len(columns)]
    for name, answers in results.items():
        shares = [recall(answers, 5), *(recall(answers, 10, kind) for kind in ("all", *KINDS.values()))]
        times = [statistics.median(a.wall for a in answers), statistics.median(a.cpu for a in answers)]
        rows.append([name, *(f"{share:.1f}" for share in shares), *(f"{1000 * taken:.1f}" for taken in times)])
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
            wall = statistics.median(a.wall for a in theirs) / statistics.median(a.wall for a in answers)
            cpu = statistics.median(a.cpu for a in theirs) / statistics.median(a.cpu for a in answers)
            print(f"{name}: 1/{wall:.0f} of the time of {peer}, and 1/{cpu:.0f} of its CPU time")
    if arguments.chart:
        arguments.chart.write_text(chart(results), "utf-8")


if __name__ == "__main__":
    main()
