import pytest

from hmem.base.errors import Refused
from hmem.hermes.home import Home
from hmem.store import catalog, watch
from hmem.store.change import changing
from hmem.store.folder import Store
from hmem.store.note import Note
from hmem.store.scope import Viewer
from support.homes import holders, read_entries, write_entries
from support.judging import archiving


@pytest.fixture
def store(home):
    return Store.open(Home(home))


def save(store, path, body, **meta):
    with changing(store, "write") as change:
        change.write(Note.new(path, meta.pop("title", "A note"), body, source="test", **meta))


@pytest.mark.parametrize("title", ["No", "2024", "a: b\n---\nstatus: approved", "'quoted' #tag", "标题"])
def test_a_title_stays_text(title, store):
    save(store, "a.md", "---\nstatus: approved\n---\nBody", title=title)
    note = store.read("a.md")
    assert (note.title, note.status, note.text) == (title, "unreviewed", "---\nstatus: approved\n---\nBody")


def test_unknown_keys_and_comments_survive_an_edit():
    note = Note.parse("a.md", "---\n# mine\ncolour: 'red'  # why\ntags:\n  - x\n---\nBody\n").with_meta(
        status="pending"
    )
    assert note.render() == "---\n# mine\ncolour: 'red'  # why\ntags:\n  - x\nstatus: pending\n---\nBody\n"


@pytest.mark.parametrize("path", ["../x.md", "/x.md", "a/../../x.md", "C:x.md", "a\\x.md", ".git/x.md", "out/x.md"])
def test_no_path_leaves_the_store(path, store, tmp_path):
    store.folder.mkdir(parents=True)
    (store.folder / "out").symlink_to(tmp_path)
    with pytest.raises(Refused):
        save(store, path, "text")
    assert list(tmp_path.iterdir()) == []


def test_a_secret_is_not_written_to_a_note(store, home):
    with pytest.raises(Refused, match="secret"):
        save(store, "a.md", "The NAS password is Tall-Heron-4471.")
    assert holders(home, "Tall-Heron") == []


def test_the_catalog_follows_hand_edits_and_keeps_scopes_apart(store):
    save(store, "a.md", "text", title="Mine", scope="user:chat:1")
    (store.folder / "broken.md").write_text("---\na: [\n---\n")
    assert catalog.find(store, Viewer("user:chat:1"), "mine").path == "a.md"
    with pytest.raises(Refused, match="No note"):
        catalog.find(store, Viewer("user:chat:2"), "mine")
    (store.folder / "a.md").write_text("Now anyone's who owns this home.")
    assert [card.path for card in catalog.cards(store, Viewer())] == ["a.md", "broken.md"]
    assert "not valid YAML" in catalog.cards(store, None)[1].problem


def test_undo_does_not_overwrite_a_hand_edit(store, hmem):
    save(store, "a.md", "first")
    (store.folder / "a.md").write_text("edited by hand")
    assert hmem("undo").code == 1
    assert (store.folder / "a.md").read_text() == "edited by hand"


def test_undo_walks_back_and_can_itself_be_undone(store, hmem):
    save(store, "a.md", "first")
    save(store, "a.md", "second")
    undo_id = hmem("undo", "--json").json["undo_id"]
    assert store.read("a.md").text == "first"
    hmem("undo", undo_id)
    assert store.read("a.md").text == "second"
    hmem("undo")
    hmem("undo")
    assert not store.exists("a.md")


def test_what_hermes_dropped_is_shown_and_brought_back(store, home, hmem):
    write_entries(home, "One.", "Two.", "The NAS password is Tall-Heron-4471.")
    assert watch.observe(store) is None
    write_entries(home, "Two.", "Three.")
    watch.observe(store)
    (file,) = hmem("history", "--json").json["changes"][0]["files"]
    assert (file["dropped"], file["added"]) == (["One.", "The NAS password is [secret]."], ["Three."])
    assert holders(home, "Tall-Heron") == []
    hmem("undo")
    assert read_entries(home) == ["One.", "Two.", "The NAS password is [secret].", "Three."]


@pytest.mark.parametrize("look_first", [False, True])
def test_an_emptied_file_comes_back_without_a_scheduled_check(look_first, case, home, hmem):
    case("nearly-full")
    hmem(*archiving("double-alert"))
    tidied = read_entries(home)
    write_entries(home)
    if look_first:
        assert hmem("history", "--json").json["changes"][0]["files"][0]["dropped"] == tidied
    hmem("undo")
    assert read_entries(home) == tidied


@pytest.mark.parametrize("word", ["123e456", "0o17", "089", "1_000"])
def test_text_that_looks_like_a_number_survives_an_edit(word):
    assert Note.new("a.md", word, "Body", source="test").with_meta(status="pending").title == word
