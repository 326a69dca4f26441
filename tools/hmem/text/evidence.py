"""Weigh what the cues in a sentence say about it."""

import re
from collections import Counter
from dataclasses import dataclass

from . import cues

_CODE = re.compile(r"`[^`\n]{1,300}`|(?<!\S)[~.]?/\S+|\b[a-z]{2,10}://\S+")
_DATE = r"(?:(?:19|20)\d\d[-/.年]\d\d?[-/.月]\d\d?日?|\d\d?[./]\d\d?[./](?:20)?\d\d\b|\d\d?月\d\d?日)"
_STAMP = re.compile(rf"[-*•\s\[(（【]{{0,6}}{_DATE}")
_DATED = re.compile(_DATE)
_READ_AT_MOST = 2000


@dataclass(frozen=True)
class Evidence:
    """A sentence's tokens and the cues among them."""

    words: list[str]
    hits: list[cues.Hit]
    counts: Counter[str]

    def opens_with(self, cue: str) -> bool:
        first = next((at for at, word in enumerate(self.words) if word.isalpha()), 0)
        return any(hit.cue == cue and hit.start <= first for hit in self.hits)

    def has(self, *names: str) -> bool:
        return any(self.counts[name] for name in names)

    def weigh(self, **weights: float) -> float:
        """The sum of the weights of the cues present; a second one of a kind counts half."""
        return sum(weight * min(self.counts[name], 1.5) for name, weight in weights.items())

    @property
    def passing(self) -> float:
        """How much more this reads as a log or a status than as something that lasts."""
        reports = self.weigh(status=3, progress=2, now=2, stamp=2, done=1, dated=0.5, opens_done=1)
        return reports - self.weigh(rule=2.5, lasting=3, habit=2, preference=2, identity=1, condition=1.5, state=0.75)


def gather(sentence: str, context: str = "") -> Evidence:
    """Read a sentence; the text around it helps to tell its language."""
    text = _CODE.sub(" x ", sentence[:_READ_AT_MOST])
    words = cues.tokens(text)
    languages = tuple(dict.fromkeys(cues.languages_of(text) + cues.languages_of(context[:_READ_AT_MOST])))
    found = set(cues.hits(words, languages))
    # A longer cue overrules those inside it: 'never mind' is no rule.
    ignored = {at for hit in found if hit.cue == "ignore" for at in range(hit.start, hit.end)}
    hits = sorted((hit for hit in found if hit.start not in ignored), key=lambda hit: (hit.start, hit.end, hit.cue))
    counts = Counter(cue for cue, _ in {(hit.cue, hit.start) for hit in hits})
    evidence = Evidence(words, hits, counts)
    counts["stamp"] = bool(_STAMP.match(text)) or evidence.opens_with("date")
    counts["dated"] = not counts["stamp"] and (bool(_DATED.search(text)) or evidence.has("date"))
    counts["opens_done"] = evidence.opens_with("done")
    return evidence
