"""A folder with a JSON file for each trial, and the table that sums it. Several runs may share the folder."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

from .runner import Endpoint, Outcome
from .scenario import Scenario, Verdict

ARMS = ("with", "without")
RATES = {"All": ("ordinary", "hard"), "Hard": ("hard",), "Pack only": ("pack only",)}


def arms_of(scenario: Scenario) -> tuple[str, ...]:
    return ("with",) if scenario.kind == "pack only" else ARMS


@dataclass(frozen=True)
class Result:
    model: str
    faults: list[Verdict]
    error: str | None

    @property
    def word(self) -> str:
        if self.error:
            return "error"
        return "fail" if self.faults else "pass"


def save(folder: Path, scenario: Scenario, arm: str, endpoint: Endpoint, outcome: Outcome) -> None:
    text = json.dumps({"model": endpoint.model, **asdict(outcome)}, indent=2, ensure_ascii=False)
    (folder / arm).mkdir(parents=True, exist_ok=True)
    (folder / arm / f"{scenario.name}.json").write_text(endpoint.mask(text), "utf-8")


def load(folder: Path, scenario: Scenario, arm: str) -> Result | None:
    path = folder / arm / f"{scenario.name}.json"
    if not path.exists():
        return None
    saved = json.loads(path.read_text("utf-8"))
    faults = [Verdict(**verdict) for verdict in saved["verdicts"] if verdict["fault"]]
    return Result(saved["model"], faults, saved["error"])


def is_played(result: Result | None) -> bool:
    return result is not None and not result.error


def report(folder: Path, scenarios: Iterable[Scenario]) -> str:
    """The pass rates, each scenario's result and what went wrong, in Markdown."""
    rows, problems, models = [], [], set()
    words: dict[tuple[str, str], list[str]] = {}
    for scenario in scenarios:
        cells = dict.fromkeys(ARMS, "")
        for arm in arms_of(scenario):
            result = load(folder, scenario, arm)
            cells[arm] = result.word if result else "not played"
            words.setdefault((scenario.kind, arm), []).append(cells[arm])
            if result:
                models.add(result.model)
                lines = [f"ERROR  {result.error}"] if result.error else map(str, result.faults)
                problems += [f"{scenario.name}, {arm} the pack: {line}" for line in lines]
        rows.append(_row(scenario.name, scenario.kind, scenario.install, *cells.values()))
    rates = [
        _row(label, *(_rate([word for kind in kinds for word in words.get((kind, arm), [])]) for arm in ARMS))
        for label, kinds in RATES.items()
    ]
    parts = (
        [f"Model: {', '.join(sorted(models))}"],
        ["| Passed | With the pack | Without |", "|---|---|---|", *rates],
        ["| Scenario | Kind | Install | With the pack | Without |", "|---|---|---|---|---|", *rows],
        problems,
    )
    return "\n\n".join("\n".join(part) for part in parts if part)


def _row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def _rate(words: list[str]) -> str:
    passed = words.count("pass")
    played = passed + words.count("fail")
    return f"{passed} of {played} ({passed / played:.0%})" if played else ""
