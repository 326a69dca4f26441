"""Secrets as people paste them, and the ordinary text that resembles them."""

from pathlib import Path

import pytest

from bench.secret_finding import is_right, read, stored
from hmem.hermes.home import Home
from hmem.secrets import finder
from hmem.secrets.known import Known
from hmem.store.credentials import Credentials

FILES = sorted((Path(__file__).parents[1] / "data" / "secrets").glob("*.txt"))
CASES = [case for path in FILES for case in read(path)]
TEXTS = [case.turns[-1] for case in CASES]
VALUE = "sbdemagyk482"


def values_in(text):
    return [secret.value for secret in finder.find(text)]


@pytest.mark.parametrize(("secret", "most_wrong"), [(True, 15), (False, 10)], ids=["secrets", "ordinary texts"])
def test_no_more_cases_go_wrong_than_are_known_to(home, secret, most_wrong):
    cases = [case for case in CASES if bool(case.values) == secret]
    wrong = [case.turns for case in cases if not is_right(case, stored(case.turns, Home(home)))]
    assert len(cases) > 400
    assert len(wrong) <= most_wrong, wrong


def test_line_ends_and_other_entries_change_nothing():
    for text in TEXTS:
        assert [value.replace("\r", "") for value in values_in(text.replace("\n", "\r\n"))] == values_in(text)
        assert values_in(f"First entry.\n§\n{text}\n§\nLast entry.") == values_in(text)


def test_a_second_look_finds_nothing(home):
    credentials = Credentials(Home(home))
    assert [text for text in TEXTS if finder.find(finder.mask(text))] == []
    assert [text for text in TEXTS if credentials.sure(credentials.replace(text))] == []


def test_an_imported_answer_is_masked_where_it_recurs(home):
    turns = ["What's the NAS password? I won't keep it.", f"sure, {VALUE}", f"Trying {VALUE}."]
    assert Credentials(Home(home)).mask_all(turns)[1:] == ["sure, [secret]", "Trying [secret]."]


def test_a_doubtful_answer_is_masked_only_where_it_stands(home):
    turns = ["Ask Marianne.", "What's the wifi password?", " Marianne\n"]
    assert stored(turns, Home(home)) == [*turns[:2], " [secret]\n"]


def test_many_known_values_are_found_as_a_few_are():
    few = ["4471", "ab1", "plover", "ghp_one-1234"]
    text = "ab1 4471 14471 plover plovers xghp_one-1234 ghp_one-123"
    places = [(0, "ab1"), (4, "4471"), (15, "plover"), (31, "ghp_one-1234")]
    for others in ([], [f"ghp_{number:08}" for number in range(500)]):
        assert list(Known((value, "") for value in few + others).places(text)) == places
