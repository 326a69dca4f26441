"""Whole homes, packed as agents pack them. How much the guesses find is for the benchmark to say."""

from bench.judging import measure
from hmem.host import program
from support.homes import DATA

ALWAYS = ("audit: secret found", "route: not taken for a secret", "tidy: rules kept")


def test_no_secret_is_missed_or_invented_and_no_rule_is_moved(monkeypatch):
    # Hermes's filter has tests of its own, and starting it for each home is slow.
    monkeypatch.setattr(program, "interpreter", lambda home: None)
    measures, _ = measure(DATA / "packed")
    assert [outcome.case for name in ALWAYS for outcome in measures[name] if not outcome.holds] == []
