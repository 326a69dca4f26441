import pytest

from hmem.recall import wording

HOME, JOB = "The user lives at 12 Elm Street, Ghent.", "The user works at Tallow Labs."


@pytest.mark.parametrize(
    ("old", "new", "is_less"),
    [
        (HOME, "The user lives at 4 Oak Road in Leuven.", False),
        ("Address: 12 Elm Street, 9000 Ghent", "Address: 4 Kerkstraat, 3000 Leuven", False),
        ("The user drives a blue Volvo estate.", "The user sold the car.", False),
        ("Rate 95, net 30", "Rate 110, net 45", False),
        ("Anouk lives in Ghent and works at Tallow Labs", "Anouk lives in Leuven", True),
        ("Marta is vegetarian, allergic to nuts", "Marta is vegan, since May", True),
        ("Brightwater rate 95 PO 4471", "Brightwater rate 110 from January", True),
        ("The server runs Ubuntu with nginx behind Cloudflare on Hetzner", "The server runs Debian", True),
        ("客户费率95欧元，账期30天", "客户费率110欧元", True),
    ],
)
def test_a_correction_that_passes_over_something_says_less(old, new, is_less):
    assert wording.says_less(old, new) == is_less


@pytest.mark.parametrize(
    ("turn", "old", "new", "is_told"),
    [
        ("Your employer is Tallow Labs.", JOB, "The user works at Birch Freight.", True),
        ("I left Tallow Labs for Birch Freight.", JOB, "The user works at Birch Freight.", False),
        ("Your address is 12 Elm Street, Ghent.", HOME, "The user lives at 4 Oak Road, Leuven.", True),
        ("I charge Acme 95 an hour", "Acme: rate 95 EUR an hour, net 30", "Acme: rate 110 EUR an hour, net 30", True),
        ("The Zenith rate is 95", "Acme: net 30, rate 95", "Acme: net 30, rate 110", False),
    ],
)
def test_a_turn_tells_an_old_fact_only_with_its_value_and_subject(turn, old, new, is_told):
    assert wording.tells(turn, old, new) == is_told
