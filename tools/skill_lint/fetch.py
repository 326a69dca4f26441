"""Which files Hermes's installer downloads with a SKILL.md. It reads raw text, so code blocks count too."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

SUPPORT_FOLDERS = ("references", "templates", "scripts", "assets", "examples")
# All five end in "s/", and searching for that literal is many times faster than for five words.
_FOLDER = re.compile("s/(?:" + "|".join(f"(?<=({name}/))" for name in SUPPORT_FOLDERS) + ")")
_WORD = re.compile(r"""[^\s"'`<>)]*""")


class Mention(NamedTuple):
    """`path` is what Hermes would request; None if it refuses the whole skill for climbing with `..`."""

    offset: int
    written: str
    path: str | None


def mentions(skill_text: str) -> Iterator[Mention]:
    text = skill_text.replace("\\", "/")
    word_end, taken = 0, False
    for folder in _FOLDER.finditer(text):
        start = folder.start(folder.lastindex or 0)
        if start >= word_end:
            word_end, taken = _WORD.match(text, start).end(), False  # type: ignore[union-attr]
            word = text[start:word_end]
            if "/../" in word or (word.endswith("/..") and text[word_end : word_end + 2] in ("", "\n")):
                taken = True
                yield Mention(start, skill_text[start:word_end], None)
        opens = start == 0 or text[start - 1].isspace() or text.endswith(("](", "`", '"', "'"), 0, start)
        if opens and not taken and word_end > folder.end():
            taken = True
            yield Mention(start, skill_text[start:word_end], _requested(text[start:word_end]))


def _requested(word: str) -> str | None:
    address = word.rstrip(".,;:").partition("#")[0].partition("?")[0]
    parts = [part for part in unquote(address).strip().replace("\\", "/").split("/") if part not in ("", ".")]
    return None if ".." in parts else "/".join(parts)
