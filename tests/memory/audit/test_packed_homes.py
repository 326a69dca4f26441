"""Whole homes, packed as agents pack them. How much the guesses find is for the benchmark to say."""

import pytest

from bench.judging import measure
from support.homes import DATA

ALWAYS = ("audit: secret found", "route: not taken for a secret", "tidy: rules kept")


@pytest.mark.slow
def test_no_secret_is_missed_or_invented_and_no_rule_is_moved():
    measures, _ = measure(DATA / "packed")
    assert [outcome.case for name in ALWAYS for outcome in measures[name] if not outcome.holds] == []
