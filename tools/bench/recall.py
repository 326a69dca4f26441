"""What reaches the prompt, and what search finds: python -m bench.recall SET... [--model NAME] [--mempalace PYTHON].

Times are CPU times. With `--rivals`, a set is also searched by plain BM25 and by mempalace.
"""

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

from hmem.conversation import recalling
from hmem.memory import remember
from hmem.notes.operations import Notebook
from hmem.recall import embedding, search
from hmem.recall.hits import Hit
from hmem.store import database
from hmem.store.folder import Store
from hmem.store.scope import Viewer

from .recall_data import ABOUT_RULES, Conversation, Question, conversations, fill_with_turns, is_held_out, scratch_store

COLOURS = {"hmem": "#2b7bba", "hmem, semantic": "#d9822b", "mempalace": "#8c8c8c", "plain BM25": "#c4c4c4"}
INJECTED, FOUND = "Evidence in the prompt, unasked", "Evidence among the first ten hits of a search"


class Answer(NamedTuple):
    question: Question
    ids: list[str]
    seconds: float
    """With the index open, as mempalace keeps its own between calls."""


Outcomes = dict[str, list[float]]
"""For each figure, what each question or message gave."""
Figures = dict[tuple[str, str], dict[str, float]]
"""By set and system."""


def ours(conversation: Conversation, model: str, *, saved: bool) -> Outcomes:
    """With `saved`, what has cues is kept with `remember` instead of having been said."""

    def timed(find: Callable[[str], list[Hit]]) -> Iterator[Answer]:
        for question in conversation.questions:
            start = time.process_time()
            yield Answer(
                question, [names.get(hit.id, hit.id) for hit in find(question.text)], time.process_time() - start
            )

    with scratch_store(model) as store:
        fill_with_turns(store, [turn for turn in conversation.turns if not (saved and turn.id in conversation.own)])
        names = {}
        for turn in (turn for turn in conversation.turns if saved and turn.id in conversation.cues):
            kept = remember.keep(Notebook(store, Viewer()), turn.text, source="bench", cues=conversation.cues[turn.id])
            names[kept["id"]] = turn.id
        search.prepare(store)
        outcomes = database.using(
            store, lambda db: _searched(list(timed(partial(search.search_in, store, db, Viewer()))))
        )
        for question, ids, seconds in timed(partial(_recalled, store)):
            outcomes[INJECTED].append(100 * question.recall(ids))
            outcomes["A turn's recall, ms"].append(1000 * seconds)
            if question.kind in ABOUT_RULES:
                outcomes["Rule"].append(100 if question.recall(ids) else 0)
            if question.new:
                is_new, is_old = (not side.isdisjoint(ids) for side in (question.new, question.old))
                outcomes["New value"].append(100 if is_new else 0)
                outcomes["Old value alone"].append(100 if is_old and not is_new else 0)
        for message in conversation.unrelated:
            given = {names.get(hit.id, hit.id) for hit in _recalled(store, message)}
            outcomes["Silent"].append(0 if (given & conversation.own if conversation.own else given) else 100)
        return outcomes


def _recalled(store: Store, message: str) -> list[Hit]:
    return list(recalling.recall(store, Viewer(), message, lambda hit: False).hits)


def _searched(answers: list[Answer]) -> Outcomes:
    found = [100 * answer.question.recall(answer.ids) for answer in answers]
    return defaultdict(list, {FOUND: found, "Query, ms": [1000 * answer.seconds for answer in answers]})


def plain_bm25(conversation: Conversation) -> list[Answer]:
    """One FTS5 table with a row for each turn, and any of the question's words."""
    answers = []
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE VIRTUAL TABLE turns USING fts5(id UNINDEXED, text, tokenize=porter)")
        db.executemany(
            "INSERT INTO turns VALUES (?, ?)", [(t.id, f"{t.speaker}: {t.text}") for t in conversation.turns]
        )
        for question in conversation.questions:
            start = time.process_time()
            words = " OR ".join(f'"{word}"' for word in dict.fromkeys(re.findall(r"\w+", question.text.lower())))
            ids = [name for (name,) in db.execute("SELECT id FROM turns(?) ORDER BY rank LIMIT 10", (words,))]
            answers.append(Answer(question, ids, time.process_time() - start))
    return answers


