"""hmem tidy --ask."""

import pytest

from hmem.cli import asking
from support.homes import read_entries, write_entries
from support.judging import notes_text, passages

TYRES = "Tyres: " + "Brasswick on Canal Road holds account 40417 and the winter set, " * 4 + "on shelf 12."
ENTRIES = [
    "The wiki listens on port 81.",
    "The wiki listens on port 82.",
    TYRES,
    "Sprint ended. Frozen loads → cold van.",
]


@pytest.fixture
def ask(home, hmem, monkeypatch):
    monkeypatch.setattr(asking, "has_terminal", lambda: True)
    write_entries(home, *ENTRIES)
    return lambda keys: hmem("tidy", "--ask", "--target", "1", stdin=keys)


def test_single_keys_settle_a_pair_move_by_topic_and_part_an_entry(ask, home):
    result = ask("2" + "?k" + "m\n" + "pak" + "y\n")
    assert read_entries(home)[:2] == [ENTRIES[1], "Frozen loads → cold van."], result.output
    assert TYRES in (home / "hmem/notes/moved/Tyres.md").read_text("utf-8")
    assert ENTRIES[0] in notes_text(home)
    assert all(passage["judged"] for passage in passages())


def test_a_no_changes_nothing(ask, home):
    assert "Nothing has changed" in ask("1q" + "n\n").stdout
    assert read_entries(home) == ENTRIES


def test_it_needs_a_terminal(hmem):
    result = hmem("tidy", "--ask")
    assert (result.code, "--verdicts" in result.stderr) == (1, True)
