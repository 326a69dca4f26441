"""Reading and writing task notes, however they were spelled and saved."""

from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hmem.base.errors import Refused
from hmem.hermes.home import Home
from hmem.store.folder import Store
from hmem.store.scope import Viewer
from hmem.tasks import fields, reminder
from hmem.tasks.briefing import briefing
from hmem.tasks.task import Task
from hmem.tasks.times import read_time
from support.homes import files_under, holders, write_entries

NOW = datetime(2031, 3, 4, 20, 0, tzinfo=UTC)
LONG_AGO = datetime(2020, 1, 1, tzinfo=UTC)
SECRET = "Tr0ub4dor&3x"


def listed(hmem):
    return {task["name"]: task for task in hmem("task", "list", "--json").json["tasks"]}


@pytest.mark.parametrize(
    "text",
    [
        "2031-03-04T14:30:00Z",
        "2031-03-04 14:30:00+0000",
        "2031-03-04 09:30 EST",
        "2031-03-04\xa009:30\xa0est",
        "2031-03-04 22:30 CST",
        "2031-03-04 22:30 UTC+8",
        "2031-03-04 20:00 (GMT+05:30)",
        "2031-03-04 06:30 -08 (after step 2)",
        "2031/3/4 15:30 Europe/Berlin",
        "Tue Mar  4 14:30:00 UTC 2031",
        "March 4th, 2031 at 6:30 am PST",
        "04.03.2031 15:30 CET",
        "03/04/2031 2:30 PM UTC",
        "2031年3月4日 晚上10:30 北京时间",
        "2031-03-04 14:30 UTC - copied 12 files",
        "1930401000",
    ],
)
def test_times(text):
    assert read_time(text, LONG_AGO, NOW) == datetime(2031, 3, 4, 14, 30, tzinfo=UTC)


@pytest.mark.parametrize("text", ["", "just now", "14:30", "step 3", "2031-03-05 10:00 UTC", "2031-13-45 10:00"])
def test_a_time_that_is_incomplete_or_in_the_future_is_not_believed(text):
    assert read_time(text, LONG_AGO, NOW) is None


def test_the_time_of_saving_settles_an_ambiguous_zone():
    saved = datetime(2031, 3, 4, 2, 1, tzinfo=UTC)
    assert read_time("2031-03-04 10:00 CST", saved, NOW).astimezone(UTC).hour == 2
    assert read_time("2031-03-04 10:00 CST", LONG_AGO, NOW).astimezone(UTC).hour == 16


@pytest.mark.parametrize(
    ("written", "status"),
    [
        ("Active, step 2 done", "active"),
        ("not complete", "active"),
        ("Done with the export", "active"),
        ("Completed step 2", "active"),
        ("escalated", "active"),
        ("active - waiting for the build", "active"),
        ("active, awaiting user's approval", "waiting"),
        ("ON_HOLD", "waiting"),
        ("Needs review", "needs-review"),
        ("**COMPLETED** (2031-03-04)", "complete"),
        ("已完成", "complete"),
    ],
)
def test_statuses(written, status, tmp_path):
    notes = {"RESUME.md": f"Status: {written}\n", "CHECKLIST.md": "- [ ] Verify\n"}
    assert Task("a", tmp_path, notes, NOW).status == status


def test_an_emptied_resume_is_not_worked_on(tmp_path):
    assert Task("a", tmp_path, {"RESUME.md": ""}, NOW).status == "needs-review"


@pytest.mark.parametrize(
    "layout",
    [
        "Next action: {}\n",
        "  - **next_action:** {}  \n",
        "Next Action :: {}\n",
        "## Next action\n\n{}\n\n## Mine\n",
        "**Next step**\n{}\n",
        "Next action:\n{}\nKey files: a\n",
        "| Next action | {} |\n",
        "---\nnext_action: {}\n---\n",
    ],
)
def test_a_value_is_replaced_and_nothing_else(layout):
    text = layout.format("Sand it") + "My own line.\n"
    assert fields.get(text, "Next action") == "Sand it"
    changed = fields.put(text, "Next action", "Paint: twice")
    assert fields.get(changed, "Next action") == "Paint: twice"
    assert changed.replace("'", "") == text.replace("Sand it", "Paint: twice")


@given(st.text())
def test_no_value_can_pose_as_another_field(value):
    text = fields.put("Next action: a\nCurrent status: active\n", "Next action", f"x{value}\nCurrent status: complete")
    assert fields.get(text, "Current status") == "active"
    read_time(value, LONG_AGO, NOW)


def test_an_existing_vault_opens_unchanged(hmem, vault, clock):
    before = files_under(vault)
    found = {
        name: (task["status"], task["quiet_minutes"], task["steps_done"], task["next_action"])
        for name, task in listed(hmem).items()
    }
    assert found == {
        "photo-archive": ("active", 10, 2, "Copy the 2003 album & compare checksums"),
        "Tax Return 2030": ("waiting", 525, 2, "Ask which of the two invoices counts"),
        "迁移数据库": ("stalled", 90, 0, "核对两边的行数"),
        "garden-sensors": ("active", 15, 0, "Flash the second board"),
        "old-newsletter": ("complete", None, 0, ""),
        "lost-resume": ("needs-review", None, 1, ""),
    }
    assert files_under(vault) == before


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_beat_keeps_the_users_text_encoding_and_line_ends(hmem, vault, clock, encoding):
    note = vault / "Tasks" / "photo-archive" / "RESUME.md"
    text = note.read_text("utf-8").replace("\n", "\r\n")
    note.write_bytes(text.encode(encoding))
    beaten = hmem("task", "beat", "Photo Archive", "--tick", "2003", "--json").json
    assert (beaten["quiet_minutes"], beaten["steps_done"]) == (0, 3)
    assert note.read_bytes() == text.replace("2031-03-04 03:50 EST", beaten["heartbeat"].replace("T", " ")).encode(
        encoding
    )


