"""The verdict `cues` says what brings an old entry back."""

from support.homes import write_entries
from support.judging import id_of, tidy

RULES = [f"Never load crate {number} before the harbour master has signed its docket twice." for number in range(22)]
JAM = f"Quince jam sets at 104 degrees{', is skimmed and stirred' * 12} and keeps for two years."


def found(hmem, *arguments):
    return [hit["text"] for hit in hmem("search", *arguments, "--json").json["hits"]]


def test_cues_recall_an_entry_once_it_has_moved(hmem, home):
    write_entries(home, *RULES, JAM)
    assert (
        tidy("--apply", "--target", 50, move={"Pantry": [id_of("Quince")]}, cues={id_of("Quince"): ["toast"]}).code == 0
    )
    assert found(hmem, "What shall I put on my toast this morning?", "--prefetch") == [JAM]


def test_cues_go_with_the_part_that_moves(hmem, home):
    write_entries(home, *RULES, f"Always answer in French. {JAM}")
    name = id_of("Quince")
    assert (
        tidy("--apply", "--target", 50, keep=[id_of("French")], move={"Pantry": [name]}, cues={name: ["toast"]}).code
        == 0
    )
    assert found(hmem, "What shall I put on my toast this morning?", "--prefetch") == [JAM]


def test_cues_alone_are_stored_and_undone(hmem, home):
    write_entries(home, JAM)
    tidy("--apply", cues={id_of("Quince"): "toast, breakfast"})
    assert found(hmem, "breakfast") == [JAM]
    hmem("undo")
    assert found(hmem, "breakfast") == []


def test_an_unknown_id_or_a_secret_is_refused(home):
    write_entries(home, JAM)
    assert "No passage has the id" in tidy(cues={"nobody": ["toast"]}).output
    assert "secret value" in tidy(cues={id_of("Quince"): ["password: Tall-Heron-4471"]}).output
