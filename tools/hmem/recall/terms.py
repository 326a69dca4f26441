"""Text as index terms. SQLite stems them; all that it cannot do is done here, alike for notes and queries."""

import re
import unicodedata

from ..text.vocabulary import fold

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0002ffff"
_TOKEN = re.compile(rf"([{_UNSPACED}]+)|([^\W_{_UNSPACED}]+)")


def of(text: str) -> list[str]:
    found: list[str] = []
    for run, word in _TOKEN.findall(fold(unicodedata.normalize("NFKC", text))):
        found += [word] if word else [run[at : at + 2] for at in range(max(1, len(run) - 1))]
    return found
