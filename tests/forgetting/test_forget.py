"""Forget erases each passage that mentions a text, and nothing else."""

import json

import pytest

from hmem.conversation.identity import Caller
from hmem.conversation.session import Conversation
from hmem.forgetting import forget, mentions
from hmem.hermes.home import Home
from hmem.notes.operations import Notebook
from hmem.plugin import slash
from hmem.store.folder import Store
from hmem.store.scope import Viewer
from support.homes import files_under, holders, read_entries, write_entries

FACT = "Quillon's biopsy came back positive for melanoma."


def traces(home, word="uillon"):
    return holders(home, word) + [path.name for path in home.rglob(f"*{word}*")]


def put(home, path, text, encoding="utf-8"):
    (file := home / "hmem/notes" / path).parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text.encode(encoding))
    return file


def talk(home, session="s1"):
    return Conversation(Home(home), Caller(), None, session)


@pytest.fixture
def everywhere(home, hmem, keep):
    write_entries(home, "Shell is zsh.", FACT, "Rows on Sundays. Quillon coxes.")
    conversation = talk(home)
    conversation.end_turn(f"The boat needs paint. {FACT}", "I am sorry to hear about QUILLON.")
    conversation.end([])
    hmem("remember", FACT)
    keep("Ask Quillon first.")
    hmem("write", "Visiting Quillon", "--text", "Take the 14 bus. Bring quillon grapes.", "--tag", "quillon")
    hmem("write", "Old", "--text", "Quillon owes me a pump. The pump is blue.")
    hmem("delete", "Old")


@pytest.mark.usefixtures("everywhere")
def test_every_kind_of_place_is_listed_and_nothing_changes_without_a_yes(home, hmem):
    before = files_under(home)
    planned = hmem("forget", "quillon", "--json").json
    assert {mention["kind"] for mention in planned["mentions"]} == set(mentions.KINDS)
    assert (planned["status"], "state.db" in planned["warnings"][0]) == ("planned", True)
    assert "Quillon owes me a pump.\n   history/" in hmem("forget", "quillon").stdout
    assert files_under(home) == before


@pytest.mark.usefixtures("everywhere")
def test_the_passages_go_and_the_rest_stays(home, hmem):
    assert hmem("forget", "Quillon", "--yes", "--json").json["still_in"] == []
    assert traces(home) == traces(home, "melanoma") == traces(home, "biopsy") == traces(home, "UILLON") == []
    assert read_entries(home) == ["Shell is zsh.", "Rows on Sundays. [erased]"]
    assert hmem("read", "Visiting erased", "--json").json["text"] == "Take the 14 bus. [erased]"
    assert "The boat needs paint." in hmem("search", "paint").stdout
    assert hmem("undo").code == 0
    assert hmem("read", "Old", "--json").json["text"] == "[erased] The pump is blue."


def test_a_title_and_a_name_made_from_the_passage_go_with_it(home, hmem):
    hmem("remember", "Quillon's long awaited biopsy result came back last week as positive for melanoma. Rest is due.")
    hmem("forget", "melanoma", "--yes")
    assert traces(home) == []
    assert "[erased] Rest is due." in hmem("search", "rest due").stdout


def test_earlier_changes_to_a_renamed_note_still_undo(home, hmem):
    hmem("write", "Quillon", "--text", "Quillon rows.\n" + "".join(f"Line {n} stays.\n" for n in range(300)))
    hmem("edit", "Quillon", "append", "--text", "Quillon sculls. The oars are new.")
    hmem("move", "Quillon", "Quillon's things")
    hmem("forget", "quillon", "--yes")
    assert traces(home) == []
    assert [hmem("undo").code for _ in range(2)] == [0, 0]
    assert (home / "hmem/notes/erased.md").read_text().endswith("Line 299 stays.\n")


@pytest.mark.parametrize(
    ("text", "before", "after"),
    [
        ("ann", "Ann is here. Annual planning is due.", "[erased] Annual planning is due."),
        ("Ann Lee", "- [ ] Call ann\n  lee today\n- [ ] Shop", "- [ ] [erased]\n  [erased]\n- [ ] Shop"),
        ("C++", "Plan C holds. We use C++ here.", "Plan C holds. [erased]"),
        ("a.b@x.org", "Write to a.b@x.org soon. Or aXb@x.org.", "[erased] Or aXb@x.org."),
        ("José", "Jose\u0301 left. Joseph stays.", "[erased] Joseph stays."),
        ("小林", "今天下雨。我和小林吃饭了。", "今天下雨。[erased]"),
        ("host7", "```\nping host7\nls\n```", "```\n[erased]\nls\n```"),
        ("(.*)x", "Say (.*)x now. Box it.", "[erased] Box it."),
    ],
)
def test_what_counts_as_a_mention(text, before, after, home, hmem):
    file = put(home, "n.md", before)
    assert hmem("forget", text, "--yes").code == 0
    assert file.read_text("utf-8") == after


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_keeps_its_encoding_and_line_ends(encoding, home, hmem):
    file = put(home, "n.md", "---\r\ntags: [a]\r\n---\r\nQuillon rows.\r\nCafé at six.\r\n", encoding)
    hmem("forget", "quillon", "--yes")
    assert file.read_bytes() == "---\r\ntags: [a]\r\n---\r\n[erased]\r\nCafé at six.\r\n".encode(encoding)


