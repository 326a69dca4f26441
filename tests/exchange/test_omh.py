"""Reading and importing an OMH store, and routing to the real `omh`."""

import json
import os
import shutil
import subprocess

import pytest

from support.homes import files_under, holders

OMH = shutil.which("omh")
needs_omh = pytest.mark.skipif(not OMH, reason="needs the omh command of oh-my-hermes on PATH")


def alter(store, source, target=None, **changes):
    data = json.loads((store / "memory" / source).read_text("utf-8"))
    (store / "memory" / (target or source)).write_text(json.dumps(data | changes))


def add_block(store, label, value):
    alter(
        store, "blocks/system/environment.json", f"blocks/system/{label}.json", label=label, block_id=label, value=value
    )


def test_import_keeps_each_review_state(hmem, home, omh_store):
    source = files_under(omh_store)
    result = hmem("import", "omh", omh_store, "--json").json
    assert (result["imported"], ["redacted" in item["reason"] for item in result["skipped"]]) == (7, [True])
    status = hmem("status", "--json").json
    assert [status["tiers"][tier]["entries"] for tier in ("system", "reference", "record")] == [1, 1, 2]
    waiting = hmem("review", "--json").json["items"]
    assert {item["text"][:8] for item in waiting} == {"Invoices", "Fernlog "}
    assert hmem("capture", "--text", "Use MongoDB for Fernlog", "--json").json["status"] == "rejected"
    assert [hmem("approve", item["id"], "--yes").code for item in waiting] == [0, 0]
    hmem("capture", "--label", "environment", "--text", "A new laptop.")
    hmem("approve", "environment", "--yes")
    before = files_under(home)
    assert hmem("import", "omh", omh_store / "memory", "--json").json["imported"] == 0
    assert (files_under(home), files_under(omh_store)) == (before, source)


def test_an_approval_that_cannot_carry_over_waits(hmem, home, omh_store, keep):
    keep("My own laptop.", "--tier", "system", "--label", "environment")
    add_block(omh_store, "fits", "a" * 4000)
    add_block(omh_store, "overflows", "b" * 4000)
    add_block(omh_store, "huge", "c" * 5900)
    add_block(omh_store, "leaky", "The db password is Tr0ub4dor&3xq")
    alter(omh_store, "records/mem_156d928dbd2556f2.json", retention={"expires_at": "2020-01-01T00:00:00Z"})
    (omh_store / "memory/records/broken.json").write_text('{"summary": 3')
    result = hmem("import", "omh", omh_store, "--json").json
    assert "records/broken.json" in [item["item"] for item in result["skipped"]]
    waiting = hmem("review", "--json").json["items"]
    labels = sorted(item["label"] or "" for item in waiting)
    assert labels == ["", "", "environment", "huge", "invoice-rules", "overflows"]
    assert [hmem("approve", label, "--yes").code for label in ("huge", "environment", "overflows")] == [0, 0, 1]
    assert holders(home, "Tr0ub4dor") == []


def test_a_folder_that_is_no_store_is_named(hmem, tmp_path):
    refused = hmem("import", "omh", tmp_path)
    assert (refused.code, "not an OMH store" in refused.stderr) == (2, True)


def test_status_and_audit_flag_what_no_model_sees(hmem, omh_store):
    add_block(omh_store, "first", "a" * 4000)
    add_block(omh_store, "second", "b" * 4000)
    add_block(omh_store, "third", "The db password is Tr0ub4dor&3xq")
    audit, status = hmem("audit", "--json"), hmem("status")
    assert sorted(finding["kind"] for finding in audit.json["findings"]) == ["blocked", "blocked", "capacity", "secret"]
    for output in (audit.stdout, status.stdout):
        assert all(part in output for part in ("invoice-rules is staged", "redacted", "drops its block second"))
        assert "Tr0ub4dor" not in output


@pytest.mark.parametrize(
    ("text", "command", "warning"),
    [
        ("The club secretary sits in room 4.", "capture", "redact"),
        ("The temp folder is small.", "capture", "holds back"),
        ("The archive holds maps. " * 11, "block-set", "would cut"),
    ],
)
def test_route_warns_of_what_omh_would_do(hmem, text, command, warning):
    advice = hmem("route", "--text", text, "--frequency", "occasional", "--store", "omh", "--json").json
    assert advice["command"].startswith(f"omh memory {command} ")
    assert warning in advice["warnings"][0]


def run_routed(hmem, text, frequency):
    advice = hmem("route", f"--text={text}", "--frequency", frequency, "--store", "omh", "--json").json
    done = subprocess.run(["sh", "-c", advice["command"]], capture_output=True, encoding="utf-8", check=True)
    return " ".join(advice["warnings"]), json.loads(done.stdout)


@pytest.mark.host
@needs_omh
def test_the_real_omh_runs_the_commands_and_does_as_warned(hmem, home):
    awkward = '--The archive\'s folder is "$(touch made)" é'
    warned, result = run_routed(hmem, awkward, "occasional")
    assert (result["candidate"]["summary"], "redact" in warned) == (awkward, False)
    warned, result = run_routed(hmem, "The club secretary sits in room 4.", "occasional")
    assert (result["candidate"]["summary"], "redact" in warned) == ("[redacted]", True)
    for text, state, word in (
        ("The temp folder is small.", "needs_review", "holds back"),
        ("The auth-header is long.", "blocked", "blocks"),
    ):
        warned, result = run_routed(hmem, text, "occasional")
        assert (result["candidate"]["safety"]["status"], word in warned) == (state, True)
    long = "The archive holds maps. " * 100 + "End."
    assert "would cut" in run_routed(hmem, long, "occasional")[0]
    assert "staged" in run_routed(hmem, "-这台机器运行 Debian。", "every")[0]
    assert not os.path.lexists("made")
    assert hmem("status").stdout.count("is staged") == 2
    assert hmem("import", "omh", home.parent / ".omh", "--json").json["imported"] == 5
    assert {awkward, long} <= {item["text"] for item in hmem("review", "--json").json["items"]}
