"""Time skill-lint beside agnix and skillcheck, as fresh processes, on generated skills and on real packs.

    python -m bench.lint_speed [--skills 1000] [--runs 7] [--rivals FOLDER] [--pack FOLDER]...

Install the two others with `pip install agnix skillcheck`; FOLDER is where their commands are, if not on PATH.
With --pack, only those packs are timed. Hermes's scanner is not asked.
"""

import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import click

VOCABULARY = (
    "read the notes and group each entry by date before you show a result to user when file is missing ask for "
    "its folder keep original text check every table column report what changed then stop never guess an owner"
)
# The share of skills that link to a heading, and that have a broken link. Both make skill-lint parse the Markdown.
CORPORA = {"typical": (0.1, 0.05), "every link to a heading": (1.0, 1.0)}


def sentence(rng: random.Random) -> str:
    return " ".join(rng.choices(VOCABULARY.split(), k=rng.randint(6, 14))).capitalize() + "."


def sections(rng: random.Random, count: int) -> str:
    parts = []
    for number in range(count):
        parts += [f"## Part {number}", f"{sentence(rng)} Use `--mode {rng.randrange(99)}`. **{sentence(rng)}**"]
        parts.append("\n".join(f"- {sentence(rng)}" for _ in range(rng.randint(3, 6))))
        parts.append(
            rng.choice(
                [
                    f"```python\nrows = load({rng.randrange(999)})\nprint(rows[0])\n```",
                    f"| Case | Action |\n|---|---|\n| {sentence(rng)} | {sentence(rng)} |",
                    f"See [the manual](https://example.com/{rng.randrange(999)}). {sentence(rng)}",
                ]
            )
        )
    return "\n\n".join(parts) + "\n"


def write_skills(folder: Path, count: int, anchored: float, broken: float) -> int:
    """About 150 lines each, with one to three references. Returns how many have a broken link."""
    rng, defects = random.Random(1), 0
    for number in range(count):
        skill = folder / f"skill-{number}"
        (skill / "references").mkdir(parents=True)
        anchor = "#part-1" if rng.random() < anchored else ""
        links = []
        for page in range(rng.randint(1, 3)):
            (skill / f"references/page-{page}.md").write_text(f"# Page\n\n{sections(rng, 5)}", "utf-8")
            links.append(f"Open [page {page}](references/page-{page}.md{anchor}) when needed.")
        if rng.random() < broken:
            links.append("See [the rest](missing.md).")
            defects += 1
        header = f"name: {skill.name}\ndescription: Use when asked. {sentence(rng)}\nlicense: MIT"
        header += f'\nmetadata:\n  version: "1.{number}"'
        body = "\n".join(links) + "\n\n" + sections(rng, rng.randint(6, 16))
        (skill / "SKILL.md").write_text(f"---\n{header}\n---\n\n# Skill {number}\n\n{body}", "utf-8")
    return defects


class Lap(NamedTuple):
    wall: float
    cpu: float


def race(commands: dict[str, str], folder: Path, runs: int) -> tuple[dict[str, float], dict[str, bytes]]:
    """Median seconds and last output."""
    times, outputs = laps(commands, folder, runs)
    return {name: statistics.median(lap.wall for lap in values) for name, values in times.items()}, outputs


def laps(commands: dict[str, str], folder: Path, runs: int) -> tuple[dict[str, list[Lap]], dict[str, bytes]]:
    """Each round's times and the last output. The tools take turns, so a busy spell falls on all of them."""
    times: dict[str, list[Lap]] = {name: [] for name in commands}
    outputs = {}
    bytecode = Path(tempfile.mkdtemp())
    # An untimed first round compiles each Python tool's bytecode, as pip does when it installs.
    env = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(bytecode)}
    for _ in range(runs + 1):
        for name, command in commands.items():
            start, cpu = time.perf_counter(), _childrens_cpu()
            words = [command, "--no-scan"] if name == "skill-lint" else [command]
            done = subprocess.run([*words, "--format", "json", "."], cwd=folder, env=env, capture_output=True)
            times[name].append(Lap(time.perf_counter() - start, _childrens_cpu() - cpu))
            if done.returncode > 1:
                raise click.ClickException(f"{name} exited {done.returncode}: {done.stderr[-200:]!r}")
            outputs[name] = done.stdout
    shutil.rmtree(bytecode)
    return {name: values[1:] for name, values in times.items()}, outputs


