"""What a turn costs late in a long conversation, and what a large import costs: python -m bench.capture_speed"""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click

from hmem.plugin.provider import HmemProvider

SAMPLE = 40
"""The turns whose median stands for turn 100, and for the last."""
_RANDOM = random.Random(1)
WORDS = ["".join(_RANDOM.choice("bdfgklmnprstv") + _RANDOM.choice("aeiou") for _ in "abc") for _ in range(5000)]


def sentences(count: int) -> str:
    return " ".join(f"The {' '.join(_RANDOM.choices(WORDS, k=9))}." for _ in range(count))


def turn_costs(home: Path, turns: int) -> list[float]:
    """Processor seconds in our hooks. Hermes's database is written as Hermes writes it, and is never compressed."""
    from hermes_state import SessionDB

    log, provider, messages, costs = SessionDB(home / "state.db"), HmemProvider(), [], []
    log.create_session("long", "cli")
    provider.initialize("long", hermes_home=str(home), platform="cli")
    for number in range(turns):
        message, reply, start = sentences(2), sentences(6), time.process_time()
        provider.on_turn_start(number, message)
        sent = f"{message}\n\n{provider.prefetch(message)}"
        before = time.process_time() - start
        messages += [{"role": "user", "content": message, "api_content": sent}, {"role": "assistant", "content": reply}]
        for one in messages[-2:]:
            log.append_message("long", **one)
        start = time.process_time()
        provider.sync_turn(message, reply, session_id="long", messages=messages)
        costs.append(before + time.process_time() - start)
    return costs


def write_export(file: Path, megabytes: int) -> None:
    """As in real use, most of it is what tools gave back."""
    with file.open("w", encoding="utf-8") as lines:
        while (number := lines.tell()) < megabytes * 1_000_000:
            roles = [("user", 2), ("tool", 80), ("assistant", 6)] * 10
            messages = [{"role": role, "content": sentences(count)} for role, count in roles]
            session = {"id": f"s{number}", "source": "cli", "started_at": 1.7e9 + number / 100, "messages": messages}
            print(json.dumps(session), file=lines)


def import_costs(home: Path, export: Path) -> None:
    def hmem(*arguments: str) -> list[str]:
        return [sys.executable, "-m", "hmem.cli", *arguments, "--json", "--home", str(home)]

    def save() -> float:
        start = time.monotonic()
        subprocess.run(hmem("remember", sentences(1)), check=True, capture_output=True)
        return time.monotonic() - start

    alone, start, beside = statistics.median(save() for _ in range(5)), time.monotonic(), []
    with subprocess.Popen(hmem("import", "sessions", str(export)), stdout=subprocess.DEVNULL) as importing:
        while importing.poll() is None:
            beside.append(save())
            time.sleep(2)
    notes, history = (sum(f.stat().st_size for f in (home / "hmem" / n).rglob("*.*")) for n in ("notes", "history"))
    click.echo(f"import: exit {importing.returncode}, {time.monotonic() - start:.0f} s")
    if sys.platform == "linux":
        import resource

        click.echo(f"memory: at most {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024:.0f} MB")
    click.echo(f"a save: {alone:.2f} s alone, at most {max(beside):.2f} s meanwhile ({max(beside) / alone:.1f} times)")
    click.echo(f"history: {history / notes:.1%} of the size of the notes")


@click.command()
@click.option("--turns", default=1000, help="Of the conversation; 0 leaves it out.")
@click.option("--megabytes", default=250, help="Of the export; 0 leaves it out.")
def main(turns: int, megabytes: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ.update(HOME=name, HERMES_HOME=str(folder / "talk"), HMEM_SEMANTIC_MODEL="none")
        os.chdir(folder)
        for home in ("talk", "import"):
            (folder / home / "memories").mkdir(parents=True)
        if megabytes:
            write_export(folder / "export.jsonl", megabytes)
            import_costs(folder / "import", folder / "export.jsonl")
        if turns:
            costs = turn_costs(folder / "talk", turns)
            early, late = (statistics.median(costs[end - SAMPLE : end]) * 1000 for end in (100 + SAMPLE // 2, turns))
            click.echo(f"turn 100: {early:.1f} ms; turn {turns:,}: {late:.1f} ms; {late / early:.2f} times")


if __name__ == "__main__":
    main()
