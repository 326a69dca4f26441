"""Nothing crosses between workspaces, users, groups or profiles."""

import pytest

from support.hermes import run

FACT = "The launch codename for Larkspur is Periwinkle."
QUESTION = "What is the launch codename for Larkspur?"


def direct(user, platform="telegram"):
    return {"platform": platform, "user_id": user, "chat_id": f"D{user}", "chat_type": "dm"}


def group(user, chat="-100", **more):
    return {"platform": "telegram", "user_id": user, "chat_id": chat, "chat_type": "group", **more}


def fill(talk):
    talk.say(FACT)
    note = talk.tool("write", title="Launch", content=f"{FACT}\n- part_of [[Roadmap]]")
    talk.tool("remember", text=FACT)
    talk.close()
    return note


def assert_hidden(talk, note):
    talk.tool("write", title="Roadmap", content="- includes [[Launch]]")
    seen = [talk.system, talk.recall(QUESTION), talk.tool("search", query=QUESTION), talk.tool("recent")]
    seen += [talk.tool("context", name=name, depth=3) for name in ("Roadmap", "*")]
    assert not any(word in str(seen) for word in ("Periwinkle", note["id"]))
    for name in (note["id"], note["path"], f"memory://{note['permalink']}", "Launch"):
        for verb, more in [("read", {}), ("delete", {}), ("edit", {"operation": "append", "content": "x"})]:
            assert "No note has" in talk.tool(verb, name=name, **more)["error"]


@pytest.mark.parametrize(
    ("writer", "same", "other"),
    [
        (direct("1"), direct("1") | {"thread_id": "9"}, direct("2")),
        (direct("1"), direct("1"), direct("1", "discord")),
        (direct("1"), direct("1"), group("1")),
        (direct("1"), direct("1"), {}),
        ({}, {"platform": "tui"}, direct("1")),
        ({}, {}, {"platform": "api_server"}),
        (group("1"), group("2"), direct("1")),
        (group("1"), group("2"), group("1", "-200")),
        (group("1", thread_id="5"), group("2", thread_id="5"), group("1", thread_id="6")),
        (group("1", "a", thread_id="b"), group("2", "a", thread_id="b"), group("1", "a:b")),
        (direct("U1", "slack"), direct("U1", "slack"), direct("U1", "slack") | {"chat_id": "C0GROUPDM"}),
    ],
)
def test_one_audience_never_reaches_another(agent, writer, same, other):
    note = fill(agent(**writer))
    assert "Periwinkle" in agent(**same).recall(QUESTION)
    assert_hidden(agent(**other), note)


def test_a_workspace_is_shared_by_its_worktrees_and_nothing_else(agent, repository, monkeypatch, tmp_path):
    first, second = repository("one/app"), repository("two/app")
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")
    run("git", "-C", first, *identity, "commit", "--allow-empty", "-m", "Start", check=True)
    run("git", "-C", first, "worktree", "add", tmp_path / "feature", check=True)
    monkeypatch.chdir(first)
    agent().tool("remember", text="Invoices are archived every quarter.", scope="global")
    note = fill(agent())
    (tmp_path / "feature" / "src").mkdir()
    monkeypatch.chdir(tmp_path / "feature" / "src")
    assert "Periwinkle" in agent().recall(QUESTION)
    for folder in (second, tmp_path):
        monkeypatch.chdir(folder)
        assert_hidden(agent(), note)
        assert "every quarter" in agent().recall("When are invoices archived?")


def test_a_resumed_session_follows_hermes_to_its_folder(agent, repository, monkeypatch):
    monkeypatch.chdir(repository("first"))
    note, talk = fill(agent()), agent()
    assert "Periwinkle" in talk.recall(QUESTION)
    talk.provider.on_session_switch("older", reason="resume")
    monkeypatch.chdir(repository("second"))
    assert_hidden(talk, note)


