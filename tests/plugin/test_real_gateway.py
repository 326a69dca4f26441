"""The real gateway, offline: the owner, a second user, a thread that they share, and a stranger."""

import json

import pytest

from support.gateway import Gateway
from support.homes import holders, write_entries
from support.model import call

pytestmark = pytest.mark.host
PLACES = {"walnut": ("ann", {}), "flowerpot": ("bob", {}), "mailbox": ("ann", {"group": "team", "thread": "1"})}
QUESTION = "Where is the spare key?"
RULE, PASSWORD = "Ask before anything is deployed.", "Heron-2208-vq"
SEARCH = call("terminal", command="hmem search 'spare key'")


def places(text):
    return [place for place in PLACES if place in str(text)]


def check_the_guard(chat, home):
    """Hermes's files are everyone's. What the guard says goes to one chat only."""
    write_entries(home, *(f"Crate {number} goes to the north quay once its docket is signed." for number in range(95)))
    detail = "The paint shop lists its colours. " * 45
    saves = [call("memory", action="add", target="memory", content=text) for text in (detail, RULE)]
    saves[0].arguments.update(verdict="move", topic="Paint")
    saves[1].arguments.update(verdict="keep")
    saved = chat.say("bob", "Note it.", [*saves, "Saved."])
    assert (saved.requests[-1].result["success"], 'moved "The paint shop' in saved.reply) == (True, True)
    assert places(saved.requests[-1].results[-1]) == []

    save = call("memory", action="add", target="user", content=f"Ann likes {PASSWORD}.")
    refused = chat.say("ann", f"The NAS password is {PASSWORD}", [save, "Not saved."])
    assert (refused.requests[-1].result["success"], "Memory:" in refused.reply) == (False, False)

    elsewhere = chat.say("ann", "Hello.", ["Hello."], group="team", thread="2")
    assert (RULE in elsewhere.requests[0].system, elsewhere.reply, places(elsewhere.requests[0].body)) == (
        True,
        "Hello.",
        [],
    )
    assert holders(home / "hmem", PASSWORD) == holders(home / "memories", PASSWORD) == []


def test_everyone_keeps_to_their_own_notes(hermes, hmem, home, model):
    hermes.expose_hmem()
    hmem("install", "--provider")
    (home / "hmem" / "config.yaml").write_text("owners: ['filechat:ann']\n")
    with Gateway(hermes, users=("ann", "bob")) as chat:
        for place, (user, where) in PLACES.items():
            assert "Kept" in chat.say(user, f"/hmem remember The spare key is by the {place}.", **where).reply
        for number, (place, (user, where)) in enumerate(PLACES.items()):
            job = call("cronjob", action="create", name=f"job{number}", prompt=f"Look, job{number}.", schedule="1d")
            asked = chat.say(user, QUESTION, [SEARCH, job], **where).requests[-1]
            assert places(asked.user) == places(asked.results[0]) == places(asked.body) == [place]
            assert places(chat.say(user, "/hmem search spare key", **where).reply) == [place]

        (script := home.parent / "look.sh").write_text("hmem search 'spare key'\n")
        for place, (user, where) in PLACES.items():
            asked = chat.say(user, "Run the script.", [call("terminal", command=f"sh {script}")], **where).requests[-1]
            assert places(asked.results[-1]) == [place]

        thread = PLACES["mailbox"][1]
        assert places(chat.say("bob", "/hmem search spare key", **thread).reply) == ["mailbox"]
        assert places(chat.say("bob", QUESTION, [SEARCH], **thread).requests[-1].body) == ["mailbox"]

        for text in ("/hmem search spare key", "/hmem remember The gate is painted ochre.", QUESTION):
            stranger = chat.say("eve", text)
            assert (stranger.requests, places(stranger.reply)) == ([], [])
        assert holders(home / "hmem", "ochre") == []

        # Ann starts them all, and each must still be its maker's.
        hermes.run("cron", "create", "1d", "Look, job3.", "--name", "job3", check=True)
        for number, expected in enumerate([*([place] for place in PLACES), []]):
            script = [call("cronjob", action="run", job_id=f"job{number}"), SEARCH, "Looked."]
            (run,) = (
                request
                for request in chat.say("ann", "Run it.", script).requests
                if f"Look, job{number}." in request.user and request.results
            )
            assert (json.loads(run.results[0])["exit_code"] < 2, places(run.body)) == (True, expected)

        check_the_guard(chat, home)
    assert hmem("status", "--json").json["provider"]["faults"] == []
    assert model.refused == []
