"""Load the language files and find their cues in a sentence.

Cues are looked up word by word: compiling thousands of them into patterns would cost more than a whole audit.

Cues are read in the first 2,000 characters of a sentence. One sentence may mix English with another language.

Add one file to `tools/hmem/text/languages/`; no code changes. Only `script` and `common` are required. This is a
working start for Dutch, as `nl.toml`:

```toml
script = 'latin'
common = 'de|het|een|en|van|is|niet|op|voor|met'
secret_password = '*wachtwoord'
cue_rule = 'nooit|altijd|moet|^geen'
cue_now = 'vandaag|gisteren'
cue_done = 'verstuurd|opgelost|afgerond'
```

Entries are lower case and parted by `|` or a new line. Then add cases to `tests/data/text/` and run `pytest
tests/text`.

- `script`, `letters`, `common`: What tells the language: a name for its script, its own letters (`ä ö` or a range,
  `а-я`) and its commonest words. Among languages of one script the best match is read, and English always
- `abbreviations`, `closing_abbreviations`, `after_ordinal`: Words whose stop never ends a sentence; those whose stop
  may; words, in their own case, that follow `3.`
- `lesson_labels`: Words that open a lesson, before a colon or comma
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
- `secret_identifiers`: Words that name a harmless random string ("commit")

Cue lists:

In a cue, `stem*` and `*ending` match part of a word, `#` any number, `...` up to nine words or marks, a leading `^`
the start of a clause and a closing `$` its end. `xcommand` stands for a code span and `xpath` for a path or URL.

- a rule: `cue_rule` (never, must), `cue_duty` (should), `cue_limit` (only, at most), `cue_policy` (approval),
  `cue_order` (use, ask), `cue_refusal` (a denial that opens the sentence), `cue_hence` (so, before an order),
  `cue_in_force` (since, beside a date)
- a fact that may be a rule, which tidy moves last: `cue_hint` (decides, allowed), `cue_faint_hint` (goes to, needs)
- a log: `cue_status` (in progress), `cue_progress` (3 of 7), `cue_now` (today), `cue_day` (Monday), `cue_date` and
  `cue_before_date` (on), `cue_done` (fixed) and `cue_before_done` (just), `cue_past` (any past form)
- not a log: `cue_defines` (means), `cue_lasting` (because, decided), `cue_habit` (every), `cue_condition` (if),
  `cue_state` (is, uses), `cue_passive` (the "is" of "is sent")
- steps: `cue_action` (a verb that opens a clause), `cue_inner_action` (one anywhere in it), `cue_doing` (-ing),
  `cue_object` (the, it), `cue_first`, `cue_sequence` (then), `cue_joiner` (and), `cue_howto` and `cue_step` (titles)
- not steps: `cue_things` (titles such as "priorities")
- the user: `cue_preference`, `cue_identity`, `cue_person` (I, she), `cue_manner` (tone, emoji)
- the environment: `cue_here` (this machine), `cue_machine` (shell, RAM), `cue_tool` (git)
- a reference: `cue_topic` (project, supplier)
- other: `cue_leaning` (opens a sentence that needs the one before), `cue_debris` (template wording), `cue_ignore`
  (look-alikes such as "never mind")
"""

import re
import tomllib
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

LANGUAGES = Path(__file__).with_name("languages")
# Scripts written without spaces (Thai, kana, Han): each character is a token.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(rf"[{UNSPACED}]|\d{{1,3}}(?:,\d{{3}})+(?!\d)|\d+|[^\W\d_{UNSPACED}]+|\S")
_CUE_TOKEN = re.compile(rf"\.\.\.|\*?[^\W\d_{UNSPACED}]+\*?|\d+|\S")
_PLAIN = str.maketrans("’：，；（）％ё", "':,;()%е")
_ALWAYS_READ = "en"  # technical English turns up inside every other language
_LONGEST_GAP = 10
_LONGEST_WORD = 24


class Hit(NamedTuple):
    """A cue found at tokens[start:end]."""

    cue: str
    start: int
    end: int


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
        scores.setdefault(lists["script"], {})[language] = len(words & common) + 2 * spelt
    chosen = [_ALWAYS_READ]
    for rivals in scores.values():
        best = max(rivals.values())
        if best > rivals.get(_ALWAYS_READ, 0):
            chosen += [language for language, score in rivals.items() if score == best]
    return tuple(chosen)


def common_words(text: str) -> frozenset[str]:
    """The commonest words of the languages that this text is in."""
    return frozenset().union(*(_signature(language)[0] for language in languages_of(text)))


@cache
def _index(language: str) -> dict[str, list[tuple[str, list[str]]]]:
    """Each cue under its first token; '^' in front of a key ties it to the start of a clause."""
    index: dict[str, list[tuple[str, list[str]]]] = {}
    for name, text in _files()[language].items():
        if name.startswith("cue_"):
            for phrase in _listed(text.translate(_PLAIN)):
                first, *rest = ("#" if t.isdigit() else t for t in _CUE_TOKEN.findall(phrase.lstrip("^")))
                index.setdefault("^" * phrase.startswith("^") + first, []).append((name[4:], rest))
    return index


@lru_cache(maxsize=8192)
def _forms(token: str) -> frozenset[str]:
    """Every way a cue may spell this token: whole, as 'stem*' or as '*ending'."""
    if len(token) > 2 * _LONGEST_WORD:
        return frozenset((token,))  # no word, so its ending says nothing
    sizes = range(2, min(len(token), _LONGEST_WORD) + 1)
    endings = (f"*{token[-size:]}" for size in range(1, min(len(token) - 2, _LONGEST_WORD)))
    return frozenset((token, *(f"{token[:size]}*" for size in sizes), *endings))


def _end_of(rest: list[str], words: list[str], at: int) -> int:
    """Where the rest of a cue ends when read from here, or 0."""
    for offset, wanted in enumerate(rest):
        if wanted == "...":
            ends = (_end_of(rest[offset + 1 :], words, at + gap) for gap in range(_LONGEST_GAP))
            return next(filter(None, ends), 0)
        if wanted == "$":
            return at if at >= len(words) or words[at] in ".,;!。)、" else 0
        if at >= len(words) or wanted not in _forms(words[at]):
            return 0
        at += 1
    return at


@lru_cache(maxsize=8192)
def _starting_with(word: str, languages: tuple[str, ...], opens_clause: bool) -> list[tuple[str, list[str]]]:
    keys = _forms(word) | {f"^{form}" for form in _forms(word) if opens_clause}
    return [cue for index in map(_index, languages) for key in keys if key in index for cue in index[key]]


def hits(words: list[str], languages: tuple[str, ...]) -> Iterator[Hit]:
    """The cues among these tokens, in order."""
    opens_clause = True
    for at, word in enumerate(words):
        for cue, rest in _starting_with(word, languages, opens_clause):
            if end := _end_of(rest, words, at + 1):
                yield Hit(cue, at, end)
        opens_clause = word in ",;:(—–、" or (opens_clause and word in "-*•>[]\"'_“「)#.")
