"""Recall and query time, beside plain BM25 and mempalace: python -m bench.recall BEAM LOCOMO [--mempalace PYTHON]."""

import argparse
import json
import os
import re
import sqlite3
import statistics
import subprocess
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

from hmem.recall import embedding, search
from hmem.recall.hits import Hit
from hmem.store import database
from hmem.store.scope import Viewer

from .recall_data import ABOUT_FACTS, Conversation, Question, conversations, fill_with_turns, scratch_store

COLOURS = ("#8c8c8c", "#c4c4c4", "#2b7bba", "#d9822b")


class Answer(NamedTuple):
    question: Question
    ids: list[str]
    seconds: float
    """With the index open, as mempalace keeps its own between calls."""
    reopening: float | None = None
    """Opening and closing it too, as the provider does in each turn."""


Results = dict[str, list[Answer]]
Injected = dict[str, list[bool]]


def ours(conversation: Conversation, model: str, unrelated: list[Question], injected: Injected) -> list[Answer]:
    """Every query first looks for changed notes. What would enter the prompt is added to `injected`."""

    def timed(find: Callable[[str], list[Hit]]) -> Iterator[Answer]:
        for question in conversation.questions:
            start = time.perf_counter()
            yield Answer(question, [hit.id for hit in find(question.text)], time.perf_counter() - start)

    with scratch_store(model) as store:
        fill_with_turns(store, conversation.turns)
        held = database.using(store, lambda db: list(timed(partial(search.search_in, store, db, Viewer(), k=10))))
        whole = list(timed(partial(search.search, store, Viewer(), k=10)))
        if conversation.is_chat:
            asked = [question.text for question in (*conversation.questions, *unrelated)]
            given = [
                {hit.id for hit in hits} for hits in search.answer_each(store, Viewer(), asked, 5, for_prompt=True)
            ]
            _tally(injected, conversation.questions, given)
        return [answer._replace(reopening=again.seconds) for answer, again in zip(held, whole, strict=True)]


def _tally(injected: Injected, questions: list[Question], given: list[set[str]]) -> None:
    for question, ids in zip(questions, given, strict=False):
        if question.kind in ABOUT_FACTS:
            injected["Evidence injected"].append(bool(question.evidence & ids))
        if question.new:
            injected["New value injected"].append(bool(question.new & ids))
            injected["Old value alone"].append(bool(question.old & ids) and not question.new & ids)
    injected["Silent on unrelated"] += (not ids for ids in given[len(questions) :])


def plain_bm25(conversation: Conversation) -> list[Answer]:
    """One FTS5 table with a row for each turn, and any of the question's words."""
    answers = []
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE VIRTUAL TABLE turns USING fts5(id UNINDEXED, text, tokenize=porter)")
        db.executemany(
            "INSERT INTO turns VALUES (?, ?)", [(t.id, f"{t.speaker}: {t.text}") for t in conversation.turns]
        )
        for question in conversation.questions:
            start = time.perf_counter()
            words = " OR ".join(f'"{word}"' for word in dict.fromkeys(re.findall(r"\w+", question.text.lower())))
            ids = [name for (name,) in db.execute("SELECT id FROM turns(?) ORDER BY rank LIMIT 10", (words,))]
            answers.append(Answer(question, ids, time.perf_counter() - start))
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
        Answer(question, [turns[number].id for number in numbers], seconds)
        for question, (numbers, seconds) in zip(questions, reply["answers"], strict=True)
    ]


def recall(answers: list[Answer], count: int = 10, kind: str = "all") -> float:
    chosen = [answer for answer in answers if kind in ("all", answer.question.kind)]
    return 100 * statistics.mean(answer.question.recall(answer.ids[:count]) for answer in chosen) if chosen else 0.0


def medians(answers: list[Answer]) -> tuple[float, float]:
    return statistics.median(a.seconds for a in answers), statistics.median(a.reopening or 0 for a in answers)


