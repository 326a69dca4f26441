"""The GitHub Action: its form by actionlint, and its last step run as a runner would."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest
import yaml

from support import lint
from support.hermes import run
from support.lint import REPO, skill, write

FOLDER = ".github/actions/skill-lint"
ACTION = yaml.safe_load((REPO / FOLDER / "action.yml").read_bytes())
pytestmark = [pytest.mark.host, pytest.mark.skipif(os.name == "nt", reason="the Action is for Linux and macOS")]


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_actionlint_accepts_the_action_and_the_manuals_workflow():
    (workflow,) = re.findall(r"```yaml\n(on:.*?)```", (REPO / "INSTALL.md").read_text("utf-8"), re.DOTALL)
    local = workflow.replace(f"OWNER/REPOSITORY/{FOLDER}@COMMIT", f"./{FOLDER}")
    # actionlint reads no steps of an action, so they are given to it as a workflow.
    inputs = {name: each | {"type": "string"} for name, each in ACTION["inputs"].items()}
    job = {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}
    steps = yaml.safe_dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"steps": job}})
    shutil.copytree(REPO / FOLDER, FOLDER)
    write({".git/HEAD": "", ".github/workflows/manual.yml": local, ".github/workflows/steps.yml": steps})
    run("actionlint", check=True)
    write({".github/workflows/manual.yml": local.replace("baseline:", "basline:")})
    assert 'input "basline" is not defined' in run("actionlint").output


def check(**given):
    inputs = {name: each["default"] for name, each in ACTION["inputs"].items()} | given
    step = ACTION["runs"]["steps"][-1]
    env = {name: inputs[re.search(r"inputs\.(\w+)", value)[1]] for name, value in step["env"].items()}
    return run("bash", "-eo", "pipefail", "-c", step["run"], env=os.environ | env | {"RUNNER_TEMP": str(Path.cwd())})


def test_the_action_fails_on_new_findings_only():
    Path("skill-lint").symlink_to(sys.prefix)
    skill("[a](gone.md)", root="my pack/notes")
    assert check(path="my pack").code == 1
    lint.run("my pack", "--write-baseline", "known faults.json")
    assert check(path="my pack", baseline="known faults.json").code == 0
    skill("[a](gone.md)\n\nRun sudo ls.", root="my pack/notes")
    blocked = check(path="my pack", baseline="known faults.json")
    assert (blocked.code, re.findall("title=(.*?)::", blocked.stdout)) == (1, ["hermes-scan"])
    assert check(path="my pack", hermes="", args="").code == 0
