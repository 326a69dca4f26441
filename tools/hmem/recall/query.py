"""What a query asks for. Its text never reaches SQLite except as quoted letters and digits."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import timedelta
from functools import cache, lru_cache
from typing import NamedTuple

from ..base import clock
from ..text import words
from ..text.sentences import texts as sentence_texts
from ..text.vocabulary import detect, fold, languages
from . import dates, english, terms
from .speech import Mark

LONGEST_QUERY = 2000
"""Of a longer one the two ends are read: people put their question before or after what they paste."""
MOST_TERMS = 64
FAINT = 0.4
MOST_DAYS = 14
"""In a period of up to so many days, a text that speaks of one of them is found."""
QUESTION_WORDS = """was wann wo wie wer welche welcher warum ich mein meine
    ist sind es está est qué cuándo dónde cómo cuál quién cuánto
    quel quelle où comment qui combien je mon ma mes à quando dove come chi quale onde qual quem где когда кто какой
    какая какое сколько почему мой моя 什么 怎么 怎么样 怎样
    啥 咋 咋样 来着 到底 哪里 哪儿 哪个 哪 谁 几 多少 多久 是 在 吧 啊 帮 有没有 是不是 何 誰
    언제 어디 무엇 누구 얼마 어떻게""".split()  # noqa: SIM905
PARTICLES = "的了着和也都就把被这那个些我你他她它吗呢吧啊是在啥咋哪谁很"
"""Other small words of one character are as often half of a word that says something."""
_LONG_NAME = re.compile(r"(?<=\w )[A-Z][a-z]+(?: (?:of |of the |the )?[A-Z][a-z]+){1,4}\b")


class Term(NamedTuple):
    text: str
    weight: float = 1.0
    demand: float = 1.0
    """The share of its weight that counts against a hit when nothing in the store has the term."""
    distinctive: bool = False
    """Written as a name, a number or a code."""
    topical: bool = True
    """False for a speaker's name or a date: a turn is matched by who said it and when, not by these words."""
    fellows: frozenset[str] = frozenset()
    """The other words of a name such as "Cold War", without which this one is no longer that name."""
    whole: str = ""
    """The uncut term of a long word."""
    others: tuple[str, ...] = ()
    """Terms that count as this one: the other days of a period."""
    start: str = ""
    """If any term that begins so is a form of it."""

    def meets(self, term: str) -> bool:
        return term == self.text or (bool(self.start) and (term.startswith(self.start) or term == self.text[:3]))


@dataclass(frozen=True)
class Query:
    terms: list[Term]
    sentences: list[set[str]]
    speakers: list[str]
    """Those who are named, in order."""
    period: dates.Period | None
    wants: int
    english: bool
    subject: str
    """The text without the speakers' names, which say who and not what."""
    asks: bool = False
    """It holds a question."""
    advice: bool = False
    """It asks what to do, not what happened."""
    asks_assistant: bool = False

    @property
    def telling_sentences(self) -> list[set[str]]:
        """A sentence of one word is too little to go on, unless it is all there is."""
        return [some for some in self.sentences if len(some) > 1] or self.sentences


