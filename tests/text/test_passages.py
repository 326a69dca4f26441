import pytest

from hmem.text.passages import read
from support.text_cases import labelled_entries

PASSING = {"log", "procedure", "debris"}


def roles_by_label(label):
    """For each part with this label: its text, and the roles of the passages that it touches."""
    for parts in labelled_entries():
        entry = " ".join(text for _, text in parts)
        for text in (text for own, text in parts if own == label):
            start = entry.index(text)
            yield text, {p.role for p in read(entry) if p.start < start + len(text) and p.end > start}


@pytest.mark.parametrize("label", ["stays", "fact"])
def test_nothing_lasting_is_taken_for_a_log_a_procedure_or_debris(label):
    assert [text for text, roles in roles_by_label(label) if roles & PASSING] == []


@pytest.mark.parametrize(
    "expected",
    [
        [("log", "2026-03-14: fixed the alert bug. Nothing left to do."), ("rule", "Lesson: restarts drop clients.")],
        [("log", "Fixed the CORS error on 5 May;"), ("rule", "new subdomains must be listed.")],
        [("rule", "2026-02-01: never deploy on a Friday.")],
        [("procedure", "## Rebuild\n1. Run make. It is slow.\n2. Check the log.\n3. Copy the PDF.")],
        [("environment", "This machine runs Debian 12."), ("preference", "Prefers short replies.")],
        [("debris", "_Jot down what you learn about your human here._"), ("debris", "**Nickname:**")],
        [("debris", "Background > ---"), ("preference", "**Name:** Teo")],
        [("rule", "Never touch:"), ("rule", "- the boiler"), ("rule", "- the fuse box")],
    ],
)
def test_roles_and_extent(expected):
    assert [(p.role, p.text) for p in read("\n".join(text for _, text in expected))] == expected


@pytest.mark.parametrize(
    ("entry", "leans"),
    [
        ("It rained. The cellar floods. That is why the archive is upstairs.", [False, False, True]),
        ("Office printers:\n- Plotter upstairs\n- Laser by the door", [False, True, True]),
        ("Der Keller ist feucht. Deshalb liegt das Archiv oben.", [False, True]),
        ("Fixed the CORS error on 5 May; new subdomains must be listed there.", [False, True]),
    ],
)
def test_a_passage_leans_when_it_needs_the_one_before(entry, leans):
    assert [passage.leans for passage in read(entry)] == leans
