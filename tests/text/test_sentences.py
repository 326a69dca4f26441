import pytest
from hypothesis import given
from hypothesis import strategies as st

from hmem.text import passages
from hmem.text.sentences import split

CASES = [
    ["Uses Python 3.12.", "Config is in ~/.config/app.toml.", "ffmpeg is old."],
    ["Ask Dr. Okafor, e.g. by mail.", "J. R. Hale signs, approx. twice a week."],
    ["Bring tape, glue etc. and a knife.", "Tape, glue etc.", "Nothing else."],
    ["It prints on plan B.", "Trays are full."],
    ["Run `make all. Then wait` first.", "Why?", "It is slow!"],
    ["Pack: 1. close QGIS 2. run the script 3. copy it.", "Port is 8.", "Done."],
    ["Am 3. Juni z.B. ging es.", "Danach nicht."],
    ["订单已发。", "明天继续！", "好吗？"],
    ["He said “stop.”", "We did (twice. Really) stop."],
]


@pytest.mark.parametrize("expected", CASES)
def test_splits_at_stops_and_nowhere_else(expected):
    assert [span.text for span in split(" ".join(expected))] == expected


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_list_lines_part_but_fences_and_wrapped_lines_hold(newline):
    fence, wrapped = newline.join(["```", "a. B", "c", "```"]), f"It goes to the{newline}archive."
    expected = ["Steps:", "1. Stop it.", "2. Start it.", "- one", "- two", fence, wrapped]
    assert [span.text for span in split(newline.join(expected))] == expected


PARTS = [
    "1. ",
    "2) ",
    "3. ",
    ". ",
    "。",
    "\n",
    "- ",
    "```",
    "`",
    "(",
    ")",
    ": ",
    "; ",
    " -> ",
    "then ",
    "run it",
    "never ",
]
LOG_PARTS = ["2026-01-02 ", "fixed ", "today", "Lesson: ", "**A:**", "---", "## ", " "]


@pytest.mark.parametrize("cut", [split, passages.cut])
@given(st.lists(st.sampled_from(PARTS + LOG_PARTS) | st.text(max_size=3), max_size=30).map("".join))
def test_the_pieces_cover_any_entry_in_order(cut, entry):
    end = 0
    for piece in cut(entry):
        assert piece.start >= end
        assert not entry[end : piece.start].strip()
        assert entry[piece.start : piece.end] == piece.text == piece.text.strip() != ""
        end = piece.end
    assert not entry[end:].strip()
