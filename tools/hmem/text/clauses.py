"""Cut a text into clauses: the smallest pieces that can be erased and leave the rest true."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from . import cues, sentences

_MARKERS = re.compile(r"(?:(?:>+|[#*+•-]+(?= )|\d+[.)](?= )|\[(?:[ xX]|user|assistant)\](?= ))[ \t]*)*")
_GAP = re.compile(
    r"\([^()\n]{1,200}\)|（[^（）\n]{1,100}）|`[^`\n]{1,300}`|\[\[[^\]\n]{1,200}\]\]"
    r"|(?P<firm>\s*[;；|]\s*|\s+(?:[·•—–/+]|--?)\s+)|(?P<colon>:\**\s+|：\s*)"
    r"|(?P<comma>(?:[，、]|,(?!\d))\s*)|(?P<space>\s+)"
)
_WORD = re.compile(r"[^\W_]")
SHORTEST_JOINED = 3
"""Words on each side of "and". With fewer it joins two names, not two statements."""


class Clause(NamedTuple):
    start: int
    end: int
    reach: int
    """Where the clauses that tell of this one end: those after a label, or after a name that opens a sentence."""


def split(text: str) -> list[Clause]:
    """In order, without what parts them, and without the marks of a list, a heading or a quotation."""
    found: list[Clause] = []
    # A block of code would count as one sentence, and go whole for one word.
    for span in sentences.split(text.replace("```", "---").replace("~~~", "---")):
        start = marks.end() if (marks := _MARKERS.match(text, span.start)) else span.start
        found += (one for one in _clauses(text, start, span.end) if _WORD.search(text, one.start, one.end))
    return found


def is_condition(clause: str, beside: str) -> bool:
    """Whether it may limit a rule in the text beside it, as "Only after Ana has signed off" does."""
    if _opens_with(clause, "limits"):
        return True
    # With a condition inside it, the clause is a whole rule, unless it points back as "That holds only if ..." does.
    if _holds(" ".join(clause.split()[2:-2]), "limits", "conditions"):
        return _opens_with(clause, "dependent")
    is_weak = _opens_with(clause, "conditions") or _holds(clause, "demands")
    return _holds(clause, "approvals") or (is_weak and _holds(beside, "permissions"))


def _clauses(text: str, start: int, end: int) -> Iterator[Clause]:
    gaps: list[tuple[int, int, str]] = [(start, start, "firm")]
    for gap in _GAP.finditer(text, start, end):
        before, after = text[max(gaps[-1][1], gap.start() - 200) : gap.start()], text[gap.end() : end][:200]
        if gap.lastgroup and (skipped := _parting(gap.lastgroup, before, after)) is not None:
            gaps.append((gap.start(), gap.end() + skipped, gap.lastgroup))
    # The stop belongs to the sentence, and stays with what is left of it.
    end = start + len(text[start:end].rstrip(".!?。！？")) if len(gaps) > 1 else end
    gaps.append((end, end, "firm"))
    reach, found = end, []
    for (_, first, opened), (last, following, closed) in reversed(list(pairwise(gaps))):
        reach = last if closed == "firm" else reach
        is_subject = opened == "firm" and text[first:last].istitle()
        leads = closed == "colon" or (is_subject and text[following : following + 1].islower())
        found.append(Clause(first, last, reach if leads else last))
    return reversed(found)


def _parting(kind: str, before: str, after: str) -> int | None:
    """How much of `after` still belongs to the gap, or None if the clause goes on across it."""
    if kind in ("firm", "colon"):
        return 0
    joining = after.partition(" ")[0]
    skipped = len(joining) + 1 if joining in cues.phrases("joining") else 0
    rest = after[skipped:]
    if kind == "space" and not (
        skipped and min(len(before.split()), len(re.split("[,;]", rest)[0].split())) >= SHORTEST_JOINED
    ):
        return None
    depends = _opens_with(rest, "limits", "conditions", "dependent") or _opens_with(before, "limits", "conditions")
    return None if depends else skipped


def _holds(text: str, *names: str) -> bool:
    spaced = f" {' '.join(cues.tokens(text))} "
    return any(f" {' '.join(cues.tokens(phrase))} " in spaced for name in names for phrase in cues.phrases(name))


def _opens_with(text: str, *names: str) -> bool:
    opening = cues.tokens(text[:40].lstrip("(*_ "))
    starts = {gap.join(opening[:count]) for count in (1, 2, 3) for gap in (" ", "")}
    return any(starts & cues.phrases(name) for name in names)
