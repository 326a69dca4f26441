"""The pair sets in tests/data/likeness are invented and model-labelled."""

import json
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hmem.text import comparison, likeness, vocabulary
from hmem.text.likeness import find_pairs
from hmem.text.words import keywords
from support.homes import DATA

SETS = sorted((DATA / "likeness").glob("*.jsonl"))
HEALTHY = json.loads((DATA / "likeness" / "healthy.json").read_text("utf-8"))


def kinds(*entries):
    return [pair.kind for pair in find_pairs(entries)]


def cases(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


@pytest.mark.parametrize("path", SETS, ids=lambda path: path.stem)
def test_only_true_duplicates_are_called_safe_to_merge(path):
    for case in cases(path):
        if case["label"] != "duplicate":
            assert not any(p.kind == "duplicate" and p.certain for p in find_pairs([case["a"], case["b"]])), case


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Run the migration before the deploy.", "Run the migration after the deploy."),
        ("The sample room is held at -4 °C.", "The sample room is held at 4 °C."),
        ("Copy events from the CRM to the calendar.", "Copy events from the calendar to the CRM."),
        ("Use ruff, not flake8, for the importer.", "Use flake8, not ruff, for the importer."),
        ("Guests may park in the yard.", "Parking in the yard is not allowed for guests."),
    ],
)
def test_small_words_and_word_order_can_make_a_contradiction(a, b):
    assert kinds(a, b) == ["contradiction"]


def test_two_denials_of_one_thing_agree():
    assert kinds("Door codes never go in chat.", "Chat must not contain door codes.") == ["duplicate"]


@pytest.mark.parametrize("name", HEALTHY)
def test_packed_entries_that_are_all_true_raise_no_alarm(name):
    assert find_pairs(HEALTHY[name]) == []


def test_a_clause_is_found_inside_a_packed_entry_and_across_languages():
    entries = [*HEALTHY["school"], "Printing is free for staff; 单元测验 lasts 60 minutes. Chalk is in the cupboard."]
    [pair] = find_pairs(entries)
    assert (pair.kind, pair.a.text, pair.b.text) == (
        "contradiction",
        "单元测验 45 分钟。",
        "单元测验 lasts 60 minutes.",
    )


def test_sentences_of_one_entry_are_compared():
    [pair] = find_pairs(["The wiki listens on port 81. It has no login. The wiki listens on port 82."])
    assert (pair.kind, pair.a.entry, pair.b.entry) == ("contradiction", 0, 0)


def test_a_duplicate_with_words_of_its_own_is_not_certain():
    [pair] = find_pairs(["Back up the ledger database nightly.", "Back up the ledger database nightly, encrypted."])
    assert (pair.kind, pair.certain) == ("duplicate", False)


def test_comparisons_grow_with_the_entries_and_a_distant_pair_is_still_found(monkeypatch):
    compared = []
    monkeypatch.setattr(likeness, "Comparison", lambda *sides: compared.append(1) or comparison.Comparison(*sides))
    filler = [f"Server node{number} listens on port {number + 1000}." for number in range(500)]
    [pair] = find_pairs(["The kiln wiki listens on port 81.", *filler, "The kiln wiki listens on port 82."])
    assert (pair.a.entry, pair.b.entry) == (0, 501)
    assert len(compared) <= 502 * likeness.MOST_PARTNERS


def test_a_new_language_is_one_file(tmp_path, monkeypatch):
    entries = ["Rapporten skickas på måndag.", "Rapporten skickas på fredag."]
    assert kinds(*entries) == []
    lexicon = shutil.copytree(vocabulary.LEXICON, tmp_path / "lexicon")
    (lexicon / "sv.txt").write_text("script: latin\nstop: på\nday=mon: måndag\nday=fri: fredag\n", "utf-8")
    monkeypatch.setattr(vocabulary, "LEXICON", lexicon)
    vocabulary.languages.cache_clear()
    try:
        assert kinds(*entries) == ["contradiction"]
    finally:
        vocabulary.languages.cache_clear()


def test_keywords_are_content_words_as_written():
    assert keywords("The Caddy config is on the heron VPS, since 2024.") == ["Caddy", "config", "heron", "VPS"]
    assert keywords("订单日报发到飞书") == ["订单", "日报", "发到", "飞书"]


TRICKY = "not without is at port 7 -3 1,5 1.2.3 9:30 pm ² ٣ € ; , . ` ( 不 点 两 バ 時 ß İ A wiki days\n"
PIECES = st.sampled_from(TRICKY.split(" "))


@settings(deadline=None, max_examples=300)
@given(st.lists(st.lists(PIECES | st.text(max_size=4), max_size=12).map(" ".join), max_size=3))
def test_any_text_gives_sides_that_quote_it(entries):
    doubled = entries * 2
    for pair in find_pairs(doubled):
        assert all(doubled[side.entry][side.start : side.end] == side.text for side in (pair.a, pair.b))


@pytest.mark.parametrize(
    ("a", "b", "kind"),
    [
        (
            "Honey has to read under 18 percent water before jarring.",
            "Honey: bottle only below 18% moisture.",
            "duplicate",
        ),
        ("Leverage is capped at 5x.", "Risk: max leverage 3x, isolated margin only.", "contradiction"),
    ],
)
def test_a_rare_figure_ties_loose_wordings_but_never_for_certain(a, b, kind):
    assert [(pair.kind, pair.certain) for pair in find_pairs([a, "The kiln is in the yard.", b])] == [(kind, False)]


def test_entries_written_to_one_pattern_describe_two_things():
    north = "North field: clay, 3 ha, sown in March. Target yield is 35 t. Drained by the old ditch."
    south = "South field: chalk, 5 ha, sown in April. Target yield is 48 t. Drained by the new ditch."
    assert kinds(north, south) == []
    assert kinds(north, north.replace("35", "48"))[1] == "contradiction"


def test_texts_with_other_values_are_never_safe_to_merge():
    monday, tuesday = "Choir meets Monday at 18:00 and costs $4.", "Choir meets Tuesday at 19:00 and costs $5."
    assert likeness.may_disagree(monday, tuesday)
    assert not likeness.may_disagree(monday, "The choir is at 6 pm on Mondays.")
