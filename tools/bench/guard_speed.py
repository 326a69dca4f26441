"""The CPU that the guard adds to a save, beside Hermes's own: python -m bench.guard_speed."""

import argparse
import json
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from hmem.conversation.identity import Caller
from hmem.hermes import memory_files

SAMPLE = Path(__file__).parents[2] / "tests" / "data" / "homes-terse" / "orphans-homelab" / "memories"
Call = dict[str, Any]


class Agent:
    """The guard finds Hermes's store on the agent that calls it."""

    def __init__(self) -> None:
        from tools.memory_tool import load_on_disk_store

        from hmem.plugin.guard import Hooks

        self._memory_store, self.hooks = load_on_disk_store(), Hooks(lambda _: Caller("cli"))

    def plain(self, call: Call) -> Any:
        from tools.memory_tool import memory_tool

        return memory_tool(store=self._memory_store, **call)

    def guarded(self, call: Call) -> Any:
        return self.hooks.run_tool("memory", call, self.plain, "bench")


def milliseconds(save: Callable[[Call], Any], call: Call) -> float:
    start = time.process_time()
    reply = json.loads(save({"target": "memory"} | call))
    spent = time.process_time() - start
    if not reply["success"]:
        raise RuntimeError(reply["error"])
    return spent * 1000


def detail(number: int) -> Call:
    text = f"Supplier {number} takes deliveries at door {number % 97}, wants its pallets back, and is paid monthly."
    return {"action": "add", "content": text}


def measure(moved: int, runs: int, topics: int) -> tuple[float, float]:
    """The mean cost of a save, unguarded and guarded. The saves that move entries are among them."""
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch, "hermes")
        os.environ.update(HOME=scratch, HERMES_HOME=str(home))
        (home / "memories").mkdir(parents=True)
        (home / "config.yaml").write_text("plugins: {enabled: [hmem]}\n")
        for name in memory_files.FILE_NAMES.values():
            (home / "memories" / name).write_bytes((SAMPLE / name).read_bytes())
        agent, file, number = Agent(), home / "memories" / "MEMORY.md", 0
        plain: list[float] = []
        guarded: list[float] = []
        while len(guarded) < runs:
            judgement = {"verdict": "move", "topic": f"Trade {number % topics}", "cues": ["delivery", "invoice"]}
            spent = milliseconds(agent.guarded, detail(number) | judgement)
            number += 1
            if number - file.read_text("utf-8").count("Supplier") >= moved:
                guarded.append(spent)
                before = file.read_bytes()
                plain.append(milliseconds(agent.plain, detail(number)))
                file.write_bytes(before)
        return statistics.mean(plain), statistics.mean(guarded)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--moved", type=int, nargs="+", default=[0, 300, 3000], help="entries in notes at the start")
    parser.add_argument("--runs", type=int, default=40)
    parser.add_argument("--topics", type=int, default=10)
    arguments = parser.parse_args()
    costs = []
    for moved in arguments.moved:
        alone, both = measure(moved, arguments.runs, arguments.topics)
        costs.append(both)
        print(f"{moved:>5,} moved: {alone:.1f} ms alone, {both:.1f} guarded, {both - alone:.1f} more (goal: 30)")
    if len(costs) > 1:
        print(f"The last costs {costs[-1] / costs[-2]:.1f} times the one before (goal: 3).")


if __name__ == "__main__":
    main()
