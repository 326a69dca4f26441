"""Weigh what the cues in a sentence say about it."""

import re
from collections import Counter
from dataclasses import dataclass

from . import cues

# Commands, paths and addresses are not prose: each counts as the one word 'x'.
_CODE = re.compile(r"`[^`\n]{1,300}`|(?<![^\s(])[~.]?/[\w./~-]+|\b[a-z]{2,10}://[!-~]+")
_DATE = re.compile(
    r"(?<![\d.])(?:20\d\d[-/.年]\d\d?[-/.月]\d\d?|\d\d?[./]\d\d?[./]20\d\d|\d\d?/\d\d?/\d\d|\d\d?\.\d\d?\.(?!\d)|\d\d? ?月 ?\d\d? ?[日号])"
)
_SHORT_STAMP = re.compile(
    r"[\W_]{0,6}(?:\d\d?[-/]\d\d?|20\d\d-\d\d|\d\d:\d\d(?::\d\d)?)[\])]?(?:[:：]| [—–-]|\s+(?=\D))"
)
_READ_AT_MOST = 2000
_STAMP_WITHIN = 24
# These are told apart from their look-alikes by the 'ignore' list; who is speaking is not.
_NEVER_IGNORED = ("identity", "preference", "topic", "here", "machine")


@dataclass(frozen=True)
class Evidence:
    """A sentence's tokens and the cues among them."""

    words: list[str]
    hits: list[cues.Hit]
    counts: Counter[str]

    def places(self, *names: str) -> set[int]:
        return {hit.start for hit in self.hits if hit.cue in names}

    def opens_with(self, *names: str) -> bool:
        first = next((at for at, word in enumerate(self.words) if word.isalpha()), 0)
        return any(at <= first for at in self.places(*names))

    def has(self, *names: str) -> bool:
        return any(self.counts[name] for name in names)

    def weigh(self, **weights: float) -> float:
        """The sum of the weights of the cues present; further cues of one kind add half as much, twice."""
        return sum(weight * min(self.counts[name] + 1, 4) / 2 for name, weight in weights.items() if self.counts[name])

    @property
    def passing(self) -> float:
        """How much more this reads as a log or a status than as something that lasts."""
        reports = self.weigh(status=3, now=1.75, stamp=1.75, progress=1, done=1, dated=0.75, opens_done=0.75, past=0.25)
        lasts = self.weigh(rule=2.5, lasting=2, habit=1.5, preference=2, identity=1, condition=1.25, limit=0.25)
        return reports - lasts - (0 if self.has("status", "now") else self.weigh(state=0.6))


def gather(sentence: str, context: str = "") -> Evidence:
    """Read a sentence; the text around it helps to tell its language."""
    text = _CODE.sub(" x ", sentence[:_READ_AT_MOST])
    words = cues.tokens(text)
    languages = cues.languages_of(text)
    if len(languages) == 1 and len(words) < 12:
        languages = cues.languages_of(context[:_READ_AT_MOST])
    hits = _meant(sorted(set(cues.hits(words, languages)), key=lambda hit: (hit.start, -hit.end, hit.cue)))
    counts = Counter(hit.cue for hit in hits)
    evidence = Evidence(words, hits, counts)
    counts["stamp"] = _is_stamped(text, evidence)
    counts["dated"] = not counts["stamp"] and (bool(_DATE.search(text)) or evidence.has("date"))
    counts["opens_done"] = _opens_in_past(evidence)
    return evidence


def _meant(found: list[cues.Hit]) -> list[cues.Hit]:
    """Without look-alikes ('never mind'), present passives ('is sent') and second hits on the same words."""
    ignored = {at for hit in found if hit.cue == "ignore" for at in range(hit.start, hit.end)}
    passive = {hit.end for hit in found if hit.cue == "passive"}
    passive |= {hit.end for hit in found if hit.cue in ("rule", "habit", "limit") and hit.start in passive}
    reach: dict[str, int] = {}
    hits = []
    for hit in found:
        look_alike = ignored.issuperset(range(hit.start, max(hit.end, hit.start + 1))) and hit.cue not in _NEVER_IGNORED
        if look_alike or hit.start < reach.get(hit.cue, 0) or (hit.cue in ("done", "past") and hit.start in passive):
            continue
        reach[hit.cue] = min(hit.end, hit.start + 3)
        hits.append(hit)
    return hits


def _is_stamped(text: str, evidence: Evidence) -> bool:
    """Whether a date heads the sentence, as it does a line in a log."""
    date = _DATE.search(text, 0, _STAMP_WITHIN + 12)
    places = [*evidence.places("date"), *([len(cues.tokens(text[: date.start()]))] if date else [])]
    allowed = {at for hit in evidence.hits if hit.cue == "before_date" for at in range(hit.start, hit.end)}
    heads = any(all(at in allowed or not evidence.words[at].isalpha() for at in range(place)) for place in places)
    return heads or bool(_SHORT_STAMP.match(text) and evidence.has("done"))


def _opens_in_past(evidence: Evidence) -> bool:
    """'Fixed the importer': a report with its subject left out, perhaps after a date or a topic."""
    words = evidence.words
    starts = {at + 1 for at, word in enumerate(words[:14]) if word in ":—–]"}
    starts.add(next((at for at, word in enumerate(words) if word.isalpha()), 0))
    starts |= {at + 2 for at in starts if words[at : at + 2] == ["re", "-"]}
    with_object = {at - 1 for at in evidence.places("object")} | {
        at - 1 for at, word in enumerate(words) if word == "#"
    }
    return not starts.isdisjoint(evidence.places("done") | (evidence.places("past") & with_object))
