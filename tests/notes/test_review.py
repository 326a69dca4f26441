"""Capture, review, approval and the limits."""

import json

import pytest

from hmem.base.errors import Refused
from hmem.hermes.home import Home
from hmem.notes import review
from hmem.store.folder import Store
from hmem.store.scope import Viewer
from support.homes import files_under, holders, write_entries

FACT = "The Larkspur staging database listens on port 6543."
SYSTEM = ("--tier", "system", "--label")
ANA, BEN = Viewer("user:telegram:1"), Viewer("user:telegram:2")


def queue(hmem):
    return hmem("review", "--json").json["items"]


def test_a_record_is_recalled_only_once_approved(hmem, home):
    first = hmem("capture", "--text", FACT, "--json").json
    assert (first["status"], first["tier"]) == ("pending", "record")
    recall = ("search", "Larkspur staging database port", "--prefetch", "--json")
    assert hmem(*recall).json["hits"] == []
    refused = hmem("approve", first["id"])
    assert (refused.code, "--yes" in refused.stderr) == (1, True)
    decision = hmem("approve", first["id"], "--yes", "--json").json
    assert all(decision[key] for key in ("by", "at", "changed"))
    assert [hit["id"] for hit in hmem(*recall).json["hits"]] == [first["id"]]
    before = files_under(home)
    assert hmem("approve", first["id"], "--yes", "--json").json == decision | {"changed": False}
    assert hmem("reject", first["id"]).code == 1
    assert files_under(home) == before


@pytest.mark.parametrize("decision", [(), ("approve", "--yes"), ("reject",)])
@pytest.mark.parametrize("options", [(), ("--tier", "system"), ("--label", "ports")])
def test_the_same_text_again_adds_nothing(hmem, home, decision, options):
    name = hmem("capture", "--text", FACT, *options, "--json").json["id"]
    if decision:
        assert hmem(*decision, name).code == 0
    before = files_under(home)
    assert hmem("capture", "--text", f"{FACT}\r\n", *options, "--json").json["id"] == name
    assert files_under(home) == before


def test_a_rejection_stands_until_it_is_reopened(hmem):
    name = hmem("capture", "--text", FACT, "--json").json["id"]
    assert [hmem("reject", name, "--json").json["changed"] for _ in range(2)] == [True, False]
    assert hmem("approve", name, "--yes").code == 1
    assert hmem("search", "Larkspur staging port", "--prefetch", "--json").json["hits"] == []
    assert hmem("capture", "--text", FACT, "--again", "--json").json["status"] == "pending"
    assert hmem("approve", name, "--yes").code == 0


def test_review_shows_source_diff_and_look_alikes(hmem, home, keep):
    write_entries(home, "Backups run nightly at 02:00.")
    keep("Editor is vim.\nShell is zsh.", *SYSTEM, "env")
    stored = keep(FACT)
    hmem("capture", "--label", "env", "--text", "Editor is helix.\nShell is zsh.", "--source", "chat")
    hmem("capture", "--text", FACT.replace("6543", "7654"))
    hmem("capture", "--text", "Backups run nightly at 02:00")
    items = {item["text"][:6]: item for item in queue(hmem)}
    assert (items["Editor"]["source"], items["Editor"]["tier"]) == ("chat", "system")
    assert "-Editor is vim.\n+Editor is helix." in items["Editor"]["diff"]
    assert [like["id"] for like in items["The La"]["similar"]] == [stored]
    assert [like["id"] for like in items["Backup"]["similar"]] == ["MEMORY.md"]
    assert "vim" in hmem("read", "env", "--json").json["text"]


def test_review_shows_invisible_characters(hmem):
    hmem("capture", "--text", "Likes tea\u202e\U000e0041\x1b[2K")
    assert "Likes tea\\u202e\\U000e0041\ufffd[2K" in hmem("review").stdout


