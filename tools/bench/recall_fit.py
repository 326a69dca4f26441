"""Fit the weights of the ranker's signals: python -m bench.recall_fit SET... [--model NAME].

Every third conversation of each set is held out, which gives the figure to expect on new data.
"""

import argparse
import sqlite3
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy
from numpy.typing import NDArray

from hmem.recall import embedding, search, weights
from hmem.recall.view import View
from hmem.store import database
from hmem.store.folder import Store
from hmem.store.scope import Viewer

from .recall_data import Conversation, conversations, fill_with_turns, is_held_out, scratch_store

Array = NDArray[numpy.float64]
SHRINKAGE = 1.0
STEPS = 25
SET_WORTH = 200
"""In questions."""


class Case(NamedTuple):
    signals: Array
    """A row for each candidate."""
    worth: Array
    """The share of the question's evidence that each is."""


def cases_of(conversation: Conversation, store: Store, db: sqlite3.Connection) -> list[Case]:
    ids = dict(db.execute("SELECT key, turn FROM passages"))
    cases = []
    with search.frozen(store, db, partial(View, db, Viewer())) as rank:
        for question in conversation.questions:
            ranking = rank(question.text)
            keys = [key for key, _ in ranking.best]
            signals = ranking.signals([ranking.traits[key] for key in keys])
            rows = [[signals.get(name, {}).get(key, 0.0) for name in weights.FITTED] for key in keys]
            worth = [question.recall([ids[key]]) for key in keys]
            # A question with no candidates still counts.
            cases.append(Case(numpy.array(rows or [[0.0] * len(weights.FITTED)]), numpy.array(worth or [0.0])))
    return cases


def fit(cases: list[Case]) -> Array:
    """A softmax over each question's candidates, by damped Newton steps."""
    fitted = numpy.zeros(cases[0].signals.shape[1])
    for _ in range(STEPS):
        slope, curve = SHRINKAGE * fitted, SHRINKAGE * numpy.eye(len(fitted))
        for signals, worth in cases:
            scores = signals @ fitted
            chances = numpy.exp(scores - scores.max())
            chances /= chances.sum()
            centred = signals - chances @ signals
            slope = slope - worth @ centred
            curve += worth.sum() * (centred.T * chances) @ centred
        step = numpy.linalg.solve(curve, slope)
        fitted = fitted - step / max(1.0, float(numpy.linalg.norm(step)))
    return fitted


def recall(cases: list[Case], fitted: Array) -> float:
    return 100 * float(numpy.mean([worth[numpy.argsort(-(signals @ fitted))[:10]].sum() for signals, worth in cases]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+")
    parser.add_argument("--model", default=embedding.OFF)
    arguments = parser.parse_args()
    tuned: dict[Path, list[Case]] = {path: [] for path in arguments.sets}
    held_out: dict[Path, list[Case]] = {path: [] for path in arguments.sets}
    for path in arguments.sets:
        for number, conversation in enumerate(conversations(path)):
            with scratch_store(arguments.model) as store:
                fill_with_turns(store, conversation.turns)
                cases = database.using(store, partial(cases_of, conversation, store))
            (held_out if is_held_out(number) else tuned)[path] += cases
    # Each set counts alike, however many questions it has.
    fitted = fit([Case(one.signals, one.worth * SET_WORTH / len(own)) for own in tuned.values() for one in own])
    for name, weight in zip(weights.FITTED, fitted, strict=True):
        print(f"{name:<22}{weight:6.2f}")
    for path in arguments.sets:
        print(f"{path.name}: {recall(tuned[path], fitted):.1f} at 10; held out, {recall(held_out[path], fitted):.1f}")


if __name__ == "__main__":
    main()
