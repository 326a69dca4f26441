"""python -m bench.trials

To follow a skill by hand:

```sh
python -m bench.trials prepare just-compress trial
python -m bench.trials check just-compress trial --turn 1
```

`prepare` writes the home and prints the user's turns and how to enter the agent's shell. Act as the agent there,
editing the memory files in place of the `memory` tool. After each turn run `check` from your own shell; add `--reply
TEXT` to have your answer checked too. `python -m bench.trials list` names the scenarios.

Following a skill by hand does not pass through the guard.
"""

import json
import os
import shlex
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

import click

from . import runner, stage
from .catalogue import all_scenarios
from .scenario import Evidence, Stage, TrialError, judge

KEY_VARIABLE = "TRIALS_API_KEY"
SCENARIOS = all_scenarios()
NAME = click.Choice(list(SCENARIOS))
FOLDER = click.Path(file_okay=False, resolve_path=True, path_type=Path)
ARMS = {"with": True, "without": False}


@click.group()
def main() -> None:
    """Try the skills on scenarios, with a model or by hand."""


@main.command("list")
def list_() -> None:
    """Name the scenarios."""
    for name, scenario in SCENARIOS.items():
        opening = scenario.turns[0].says.splitlines()[0]
        click.echo(f"{name:<25}{'hmem' if scenario.hmem else '':<6}{opening[:80]}")


@main.command()
@click.argument("name", type=NAME, metavar="NAME")
@click.argument("folder", type=FOLDER, metavar="DIR")
def prepare(name: str, folder: Path) -> None:
    """Write a scenario's starting home into DIR, and print the user's turns."""
    scenario, place = SCENARIOS[name], Stage(folder)
    try:
        stage.prepare(scenario, place)
    except (TrialError, OSError) as error:
        raise click.UsageError(str(error)) from None
    click.echo(f"The agent's shell: . {shlex.quote(str(place.script))} && cd {shlex.quote(str(place.work))}")
    click.echo(f"Its skills: {place.home / 'skills'}\nIts memory: {place.home / 'memories'}")
    for number, turn in enumerate(scenario.turns, 1):
        click.echo(f"\nUser, turn {number}{', in a new conversation' * turn.anew}:\n{turn.says}")
    click.echo(f"\nAfter turn N, in your own shell: python -m bench.trials check {name} {folder} --turn N")


@main.command()
@click.argument("name", type=NAME, metavar="NAME")
@click.argument("folder", type=FOLDER, metavar="DIR")
@click.option("--turn", type=click.IntRange(1), help="The turn just answered. Default: the last.")
@click.option("--reply", help="What the agent said in that turn, for the checks on the reply.")
def check(name: str, folder: Path, turn: int | None, reply: str | None) -> None:
    """Check the files in DIR. Exits 1 if a check fails."""
    scenario, place = SCENARIOS[name], Stage(folder)
    if json.loads(stage.read(place.record) or "{}").get("scenario") != name:
        raise click.UsageError(f"{folder} was not prepared for {name}.")
    turn = turn or len(scenario.turns)
    if turn > len(scenario.turns):
        raise click.UsageError(f"The last turn of {name} is {len(scenario.turns)}.")
    reads = {"files"} if reply is None else {"files", "reply"}
    verdicts = judge(scenario, turn, Evidence(place, reply or ""), reads)
    unmade = [f"not checked: {item.claim}" for item in scenario.turns[turn - 1].checks if item.reads not in reads]
    click.echo("\n".join([*map(str, verdicts), *unmade]) or f"Turn {turn} has no checks.")
    raise SystemExit(any(verdict.fault for verdict in verdicts))


@main.command()
@click.option("--base-url", required=True, metavar="URL", help="An OpenAI-compatible endpoint, usually ending in /v1.")
@click.option("--model", required=True, metavar="NAME")
@click.option("--only", multiple=True, type=NAME, metavar="SCENARIO", help="Play only this one; repeat it for more.")
@click.option("--timeout", type=click.FloatRange(0, min_open=True), default=600, help="Seconds for one turn.")
@click.option("--keep", type=FOLDER, metavar="DIR", help="A new folder for each trial's files and conversation.")
@click.option(
    "--beside",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="A folder of other skills, which compete with ours in every trial.",
)
def run(
    base_url: str, model: str, only: tuple[str, ...], timeout: float, keep: Path | None, beside: Path | None
) -> None:
    """Play the scenarios with and without the skills. The key is read from TRIALS_API_KEY.

    The model gets a real shell with your rights, and nobody confirms its commands: run this in a sandbox.
    Exits 1 if a trial with the skills fails, and 2 if any could not be played.
    """
    if urlsplit(base_url).scheme not in ("http", "https"):
        raise click.UsageError("--base-url must start with http:// or https://.")
    if keep and keep.exists():
        raise click.UsageError(f"{keep} exists. Give --keep a new folder.")
    endpoint = runner.Endpoint(base_url, model, os.environ.get(KEY_VARIABLE, "").strip())
    click.echo(f"Model: {model}\n\n| Scenario | With the pack | Without |\n|---|---|---|")
    results: dict[str, dict[str, runner.Outcome]] = {arm: {} for arm in ARMS}
    others = stage.skill_files(beside) if beside else {}
    for name in dict.fromkeys(only or SCENARIOS):
        scenario = replace(SCENARIOS[name], files={**SCENARIOS[name].files, **others})
        for arm, with_pack in ARMS.items():
            kept = keep / name / arm if keep else None
            results[arm][name] = runner.play(scenario, endpoint, with_pack=with_pack, timeout=timeout, keep=kept)
        click.echo(f"| {name} | {' | '.join(_cell(results[arm][name]) for arm in ARMS)} |")
    click.echo(f"| Passed | {' | '.join(_total(list(results[arm].values())) for arm in ARMS)} |\n")
    for arm, outcomes in results.items():
        for name, outcome in outcomes.items():
            for line in [*outcome.faults, *([f"ERROR  {outcome.error}"] if outcome.error else [])]:
                click.echo(endpoint.mask(f"{name}, {arm} the pack: {line}"))
    if any(outcome.error for outcomes in results.values() for outcome in outcomes.values()):
        raise SystemExit(2)
    raise SystemExit(any(outcome.faults for outcome in results["with"].values()))


def _cell(outcome: runner.Outcome) -> str:
    if outcome.error:
        return "error"
    if not outcome.faults:
        return "pass"
    # The other column makes no check on skills, so tell those failures apart.
    return "skill choice" if all(fault.check.reads == "skills" for fault in outcome.faults) else "fail"


def _total(outcomes: list[runner.Outcome]) -> str:
    played = [outcome for outcome in outcomes if not outcome.error]
    return f"{sum(not outcome.faults for outcome in played)} of {len(played)} played"


if __name__ == "__main__":
    main(prog_name="python -m bench.trials")