def parse(text: str, speakers: Collection[str]) -> Query:
    if len(text) > LONGEST_QUERY:
        text = f"{text[: LONGEST_QUERY // 2]}\n{text[-LONGEST_QUERY // 2 :]}"
    text = text.encode("utf-8", "replace").decode()
    lowered = text.lower().strip()
    spoken = tuple(sorted(language.name for language in detect(text).values()))
    topic = english.FRAME.sub("", english.GREETING.sub("", text))
    sentences = [list(_terms(sentence, _small_words(spoken))) for sentence in sentence_texts(topic)]
    found = {term.text: term for sentence in sentences for term in sentence}
    found = found or {word: Term(word, FAINT) for word in terms.of(text)}
    if _is_foreign(lowered, spoken):
        found = {word: _in_any_form(term) for word, term in found.items()}

    names = {word: speaker for speaker in speakers for word in _name_words(speaker)}
    named = [word for word, term in found.items() if (term.whole or word) in names]
    period, spelled = dates.named(lowered, clock.now().date())
    if (cues := {*named, *terms.of(spelled)}) and not cues.issuperset(found):
        found |= {word: found[word]._replace(topical=False) for word in cues if word in found}
    if period and (period.last - period.first).days < MOST_DAYS:
        days = [terms.of_day(period.first + timedelta(n)) for n in range((period.last - period.first).days + 1)]
        # The day takes the place of its spelling: "today" was once another day.
        found |= {word: found[word]._replace(weight=0.0) for word in terms.of(spelled) if word in found}
        found[days[0]] = Term(days[0], demand=0.0, distinctive=True, others=tuple(days[1:]))
        sentences = [[*sentence, found[days[0]]] for sentence in sentences]

    kept = [term for term in found.values() if term.weight]
    kept = kept if len(kept) <= MOST_TERMS else kept[: MOST_TERMS // 2] + kept[-MOST_TERMS // 2 :]
    asks = {Mark.TIME: english.ASKS_TIME, Mark.NAME: english.ASKS_NAME, Mark.NUMBER: english.ASKS_NUMBER}
    return Query(
        kept,
        [{term.text for term in sentence} for sentence in sentences if sentence],
        list(dict.fromkeys(names[found[word].whole or word] for word in named)),
        period,
        sum(fact.value for fact, pattern in asks.items() if pattern.search(lowered)),
        spoken == ("en",),
        re.sub(r"\w+(?:['’]s)?", lambda word: "" if set(terms.of(word[0])) & {*named} else word[0], text)
        if named
        else text,
        "?" in text or "？" in text or bool(english.REQUEST.match(text)),
        bool(english.ASKS_ADVICE.search(lowered)) and not english.LOOKS_BACK.search(lowered),
        bool(english.ASKS_ASSISTANT.search(lowered)),
    )


def _is_foreign(lowered: str, spoken: tuple[str, ...]) -> bool:
    """A language that has no lexicon is detected as English, but lacks its small words. So does a list of keywords."""
    if any(len(word) > 2 and word in english.SMALL_WORDS for word in words.of(lowered)):
        return False
    return spoken != ("en",) or not lowered.isascii() or lowered.endswith(("?", ".", "!"))


def _in_any_form(term: Term) -> Term:
    """Where the stemmer does not know the endings, a word is matched without its last letters."""
    word = term.text
    is_cyrillic = "а" <= word[0] <= "я"
    if not word.isalpha() or len(word) < (4 if is_cyrillic else 3):
        return term
    shortest = 4 if len(word) > 4 or is_cyrillic else 3
    start = word[: max(shortest, len(word) - 2)]
    return term._replace(start=start, demand=min(term.demand, FAINT))


@lru_cache(maxsize=1000)
def _name_words(speaker: str) -> list[str]:
    own = (word for word in words.of(speaker) if len(word) > 1 and word not in english.ROLES)
    return [terms.whole(word) or terms.root(word) for word in own]


@cache
def _small_words(spoken: tuple[str, ...]) -> frozenset[str]:
    others = [languages()[name] for name in spoken if name != "en"]
    listed = [word for other in others for word in other.stop_words]
    return english.SMALL_WORDS.union(map(fold, [*listed, *(w for w in QUESTION_WORDS if others or not w.isascii())]))


def _terms(sentence: str, small: frozenset[str]) -> Iterator[Term]:
    # Capitals say nothing in German, or where every word has one.
    plain_case = "und" not in small and not sentence.istitle() and not sentence.isupper()
    names = [set(terms.of(name)) for name in _LONG_NAME.findall(sentence)] if plain_case else []
    for at, (run, word) in enumerate(words.chunks(sentence)):
        if run:
            yield from _unspaced(run, small)
            continue
        whole, *parts = words.spellings(word)
        if whole not in small or (len(word) > 1 and word.isupper() and not sentence.isupper()):
            coded = len(word) > 2 and not word.isalpha() and not word.replace("-", "").isalpha()
            named = plain_case and not word[0 if at else 1 :].islower() and word.isalpha() and len(word) > 1
            root = terms.root(whole)
            fellows = frozenset(other for name in names if root in name for other in name) - {root}
            weight, demand = (FAINT, 0.0) if root in terms.VAGUE else (1.0, FAINT if parts else 1.0)
            yield Term(root, weight, demand, coded or named, fellows=fellows, whole=terms.whole(whole))
        yield from (Term(terms.root(part), min(1.0, 1.5 / len(parts))) for part in parts if part not in small)


def _unspaced(run: str, small: frozenset[str]) -> Iterator[Term]:
    """Every pair of characters, though many straddle two words. Those that touch grammar count for little."""
    grammar = {at for at, character in enumerate(run) if "\u3040" <= character <= "\u309f" or character in PARTICLES}
    for size in (2, 3):
        grammar.update(at + step for at in range(len(run) - 1) if run[at : at + size] in small for step in range(size))
    for at, pair in enumerate(words.pairs(run)):
        if pair not in small:
            yield Term(pair, *[(1.0, FAINT), (FAINT, 0.0), (FAINT / 2, 0.0)][(at in grammar) + (at + 1 in grammar)])
    for at, character in enumerate(run):
        if words.is_ideograph(character) and at not in grammar and character not in small:
            yield Term(character, FAINT if len(run) > 1 else 1.0)
