"""Chats with an assistant: what the user told comes first, and asking about it changes nothing."""

import pytest

from hmem.recall import search, speech, transcripts
from hmem.recall.transcripts import Turn
from hmem.store.scope import Viewer

ESSAY = "".join(f"Step {number}: check the logs and restart the service if needed.\n" for number in range(60))


@pytest.fixture
def chat(store):
    def add(session, day, *said):
        roles = ("user", "assistant")
        turns = [
            Turn(f"{session}{at}", session, f"2031-{day}T10:00", roles[at % 2], text) for at, text in enumerate(said)
        ]
        transcripts.append(store, "global", "conversations", turns)

    return add


@pytest.mark.parametrize(
    ("message", "told"),
    [
        ("The lease ends in May, can you draft a notice?", ["The lease ends in May"]),
        ("which editor do I use", []),
        ("Remind me of the port.", []),
        ("It fails. Why?\n```\nport = 1.\n```", ["It fails."]),
        ("I know what should happen next.", ["I know what should happen next."]),
        ("端口是五四三三。对吗？", ["端口是五四三三。"]),
    ],
)
def test_a_message_is_parted_into_what_it_tells_and_what_it_asks(message, told):
    assert speech.parted(message)[0] == told


def test_a_note_outranks_the_users_words_and_those_the_echo(chat, put, ids):
    chat("a", "01-05", "The kiln fires to cone six.", "So the kiln fires to cone six. The kiln is hot when it fires.")
    put("kiln.md", "The kiln fires to cone six.", title="Pottery")
    assert ids("kiln fires cone") == ["kiln", "a0", "a1"]


@pytest.mark.parametrize("remembered", [True, False])
def test_asking_again_and_again_leaves_the_answer_first(chat, put, ids, remembered):
    if remembered:
        put("a0.md", "The user's editor is Helix.", title="Tools")
    else:
        chat("a", "01-05", "My editor is Helix.", "Noted.")
    for number in range(40):
        question = ("Which editor do I use?", "what's my editor")[number % 2]
        chat(f"q{number}-", "02-05", question, f"You use Helix as your editor, as I said {number} times.")
    for using in (search.search, search.prefetch):
        found = ids("Which editor do I use?", k=5, using=using)
        assert "a0" in found
        assert [name[-1] for name in found if name != "a0"] in ([], ["1"])
    assert ids("Which editor do I use?")[0] == "a0"


def test_an_answer_is_recalled_by_its_question_at_the_part_that_matters(chat, store):
    chat("a", "01-05", "How do I renew the wildcard certificate?", f"{ESSAY}Renew the wildcard with lego.\n{ESSAY}")
    (hit,) = search.prefetch(store, Viewer(), "how to renew the wildcard certificate")
    assert (hit.id, "with lego" in hit.text, len(hit.text) < 800) == ("a1", True, True)


def test_a_change_comes_with_the_statement_and_before_it(chat, ids):
    chat("a", "01-05", "The deadline for the harbour mural sketches is 1 April.", "Good luck.")
    for number in range(8):
        chat(f"b{number}-", "01-04", f"I drew harbour mural sketches, batch {number}.", "Nice.")
    chat("c", "02-05", "The mural deadline has moved to 9 April.", "Noted.")
    found = ids("What is the deadline for the harbour mural sketches?", k=3, using=search.prefetch)
    assert found[:2] == ["c0", "a0"]


def test_a_correction_comes_with_the_message_before_it(chat, ids):
    chat("a", "01-05", "The choir rehearses on Tuesdays.", "Noted.", "Sorry, I meant Thursdays.", "Noted.")
    assert ids("When does the choir rehearse?", using=search.prefetch) == ["a2", "a0"]


def test_an_old_preference_is_found_when_advice_is_asked_for(chat, ids):
    chat("a", "01-05", "I prefer quiet hotels.", "Noted.")
    for number in range(12):
        chat(f"b{number}-", "03-05", f"The hotel in Lisbon had {number} floors.", "I see.")
    assert "a0" in ids("Can you suggest a hotel in Lisbon?", k=3)
    assert "a0" not in ids("How many floors did the hotel in Lisbon have?", k=3)


def test_a_day_finds_what_was_said_on_it(chat, ids, monkeypatch):
    chat("a", "03-04", "The pump leaks.", "Oh.")
    chat("b", "03-01", "The gate squeaks.", "Oh.")
    monkeypatch.setenv("HMEM_NOW", "2031-03-05T09:00")
    assert ids("what did we discuss yesterday")[0] == "a0"


def test_a_chat_indexed_turn_by_turn_ranks_as_one_indexed_at_once(store):
    said = [("user", "The otter swims."), ("assistant", "Let me look."), ("assistant", f"{ESSAY} Otters do."),
            ("user", "And herons?"), ("compression", ""), ("user", "The otter dives now.")]  # fmt: skip
    for at, pair in enumerate(said):
        transcripts.append(store, "global", "talk", [Turn(f"t{at}", "s", "2031-01-01T10:00", *pair)])
        grown = search.search(store, Viewer(), "otter heron")
    (store.state / "index.db").unlink()
    assert search.search(store, Viewer(), "otter heron") == grown
    assert {hit.id for hit in grown} == {"t0", "t2", "t3", "t5"}


def test_the_one_note_with_all_of_several_common_words_is_found(put, ids):
    words = ("amber", "birch", "cedar")
    put("0.md", " ".join(words), title="Note")
    for number in range(1, 900):
        put(f"n/{number}.md", f"{words[number % 3]} {words[number % 3 - 1]}", title="Note")
    assert ids(" ".join(words))[0] == "0"
