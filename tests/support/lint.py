"""Write skills and run skill-lint on them in this process."""

import json
from pathlib import Path

from click.testing import CliRunner

from skill_lint.cli import main

REPO = Path(__file__).parents[2]
HEADER = "---\nname: notes\ndescription: Use when tidying notes.\n---\n"
MARKET, PLUGIN = ".claude-plugin/marketplace.json", ".claude-plugin/plugin.json"


def write(files, root="."):
    for name, content in files.items():
        path = Path(root, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


def skill(body="", files=(), header=HEADER, root="notes"):
    """With the default header, the body begins on line 5."""
    write({"SKILL.md": header + body, **dict(files)}, root)


def run_scanning(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def run(*arguments):
    """Without the scanner, which starts a process, unless `--scan` is given."""
    return run_scanning("--no-scan", *arguments)


def findings(*arguments):
    return json.loads(run(*arguments, "--format", "json").stdout)["findings"]


def faults(*arguments):
    """The rules that gave a warning or an error."""
    return {finding["rule"] for finding in findings(*arguments) if finding["severity"] != "note"}


def with_fields(fields):
    return f"{HEADER[:-4]}{fields}\n---\n"


def pack(*folders, root="."):
    """A sound skill in each folder, called after it or after what follows `=`."""
    for entry in folders:
        folder, _, name = entry.partition("=")
        header = HEADER.replace("name: notes", f"name: {name or Path(root, folder).resolve().name}")
        skill(f"Lives in {folder}.\n", header=header, root=Path(root, folder))


def levels(*arguments):
    return [(finding["rule"], finding["severity"]) for finding in findings(*arguments)]


def market(source, **more):
    return {MARKET: json.dumps({"name": "m", "plugins": [{"name": "p", "source": source, **more}]})}


# The skills, other files, and the skills that the real installer does not offer: test_installer.py asks it.
LAYOUTS = [
    ("a b skills/c skills/x/d skills/x/y/e .claude/skills/f skills/.curated/x/y/g", {}, ""),
    ("packages/x/a deep/er/still/b", {}, ""),
    ("x/a 1/2/3/4/5/b dist/c", {}, "1/2/3/4/5/b dist/c"),
    ("skills/a optional-skills/b", {}, "optional-skills/b"),
    ("a category/b", {}, "category/b"),
    ("skills/a skills/x/y/z/b skills/build/c skills/a/d", {}, "skills/a/d skills/build/c skills/x/y/z/b"),
    (".agents/skills/a plugins/p/skills/b", {}, "plugins/p/skills/b"),
    (". a skills/b", {}, "a skills/b"),
    ("skills/a p/skills/b", market("./p"), ""),
    ("skills/a p/skills/x/b", market("./p"), "p/skills/x/b"),
    ("skills/a p/own/b", market("./p", skills=["./own/b"]), ""),
    ("skills/a p/own/b", market("./p", skills="./own/b"), "p/own/b"),
    ("skills/a own/b", {PLUGIN: '{"skills": ["./own/b"]}'}, ""),
    ("skills/a x/p/skills/b", {MARKET: '{"metadata": {"pluginRoot": "./x"}, "plugins": [{"source": "./p"}]}'}, ""),
    (
        "skills/a x/p/skills/b",
        {MARKET: '{"metadata": {"pluginRoot": "./x"}, "plugins": [{"source": "p"}]}'},
        "x/p/skills/b",
    ),
    ("skills/test skills/tests/a evals", {}, ""),
]

# Frontmatter, and the rule that finds it: test_journey.py asks the real Hermes about the same.
LOADING = [
    ("metadata:\n  checked: 2031-02-11", "hermes-open"),
    ("metadata:\n  at: 2031-02-11T10:00:00Z", "hermes-open"),
    ("metadata:\n  hermes:\n    tags: [frost, 2031-02-11]", "hermes-open"),
    ("metadata:\n  log:\n    - day: 2031-02-11", "hermes-open"),
    ("metadata:\n  2031-02-11: first", "hermes-open"),
    ("version: &day 2031-02-11\nmetadata:\n  checked: *day", "hermes-open"),
    ("compatibility: 2031-02-11", "hermes-open"),
    ("metadata:\n  icon: !!binary aGk=", "hermes-open"),
    ("metadata:\n  hermes: frost", "field-invalid"),
    ("metadata:\n  checked: '2031-02-11'\n  month: 2031-02\n  at: 10:30\n  live: yes", None),
    ("version: 2031-02-11", None),
]
SHELL = "#!/bin/sh\nfor n in 1; do\n  echo 12\ndone\n"
