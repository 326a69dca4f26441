"""What a message calls for, unasked."""

import pytest

from hmem.recall import search, transcripts, view
from hmem.recall.transcripts import Turn
from hmem.store.scope import Viewer


@pytest.fixture
def recalled(store):
    return lambda message, **options: [hit.text for hit in search.prefetch(store, Viewer(), message, **options)]


@pytest.fixture
def chat(store):
    def add(day, *said, people=("user", "assistant")):
        turns = [Turn(f"{day}.{at}", day, f"2031-{day}T10:00", people[at % 2], text) for at, text in enumerate(said)]
        transcripts.append(store, "global", "conversations", turns)

    return add


def test_a_fact_is_called_for_by_a_cue_or_its_subject_whatever_else_is_said(hmem, recalled):
    hmem("remember", pump := "Irrigation: the Grundfos needs priming by hand.", "--cues", "dry lawn, on the go, полив")
    hmem("remember", allergy := "The user has a sesame allergy and avoids restaurants that cook with it.")
    padding = "My cousin arrives from Ghent at noon with three heavy suitcases, and"
    for words in ("the lawns look dry", "irrigation is off", "the grundfos rattles", "проблема с поливом"):
        assert recalled(f"{padding} {words}") == [pump]
    assert recalled(f"{padding} which restaurant would you suggest?") == [allergy]
    for words in ("the paint is dry", "we go at once", "he writes by hand"):
        assert recalled(f"{padding} {words}") == []


def test_a_rule_that_was_only_said_has_a_place_among_closer_matches(chat, recalled):
    chat("01-01", rule := "Always give oven temperatures in Celsius when I ask for a recipe.", "Noted.")
    chat("01-02", "I dislike hotels on main roads.", "Noted.")
    for day in range(1, 25):
        chat(f"02-{day:02}", f"I baked banana bread with {day} walnuts.", "Nice.")
    assert f"user: {rule}" in recalled("Give me a recipe for banana bread with walnuts.")
    assert recalled("Can you recommend a hotel in Tallinn?") == ["user: I dislike hotels on main roads."]
    assert recalled("How far away is the moon?") == []


def test_routine_chats_do_not_bury_the_note(chat, put, ids, recalled):
    put("policy.md", policy := "Backups of the Tern cluster are kept for 45 days.", title="Policy")
    for run in range(1, 29):
        chat(
            f"02-{run:02}", f"Check the Tern cluster backups, run {run}.", f"The Tern cluster backups passed run {run}."
        )
    assert "policy" in ids("Tern cluster backups")
    assert policy in recalled("Tern cluster backups")


def test_five_wordings_take_one_place_and_like_facts_each_their_own(chat, recalled):
    wordings = ["My editor is Helix.", "I use Helix as my editor.", "Helix is my editor of choice.",
                "The editor that I like is Helix.", "My favourite editor is Helix."]  # fmt: skip
    others = ["My son is allergic to peanuts.", "My son is allergic to pollen.", "My son is not allergic to pollen."]
    for day, text in enumerate([*wordings, *others], 1):
        chat(f"01-{day:02}", text, "Noted.")
    assert recalled("Which editor do I use?") == [f"user: {wordings[-1]}"]
    assert len(recalled("What is my son allergic to?")) == 3


def test_the_newest_statement_has_a_place(chat, recalled):
    for day in range(1, 25):
        chat(
            f"01-{day:02}", *(text for hour in range(3) for text in (f"The water meter reading was {day}{hour}.", "OK"))
        )
    chat("09-10", newest := "Checked the water meter this morning and it shows 468.", "Noted.")
    assert recalled("What was my most recent water meter reading?")[0] == f"user: {newest}"


@pytest.mark.parametrize("people", [("user", "assistant"), ("Ines (user)", "assistant"), ("Ines", "Bo")])
def test_a_short_answer_is_recalled_by_its_question(chat, recalled, people):
    chat(
        "01-01", "We adopted one.", "What is the kitten called?", "Marzipan.", "Sweet.", "Fix the gate.", people=people
    )
    assert f"{people[0]}: Marzipan." in recalled("What is the kitten called?")


