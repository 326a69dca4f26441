"""What a note is taken for, and that search and `read` reach Hermes's own files with no copy of them."""

import pytest

from support.homes import files_under, holders, write_entries

FACT = "The spring tide reaches the lower boathouse step."
QUESTION = "Does the spring tide reach the boathouse step?"
OWN_HEADERS = [
    "source: summary",
    "source: summary\nid: 202401011200",
    "source: dropped from MEMORY.md",
    "source: said in the harbour guide",
    "source: tidy",
    "type: memory",
]


def hits(hmem, query, *options):
    return hmem("search", query, *options, "--json").json["hits"]


@pytest.mark.parametrize("header", OWN_HEADERS)
def test_a_note_without_our_id_is_the_users_whatever_its_header_says(header, hmem, home):
    (note := home / "hmem/notes/Books/Tides.md").parent.mkdir(parents=True)
    note.write_text(text := f"---\n{header}\n---\n{FACT}\nI mean to reread chapter four.\n")
    assert [(FACT in hit["text"], hit["kind"]) for hit in hits(hmem, QUESTION, "--prefetch")] == [(True, "document")]
    assert hmem("erase", hmem("remember", FACT, "--json").json["id"], "--yes").code == 0
    assert note.read_text() == text


def test_search_and_read_follow_hermes_files_as_they_are(hmem, home):
    write_entries(home, allergy := "Son Anton, 5, has a peanut allergy.", "Terse answers.", file="USER.md")
    write_entries(home, FACT, "The NAS password is Tall-Heron-4471.")
    (hit,) = hits(hmem, "peanut allergy")
    assert (hit["text"], hit["kind"], hits(hmem, "peanut allergy", "--prefetch")) == (allergy, "memory", [])
    assert allergy in hmem("read", hit["path"]).stdout
    assert FACT in hmem("read", "MEMORY.md").stdout
    assert "Heron" not in hmem("read", "MEMORY.md").output + hmem("search", "NAS password").output
    assert [hmem(*words).code for words in (("delete", "MEMORY.md"), ("move", hit["path"], "old"))] == [1, 1]

    write_entries(home, "Terse answers.", file="USER.md")
    (home / "config.yaml").write_text("memory: {memory_enabled: false}\n")
    assert (hits(hmem, "peanut allergy"), hits(hmem, "spring tide"), hmem("read", "MEMORY.md").code) == ([], [], 1)


def test_an_entry_that_is_in_memory_stands_in_no_note(hmem, home):
    hmem("install", "--provider")
    hmem("remember", "Tea is at four.")
    write_entries(home, FACT)
    hmem("history")
    assert (len(hits(hmem, "spring tide")), holders(home / "hmem/notes", FACT)) == (1, [])
    write_entries(home, "Nothing else.")
    hmem("history")
    assert [hit["status"] for hit in hits(hmem, "spring tide")] == ["withdrawn"]
    write_entries(home, FACT)
    hmem("history")
    assert [hit["kind"] for hit in hits(hmem, "spring tide")] == ["memory"]
    assert len(files_under(home / "hmem/notes/mirror")) == 1


@pytest.mark.parametrize("name", ["Dr. Okafor", "Prof. J. R. Okafor", "Okafor, e.g. on Mondays"])
def test_a_correction_replaces_a_whole_sentence_of_a_block(name, hmem, keep):
    before, after = "The practice opens at eight and closes at six on weekdays. " * 3, " Cancelling costs nothing."
    block = keep(f"{before}Our dentist is {name}.{after}", "--tier", "system", "--label", "teeth")
    proposed = hmem("remember", "Our dentist is Dr. Lind.", "--replaces", f"{block}:all", "--json").json
    hmem("approve", proposed["id"], "--yes")
    assert hmem("read", "teeth", "--json").json["text"] == f"{before}Our dentist is Dr. Lind.{after}"