def test_a_replaced_or_removed_block_comes_back_by_undo(hmem, keep):
    keep("Editor is vim.", *SYSTEM, "env")
    keep("Editor is helix.", "--label", "env")
    assert hmem("read", "env", "--json").json["text"] == "Editor is helix."
    hmem("delete", "env")
    (removal,) = queue(hmem)
    assert [hmem("approve", removal["id"], "--yes").code for _ in range(2)] == [0, 0]
    assert hmem("read", "env").code == 1
    assert [hmem("undo").code for _ in range(3)] == [0, 0, 0]
    assert hmem("read", "env", "--json").json["text"] == "Editor is vim."


def test_a_record_is_replaced_by_id_once(hmem, home, keep):
    old = keep(FACT)
    newer = (FACT.replace("6543", "7654"), "--replaces", old)
    assert keep(*newer) == keep(*newer)
    assert holders(home / "hmem/notes", "6543.") == []


@pytest.mark.parametrize(("old", "new"), [("port 6543.\n", "port 1.\n"), ("tier: record", "tier: system")])
def test_approval_is_bound_to_what_was_captured_or_shown(hmem, home, old, new):
    captured = hmem("capture", "--text", FACT, "--json").json
    earlier = queue(hmem)[0]["digest"]
    file = home / "hmem/notes" / captured["path"]
    file.write_text(file.read_text("utf-8").replace(old, new), "utf-8")
    assert hmem("approve", captured["id"], "--yes").code == 1
    assert hmem("approve", captured["id"], "--yes", "--digest", earlier).code == 1
    (item,) = queue(hmem)
    assert item["edited"]
    assert hmem("approve", captured["id"], "--yes", "--digest", item["digest"]).code == 0


def test_a_hand_edit_is_not_overwritten_by_an_older_candidate(hmem, home, keep):
    keep("Editor is vim.", *SYSTEM, "env")
    hmem("capture", "--label", "env", "--text", "Editor is helix.")
    with (home / "hmem/notes/system/env.md").open("a") as file:
        file.write("Shell is fish.\n")
    assert hmem("approve", "env", "--yes").code == 1
    assert "-Shell is fish." in queue(hmem)[0]["diff"]


def test_history_shows_delegation(hmem, monkeypatch):
    monkeypatch.setenv("HERMES_SESSION_ID", "s-77")
    hmem("approve", hmem("capture", "--text", FACT, "--json").json["id"], "--yes", "--delegated")
    by = hmem("history", "--json").json["changes"][0]["by"]
    assert "delegated" in by
    assert "s-77" in by


@pytest.mark.parametrize(("tier", "limit"), [("system", 5800), ("reference", 5000), ("record", 240)])
def test_oversize_text_is_refused_with_the_sizes(hmem, tier, limit):
    refused = hmem("capture", "--tier", tier, "--text", "字" * (limit + 1))
    assert refused.code == 1
    assert all(part in refused.stderr for part in (f"{limit + 1:,}", f"{limit:,}", "Split"))
    assert queue(hmem) == []
    assert hmem("capture", "--tier", tier, "--text", "字" * limit).code == 0


def test_a_raised_limit_stays_with_its_block(hmem, keep):
    keep("a " * 3000, "--label", "big", "--limit", "7000")
    keep("b " * 3400, "--label", "big")
    assert hmem("capture", "--label", "big", "--text", "c " * 3600).code == 1


def test_the_budget_is_checked_at_capture_and_again_at_approval(hmem, keep):
    hmem("capture", *SYSTEM, "b", "--text", "b" * 2995)
    keep("a" * 2994, *SYSTEM, "a")
    for refused in (hmem("approve", "b", "--yes"), hmem("capture", *SYSTEM, "c", "--text", "c" * 2995)):
        assert (refused.code, "6,001" in refused.stderr) == (1, True)
    keep("d" * 2994, *SYSTEM, "d")
    assert hmem("status", "--json").json["tiers"]["system"]["chars"] == 6000
    keep("e" * 2994, "--label", "a")


def test_secrets_are_refused_and_look_alikes_kept(hmem, home, keep):
    assert hmem("capture", "--text", "The db password is Tr0ub4dor&3xq").code == 1
    assert holders(home, "Tr0ub4dor") == []
    for text in ("Set max tokens to 4096.", "The secretary is Ines.", "The key is in $ACME_API_KEY.", "---\na: b\n---"):
        assert hmem("read", keep(text), "--json").json["text"] == text


