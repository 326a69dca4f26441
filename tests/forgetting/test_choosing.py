"""Forget takes the clause, finds what search finds, and erases only what was listed or is plainly narrow."""

import re
import shlex

import pytest

from hmem.conversation.identity import Caller
from hmem.hermes.home import Home
from hmem.notes.operations import Notebook
from hmem.plugin import slash
from hmem.recall import transcripts
from hmem.store.folder import Store
from hmem.store.scope import Viewer
from support.homes import holders, read_entries, write_entries

TURNS = [
    "How was the regatta?",
    "We came third.",
    "Marta's biopsy is on Monday. They fear the worst.",
    "It is melanoma.",
]


def talked(home, turns=TURNS, session="s1", scope="global"):
    speakers = ("user", "assistant")
    said = [transcripts.Turn(f"t{n}", session, "2026-05-01", speakers[n % 2], text) for n, text in enumerate(turns)]
    return home / "hmem/notes" / transcripts.append(Store.open(Home(home)), scope, "conversations", said)


def take(hmem, text, *wanted):
    """Erase the choices of these kinds, or with these texts."""
    planned = hmem("forget", text, "--json").json
    numbers = [str(one["number"]) for one in planned["choices"] if {one["what"], one["text"]} & set(wanted)]
    return hmem("forget", text, "--take", f"{planned['listing']}:{','.join(numbers)}")


@pytest.mark.parametrize(
    ("text", "before", "after"),
    [
        ("Marta", "Ana; in Porto; ex-partner Marta; nut allergy", "Ana; in Porto; [erased]; nut allergy"),
        ("Marta", "In Porto, ex-partner Marta, nut allergy. Rows.", "In Porto, [erased], nut allergy. Rows."),
        ("Marta", "Vegan | dated Marta | left-handed", "Vegan | [erased] | left-handed"),
        ("Marta", "Friends: Luis, Marta, Joana.", "Friends: Luis, [erased], Joana."),
        ("Marta", "Nut allergy (says Marta). Rows.", "Nut allergy ([erased]). Rows."),
        ("Marta", "Ana has an allergy and Marta has the gout.", "Ana has an allergy and [erased]."),
        ("Marta", "Marta, my ex, has gout; likes tea", "[erased], [erased], [erased]; likes tea"),
        ("Marta", "Marta: gout; diet: vegan", "[erased]: [erased]; diet: vegan"),
        ("Marta", "Rows. Met Marta, who has gout.", "Rows. [erased]"),
        ("Marta", "Rows. Push to main, but only when Marta agrees.", "Rows. [erased]"),
        ("小林", "住在上海，前男友小林，对花生过敏。", "住在上海，[erased]，对花生过敏。"),
        ("Jose Alvarez", "Rows. José Álvarez has gout.", "Rows. [erased]"),
        ("biopsy", "Rows. Two biopsies are due.", "Rows. [erased]"),
        ("divorce", "Rows. Divorced in May.", "Rows. [erased]"),
        ("Marta biopsy", "Rows. Marta’s biopsy is due.", "Rows. [erased]"),
        ("Марта", "Гребёт. Позвони Марте завтра.", "Гребёт. [erased]"),
        ("strasse", "Rows. Lives in the Straße.", "Rows. [erased]"),
        ("marta", "Rows. The handle is MartaSilva. So is marta2024.", "Rows. [erased] [erased]"),
        ("wifi", "Rows. The Wi-Fi is slow.", "Rows. [erased]"),
        ("Łukasz", "Rows. Lukasz sails.", "Rows. [erased]"),
        ("Marta", "ana;porto;ex marta;nuts,tea / rows", "ana;porto;[erased];nuts,tea / rows"),
        ("Marta", "Porto / ex Marta / 1,200 euros", "Porto / [erased] / 1,200 euros"),
        ("biopsy", "Rows. After the biopsy she went home.", "Rows. [erased]"),
        ("Ann Lee", "Rows with Ann. Lee sails. Ann Lee left.", "Rows with Ann. Lee sails. [erased]"),
    ],
)
def test_the_clause_goes_and_the_rest_stays(text, before, after, home, hmem):
    write_entries(home, before)
    assert hmem("forget", text, "--yes").code == 0
    assert read_entries(home) == [after]


def test_what_search_still_finds_is_never_passed_off_as_erased(home, hmem):
    write_entries(home, apart := "Marta had her biopsy on Monday.", "José has gout.")
    assert [hmem("forget", text, "--yes").code for text in ("Marta's biopsy", "José Álvarez")] == [1, 1]
    write_entries(home, apart, "Marta's biopsy is due.")
    assert f"Not erased: {apart}" in hmem("forget", "Marta's biopsy", "--yes").stdout
    assert (take(hmem, "Marta's biopsy", "near").code, holders(home, "biopsy")) == (0, [])


