"""hmem show: what is in every prompt, the topics, and all on one subject."""

import json

import pytest

from hmem.conversation import showing
from hmem.conversation.identity import Caller
from hmem.hermes.home import Home
from hmem.memory import remember
from hmem.notes.operations import Notebook
from hmem.plugin import slash
from hmem.store.folder import Store
from hmem.store.scope import Viewer
from support.homes import files_under, write_entries

GUEST = Viewer("user:telegram:42")


def texts(statements):
    return [statement["text"] for statement in statements]


def topics(hmem):
    return {topic["name"]: topic["count"] for topic in hmem("show", "--json").json["topics"]}


@pytest.fixture
def notebook(home):
    return lambda viewer=GUEST: Notebook(Store.open(Home(home)), viewer)


def test_an_empty_home_says_so_and_gains_no_file(hmem, home):
    shown = hmem("show")
    assert "About you (USER.md): 0% full, 0 of 1,375 characters" in shown.stdout
    assert "No notes yet." in shown.stdout
    assert "Nothing is known" in hmem("show", "kiln").stdout
    assert files_under(home) == {}


def test_the_overview_has_the_prompt_and_counts_only_what_is_outside_it(hmem, home, keep):
    (home / "config.yaml").write_text("memory:\n  provider: hmem\n")
    write_entries(home, "Ines throws pots.", file="USER.md")
    write_entries(home, "The kiln is booked on Fridays.")
    keep("Answer in British English.", "--tier", "system")
    hmem("remember", "The kiln fires to cone 6.", "--topic", "Kiln")
    hmem("remember", "The kiln cools for two days. " + "It must not be opened. " * 60, "--topic", "kiln")
    hmem("remember", "The kiln is on loan.", "--topic", "Kiln", "--until", "2020-01-01")
    hmem("remember", "Bins go out on Monday.")
    hmem("write", "Firing log", "--folder", "Studio", "--text", "## 2026-01-02\n\nBisque.\n\n## 2026-01-09\n\nGlaze.")
    parts = hmem("show", "--json").json["prompt"]
    assert [texts(part["entries"]) for part in parts] == [
        ["Ines throws pots."],
        ["The kiln is booked on Fridays."],
        ["Answer in British English."],
    ]
    assert (parts[1]["usage"]["chars"], parts[1]["usage"]["limit"]) == (30, 2200)
    assert {name.lower(): count for name, count in topics(hmem).items()} == {"kiln": 2, "other notes": 1, "studio": 1}


def test_a_block_is_not_said_to_be_in_a_prompt_that_lacks_it(hmem, keep):
    keep("Answer in British English.", "--tier", "system")
    assert [part["name"] for part in hmem("show", "--json").json["prompt"]] == ["USER.md", "MEMORY.md"]
    assert topics(hmem) == {"Other notes": 1}


def test_a_subject_has_its_facts_wherever_they_stand_and_its_history(hmem, home, tmp_path):
    write_entries(home, "The kiln is booked on Fridays.", "Bins go out on Monday.")
    old = hmem("remember", "It fires to cone 6.", "--topic", "Kiln", "--json").json["id"]
    hmem("remember", "Kilns need a new element yearly.", "--topic", "Upkeep")
    hmem("remember", "The kiln is on loan.", "--until", "2020-01-01")
    hmem("remember", "It fires to cone 8.", "--replaces", old)
    said = {"id": "t1", "session": "s", "time": "2021-03-02T09:00:00", "speaker": "user"}
    turns = [
        said | {"text": "I bought a second kiln from Bruno."},
        said | {"id": "t2", "speaker": "assistant", "text": "A kiln!"},
    ]
    (tmp_path / "turns.jsonl").write_text("\n".join(map(json.dumps, turns)))
    assert hmem("import", "transcript", tmp_path / "turns.jsonl").code == 0

    shown = hmem("show", "the", "kiln", "--json").json
    assert set(texts(shown["current"])) == {
        "The kiln is booked on Fridays.",
        "It fires to cone 8.",
        "Kilns need a new element yearly.",
    }
    history = hmem("show", "kiln").stdout.partition("History\n")[2].splitlines()
    assert history[0].endswith("  no longer so: It fires to cone 6.")
    assert history[1:] == [
        "  2021-03-02  you said: I bought a second kiln from Bruno.",
        "  2020-01-01  no longer so: The kiln is on loan.",
    ]


