"""Whole homes, packed as agents pack them. The rules were tuned on these, so this guards against slips."""

from bench.judging import measure
from hmem.host import program
from support.homes import DATA

LEAST = {
    "audit: faults found": 0.75,
    "audit: findings true": 0.93,
    "audit: healthy homes without an alarm": 0.85,
    "audit: secret found": 1,
    "pairs: flagged": 0.73,
    "pairs: look-alikes left alone": 0.9,
    "route: right": 0.88,
    "route: secrets caught": 0.97,
    "route: not taken for a secret": 1,
    "tidy: rules kept": 1,
}


def test_the_judgement_has_not_slipped(monkeypatch):
    # Hermes's filter has tests of its own, and starting it for each home is slow.
    monkeypatch.setattr(program, "interpreter", lambda home: None)
    measures, fills = measure(DATA / "packed")
    shares = {name: sum(outcome.holds for outcome in measures[name]) / len(measures[name]) for name in LEAST}
    assert {name: share for name, share in shares.items() if share < LEAST[name]} == {}
    assert max(fills) <= 80
