import pytest

from hmem.text.routing import route
from support.text_cases import labelled_facts


def test_most_facts_go_to_the_right_place_and_confidence_means_something():
    results = [(text, label, route(text)) for label, text in labelled_facts()]
    wrong = [(text, found) for text, label, found in results if found.kind != label]
    assert len(wrong) <= 0.1 * len(results), wrong
    assert sum(found.confident for _, found in wrong) <= 0.03 * sum(found.confident for _, _, found in results)


def test_a_fact_with_no_cue_is_an_unsure_reference():
    found = route("Glaze 14 crawls on porcelain.")
    assert (found.kind, found.confident) == ("reference", False)
    assert "not plain" in found.reason


@pytest.mark.parametrize(
    ("text", "frequency", "kind"),
    [
        ("Glaze 14 crawls on porcelain.", "every", "memory"),
        ("This machine runs Debian 12.", "occasional", "reference"),
        ("I prefer short answers.", "every", "user"),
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
