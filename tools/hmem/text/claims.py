"""What a clause says, reduced to terms that can be compared across wordings and languages."""

import re
from dataclasses import dataclass, field

from .vocabulary import STOP, concept
from .words import Word

HALF_DAY = 12 * 60
LITERAL_SHAPES = ("code", "address", "zone", "path", "date")
DENIALS = frozenset({"@not", "@never", "@without", "@until"})
_BREAKS = frozenset(",;()，；（）—–")
_THOUSANDS = re.compile(r"\d{1,3}(?:[.,]\d{3})+")


@dataclass(eq=False, repr=False)
class Term:
    key: str  # a stem or concept, "slot=value", or "scope/name"
    slot: str = ""
    scope: str = ""
    weight: float = 1.0
    foreign: str = ""  # the language of a word that the lexicon cannot translate
    named: bool = False  # a proper name or identifier
    joined: bool = False  # directly follows the term before it
    linked: bool = False  # follows "is", "uses", a colon or the like
    placed: bool = False  # follows "in", "at" or the like
    owner: bool = False  # follows "of" or "for"
    relation: bool = False  # is itself a link, as "lives in" and "is called" are
    topic: bool = False  # comes directly before a link
    negated: bool = False
    capital: bool = False  # unknown and written with a capital, which at the start may be a name or not


@dataclass(eq=False, repr=False)
class Claim:
    terms: list[Term]
    grammar: set[str]
    languages: set[str]
    wording: list[str]
    keys: dict[str, Term] = field(init=False)
    values: dict[str, set[str]] = field(init=False)
    scopes: dict[str, set[str]] = field(init=False)
    roots: set[str] = field(init=False)  # plain words, which the other claim may have in another form

    def __post_init__(self) -> None:
        self.roots = {term.key for term in self.terms if len(term.key) >= 4 and term.key.isalpha() and not term.named}
        self.keys, self.values, self.scopes = {}, {}, {}
        for term in self.terms:
            self.keys.setdefault(term.key, term)
            if term.slot and not term.negated:
                self.values.setdefault(term.slot, set()).add(term.key)
            if term.scope:
                self.scopes.setdefault(term.scope, set()).add(term.key)


def parse(words: list[Word]) -> Claim:
    """The claim that these words make."""
    reader = _Reader(words)
    while reader.position < len(words):
        reader.step()
    reader.close_phrase()
    languages = {word.language for word in words if word.language}
    return Claim(reader.terms, reader.grammar, languages, [word.stem for word in words])


