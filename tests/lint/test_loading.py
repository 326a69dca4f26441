"""Faults that show after the download, and findings that must be given once."""

from pathlib import Path

import pytest

from support.lint import HEADER, LOADING, SHELL, faults, findings, levels, pack, run, skill, with_fields, write


@pytest.mark.parametrize(("fields", "rule"), LOADING)
def test_what_hermes_cannot_open_is_an_error_for_it(fields, rule):
    skill(header=with_fields(fields))
    assert levels("--target", "hermes") == [(rule, "error")] * bool(rule)


def test_dates_are_fixed_by_quoting():
    skill(header=with_fields("metadata:\n  a: 2031-02-11 # seen\n  b: [x, 2031-02-11 10:00:00]"))
    assert run("--fix", "--strict").exit_code == 0
    assert Path("notes/SKILL.md").read_text("utf-8") == with_fields(
        "metadata:\n  a: '2031-02-11' # seen\n  b: [x, '2031-02-11 10:00:00']"
    )


def test_frontmatter_that_is_too_long_for_the_list():
    skill(header=with_fields(f"metadata:\n  about: {'x' * 4000}"))
    assert levels() == [("hermes-open", "warning")]


@pytest.mark.parametrize(("name", "agents"), [("help", "hermes"), ("bg", "hermes"), ("review", "hermes-later")])
def test_a_name_that_is_a_command(name, agents):
    pack(name, f"{name}-me")
    assert [(f["path"], f["rule"], *f["agents"]) for f in findings()] == [
        (f"{name}/SKILL.md", "hermes-command", agents)
    ]


@pytest.mark.parametrize(("page", "found"), [("examples/a.md", True), ("a.md", True), ("references/a.md", False)])
def test_a_page_that_has_another_skills_name(page, found):
    pack("a", "b")
    write({f"b/{page}": ""})
    assert [f["path"] for f in findings("--select", "pack")] == ["a/SKILL.md"] * found


def test_a_folder_that_has_another_skills_name():
    pack("a=b", "c=a")
    assert [(f["path"], f["rule"]) for f in findings("--select", "pack")] == [("c/SKILL.md", "pack-ambiguous")]


@pytest.mark.parametrize("name", ["Tidy Notes", "Notes", "Help", "3D_Print", "É" * 70])
@pytest.mark.parametrize("target", ["", "spec", "hermes"])
def test_one_bad_name_is_one_finding(name, target):
    skill(header=HEADER.replace("name: notes", f"name: {name}"))
    assert len(findings("--target", target)) == 1


def test_a_placeholder_is_no_error_for_an_installer_and_is_fixed():
    skill(header=with_fields("author: {{NAME}}"))
    assert levels() == levels("--target", "skills-cli") == [("yaml-subset", "warning")]
    assert levels("--target", "spec", "--select", "yaml") == [("yaml-subset", "error")]
    assert run("--fix", "--strict").exit_code == 0
    assert "author: '{{NAME}}'" in Path("notes/SKILL.md").read_text("utf-8")


@pytest.mark.parametrize("target", ["hermes-later", "skills-cli", "claude", "copilot", "spec"])
def test_a_missing_file_concerns_every_target(target):
    skill("Read `references/a.md`, then run python scripts/b.py. Skip `assets/*.png`. Save it to `assets/c.txt`.")
    assert [(f["rule"], f["actual"]) for f in findings("--target", target)] == [
        ("file-missing", "references/a.md"),
        ("file-missing", "scripts/b.py"),
    ]


def test_the_downloaders_quirk_is_given_once():
    skill("Skip `assets/*.png` and scripts/tools, for example `references/finance.md`.")
    assert [(f["rule"], f["actual"], f["agents"]) for f in findings()] == [
        ("hermes-fetch", "assets/*.png, scripts/tools, references/finance.md", ["hermes-0.19"])
    ]


def test_later_versions_leave_out_a_dotfile():
    skill("Copy `assets/.editorconfig`.", {"assets/.editorconfig": ""})
    assert [(f["rule"], f["agents"]) for f in findings()] == [("file-dropped", ["hermes-later"])]


@pytest.mark.parametrize(
    ("body", "direct"),
    [
        *((f"```sh\n{line}\n```", True) for line in ("scripts/a.sh", "$ ./scripts/a.sh -v", "ls | scripts/a.sh")),
        *((f"```\n{line}\n```", True) for line in ('"${HERMES_SKILL_DIR}/scripts/a.sh" x', "N=1 scripts/a.sh")),
        *((text, True) for text in ("Run `scripts/a.sh`.", "Use `{baseDir}/scripts/a.sh --all`.")),
        *((f"```sh\n{line}\n```", False) for line in ("sh scripts/a.sh", "bash \\\n  scripts/a.sh", ". scripts/a.sh")),
        ("```sh\nchmod +x scripts/a.sh\nscripts/a.sh\n```", False),
        ("```\nscripts/a.sh    counts the hives\n```", False),
        *((text, False) for text in ("Run `scripts/a.sh` with bash.", "See `scripts/a.sh`.", "scripts/a.sh counts.")),
    ],
)
def test_a_script_that_is_run_directly(body, direct):
    skill(body, {"scripts/a.sh": SHELL})
    assert faults("--select", "script") == ({"script-command"} if direct else set())
    assert run("--select", "script", "--fix", "--strict").exit_code == 0


def test_an_execute_bit_helps_with_every_installer_but_hermess():
    skill("Run `scripts/a.sh`.", {"scripts/a.sh": SHELL})
    Path("notes/scripts/a.sh").chmod(0o755)
    assert (faults("--target", "skills-cli"), faults("--target", "hermes")) == (set(), {"script-command"})


def test_a_command_that_allowed_tools_permits_is_not_rewritten():
    skill("Run `scripts/a.sh`.", {"scripts/a.sh": SHELL}, with_fields("allowed-tools: Bash(scripts/a.sh:*)"))
    assert [(f["rule"], f["fixable"]) for f in findings()] == [("script-command", False)]


def test_crlf_matters_only_to_a_shell():
    files = {"scripts/a": SHELL.replace("\n", "\r\n"), "scripts/b.py": "#!/usr/bin/env python3\r\nprint(1)\r\n"}
    skill("`sh scripts/a` `python3 scripts/b.py`", files)
    assert [(f["path"], f["rule"]) for f in findings()] == [("notes/scripts/a", "script-line-ends")]
