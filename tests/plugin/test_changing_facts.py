"""A fact that changes: the newer comes first, and one that is retired or withdrawn is never recalled."""

import pytest

from support.homes import files_under, write_entries

RATE = "The user's hourly rate is {} euros."
QUESTION = "What is my hourly rate?"


@pytest.fixture
def on(monkeypatch):
    return lambda day: monkeypatch.setenv("HMEM_NOW", f"2031-{day}T10:00:00")


def standings(talk, query):
    return [(hit["text"], hit["status"]) for hit in talk.tool("search", query=query)["hits"]]


def put(home, path, text, **meta):
    (file := home / "hmem/notes" / path).parent.mkdir(parents=True, exist_ok=True)
    file.write_text("---\n" + "".join(f"{key}: {value}\n" for key, value in meta.items()) + f"---\n{text}\n", "utf-8")
    return file


def test_remember_shows_the_look_alikes_and_the_newer_fact_comes_first(agent, on, home):
    talk = agent()
    write_entries(home, "Hourly rate: 60 euros.", "Tea is at four.")
    on("01-05")
    old = talk.tool("remember", text=RATE.format(70))
    talk.tool("remember", text="The user's dog is called Biscuit.")
    on("03-09")
    new = talk.tool("remember", text=RATE.format(85))
    assert {(one["id"], one["date"], one["text"]) for one in new["similar"]} == {
        (old["id"], "2031-01-05", RATE.format(70)),
        ("", "", "Hourly rate: 60 euros."),
    }
    assert "replaces" in new["next"]
    recalled = agent().recall(QUESTION)
    places = [recalled.index(part) for part in ("2031-03-09", "85 euros", "2031-01-05", "70 euros")]
    assert places == sorted(places)
    assert [text for text, _ in standings(talk, QUESTION)] == [
        RATE.format(85),
        RATE.format(70),
        "Hourly rate: 60 euros.",
    ]


def test_a_retired_fact_and_what_repeated_it_are_marked_and_not_recalled(agent, on):
    on("01-05")
    first = agent()
    first.say("My hourly rate is 70 euros.", "Understood: an hourly rate of 70 euros.")
    old = first.tool("remember", text=RATE.format(70))
    first.close()
    agent().say(QUESTION, "It is 70 euros.")
    on("03-09")
    talk = agent()
    kept = talk.tool("remember", text=RATE.format(85))
    new = talk.tool("remember", text=RATE.format(85), replaces=old["id"])
    assert (new["id"], new["retired"], new.get("similar")) == (kept["id"], RATE.format(70), None)
    recalled = agent().recall(QUESTION)
    assert "85 euros" in recalled
    assert "70 euros" not in recalled
    best, *others = talk.tool("search", query=QUESTION)["hits"]
    assert (best["id"], best["status"]) == (new["id"], "unreviewed")
    assert len(others) >= 4
    assert {(hit["status"], hit["replaced_by"]) for hit in others} == {("retired", new["id"])}


def test_the_rest_of_a_message_outlives_the_fact_that_was_retired(agent, on):
    on("01-05")
    (talk := agent()).say("My hourly rate is 70 euros, and my studio is in Trondheim harbour.")
    old = talk.tool("remember", text=RATE.format(70))
    on("03-09")
    talk.tool("remember", text=RATE.format(85), replaces=old["id"])
    recalled = agent().recall("Where in Trondheim is my studio?")
    assert "[retired] and my studio is in Trondheim harbour." in recalled
    assert "70 euros" not in recalled


def test_a_value_may_come_true_again(agent, on):
    talk, name = agent(), None
    for day, rate in (("01-05", 70), ("02-05", 85), ("03-05", 70)):
        on(day)
        name = talk.tool("remember", text=RATE.format(rate), replaces=name)["id"]
    assert [status for _, status in standings(talk, QUESTION)] == ["unreviewed", "retired", "retired"]
    recalled = agent().recall(QUESTION)
    assert ("2031-03-05" in recalled, "70 euros" in recalled, "85 euros" in recalled) == (True, True, False)


def test_a_correction_reaches_as_far_as_the_fact(agent, hmem, repository, monkeypatch):
    old = hmem("remember", RATE.format(70), "--json").json
    monkeypatch.chdir(repository("shop"))
    assert old["id"] in hmem("remember", RATE.format(85)).stdout
    assert hmem("remember", RATE.format(85), "--replaces", old["id"], "--json").json["scope"] == "global"
    monkeypatch.chdir(repository("blog"))
    assert standings(agent(), QUESTION) == [(RATE.format(85), "unreviewed"), (RATE.format(70), "retired")]


def test_one_undo_takes_a_correction_back(hmem, home):
    old = hmem("remember", RATE.format(70), "--json").json
    before = files_under(home / "hmem/notes")
    assert f"Retired: {RATE.format(70)}" in hmem("remember", RATE.format(85), "--replaces", old["id"]).stdout
    assert hmem("undo").code == 0
    assert files_under(home / "hmem/notes") == before


def test_one_fact_of_a_topic_note_is_retired_and_the_note_is_left_as_it_is(agent, home, on):
    on("01-05")
    body = f"## 2030-02-01\n\n{RATE.format(70)}\n\nInvoices go out on Fridays.\n\n## 2030-06-01\n\nVAT is 25 percent."
    file = put(home, "moved/Billing.md", body, id="billing", source="tidy", scope="shared", created="2031-01-01")
    before, talk = file.read_bytes(), agent()
    assert "billing#" in talk.tool("remember", text=RATE.format(85), replaces="billing")["error"]
    (old,) = talk.tool("remember", text=RATE.format(85))["similar"]
    assert (old["text"], old["date"]) == (RATE.format(70), "2030-02-01")
    guest = agent(platform="telegram", user_id="2")
    assert "Only the owner" in guest.tool("remember", text=RATE.format(1), replaces=old["id"])["error"]
    assert talk.tool("remember", text=RATE.format(85), replaces=old["id"])["scope"] == "shared"
    assert file.read_bytes() == before
    for reader in (agent(), guest):
        assert ("85 euros" in (recalled := reader.recall(QUESTION)), "70 euros" in recalled) == (True, False)
    assert "Fridays" in agent().recall("When do invoices go out?")