class _Reader:
    """Walks the words once, tracking negation and what each term follows."""

    def __init__(self, words: list[Word]) -> None:
        self.words = words
        self.position = 0
        self.terms: list[Term] = []
        self.grammar: set[str] = set()
        self.phrase_start = 0
        self.negating = self.negate_phrase = self.joined = self.linked = self.placed = self.owner = False

    def meanings_at(self, offset: int) -> tuple[str, ...]:
        index = self.position + offset
        return self.words[index].meanings if 0 <= index < len(self.words) else ()

    def step(self) -> None:
        word = self.words[self.position]
        if word.text in _BREAKS:
            self.close_phrase()
        if word.shape in ("number", "clock") or (word.meanings and word.meanings[0][0] == "#"):
            self.read_number(word)
        elif word.shape in LITERAL_SHAPES:
            literal = word.stem.strip("`").replace("\\", "/").rstrip("./").removeprefix("https://")
            slot = "path" if word.shape == "code" and literal[:1] in "~/" else word.shape
            self.add(Term(f"{slot}={literal}", slot=slot, weight=1.5))
        elif word.meanings and not self.is_initials(word):
            for meaning in word.meanings:
                self.read_meaning(meaning)
        elif word.shape == "cjk":
            self.read_run(word)
        elif word.shape != "mark":
            self.read_unknown(word)
        self.position += 1

    def is_initials(self, word: Word) -> bool:
        """Whether a small word is really a name, as in "freezer A" and "US customers"."""
        short = word.text.isupper() and len(word.text) <= 2 and word.text != "I"
        return (
            short
            and set(word.meanings) <= {STOP, "@place"}
            and self.position > 0
            and self.words[self.position - 1].shape != "mark"
        )

    def read_unknown(self, word: Word) -> None:
        previous = self.terms[-1] if self.joined else None
        # German gives every noun a capital.
        telling = self.position > 0 and (word.language != "de" or (self.placed and self.linked))
        capital = word.text.isupper() or (word.text[0].isupper() and telling)
        is_unit = previous is not None and previous.slot == "number"
        named = word.shape == "identifier" or (capital and not is_unit)
        weight = 0.3 if is_unit or (named and previous and previous.named) else 1.0
        foreign = "" if named or is_unit else word.language
        self.add(Term(word.stem, weight=weight, named=named, foreign=foreign, capital=word.text[0].isupper()))

    def add(self, term: Term) -> None:
        term.joined, term.linked, term.negated = self.joined, self.linked, self.negating
        term.placed, term.owner = self.placed, self.owner
        self.terms.append(term)
        self.joined, self.linked, self.placed, self.owner = True, False, False, False

    def close_phrase(self) -> None:
        terms = self.terms[self.phrase_start :]
        # A "not" with nothing after it, as in "is not allowed", denies what came before.
        if self.negate_phrase != (self.negating and not self.has_denied()):
            for term in terms:
                term.negated = not term.negated
        self.phrase_start = len(self.terms)
        self.negating = self.negate_phrase = self.joined = False

    def read_run(self, word: Word) -> None:
        """Unspaced text is compared by character pairs; two characters weigh as much as a word."""
        run = word.stem
        pairs = [run[index : index + 2] for index in range(max(1, len(run) - 1))]
        weight = 1.0 if "\u30a0" <= run[0] <= "\u30ff" else max(0.7, len(run) / 2)
        for pair in pairs:
            self.add(Term(pair, weight=weight / len(pairs), foreign=word.language))

    def read_meaning(self, meaning: str) -> None:
        if meaning[0] == "@":
            self.grammar.add(meaning)
            self.read_grammar(meaning)
        elif meaning in (STOP, "~") or "*" in meaning or (meaning.startswith("currency=") and self.by_number()):
            self.joined = False
        elif "=" in meaning:
            self.add(Term(meaning, slot=meaning.partition("=")[0]))
        elif "/" in meaning:
            scope = meaning.partition("/")[0]
            if "@beyond" in self.meanings_at(0) and self.negating:
                self.cancel_negation()  # "must not exceed" is a limit, and denies nothing
            self.add(Term(meaning, scope=scope, weight=1 if scope in ("who", "stay") else 0.5))
        elif meaning == "prefer":
            self.grammar.add(meaning)
        else:
            self.add(Term(concept(meaning), relation="@link" in self.meanings_at(0)))

    def read_grammar(self, meaning: str) -> None:
        if meaning == "@link" and self.joined:
            self.terms[-1].topic = True
        self.joined = False
        self.placed |= meaning == "@place"
        self.owner |= meaning == "@of"
        if meaning in ("@am", "@pm"):
            if not any(word.shape in ("number", "clock") or "@clock" in word.meanings for word in self.near(2)):
                self.add(Term(f"daytime/{meaning}", scope="daytime", weight=0.25))
        elif meaning == "@not" and self.negating and "@without" in self.grammar:
            self.cancel_negation()
        elif meaning == "@not" and self.negating and len(self.meanings_at(0)) > 1 and not self.has_denied():
            self.negating = False  # "not vegetarian"
        elif meaning == "@link":
            self.linked = True
        elif meaning == "@never":
            self.negate_phrase = True
        elif meaning in ("@without", "@until") and (self.negating or self.negate_phrase):
            self.cancel_negation()
        elif meaning in ("@not", "@without") or (meaning == "@over" and "prefer" in self.grammar):
            self.negating = True

    def has_denied(self) -> bool:
        return any(term.negated for term in self.terms[self.phrase_start :])

    def cancel_negation(self) -> None:
        """A rule against X without Y asks for X with Y."""
        for term in self.terms[self.phrase_start :]:
            term.negated = False
        self.negating = self.negate_phrase = False

    def by_number(self) -> bool:
        return any(word.shape == "number" or "#" in "".join(word.meanings) for word in self.near(1))

    def near(self, distance: int) -> list[Word]:
        return self.words[max(0, self.position - distance) : self.position + distance + 1]

    def read_number(self, word: Word) -> None:
        for bound in {"@above", "@below"}.intersection(self.meanings_at(-1)):
            self.add(Term(f"range/{bound}", scope="range", weight=0))
        written = word.meanings[0][1:] if word.meanings else word.stem.rstrip("stndrh")
        minutes = self.time_of_day(word, written)
        if minutes is not None:
            self.add(Term(f"time={minutes}", slot="time", weight=1.5))
            return
        if _THOUSANDS.fullmatch(written) and written[0] != "0":
            written = re.sub("[.,]", "", written)
        written = written.replace(",", ".")
        after = self.meanings_at(1)
        unit = next((m for m in after if "*" in m), "") or next((m for m in self.meanings_at(-1) if "money" in m), "")
        if self.position + 1 < len(self.words) and self.words[self.position + 1].text in ("C", "F"):
            unit, self.position = "degrees*1", self.position + 1
        if "*" in unit and written.count(".") < 2:
            slot, _, factor = unit.partition("*")
            self.add(Term(f"{slot}={float(written) * float(factor):.12g}", slot=slot, weight=1.5))
        else:
            article = written == "1" and word.shape != "number"  # as "one" and 一 mostly are
            self.add(Term(f"number={written}", slot="number", weight=0.25 if article else 1.25))

    def time_of_day(self, word: Word, written: str) -> int | None:
        """Minutes since midnight, if the number is a time; the words that say so are consumed."""
        hour, _, minute = written.replace("h", ":").replace(".", ":").partition(":")
        if not (hour + minute).isdigit() or int(hour) > 24 or len(minute) not in (0, 2):
            return None
        following = self.words[self.position + 1].text.lower() if self.position + 1 < len(self.words) else ""
        after, before = self.meanings_at(1), self.meanings_at(-1)
        marked = following == "am" or bool({"@clock", "@am", "@pm"} & set(after))
        counts = any("*" in m for m in after) or (following.isalpha() and not after)  # "at 16 LUFS" is no time
        bare = "@at" in before and (following in ("h", "heures", "horas") or not counts)
        if not (word.shape == "clock" or marked or bare):
            return None
        nearby = {meaning for other in self.near(2) for meaning in other.meanings}
        minutes = int(hour) * 60 + int(minute or 0) + (30 if "@half" in nearby else 0)
        self.position += marked
        if following == "am":
            return minutes % HALF_DAY
        return minutes + HALF_DAY if "@pm" in nearby and minutes < HALF_DAY else minutes
