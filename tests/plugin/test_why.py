"""What was recalled into the latest turns, and who may see that."""

import json

from hmem.conversation import recalled
from hmem.conversation.identity import Caller
from hmem.hermes.home import Home
from hmem.notes.operations import Notebook
from hmem.plugin import slash
from hmem.store.folder import Store
from hmem.store.scope import Viewer

KILN = "To which cone is the Larkspur kiln fired?"


def why_in_chat(home, viewer):
    return slash.answer(Notebook(Store.open(Home(home)), viewer), Caller(), "why")


def test_it_names_each_fact_with_its_day_and_conversation(agent, hmem, home, monkeypatch):
    assert "No recall is on record" in hmem("why").stdout
    monkeypatch.setenv("HMEM_NOW", "2031-03-04T09:00:00")
    first = agent()
    first.say("The Larkspur kiln is fired to cone 6.")
    first.tool("remember", text="The glaze cupboard key hangs behind the calendar.")
    monkeypatch.setenv("HMEM_NOW", "2031-03-09T09:00:00")
    later = agent()
    injected = [later.say(message) for message in (KILN, "Where is the glaze cupboard key?", "Thank you!")]
    assert ("cone 6" in injected[0], "calendar" in injected[1], injected[2]) == (True, True, "")

    thanks, key, kiln, *_ = hmem("why", "--json").json["turns"]

    assert thanks["facts"] == []
    (said,), (remembered,) = kiln["facts"], key["facts"]
    assert ("cone 6" in said["text"], "calendar" in remembered["text"]) == (True, True)
    assert said["date"] == remembered["date"] == "2031-03-04"
    assert said["conversation"] == remembered["conversation"] != ""
    assert f'2031-03-04, from the conversation "{said["conversation"]}"' in why_in_chat(home, Viewer())

    hmem("delete", remembered["id"])
    assert (hmem("why", "--json").json["turns"][1]["gone"], "calendar" in hmem("why").stdout) == (1, False)


def test_the_record_is_bounded_holds_no_words_and_keeps_to_its_audience(agent, hmem, home):
    guest = {"platform": "telegram", "user_id": "7"}
    agent(**guest).say("The Larkspur kiln is fired to cone 6.")
    for _ in range(recalled.TURNS_EACH + 2):
        assert "cone 6" in agent(**guest).recall(KILN)

    kept = (home / "hmem" / "recalled.json").read_text("utf-8")
    assert len(json.loads(kept)) == recalled.TURNS_EACH
    assert not any(word in kept.lower() for word in ("larkspur", "kiln", "cone"))
    assert "cone 6" in why_in_chat(home, Viewer("user:telegram:7"))
    assert "No recall is on record" in why_in_chat(home, Viewer("user:telegram:8"))
    assert hmem("why", "--json").json["turns"] == []


def test_the_agent_is_told_only_of_its_own_workspace(agent, hmem, repository, monkeypatch):
    monkeypatch.chdir(repository("studio"))
    hmem("remember", "The Larkspur kiln is fired to cone 6.")
    agent().say(KILN)
    monkeypatch.chdir(repository("office"))
    assert "cone 6" in hmem("why").stdout
    monkeypatch.setenv("HMEM_AUDIENCE", "global")
    assert "cone 6" not in hmem("why").stdout
