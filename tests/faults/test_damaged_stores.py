"""Stores and homes in a bad way, and each stated limit."""

import os
import shutil
import subprocess
import sys

import pytest

from hmem.base.state import State
from support.homes import Run, files_under, read_entries, write_entries
from support.judging import archiving

MIB = 1024 * 1024
ALIAS_BOMB = "a: &a [x, x]\n" + "".join(f"a{n}: &a [*a, *a]\n" for n in range(60))
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="POSIX permissions, links and resource limits")


def command(*arguments, before=(), **options):
    words = [*before, sys.executable, "-m", "hmem.cli", *map(str, arguments)]
    done = subprocess.run(words, capture_output=True, encoding="utf-8", stdin=subprocess.DEVNULL, **options)
    assert "Traceback" not in done.stderr
    return Run(done.returncode, done.stdout, done.stderr)


def capped(*arguments):
    """Killed at 256 MB or after a few seconds of processor time, which a busy machine does not use up."""
    import resource

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (256 * MIB, 256 * MIB))
        resource.setrlimit(resource.RLIMIT_CPU, (3, 3))

    return command(*arguments, preexec_fn=cap)


def titles(result):
    return [hit["title"] for hit in result.json["hits"]]


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.unlink(),
        lambda path: path.write_bytes(b"not a database" * 500),
        lambda path: path.write_bytes(path.read_bytes()[:5000]),
        lambda path: path.write_bytes(path.read_bytes()[:4096] + b"\xff" * (path.stat().st_size - 4096)),
        lambda path: (path.unlink(), path.mkdir()),
    ],
    ids=["deleted", "garbage", "cut short", "overwritten pages", "a folder"],
)
def test_a_damaged_index_loses_nothing(damage, home, hmem):
    hmem("write", "Kiln", "--text", "The kiln peaks at 1240 degrees.")
    assert titles(hmem("search", "kiln", "--json")) == ["Kiln"]
    damage(home / "hmem/index.db")
    assert titles(hmem("search", "kiln", "--json")) == ["Kiln"]


def test_a_damaged_record_is_named_and_the_others_still_undo(home, hmem):
    hmem("write", "One", "--text", "x")
    hmem("write", "Two", "--text", "x")
    (home / "hmem/history/000001.json").write_text("{")
    assert "000001.json is damaged" in hmem("undo", "1").stderr
    assert hmem("undo").code == 0
    assert [path.name for path in (home / "hmem/notes").iterdir()] == ["one.md"]


@posix_only
def test_a_read_only_store_is_read_and_refuses_writes(case, home, hmem):
    case("nearly-full")
    hmem("write", "Kiln", "--text", "The kiln peaks at 1240 degrees.")
    before = files_under(home)
    subprocess.run(["chmod", "-R", "a-w", home], check=True)
    # Root ignores permissions unless it gives that power up.
    powerless = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if os.geteuid() == 0 else []
    try:
        assert titles(command("search", "kiln", "--json", before=powerless)) == ["Kiln"]
        assert command("audit", "--json", before=powerless).json["files"]["memory"]["level"] == "red"
        refusal = command(*archiving("double-alert"), before=powerless)
        assert (refusal.code, "Permission denied" in refusal.stderr) == (2, True)
    finally:
        subprocess.run(["chmod", "-R", "u+w", home], check=True)
    assert files_under(home) == before


@pytest.mark.parametrize(
    "arguments", [["tidy", "--apply"], ["search", "x"], ["capture", "--text", "A fact."], ["undo"]]
)
def test_a_newer_format_is_refused_and_left_alone(arguments, case, home, hmem):
    case("nearly-full")
    hmem("write", "Kiln", "--text", "x")
    (home / "hmem/FORMAT").write_text("3\n")
    before = files_under(home)
    result = hmem(*arguments)
    assert (result.code, "format 3" in result.stderr) == (2, True)
    assert files_under(home) == before


@posix_only
def test_symlinked_memory_and_env_files_stay_links(case, home, hmem, tmp_path):
    case("pasted-password")
    (home / ".env").write_text("A=1\n")
    links = [home / "memories/MEMORY.md", home / ".env"]
    for link in links:
        link.symlink_to(shutil.move(link, tmp_path / link.name))
    before = links[0].read_bytes()
    hmem("tidy", "--apply")
    assert "$HMEM_" in (tmp_path / "MEMORY.md").read_text("utf-8")
    assert "HMEM_" in (tmp_path / ".env").read_text("utf-8")
    hmem("undo")
    assert [link.is_symlink() for link in links] == [True, True]
    assert links[0].read_bytes() == before


@posix_only
@pytest.mark.parametrize(
    ("name", "text", "arguments", "limit"),
    [
        ("memories/MEMORY.md", "word " * MIB, ["audit"], "1 MiB"),
        ("memories/USER.md", "word " * MIB, ["tidy", "--apply"], "1 MiB"),
        ("config.yaml", "a: " + "[" * 100_000, ["audit"], "32 levels"),
        ("hmem/config.yaml", ALIAS_BOMB, ["status"], "1 MiB"),
        ("in/big.md", "word " * 4 * MIB, ["import", "notes", "in"], "10 MiB"),
        ("in/deep.md", "---\na: " + "[" * 100_000 + "\n---\n", ["import", "notes", "in"], "32 levels"),
        ("in/bomb.md", f"---\n{ALIAS_BOMB}---\n", ["import", "notes", "in"], "10 MiB"),
        ("hmem/notes/big.md", "word " * 4 * MIB, ["read", "big"], "10 MiB"),
    ],
    ids=["memory", "user", "deep config", "config aliases", "note", "deep note", "note aliases", "stored note"],
)
def test_each_limit_is_named_within_the_caps(name, text, arguments, limit, home, monkeypatch):
    (home / name).parent.mkdir(parents=True, exist_ok=True)
    (home / name).write_text(text)
    monkeypatch.chdir(home)
    result = capped(*arguments)
    # An import goes on past a file that it cannot take, and lists it.
    assert result.code == (1 if arguments[0] == "import" else 2)
    assert limit in result.output
    assert (home / name).read_text() == text


def test_a_legacy_console_encoding_can_print_any_memory(home):
    write_entries(home, "2026-05-11 已修复优惠券重复扣减的问题，回归测试全部通过。")
    result = command("audit", env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert read_entries(home)[0] in result.stdout


@pytest.mark.parametrize("name", [*State, "facts/0.json", "verdicts/000001-a.json"])
def test_a_damaged_state_file_stops_no_command_and_status_names_it(name, home, hmem):
    write_entries(home, "Tea is at four.")
    hmem("install", "--guard")
    hmem("remember", "The kiln is blue.")
    (file := home / "hmem" / name).parent.mkdir(exist_ok=True)
    file.write_text('{"cut sho')
    assert f"{file} is damaged" in hmem("status").stdout
    commands = [("search", "kiln"), ("remember", "The van is red."), ("audit",), ("history",), ("undo",), ("install",)]
    assert [words for words in commands if hmem(*words).code] == []
