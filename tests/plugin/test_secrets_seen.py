"""A secret that comes up in a conversation reaches no file of ours."""

import json
from collections import Counter
from pathlib import Path

import pytest

from hmem.base import decoding
from support.homes import holders

VALUE = "Heron-2208-vq"
PASTED = f"The NAS password is {VALUE}"


def finish(talk, home, value=VALUE):
    kept = talk.provider.on_pre_compress(talk.messages)
    talk.close()
    talk.tool("search", query="NAS")
    assert holders(home / "hmem" / "notes", "[secret]")
    assert not holders(home / "hmem", value)
    assert value not in kept


@pytest.mark.parametrize(
    ("value", "turns"),
    [
        (VALUE, [(PASTED, f"I signed in with {VALUE} and it worked.")]),
        (VALUE, [(PASTED, "Thanks."), ("Try again", f"Trying {VALUE} once more on the NAS.")]),
        (VALUE, [("Mount the NAS", "What is the password for the NAS?"), (VALUE, f"Mounted using {VALUE}.")]),
        (VALUE, [(f"Try {VALUE} on the NAS", "What is that?"), (PASTED, "Understood.")]),
        ("swordfish", [("My NAS password is swordfish", "So swordfish it is.")]),
        ("48151", [("The door PIN is 48151", "I typed 48151 at the door.")]),
    ],
    ids=["in the reply", "turns later", "as an answer", "labelled afterwards", "a plain word", "a short PIN"],
)
def test_a_value_is_masked_wherever_it_is_repeated(agent, home, monkeypatch, value, turns):
    talk = agent()
    for turn in turns:
        talk.say(*turn)
    finish(talk, home, value)
    assert not (home / ".env").exists()


def test_a_value_from_a_tool_result_is_masked_but_a_sample_word_is_not(agent, home):
    talk = agent()
    output = f"DB_PASSWORD={VALUE}\nPOSTGRES_PASSWORD=postgres\n"
    talk.messages.append({"role": "tool", "content": json.dumps({"output": output})})
    talk.say("What does the file hold?", f"It has {VALUE} for the postgres container.")
    finish(talk, home)
    assert holders(home / "hmem" / "notes", "postgres container")


def test_a_value_from_the_env_file_is_masked(agent, home):
    (home / ".env").write_text(f"NAS_TOKEN={VALUE}\n")
    talk = agent()
    talk.say("What did you use?", f"I used {VALUE} on the NAS.")
    finish(talk, home)


def test_no_tool_stores_a_value_that_has_lost_its_label(agent, home):
    talk = agent()
    talk.tool("write", title="NAS", content="It is in the cellar.")
    talk.recall(PASTED)
    for verb, arguments in [
        ("remember", {"text": f"Use {VALUE} on the NAS"}),
        ("remember", {"text": f"Use {VALUE} on the NAS", "kind": "explicit"}),
        ("write", {"title": VALUE, "content": "NAS"}),
        ("write", {"title": "Other", "content": "NAS", "tags": [VALUE]}),
        ("edit", {"name": "NAS", "operation": "append", "content": VALUE}),
        ("move", {"name": "NAS", "destination": VALUE}),
    ]:
        error = talk.tool(verb, **arguments)["error"]
        assert "secret value" in error
        assert VALUE not in error
    assert not holders(home, VALUE)


def test_a_value_from_before_a_restart_is_still_known(agent, home):
    from hermes_state import SessionDB

    log = SessionDB(home / "state.db")
    log.create_session("resumed", "cli")
    log.append_message("resumed", "user", PASTED)
    log.close()
    assert "secret value" in agent("resumed").tool("remember", text=f"Use {VALUE} on the NAS")["error"]


def test_a_value_saved_bare_to_hermes_memory_stays_out_of_mirror_and_history(agent, home, hmem):
    talk = agent()
    talk.say(PASTED)
    talk.memory(action="add", target="memory", content=f"Type {VALUE} in the cellar.")
    talk.memory(action="remove", target="memory", old_text="cellar")
    finish(talk, home)
    assert f"_VALUE='{VALUE}'" in (home / ".env").read_text()


def test_the_env_file_and_the_settings_are_read_again_only_once_they_have_changed(agent, home, monkeypatch):
    (home / ".env").write_text(f"NAS_TOKEN={VALUE}\n")
    (home / "config.yaml").write_text("memory: {provider: hmem}\n")
    (home / "hmem").mkdir()
    (home / "hmem/config.yaml").write_text("tools: all\n")
    monkeypatch.setattr(decoding, "_SETTLED_NS", 0)
    reads, real = Counter(), Path.read_bytes
    monkeypatch.setattr(Path, "read_bytes", lambda path: reads.update([path]) or real(path))
    talk = agent()
    talk.say(f"Use {VALUE} there.")
    talk.say("And again.")
    assert [reads[home / name] for name in (".env", "config.yaml", "hmem/config.yaml", "hmem/FORMAT")] == [1] * 4
    (home / ".env").write_text("NAS_TOKEN=another-1234\n")
    talk.say("Use another-1234 now.")
    assert (reads[home / ".env"], holders(home / "hmem", "another-1234")) == (2, [])


def test_no_secret_holds_in_a_conversation_under_way(agent, home, hmem):
    talk = agent()
    talk.say(PASTED)
    assert hmem("secret", "allow", VALUE).code == 0
    assert "error" not in talk.tool("remember", text=f"The sample is {VALUE}")
