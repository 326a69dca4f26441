"""Long runs of adds, edits and removals, made of entries as people really write them."""

import random

import pytest

from hmem.hermes import memory_files
from hmem.store import moved
from support.homes import DATA, read_entries

FILES = sorted((DATA / "homes-terse").glob("*/memories/*.md"))
ENTRIES = list(dict.fromkeys(entry for file in FILES for entry in memory_files.parse(file.read_text("utf-8"))))


def standing(home):
    notes = (file.read_text("utf-8").split("---\n", 2)[2] for file in home.glob("hmem/notes/moved/*.md"))
    entries = [*read_entries(home), *(item.text for body in notes for item in moved.items(body))]
    return sorted(entry for entry in entries if entry and not memory_files.is_index(entry))


def words_for(entry, others, chance):
    """A part that no other entry has, as a model would choose it."""
    start = chance.randrange(max(1, len(entry) - 12))
    part = entry[start : start + 12].strip()
    return part if part and not any(part in other for other in others if other != entry) else entry


@pytest.mark.parametrize("seed", [1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (2, 3, 4))])
def test_no_edit_fails_no_rule_leaves_and_each_entry_stands_once(seed, agent, home):
    chance, talk, expected = random.Random(seed), agent(limit=3000), {}
    for number, text in enumerate(chance.sample(ENTRIES, 70)):
        is_rule = sum(len(entry) for entry in expected if expected[entry] == "keep") < 900 and number % 4 == 0
        verdict = "keep" if is_rule else chance.choice(["move", ""])
        reply = talk.add(text, verdict=verdict, topic=chance.choice(["Work", "Home", ""]))
        if not reply["success"]:
            assert "secret" in reply["error"] or "Blocked" in reply["error"]
            continue
        expected[text] = verdict
        old = chance.choice([entry for entry in expected if not any(entry in one for one in expected.keys() - {entry})])
        words, action = words_for(old, expected, chance), chance.choice(["replace", "remove", "", ""])
        if action:
            new = f"{old} Checked {number}."
            assert talk.memory(action=action, old_text=words, content=new)["success"]
            kept = expected.pop(old)
            expected |= {new: kept} if action == "replace" else {}
        assert standing(home) == sorted(expected)
        assert {entry for entry in expected if expected[entry] == "keep"} <= set(read_entries(home))
    assert len(read_entries(home)) < len(expected)
