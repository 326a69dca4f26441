"""Take a pack through a real Hermes, from the download to the slash command, and compare with skill-lint.

    python -m bench.lint_agreement HERMES_PYTHON PACK...

Hermes runs in a scratch home, and its GitHub source reads the pack from disk in place of the network.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import click

from skill_lint.api import prepare

STEPS = ("download", "scan", "open", "command")
_DOWNLOAD_RULES = ("hermes-fetch", "file-name", "file-symlink", "file-encoding")
_JOURNEY = """
import json, os, pathlib, shutil, sys, hermes_cli
from agent.skill_commands import scan_skill_commands
from agent.skill_utils import parse_frontmatter
from tools import skills_tool
from tools.skills_guard import scan_skill, should_allow_install
first = hermes_cli.__version__ == "0.19.0"
if first:
    from tools.skills_hub import GitHubSource, install_from_quarantine, quarantine_bundle
else:
    from tools.skills_hub_github import GitHubSource
    from tools.skills_hub_install import install_from_quarantine, quarantine_bundle

class Disk(GitHubSource):
    def __init__(self, root):
        super().__init__(None)
        self.root = root

    def _get_repo_tree(self, repo):
        return "main", [
            {
                "path": path.relative_to(self.root.parent).as_posix(),
                "type": "tree" if path.is_dir() and not path.is_symlink() else "blob",
                "mode": "120000" if path.is_symlink() else "100755" if os.access(path, os.X_OK) else "100644",
            }
            for path in self.root.rglob("*")
        ]

    def _fetch_file_bytes(self, repo, path, ref=None):
        file = self.root.parent / path
        return file.read_bytes() if file.is_file() else None

    def _fetch_file_content(self, repo, path, ref=None):
        try:
            return self._fetch_file_bytes(repo, path).decode()
        except (AttributeError, UnicodeDecodeError):
            return None

def text(root):
    return (root / "SKILL.md").read_text("utf-8-sig")

def load(names):
    skills_tool._SKILLS_CACHE.clear()
    listed = {skill["name"] for skill in json.loads(skills_tool.skills_list()).get("skills", [])}
    commands = {command["name"] for command in scan_skill_commands().values()}
    for root, name in names.items():
        seen = json.loads(skills_tool.skill_view(name, preprocess=False)) if name in listed else {}
        if seen.get("content", "").lstrip("\\ufeff").split() != text(root).split():
            failed["open"].add(name)
        elif name not in commands:
            failed["command"].add(name)

roots, names, installed = list(map(pathlib.Path, json.load(sys.stdin))), {}, {}
failed = {"download": set(), "scan": set(), "open": set(), "command": set()}
for root in roots:
    if (root / "SKILL.md").exists() and b"\\0" not in (root / "SKILL.md").read_bytes():
        names[root] = str(parse_frontmatter(text(root))[0].get("name", root.name))
    if not (bundle := Disk(root).fetch(f"owner/pack/{root.name}")):
        failed["download"].add(str(root))
        continue
    result = scan_skill(held := quarantine_bundle(bundle), "community")
    if not should_allow_install(result)[0]:
        failed["scan"].add(str(root))
    # A blocked skill is installed too, so that the later steps are compared for it.
    install_from_quarantine(held, bundle.name, "", bundle, result)
    installed[root] = names[root]
load(installed)
# Other installers copy the whole folder.
skills = pathlib.Path(os.environ["HERMES_HOME"], "skills")
skills.rename(skills.with_name("installed"))
for root in names:
    shutil.copytree(root, skills / root.name, dirs_exist_ok=True, copy_function=shutil.copyfile)
load(names)
by_root = {str(root): name for root, name in names.items()}
print(json.dumps([first, by_root, {step: sorted(found) for step, found in failed.items()}]))
"""


class Outcome(NamedTuple):
    """For each step, the skills that fail it: by folder up to the scan, and by name after it."""

    skills: int
    hermes: dict[str, set[str]]
    linter: dict[str, set[str]]


def compare(python: Path, pack: Path, home: Path) -> Outcome:
    """What Hermes's installer wrote is left in the folder `installed` of `home`."""
    roots = prepare([pack]).skills
    (home / "skills").mkdir(parents=True)
    env = os.environ | {"HOME": str(home), "HERMES_HOME": str(home), "PATH": str(python.parent)}
    env |= {"HERMES_DISABLE_LAZY_INSTALLS": "1", "AWS_EC2_METADATA_DISABLED": "true"}
    first, names, failed = _ask([str(python), "-P", "-c", _JOURNEY], env, json.dumps(roots))
    linter = [str(Path(sys.executable).with_name("skill-lint")), str(pack), "--scan", "--format", "json"]
    findings = _ask([*linter, "--target", "hermes-0.19" if first else "hermes-later"], env)["findings"]
    said: dict[str, set[str]] = {step: set() for step in STEPS}
    for finding in findings:
        path = Path(home, finding["path"])
        root = max((root for root in roots if path.is_relative_to(root)), key=len, default=None)
        if root and (step := _step(finding)):
            said[step].add(root if step in ("download", "scan") else names.get(root, root))
    seen = {step: set(failed[step]) for step in STEPS}
    # Hermes never reaches the step after one that failed.
    for failures in (said, seen):
        failures["scan"] -= failures["download"]
        failures["command"] -= failures["open"]
    return Outcome(len(roots), seen, said)


def _step(finding: dict[str, Any]) -> str | None:
    rule, error = finding["rule"], finding["severity"] == "error"
    if rule in ("hermes-scan", "hermes-command"):
        return str(rule).removeprefix("hermes-")
    if error and rule in _DOWNLOAD_RULES:
        return "download"
    # A condition hides a skill from the prompt alone, and only for some sets of tools.
    return "open" if (error and rule != "hermes-condition") or rule == "pack-duplicate" else None


def _ask(command: list[str], env: dict[str, str], question: str = "") -> Any:
    done = subprocess.run(command, env=env, cwd=env["HOME"], input=question, capture_output=True, encoding="utf-8")
    if not done.stdout:
        raise click.ClickException(f"{command[0]} failed: {done.stderr[-2000:]}")
    return json.loads(done.stdout.splitlines()[-1])


@click.command(help=__doc__)
@click.argument("python", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("packs", nargs=-1, type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path))
def main(python: Path, packs: tuple[Path, ...]) -> None:
    for pack in packs:
        with tempfile.TemporaryDirectory() as home:
            skills, hermes, linter = compare(python.absolute(), pack, Path(home))
        click.echo(f"{pack.name}: {skills} skills")
        for step in STEPS:
            missed, false = sorted(hermes[step] - linter[step]), sorted(linter[step] - hermes[step])
            click.echo(f"  {step}: {len(hermes[step])} fail; missed {missed}; false alarms {false}")


if __name__ == "__main__":
    main()
