"""What the guard keeps from the model and from memory: erased text, and values that were once refused."""

import json
import re

import pytest

from hmem.base.errors import HmemError
from hmem.conversation.identity import Caller
from hmem.conversation.session import Conversation
from hmem.hermes import envfile
from hmem.hermes.home import Home
from hmem.notes.operations import Notebook
from hmem.plugin import slash
from hmem.store.folder import Store
from hmem.store.scope import Viewer
from support.homes import holders, read_entries, write_entries

FACT, VALUE = "Odile's divorce hearing is on the ninth.", "quokka4821"


def typed(home, line, guest=None):
    viewer, caller = (Viewer(f"user:t:{guest}"), Caller("t", guest, guest)) if guest else (Viewer(), Caller())
    return slash.answer(Notebook(Store.open(Home(home)), viewer), caller, line)


def command_in(text, action):
    return re.search(rf"/hmem (secret {action} \w+)", text)[1]


def searched(talk, **result):
    answer = json.dumps({"success": True, "results": [result]})
    return json.loads(talk.hooks.run_tool("session_search", {}, lambda _: answer, talk.session))["results"][0]


def test_an_open_conversation_saves_it_again_only_once_the_user_has_told_it(agent, home, hmem):
    conversation = Conversation(Home(home), Caller(), None, "one")
    conversation.end_turn(FACT, "Noted.")
    talk = agent()
    hmem("forget", "divorce", "--yes")
    talk.hears("Did you forget about the divorce?")
    assert [talk.add(text)["success"] for text in (FACT, "Odile is getting divorced.")] == [False, False]
    assert not agent("theirs", guest="7").add(FACT)["success"]
    talk.hears(f"Keep it after all. {FACT}")
    assert (talk.add(FACT)["success"], agent("two").add(f"Soon: {FACT}")["success"]) == (True, False)
    edit = {"action": "replace", "old_text": "Odile", "content": f"{FACT} She is well."}
    assert agent("three").memory(**edit)["success"]


def test_session_search_loses_what_was_erased_but_not_what_was_told_again(agent, home, hmem):
    Conversation(Home(home), Caller(), None, "old").end_turn(FACT, "Noted.")
    hmem("forget", "divorce", "--yes")
    agent("later").hears("My own divorce is through.")
    calls = [{"function": {"arguments": json.dumps({"content": FACT})}}]
    old = searched(agent(), session_id="old", snippet="...hearing is on", content=f"Rows. {FACT}", tool_calls=calls)
    assert (old["content"], "hearing" in json.dumps(old)) == ("Rows. [erased]", False)
    assert searched(agent(), session_id="later", content="My own divorce is through.")["content"].endswith("through.")


def test_session_search_loses_secrets(agent, home):
    (home / ".env").write_text("NAS_PASSWORD=Maplefrog482\n")
    (talk := agent()).hears(f"The shop's password is {VALUE}")
    found = searched(talk, session_id="old", snippet=f">>>{VALUE}<<<", content="Try Maplefrog482.", title="PIN: 8841")
    assert found == {"session_id": "old", "snippet": "[secret]", "content": "Try [secret].", "title": "PIN: [secret]"}


@pytest.mark.parametrize("value", [VALUE, "marigold"])
def test_a_refused_value_is_known_however_it_is_worded_next(value, agent):
    talk = agent()
    assert [talk.add(text)["success"] for text in (f"Its password is {value}.", f"Type {value} there.")] == [False] * 2
    assert talk.add("The shop opens at nine.")["success"]


def test_the_agent_contests_and_the_user_decides(agent, home):
    talk, text = agent(), "The demo's password is Heron-2208-vq."
    error = talk.add(text)["error"]
    assert talk.judge(**json.JSONDecoder().raw_decode(error[error.index("{") :])[0])["success"]
    assert not talk.add(text)["success"]
    command = command_in(" ".join(talk.told), "allow")
    with pytest.raises(HmemError, match="Only the owner"):
        typed(home, command, guest="7")
    typed(home, command)
    assert (talk.add(text)["success"], read_entries(home)) == (True, [text])


def test_pasted_secrets_reach_the_env_file_without_being_repeated(agent, home):
    offers = [agent().hears(f"Keep this: the shop's password is {value}") for value in (VALUE, "wombat7723")]
    answers = [typed(home, "secret"), *(typed(home, command_in(offer, "keep")) for offer in offers)]
    assert envfile.read(Home(home)) == {"HMEM_SHOP_VALUE": VALUE, "HMEM_SHOP_2_VALUE": "wombat7723"}
    assert (VALUE in " ".join([*offers, *answers]), holders(home, VALUE)) == (False, [".env"])
    assert (
        agent().hears(f"The password is {VALUE}") == agent("theirs", guest="7").hears("My password is Xq7!mmv42") == ""
    )


def test_a_value_can_be_typed_after_a_name_of_ours_only(home):
    typed(home, "secret keep HMEM_NAS_VALUE two words")
    for line in (f"secret keep {VALUE}", f"secret keep PATH {VALUE}", f"secret keep HMEM_NAS_VALUE {VALUE}"):
        with pytest.raises(HmemError) as refusal:
            typed(home, line)
        assert VALUE not in str(refusal.value)
    assert envfile.read(Home(home)) == {"HMEM_NAS_VALUE": "two words"}


def test_a_summary_with_a_secret_is_masked_and_kept(home):
    line = "Run sshpass -p Juniper7730 ssh -p 2222 ana@10.0.0.4 every morning."
    conversation = Conversation(Home(home), Caller(), None, "one")
    conversation.end_turn(f"The backup box is slow again.\n{line}", "I will check it.")
    conversation.end([])
    (summary,) = home.rglob("*-summary.md")
    assert ("-p [secret] ssh -p 2222 ana@10.0.0.4" in summary.read_text(), holders(home, "Juniper7730")) == (True, [])


@pytest.mark.parametrize("options", [(), ("--json",)])
def test_a_command_that_does_not_mask_still_prints_no_secret(options, home, hmem):
    write_entries(home, "Rows.")
    hmem("write", "Plan", "--text", "Rows.", "--folder", VALUE)
    (home / ".env").write_text(f"SHOP_PASSWORD={VALUE}\n")
    shown = hmem("recent", *options).output + hmem("read", "Plan", *options).output
    assert ("Plan" in shown, VALUE in shown) == (True, False)