def _childrens_cpu() -> float:
    return os.times().children_user + os.times().children_system


def _ratio(ours: list[Lap], theirs: list[Lap], clock: str) -> str:
    """The median of the rounds' ratios, and their range."""
    pairs = [(getattr(one, clock), getattr(other, clock)) for one, other in zip(ours, theirs, strict=True)]
    if min(other for _, other in pairs) < 0.05 and clock == "cpu":  # CPU time counts in hundredths, or not on Windows
        return ""
    ratios = [one / other for one, other in pairs]
    return f"{statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"


def measure(commands: dict[str, str], count: int, shares: tuple[float, float], runs: int) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        defects = write_skills(Path(scratch, "pack", "skills"), count, *shares)
        times, outputs = laps(commands, Path(scratch, "pack"), runs)
    ours = json.loads(outputs["skill-lint"])
    checked = [ours["skills"], *(json.loads(outputs[name])["files_checked"] for name in ("agnix", "skillcheck"))]
    if min(checked) < count or sum(finding["rule"] == "link-broken" for finding in ours["findings"]) != defects:
        raise click.ClickException(f"a tool skipped work: {checked} of {count} skills, {defects} broken links")
    return _cells(times)


def _cells(times: dict[str, list[Lap]]) -> str:
    cells = [f"{statistics.median(lap.wall for lap in values):.3f} s" for values in times.values()]
    columns = (("agnix", "wall"), ("agnix", "cpu"), ("skillcheck", "wall"))
    return " | ".join(cells + [_ratio(times["skill-lint"], times[name], clock) for name, clock in columns])


def write_oversized(folder: Path) -> None:
    """Three skills past the stated limits, one with a link loop, and a sound one."""
    bomb = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
    extras = {
        "large": "#" * 20_000_000,
        "deep": "a: " + "[" * 100_000 + "]" * 100_000,
        "bomb": bomb,
        "circle": "",
        "sound": "",
    }
    for name, extra in extras.items():
        (folder / name).mkdir(parents=True)
        (folder / name / "SKILL.md").write_text(f"---\nname: {name}\ndescription: Test.\n{extra}\n---\n", "utf-8")
    (folder / "circle/references").symlink_to(folder / "circle", target_is_directory=True)


def measure_refusals(command: str, runs: int) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        write_oversized(Path(scratch, "pack"))
        seconds, outputs = race({"skill-lint": command}, Path(scratch, "pack"), runs)
    rules = sorted(finding["rule"] for finding in json.loads(outputs["skill-lint"])["findings"])
    took = f"{seconds['skill-lint']:.3f} s"
    return f"A 20 MB file, deep YAML, an alias bomb and a link loop together: {took} ({', '.join(rules)})"


@click.command(help=__doc__)
@click.option("--skills", default=1000)
@click.option("--runs", default=7)
@click.option("--rivals", type=click.Path(exists=True, file_okay=False, resolve_path=True))
@click.option("--pack", "packs", multiple=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(skills: int, runs: int, rivals: str | None, packs: tuple[Path, ...]) -> None:
    search = os.pathsep.join([str(Path(sys.executable).parent), rivals or os.environ["PATH"]])
    commands = {name: shutil.which(name, path=search) or "" for name in ("skill-lint", "agnix", "skillcheck")}
    if missing := [name for name, command in commands.items() if not command]:
        raise click.ClickException(f"not installed: {', '.join(missing)}")
    click.echo("| Skills | skill-lint | agnix | skillcheck | To agnix | To agnix, CPU time | To skillcheck |")
    click.echo("|---" * 7 + "|")
    for pack in packs:
        times, outputs = laps(commands, pack, runs)
        click.echo(f"| {json.loads(outputs['skill-lint'])['skills']:,}, {pack.name} | {_cells(times)} |")
    for name, shares in () if packs else CORPORA.items():
        for count, repeats in ((skills, runs), (1, runs * 3)):
            click.echo(f"| {count:,}, {name} | {measure(commands, count, shares, repeats)} |")
    if sys.platform != "win32":
        click.echo(f"\n{measure_refusals(commands['skill-lint'], runs)}")
        click.echo(f"{os.cpu_count()} cores, load average {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
