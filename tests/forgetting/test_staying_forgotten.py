"""What was forgotten leaves no hash behind, and comes back only when the user tells it again."""

import hashlib
import hmac
import json
from dataclasses import replace

import pytest

from hmem.forgetting import forget
from hmem.hermes.home import Home
from hmem.memory import remember
from hmem.notes.operations import Notebook
from hmem.store import erased, facts
from hmem.store.folder import Store
from hmem.store.scope import Viewer
from support.homes import holders, write_entries
from support.judging import passages, tidy

FACT = "Marta's biopsy is on Monday."
OPENING = "The long ledger of the northern workshop lists every spare part that we have."


@pytest.fixture
def export(tmp_path):
    messages = [{"id": 1, "role": "user", "content": f"The boat is red. {FACT}", "timestamp": 1_900_000_000}]
    session = {"id": "s1", "source": "cli", "started_at": 1_900_000_000, "messages": messages}
    (file := tmp_path / "export.jsonl").write_text(json.dumps(session))
    return file


def everything(home):
    files = [file for file in (home / "hmem").rglob("*") if file.is_file()]
    return b"\n".join(part for file in files for part in (str(file).encode(), file.read_bytes()))


def test_no_plain_hash_confirms_a_guess(home, hmem):
    texts = [FACT, f"{OPENING} {FACT}", f"Rows. {FACT} Sails.", f"Dropped later. {FACT}"]
    write_entries(home, *texts)
    ids = [one["id"] for one in passages()]
    tidy("--apply", keep=ids[:2], archive=ids[2:3])
    write_entries(home, *texts[:3])
    old = hmem("remember", remembered := f"{OPENING} Also, {FACT}", "--json").json["id"]
    hmem("remember", f"{OPENING} It is cancelled.", "--replaces", old)
    hmem("search", "biopsy")
    digests = [hashlib.sha256(text.encode()).hexdigest() for text in (*texts, remembered)]
    guesses = [*(one[:12] for one in digests), f"({digests[-1][:4]})", *(facts.new(text).id for text in texts)]
    assert sum(guess.encode() in everything(home) for guess in guesses) >= 8
    assert hmem("forget", "biopsy", "--yes", "--json").json["still_in"] == []
    assert [guess for guess in (*guesses, "biops", "Monday") if guess.encode() in everything(home)] == []


def test_what_is_left_of_an_entry_keeps_its_verdict_and_its_own_cues(home, hmem):
    write_entries(home, text := "Dated Marta in Lisbon; nut allergy")
    facts.save(Home(home), replace(facts.new(text), verdict="keep", cues=["lisbon", "dinner", "menu"]))
    hmem("forget", "Marta", "--yes")
    fact = facts.stored(Home(home), "[erased]; nut allergy")
    assert (fact.verdict, list(fact.cues)) == ("keep", ["dinner", "menu"])


@pytest.mark.parametrize("mishap", ["none", "clock", "damaged", "emptied", "deleted"])
def test_an_import_does_not_bring_it_back(mishap, home, hmem, export, monkeypatch):
    hmem("remember", FACT)
    monkeypatch.setenv("HMEM_NOW", "2001-01-01T00:00:00" if mishap == "clock" else "2035-01-01T00:00:00")
    hmem("forget", "biopsy", "--yes")
    marks = home / "hmem/erased.json"
    if mishap == "deleted":
        marks.unlink()
    elif mishap in ("damaged", "emptied"):
        marks.write_text("[{" if mishap == "damaged" else "[]")
    hmem("import", "sessions", export)
    assert (holders(home, "biopsy"), holders(home / "hmem/notes", "boat is red") != []) == ([], True)


def test_two_homes_keep_what_each_has_forgotten(home, hmem, export, tmp_path):
    old = tmp_path / "old"
    (old / "memories").mkdir(parents=True)
    for text in (FACT, "Odile's divorce hearing is on the ninth.", "The kiln is hot."):
        hmem("remember", text, "--home", old)
    hmem("forget", "biopsy", "--yes", "--home", old)
    hmem("forget", "divorce", "--yes")
    assert hmem("install", "--from", old).code == 0
    hmem("import", "sessions", export)
    assert holders(home / "hmem", "biopsy") == holders(home / "hmem", "divorce") == []
    assert "The kiln is hot." in hmem("search", "kiln").stdout


def test_the_agents_terminal_cannot_save_it_back_and_the_users_can(home, hmem, monkeypatch):
    hmem("forget", "biopsy", "--yes")
    with monkeypatch.context() as patch:
        patch.setenv("HERMES_SESSION_ID", "s1")
        assert [hmem(*words).code for words in (("remember", FACT), ("write", "A", "--text", FACT))] == [1, 1]
    assert hmem("remember", FACT).code == 0


def test_the_marks_of_format_1_still_hold(home):
    def mark(words):
        return hmac.new(b"k", words.encode(), "sha256").hexdigest()[:16]

    (home / ".env").write_text("# hmem erase key: k\n")
    marks = {"anywhere": [[mark("josé")[:4], 3, mark("josé s biopsies")]], "sentences": [mark("it hurts")]}
    (home / "hmem").mkdir()
    (home / "hmem/erased.json").write_text(json.dumps([{"time": "2026", "audience": "global", "session": ""} | marks]))
    blank = erased.of(Store.open(Home(home)), "global").blank
    assert blank("Rows. José's biopsies are due. It hurts.") == "Rows. [erased] [erased]"


def test_a_guest_who_forgets_the_same_words_leaves_the_owners_verdict(home):
    write_entries(home, FACT)
    facts.save(Home(home), replace(facts.new(FACT), verdict="keep"))
    store, guest = Store.open(Home(home)), Viewer("user:t:1")
    remember.keep(Notebook(store, guest), FACT, source="test")
    assert forget.forget(store, guest, "biopsy", by="guest").removed != []
    assert facts.stored(Home(home), FACT).verdict == "keep"


def test_hermess_logs_are_named(home, hmem):
    (home / "logs").mkdir()
    (home / "logs/agent.log").write_text(f"turn: {FACT}")
    assert hmem("forget", "biopsy", "--yes", "--json").json["still_in"] == ["logs/agent.log"]


def test_an_import_loses_its_hashes_and_still_undoes(home, hmem, tmp_path):
    (source := tmp_path / "vault").mkdir()
    (source / "Diary.md").write_text(f"The boat is red. {FACT}\n")
    hmem("import", "notes", source)
    (note,) = home.rglob("Diary.md")
    guesses = [hashlib.sha256(note.read_bytes()).hexdigest(), hmem("read", "Diary", "--json").json["id"]]
    hmem("forget", "biopsy", "--yes")
    assert [guess for guess in guesses if guess.encode() in everything(home)] == []
    assert (hmem("undo").code, note.exists()) == (0, False)


def test_the_index_keeps_the_other_notes_and_no_byte_of_the_text(home, hmem):
    hmem("write", "Kiln", "--text", "The kiln is hot.")
    hmem("write", "Health", "--text", f"The boat is red. {FACT}")
    write_entries(home, FACT)
    hmem("search", "biopsy")
    hmem("forget", "biopsy", "--yes")
    index = (home / "hmem/index.db").read_bytes()
    assert [word in index for word in (b"The kiln is hot.", b"biops", b"monda")] == [True, False, False]
    assert hmem("search", "boat", "--json").json["hits"][0]["text"] == "The boat is red. [erased]"
