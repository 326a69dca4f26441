import pytest

from hmem.text import words


def stems(text):
    return {words.stem(word) for word in words.of(text)}


@pytest.mark.parametrize(
    "forms",
    ["paint paints painted Painting", "plan plans planned planning", "bake bakes baked baking", "city cities",
     "box boxes", "class classes", "movie movies", "buy bought buying", "try tries tried", "call called",
     "add added", "travel travelled", "use used uses", "Crèche creches", "школа школу школе школами",
     "зелёная зеленую", "ключ ключи ключей", "дочь дочери"],
)  # fmt: skip
def test_the_forms_of_a_word_share_a_stem(forms):
    assert len(stems(forms)) == 1


@pytest.mark.parametrize(
    "text", ["car care", "plan plane", "win wine wing", "internet internal", "red ring r", "дом дочь"]
)
def test_other_words_do_not(text):
    assert len(stems(text)) == len(text.split())
