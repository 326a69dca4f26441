"""How long `hmem audit` takes, as two ratios measured in one run: python -m bench.audit_speed."""

import argparse
import compileall
import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import hmem
from hmem.hermes import memory_files

CASES = Path(__file__).parents[2] / "tests" / "data" / "homes"
USUAL = "nearly-full"
BASELINE = [sys.executable, "-c", "import click, ruamel.yaml"]


def entries_of(case: Path, name: str) -> list[str]:
    path = case / "memories" / name
    return memory_files.parse(path.read_text("utf-8-sig")) if path.exists() else []


def build_home(folder: Path, times: int) -> Path:
    """The usual home, filled up to `times` as many entries with those of the other cases."""
    (folder / "memories").mkdir(parents=True)
    for name in memory_files.FILE_NAMES.values():
        usual = entries_of(CASES / USUAL, name)
        pool = list(dict.fromkeys(usual + [e for case in sorted(CASES.iterdir()) for e in entries_of(case, name)]))
        rounds = (f"Site {turn}: {entry}" if turn else entry for turn in itertools.count() for entry in pool)
        text = memory_files.join(itertools.islice(rounds, times * len(usual)))
        (folder / "memories" / name).write_bytes(text.encode())
    return folder


def seconds(command: list[str], user: Path) -> float:
    start = time.perf_counter()
    done = subprocess.run(command, env=os.environ | {"HOME": str(user)}, capture_output=True, check=False)
    elapsed = time.perf_counter() - start
    if done.returncode > 1 or done.stderr:
        sys.exit(done.stderr.decode())
    return elapsed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=15)
    runs = parser.parse_args().runs
    # An installer compiles the package; a checkout may not have been.
    compileall.compile_dir(Path(hmem.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as scratch:
        user = Path(scratch)
        audit = [sys.executable, "-m", "hmem.cli", "audit", "--json", "--home"]
        commands = [BASELINE, *([*audit, str(build_home(user / str(times), times))] for times in (1, 10))]
        # Taking turns spreads any other load evenly over the three.
        samples = [[seconds(command, user) for command in commands] for _ in range(runs)]
    baseline, usual, tenfold = (statistics.median(column) for column in zip(*samples, strict=True))
    print(f"Python with click and ruamel.yaml   {baseline * 1000:5.0f} ms (median of {runs})")
    print(f"audit of a usual home               {usual * 1000:5.0f} ms, {usual / baseline:.2f} times that")
    print(f"audit of ten times the entries      {tenfold * 1000:5.0f} ms, {tenfold / usual:.2f} times that (goal: 10)")


if __name__ == "__main__":
    main()