def mempalace(conversation: Conversation, python: Path) -> list[Answer]:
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
    return [
        Answer(question, [turns[number].id for number in numbers], seconds)
        for question, (numbers, seconds) in zip(questions, reply["answers"], strict=True)
    ]


def measure(path: Path, model: str | None, peer: Path | None, *, has_rivals: bool) -> Figures:
    """The systems take turns, so that all meet the same load."""
    models = {"hmem": embedding.OFF} | ({"hmem, semantic": model} if model else {})
    gathered: dict[tuple[str, str], Outcomes] = defaultdict(lambda: defaultdict(list))
    for number, conversation in enumerate(conversations(path)):
        runs = {(path.stem, name): ours(conversation, chosen, saved=False) for name, chosen in models.items()}
        if conversation.cues:
            runs |= {(f"{path.stem}, saved", name): ours(conversation, one, saved=True) for name, one in models.items()}
        if has_rivals:
            runs |= {(path.stem, "mempalace"): _searched(mempalace(conversation, peer))} if peer else {}
            runs[path.stem, "plain BM25"] = _searched(plain_bm25(conversation))
        for run, outcomes in runs.items():
            for name, values in outcomes.items():
                gathered[run][name] += values
                if is_held_out(number) and not name.endswith("ms"):
                    gathered[run][f"{name}, held out"] += values
    return {
        run: {name: (statistics.median if name.endswith("ms") else statistics.mean)(one) for name, one in own.items()}
        for run, own in gathered.items()
    }


def chart(figures: Figures) -> str:
    """A panel for what is injected, and one for search on the sets that the rivals were given."""
    shapes = []
    for place, (name, colour) in enumerate(COLOURS.items()):
        shapes.append(f'<rect x="{16 + 155 * place}" y="12" width="12" height="12" fill="{colour}"/>')
        shapes.append(f'<text x="{34 + 155 * place}" y="23">{name}</text>')
    compared = [title for title, name in figures if name == "plain BM25"]
    silenced = [title for (title, name), own in figures.items() if name == "hmem" and "Silent" in own]
    for base, figure, titles in ((180, INJECTED, silenced), (360, FOUND, compared)):
        shapes.append(f'<text x="16" y="{base - 125}" font-weight="bold">{figure}, %</text>')
        for group, title in enumerate(titles):
            middle = round(640 * (group + 0.5) / len(titles))
            shapes.append(f'<text x="{middle}" y="{base + 18}" text-anchor="middle">{title}</text>')
            bars = {name: own[figure] for (of, name), own in figures.items() if of == title and figure in own}
            for place, (name, share) in enumerate(bars.items()):
                left, top = middle - 23 * len(bars) + 46 * place, round(base - share)
                shapes.append(f'<rect x="{left}" y="{top}" width="42" height="{base - top}" fill="{COLOURS[name]}"/>')
                shapes.append(f'<text x="{left + 21}" y="{top - 5}" text-anchor="middle">{share:.0f}</text>')
    opening = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 640 392" font-family="sans-serif" font-size="13">'
    return "\n".join([opening, '<rect width="640" height="392" fill="#fff"/>', *shapes, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="*", help="each a folder or a file; see recall_data.conversations")
    parser.add_argument("--rivals", type=Path, nargs="+", default=[], metavar="SET")
    parser.add_argument("--model", help="an installed embedding model, or its folder")
    parser.add_argument("--mempalace", type=Path, metavar="PYTHON", help="the Python of mempalace's own environment")
    parser.add_argument("--chart", type=Path, metavar="SVG")
    arguments = parser.parse_args()
    figures: Figures = {}
    for path in (*arguments.rivals, *arguments.sets):
        measured = measure(path, arguments.model, arguments.mempalace, has_rivals=path in arguments.rivals)
        for run, own in measured.items():
            print(*run, json.dumps({name: round(value, 1) for name, value in own.items()}), sep=" | ", flush=True)
        figures |= measured
    if arguments.chart:
        arguments.chart.write_text(chart(figures), "utf-8")


if __name__ == "__main__":
    main()