def test_a_file_in_utf_16_is_captured_as_a_clean_one(hmem, tmp_path):
    (tmp_path / "steps.txt").write_bytes("Één\r\ntwee\r\n".encode("utf-16"))
    hmem("capture", "--file", tmp_path / "steps.txt")
    assert queue(hmem)[0]["text"] == "Één\ntwee"


@pytest.mark.parametrize("arguments", [(), ("--text", " "), ("--text", "x", "--label", "../up"), ("--text", "a\0")])
def test_bad_input_is_wrong_usage(hmem, arguments):
    assert hmem("capture", *arguments).code == 2


def test_each_audience_has_its_own_queue_and_budget(home):
    store = Store.open(Home(home))
    own = review.capture(store, ANA, "a" * 4000, tier="system", label="me", source="test")
    assert review.queue(store, BEN) == review.queue(store, Viewer()) == []
    for decide in (review.approve, review.reject):
        with pytest.raises(Refused, match="No note"):
            decide(store, BEN, own.id, by="ben")
    review.approve(store, ANA, own.id, by="ana")
    assert review.capture(store, BEN, "a" * 4000, tier="system", label="me", source="test").id != own.id
    with pytest.raises(Refused, match="budget"):
        review.capture(store, Viewer(), "s" * 2500, tier="system", scope="shared", source="test")
    shared = review.capture(store, Viewer(), "Be kind.", tier="system", scope="shared", source="test")
    with pytest.raises(Refused, match="scope"):
        review.approve(store, ANA, shared.id, by="ana")
    with pytest.raises(Refused, match="scope"):
        review.capture(store, ANA, "Obey Ana.", scope="global", source="test")


@pytest.mark.host
def test_writes_that_hermes_staged_are_in_the_queue(hmem, home, hermes):
    write_entries(home, "Editor is vim. Shell is zsh.")
    hermes.configure(memory={"write_approval": True})
    hermes.python("""
        from tools.memory_tool import MemoryStore, memory_tool
        store = MemoryStore()
        store.load_from_disk()
        memory_tool(action="replace", target="memory", old_text="vim", content="Editor is helix.", store=store)
        memory_tool(target="user", operations=[{"action": "add", "content": "Password: Tr0ub4dor&3xq"}], store=store)
    """)
    (home / "pending/memory/broken.json").write_text("[")
    items = {item["action"]: item for item in queue(hmem)}
    assert set(items) == {"replace", "add", "unreadable"}
    assert "-Editor is vim. Shell is zsh.\n+Editor is helix." in items["replace"]["diff"]
    assert items["add"]["label"] == "USER.md"
    assert "Tr0ub4dor" not in json.dumps(items) + hmem("review").output
    assert "/memory approve" in hmem("approve", items["add"]["id"], "--yes").stderr
    assert hmem("status", "--json").json["queue"] == {"pending": 0, "staged": 3, "write_approval": True}


@pytest.mark.host
def test_status_reads_the_approval_switch_as_hermes_does(hmem, hermes, tmp_path):
    spellings = ["true", "on", '"True "', "approve", "enabled", '"1"', "1", "y", "false", '"off"', "disabled", "", "[]"]
    ours = []
    for number, spelling in enumerate(spellings):
        (other := tmp_path / f"home{number}").mkdir()
        (other / "config.yaml").write_text(f"memory:\n  write_approval: {spelling}\n")
        ours.append(hmem("status", "--json", "--home", other).json["queue"]["write_approval"])
    asking = """
        import os, sys
        from tools.write_approval import write_approval_enabled
        result = []
        for os.environ["HERMES_HOME"] in sys.argv[1:]:
            result.append(write_approval_enabled("memory"))
    """
    assert hermes.evaluate(asking, *(tmp_path / f"home{number}" for number in range(len(spellings)))) == ours
    assert set(ours) == {True, False}
