import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hmem.secrets.finder import MASK, find, mask
from support.text_cases import marked_texts

WITH_SECRET = [(text, values) for text, values in marked_texts() if values]
RANDOM = "q7Zp0vLm3XaT9rKd2Wc8Hn5BdE46sUjF"


def values_in(text):
    return [secret.value for secret in find(text)]


def test_the_cases_give_exactly_their_marked_values():
    assert [(text, values_in(text)) for text, values in marked_texts() if values_in(text) != values] == []


def test_a_whole_file_gives_what_its_entries_give():
    cases = marked_texts()
    assert values_in("\n§\n".join(text for text, _ in cases)) == [value for _, values in cases for value in values]


@pytest.mark.parametrize("stand_in", [MASK, "$NAS_LOGIN", "${NAS_LOGIN}", "$HMEM_NAS_2_VALUE"])
def test_nothing_is_found_once_a_name_stands_in_the_place(stand_in):
    for text, _ in WITH_SECRET:
        for secret in reversed(find(text)):
            text = text[: secret.start] + stand_in + text[secret.end :]
        assert find(text) == [], text


def test_a_subject_can_be_part_of_a_variable_name_and_never_shows_the_value():
    for text, _ in WITH_SECRET:
        for secret in find(text):
            assert re.fullmatch(r"[A-Z][A-Z0-9]*(_[A-Z][A-Z0-9]*)?", secret.subject), text
            assert secret.value.upper() not in secret.subject


@pytest.mark.parametrize(
    ("text", "subject"),
    [
        ("Wren said the password for the clubhouse NAS is Otter-Lantern-42.", "CLUBHOUSE_NAS"),
        ("scoreboard token: a1b2c3d4e5f6g7h8", "SCOREBOARD"),
        ("Le mot de passe du télécopieur est Chouette!47", "TELECOPIEUR"),
        ("路由器密码：tp8899link", "LOGIN"),
    ],
)
def test_the_subject_says_what_the_value_is_for(text, subject):
    assert [secret.subject for secret in find(text)] == [subject]


# Joined here, so that no scanner takes this file for a leak.
@pytest.mark.parametrize("prefix", ["sk-", "ghp_", "glpat-", "xoxb-", "hf_", "AIza", "123456789:AA", ""])
def test_vendor_formats_and_bare_keys_need_no_label(prefix):
    assert values_in(f"Try {prefix}{RANDOM}, it should work.") == [prefix + RANDOM]


def test_a_private_key_is_one_value():
    mark = "-----{} PRIVATE KEY-----"
    key = "\n".join([mark.format("BEGIN"), RANDOM * 2, RANDOM, "Zm9v==", mark.format("END")])
    assert values_in(f"Saved for later:\n{key}\nThat is all.") == [key]


def test_mask_covers_repeats_and_known_values():
    text = "The password is Heron-2208. I typed Heron-2208 twice, then tried plover."
    assert mask(text, known=["plover", ""]) == f"The password is {MASK}. I typed {MASK} twice, then tried {MASK}."


def test_a_short_value_is_not_masked_inside_a_longer_number():
    assert mask("The PIN is 4471. Order 1447102 has 4471 too.") == f"The PIN is {MASK}. Order 1447102 has {MASK} too."


def test_overlapping_known_values_leave_no_tail():
    assert mask("abcdefghijkl", known=["abcdefgh", "efghijkl"]) == MASK


def test_places_hold_after_a_letter_that_grows_in_lower_case():
    assert values_in("İzmir İK password: Lale!2044") == ["Lale!2044"]


FRAGMENTS = [
    "password",
    "pin",
    "token",
    "login",
    "admin",
    "密码",
    " is ",
    ": ",
    "=",
    "/",
    " ",
    "\n",
    '"',
    "'",
    ".",
    "İ",
]


@given(
    st.lists(st.sampled_from([*FRAGMENTS, "Ab3$xyz9", "4471", RANDOM, "://", "@"]) | st.text(max_size=3)).map("".join)
)
def test_places_are_exact_ordered_and_masked_for_any_text(text):
    end = 0
    for secret in find(text):
        assert secret.start >= end
        assert text[secret.start : secret.end] == secret.value != ""
        if len(secret.value) >= 8:
            assert mask(text).count(secret.value) < (1 if secret.sure else text.count(secret.value))
        end = secret.end