@pytest.mark.parametrize("word", ["global", "user", "note", "conversation", "title", "transcript"])
def test_a_word_that_the_store_uses_breaks_nothing(word, home, hmem):
    talk(home).end_turn("The kiln is hot.", "Noted.")
    before = files_under(home / "hmem/notes")
    hmem("forget", word, "--yes")
    assert files_under(home / "hmem/notes").keys() == before.keys()
    assert hmem("search", "kiln", "--json").json["hits"][0]["text"].startswith("user: The kiln is hot.")


def test_frontmatter_loses_the_mention_and_stays_yaml(home, hmem):
    header = (
        "# for Quillon\nstatus: Ring Quillon. Then pay.\ntags: [quillon, boat]\nquillon: 3\nwith:\n  who: Quillon\n"
    )
    put(home, "n.md", f"---\n{header}---\nRows.\n")
    assert hmem("forget", "quillon", "--yes", "--json").json["still_in"] == []
    note = Store.open(Home(home)).read("n.md")
    assert note.meta == {"status": "[erased] Then pay.", "tags": ["boat"], "with": {"who": "erased"}}
    assert (note.flaw, traces(home)) == ("", [])


def test_what_it_cannot_change_is_named(home, hmem):
    put(home, ".trash/old.md", FACT)
    put(home, "legacy.md", "Café with Quillon.", "cp1252")
    put(home, "scans/quillon.png", "x")
    (home / "memories/MEMORY.md.bak.1").write_text(FACT)
    left = hmem("forget", "quillon", "--yes", "--json").json["still_in"]
    assert sorted(left) == [
        "memories/MEMORY.md.bak.1",
        *(f"notes/{n}" for n in (".trash/old.md", "legacy.md", "scans/quillon.png")),
    ]


def test_a_secret_in_history_is_neither_shown_nor_lost(home, hmem):
    entries = ("Quillon says the NAS password is Tall-Heron-4471.", "The router password is Grey-Otter-9902.")
    write_entries(home, *entries)
    hmem("tidy", "--apply")
    assert "Tall-Heron" not in hmem("forget", "quillon", "--yes").output
    hmem("undo")
    assert read_entries(home) == [entries[1]]


def test_the_agent_can_list_but_not_confirm(home, hmem, monkeypatch):
    file = put(home, "n.md", FACT)
    put(home, "far.md", f"---\nscope: workspace:other-1\n---\n{FACT}")
    monkeypatch.setenv("HERMES_SESSION_ID", "s1")
    assert [one["place"] for one in hmem("forget", "quillon", "--json").json["mentions"]] == ["notes/n.md"]
    refusal = hmem("forget", "quillon", "--yes")
    assert (refusal.code, "/hmem forget" in refusal.stderr, file.read_text()) == (1, True, FACT)


def test_a_guest_forgets_only_their_own(home, hmem):
    write_entries(home, FACT)
    store, guest = Store.open(Home(home)), Viewer("user:t:1")
    for viewer in (guest, Viewer("user:t:2"), Viewer()):
        Notebook(store, viewer).write("Health", FACT)
    done = forget.forget(store, guest, "melanoma", by="guest")
    assert done.still_in == ["memories/MEMORY.md"]
    assert len(holders(home / "hmem/notes", "melanoma")) == 2
    assert "user-t-2" not in json.dumps(hmem("forget", "melanoma", "--yes", "--json").json)
    assert Notebook(store, Viewer("user:t:2")).read("Health")["text"] == FACT


def test_the_chat_lists_then_erases_and_the_conversation_does_not_write_it_back(home):
    conversation, notebook = talk(home), Notebook(Store.open(Home(home)), Viewer())
    conversation.end_turn(FACT, "Noted.")
    listing = slash.answer(notebook, Caller(), "forget melanoma")
    assert (FACT in listing, traces(home, "melanoma") != []) == (True, True)
    assert slash.answer(notebook, Caller(), listing.rpartition("/hmem ")[2]).startswith("Erased 1 ")
    conversation.end_turn("The boat needs new paint. What was that about?", "It was about the melanoma.")
    context = [{"role": "user", "content": FACT}, {"role": "assistant", "content": "Melanoma is treatable early on."}]
    conversation.before_compression(context)
    conversation.end(context)
    assert traces(home, "elanoma") == []
    (later := talk(home, "later")).begin_turn("I read about melanoma today.")
    later.end_turn("I read about melanoma today.", "Noted.")
    assert traces(home, "melanoma") != []


@pytest.mark.parametrize("text", ["", " ... ", "x" * 3000])
def test_a_text_that_names_nothing_is_refused(text, hmem):
    assert hmem("forget", text, "--yes").code == 2


def test_a_topic_loses_the_name_and_its_tidy_still_undoes(home, hmem):
    write_entries(home, "Shell is zsh.", "The boat lies at pier 9.")
    passage = hmem("audit", "--json").json["passages"][1]["id"]
    hmem("tidy", "--apply", "--target", "1", "--verdicts", "-", stdin=json.dumps({"move": {"Quillon": [passage]}}))
    assert traces(home) != []
    assert hmem("forget", "quillon", "--yes", "--json").json["still_in"] == []
    assert traces(home) == []
    assert (hmem("undo").code, list(home.glob("hmem/verdicts/*"))) == (0, [])