def test_a_short_follow_up_takes_its_subject_from_the_turns_before(chat, recalled):
    chat("01-01", said := "In Naples the Vesuvio Garden is my hotel.", "Noted.")
    before = ["I have a trip next month.", "Shall I look at hotels in Naples?"]
    assert recalled("Yes, what do you recommend?") == recalled("Thanks.", before=before) == []
    assert recalled("Yes, what do you recommend?", before=before) == [f"user: {said}"]
    assert recalled("Yes, please.", before=before) == [f"user: {said}"]


@pytest.mark.parametrize(
    ("said", "asked"),
    [
        ("Мы заказали зелёную софу на фабрике.", "Откуда зелёная софа?"),
        ("Я оставил старий велосипед у брата.", "Що зі старим велосипедом?"),
        ("Zapasowe klucze leżą w szufladzie.", "Gdzie jest zapasowy klucz?"),
        ("Die alten Fahrräder stehen im Keller.", "Wo ist das alte Fahrrad?"),
        ("Las llaves nuevas están en el cajón.", "¿Dónde está la llave nueva?"),
        ("Yedek anahtarlar mavi çekmecede.", "Yedek anahtar nerede?"),
        ("我的上司过生日是十二月。", "我上司的生日到底是啥时候呢？"),
    ],
)
def test_word_forms_match_in_other_languages(chat, recalled, said, asked):
    chat("01-01", said, "OK", "The gate squeaks.", "OK")
    assert recalled(asked) == [f"user: {said}"]


def test_a_word_itself_is_found_behind_any_number_of_its_other_forms(chat, store, monkeypatch):
    monkeypatch.setattr(view, "MOST_LOOSE", 4)
    chat("01-01", "Klucz leży przy szafie.")
    for day in range(1, 9):
        chat(f"02-0{day}", f"Szafa {day} stoi.")
    found = [hit.text for hit in search.search(store, Viewer(), "szafie?")]
    assert sorted(found) == ["user: Klucz leży przy szafie.", "user: Szafa 7 stoi.", "user: Szafa 8 stoi."]


@pytest.mark.parametrize("when", ["tomorrow", "on Tuesday", "on 11 March", "завтра"])
def test_a_day_that_was_spoken_of_is_found_on_that_day(chat, recalled, monkeypatch, when):
    chat("03-10", said := f"I see the dentist {when}.", "Noted.")
    chat("02-01", "The plumber comes today.", "Noted.")
    monkeypatch.setenv("HMEM_NOW", "2031-03-11T08:00")
    assert recalled("What do I have on today?") == recalled("What is on 11 March?") == [f"user: {said}"]
    monkeypatch.setenv("HMEM_NOW", "2031-03-20T08:00")
    assert recalled("What do I have on today?") == []


def test_a_hit_is_found_again_by_its_place(chat, put, store):
    chat("01-01", "The kiln fires slowly.", "Noted.")
    put("a/kiln.md", "The kiln fires to cone six.")
    hits = search.prefetch(store, Viewer(), "kiln fires")
    (store.state / "index.db").unlink()
    places = [hit.place for hit in hits]
    assert {place: hit.text for place, hit in search.at(store, Viewer(), places).items()} == {
        hit.place: hit.text for hit in hits
    }
    assert (len(hits), search.at(store, Viewer("user:slack:7"), places)) == (2, {})


def test_names_that_begin_alike_are_kept_apart(hmem, chat, recalled):
    facts = ["Alexander is allergic to walnuts.", "Alexandra is allergic to walnuts.", "Alexandria has a library."]
    for text in facts:
        hmem("remember", text)
    assert sorted(recalled("Who is allergic to walnuts?")) == facts[:2]
    assert recalled("What do I know about Alexander?") == facts[:1]
    for text in facts:
        name = text.split()[0]
        assert hmem("search", name.lower(), "--json").json["hits"][0]["text"] == text
        assert [one["text"] for one in hmem("show", name, "--json").json["current"]] == [text]


def test_the_exact_word_goes_before_a_newer_one_that_begins_alike(hmem):
    for text in (first := "The transformer is in the shed.", "The transfer case is in the barn.", "Transfusions help."):
        hmem("remember", text)
    assert hmem("search", "transformer", "--json").json["hits"][0]["text"] == first


def test_a_speaker_is_told_from_one_whose_name_begins_alike(store, chat):
    chat("01-01", "My bicycle is green.", "My bicycle is black.", people=("Christina", "Christopher"))
    for name, colour in (("Christina", "green"), ("Christopher", "black")):
        assert colour in search.search(store, Viewer(), f"What is the bicycle of {name} like?")[0].text