@pytest.mark.parametrize(
    ("text", "near"), [("Ann", "Anne rows."), ("Bill", "Runs the billing."), ("pregnant", "The pregnancy goes well.")]
)
def test_a_word_that_only_looks_alike_is_left_and_reported(text, near, home, hmem):
    write_entries(home, near, f"She said {text}.")
    done = hmem("forget", text, "--yes")
    assert (done.code, f"Not erased: {near}" in done.stdout, read_entries(home)) == (1, True, [near])


def test_some_are_taken_and_others_left(home, hmem):
    write_entries(home, "Friends: Luis, Marta", "Marta, the vet, comes on Fridays.", "Owes Marta ten euros.")
    hmem("remember", "Marta sells the best eggs.")
    assert "MEMORY.md may still hold it" in take(hmem, "Marta", "Marta", "Owes Marta ten euros.").stdout
    assert read_entries(home) == ["Friends: Luis, [erased]", "Marta, the vet, comes on Fridays."]
    assert hmem("search", "eggs", "--json").json["hits"][0]["title"].startswith("Marta sells the best eggs.")


def test_the_rest_of_an_entry_is_offered(home, hmem):
    write_entries(home, "The biopsy is back. It is melanoma.", "Reads about skin. It is melanoma.")
    assert "(optional) The rest of the entry, with 1: It is melanoma." in hmem("forget", "biopsy").stdout
    take(hmem, "biopsy", "around")
    assert read_entries(home) == ["Reads about skin. It is melanoma."]


def test_the_turns_around_a_mention_go_from_that_conversation_alone(home, hmem):
    file, other = talked(home), talked(home, ["What has the dog got?", "It is melanoma."], "s2")
    untouched = other.read_bytes()
    take(hmem, "biopsy", "turns")
    assert re.findall("> (.*)", file.read_text()) == [TURNS[0], "[erased]", "[erased] [erased]", "[erased]"]
    assert other.read_bytes() == untouched


def test_a_whole_conversation_goes_with_its_past(home, hmem):
    file, other = talked(home), talked(home, ["The kiln is hot."], "s2")
    hmem("delete", file.name)
    hmem("undo")
    take(hmem, "biopsy", "conversation")
    assert (file.exists(), other.exists(), holders(home, "regatta")) == (False, True, [])


@pytest.mark.parametrize(
    "entry",
    [
        "Rows. May push to main. Only after Marta has signed off.",
        "Rows. May push to main; needs Marta's approval",
        "Rows. May push to main. That holds only when Marta is in.",
        "Rows. May deploy. Ask Marta first.",
        "Rows. May push to main (only after Marta has signed off).",
        "Rows. Darf auf main pushen. Nur wenn Marta da ist.",
    ],
)
def test_a_rule_does_not_lose_its_condition(entry, home, hmem):
    write_entries(home, entry)
    refused = hmem("forget", "Marta", "--yes")
    assert (refused.code, "condition" in refused.stderr, read_entries(home)) == (1, True, [entry])
    assert hmem(*shlex.split(hmem("forget", "Marta").stdout.rpartition(": hmem ")[2])).code == 0
    assert re.findall(r"\w+", read_entries(home)[0].replace("erased", "")) == ["Rows"]


@pytest.mark.parametrize("word", ["drawer", "the"])
def test_a_word_that_is_all_over_the_store_needs_a_list(word, home, hmem):
    write_entries(home, *(f"Lot {n} is in drawer {n}." for n in range(8)), "Feed the cat.")
    assert (hmem("forget", word, "--yes").code, len(read_entries(home))) == (1, 9)
    assert take(hmem, word, "mention").code == 0


def test_numbers_count_only_for_the_list_that_gave_them(home, hmem):
    write_entries(home, "Owes Marta ten euros.")
    code = hmem("forget", "Marta", "--json").json["listing"]
    wrong = [hmem("forget", "Marta", "--take", answer).code for answer in ("1", f"{code}:", f"{code}:1,9", f"{code}:x")]
    write_entries(home, *(entries := ["Marta is the vet.", "Owes Marta ten euros."]))
    assert (wrong, hmem("forget", "Marta", "--take", f"{code}:1").code, read_entries(home)) == ([2] * 4, 1, entries)


def test_a_chat_erases_only_what_its_message_had_room_to_show(home):
    entries = [f"Drawer {n} holds the {'long ' * 12}ledger." for n in range(60)]
    write_entries(home, *entries)
    notebook = Notebook(Store.open(Home(home)), Viewer())
    listing = slash.answer(notebook, Caller(), "forget drawer")
    slash.answer(notebook, Caller(), listing.rpartition("/hmem ")[2])
    assert len(listing) < 4000
    assert entries != read_entries(home) == [entry for entry in entries if entry not in listing] != []


def test_a_groups_transcript_is_named_and_another_users_is_not(home, hmem):
    group, private = (talked(home, session=name[0], scope=name) for name in ("chat:slack:C1", "user:slack:U2"))
    assert hmem("forget", "biopsy", "--yes", "--json").json["still_in"] == [f"notes/conversations/{group.name}"]
    assert ("biopsy" in group.read_text(), "biopsy" in private.read_text()) == (True, True)
