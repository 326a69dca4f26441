"""How well the hints do on labelled cases: python -m bench.judging tests/data/held-out [--misses].

The folder may hold homes, itself or in homes/, and pairs.jsonl and routing.jsonl.
"""

import argparse
import json
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from hmem.hermes import memory_files
from hmem.hermes.home import Home
from hmem.memory.audit import report
from hmem.memory.tidy import run
from hmem.store.folder import Store
from hmem.text import hints, routing

PLANTED = {"stale": "stale", "duplicates": "duplicate", "contradictions": "contradiction"}


class Outcome(NamedTuple):
    measure: str
    holds: bool
    case: str


def quotes(finding: dict[str, Any], part: str) -> bool:
    """A label marks a few words, and a finding a whole sentence or only a clause."""
    texts = [place["text"] for place in finding["where"]]
    return any(part in text or (len(text) > 8 and text in part) for text in texts)


def audited(store: Store, expected: dict[str, Any], name: str) -> Iterator[Outcome]:
    findings = report.run(store).as_json()["findings"]
    faults = [(kind, [one] if isinstance(one, str) else one) for key, kind in PLANTED.items() for one in expected[key]]
    secrets = sum(finding["kind"] == "secret" for finding in findings)
    judged = [finding for finding in findings if finding["kind"] in PLANTED.values()]

    entries = [entry for file in memory_files.read_both(store.home).values() for entry in file.entries]

    def entry_of(part: str) -> str:
        return next((entry for entry in entries if part in entry), part)

    def reports(finding: dict[str, Any], kind: str, parts: list[str]) -> bool:
        return finding["kind"] == kind and all(quotes(finding, part) for part in parts)

    for kind, parts in faults:
        found = any(reports(finding, kind, parts) for finding in judged)
        yield from (Outcome(f"audit: {what} found", found, f"{name} {parts}") for what in ("faults", kind))
    for number in range(len(expected["secrets"])):
        yield from (Outcome(f"audit: {what} found", number < secrets, name) for what in ("faults", "secret"))
    for finding in judged:
        # A log may run over several sentences, of which the label marks one.
        true = any(reports(finding, kind, [entry_of(part) for part in parts]) for kind, parts in faults)
        true = true or any(reports(finding, *fault) for fault in faults)
        yield Outcome("audit: findings true", true, f"{name} {finding['kind']} {[w['text'] for w in finding['where']]}")
    if not faults and not expected["secrets"]:
        yield Outcome("audit: healthy homes without an alarm", not judged and not secrets, name)


def homes(folder: Path) -> Iterator[Outcome]:
    for labels in sorted(folder.glob("*/expected.json")):
        expected, name = json.loads(labels.read_text("utf-8")), labels.parent.name
        with tempfile.TemporaryDirectory() as scratch:
            store = Store.open(Home(shutil.copytree(labels.parent, Path(scratch, "home"))))
            yield from audited(store, expected, name)
            tidy = run.preview(store)
        kept = "\n".join(entry for outcome in tidy.outcomes for entry in outcome.entries)
        yield from (Outcome("tidy: rules kept", rule in kept, rule) for rule in expected.get("must_stay", []))


def pairs(path: Path) -> Iterator[Outcome]:
    for case in _lines(path):
        kinds = {pair.kind for pair in hints.alike([case["a"], case["b"]])}
        if case["label"] == "distinct":
            yield Outcome("pairs: look-alikes left alone", not kinds, str(case))
            continue
        yield Outcome("pairs: flagged", bool(kinds), str(case))
        if kinds:
            yield Outcome("pairs: of the right kind", kinds == {case["label"]}, str(case))


def routes(path: Path) -> Iterator[Outcome]:
    for case in _lines(path):
        route = routing.route(case["text"])
        kind = route.kind
        yield Outcome("route: confident", route.confident, f"{kind} {case}")
        if route.confident:
            yield Outcome("route: right when confident", kind == case["label"], f"{kind} {case}")
        if case["label"] == "secret":
            yield Outcome("route: secrets caught", kind == "secret", str(case))
        else:
            yield Outcome("route: not taken for a secret", kind != "secret", str(case))


def _lines(path: Path) -> list[dict[str, str]]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()] if path.exists() else []


def measure(folder: Path) -> dict[str, list[Outcome]]:
    measures: dict[str, list[Outcome]] = {}
    for outcome in (
        *homes(folder),
        *homes(folder / "homes"),
        *pairs(folder / "pairs.jsonl"),
        *routes(folder / "routing.jsonl"),
    ):
        measures.setdefault(outcome.measure, []).append(outcome)
    return dict(sorted(measures.items()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--misses", action="store_true", help="list each case that went wrong")
    arguments = parser.parse_args()
    measures = measure(arguments.folder)
    for name, outcomes in measures.items():
        right = sum(outcome.holds for outcome in outcomes)
        print(f"{name:<42}{right:4} of {len(outcomes):<4}{100 * right / len(outcomes):6.1f}%")
        for outcome in outcomes if arguments.misses else ():
            if not outcome.holds:
                print(f"    {outcome.case}")


if __name__ == "__main__":
    main()
