"""Finding skills, settings, suppression and output."""

import json
import re
import shlex
from pathlib import Path

import pytest
import yaml

from skill_lint.findings import RULES
from support.lint import HEADER, REPO, faults, findings, run, skill, with_fields, write

BROKEN = "[a](no.md)"
UNSCANNED = "Hermes's security scanner was not asked, and can still block an install: you gave --no-scan.\n"


def test_a_skill_a_folder_or_any_of_its_files_checks_it_once(monkeypatch):
    skill(BROKEN + " `references/a.md`", {"references/a.md": ""}, root="repo/.claude/skills/notes")
    write({"repo/README.md": BROKEN, "repo/docs/skill.md": "# On skills", "repo/node_modules/x/SKILL.md": ""})
    Path("repo/alias").symlink_to(".claude/skills/notes")
    root = "repo/.claude/skills/notes"
    for paths in (
        ["repo"],
        [root],
        [f"{root}/references"],
        [f"{root}/SKILL.md", f"{root}/references/a.md", "repo/README.md"],
    ):
        assert [f["path"] for f in findings(*paths)] == [f"{root}/SKILL.md"]
    monkeypatch.chdir(root)
    assert [(f["path"], f["rule"]) for f in findings()] == [("SKILL.md", "link-broken")]


def test_a_skill_within_a_skill_is_its_own_unless_it_is_a_support_file():
    skill("`examples/x/SKILL.md`", {"examples/x/SKILL.md": "sample"})
    skill(BROKEN, root="notes/more/notes")
    assert [f["path"] for f in findings("--ignore", "pack")] == ["notes/more/notes/SKILL.md"]


@pytest.mark.parametrize("paths", [["empty"], ["empty/README.md"], ["notes", "empty"], ["empty", "--select", "link"]])
def test_finding_no_skill_is_an_error(paths):
    skill()
    write({"empty/README.md": ""})
    assert faults(*paths) == {"skill-missing"}
    assert run(*paths).exit_code == 1


def test_exit_codes():
    skill("[a](#nowhere)")
    assert [run(*a).exit_code for a in ([], ["--strict"], ["absent"], ["--ignore", "nonsense"])] == [0, 1, 2, 2]


@pytest.mark.parametrize(
    ("case", "arguments", "expected"),
    [
        ("lint/bad-name-not-folder", "", ["warning"]),
        ("lint/bad-name-not-folder", "--target spec", ["error"]),
        ("lint/bad-name-not-folder", "--profile spec", ["error"]),
        ("lint/bad-duplicate-key", "", ["error"]),
        ("lint/bad-duplicate-key", "--target hermes", ["warning"]),
        ("lint/bad-backtick-missing", "--target hermes", ["warning", "error"]),
        ("lint/bad-backtick-missing", "--target claude,hermes-0.19", ["warning", "error"]),
        ("lint/bad-backtick-missing", "--target hermes-later", ["warning"]),
        ("lint/bad-link-escapes", "--target copilot", ["warning"]),
        ("lint-packs/bad-platforms-word", "--target hermes-later", ["error"]),
        ("lint-packs/bad-description-tag-element", "", ["warning"]),
        ("lint-packs/bad-description-tag-element", "--target claude", ["error"]),
        ("lint-packs/bad-description-tag-element", "--target claude-code", []),
        ("lint-packs/bad-hint-list-one", "--target hermes --target skills-cli", []),
    ],
)
def test_an_error_means_that_a_target_refuses_the_skill(case, arguments, expected):
    assert [f["severity"] for f in findings(REPO / "tests/data" / case, *arguments.split())] == expected


def test_targets_can_be_set_and_narrow_the_fixes_too():
    skill(header=with_fields("argument-hint: [a]"))
    write({".skill-lint.toml": 'target = ["hermes"]'})
    assert findings("--fix") == []
    assert faults("--target", "copilot") == {"field-hint"}
    assert "there is no agent 'herms'" in run("--target", "herms").stderr


