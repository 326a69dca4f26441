import pytest

from hmem.text.routing import route
from support.text_cases import labelled_facts


def test_no_labelled_secret_is_sent_elsewhere_and_nothing_else_is_taken_for_one():
    assert [text for label, text in labelled_facts() if (label == "secret") != (route(text).kind == "secret")] == []


@pytest.mark.parametrize(
    ("text", "kind", "confident"),
    [
        ("Glaze 14 crawls on porcelain.", "memory", False),
        ("Never fire the kiln overnight.", "memory", False),
        ("2026-03-14: fixed the kiln. Never fire it overnight.", "memory", False),
        ("To fire: 1. load it, 2. shut it, 3. press start.", "skill", False),
        ("2026-03-14: fixed the kiln.", "skip", True),
    ],
)
def test_it_says_when_it_does_not_know(text, kind, confident):
    found = route(text)
    assert (found.kind, found.confident) == (kind, confident)


@pytest.mark.parametrize(
    ("text", "frequency", "kind"),
    [
        ("Glaze 14 crawls on porcelain.", "every", "memory"),
        ("This machine runs Debian 12.", "occasional", "reference"),
        ("The NAS password is Heron-2208.", "every", "secret"),
    ],
)
def test_frequency_chooses_between_memory_and_reference_only(text, frequency, kind):
    assert route(text, frequency).kind == kind


def test_sensitive_overrules_the_text():
    assert route("The spare is under the mat.", sensitive=True).kind == "secret"


def test_an_unknown_frequency_is_refused():
    with pytest.raises(ValueError, match="'every' or 'occasional'"):
        route("Anything.", "daily")
