"""Read the model-labelled cases in tests/data/text: `label| text` lines, with each secret value between ⟦ and ⟧."""

import re
from pathlib import Path

FOLDER = Path(__file__).parents[1] / "data" / "text"


def _read(kind):
    return "\n\n".join(path.read_text("utf-8") for path in sorted(FOLDER.glob(f"{kind}-*.txt")))


def _lines(text):
    return [line.replace("\\n", "\n") for line in text.splitlines() if line]


def _plain(text):
    return re.sub("[⟦⟧]", "", text)


def labelled_facts():
    return [_plain(line).split("| ", 1) for line in _lines(_read("facts"))]


def labelled_entries():
    """Each entry as its (label, text) parts."""
    return [[line.split("| ", 1) for line in _lines(block)] for block in _read("entries").split("\n\n")]


def marked_texts():
    """Every case as (text, the secret values in it)."""
    labelled = [line.split("| ", 1)[1] for kind in ("facts", "entries") for line in _lines(_read(kind))]
    return [(_plain(text), re.findall("⟦(.*?)⟧", text)) for text in _lines(_read("secrets")) + labelled]