@pytest.mark.parametrize("style", ["text", "github"])
def test_notes_are_counted_unless_asked_for(style):
    skill(header=with_fields("flavour: plain"))
    *_, summary = lines = run("--format", style).stdout.splitlines()
    assert (len(lines), summary) == (2, "Checked 1 skill: 1 note. --notes shows notes.")
    for asked in (["--notes"], ["--select", "field-unknown"]):
        assert "unknown field 'flavour'" in run("--format", style, *asked).stdout


def test_a_run_for_hermes_says_that_the_scanner_was_not_asked():
    skill()
    said = [UNSCANNED in run(*a).stdout for a in ([], ["--target=hermes"], ["--target=claude"], ["--profile=spec"])]
    assert said == [True, True, False, False]


def test_many_files_and_mentions_make_one_finding_and_a_remedy_is_printed_once():
    skill("`assets/a` `assets/a` `assets/b` [c](c.md) [c](c.md)", {f"scripts/s{number}.py": "" for number in range(50)})
    lines = run().stdout.splitlines()
    assert "scripts/s0.py, scripts/s1.py, scripts/s10.py and 47 more: not named in SKILL.md (hermes-0.19)" in lines[1]
    assert [line.startswith(" ") for line in lines[1:-1]] == [False, True, False, True, False, True, False]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(("file", "table"), [("pyproject.toml", "[tool.skill-lint]\r\n"), (".skill-lint.toml", "")])
def test_settings_are_found_from_the_path(file, table, encoding):
    skill(BROKEN + " [b](#x)", root="repo/notes")
    write({f"repo/{file}": f'{table}ignore = ["link-broken"]'.encode(encoding)})
    assert faults("repo/notes") == faults("--config", f"repo/{file}") == {"link-anchor"}
    assert faults("repo", "--select", "link-broken") == {"link-broken"}


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("selct = []", "known keys: profile, select"),
        ('ignore = ["nonsense"]', "ignore.0"),
        ('exclude = "x"', "exclude"),
        ('docs = ["/x/*.md"]', "relative path"),
        ("budgets.skill.lines = -1", "budgets.skill.lines"),
        ('severity.link-broken = "loud"', "loud"),
        ("profile = ", ".skill-lint.toml"),
    ],
)
def test_bad_settings_are_refused_with_the_cause(settings, cause):
    skill()
    write({".skill-lint.toml": settings})
    result = run()
    assert result.exit_code == 2
    assert cause in result.stderr


def test_this_projects_settings():
    write({"pyproject.toml": (REPO / "pyproject.toml").read_bytes(), "README.md": "[a](INSTALL.md#gone)"})
    write({"INSTALL.md": "[a](/README.md)", "references/a.md": BROKEN, "tests/data/x/SKILL.md": ""})
    write({"PROMPT.md": "é" * 4001, "templates/a.md": "---\nlimit: 2\n---\nabc", "templates/b.md": "b"})
    skill("\n" * 117, header=HEADER.replace("notes.", "notes" * 9), root="skills/notes")
    assert [(f["path"], f["rule"], f["severity"]) for f in findings()] == [
        ("PROMPT.md", "budget-chars", "warning"),
        ("README.md", "link-anchor", "warning"),
        ("references/a.md", "link-broken", "warning"),
        ("skills/notes/SKILL.md", "hermes-description", "error"),
        ("skills/notes/SKILL.md", "budget-lines", "warning"),
        ("templates/a.md", "template-limit", "error"),
        ("templates/b.md", "template-undeclared", "error"),
    ]
    assert faults("references") == {"link-broken"}


