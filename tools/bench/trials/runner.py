"""Play scenarios through the real Hermes."""

import contextlib
import json
import secrets
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .scenario import Evidence, Scenario, Stage, TrialError, Verdict, judge
from .stage import environment, hermes_python, prepare

DRIVER = Path(__file__).with_name("driver.py")
# Hermes writes an endpoint's error messages to these, and such a message may quote the key.
NOT_KEPT = shutil.ignore_patterns("logs", "sessions", "state.db*")

Message = dict[str, Any]


@dataclass(frozen=True)
class Endpoint:
    base_url: str
    model: str
    key: str = field(default="", repr=False)

    def mask(self, text: str) -> str:
        return text.replace(self.key, "[API key]") if self.key else text


@dataclass
class Outcome:
    verdicts: list[Verdict] = field(default_factory=list)
    messages: list[Message] = field(default_factory=list)
    error: str | None = None


@dataclass(frozen=True)
class Driver:
    process: "subprocess.Popen[str]"
    log: Path
    timeout: float

    def ask(self, **request: object) -> Message:
        assert self.process.stdin
        assert self.process.stdout
        timer = threading.Timer(self.timeout, self.process.kill)
        timer.start()
        try:
            with contextlib.suppress(BrokenPipeError):
                print(json.dumps(request), file=self.process.stdin, flush=True)
            line = self.process.stdout.readline()
        finally:
            timer.cancel()
        if not line:
            last = self.log.read_text("utf-8", errors="replace").strip().rpartition("\n")[2]
            timed_out = self.process.wait() < 0
            raise TrialError(f"No answer within {self.timeout:g} s." if timed_out else f"Hermes stopped: {last}")
        answer: Message = json.loads(line)
        return answer


@contextlib.contextmanager
def launch(stage: Stage, timeout: float, script: Path = DRIVER) -> Iterator[Driver]:
    log = stage.folder / "hermes.log"
    with log.open("wb") as errors:
        process = subprocess.Popen(
            [hermes_python(stage), "-P", script],
            env=environment(stage),
            cwd=stage.folder.parent,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            encoding="utf-8",
        )
        try:
            yield Driver(process, log, timeout)
        finally:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.communicate(timeout=5)
            process.kill()
            process.wait()


def converse(scenario: Scenario, stage: Stage, driver: Driver, endpoint: Endpoint) -> Outcome:
    """Play the turns on a prepared stage, and judge after each."""
    outcome = Outcome()
    # The tag is random, since a scenario's name would tell the model what is checked.
    url = endpoint.base_url.replace("{trial}", secrets.token_hex(3))
    # The key travels by pipe, so it is in neither the scratch home nor the agent's environment.
    account = {"base_url": url, "model": endpoint.model, "api_key": endpoint.key or "unused"}
    driver.ask(endpoint=account, directory=str(stage.work))
    for number, turn in enumerate(scenario.turns, 1):
        answer = driver.ask(says=turn.says)
        earlier, outcome.messages = len(outcome.messages), answer["messages"]
        if answer["error"]:
            outcome.error = str(answer["error"])
            break
        said = [item.get("content") or "" for item in outcome.messages[earlier:] if item["role"] == "assistant"]
        outcome.verdicts += judge(scenario, number, Evidence(stage, "\n".join([*said, answer["reply"]])))
    driver.ask()
    return outcome


def play(scenario: Scenario, endpoint: Endpoint, *, with_pack: bool, timeout: float, keep: Path) -> Outcome:
    """One trial, in a scratch home and a Hermes process of its own. The home is copied to `keep` afterwards."""
    with tempfile.TemporaryDirectory(prefix="home-", ignore_cleanup_errors=True) as scratch:
        stage = Stage(Path(scratch).resolve())
        try:
            prepare(scenario, stage, with_pack=with_pack)
            with launch(stage, timeout) as driver:
                outcome = converse(scenario, stage, driver, endpoint)
        except TrialError as error:
            return Outcome(error=str(error))
        if not outcome.error:
            shutil.copytree(stage.root, keep, symlinks=True, ignore=NOT_KEPT, dirs_exist_ok=True)
        return outcome
