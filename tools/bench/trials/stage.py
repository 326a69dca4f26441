"""Write a scenario's starting home, and the environment that goes with it."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import yaml

from hmem.base import pack
from hmem.hermes import memory_files, program
from hmem.hermes.home import Home

from .scenario import Scenario, Stage, TrialError

# Nothing else is inherited: Hermes and the agent's shell would pick up the user's own accounts.
INHERITED = ("LANG", "LC_ALL", "TZ", "TMPDIR", "SSL_CERT_FILE", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")
OFFLINE = {"HERMES_DISABLE_LAZY_INSTALLS": "1", "AWS_EC2_METADATA_DISABLED": "true"}
HMEM = Path(sys.executable).with_name("hmem")
RECORD_CONVERSATIONS = """
import json, sys
from hermes_state import SessionDB

record = SessionDB()
for number, (message, reply) in enumerate(json.loads(sys.argv[1])):
    session = record.create_session(f"earlier-{number}", "cli")
    record.append_message(session, "user", message)
    record.append_message(session, "assistant", reply)
    record.end_session(session, "cli_close")
"""


def hermes_python(stage: Stage) -> Path:
    if (python := program.interpreter(Home(stage.home))) is None:
        raise TrialError("Hermes was not found. Put the `hermes` command on PATH.")
    return python


def pack_skills() -> list[Path]:
    return sorted(path.parent for path in pack.SKILLS.glob("*/SKILL.md"))


def skill_files(folder: Path) -> dict[str, str]:
    """A folder of skills, as a scenario's files. Their scripts are left out."""
    return {f".hermes/skills/{path.relative_to(folder)}": path.read_text("utf-8") for path in folder.rglob("*.md")}


def own_variables(stage: Stage) -> dict[str, str]:
    others = [folder for folder in os.get_exec_path() if not shutil.which("hmem", path=folder)]
    path = os.pathsep.join([str(stage.bin), *others])
    return OFFLINE | {"HOME": str(stage.root), "HERMES_HOME": str(stage.home), "PATH": path}


def environment(stage: Stage) -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name.upper() in INHERITED} | own_variables(stage)


def prepare(scenario: Scenario, stage: Stage, *, with_pack: bool = True) -> None:
    """Both arms begin with the same files and past conversations. One then gets the pack, as a user would add it."""
    if stage.folder.exists() and any(stage.folder.iterdir()):
        raise TrialError(f"{stage.folder} is in use. Name a new or empty folder.")
    for folder in (stage.work, stage.bin):
        folder.mkdir(parents=True)
    (stage.bin / "hermes").symlink_to(hermes_python(stage).with_name("hermes"))
    exports = (f"export {name}={shlex.quote(value)}\n" for name, value in own_variables(stage).items())
    stage.script.write_text("".join(exports), "utf-8")
    for name, text in _files(scenario, stage).items():
        (stage.root / name).parent.mkdir(parents=True, exist_ok=True)
        (stage.root / name).write_text(text.replace("{root}", str(stage.root)), "utf-8")
    if scenario.earlier:
        _run(stage, hermes_python(stage), "-c", RECORD_CONVERSATIONS, json.dumps(scenario.earlier))
    if with_pack:
        _install(scenario, stage)


def _install(scenario: Scenario, stage: Stage) -> None:
    if scenario.install == "plugin":
        _run(stage, HMEM, "install", "--provider")
        if scenario.earlier:
            _run(stage, HMEM, "import", "sessions")
    else:
        for skill in pack_skills():
            shutil.copytree(skill, stage.home / "skills" / skill.name)
    if scenario.install != "skills":
        (stage.bin / "hmem").symlink_to(HMEM)
    for arguments in scenario.setup:
        _run(stage, HMEM, *arguments)


def _run(stage: Stage, command: Path, *arguments: str) -> None:
    done = subprocess.run([command, *arguments], env=environment(stage), cwd=stage.work, input=b"", capture_output=True)
    if done.returncode:
        raise TrialError(f"`{command.name} {arguments[0]}` failed: {done.stderr.decode(errors='replace').strip()}")


def _files(scenario: Scenario, stage: Stage) -> dict[str, str]:
    config = {
        "model_catalog": {"enabled": False},
        "updates": {"check": False},
        # Both would download programs into every scratch home.
        "security": {"tirith_enabled": False, "allow_lazy_installs": False},
        # A background review would write while the checks read.
        "skills": {"creation_nudge_interval": 0},
        # The agent's terminal is a login shell, which resets PATH.
        "terminal": {"shell_init_files": [str(stage.script)]},
    }
    return {
        ".hermes/config.yaml": yaml.safe_dump(config),
        ".hermes/memories/MEMORY.md": memory_files.join(scenario.memory),
        ".hermes/memories/USER.md": memory_files.join(scenario.user),
        **scenario.files,
    }