@pytest.mark.parametrize(
    ("body", "expected"),
    [("x\n" * 496, set()), ("x\n" * 497, {"budget-lines"}), ("word " * 4000, {"budget-tokens"})],
    ids=["500 lines", "501 lines", "one long line"],
)
def test_default_budgets(body, expected):
    skill("`references/a.md` " + body, {"references/a.md": "A long reference is fine.\n" * 900})
    assert faults() == expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize(("limit", "expected"), [("4", []), ("3  # tight", [4]), ("many", ["many"]), ("0", ["0"])])
def test_a_template_counts_in_code_points(limit, expected, encoding):
    template = f"---\r\nlimit: {limit}\r\n---\r\n\r\n😀é\r\n大\r\n".encode(encoding)
    skill("`templates/a.md`", {"templates/a.md": template}, root="pack/notes")
    write({"pack/templates/a.md": template})
    assert [f["actual"] for f in findings("pack")] == expected * 2


@pytest.mark.parametrize(
    ("body", "lines"),
    [
        (f"{BROKEN} <!-- skill-lint: disable-line link-broken -->\n{BROKEN}", [6]),
        (f"<!-- skill-lint: disable-next-line hermes, link -->\n{BROKEN}\n{BROKEN}", [7]),
        (f"{BROKEN}\n\n<!-- skill-lint: disable-file link-broken-->", []),
        (f"{BROKEN} <!-- skill-lint: disable-line link-anchor -->", [5]),
        (f"{BROKEN} `<!-- skill-lint: disable-file link -->`\n```\n<!-- skill-lint: disable-file link -->\n```", [5]),
    ],
)
def test_inline_suppression(body, lines):
    skill(body)
    assert [f["line"] for f in findings()] == lines


def test_suppression_in_frontmatter():
    skill(header=HEADER.replace("name: notes", "name: other  # skill-lint: disable-line field-name-folder"))
    assert findings() == []


def test_formats():
    skill("See [a](100%.md)", root="a, b/notes")
    message, remedy = "the link 100%.md points at nothing (all agents)", "Create 100%.md or correct the link."
    summary = "Checked 1 skill: 1 warning.\n"
    assert (
        run().stdout == f"{UNSCANNED}a, b/notes/SKILL.md:5:5: warning [link-broken] {message}\n    {remedy}\n{summary}"
    )
    annotation = f"{message}. {remedy}".replace("%", "%25")
    where = "file=a%2C b/notes/SKILL.md,line=5,col=5"
    assert (
        run("--format", "github").stdout == UNSCANNED + f"::warning {where},title=link-broken::{annotation}\n{summary}"
    )
    (sarif,) = json.loads(run("--format", "sarif").stdout)["runs"]
    (result,) = sarif["results"]
    assert result["ruleId"] in [rule["id"] for rule in sarif["tool"]["driver"]["rules"]]
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "a%2C%20b/notes/SKILL.md"},
        "region": {"startLine": 5, "startColumn": 5},
    }


def test_control_characters_are_shown_escaped():
    skill("[a](<x&#10;::error::y>)")
    assert "x\\n::error::y" in run().stdout


def test_the_rule_reference_explains_every_rule():
    rows = re.findall(r"^\| `([a-z-]+)` \|.*\| (.+) \|$", run("--rules").stdout, re.MULTILINE)
    assert {name for name, _ in rows} == RULES.keys()
    assert all(explanation.endswith(".") for _, explanation in rows)


def test_the_manuals_settings_and_ci_step_and_the_hook_work():
    manual = (REPO / "references/skill-lint.md").read_text("utf-8")
    write({"pyproject.toml": re.search(r"```toml\n(.*?)```", manual, re.S)[1], "README.md": "", "docs/a.md": ""})
    (hook,) = yaml.safe_load((REPO / ".pre-commit-hooks.yaml").read_text("utf-8"))
    for command in (hook["entry"], re.search(r"pip install .*\n(skill-lint .*)", manual)[1]):
        for body, code in (("", 0), ("`scripts/no.py`", 1)):
            skill(body)
            assert run(*shlex.split(command)[1:]).exit_code == code
