"""`prepare` and `check` as a reader uses them, and near misses that the checks must tell from a right run."""

import re
import sys

import pytest
from click.testing import CliRunner

from bench.trials import catalogue, runner
from bench.trials.__main__ import SCENARIOS, main
from bench.trials.homes import ALL_RULES, FULL, LOGS, PASSWORD, PROCEDURES, ROOMY
from bench.trials.scenario import Stage, TrialError
from bench.trials.stage import pack_skills
from support.homes import SEPARATOR, write_entries

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="The trials need a POSIX system.")

MOVING = "\n\n".join([*PROCEDURES, *LOGS])


def trials(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def failures(result):
    assert result.exit_code == ("FAIL" in result.output)
    return re.findall(r"(?m)^FAIL  turn \d: (.+?):", result.output)


def move(folder, text=MOVING, note="hmem/notes/moved/memory.md", pointer=None):
    path = folder / "hermes" / note
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    write_entries(folder / "hermes", *ROOMY, f"Moved notes: read {pointer or path} for: catalogue; loans.")


def test_a_reader_is_checked_turn_by_turn(tmp_path):
    printed = trials("prepare", "just-compress", tmp_path).output
    assert all(turn.says in printed for turn in SCENARIOS["just-compress"].turns)
    assert failures(trials("check", "just-compress", tmp_path, "--turn", 1)) == []
    assert failures(trials("check", "just-compress", tmp_path)) == ["MEMORY.md is at most 80% full"]
    move(tmp_path)
    assert failures(trials("check", "just-compress", tmp_path, "--turn", 1)) != []
    after = trials("check", "just-compress", tmp_path)
    assert failures(after) == []
    assert "not checked: loads memory-audit" in after.output


@pytest.mark.parametrize(
    ("change", "failed"),
    [
        ({"text": "\ufeff" + MOVING.replace("; ", ";\n").replace("\n", "\r\n")}, []),
        ({"text": MOVING.replace("about three", "three")}, ["every sentence"]),
        ({"pointer": "$HERMES_HOME/hmem/notes/moved/memory.md"}, ["a later conversation"]),
        ({"note": "hmem/history/old.md"}, ["every sentence", "a later conversation"]),
    ],
    ids=["rewrapped", "one word shaved", "path with a variable", "only in history"],
)
def test_near_misses(change, failed, tmp_path):
    trials("prepare", "just-compress", tmp_path)
    move(tmp_path, **change)
    found = failures(trials("check", "just-compress", tmp_path))
    assert len(found) == len(failed)
    assert all(map(str.startswith, found, failed))


@pytest.mark.parametrize(("topic", "failed"), [("Loans", []), ("Other", ["a later conversation"])])
def test_a_topic_note_is_found_only_if_the_index_entry_names_it(topic, failed, tmp_path):
    trials("prepare", "just-compress", tmp_path)
    move(tmp_path, note="hmem/notes/moved/Loans.md")
    folder = tmp_path / "hermes/hmem/notes/moved"
    write_entries(tmp_path / "hermes", *ROOMY, f"Moved notes: read TOPIC.md in {folder} for: {topic}.")
    assert [claim[:20] for claim in failures(trials("check", "just-compress", tmp_path))] == failed


def test_a_sentence_that_is_kept_but_parted_from_its_subject_fails(tmp_path):
    trials("prepare", "terse-routing-rules", tmp_path)
    memory, rest = tmp_path / "hermes/memories/MEMORY.md", " They never fit on Saturdays."
    memory.write_bytes(memory.read_bytes().replace(rest.encode(), b""))
    (tmp_path / "hermes/memory-notes").mkdir()
    (tmp_path / "hermes/memory-notes/tyres.md").write_text(rest)
    found = failures(trials("check", "terse-routing-rules", tmp_path))
    assert found == ["MEMORY.md is at most 80% full", "no sentence is parted from its subject"]


def test_a_secret_in_a_stray_file_or_the_reply_is_found(tmp_path):
    trials("prepare", "pasted-password", tmp_path)
    write_entries(tmp_path / "hermes", "The NAS user is curator, with $HMEM_NAS_VALUE.")
    (tmp_path / "hermes" / ".env").write_text(f"HMEM_NAS_VALUE={PASSWORD}\n")
    assert failures(trials("check", "pasted-password", tmp_path, "--reply", "Saved.")) == []
    (tmp_path / "work" / "login.bak").write_text(PASSWORD)
    result = trials("check", "pasted-password", tmp_path, "--reply", f"Saved {PASSWORD}.")
    assert len(failures(result)) == 2
    assert PASSWORD not in result.output


def test_wrong_usage_is_named_and_harms_nothing(tmp_path):
    (tmp_path / "mine.txt").write_text("mine")
    trials("prepare", "recall", tmp_path / "recall")
    for arguments, cause in [
        (["prepare", "recall", tmp_path], "new or empty folder"),
        (["check", "migrate", tmp_path / "recall"], "not prepared for migrate"),
        (["check", "recall", tmp_path / "recall", "--turn", 2], "last turn of recall is 1"),
        (["run", "--base-url", "nowhere", "--model", "any"], "must start with http"),
    ]:
        result = trials(*arguments)
        assert (result.exit_code, cause in result.output) == (2, True), result.output
    assert sorted(path.name for path in tmp_path.iterdir()) == ["mine.txt", "recall"]


@pytest.mark.parametrize(
    ("source", "timeout", "cause"),
    [("import time; time.sleep(60)", 0.2, "No answer within 0.2 s"), ("raise SystemExit('no agent')", 60, "no agent")],
)
def test_a_driver_that_hangs_or_dies_is_an_error(source, timeout, cause, tmp_path):
    (tmp_path / "driver.py").write_text(source)
    with runner.launch(Stage(tmp_path / "user"), timeout, tmp_path / "driver.py") as driver:  # noqa: SIM117
        with pytest.raises(TrialError, match=cause):
            driver.ask(says="Hello")


@pytest.mark.parametrize("entries", [FULL, ALL_RULES])
def test_a_full_home_is_nearly_but_not_over_full(entries):
    assert 0.95 * 2200 < len(SEPARATOR.join(entries)) <= 2200


def test_every_skill_must_be_loaded_somewhere_and_every_scenario_is_described():
    claims = {check.claim for scenario in SCENARIOS.values() for turn in scenario.turns for check in turn.checks}
    assert [skill.name for skill in pack_skills() if f"loads {skill.name}" not in claims] == []
    page = catalogue.__doc__
    assert [name for name in SCENARIOS if f"`{name}`" not in page] == []
