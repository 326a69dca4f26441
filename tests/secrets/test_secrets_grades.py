"""Sure and doubtful secrets, and taking a wrong guess back."""

import pytest

from hmem.hermes import envfile
from hmem.hermes.home import Home
from hmem.secrets.finder import find
from hmem.store.credentials import Credentials
from hmem.store.snapshot import Snapshots

DOUBTFUL = "The sunshine desk is slow. Its password is sunshine."
SURE = "The NAS password is Heron-2208."


@pytest.fixture
def fresh(home):
    return lambda: Credentials(Home(home))


@pytest.mark.parametrize(
    ("text", "grades"),
    [
        (SURE, [True]),
        ("VNC on 5901 pwd ropesdesk. Runs Debian.", [True]),
        ("password: xkcdvbn", [True]),
        (DOUBTFUL, [False]),
        ("The wifi password is Marianne.", [False]),
        ("amqp://guest:guest@localhost", [False]),
        ("API key→Desktop/", []),
        ("--- PASS: TestParseConfig (0.00s)", []),
    ],
)
def test_the_grade(text, grades):
    assert [secret.sure for secret in find(text)] == grades


def test_a_doubtful_value_is_masked_only_where_it_stands_and_only_unattended(fresh):
    assert fresh().mask(DOUBTFUL) == fresh().replace(DOUBTFUL) == DOUBTFUL
    assert fresh().mask(DOUBTFUL, unattended=True) == "The sunshine desk is slow. Its password is [secret]."


def test_history_keeps_a_doubtful_value_out_of_the_env_file(fresh, home):
    snapshots = Snapshots(credentials := fresh())
    data = f"{DOUBTFUL}\r\n{SURE}".encode()
    snapshot = snapshots.take(data)
    credentials.save()
    assert list(envfile.read(Home(home)).values()) == ["Heron-2208"]
    assert snapshots.restore(snapshot) == data


def test_a_declared_value_is_moved(fresh):
    credentials = fresh()
    credentials.declare("amazing", "shed")
    assert credentials.replace("Say amazing at the shed.") == "Say $HMEM_SHED_VALUE at the shed."
    credentials.save()
    assert (fresh().mask("amazing"), fresh().false_alarms()) == ("[secret]", {})


@pytest.mark.parametrize("said", [SURE, "Heron-2208"])
def test_no_secret_holds_until_it_is_undone(fresh, hmem, said):
    assert hmem("secret", "allow", said).code == 0
    assert fresh().find(SURE) == []
    assert hmem("undo").code == 0
    assert [secret.value for secret in fresh().sure(SURE)] == ["Heron-2208"]


def test_no_secret_outranks_the_env_file_and_a_declaration_outranks_that(fresh, hmem, home):
    (home / ".env").write_text("HMEM_SHED_VALUE=plover77\n")
    assert fresh().mask("plover77") == "[secret]"
    assert hmem("secret", "allow", "$HMEM_SHED_VALUE").code == 0
    assert (credentials := fresh()).mask("plover77") == "plover77"
    assert list(credentials.declare("plover77").values()) == [None]
    assert credentials.mask("plover77") == "[secret]"


def test_a_sentence_does_not_clear_a_value_from_the_env_file(fresh, hmem, home):
    (home / ".env").write_text("NAS_PASSWORD=Heron-2208\n")
    refused = hmem("secret", "allow", SURE)
    assert (refused.code, "NAS_PASSWORD" in refused.output, "Heron" in refused.output) == (1, True, False)
    assert fresh().sure(SURE)


def test_earlier_false_alarms_are_listed_and_no_longer_mask(fresh, home):
    false = {"HMEM_A_VALUE": "Desktop/", "HMEM_B_VALUE": "TestParseConfig", "HMEM_C_VALUE": "/data/db"}
    true = {"HMEM_D_VALUE": "Heron-2208", "HMEM_E_VALUE": "4471", "HMEM_F_VALUE": "sunshine", "FOLDER": "Desktop/"}
    envfile.store(Home(home), false | true)
    envfile.store(Home(home), {"HMEM_G_VALUE": "postgres"}, declare=["HMEM_G_VALUE"])
    assert fresh().false_alarms() == false
    assert fresh().find("TestParseConfig writes to Desktop/") == []
