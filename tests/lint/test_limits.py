"""Input past the stated limits gets a finding, and everything else is still checked."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from bench.lint_speed import write_oversized, write_skills
from support.lint import HEADER, faults, findings, skill

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's memory limit and pipes")


def in_own_process(preamble, *options):
    arguments = ["pack", "--format=json", "--ignore=budget", *options]
    script = f"{preamble}\nfrom skill_lint.cli import main\nmain({arguments})"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stderr == ""
    return json.loads(done.stdout)


@linux_only
def test_oversized_input_is_refused_within_256_mb():
    write_oversized(Path("pack").resolve())
    skill("[a](no.md)", root="pack/notes")
    report = in_own_process("import resource; resource.setrlimit(resource.RLIMIT_AS, (256 << 20, 256 << 20))")
    assert report["skills"] == 6
    assert [(f["path"], f["rule"], f["limit"]) for f in report["findings"]] == [
        ("pack/bomb/SKILL.md", "yaml-bounds", 1 << 20),
        ("pack/circle/references", "file-symlink", None),
        ("pack/deep/SKILL.md", "yaml-bounds", 32),
        ("pack/large/SKILL.md", "file-size", 1 << 20),
        ("pack/notes/SKILL.md", "link-broken", None),
    ]


@pytest.mark.parametrize(
    ("yaml", "refused"),
    [
        ("a: " + "[" * 31 + "]" * 31, False),
        ("a: " + "[" * 32 + "]" * 32, True),
        ("a: " + "{a: " * 100_000, True),
        ("a:\n" + "- " * 100_000 + "x", True),
        ("a: &a [*a]", True),
        ("a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(40)), True),
    ],
    ids=["32 deep", "33 deep", "mappings", "block lists", "holds itself", "deep through aliases"],
)
def test_yaml_depth(yaml, refused):
    skill(header=f"{HEADER[:-4]}{yaml}\n---\n")
    assert faults("--ignore", "budget") == ({"yaml-bounds"} if refused else set())


@pytest.mark.parametrize(
    ("link", "target"), [("up", "."), ("self", "self"), ("other/SKILL.md", "SKILL.md"), ("notes/assets", "assets")]
)
def test_symlink_loops(link, target):
    skill("[a](no.md)")
    Path(link).parent.mkdir(exist_ok=True)
    Path(link).symlink_to(target)
    assert {(f["path"], f["rule"]) for f in findings()} == {(link, "file-symlink"), ("notes/SKILL.md", "link-broken")}


def test_two_folders_that_link_to_each_other():
    skill(files={"a/x": "", "b/x": ""})
    Path("notes/a/next").symlink_to("../b")
    Path("notes/b/next").symlink_to("../a")
    assert faults() == {"file-symlink"}


def test_a_large_reference_is_not_read():
    skill("[a](references/a.md#x)", {"references/a.md": "[a](no.md)\n" * 200_000})
    assert faults() == {"file-size"}


@linux_only
def test_a_pipe_is_not_opened():
    Path("notes").mkdir()
    os.mkfifo("notes/SKILL.md")
    assert faults() == {"file-unreadable"}


@pytest.mark.slow
def test_worker_processes_find_what_one_process_does():
    defects = write_skills(Path("pack"), 200, 0.1, 0.1)
    alone = in_own_process("import skill_lint.run; skill_lint.run.SKILLS_PER_PROCESS = 1000", "--no-scan")
    assert sum(f["rule"] == "link-broken" for f in alone["findings"]) == defects > 0
    assert in_own_process("", "--no-scan") == alone
    assert in_own_process("import multiprocessing; multiprocessing.set_start_method('spawn')", "--no-scan") == alone
