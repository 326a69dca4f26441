"""The CPU that the guard adds to a save that fits, beside Hermes's own: python -m bench.guard_speed."""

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
from hmem.host import memory_files

SAMPLE = Path(__file__).parents[2] / "tests" / "data" / "homes-terse" / "orphans-homelab" / "memories"


def fill_store(home: Path, notes: int) -> None:
    for number in range(notes):
        path = home / "hmem" / "notes" / f"topic-{number % 50}" / f"note-{number}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"---\ntitle: Note {number}\n---\nCrate {number} stands on shelf {number % 97}.\n")


def milliseconds(save: Callable[[dict[str, str]], Any], text: str) -> float:
    """For an add. The remove that follows keeps the file at its size, and is not counted."""
    start = time.process_time()
    reply = json.loads(save({"action": "add", "target": "memory", "content": text}))
    spent = time.process_time() - start
    assert reply["success"] and "overflow" not in reply["message"], reply  # noqa: PT018
    save({"action": "remove", "target": "memory", "old_text": text})
    return spent * 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", type=int, default=10_000)
    parser.add_argument("--runs", type=int, default=40)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch, "hermes")
        os.environ.update(HOME=scratch, HERMES_HOME=str(home))
        fill_store(home, arguments.notes)
        (home / "memories").mkdir(parents=True)
        (home / "memories" / "USER.md").write_bytes((SAMPLE / "USER.md").read_bytes())
        (home / "config.yaml").write_text("plugins: {enabled: [hmem]}\n")
        from tools.memory_tool import load_on_disk_store, memory_tool

        from hmem.provider.guard import Hooks

        files, hooks = load_on_disk_store(), Hooks(lambda _: Caller("cli"), middleware=True)

        def plain(given: dict[str, str]) -> Any:
            return memory_tool(store=files, **given)

        def guarded(given: dict[str, str]) -> Any:
            return hooks.run_tool("memory", given, plain, "bench")

        entries = memory_files.parse((SAMPLE / "MEMORY.md").read_text("utf-8"))
        for label, kept in (("with room", entries[:8]), ("over 80%", entries[:-1])):
            (home / "memories" / "MEMORY.md").write_text(memory_files.join(kept), "utf-8")
            samples = []
            for run in range(arguments.runs):
                text = f"Hive {run} {label} stands behind the shed."
                samples.append((milliseconds(plain, f"{text} Plain."), milliseconds(guarded, text)))
            alone, both = (statistics.median(column) for column in zip(*samples, strict=True))
            print(
                f"File {label}: {alone:.1f} ms unguarded, {both:.1f} ms guarded, {both - alone:.1f} ms more (goal: 30)"
            )


if __name__ == "__main__":
    main()
