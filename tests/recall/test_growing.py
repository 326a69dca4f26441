"""A transcript that is indexed at every turn: old turns are not searched for secrets again, and none gets in."""

import sqlite3
from contextlib import closing

import pytest

from hmem.recall import search, transcripts
from hmem.recall.transcripts import Turn
from hmem.secrets import finder
from hmem.store import database

VALUE = "zq7vexmolk93"
FILLER = ["The otter swims.", "It does.", "", "The heron waits. " * 60, "It does too."]


@pytest.fixture
def indexed(store, put):
    """Write the turns unmasked, as an editor could, and give the passages that the index then holds."""

    def write(texts, first_id="t0"):
        names = [first_id, *(f"t{at}" for at in range(1, len(texts)))]
        turns = [Turn(names[at], "s", "2024-01-01", ("user", "assistant")[at % 2], one) for at, one in enumerate(texts)]
        put("talk.md", transcripts.render(turns), tier="transcript")
        search.prepare(store)
        with closing(sqlite3.connect(store.state / "index.db")) as db:
            return db.execute("SELECT turn, text FROM passages ORDER BY key").fetchall()

    return write


def test_only_the_last_turns_are_searched_for_secrets(indexed, monkeypatch):
    indexed([*FILLER, "The kettle is bent."])
    searched, real = [], finder.find
    monkeypatch.setattr(finder, "find", lambda text: searched.append(text) or real(text))
    assert indexed([*FILLER, "The kettle is bent.", "So it is."])[-1] == ("t6", "So it is.")
    assert "So it is." in searched
    assert not any(text in FILLER for text in searched if text)


@pytest.mark.parametrize(
    "texts",
    [
        [f"Try {VALUE} there.", *FILLER, f"The router password is {VALUE}."],
        [f"The router password is {VALUE}.", *FILLER, f"Try {VALUE} there."],
        [*FILLER, "What is the router's password?", VALUE, *FILLER, f"Try {VALUE} there."],
        [f"Try {VALUE} there.", *FILLER[1:], "What is the router's password?", VALUE],
    ],
    ids=["labelled later", "labelled earlier", "asked for earlier", "asked for later"],
)
def test_turn_by_turn_it_is_masked_as_it_would_be_at_once(store, indexed, texts):
    for count in range(1, len(texts) + 1):
        grown = indexed(texts[:count])
    assert VALUE not in str(grown)
    database.discard(store)
    assert indexed(texts) == grown


@pytest.mark.parametrize("place", range(len(FILLER)))
def test_a_secret_typed_into_an_old_turn_stays_out(indexed, place):
    indexed(FILLER)
    edited = [f"{text} The router password is {VALUE}." if at == place else text for at, text in enumerate(FILLER)]
    held = str(indexed(edited))
    assert "router password" in held
    assert VALUE not in held


def test_a_value_leaves_an_old_heading_once_it_is_labelled(indexed):
    assert VALUE in str(indexed(FILLER, first_id=VALUE))
    assert VALUE not in str(indexed([*FILLER, f"The router password is {VALUE}."], first_id=VALUE))
