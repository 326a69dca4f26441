"""Runs one job of hmem's keep-alive loop. `hmem loop install` writes this script; changes to it are lost.

Hermes wakes the model when a gate script fails, so this one exits 0 whatever happens.
"""

import contextlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

# Nothing of hmem is imported: this runs in Hermes's environment.
NOT_INHERITED = ("PYTHONPATH", "PYTHONHOME", "VIRTUAL_ENV", "HERMES_SESSION_", "HMEM_AUDIENCE")


def main(command: list[str], home: str, job: str, fault_file: str, timeout: float, gate: bool) -> None:
    # The home may have been copied, or be mounted elsewhere, since this script was written into it.
    around = Path(__file__).parents[1]
    if (around / "hmem" / "FORMAT").exists():
        home, fault_file = str(around), str(around / "hmem" / f"loop-{job}.fault")
    fault = Path(fault_file)
    try:
        text = run(command, home, job, timeout)
        with contextlib.suppress(OSError):
            fault.unlink()
    except Exception as error:
        text = f"The keep-alive {job} failed: {error} If this goes on, run `hmem loop install`."
        with contextlib.suppress(OSError, ValueError):
            repeated = fault.exists() and fault.read_text("utf-8") == text
            fault.write_text(text, "utf-8")
            text = "" if repeated and job != "smoke-test" else text
        text = "" if gate else text
    if gate:
        text += '\n{"wakeAgent": true}' if text else '{"wakeAgent": false}'
    sys.stdout.buffer.write(text.encode("utf-8", "replace"))


def run(command: list[str], home: str, job: str, timeout: float) -> str:
    variables = {name: value for name, value in os.environ.items() if not name.startswith(NOT_INHERITED)}
    # A gateway that runs as a service may not have the `hermes` command on its PATH.
    variables["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), variables.get("PATH", "")])
    if not Path(command[0]).exists():
        installed = shutil.which("hmem")
        command = [installed] if installed else [Path(command[0]).name, *command[1:]]
    done = subprocess.run(
        [*command, "loop", "run", job, "--home", home],
        env=variables,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=timeout,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    if done.returncode:
        raise RuntimeError((done.stderr.strip().splitlines() or [f"exit code {done.returncode}."])[-1])
    return done.stdout.strip()
