import os

import pytest

from hmem.base.errors import Refused
from hmem.conversation import overview
from hmem.hermes.home import Home
from hmem.notes import markup
from hmem.notes.operations import Notebook
from hmem.store.folder import Store
from hmem.store.scope import Viewer
from support.homes import files_under, holders

BODY = """Intro, see [[Queue design|the queue]] but not `[[Code]]`.

## Observations
- [decision] Keys expire after an hour #cache (agreed in May)
- [ ] not an observation
- Plain, but tagged #ops

```
## Observations
- [fake] in a fence [[Fenced]]
```

## Relations
- depends_on [[Redis]] (for now)
- "pairs well with" [[Missing]]
"""


@pytest.fixture
def notebook(home):
    return lambda *viewer: Notebook(Store.open(Home(home)), Viewer(*viewer))


def test_observations_and_relations_are_read_outside_code(hmem):
    hmem("write", "Cache design", "--text", BODY, "--folder", "specs")
    note = hmem("read", "memory://specs/cache-design", "--json").json
    assert [(item["category"], item["tags"], item["context"]) for item in note["observations"]] == [
        ("decision", ["cache"], "agreed in May"),
        ("note", ["ops"], None),
    ]
    assert [(item["type"], item["target"]) for item in note["relations"]] == [
        ("links_to", "Queue design"),
        ("depends_on", "Redis"),
        ("pairs well with", "Missing"),
    ]


@pytest.mark.parametrize(
    ("path", "link"),
    [("Specs/API Design v2.md", "specs/api-design-v2"), ("Café/myNote's_1.5.md", "cafe/my-notes-1.5"), ("茶.md", "茶")],
)
def test_permalinks(path, link):
    assert markup.permalink(path) == link


def test_no_break_spaces_read_as_spaces(hmem):
    hmem("write", "Pasted", "--text", "- [decision] Keys expire\n- depends_on [[Redis]]".replace(" ", "\xa0"))
    note = hmem("read", "Pasted", "--json").json
    assert (note["observations"][0]["text"], note["relations"][0]["type"]) == ("Keys expire", "depends_on")


def test_context_goes_both_ways_and_survives_a_move(hmem):
    hmem("write", "Cache design", "--text", BODY)
    hmem("write", "Redis", "--text", "- runs_on [[Larch]]")
    hmem("write", "Larch", "--text", "A server.")
    hmem("move", "Redis", "services/store.md")
    near = hmem("context", "memory://redis", "--json").json["related"]
    assert {(note["title"], note["direction"]) for note in near} == {
        ("Cache design", "incoming"),
        ("Larch", "outgoing"),
    }
    far = hmem("context", "Cache design", "--depth", "2", "--json").json
    assert [note["title"] for note in far["related"]] == ["Redis", "Larch"]
    assert [link["target"] for link in far["unresolved"]] == ["Queue design", "Missing"]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["append"], "# A\none\n\n## B\ntwo\nnew"),
        (["prepend"], "new\n# A\none\n\n## B\ntwo"),
        (["find_replace", "--find", "one"], "# A\nnew\n\n## B\ntwo"),
        (["replace_section", "--section", "# A"], "# A\nnew\n\n## B\ntwo"),
        (["replace_section", "--section", "C"], "# A\none\n\n## B\ntwo\n\n## C\nnew"),
    ],
)
def test_edits_keep_a_hand_written_header(arguments, expected, home, hmem):
    path = home / "hmem/notes/mine.md"
    path.parent.mkdir(parents=True)
    header = "---\n# my comment\ncolour:   red\n---\n"
    path.write_bytes((header + "# A\none\n\n## B\ntwo\n").replace("\n", "\r\n").encode("utf-8-sig"))
    assert hmem("edit", "mine", *arguments, "--text", "new").code == 0
    assert path.read_text("utf-8") == f"{header}{expected}\n"


def test_an_ambiguous_edit_and_a_taken_title_are_refused(home, hmem):
    hmem("write", "Plan", "--text", "a and a")
    before = files_under(home)
    assert "2 times" in hmem("edit", "Plan", "find_replace", "--find", " a", "--text", "b").stderr
    assert "already has that title" in hmem("write", "Plan", "--text", "other").stderr
    assert hmem("write", "Plan", "--text", "a and a").code == 0
    assert files_under(home) == before


def test_delete_is_undoable_and_history_holds_a_typed_secret_by_name(home, hmem):
    path = home / "hmem/notes/nas.md"
    path.parent.mkdir(parents=True)
    path.write_text("The NAS password is Tall-Heron-4471.\n")
    assert "Tall-Heron" not in hmem("read", "nas").output
    hmem("delete", "nas")
    assert holders(home, "Tall-Heron-4471") == [".env"]
    hmem("undo")
    assert path.read_text() == "The NAS password is Tall-Heron-4471.\n"


def test_an_approved_block_changes_only_through_review(hmem):
    block = hmem("capture", "--tier", "reference", "--label", "ports", "--text", "Web is on 80.", "--json").json["id"]
    hmem("approve", block, "--yes")
    assert hmem("delete", "ports", "--json").json["status"] == "pending"
    candidate = hmem("edit", "ports", "append", "--text", "Mail is on 25.", "--json").json["id"]
    assert hmem("move", "ports", "elsewhere").code == 1
    assert hmem("read", "ports", "--json").json["text"] == "Web is on 80."
    hmem("approve", candidate, "--yes")
    assert hmem("read", "ports", "--json").json["text"] == "Web is on 80.\nMail is on 25."


@pytest.mark.parametrize(
    ("writer", "reader"),
    [(("user:a:1",), ("user:a:2",)), (("global",), ("user:a:1",)), (("global", "one"), ("global", "two"))],
)
def test_nothing_crosses_scopes(writer, reader, notebook):
    hidden = notebook(*writer).write("Hidden", "- about [[Open]]")
    other = notebook(*reader)
    other.write("Open", "- about [[Hidden]]")
    for attempt in (other.read, other.delete, other.context, lambda name: other.edit(name, "append", "x")):
        for name in (hidden["id"], hidden["path"], "Hidden"):
            with pytest.raises(Refused, match="No note"):
                attempt(name)
    assert other.context("Open")["related"] == []
    assert [card.title for card in overview.recent(other).changed] == ["Open"]


def test_recent_goes_by_the_file_and_names_a_bad_timeframe(home, hmem):
    hmem("write", "Old", "--text", "x")
    hmem("write", "New", "--text", "x")
    os.utime(home / "hmem/notes/old.md", (1e9, 1e9))
    assert [note["title"] for note in hmem("recent", "--json").json["notes"]] == ["New"]
    assert len(hmem("recent", "2001-01-01", "--json").json["notes"]) == 2
    assert hmem("recent", "soonish").code == 2


def test_each_call_is_routed_to_its_project(home, hmem, tmp_path):
    (home / "hmem").mkdir()
    (home / "hmem/config.yaml").write_text(f"projects:\n  team: {{id: p1, path: '{tmp_path}'}}\n")
    hmem("write", "Shared", "--text", "x", "--project", "team")
    assert [path.name for path in tmp_path.iterdir()] == ["shared.md"]
    assert (hmem("read", "Shared").code, hmem("read", "Shared", "--project", "p1").code) == (1, 0)
    hmem("undo", "--project", "team")
    assert list(tmp_path.iterdir()) == []
