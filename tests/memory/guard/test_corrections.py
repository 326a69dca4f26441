"""The memory tool and facts that change: it shows like ones, reaches those in notes, and lets passing ones end."""

import pytest

from support.hermes import every_release, newest_release
from support.homes import read_entries, write_entries
from support.judging import id_of, notes_text, tidy
from support.model import call

TERSE = "Brightwater: rate 95 EUR an hour, net 30, purchase order 4471"
TRIP = "The user is staying in Munich."


def test_a_save_shows_like_facts_with_ids_that_replaces_takes(agent, home, hmem):
    hmem("remember", "The user works at Tallow Labs.")
    assert "similar" not in agent(guest="7").add("Works in a bakery.", "user")
    agent().memory(action="remove", target="user", old_text="bakery")
    (old,) = agent().add("Works at Birch Freight.", "user")["similar"]
    assert hmem("remember", "Works at Birch Freight.", "--replaces", old["id"]).code == 0
    assert (read_entries(home, "USER.md"), notes_text(home, "memories")) == (["Works at Birch Freight."], "")


@pytest.mark.parametrize("command", [("remember",), ("write", "Clients", "--text")])
def test_the_memory_tool_corrects_a_fact_in_a_note(agent, hmem, command):
    hmem(*command, TERSE)
    edit = {"action": "replace", "target": "memory", "old_text": "rate 95"}
    assert not agent(guest="7").memory(**edit, content=TERSE.replace("95", "1"))["success"]
    assert TERSE in agent().memory(**edit, content="Brightwater: rate 110 EUR an hour")["error"]
    assert agent().memory(**edit, content=TERSE.replace("95", "110"))["retired"] == TERSE
    hits = hmem("search", "Brightwater", "--json").json["hits"]
    assert [(hit["text"], hit["status"]) for hit in hits] == [
        (TERSE.replace("95", "110"), "unreviewed"),
        (TERSE, "retired"),
    ]


def test_a_replace_that_drops_a_clause_shows_it(agent):
    (talk := agent()).add(TERSE)
    done = talk.memory(
        action="replace", target="memory", old_text="rate 95", content="Brightwater: rate 110 EUR an hour"
    )
    assert "purchase order 4471" in done["warning"]


def test_a_moved_entry_leaves_its_note_after_its_last_day_and_an_undo_holds(agent, home, hmem, monkeypatch):
    monkeypatch.setenv("HMEM_NOW", "2031-01-05T10:00:00")
    (talk := agent()).add(TRIP.replace("Munich", "Munich" + ", near the station" * 20), until="2031-01-11")
    tidy("--apply", "--target", "1", move={"Travel": [id_of("Munich")]})
    assert "Munich" in hmem("read", "Travel").stdout
    monkeypatch.setenv("HMEM_NOW", "2031-01-12T10:00:00")
    assert talk.hears("Am I staying in Munich?") == ""
    assert (hmem("read", "Travel").code, "archived" in talk.told[-1]) == (1, True)
    hmem("undo", hmem("history", "--json").json["changes"][0]["id"])
    assert "Munich" in talk.hears("Am I staying in Munich?")


def test_the_agent_cannot_merge_by_itself(agent, home):
    write_entries(home, "Be brief.", "Keep it short.")
    merge = [{"ids": [id_of("brief"), id_of("short")], "text": "Answer briefly."}]
    assert "user's yes" in agent().judge(merge=merge)["error"]


@pytest.mark.host
@every_release
def test_the_first_prompt_after_its_last_day_lacks_the_entry(hermes, hmem, home):
    hmem("install", "--guard")
    write_entries(home, "Tea is at four.", file="USER.md")
    hermes.variables["HMEM_NOW"] = "2031-01-05T10:00:00"
    save = call("memory", action="add", target="user", content=TRIP, verdict="keep", until="2031-01-11")
    hermes.chat("Keep this.", [save, "Kept."], toolsets="memory")
    assert TRIP in read_entries(home, "USER.md")
    hermes.variables["HMEM_NOW"] = "2031-01-12T10:00:00"
    (request,) = hermes.chat("Hello", ["Hi."], toolsets="memory")
    assert ("Tea is at four." in request.system, TRIP in request.system) == (True, False)


@pytest.mark.host
@newest_release
def test_a_phone_number_that_hermes_masks_is_refused(hermes, hmem, home):
    hmem("install", "--provider")
    save = call("hmem_remember", text="The plumber is on +447700900123.")
    *_, request = hermes.chat("Keep the number.", [save, "I could not."], toolsets="memory")
    assert "memory tool" in request.body["messages"][-1]["content"]
    assert notes_text(home, "memories") == ""
