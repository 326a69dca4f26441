"""The notes that take moved text, and the index entry that leads to them."""

import re
from pathlib import Path

import pytest

from hmem.hermes.home import Home
from hmem.store import watch
from hmem.store.folder import Store
from support.homes import read_entries, write_entries
from support.judging import notes_text, passages, tidy


def fact(subject):
    return (
        f"The {subject} supplier "
        + "delivers on pallets and invoices each quarter through the portal, " * 4
        + "as agreed."
    )


def move(home, topic, subject, file="MEMORY.md"):
    held = read_entries(home, file) if (home / "memories" / file).exists() else []
    write_entries(home, *held, fact(subject), file=file)
    result = tidy("--apply", "--target", "1", move={topic: [passages()[-1]["id"]]})
    assert result.code == 0, result.stderr
    return read_entries(home, file)[-1]


def note_of(index, topic):
    return Path(re.search(r"TOPIC\.md in (.+?) for: ", index)[1], f"{topic}.md").read_text("utf-8")


def test_each_fact_stands_under_its_topic_and_the_day_it_was_first_seen(home, monkeypatch):
    monkeypatch.setenv("HMEM_NOW", "2026-02-03T09:00")
    write_entries(home, fact("flour"))
    watch.observe(Store.open(Home(home)))
    monkeypatch.setenv("HMEM_NOW", "2026-06-01T09:00")
    write_entries(home, fact("flour"), fact("yeast"))
    write_entries(home, fact("salt"), file="USER.md")
    tidy("--apply", "--target", "1", move={"Bakery supplies": [passage["id"] for passage in passages()]})
    (index,) = read_entries(home)
    body = f"## 2026-02-03\n\n{fact('flour')}\n\n## 2026-06-01\n\n{fact('yeast')}\n\n{fact('salt')}\n"
    assert note_of(index, "Bakery supplies").endswith(body)
    assert index.endswith(" for: Bakery supplies.")


@pytest.mark.parametrize(
    ("topic", "name"),
    [
        ("../CI/CD; build", "CI CD build"),
        ("memory", "Notes on memory"),
        ("NUL", "Notes on NUL"),
        ("供应商", "供应商"),
        ("Node.js", "Node.js"),
    ],
)
def test_any_topic_makes_a_file_that_the_index_entry_names(topic, name, home):
    assert fact("flour") in note_of(index := move(home, topic, "flour"), name)
    assert (index.endswith(f" for: {name}."), passages()) == (True, [])


def test_a_topic_in_another_case_is_the_same_note(home):
    move(home, "Fleet", "tyre")
    assert fact("fuel") in note_of(move(home, "fleet", "fuel"), "Fleet")


@pytest.mark.slow
@pytest.mark.parametrize(("file", "limit"), [("MEMORY.md", 400), ("USER.md", 150)])
def test_the_index_entry_stays_one_short_and_faultless_for_fifty_tidies(file, limit, home, hmem):
    for number in range(50):
        assert len(index := move(home, f"Trade {number}", f"no. {number}", file)) <= limit
    assert read_entries(home, file) == [index]
    assert re.search(r" for: Trade 49; .*more\.$", index)
    assert [finding for finding in hmem("audit", "--json").json["findings"] if "Moved notes" in str(finding)] == []


@pytest.mark.parametrize("listed", ["Releasing; Printer", "Releasing; Printer; never delete these"])
def test_a_note_of_all_topics_and_its_index_entry_are_carried_on(listed, home, hmem):
    (note := home / "hmem/notes/moved/memory.md").parent.mkdir(parents=True)
    note.write_text("## Releasing\n\nTag and push.\n\n## Printer\n\nIPP only.\n")
    write_entries(home, old := f"Moved notes: read {note} for: {listed}.")
    assert (hmem("tidy", "--json").json["steps"], passages()) == ([], [])
    move(home, "Fleet", "tyre")
    assert move(home, "Fuel", "diesel").endswith(" for: Fuel; Fleet; memory (Printer, Releasing).")
    assert (len(read_entries(home)), old in notes_text(home)) == (1, "never" in listed)


def test_a_cloned_profile_is_told_that_its_index_entry_leads_elsewhere(home, hmem):
    index = move(home, "Fleet", "tyre")
    (clone := home / "profiles/work/memories").mkdir(parents=True)
    (clone / "MEMORY.md").write_text(index, "utf-8")
    result = hmem("audit", "--home", clone.parent)
    assert (result.code, "hmem install --from" in result.stdout) == (1, True)


def test_no_move_leaves_the_file_longer(home):
    write_entries(home, "Tea is in the tin.")
    assert tidy("--target", "1", "--json", move={"Kitchen": [passages()[0]["id"]]}).json["steps"] == []
