"""A mask that we put on someone else's text never reaches the remote."""

import pytest

from support.homes import holders

VALUE = "Heron-2208-vq"
KEY = "\n".join(["-----BEGIN " + "PRIVATE KEY-----", "q7Zp0vLm3XaT9rKd" * 4, "-----END " + "PRIVATE KEY-----"])
THEIRS = f"The NAS password is {VALUE}.\n{KEY}\nIt is in the cellar.\n"


@pytest.fixture(autouse=True)
def arrived(ann, remote):
    remote.commit({"nas.md": THEIRS, "other.md": "The demo password is sunshine.\n"})
    ann.catch_up()


def test_an_edit_elsewhere_in_the_note_goes_with_the_authors_text(ann, remote, home):
    ann.save("nas.md", ann.notes["nas.md"] + "Kept 30 days.\n")
    assert ann.sync()["sent"] == ["nas.md"]
    assert remote.files["nas.md"] == THEIRS + "Kept 30 days.\n"
    report = ann.sync()
    assert (report["sent"], report["arrived"], holders(home, VALUE)) == ([], [], [])


def test_a_doubtful_value_arrives_and_leaves_as_it_is(ann, remote):
    ann.save("other.md", ann.notes["other.md"] + "More.\n")
    ann.sync()
    assert remote.files["other.md"] == "The demo password is sunshine.\nMore.\n"


def test_a_moved_note_keeps_the_authors_text(ann, remote):
    (ann.folder / "nas.md").rename(ann.folder / "storage.md")
    ann.sync()
    assert (remote.files["storage.md"], "nas.md" in remote.files) == (THEIRS, False)


@pytest.mark.parametrize("path", ["nas.md", "storage.md"])
def test_a_note_whose_masked_line_was_edited_is_held(ann, remote, path):
    text = ann.notes["nas.md"].replace("The NAS", "Our NAS")
    (ann.folder / "nas.md").unlink()
    ann.save(path, text)
    report = ann.sync()
    assert (report["sent"], remote.files["nas.md"]) == ([], THEIRS)
    assert "[secret]" in {item["item"]: item["reason"] for item in report["skipped"]}[path]


def test_both_sides_of_a_conflict_keep_the_authors_text(ann, remote):
    remote.commit({"nas.md": THEIRS + "Theirs.\n"})
    ann.save("nas.md", ann.notes["nas.md"] + "Ours.\n")
    (conflict,) = ann.sync()["conflicts"]
    assert remote.files["nas.md"] == THEIRS + "Ours.\n"
    assert remote.files[conflict["copy"]].endswith(THEIRS + "Theirs.\n")


def test_a_mask_on_our_own_text_is_sent(ann, remote):
    ann.save("log.md", "I said [secret] once.\n")
    ann.sync()
    ann.save("log.md", "I said [secret] twice.\n")
    ann.sync()
    assert remote.files["log.md"] == "I said [secret] twice.\n"


def test_a_note_that_is_not_utf8_is_held_and_the_others_arrive(ann, remote):
    remote.commit({"old.md": b"caf\xe9\n", "new.md": "New.\n"})
    report = ann.sync()
    assert [item["path"] for item in report["arrived"]] == ["new.md"]
    assert "not UTF-8" in report["skipped"][0]["reason"]