def test_the_validator_repairs_without_losing_the_users_text(hmem, vault, clock):
    before = files_under(vault)
    assert "lost-resume had no RESUME.md" in hmem("loop", "run", "validator").stdout
    after = files_under(vault)
    index = "Tasks/Session-Resume-Workflow/WORKFLOW-INDEX.md"
    assert [name for name in before if before[name] != after[name]] == [index]
    assert "Tasks/迁移数据库/DOCS.md" in after
    assert not {"Tasks/Groceries/RESUME.md", "Tasks/Tax Return 2030/CHECKLIST.md"} & set(after)
    assert listed(hmem)["lost-resume"]["heartbeat"] is None
    active, completed = after[index].decode().split("## Completed")
    for words in ("NAS sleeps", "Mum's birthday", "1998 album first", "accordion", "next action: Copy the 2003"):
        assert words in active
    for words in ("**old-newsletter**", "Nothing to boast of", "nearly full in February"):
        assert words in completed
    clock.set(60)
    assert hmem("loop", "run", "validator").stdout.strip() == ""
    assert files_under(vault) == after


def test_the_validator_records_memory_and_warns_once(hmem, home):
    def warns(*entries):
        write_entries(home, *entries)
        return "MEMORY.md is" in hmem("loop", "run", "validator").stdout

    long = "word " * 380
    assert [warns("Uses fish."), warns(long), warns(long, "More."), warns("Less."), warns(long)] == [0, 1, 0, 0, 1]
    assert "Uses fish." in hmem("history", "--json").stdout


@pytest.mark.parametrize("title", ["../../out", "/etc/out", "C:\\out", "..", "CON", "Session-Resume-Workflow", "a\nb"])
def test_a_name_cannot_leave_the_vault(hmem, vault, title):
    made = hmem("task", "new", title, "--json").json
    assert made["folder"] == str(vault / "Tasks" / made["name"])
    assert made["name"].replace("-", "").isalnum()
    assert hmem("task", "done", made["name"], "--json").json["status"] == "complete"


def test_a_symlink_out_of_the_vault_is_named_and_not_followed(hmem, vault, tmp_path):
    (tmp_path / "RESUME.md").write_text("Status: active\n")
    (vault / "Tasks" / "linked").symlink_to(tmp_path)
    assert "leads outside the vault" in hmem("task", "beat", "linked").stderr
    assert "leads outside the vault" in hmem("loop", "run", "validator").stdout
    assert files_under(tmp_path) == {"RESUME.md": b"Status: active\n"}


def test_like_titles_stay_apart_and_an_open_task_is_not_overwritten(hmem):
    assert [hmem("task", "new", title).code for title in ("Port to C++", "Port to C#", "port to c#")] == [0, 0, 1]
    hmem("task", "done", "Port to C#")
    assert [task["status"] for task in listed(hmem).values()] == ["active", "complete"]


def test_a_vault_that_is_out_of_reach_is_not_made_again(hmem, home):
    (home / "hmem").mkdir()
    (home / "hmem" / "config.yaml").write_text("task_vault: ~/unmounted\n")
    refused = hmem("task", "new", "Anything")
    assert (refused.code, "unmounted is not a folder" in refused.stderr) == (2, True)


def test_no_secret_is_written_or_repeated(hmem, home, vault):
    assert hmem("task", "new", "Log in", "--next", f"Use the password {SECRET}").code == 1
    (vault / "Tasks" / "photo-archive" / "RESUME.md").write_text(f"Next action: The NAS password is {SECRET}\n")
    warning = hmem("loop", "run", "validator").output
    assert "looks like a secret" in warning
    assert SECRET not in warning + hmem("task", "list").output + briefing(Store.open(Home(home)), Viewer())
    assert holders(home.parent, SECRET) == ["RESUME.md"]


@pytest.mark.parametrize("with_vault", [False, True])
def test_one_users_tasks_never_reach_another(hmem, home, monkeypatch, request, with_vault):
    if with_vault:
        request.getfixturevalue("vault")
    people = {"global": "accordion", "user:telegram:1": "banjo", "user:telegram:2": "cello"}
    for audience, word in people.items():
        monkeypatch.setenv("HMEM_AUDIENCE", audience)
        assert hmem("task", "new", "Tune it", "--next", f"Tune the {word}").code == 0
    for audience, word in people.items():
        monkeypatch.setenv("HMEM_AUDIENCE", audience)
        told = briefing(Store.open(Home(home)), Viewer(audience))
        seen = told + hmem("task", "list").output + hmem("search", "tune").output + hmem("history").output
        assert word in told
        assert [other for other in people.values() if other in seen] == [word]
    assert [hmem("loop", command).code for command in ("status", "start", "stop")] == [1, 1, 1]


def test_the_briefing_is_bounded_and_says_what_it_left_out(hmem, home):
    for number in range(7):
        hmem("task", "new", f"Job {number}", "--next", "sand " * 150)
    hmem("task", "done", "Job 0")
    told = briefing(Store.open(Home(home)), Viewer())
    assert (told.count("[…]"), "And 1 more" in told, "Job 0" in told) == (5, True, False)


def test_the_reminder_is_refused_when_memory_has_no_room(home):
    write_entries(home, "word " * 435)
    with pytest.raises(Refused, match="of 2,200 characters"):
        reminder.add(Store.open(Home(home)))
