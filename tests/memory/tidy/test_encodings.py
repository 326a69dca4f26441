"""A code page is never guessed."""

import pytest

from support.homes import holders, read_entries, write_entries

GREEK = "Τα αντίγραφα ασφαλείας γίνονται κάθε βράδυ."
SAVED = {
    "cp1253": GREEK,
    "gb18030": "订单日报每天早上发到飞书运营群。",
    "cp1252": "Größere Pläne – im Büro.",
    "utf-16-le": "Tea is here.",
}


@pytest.fixture
def path(home):
    return home / "memories/MEMORY.md"


@pytest.mark.parametrize("command", [["audit"], ["tidy", "--apply"]])
def test_it_stops_with_the_line_and_the_way_out(command, path, hmem):
    path.write_bytes(saved := f"Plain.\n{GREEK}".encode("cp1253"))
    result = hmem(*command)
    assert (result.code, path.read_bytes()) == (2, saved)
    assert all(words in result.stderr for words in ("MEMORY.md is not UTF-8", "line 2", "--encoding NAME"))


@pytest.mark.parametrize(("encoding", "text"), SAVED.items(), ids=SAVED)
def test_a_named_encoding_is_shown_converted_and_undone(encoding, text, path, home, hmem):
    path.write_bytes(saved := f"{text}\r\n§\r\nThe NAS password is Tall-Heron-4471.".encode(encoding))
    write_entries(home, GREEK, file="USER.md")
    shown = hmem("tidy", "--encoding", encoding).stdout
    assert (text in shown, f"--apply --encoding {encoding}" in shown, path.read_bytes()) == (True, True, saved)
    assert hmem("tidy", "--encoding", encoding, "--apply").code == 0
    assert (read_entries(home)[0], read_entries(home, "USER.md")) == (text, [GREEK])
    assert holders(home, "Tall-Heron") == [".env"]
    assert (hmem("undo").code, path.read_bytes(), hmem("history").code) == (0, saved, 0)


def test_undoing_a_conversion_keeps_what_was_added_since_readable(path, home, hmem):
    path.write_bytes(GREEK.encode("cp1253"))
    hmem("tidy", "--encoding", "cp1253", "--apply")
    write_entries(home, GREEK, "Νέο.")
    assert (hmem("undo").code, read_entries(home)) == (0, [GREEK, "Νέο."])


@pytest.mark.parametrize(
    ("data", "encoding", "cause"),
    [
        (b"caf\xe9", "klingon", "no encoding 'klingon'"),
        (b"caf\xe9", "rot13", "no encoding 'rot13'"),
        (b"a\n\x81", "cp1252", "not CP1252: line 2"),
        ("thé\n§\n".encode() + b"cr\xe8me", "cp1252", "UTF-8 in part"),
    ],
)
def test_an_encoding_that_cannot_be_right_is_refused(data, encoding, cause, path, hmem):
    path.write_bytes(data)
    result = hmem("tidy", "--encoding", encoding, "--apply")
    assert (result.code, cause in result.stderr, path.read_bytes()) == (2, True, data)
