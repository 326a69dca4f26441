"""A value that becomes known leaves what was stored before, and history still undoes."""

import pytest

from hmem.hermes import envfile
from hmem.hermes.home import Home
from hmem.store import purge
from hmem.store.folder import Store
from support.homes import holders, write_entries

VALUE = "Maplefrog482"


def traces(home):
    named = [path.name for path in (home / "hmem").rglob("*") if VALUE.lower() in path.name.lower()]
    return holders(home / "hmem", VALUE) + holders(home / "hmem", VALUE.lower()) + named


def set_secret(hmem, name="HMEM_NAS_VALUE", value=VALUE):
    result = hmem("secret", "set", name, "--json", stdin=value)
    assert result.code == 0, result.output
    return result.json


def test_it_leaves_notes_names_history_and_index_and_each_change_undoes(hmem, home):
    assert hmem("write", f"NAS {VALUE}", "--text", f"Archive, {VALUE}.").code == 0
    assert hmem("edit", f"NAS {VALUE}", "append", "--text", "In the cellar.").code == 0
    hmem("search", "archive")
    assert set_secret(hmem, "NAS_LOGIN")["notes"] == 1
    assert traces(home) == []
    (note,) = (home / "hmem" / "notes").rglob("*.md")
    assert (note.name, "Archive, $NAS_LOGIN." in note.read_text()) == ("nas-secret.md", True)
    assert hmem("undo").code == 0
    assert "cellar" not in note.read_text()
    assert (hmem("undo").code, note.exists()) == (0, False)


def test_an_entry_that_hermes_dropped_comes_back_whole(hmem, home):
    write_entries(home, "Base.", f"NAS: archive, {VALUE}")
    hmem("write", "A", "--text", "Anything.")
    write_entries(home, "Base.")
    hmem("history")
    set_secret(hmem)
    assert traces(home) == []
    assert hmem("undo").code == 0
    assert VALUE in (home / "memories" / "MEMORY.md").read_text()


def test_a_tidy_takes_the_value_out_of_earlier_history_and_still_undoes(hmem, home):
    write_entries(home, "Base.")
    hmem("write", "A", "--text", "Anything.")
    write_entries(home, "Base.", f"NAS: archive, {VALUE}")
    hmem("history")
    write_entries(home, "Base.", f"The NAS password is {VALUE}.")
    before = (home / "memories" / "MEMORY.md").read_bytes()
    assert hmem("tidy", "--apply").code == 0
    assert (traces(home), VALUE in hmem("history").output) == ([], False)
    assert hmem("undo").code == 0
    assert (home / "memories" / "MEMORY.md").read_bytes() == before


def test_a_note_written_by_hand_is_named_and_left_alone(hmem, home):
    hmem("write", "A", "--text", "Anything.")
    (mine := home / "hmem" / "notes" / "mine.md").write_text(f"Use {VALUE}.\n")
    hmem("edit", "mine", "append", "--text", "More.")
    assert set_secret(hmem)["still_in"] == ["mine.md"]
    assert [name.rpartition("/")[2] for name in traces(home)] == ["mine.md"]
    assert hmem("undo").code == 0
    assert mine.read_text() == f"Use {VALUE}.\n"


def test_a_value_added_by_hand_leaves_history_and_copies_but_no_other_note(hmem, home):
    hmem("write", "Kept", "--text", f"Use {VALUE}.")
    copy = home / "hmem" / "notes" / "talk.md"
    copy.write_text(f"---\nid: t1\nsource: conversation\ntier: transcript\n---\nTry {VALUE} there.\n")
    (home / ".env").write_text(f"DATABASE_URL=postgres://app:{VALUE}@db/app\n")
    purge.catch_up(Store.open(Home(home)))
    assert [name.rpartition("/")[2] for name in traces(home)] == ["kept.md"]
    assert "Try $HMEM_DATABASE_URL_VALUE there." in copy.read_text()
    assert hmem("undo").code == 0


@pytest.mark.parametrize(
    ("line", "known"),
    [
        *((f"{name}=xzwmwaew42", True) for name in ("PGPASSWORD", "API_KEY_2", "WIFI_PSK", "github_token", "NAS")),
        ("BORG_PASSPHRASE='four plain little words'", True),
        ("AWS_SECRET_ACCESS_KEY=/mlyfbdcJx3TD+F8265e3MOzAb12Cd34Ef56Gh78", True),
        ("LLM_MODEL=claude-sonnet-4-5", False),
        ("SLACK_HOME_CHANNEL=C04AB12CD3X", False),
        ("TELEGRAM_ALLOWED_USERS=5512034981", False),
        ("MAX_TOKENS=128000", False),
        ("SSH_KEY=/home/ana/.ssh/id_ed25519", False),
        ("TZ=Europe/Amsterdam", False),
        ("OPENAI_API_KEY=your-key-here", False),
    ],
)
def test_which_values_in_the_env_file_are_known(home, line, known):
    (home / ".env").write_text(line + "\n")
    variables = envfile.read(Home(home))
    assert list(envfile.secret_values(variables)) == list(variables.values()) * known


@pytest.mark.parametrize("value", ["it's", 'say "hi"', "a\\b", "end\\", "a\\\\b's", " padded ", "#hash", "$HOME", "é€"])
def test_each_of_hermess_readers_gets_the_value(hmem, home, value):
    from agent.secret_scope import load_env_file
    from hermes_cli.config import load_env

    set_secret(hmem, value=value + "\n")
    read = [reader["HMEM_NAS_VALUE"] for reader in (envfile.read(Home(home)), load_env(), load_env_file(home / ".env"))]
    assert read == [value] * 3


@pytest.mark.parametrize("value", ["one\r\ntwo\n", "a\rb", "${X}"])
def test_a_value_that_only_start_up_can_read_is_stored_exactly_with_a_warning(hmem, home, value):
    result = hmem("secret", "set", "HMEM_NAS_VALUE", stdin=value + "\n")
    assert (envfile.read(Home(home)), "/reload" in result.stderr) == ({"HMEM_NAS_VALUE": value}, True)


def test_bytes_that_are_no_text_are_refused(hmem, home):
    assert hmem("secret", "set", "HMEM_NAS_VALUE", stdin=b"caf\xe9-4821").code == 2
    assert not (home / ".env").exists()
