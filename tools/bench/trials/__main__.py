"""python -m bench.trials

To follow a skill by hand:

```sh
python -m bench.trials prepare just-compress trial
python -m bench.trials check just-compress trial --turn 2 --reply "What you would answer"
```

`prepare` writes the home and prints the user's turns and how to enter the agent's shell. Act as the agent there,
editing the memory files in place of the `memory` tool, so the guard takes no part. Run `check` from your own shell.
"""

import os
import shlex
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import get_args
from urllib.parse import urlsplit

import click

from . import results, runner, stage
from .catalogue import all_scenarios
from .scenario import Evidence, Install, Scenario, Stage, TrialError, judge

KEY_VARIABLE = "TRIALS_API_KEY"
SCENARIOS = all_scenarios()
NAME = click.Choice(list(SCENARIOS))
FOLDER = click.Path(file_okay=False, resolve_path=True, path_type=Path)
EXISTING_FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)


@click.group()
def main() -> None:
    """Try the pack on scenarios, with a model or by hand."""


@main.command("list")
def list_() -> None:
    """Name the scenarios."""
    for name, scenario in SCENARIOS.items():
        opening = scenario.turns[0].says.splitlines()[0]
        click.echo(f"{name:<25}{scenario.kind:<11}{scenario.install:<9}{opening[:70]}")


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
    (folder / name).touch()
    click.echo(f"The agent's shell: . {shlex.quote(str(place.script))} && cd {shlex.quote(str(place.work))}")
    click.echo(f"Its skills: {place.home / 'skills'}\nIts memory: {place.home / 'memories'}")
    for number, turn in enumerate(scenario.turns, 1):
        click.echo(f"\nUser, turn {number}:\n{turn.says}")


@main.command()
@click.argument("name", type=NAME, metavar="NAME")
@click.argument("folder", type=FOLDER, metavar="DIR")
@click.option("--turn", type=click.IntRange(1), help="The turn just answered. Default: the last.")
@click.option("--reply", default="", help="What the agent said in that turn.")
def check(name: str, folder: Path, turn: int | None, reply: str) -> None:
    """Check the files in DIR. Exits 1 if a check fails."""
    scenario = SCENARIOS[name]
    if not (folder / name).exists():
        raise click.UsageError(f"{folder} was not prepared for {name}.")
    turn = turn or len(scenario.turns)
    if turn > len(scenario.turns):
        raise click.UsageError(f"The last turn of {name} is {len(scenario.turns)}.")
    verdicts = judge(scenario, turn, Evidence(Stage(folder), reply))
    click.echo("\n".join(map(str, verdicts)) or f"Turn {turn} has no checks.")
    if any(verdict.fault for verdict in verdicts):
        raise SystemExit(1)


@main.command()
@click.argument("folder", type=FOLDER, metavar="RESULTS")
@click.option("--base-url", required=True, metavar="URL", help="An OpenAI-compatible endpoint. {trial} becomes a tag.")
@click.option("--model", required=True, metavar="NAME")
@click.option("--arm", "arms", multiple=True, type=click.Choice(results.ARMS), default=results.ARMS)
@click.option("--only", multiple=True, type=NAME, metavar="SCENARIO", help="Play only this one; repeat it for more.")
@click.option("--install", "installs", multiple=True, type=click.Choice(get_args(Install)), default=get_args(Install))
@click.option("--jobs", type=click.IntRange(1), default=1, help="How many trials to play at a time.")
@click.option("--timeout", type=click.FloatRange(0, min_open=True), default=600, help="Seconds for one turn.")
@click.option("--beside", type=EXISTING_FOLDER, metavar="DIR", help="Other skills, to put in every home.")
def run(
    folder: Path,
    base_url: str,
    model: str,
    arms: tuple[str, ...],
    only: tuple[str, ...],
    installs: tuple[str, ...],
    jobs: int,
    timeout: float,
    beside: Path | None,
) -> None:
    """Play the trials that have no result in RESULTS yet. The key is read from TRIALS_API_KEY.

    The model gets a real shell with your rights, and nobody confirms its commands: run this in a sandbox.
    Exits 2 if a trial could not be played; the same command then plays it again.
    """
    if urlsplit(base_url).scheme not in ("http", "https"):
        raise click.UsageError("--base-url must start with http:// or https://.")
    endpoint = runner.Endpoint(base_url, model, os.environ.get(KEY_VARIABLE, "").strip())
    others = stage.skill_files(beside) if beside else {}

    def play(scenario: Scenario, arm: str) -> runner.Outcome:
        staged = replace(scenario, files={**scenario.files, **others})
        kept = folder / arm / scenario.name
        outcome = runner.play(staged, endpoint, with_pack=arm == "with", timeout=timeout, keep=kept)
        results.save(folder, scenario, arm, endpoint, outcome)
        click.echo(endpoint.mask(f"{scenario.name}, {arm} the pack: {outcome.error or 'played'}"))
        return outcome

    chosen = [SCENARIOS[name] for name in dict.fromkeys(only or SCENARIOS) if SCENARIOS[name].install in installs]
    with ThreadPoolExecutor(jobs) as pool:
        trials = [
            pool.submit(play, scenario, arm)
            for scenario in chosen
            for arm in results.arms_of(scenario)
            if arm in arms and not results.is_played(results.load(folder, scenario, arm))
        ]
        outcomes = [trial.result() for trial in trials]
    if any(outcome.error for outcome in outcomes):
        raise SystemExit(2)


@main.command()
@click.argument("folder", type=EXISTING_FOLDER, metavar="RESULTS")
def report(folder: Path) -> None:
    """Print the pass rates, each scenario's result and the checks that failed."""
    click.echo(results.report(folder, SCENARIOS.values()))


if __name__ == "__main__":
    main(prog_name="python -m bench.trials")
