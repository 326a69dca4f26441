"""route, status, template and secret set."""

import shlex

import pytest

from hmem.hermes import envfile
from hmem.hermes.home import Home
from hmem.notes import templates
from support.homes import files_under, holders, write_entries

AWKWARD = '--The archive\'s folder is "$(touch made)"; `x` \\ é'
OCCASIONAL = ("--frequency", "occasional")


def route(hmem, text, *options):
    return hmem("route", f"--text={text}", *options, "--json").json


@pytest.mark.parametrize("text", [AWKWARD, "The archive holds maps. " * 250 + "End."])
def test_a_routed_command_stores_the_very_text(hmem, home, text):
    advice = route(hmem, text, *OCCASIONAL, "--store", "hmem")
    assert files_under(home) == {}
    kept = hmem("--json", *shlex.split(advice["command"])[1:]).json
    assert text in hmem("read", kept["id"], "--json").json["text"]


def test_route_sends_long_text_to_a_block_and_a_procedure_to_a_skill(hmem):
    long = route(hmem, "The archive holds maps. " * 30, "--frequency", "every", "--store", "hmem")
    assert long["command"].startswith("hmem capture --tier system")
    steps = "To deploy: 1. run the tests, 2. build the image, 3. push it, 4. restart the service."
    call = route(hmem, steps)["tool_call"]
    assert (call["name"], steps in call["arguments"]["content"]) == ("skill_manage", True)


@pytest.mark.parametrize(
    ("provider", "frequency", "start"),
    [
        ("", "every", "memory("),
        ("mem0", "every", "memory("),
        ("hmem", "every", "memory("),
        ("holographic", "occasional", "fact_store("),
        ("omh", "occasional", "omh memory capture"),
    ],
)
def test_route_follows_the_active_provider(hmem, home, provider, frequency, start):
    (home / "config.yaml").write_text(f"memory:\n  provider: '{provider}'\n")
    assert route(hmem, "The archive is in the cellar.", "--frequency", frequency)["command"].startswith(start)


def test_route_warns_of_a_full_file(hmem, case):
    case("nearly-full")
    advice = route(
        hmem, "This machine runs Debian 12 and has two disks in a mirror, one of them slow.", "--frequency", "every"
    )
    assert "hmem tidy" in advice["warnings"][0]


@pytest.mark.parametrize("arguments", [("The db password is Tr0ub4dor&3xq",), ("Tr0ub4dor", "--sensitive")])
def test_route_never_repeats_a_secret(hmem, home, arguments):
    advice = route(hmem, *arguments)
    assert (advice["kind"], advice["command"].startswith("hmem secret set HMEM_")) == ("secret", True)
    assert "tr0ub4dor" not in str(advice).lower()
    assert files_under(home) == {}


def test_secret_set_takes_a_pipe_and_never_an_argument(hmem, home):
    for words in (("HMEM_A_VALUE", "s3cr3t-one"), ("HMEM_A_VALUE=s3cr3t-one",), ("HMEM_A_VALUE", "--value=s3cr3t-one")):
        refused = hmem("secret", "set", *words)
        assert (refused.code, "s3cr3t" in refused.output) == (2, False)
    command = ("secret", "set", "HMEM_A_VALUE")
    assert [hmem(*command, stdin=value).code for value in ("", "s3cr3t-one\r\n", "s3cr3t-one", "two")] == [2, 0, 0, 1]
    assert holders(home, "s3cr3t") == [".env"]
    assert hmem(*command, "--replace", stdin="two").code == 0
    assert envfile.read(Home(home)) == {"HMEM_A_VALUE": "two"}


def test_status_names_variables_but_no_values(hmem, home, keep):
    write_entries(home, "The NAS login is in $HMEM_NAS_VALUE. See READ_ME in $HERMES_HOME.")
    keep("Billing needs ACME_API_KEY.")
    hmem("secret", "set", "HMEM_NAS_VALUE", stdin="s3cr3t-one")
    status = hmem("status", "--json")
    assert {item["name"]: item["set"] for item in status.json["variables"]} == {
        "ACME_API_KEY": False,
        "HMEM_NAS_VALUE": True,
    }
    assert "s3cr3t" not in status.output + hmem("status").output


def test_status_reports_blocks_that_reach_no_prompt(hmem, home, keep):
    keep("Shell is zsh.", "--tier", "system")
    status = hmem("status")
    assert (status.code, "reach no prompt" in status.stdout) == (0, True)
    (home / "config.yaml").write_text("memory:\n  provider: hmem\n")
    status = hmem("status")
    assert (status.code, "plugin is missing" in status.stdout) == (1, True)


def test_a_template_must_be_filled(hmem):
    refused = hmem("template", "environment", "--set", "machine=Pi", "--set", "shell={{shell}}", "--set", "tools= ")
    assert (refused.code, "shell, projects, tools" in refused.stderr) == (1, True)
    assert hmem("template", "environment", "--set", "colour=red").code == hmem("template", "RESUME").code == 2
    assert hmem("review", "--json").json["items"] == []


def test_every_template_fits_at_its_limit_and_not_beyond(hmem):
    for name, template in templates.available().items():
        first, *others = template.placeholders
        room = template.limit - len(template.filled(dict.fromkeys(template.placeholders, "x"))) + 1
        command = ["template", name, *(f"--set={key}=x" for key in others), "--label", name, "--json"]
        assert hmem(*command, f"--set={first}={'y' * (room + 1)}").code == 1
        filled = hmem(*command, f"--set={first}={'y' * room}").json
        if template.note.tier == "index":
            assert len(filled["tool_call"]["arguments"]["content"]) == template.limit
        else:
            assert hmem("approve", filled["id"], "--yes").code == 0
    assert hmem("status", "--json").json["tiers"]["system"]["entries"] == 2


def test_a_dash_leaves_a_templates_line_out(hmem):
    values = ("machine=Debian 12", "shell=-", "projects=-", "tools=uv")
    captured = hmem("template", "environment", *(f"--set={value}" for value in values), "--json").json
    assert hmem("read", captured["id"], "--json").json["text"] == "Machine: Debian 12\nTools to use: uv"


def test_install_adds_the_task_reminder_only_when_asked(home, hmem):
    assert hmem("install", "--json").json["task_reminder"] == "offered"
    assert not (home / "memories/MEMORY.md").exists()
    assert hmem("install", "--task-reminder", "--json").json["task_reminder"] == "added"
    assert "task-memory" in (home / "memories/MEMORY.md").read_text("utf-8")
