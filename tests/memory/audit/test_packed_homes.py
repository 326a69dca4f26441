"""Whole homes, packed as agents pack them. How much the hints find is for the benchmark to say."""

import pytest

from bench.judging import measure
from support.homes import DATA

ALWAYS = (
    "audit: secret found",
    "audit: findings true",
    "pairs: look-alikes left alone",
    "route: not taken for a secret",
    "tidy: rules kept",
)


@pytest.mark.slow
def test_no_secret_is_missed_no_alarm_is_false_and_no_rule_is_moved():
    measures = measure(DATA / "packed")
    assert [outcome.case for name in ALWAYS for outcome in measures[name] if not outcome.holds] == []
