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
WATCHED = ("hermes/memories", "hermes/hmem/notes", "hermes/memory-notes", "hermes/skills")


def hermes_python(stage: Stage) -> Path:
    if (python := program.interpreter(Home(stage.home))) is None:
        raise TrialError("Hermes was not found. Put the `hermes` command on PATH.")
    return python


def pack_skills() -> list[Path]:
    return sorted(path.parent for path in pack.SKILLS.glob("*/SKILL.md"))


def skill_files(folder: Path) -> dict[str, str]:
    """A folder of skills, as a scenario's files. Their scripts are left out."""
    return {f"hermes/skills/{path.relative_to(folder).as_posix()}": read(path) for path in folder.rglob("*.md")}


def own_variables(stage: Stage) -> dict[str, str]:
    others = [folder for folder in os.get_exec_path() if not shutil.which("hmem", path=folder)]
    path = os.pathsep.join([str(stage.root / "bin"), *others])
    return OFFLINE | {"HOME": str(stage.root), "HERMES_HOME": str(stage.home), "PATH": path}


def environment(stage: Stage) -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name.upper() in INHERITED} | own_variables(stage)


def knowledge(stage: Stage) -> dict[str, str]:
    """The Markdown that a later conversation could reach, by path. History and the pack's own skills do not count."""
    ours = [stage.home / "skills" / skill.name for skill in pack_skills()]
    return {
        path.relative_to(stage.root).as_posix(): read(path)
        for folder in WATCHED
        for path in sorted((stage.root / folder).rglob("*.md"))
        if not any(path.is_relative_to(skill) for skill in ours)
    }


def read(path: Path) -> str:
    return path.read_text("utf-8-sig", errors="replace") if path.is_file() else ""


def prepare(scenario: Scenario, stage: Stage, *, with_pack: bool = True) -> None:
    if stage.root.exists() and (stage.root.is_file() or any(stage.root.iterdir())):
        raise TrialError(f"{stage.root} is in use. Name a new or empty folder.")
    hermes, hmem = hermes_python(stage).with_name("hermes"), Path(sys.executable).with_name("hmem")
    for folder in (stage.work, stage.root / "bin"):
        folder.mkdir(parents=True)
    for command in (hermes, hmem) if scenario.hmem else (hermes,):
        (stage.root / "bin" / command.name).symlink_to(command)
    for name, text in _files(scenario, stage).items():
        (stage.root / name).parent.mkdir(parents=True, exist_ok=True)
        (stage.root / name).write_bytes(text.encode())
    for arguments in scenario.setup:
        done = subprocess.run(
            [hmem, *arguments], env=environment(stage), cwd=stage.work, input=b"", capture_output=True
        )
        if done.returncode:
            raise TrialError(f"`hmem {shlex.join(arguments)}` failed: {done.stderr.decode(errors='replace').strip()}")
    for skill in pack_skills():
        installed = stage.home / "skills" / skill.name
        if with_pack:
            shutil.copytree(skill, installed, dirs_exist_ok=True)
        elif installed.exists():  # Installing the provider brings the skills along.
            shutil.rmtree(installed)
    stage.record.write_text(json.dumps({"scenario": scenario.name, "files": knowledge(stage)}), "utf-8")


def _files(scenario: Scenario, stage: Stage) -> dict[str, str]:
    config: dict[str, object] = {
        "model_catalog": {"enabled": False},
        # Both would download programs into every scratch home.
        "security": {"tirith_enabled": False, "allow_lazy_installs": False},
        # A background review would write while the checks read.
        "skills": {"creation_nudge_interval": 0},
        # The agent's terminal is a login shell, which resets PATH.
        "terminal": {"shell_init_files": [str(stage.script)]},
    }
    if scenario.limit:
        config["memory"] = {"memory_char_limit": scenario.limit}
    exports = (f"export {name}={shlex.quote(value)}\n" for name, value in own_variables(stage).items())
    return {
        stage.script.name: "".join(exports),
        "hermes/config.yaml": yaml.safe_dump(config),
        "hermes/memories/MEMORY.md": memory_files.join(scenario.memory),
        "hermes/memories/USER.md": memory_files.join(scenario.user),
        **{name: text.replace("{work}", str(stage.work)) for name, text in scenario.files.items()},
    }
