"""The word lists of each language, for finding secrets and the ends of sentences and clauses.

Add one file to `tools/hmem/text/languages/`; no code changes. Only `script` and `common` are required. This is a
working start for Dutch, as `nl.toml`:

```toml
script = 'latin'
common = 'de|het|een|en|van|is|niet|op|voor|met'
secret_password = '*wachtwoord'
```

Entries are lower case and parted by `|` or a new line. Then add cases to `tests/data/text/` and run `pytest
tests/text`.

- `script`, `letters`, `common`: What tells the language: a name for its script, its own letters (`ä ö` or a range,
  `а-я`) and its commonest words. Among languages of one script the best match is read, and English always
- `abbreviations`, `closing_abbreviations`, `after_ordinal`: Words whose stop never ends a sentence; those whose stop
  may; words, in their own case, that follow `3.`
- `joining`, `dependent`: Words that join two clauses ("and"); words with which a clause goes on ("who", "because")
- `limits`, `approvals`: Words that open a rule's condition ("unless"), and words that make a clause one ("consent")
- `conditions`, `demands`, `permissions`: Weaker words of both kinds ("when", "needs"), and those of the rule beside
  which they count ("may")
- `dull`: Words to leave out of a variable's name

Secret lists:

These are read in every text, whatever its language, so avoid entries that are ordinary words elsewhere. A leading `*`
lets a label end a compound word.

- `secret_password`, `secret_pin`, `secret_token`: Labels for a password, for a number code, for a long key
- `secret_code`, `secret_key`, `secret_login`, `secret_account`: Vaguer labels: "password or key" (Spanish *clave*),
  "key", "login", and words before `name / value`
- `secret_lock`: Labels that end where the value begins: "opens with"
- `secret_give`, `secret_asks`, `secret_access`, `secret_service`: With no label: words before a value ("type"), and
  what its sentence must hold: "password prompt", "get in", or for a long key "API"
- `secret_link`, `secret_weak_link`, `secret_link_back`: "is"; those links too weak for a plain word ("with"); links
  after the value ("as")
- `secret_owner`, `secret_filler`: "for" and "of"; words to skip ("now")
- `secret_aside`, `secret_again`: Words that leave the label ("but") and that return to it ("it")
- `secret_not_before`, `secret_not_after`: Neighbours that change a label: "public" key, password "policy"
- `secret_not_value`, `secret_not_value_endings`, `secret_units`: Remarks ("wrong"), their endings, and units that
  make a number a quantity
- `secret_clipped`, `secret_seed`, `secret_card`: Labels that need no "is" ("pwd"); words before a wallet's seed;
  words beside a card number
- `secret_request`, `secret_closed_question`, `secret_other_question`: In the assistant's reply: words that ask for a
  thing ("paste"), open a yes-or-no question, or ask about something else ("who")
- `secret_back`: Words before a label that points at the message before it ("that is my")
- `secret_identifiers`: Words that name a harmless random string ("commit")
"""

import re
import tomllib
from functools import cache, lru_cache
from pathlib import Path

LANGUAGES = Path(__file__).with_name("languages")
# Scripts written without spaces (Thai, kana, Han): each character is a token.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(rf"[{UNSPACED}]|\d{{1,3}}(?:,\d{{3}})+(?!\d)|\d+|[^\W\d_{UNSPACED}]+|\S")
_PLAIN = str.maketrans("’：，；（）％ё", "':,;()%е")
_ALWAYS_READ = "en"  # technical English turns up inside every other language


@cache
def _files() -> dict[str, dict[str, str]]:
    return {path.stem: tomllib.loads(path.read_text("utf-8-sig")) for path in sorted(LANGUAGES.glob("*.toml"))}


def _listed(text: str) -> list[str]:
    return [phrase for part in text.replace("\n", "|").split("|") if (phrase := part.strip())]


@cache
def phrases(name: str) -> frozenset[str]:
    """The list of this name, from all languages together."""
    return frozenset(phrase for lists in _files().values() for phrase in _listed(lists.get(name, "")))


def is_unspaced(text: str) -> bool:
    """Whether the text starts in a script that puts no space between a word and the next."""
    return "\u0e00" <= text[:1] <= "\u0e7f" or "\u3040" <= text[:1] <= "\ud7af"


def tokens(text: str) -> list[str]:
    """Lower-case words and marks; every number is '#'."""
    return ["#" if token[0].isdigit() else token for token in _TOKEN.findall(text.lower().translate(_PLAIN))]


@cache
def _signature(language: str) -> tuple[frozenset[str], str]:
    lists = _files()[language]
    return frozenset(_listed(lists["common"])), lists.get("letters", "")


@lru_cache(maxsize=256)
def languages_of(text: str) -> tuple[str, ...]:
    """The likeliest languages of each script in the text, so that German 'die' means nothing in English."""
    words, letters = set(tokens(text)), {letter for letter in text.lower() if not letter.isascii()}
    scores: dict[str, dict[str, int]] = {}
    for language, lists in _files().items():
        common, own = _signature(language)
        ranges = [(part[0], part[-1]) for part in own.split()]
        spelt = any(low <= letter <= high for letter in letters for low, high in ranges)
        scores.setdefault(lists["script"], {})[language] = len(words & common) + (2 if spelt else 0)
    chosen = [_ALWAYS_READ]
    for rivals in scores.values():
        best = max(rivals.values())
        if best > rivals.get(_ALWAYS_READ, 0):
            chosen += [language for language, score in rivals.items() if score == best]
    return tuple(chosen)


def common_words(text: str) -> frozenset[str]:
    """The commonest words of the languages that this text is in."""
    return frozenset().union(*(_signature(language)[0] for language in languages_of(text)))
