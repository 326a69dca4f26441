"""What a person types after /hmem."""

import pytest

from hmem.base.errors import BadInput, Refused
from hmem.conversation.identity import Caller
from hmem.hermes.home import Home
from hmem.notes.operations import Notebook
from hmem.plugin import slash
from hmem.store.folder import Store
from hmem.store.scope import Viewer
from support.homes import holders, read_entries, write_entries

GUEST = Viewer("user:telegram:7")


@pytest.fixture
def chat(home):
    return lambda line, viewer=None: slash.answer(Notebook(Store.open(Home(home)), viewer or Viewer()), Caller(), line)


@pytest.mark.parametrize("line", ["--globl Tea at four.", "—replaces m1 Tea.", "--yes Tea.", "--global=no Tea."])
def test_an_unknown_option_is_refused_and_nothing_is_kept(chat, home, line):
    with pytest.raises(BadInput, match="there is no option"):
        chat(f"remember {line}")
    assert not holders(home, "Tea")


def test_an_option_after_the_text_is_not_kept_as_text(chat, home):
    with pytest.raises(BadInput, match="Put --global before the text"):
        chat("remember Tea at four. --global")
    assert not holders(home, "Tea")


@pytest.mark.parametrize("line", ["-- --force skips the check", "Deploy with --dry-run"])
def test_text_with_dashes_is_kept_whole(chat, line):
    path = chat(f"remember {line}").removeprefix("Kept in ").removesuffix(".")
    assert chat(f"read {path}").endswith("\n" + line.removeprefix("-- "))


def test_a_fact_in_memory_is_corrected_by_the_id_that_remember_shows(chat, home):
    write_entries(home, "Works at Tallow Labs.", "Likes tea.")
    name = chat("remember Works at Birch Freight.").split("Also stored, as ")[1].split(":")[0]
    with pytest.raises(Refused, match="Only the owner"):
        chat(f"correct {name} Works at Alder Mills.", GUEST)
    assert "It said: Works at Tallow Labs." in chat(f"correct {name} Works at Birch Freight.")
    assert read_entries(home) == ["Works at Birch Freight.", "Likes tea."]
    chat("undo")
    assert read_entries(home) == ["Works at Tallow Labs.", "Likes tea."]
    with pytest.raises(BadInput, match="whole new wording"):
        chat(f"correct {name}")


def test_a_secret_typed_into_a_task_note_reaches_neither_chat_nor_terminal(chat, hmem, home):
    hmem("task", "new", "Move the blog", "--next", "Log in")
    (note,) = home.rglob("move-the-blog/RESUME.md")
    note.write_text(note.read_text("utf-8").replace("Log in", "Log in with the password Tall-Heron-4471"), "utf-8")
    for shown in (chat("tasks"), hmem("task", "list").stdout, hmem("task", "list", "--json").stdout):
        assert ("Log in with" in shown, "Heron" in shown) == (True, False)


def test_tasks_lists_the_callers_open_ones(chat, hmem):
    assert chat("tasks") == "No task is open."
    hmem("task", "new", "Move the blog", "--step", "Export the posts")
    hmem("task", "new", "Paint the shed")
    hmem("task", "done", "Paint the shed")
    listed = chat("tasks")
    assert ("Move the blog" in listed, "next: Export the posts" in listed, "shed" in listed) == (True, True, False)
    assert chat("tasks", GUEST) == "No task is open."