def test_a_remembered_fact_ranks_above_the_turn_that_it_came_from_but_not_above_news(agent, on, monkeypatch):
    on("01-05")
    (talk := agent()).tool("remember", text=RATE.format(70))
    monkeypatch.setenv("HMEM_NOW", "2031-01-05T10:00:05")
    talk.say("My hourly rate is seventy.")
    on("03-09")
    agent().say("My hourly rate is 85 euros.")
    texts = [text for text, _ in standings(talk, QUESTION)]
    assert texts == ["user: My hourly rate is 85 euros.", RATE.format(70), "user: My hourly rate is seventy."]


def test_a_turn_can_be_replaced_by_its_id(agent):
    agent().say("My hourly rate is 70 euros.")
    (talk := agent()).tool("remember", text=RATE.format(70))
    (turn,) = (hit for hit in talk.tool("search", query=QUESTION)["hits"] if hit["tier"] == "transcript")
    talk.tool("remember", text=RATE.format(85), replaces=turn["id"])
    assert ("85 euros" in (recalled := agent().recall(QUESTION)), "70 euros" in recalled) == (True, False)


def test_an_approved_fact_is_replaced_only_by_approval(agent, approved, hmem):
    old = approved(RATE.format(70))
    new = agent().tool("remember", text=RATE.format(85), replaces=old)
    assert new["status"] == "pending"
    assert "70 euros" in agent().recall(QUESTION)
    hmem("approve", new["id"], "--yes")
    assert standings(agent(), QUESTION) == [(RATE.format(85), "approved")]


def test_a_correction_that_cannot_be_made_is_refused_with_the_cause(agent, home):
    talk = agent()
    old = talk.tool("remember", text=RATE.format(70))["id"]
    new = talk.tool("remember", text=RATE.format(85), replaces=old)["id"]
    put(home, "mirror/tea.md", "Tea is at four.", id="m00000007ea", source="dropped from MEMORY.md", scope="shared")
    before = files_under(home / "hmem/notes")
    for name, cause in {
        old: f"already replaced by {new}",
        "nothing": "No note has",
        "m00000007ea": "memory tool",
        "MEMORY.md": "memory tool",
    }.items():
        assert cause in talk.tool("remember", text=RATE.format(90), replaces=name)["error"]
    assert "already says" in talk.tool("remember", text=RATE.format(85), replaces=new)["error"]
    assert (
        "No note has" in agent(platform="telegram", user_id="2").tool("remember", text="Mine.", replaces=new)["error"]
    )
    assert files_under(home / "hmem/notes") == before


def test_what_memory_dropped_is_withdrawn_but_a_note_that_keeps_it_is_not(agent, home, on):
    on("01-05")
    agent().say("The boiler is serviced by Halvorsen every October.")
    agent().tool("remember", text="The spare key is under the blue pot.")
    dropped = {"tier": "archive", "source": "dropped from MEMORY.md", "created": "2031-02-01T10:00:00"}
    put(home, "mirror/a.md", "Boiler serviced by Halvorsen every October.", id="m000000000a", **dropped)
    put(home, "mirror/b.md", "The spare key is under the blue pot.", id="m000000000b", **dropped)
    talk = agent()
    assert {status for _, status in standings(talk, "boiler Halvorsen")} == {"withdrawn"}
    assert talk.recall("When does Halvorsen service the boiler?") == ""
    assert talk.recall("Where is the spare key?").count("blue pot") == 1


def test_what_was_learned_is_listed_as_facts_and_counted(agent, hmem, home, on):
    body = "## 2030-02-01\n\nInvoices go out on Fridays.\n\n## 2031-03-08\n\nVAT is 25 percent."
    put(home, "moved/Billing.md", body, title="Billing", source="tidy", created="2031-03-08")
    on("03-07")
    (talk := agent()).say("We moved the office to Bergen in the spring, can you draft a notice?")
    talk.say("Thanks, great!")
    old = talk.tool("remember", text=RATE.format(70))["id"]
    on("03-09")
    talk.tool("remember", text=RATE.format(85), replaces=old)
    talk.tool("write", title="Lease", content="It runs for five years.", tags=["office"])
    talk.close()
    week = talk.tool("recent")
    assert [(item["date"], item["text"]) for item in week["facts"]] == [
        ("2031-03-09", RATE.format(85)),
        ("2031-03-08", "VAT is 25 percent."),
        ("2031-03-09", "Lease: It runs for five years."),
        ("2031-03-07", "We moved the office to Bergen in the spring"),
    ]
    assert week["counts"]["kinds"] == {"fact": 2, "document": 1, "conversation": 1, "retired": 1}
    billing = talk.tool("recent", timeframe="all", topic="billing")["counts"]
    assert (billing["topics"], billing["months"]) == ({"Billing": 2}, {"2031-03": 1, "2030-02": 1})
    assert [item["text"] for item in talk.tool("recent", kind="retired")["facts"]] == [RATE.format(70)]
    assert "fact, document" in talk.tool("recent", kind="gossip")["error"]
    assert agent(platform="telegram", user_id="2").tool("recent", timeframe="all")["facts"] == []
    printed = hmem("recent").stdout
    assert ("Bergen" in printed, "Conversation 2031" in printed) == (True, False)