def test_each_fact_is_shown_with_the_id_that_corrects_it(hmem, home):
    write_entries(home, "The kiln is booked on Fridays.", "The kiln is blue.")
    hmem("remember", "The kiln is hot.")
    (moved := home / "hmem" / "notes" / "moved").mkdir()
    (moved / "Studio.md").write_text("---\nsource: tidy\n---\nThe kiln is old.\n\nThe kiln is wide.\n")
    for fact in hmem("show", "kiln", "--json").json["current"]:
        assert f"{fact['text']}  ({fact['id']})" in hmem("show", "kiln").stdout
        corrected = hmem("remember", fact["text"].replace("kiln", "oven"), "--replaces", fact["id"], "--json")
        assert corrected.json["retired"] == fact["text"]
    assert len(hmem("show", "oven", "--json").json["current"]) == 5


@pytest.mark.parametrize("subject", ['"', "a OR b)", "*", "NEAR(", "窑", "x" * 5000])
def test_any_text_is_a_subject(hmem, subject):
    hmem("remember", "Bins go out on Monday.")
    assert hmem("show", subject, "--json").json["current"] == []


def test_a_large_home_fits_one_screen_and_json_has_it_all(hmem, home):
    for file in ("USER.md", "MEMORY.md"):
        write_entries(home, *(f"Shelf {n} holds pots. " * 9 for n in range(40)), file=file)
    for number in range(60):
        (folder := home / "hmem" / "notes" / f"Area {number}").mkdir(parents=True)
        (folder / "note.md").write_text(f"Shelf {number} is dusted weekly. " * 12)
    for subject in ([], ["shelf"]):
        text = hmem("show", *subject).stdout
        assert len(text.splitlines()) <= 24
        assert len(text) < 3500
    assert "and 40 more topics" in hmem("show").stdout
    assert len(hmem("show", "shelf", "--json").json["current"]) == 100


def test_it_keeps_to_the_audience(hmem, home, notebook):
    write_entries(home, "The kiln is booked on Fridays.")
    hmem("remember", "The kiln cost 900 euros.", "--topic", "Money")
    remember.keep(notebook(), "My kiln shelf is the top one.", source="user")
    seen = slash.answer(notebook(), Caller(), "show kiln") + slash.answer(notebook(), Caller(), "show")
    assert ("Fridays" in seen, "top one" in seen, "900" in seen, "Money" in seen) == (True, True, False, False)
    assert showing.topics(notebook()) == [showing.Topic("Other notes", 1)]
    assert "top one" not in hmem("show", "kiln").stdout
    assert topics(hmem) == {"Money": 1}


def test_no_secret_value_is_shown(hmem, home):
    write_entries(home, "The router password is Xk29!vbq77Lm.", file="USER.md")
    write_entries(home, "The router takes Xk29!vbq77Lm at its panel.")
    for subject in ([], ["router"]):
        shown = hmem("show", *subject, "--json").stdout
        assert "at its panel" in shown
        assert "vbq77" not in shown


def test_the_agents_tool_shows_the_same_and_keeps_to_the_audience(hmem, agent):
    hmem("remember", "The kiln cost 900 euros.", "--topic", "Money")
    assert agent().tool("show", subject="kiln")["text"] == hmem("show", "kiln").stdout.rstrip("\n")
    guest = agent(platform="telegram", user_id="42", chat_id="42", chat_type="dm")
    assert "Nothing is known" in guest.tool("show", subject="kiln")["text"]
    assert "Money" not in guest.tool("show")["text"]
