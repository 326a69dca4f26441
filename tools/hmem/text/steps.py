"""Tell a procedure, which has three or more steps, from a list of things or of rules."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile

from . import cues
from .evidence import Evidence, gather

STEPS = 3
_NUMBER = re.compile(
    r"(?<![A-Za-z\d.§#/:-])[(（]?(\d{1,2}|[a-h]|[A-H](?=\)))(?:[)）、：]|[.:](?=\s|[^\x00-\x7f]))|([①-⑳])"
)
_ARROW = re.compile(r"-{1,2}>|=>|[→⇒➜➔⟶]|&&| > ")
_BULLET = re.compile(r"[-*•+]\s")
_HEADING = re.compile(r"#{1,6}\s.*|.*[:：][*_]{0,2}|\*\*[^*]+\*\*", re.DOTALL)
_LONGEST = 4000
_LONGEST_TITLE = 14
_MOST_SENTENCES = 40
_TERSE = 8


def is_heading(text: str) -> bool:
    return bool(_HEADING.fullmatch(text))


def is_item(text: str) -> bool:
    """Whether the sentence starts with a bullet or a number."""
    return bool(_BULLET.match(text) or _NUMBER.match(text))


def is_order(evidence: Evidence) -> bool:
    """Whether any clause tells the reader to do something."""
    if any(hit.cue == "hence" and hit.end in evidence.places("action", "order") for hit in evidence.hits):
        return True
    starts = (start for start, end in _clauses(evidence, ",;:—–") if _acts(evidence, start, end, ("action", "order")))
    firm = evidence.places("order") | {at - 1 for at in evidence.places("object")}
    # Further in, a word such as 'order' or 'test' is more often a noun.
    return any(start in firm or not any(map(str.isalpha, evidence.words[:start])) for start in starts)


def is_procedure(text: str, evidence: Evidence) -> bool:
    """Whether this one sentence holds a whole procedure."""
    text = text[:_LONGEST]
    if len(parts := _numbered(text)) > STEPS:
        return _are_steps(parts[0], parts[1:], text, ordered=True)
    if len(parts := _ARROW.split(text)) >= STEPS and not any(re.search(r"[,;，；]", part) for part in parts[1:-1][:1]):
        title, _, first = parts[0].replace("：", ": ").rpartition(": ")
        # A path through menus or headings ('Settings > Network > Reset') has single words between its arrows.
        worded = any(" " in part.strip() or not part.isascii() for part in parts[1:-1])
        if not worded and " > " in text:
            return False
        return _are_steps(title, [first, *parts[1:]], text, ordered=len(parts) > STEPS)
    return _is_told_in_order(evidence)


def run_length(texts: Sequence[str], evidence: Sequence[Evidence], at: int) -> int:
    """How many sentences from here on make one procedure, its title included; 0 when none starts here."""
    opens_list = _first_number(texts[at]) == 1
    titled = not opens_list and _is_title(texts[at], evidence[at])
    if opens_list or (titled and at + 1 < len(texts) and _first_number(texts[at + 1]) == 1):
        end = _end_of_numbers(texts, at + titled)
        text = "\n".join(texts[at:end])[:_LONGEST]
        parts = _numbered(text)
        if len(parts) > STEPS:
            return end - at if _are_steps(parts[0], parts[1:], text, ordered=True) else 0
    if titled and at + 1 < len(texts) and _BULLET.match(texts[at + 1]):
        items = list(takewhile(_BULLET.match, texts[at + 1 : at + _MOST_SENTENCES]))
        named = evidence[at].has("howto", "condition") or any(e.has("sequence") for e in evidence[at : at + len(items)])
        if len(items) >= STEPS and named and _are_steps(texts[at], items, " ".join(items), ordered=False):
            return len(items) + 1
    return _unnumbered_length(texts, evidence, at)


def _value(match: re.Match[str]) -> int:
    mark = match[1] or match[2]
    return ord(mark) - ord("①") + 1 if match[2] else int(mark) if mark.isdigit() else ord(mark.lower()) - ord("a") + 1


def _first_number(text: str) -> int:
    match = _NUMBER.search(text, 0, 120)
    return _value(match) if match else 0


def _numbered(text: str) -> list[str]:
    """What stands before '1.', then each item that follows in sequence."""
    marks: list[re.Match[str]] = []
    for match in _NUMBER.finditer(text):
        if _value(match) == len(marks) + 1:
            marks.append(match)
    starts, ends = [0, *(mark.end() for mark in marks)], [*(mark.start() for mark in marks), len(text)]
    return [text[start:end] for start, end in zip(starts, ends, strict=True)]


def _end_of_numbers(texts: Sequence[str], at: int) -> int:
    """Where a numbered list ends. A step may run to a second or third sentence before the next number."""
    expected, end = 1, at
    for index in range(at, len(texts)):
        if index > end + 2:
            break
        for match in _NUMBER.finditer(texts[index]):
            if _value(match) == expected:
                expected, end = expected + 1, index + 1
            elif _value(match) == 1:
                return end
    return end


def _are_steps(title: str, items: list[str], context: str, ordered: bool) -> bool:
    heading = gather(title, context)
    read = [gather(item.strip(" ,;，；\n") + ".", context) for item in items[:12]]
    acting = sum(bool(_count_actions(item)) for item in read)
    ruling = sum(item.has("rule", "preference") or item.opens_with("order") for item in read)
    reporting = sum(item.opens_with("done") for item in read)
    if heading.has("things", "status") or max(ruling, reporting) * 2 >= len(read):
        return False
    named = heading.has("howto", "step") and ordered
    worded = sum(len(item.words) > 2 for item in read) * 2 > len(
        read
    )  # 'Alert flow: probe -> queue -> phone' only names parts
    return (
        acting * 2 > len(read) or (acting >= 2 and ordered) or (named and worded and (acting > 0 or len(read) > STEPS))
    )


def _clauses(evidence: Evidence, marks: str = ",;:.、—–。→", joined: bool = False) -> list[tuple[int, int]]:
    """The token ranges between marks and words such as 'then'."""
    words = evidence.words
    cuts = {at: at + 1 for at, word in enumerate(words) if word in marks}
    names = ("first", "sequence", "joiner") if joined else ("first", "sequence")
    cuts |= {hit.start: hit.end for hit in evidence.hits if hit.cue in names and hit.end > hit.start}
    clauses = []
    for before, after in pairwise([-1, *sorted(cuts), len(words)]):
        start = next((at for at in range(cuts.get(before, 0), after) if words[at].isalpha()), None)
        if start is not None:
            clauses.append((start, after))
    return clauses


def _acts(evidence: Evidence, start: int, end: int, verbs: tuple[str, ...] = ("action",)) -> bool:
    """Whether a clause opens with a verb that orders. 'Release day is Friday' and 'Build failed' do not."""
    inside = [hit for hit in evidence.hits if start <= hit.start < end]
    word = evidence.words[start]
    has_object = any(hit.cue == "object" and hit.start == start + 1 for hit in inside)
    if verb_end := max((hit.end for hit in inside if hit.cue in verbs and hit.start == start), default=0):
        states = any(hit.cue == "state" and verb_end <= hit.start <= start + 5 for hit in inside)
        reports = any(hit.cue == "done" and start <= hit.start <= start + 2 for hit in inside)
        labels = ":" in evidence.words[start + 1 : start + 3]
        return has_object or not (states or reports or labels)
    # An unlisted verb still shows itself by its object: 'deglaze the pan'.
    other = word in cues.phrases("common") or word.endswith("s") or any(hit.start == start for hit in inside)
    return has_object and not other and word.isascii()


def _count_actions(evidence: Evidence) -> int:
    inner, states = evidence.places("inner_action"), evidence.places("state", "done")
    count = 0
    for start, end in _clauses(evidence, joined=True):
        span = range(start, end)
        count += _acts(evidence, start, end) or (not inner.isdisjoint(span) and states.isdisjoint(span))
    return count


def _count_edge_verbs(evidence: Evidence) -> int:
    """Clauses that open or close on a verb, as bare orders do in Chinese and in German."""
    verbs = [hit for hit in evidence.hits if hit.cue == "inner_action"]
    return sum(
        any(hit.start == start or hit.start < end <= hit.end for hit in verbs) for start, end in _clauses(evidence)
    )


def _is_told_in_order(evidence: Evidence) -> bool:
    """Steps in running prose: 'first ..., then ..., and finally ...', or a row of commands after 'To do X'."""
    # 'First, then, then' outweighs a noun such as 'status' or 'goal' in one of the steps.
    first = min(evidence.places("first"), default=len(evidence.words))
    plainly_ordered = evidence.counts["sequence"] >= 2 and all(at > first for at in evidence.places("things"))
    actions, turns = _count_actions(evidence), evidence.counts["sequence"]
    reports = evidence.counts["done"] >= 2 or (evidence.has("opens_done") and not (turns and actions > STEPS))
    if reports or (evidence.has("things") and not plainly_ordered):
        return False
    doing = evidence.places("doing")
    gerunds = sum(start in doing and end > start + 1 for start, end in _clauses(evidence, joined=True) if start)
    if turns >= 2 and (actions + gerunds >= 2 or evidence.has("howto", "first") or turns >= STEPS):
        return evidence.counts["rule"] < 2
    if evidence.counts["rule"] >= 2 or evidence.has("preference") or evidence.counts["manner"] >= 2:
        return False
    if gerunds >= STEPS and evidence.counts["object"] + turns >= 1 and evidence.has("howto", "action"):
        return evidence.has("joiner", "sequence") and not (
            evidence.opens_with("status") or evidence.has("now", "identity")
        )
    titled = not {":", "="}.isdisjoint(evidence.words[:_LONGEST_TITLE])
    introduced = titled or evidence.has("howto", "condition", "first")
    if evidence.has("inner_action") and not evidence.has("object"):
        # A verb anywhere in a clause is weak evidence, so it takes more signs that these are steps.
        signs = actions - STEPS + introduced + evidence.has("howto") + bool(turns) + evidence.has("first")
        ordered = turns > 0 or (evidence.has("howto", "first") and not evidence.has("rule", "habit"))
        return actions >= STEPS and signs >= 2 and (ordered or _count_edge_verbs(evidence) > STEPS)
    if turns:
        return actions >= STEPS
    # 'Build, test and release' could be three nouns; 'build the image' cannot.
    phrases = sum(end > start + 1 and _acts(evidence, start, end) for start, end in _clauses(evidence, joined=True))
    plainly_verbs = evidence.has("object", "howto") or (titled and phrases >= STEPS)
    return plainly_verbs and actions >= STEPS + (not introduced or evidence.has("rule"))


def _is_title(text: str, evidence: Evidence) -> bool:
    short = len(evidence.words) <= _LONGEST_TITLE
    return not is_item(text) and (is_heading(text) or (short and evidence.has("howto") and not evidence.has("rule")))


def _unnumbered_length(texts: Sequence[str], evidence: Sequence[Evidence], at: int) -> int:
    """A procedure told in several sentences or bullets, each opening with a verb or a word such as 'then'."""
    titled = _is_title(texts[at], evidence[at])
    if not (titled or _count_actions(evidence[at]) or evidence[at].has("first")) or evidence[at].passing >= 2:
        return 0
    end = at + 1
    announced = titled and evidence[at].has("howto")
    whole = not titled and is_procedure(texts[at], evidence[at])
    while end < min(len(texts), at + _MOST_SENTENCES) and _goes_on(evidence[end], whole, announced):
        end += 1
    body = evidence[at:end]
    if whole or end == at + 1:
        return end - at if whole else 0
    actions = sum(max(_count_actions(item), item.opens_with("sequence")) for item in body[is_heading(texts[at]) :])
    turns = sum(item.counts["sequence"] for item in body)
    terse = sum(len(item.words) for item in body) <= _TERSE * len(body)
    # With no title, only a row of terse commands is a procedure; longer ones are separate standing orders.
    named = evidence[at].has("condition") or (terse and not any(item.has("habit") for item in body))
    named = named and not is_item(texts[at])
    if evidence[at].has("things", "status") or sum(item.has("rule", "manner") for item in body) * 2 >= len(body):
        return 0
    return end - at if actions >= STEPS and (turns or evidence[at].has("howto") or (named and actions > STEPS)) else 0


def _goes_on(evidence: Evidence, only_in_turn: bool, announced: bool) -> bool:
    if evidence.has("rule") or evidence.passing >= 2.5:
        return False
    if evidence.opens_with("sequence"):
        return True
    clauses = _clauses(evidence)
    after_condition = clauses[1:2] if evidence.opens_with("condition") else []
    acts = any(_acts(evidence, start, end) for start, end in clauses[:1] + after_condition)
    return not only_in_turn and (acts or (announced and evidence.has("inner_action") and _count_actions(evidence) > 0))
