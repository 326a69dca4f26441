"""Forgetting, and keeping a secret, for someone who has only a chat."""

import json
import re

import pytest

from hmem.hermes import envfile
from hmem.hermes.home import Home
from support.gateway import Gateway
from support.hermes import every_release
from support.homes import holders, read_entries
from support.model import call

FACT, VALUE = "Marta's biopsy is on Monday.", "Heron-2208-vq"


@pytest.mark.host
@every_release
def test_in_a_real_gateway(hermes, hmem, home):
    hmem("install", "--provider")
    (home / "hmem" / "config.yaml").write_text("owners: ['filechat:ann']\n")
    save = call("memory", action="add", target="memory", content=FACT)
    with Gateway(hermes, users=("ann", "bob"), toolsets=("memory", "session_search")) as chat:
        chat.say("bob", "My own biopsy was fine.", ["Good."])
        pasted = chat.say("ann", f"Keep this: the NAS password is {VALUE}", ["Type the command."]).requests[0]
        kept = chat.say("ann", re.search(r"/hmem secret keep \w+", pasted.user)[0]).reply
        assert (envfile.read(Home(home))["HMEM_NAS_VALUE"], VALUE in kept) == (VALUE, False)

        chat.say("ann", FACT, [save, "I hope it is not melanoma."])
        listing = chat.say("ann", "/hmem forget biopsy").reply
        turns = re.search(r"(\d+)\. \(optional\) The turns around", listing)[1]
        done = chat.say("ann", re.sub(r"(:[\d-]+) ", rf"\1,{turns} ", listing[listing.rindex("/hmem ") :])).reply
        (session,) = re.findall(r"hermes sessions delete (\S+)", done)
        again = chat.say("ann", "That is all.", [save, call("hmem_remember", text=FACT), "Bye."]).requests[-1]
        assert ["erased for good" in result for result in again.results[-2:]] == [True, True]

        search = [call("session_search", query="Marta"), "Nothing."]
        found = chat.say("ann", "Any news?", search, group="team", thread="1").requests[-1].results[-1]
        assert [word in found for word in (session, "Monday", "melanoma", VALUE)] == [True, False, False, False], found
        assert (read_entries(home), holders(home / "hmem", "Monday")) in (([], []), ([""], []))

        assert chat.say("ann", f"Keep it after all. {FACT}", [save, "Kept."]).requests[-1].result["success"]
    assert json.loads(hmem("status", "--json").stdout)["provider"]["faults"] == []
    assert "Deleted" in hermes.run("sessions", "delete", session, "--yes").stdout
