"""Weigh what the cues in a sentence say about it."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from . import cues

# Commands and paths are not prose. Cues can name them by the stand-ins 'xcommand' and 'xpath'.
_COMMAND = re.compile(r"`[^`\n]{1,300}`")
_PATH = re.compile(r"(?<![^\s(])[~.]?/[A-Za-z0-9_./~-]*[A-Za-z0-9_/]|\b[a-z]{2,10}://[!-~]*[\w/]")
# A word in quotes is talked about, not used: 'a ticket marked "done" is archived'.
_MENTION = re.compile(r'(?<=\w )["“][\w -]{1,16}["”](?= \w)|[「“]\w{1,5}[」”](?=\w)')
_DATE = re.compile(
    r"(?<![\d.])(?:20\d\d[-/.年]\d\d?[-/.月]\d\d?|\d\d?[./]\d\d?[./]20\d\d|\d\d?/\d\d?/\d\d"
    r"|(?<=\bon )\d\d?/\d\d?\b|\d\d?\.\d\d?\.(?=[\s:])|\d\d? ?月 ?\d\d? ?[日号])"
)
_SHORT_STAMP = re.compile(
    r"[\W_]{0,6}(?:(?:[A-Z][a-z]{1,3} )?\d\d?/\d\d?|\d\d?-\d\d?|20\d\d-\d\d|\d\d:\d\d(?::\d\d)?)"
    r"[\])]?(?:[:：]| [—–-]|\s+(?=\D))"
)
_YEAR = re.compile(r"(?<= )(?:19\d\d|20[0-3]\d)(?=[ ,.;]|$)")
_OLD_YEAR = re.compile(r"(?<![\d.:#-])1[6-9]\d\d(?![\d:]| ?[a-zA-Z]{1,2}\b)")
_TALLY = re.compile(r"(?<![\d/.])(\d{1,6})(?: (?:of|de|von|sur|из) |/)(\d{1,6})(?![\d/])")
_TIME = re.compile(r"\d:\d\d")
_READ_AT_MOST = 2000
_STAMP_WITHIN = 60
_HEAD_TOKENS = 14
# The 'ignore' list silences look-alikes of verbs and markers; these cues name things and still count.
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

    @cached_property
    def passing(self) -> float:
        """How much more this reads as a log or a status than as something that lasts."""
        when = self.weigh(status=3, now=1.75, stamp=1.75, dated=0.75, figures=0.75, tally=1.4, day=0.4)
        what = self.weigh(progress=1, done=1, opens_done=0.75, closes_done=0.75, past=0.25, narrates=0.75)
        binds = self.weigh(rule=2.5, duty=1.25, limit=0.25, preference=2, identity=1)
        lasts = self.weigh(lasting=2, habit=1.5, condition=1.25, things=1, history=1.25, chain=3)
        timed = self.has("status", "now") or (self.has("stamp") and self.has("done"))
        # With nothing to place it in time, 'probed and logged' may as well be how things are always done.
        adrift = not (when or self.has("progress", "opens_done"))
        total = when + what - binds - lasts - (0 if timed else self.weigh(state=0.6)) - 0.5 * adrift
        # A sentence that defines 'pending' or 'done' reports neither.
        return min(total, 0) if self.has("defines") and not self.has("now", "stamp", "dated") else total


def gather(sentence: str, context: str = "") -> Evidence:
    """Read a sentence; the text around it helps to tell its language."""
    text = _PATH.sub(" xpath ", _COMMAND.sub(" xcommand ", sentence[:_READ_AT_MOST]))
    text = _MENTION.sub(" xname ", text)
    words = cues.tokens(text)
    languages = cues.languages_of(text)
    if len(languages) == 1 and sum(word in cues.phrases("common") for word in words) < 2:
        languages = cues.languages_of(context[:_READ_AT_MOST])
    hits = _meant(sorted(set(cues.hits(words, languages)), key=lambda hit: (hit.start, -hit.end, hit.cue)))
    counts = Counter(hit.cue for hit in hits)
    evidence = Evidence(words, hits, counts)
    counts["stamp"] = _is_stamped(text, evidence)
    counts["dated"] = not counts["stamp"] and (bool(_DATE.search(text)) or evidence.has("date"))
    if not evidence.has("stamp", "dated", "status", "now"):
        counts["history"] = bool(_YEAR.search(text))  # what is placed by its year alone is background
        counts["chain"] = words.count(">") + words.count("→") >= 2  # 'new -> paid -> shipped' names states
    elif not evidence.has("status", "now", "stamp") and evidence.has("date"):
        counts["history"] = 2 * bool(_OLD_YEAR.search(text))
    counts["tally"] = _has_tally(text, evidence)
    counts["day"] += bool(evidence.has("done") and _TIME.search(text))
    _count_past(evidence)
    return evidence


def _has_tally(text: str, evidence: Evidence) -> bool:
    """'41 of 63 unpacked' counts towards an end, and '6/13' among past verbs is a date: both belong in a log."""
    if not any(int(done) < int(whole) for done, whole in _TALLY.findall(re.sub(r"(?<=\d),(?=\d{3})", "", text))):
        return False
    reports = evidence.has("done", "past") or not evidence.has("duty", "limit", "policy", "habit")
    return reports and ("/" not in text or evidence.has("progress", "done"))


def _count_past(evidence: Evidence) -> None:
    """Count the signs that a sentence tells what happened. 'Printed labels fade' has a past form, but none of these."""
    words, counts = evidence.words, evidence.counts
    listed = evidence.places("done")
    verbs = listed | {at for at in evidence.places("past") if words[at] not in cues.phrases("common")}
    objects = evidence.places("object") | {at for at, word in enumerate(words) if word == "#"}
    opening = _openings(evidence) & verbs
    with_object = any(at + 1 in objects for at in opening)
    counts["opens_done"] = with_object or not opening.isdisjoint(listed)
    timed = evidence.has("stamp", "dated", "now")
    if verbs and (with_object or (timed and not evidence.has("state"))):
        counts["done"] = max(counts["done"], 1)
    if not evidence.has("state"):
        # With no verb in the present, 'invoice sent' is a report, and a row of figures after a date a snapshot.
        ends = {hit.end for hit in evidence.hits if hit.cue == "done" or (hit.cue == "past" and hit.start in verbs)}
        closing = sum(end == len(words) or words[end] in ".,;。" for end in ends)
        counts["closes_done"] = closing if evidence.has("done", "stamp", "progress") else 0
        counts["figures"] = evidence.has("stamp") and words[_HEAD_TOKENS // 2 :].count("#") >= 2
    placed = with_object or (not evidence.has("state") and (timed or evidence.has("closes_done", "progress", "day")))
    several = len(verbs) >= 2 and bool(listed or opening) and placed
    counts["past"] = len(evidence.places("past") - listed)
    counts["narrates"] = with_object + several + (evidence.has("dated") and evidence.has("done"))


def _openings(evidence: Evidence) -> set[int]:
    """Where a report with its subject left out has its verb: at the start, or after a date or a topic."""
    words = evidence.words
    starts = {at + 1 for at, word in enumerate(words[:_HEAD_TOKENS]) if word in ":—–]"}
    starts.add(next((at for at, word in enumerate(words) if word.isalpha()), 0))
    return starts | {h.end for h in evidence.hits if h.cue in ("date", "before_done") and h.start < _HEAD_TOKENS}


def _meant(found: list[cues.Hit]) -> list[cues.Hit]:
    """Without look-alikes ('never mind'), present passives ('is sent') and second hits on the same words."""
    ignored = {at for hit in found if hit.cue == "ignore" for at in range(hit.start, hit.end)}
    passive = {hit.end for hit in found if hit.cue == "passive"}
    passive |= {hit.end for hit in found if hit.cue in ("rule", "habit", "limit") and hit.start in passive}
    passive |= {hit.start for hit in found if hit.cue == "first"}  # Russian's 'first' ends like a past form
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
    """Whether a date heads the sentence as it does a line in a log, alone or in a title before a colon."""
    words, date = evidence.words, _DATE.search(text, 0, _STAMP_WITHIN)
    places = [*evidence.places("date"), *([len(cues.tokens(text[: date.start()]))] if date else [])]
    allowed = {at for hit in evidence.hits if hit.cue == "before_date" for at in range(hit.start, hit.end)}
    heads = any(all(at in allowed or not words[at].isalpha() for at in range(place)) for place in places)
    colon = next((at for at, word in enumerate(words[:_HEAD_TOKENS]) if word == ":"), 0)
    titled = any(place < colon for place in places)
    # 'Mondays: gym' is a timetable; 'Tues: 900 words drafted' is a diary.
    diary = evidence.opens_with("day") and evidence.has("done") and not evidence.has("habit", "state")
    return heads or titled or diary or bool(_SHORT_STAMP.match(text) and evidence.has("done", "past", "progress"))