def test_two_profiles_in_one_process(agent, home, monkeypatch, approved):
    work = home / "profiles" / "work"
    work.mkdir(parents=True)
    ours, theirs = agent(), agent(home=work)
    assert_hidden(theirs, fill(ours))
    monkeypatch.setenv("TELEGRAM_ALLOWED_USERS", "1")
    assert agent(**direct("1")).tool("remember", text="Owner here.")["scope"] == "global"
    assert agent(home=work, **direct("1")).tool("remember", text="Guest here.")["scope"] == "user:telegram:1"


@pytest.mark.parametrize(
    ("variables", "owners", "caller", "gets_blocks"),
    [
        ("TELEGRAM_ALLOWED_USERS=1", None, direct("1"), True),
        ("TELEGRAM_ALLOWED_USERS=1", None, direct("2"), False),
        ("TELEGRAM_ALLOWED_USERS=1", None, group("1"), False),
        ("TELEGRAM_ALLOWED_USERS=1", None, direct("1", "discord"), False),
        ("TELEGRAM_ALLOWED_USERS=1,2", None, direct("1"), False),
        ("TELEGRAM_ALLOWED_USERS=1\nGATEWAY_ALLOWED_USERS=2", None, direct("1"), False),
        ("TELEGRAM_ALLOWED_USERS=1,2", "telegram:2", direct("2"), True),
        ("TELEGRAM_ALLOWED_USERS=1", "telegram:2", direct("1"), False),
        ("", "telegram", direct("1"), False),
        ("", "api_server", {"platform": "api_server"}, True),
    ],
)
def test_the_owners_blocks_go_only_to_the_owners_ids(agent, approved, home, variables, owners, caller, gets_blocks):
    approved(FACT, "--tier", "system")
    (home / ".env").write_text(variables)
    if owners:
        (home / "hmem" / "config.yaml").write_text(f"owners: ['{owners}']")
    assert (FACT in agent(**caller).system) is gets_blocks


def test_hmem_in_the_agents_terminal_keeps_to_the_callers_scope(agent, hmem, monkeypatch):
    for facts, word in [({}, "Owner"), (direct("1"), "Alone"), (group("1"), "Together")]:
        agent(**facts).tool("remember", text=f"The Larkspur codename is {word}.")

    def found(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(f"HERMES_SESSION_{name}", value)
        return [hit["text"].split()[-1] for hit in hmem("search", "Larkspur codename", "--json").json["hits"]]

    assert found() == ["Owner."]
    assert found(PLATFORM="telegram", USER_ID="1", CHAT_ID="D1", KEY="agent:main:telegram:dm:D1") == ["Alone."]
    assert found(CHAT_ID="-100", KEY="agent:main:telegram:group:-100:1") == ["Together."]
    assert found(USER_ID="2", CHAT_ID="D2", KEY="agent:main:telegram:dm:D2") == []
    assert hmem("install", "--provider").code == 1


def test_a_person_at_a_terminal_reviews_every_workspace_and_the_agent_does_not(agent, hmem, repository, monkeypatch):
    monkeypatch.chdir(repository("first"))
    item = hmem("remember", "--explicit", "--workspace", "Run the linter first.", "--json").json["id"]
    agent(**direct("1")).tool("remember", text="Call me Captain.", kind="explicit", scope="workspace")
    monkeypatch.chdir(repository("second"))
    monkeypatch.setattr("hmem.cli.common.has_terminal", lambda: True)
    with monkeypatch.context() as inside:
        inside.setenv("HERMES_SESSION_ID", "session")
        assert hmem("review", "--json").json["items"] == []
        assert hmem("approve", item, "--yes").code == 1
    assert [one["id"] for one in hmem("review", "--json").json["items"]] == [item]
    assert hmem("approve", item, "--yes").code == 0
    assert "linter" not in agent().system
    monkeypatch.chdir("../first")
    assert "Run the linter first." in agent().system