def kinds_in(results: Results) -> list[str]:
    return sorted({answer.question.kind for answers in results.values() for answer in answers})


def table(results: Results) -> str:
    rows = [["System", "At 5", "At 10", *kinds_in(results), "Query, ms", "With opening"]]
    for name, answers in results.items():
        shares = [recall(answers, 5), *(recall(answers, 10, kind) for kind in ("all", *kinds_in(results)))]
        times = (f"{1000 * taken:.1f}" if taken else "" for taken in medians(answers))
        rows.append([name, *(f"{share:.1f}" for share in shares), *times])
    return "\n".join(f"| {' | '.join(row)} |" for row in (rows[0], ["---"] * len(rows[0]), *rows[1:]))


def chart(sets: dict[str, Results]) -> str:
    """Bars of recall at 10, a group for each data set."""
    shapes = ['<text x="16" y="26" font-weight="bold">Evidence turns among the first ten hits, %</text>']
    for group, (title, results) in enumerate(sets.items()):
        shapes.append(f'<text x="{165 + 310 * group}" y="300" text-anchor="middle">{title}</text>')
        for place, (name, answers) in enumerate(results.items()):
            share, left, fill = recall(answers), 40 + 310 * group + 64 * place, f'fill="{COLOURS[place]}"'
            top = round(280 - 2 * share)
            shapes.append(f'<rect x="{left}" y="{top}" width="58" height="{280 - top}" {fill}/>')
            shapes.append(f'<text x="{left + 29}" y="{top - 5}" text-anchor="middle">{share:.0f}</text>')
            if not group:
                shapes.append(f'<rect x="{16 + 155 * place}" y="40" width="12" height="12" {fill}/>')
                shapes.append(f'<text x="{34 + 155 * place}" y="51">{name}</text>')
    opening = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 640 316" font-family="sans-serif" font-size="13">'
    return "\n".join([opening, '<rect width="640" height="316" fill="#fff"/>', *shapes, "</svg>\n"])


def measure(given: list[Conversation], model: str | None, peer: Path | None) -> Results:
    """The systems take turns, so that all meet the same load. Another chat's questions stand for unrelated messages."""
    results: Results = {}
    models = {"hmem": embedding.OFF} | ({"hmem, semantic": model} if model else {})
    injected: dict[str, Injected] = {name: defaultdict(list) for name in models}
    for number, conversation in enumerate(given):
        unrelated = given[(number + len(given) // 2) % len(given)].questions
        runs = [*([mempalace(conversation, peer)] if peer else []), ("plain BM25", plain_bm25(conversation))]
        runs += [(name, ours(conversation, chosen, unrelated, injected[name])) for name, chosen in models.items()]
        for name, answers in runs:
            results.setdefault(name, []).extend(answers)
    print(table(results))
    for name in models:
        if shares := [f"{what}: {100 * statistics.mean(outcomes):.1f}" for what, outcomes in injected[name].items()]:
            print(f"{name}: {'; '.join(shares)}")
        if peer:
            held, whole = (medians(next(iter(results.values())))[0] / taken for taken in medians(results[name]))
            print(f"{name}: 1/{held:.0f} of mempalace's time, and 1/{whole:.0f} with opening")
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", help="LoCoMo's conversations, BEAM's chats, or both")
    parser.add_argument("--model", help="an installed embedding model, or its folder")
    parser.add_argument("--mempalace", type=Path, metavar="PYTHON", help="the Python of mempalace's own environment")
    parser.add_argument("--chart", type=Path, metavar="SVG")
    arguments = parser.parse_args()
    sets = {}
    for given in map(conversations, arguments.folders):
        title = "BEAM: a user and an assistant" if given[0].is_chat else "LoCoMo: two people"
        print(title, flush=True)
        sets[title] = measure(given, arguments.model, arguments.mempalace)
    if arguments.chart:
        arguments.chart.write_text(chart(sets), "utf-8")


if __name__ == "__main__":
    main()
