"""Write skills and run skill-lint on them in this process."""

import json
from pathlib import Path

from click.testing import CliRunner

from skill_lint.cli import main

REPO = Path(__file__).parents[2]
HEADER = "---\nname: notes\ndescription: Use when tidying notes.\n---\n"


def write(files, root="."):
    for name, content in files.items():
        path = Path(root, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


def skill(body="", files=(), header=HEADER, root="notes"):
    """With the default header, the body begins on line 5."""
    write({"SKILL.md": header + body, **dict(files)}, root)


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def findings(*arguments):
    return json.loads(run(*arguments, "--format", "json").stdout)["findings"]


def faults(*arguments):
    """The rules that gave a warning or an error."""
    return {finding["rule"] for finding in findings(*arguments) if finding["severity"] != "note"}
