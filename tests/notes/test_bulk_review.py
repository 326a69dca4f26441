"""Many candidates at once, in the terminal and in the chat."""

import pytest

from hmem.base.errors import Refused
from hmem.conversation.identity import Caller
from hmem.hermes.home import Home
from hmem.notes.operations import Notebook
from hmem.plugin import slash
from hmem.store.folder import Store
from hmem.store.scope import Viewer
from support.homes import read_entries, write_entries


@pytest.fixture
def chat(home):
    return lambda line, viewer=None: slash.answer(Notebook(Store.open(Home(home)), viewer or Viewer()), Caller(), line)


@pytest.fixture
def propose(hmem):
    return lambda text, *options: hmem("capture", "--text", text, *options, "--json").json["id"]


def waiting(hmem):
    return {item["id"] for item in hmem("review", "--json").json["items"]}


def test_several_ids_or_a_whole_source(hmem, propose):
    sources = ("agent", "agent", "sync: a.md", "sync: b.md", "mail")
    ids = [propose(f"Port {number} is open.", "--source", source) for number, source in enumerate(sources)]
    assert hmem("approve", ids[0], "mistyped", "--yes").code == 1
    assert hmem("approve", "--from", "sync").code == 1
    assert waiting(hmem) == set(ids)
    assert [one["id"] for one in hmem("approve", *ids[:2], "--yes", "--json").json["decisions"]] == ids[:2]
    assert hmem("reject", "--from", "sync").code == 0
    assert waiting(hmem) == {ids[4]}
    assert "The sources are: mail" in hmem("approve", "--from", "agent", "--yes").stderr


def test_one_refusal_holds_up_no_other(hmem, propose):
    ids = [propose(letter * 3500, "--tier", "system") for letter in "ab"] + [propose("Likes tea.")]
    result = hmem("approve", *ids, "--yes", "--json")
    assert (result.code, [one["id"] for one in result.json["refused"]], waiting(hmem)) == (1, [ids[1]], {ids[1]})


def test_the_chat_shows_what_the_terminal_shows(hmem, propose, chat):
    propose("Likes tea\u200b\U000e0041\U000e0100\u3164.")
    propose("Owns a boat.")
    terminal = hmem("review").stdout.strip()
    assert all(part in terminal for part in ("tea\\u200b\\U000e0041\\U000e0100\\u3164.", "(2 of 2)"))
    assert chat("review").startswith(terminal)


def test_the_chat_pages_the_queue_and_approves_only_what_it_showed(hmem, propose, chat):
    for letter in "abc":
        propose(f"{letter} " * 700)
    first = chat("review")
    assert ("(2 of 3)" in first, "(3 of 3)" in first, "/hmem review 3" in first) == (True, False, True)
    assert "(3 of 3)" in chat("review 3")
    assert chat(first.rpartition("/hmem ")[2]).startswith("Approved")
    assert len(waiting(hmem)) == 1
    assert chat("reject --from command line").startswith("Rejected")
    assert waiting(hmem) == set()


def test_the_chat_undoes_only_the_callers_own_changes(hmem, chat):
    guest = Viewer("user:t:1")
    chat("remember The guest has locker 12.", guest)
    hmem("write", "Plan", "--text", "The owner's plan.")
    assert "locker" in chat("undo", guest)
    assert hmem("read", "Plan").code == 0
    redo = chat("undo").rpartition("/hmem ")[2]
    assert hmem("read", "Plan").code == 1
    chat(redo)
    assert hmem("read", "Plan").code == 0


def test_the_chat_shows_a_tidy_applies_it_and_takes_it_back(home, chat):
    write_entries(home, *(entries := ["Shell is zsh.", "The NAS password is Tall-Heron-4471."]))
    with pytest.raises(Refused):
        chat("tidy --apply", Viewer("user:t:1"))
    plan = chat("tidy")
    assert ("Tall-Heron" in plan, read_entries(home)) == (False, entries)
    applied = chat(plan.rpartition("/hmem ")[2])
    assert "Tall-Heron" not in applied + read_entries(home)[1]
    chat(applied.rpartition("/hmem ")[2])
    assert read_entries(home) == entries
