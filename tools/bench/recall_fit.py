"""Fit the weights of the ranking's signals: python -m bench.recall_fit LOCOMO_OR_BEAM [--model NAME].

Each conversation is also scored with weights fitted to the others, which is the figure to expect on new data.
"""

import argparse
import sqlite3
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy
from numpy.typing import NDArray

from hmem.recall import chats, embedding, ranking, search
from hmem.store import database
from hmem.store.folder import Store
from hmem.store.scope import Viewer

from .recall_data import Conversation, conversations, fill_with_turns, scratch_store

Array = NDArray[numpy.float64]
SHRINKAGE = 1.0
STEPS = 25


class Case(NamedTuple):
    signals: Array
    """A row for each candidate."""
    worth: Array
    """The share of the question's evidence that each is."""


def signals_of(conversation: Conversation) -> tuple[str, ...]:
    return chats.Weights._fields if conversation.is_chat else ranking.Weights._fields


def cases_of(conversation: Conversation, store: Store, db: sqlite3.Connection) -> list[Case]:
    ids = dict(db.execute("SELECT key, turn FROM passages"))
    cases = []
    # With one weight at 1 and the others at 0, the scores are that signal's values.
    units = numpy.eye(len(signals_of(conversation))).tolist()
    for question in conversation.questions:
        ranked = search.rank(store, db, Viewer(), question.text, 100 if conversation.is_chat else 10)
        columns = [
            ranked.chats.scores(chats.Weights(*row))
            if conversation.is_chat
            else ranked.turn_scores(ranking.Weights(*row))
            for row in units
        ]
        if keys := list(columns[0]):
            signals = [[column[key] for column in columns] for key in keys]
            cases.append(Case(numpy.array(signals), numpy.array([question.recall([ids[key]]) for key in keys])))
        else:
            cases.append(Case(numpy.zeros((1, len(units))), numpy.zeros(1)))
    return cases


def fit(cases: list[Case]) -> Array:
    """A softmax over each question's candidates, by damped Newton steps."""
    weights = numpy.zeros(cases[0].signals.shape[1])
    for _ in range(STEPS):
        slope, curve = SHRINKAGE * weights, SHRINKAGE * numpy.eye(len(weights))
        for signals, worth in cases:
            scores = signals @ weights
            chances = numpy.exp(scores - scores.max())
            chances /= chances.sum()
            centred = signals - chances @ signals
            slope = slope - worth @ centred
            curve += worth.sum() * (centred.T * chances) @ centred
        step = numpy.linalg.solve(curve, slope)
        weights = weights - step / max(1.0, float(numpy.linalg.norm(step)))
    return weights


def recalls(cases: list[Case], weights: Array) -> list[float]:
    return [float(worth[numpy.argsort(-(signals @ weights))[:10]].sum()) for signals, worth in cases]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", default=embedding.OFF)
    arguments = parser.parse_args()
    cases = {}
    for conversation in (given := conversations(arguments.folder)):
        with scratch_store(arguments.model) as store:
            fill_with_turns(store, conversation.turns)
            cases[conversation.name] = database.using(store, partial(cases_of, conversation, store))
    held_out: list[float] = []
    for name, own in cases.items():
        held_out += recalls(own, fit([case for other in cases if other != name for case in cases[other]]))
    every = [case for own in cases.values() for case in own]
    weights = fit(every)
    for name, weight in zip(signals_of(given[0]), weights, strict=True):
        print(f"{name:<22}{weight:6.2f}")
    print(f"Evidence among the candidates: {100 * numpy.mean([case.worth.sum() for case in every]):.1f}")
    print(f"Recall at 10: {100 * numpy.mean(recalls(every, weights)):.1f}; held out: {100 * numpy.mean(held_out):.1f}")


if __name__ == "__main__":
    main()
